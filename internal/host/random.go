package host

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/adrepl/adrepl/internal/maths"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// A generator gives the same numbers for a seed on every machine and in every
// version, since lessons quote them. ChaCha8's output is fixed by its
// specification, and the arithmetic on top of it is our own.
type generator struct{ bits *rand.ChaCha8 }

// newGenerator keys the stream by the built-in's name too, so that rand and
// randn of one seed are independent.
func newGenerator(name string, seed uint64) generator {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	copy(key[8:], name)
	return generator{rand.NewChaCha8(key)}
}

// uniform is in [0, 1).
func (g generator) uniform() float64 { return float64(g.bits.Uint64()>>11) / (1 << 53) }

// normal uses Marsaglia's polar method. The conversions forbid fused
// multiply-adds, which only some machines have.
func (g generator) normal() float64 {
	for {
		x, y := float64(2*g.uniform())-1, float64(2*g.uniform())-1
		if r := float64(x*x) + float64(y*y); r > 0 && r < 1 {
			return x * math.Sqrt(-2*maths.Eval(ir.Log, r, 0)/r)
		}
	}
}

// draw makes an array with the given lengths, outermost first.
func draw(ctx context.Context, next func() float64, lengths []int64) (ir.Data, error) {
	array := ir.Data{Type: ir.Type{Kind: ir.F64, Rank: len(lengths)}}
	if len(lengths) == 1 {
		array.Words = make([]uint64, lengths[0])
		for i := range array.Words {
			if i%4096 == 0 && ctx.Err() != nil {
				break
			}
			array.Words[i] = math.Float64bits(next())
		}
		return array, ctx.Err()
	}
	for range lengths[0] {
		row, err := draw(ctx, next, lengths[1:])
		if err != nil {
			return array, err
		}
		array.Rows = append(array.Rows, row)
	}
	return array, nil
}

func (c call) random() ([]ir.Data, error) {
	const wordBytes, rowBytes = 8, 128 // a row is an ir.Data here, and an array in the engine
	var lengths []int64
	for _, arg := range c.leaves[1:] {
		n := int64(arg.Bits)
		if n < 0 {
			return nil, &ir.Error{Message: fmt.Sprintf("%s cannot make an array of length %d", c.Host.Name, n)}
		}
		lengths = append(lengths, n)
	}
	size := wordBytes * float64(lengths[len(lengths)-1])
	if len(lengths) > 1 {
		size = (size + rowBytes) * float64(lengths[0])
	}
	if limit := c.Settings.MaxMemory(); size > float64(limit) {
		return nil, interp.MemoryError(c.Span, limit)
	}
	numbers := newGenerator(c.Host.Name, c.leaves[0].Bits)
	next := numbers.uniform
	if c.Host.Name == "randn" {
		next = numbers.normal
	}
	array, err := draw(c.Context, next, lengths)
	return []ir.Data{array}, err
}
