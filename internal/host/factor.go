package host

import (
	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/factor"
	"github.com/adrepl/adrepl/ir"
)

// factorise carries out eigh, qr or svd, on a matrix whose shape the prelude has checked. An f32 one is factorised in f64.
func (c call) factorise() ([]ir.Data, error) {
	given := c.leaves[0]
	kind, a := given.Type.Kind, factor.New(0, 0)
	if given.Len() > 0 {
		a = factor.New(given.Len(), given.At(0).Len())
	}
	for i, row := range given.Rows {
		for j, word := range row.Words {
			a.Row(i)[j] = kind.Float(word)
		}
	}
	work := func() ([]ir.Data, error) {
		switch c.Host.Name {
		case "eigh":
			values, vectors := factor.Eigh(a)
			return []ir.Data{vectorData(kind, values), matrixData(kind, vectors)}, nil
		case "qr":
			q, r := factor.QR(a)
			return []ir.Data{matrixData(kind, q), matrixData(kind, r)}, nil
		}
		u, s, vt := factor.SVD(a)
		return []ir.Data{matrixData(kind, u), vectorData(kind, s), matrixData(kind, vt)}, nil
	}
	const quick = 10_000 // elements, which take too little time to be worth interrupting
	if len(a.Data) <= quick {
		return work()
	}
	results, _, err := abandon.Run(c.Context, work)
	return results, err
}

func vectorData(kind ir.Kind, xs []float64) ir.Data {
	vector := ir.Data{Type: kind.Type().Array(), Words: make([]uint64, len(xs))}
	for i, x := range xs {
		vector.Words[i] = kind.FloatBits(x)
	}
	return vector
}

func matrixData(kind ir.Kind, a factor.Matrix) ir.Data {
	matrix := ir.Data{Type: ir.Type{Kind: kind, Rank: 2}, Rows: make([]ir.Data, a.Rows)}
	for i := range a.Rows {
		matrix.Rows[i] = vectorData(kind, a.Row(i))
	}
	return matrix
}
