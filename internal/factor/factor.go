// Package factor computes the factorisations that come from gonum's LAPACK, and
// settles the signs that mathematics leaves open.
//
// A matrix with a NaN or an infinity in it gives factors that are all NaN.
package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

// A Matrix holds its elements row after row.
type Matrix struct {
	Rows, Columns int
	Data          []float64
}

// New is a matrix of zeros.
func New(rows, columns int) Matrix { return Matrix{rows, columns, make([]float64, rows*columns)} }

// Row is row i, not a copy of it.
func (a Matrix) Row(i int) []float64 { return a.Data[i*a.Columns : (i+1)*a.Columns] }

var routines gonum.Implementation

// Eigh gives the eigenvalues of a symmetric matrix in ascending order, and its eigenvectors as columns.
func Eigh(a Matrix) (values []float64, vectors Matrix) {
	n := a.Rows
	values, vectors = make([]float64, n), Matrix{n, n, slices.Clone(a.Data)}
	if !attempt(a, func(work []float64, size int) bool {
		return routines.Dsyev(lapack.EVCompute, blas.Upper, n, vectors.Data, n, values, work, size)
	}) {
		fillWithNaN(values, vectors.Data)
	}
	for j := range n {
		if vectors.leansBack(j) {
			vectors.negateColumn(j)
		}
	}
	return values, vectors
}

// QR gives q, with orthonormal columns, and the upper triangular r, whose diagonal is not negative.
func QR(a Matrix) (q, r Matrix) {
	m, n, k := a.Rows, a.Columns, min(a.Rows, a.Columns)
	q, r = New(m, k), New(k, n)
	packed, scales := Matrix{m, n, slices.Clone(a.Data)}, make([]float64, k)
	if !attempt(a, func(work []float64, size int) bool {
		routines.Dgeqrf(m, n, packed.Data, n, scales, work, size)
		return true
	}) {
		fillWithNaN(q.Data, r.Data)
		return q, r
	}
	for i := range m {
		copy(q.Row(i), packed.Row(i))
	}
	attempt(q, func(work []float64, size int) bool {
		routines.Dorgqr(m, k, k, q.Data, k, scales, work, size)
		return true
	})
	for i := range k {
		copy(r.Row(i)[i:], packed.Row(i)[i:])
		if r.Row(i)[i] < 0 {
			q.negateColumn(i)
			r.negateRow(i)
		}
	}
	return q, r
}

// SVD gives the thin singular value decomposition, with s in descending order.
func SVD(a Matrix) (u Matrix, s []float64, vt Matrix) {
	m, n, k := a.Rows, a.Columns, min(a.Rows, a.Columns)
	u, s, vt = New(m, k), make([]float64, k), New(k, n)
	scratch := slices.Clone(a.Data)
	if !attempt(a, func(work []float64, size int) bool {
		return routines.Dgesvd(lapack.SVDStore, lapack.SVDStore, m, n, scratch, n, s, u.Data, k, vt.Data, n, work, size)
	}) {
		fillWithNaN(u.Data, s, vt.Data)
	}
	for j := range k {
		if u.leansBack(j) {
			u.negateColumn(j)
			vt.negateRow(j)
		}
	}
	return u, s, vt
}

// attempt asks a routine how much room it wants for its work on a, and then runs
// it. It reports whether a is finite and the routine converged.
func attempt(a Matrix, routine func(work []float64, size int) bool) bool {
	if len(a.Data) == 0 {
		return true
	}
	if slices.ContainsFunc(a.Data, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return false
	}
	const query = -1
	wanted := []float64{0}
	routine(wanted, query)
	work := make([]float64, int(wanted[0]))
	return routine(work, len(work))
}

func fillWithNaN(arrays ...[]float64) {
	for _, array := range arrays {
		for i := range array {
			array[i] = math.NaN()
		}
	}
}

// leansBack chooses the sign of column j. Its weights are irrational so that no
// tidy vector, such as (1, -1), lies where a small change would flip the choice.
func (a Matrix) leansBack(j int) bool {
	total := 0.0
	for i := range a.Rows {
		total += a.Row(i)[j] / (float64(i) + math.Pi)
	}
	return total < 0
}

// negateColumn and negateRow subtract from 0, which never gives -0.
func (a Matrix) negateColumn(j int) {
	for i := range a.Rows {
		a.Row(i)[j] = 0 - a.Row(i)[j]
	}
}

func (a Matrix) negateRow(i int) {
	for j, x := range a.Row(i) {
		a.Row(i)[j] = 0 - x
	}
}
