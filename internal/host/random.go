package host

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/maths"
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

// below is uniform from 0 to n - 1. It passes over the few words that would favour the low numbers.
func (g generator) below(n uint64) uint64 {
	for {
		if word := g.bits.Uint64(); word >= -n%n {
			return word % n
		}
	}
}

func (c call) generator() generator { return newGenerator(c.Host.Name, c.leaves[0].Bits) }

func (c call) random() ([]ir.Data, error) {
	next := c.generator().uniform
	if c.Host.Name == "randn" {
		next = c.generator().normal
	}
	return c.drawn(c.leaves[1:], func() uint64 { return math.Float64bits(next()) })
}

func (c call) randomIntegers() ([]ir.Data, error) {
	numbers, bound := c.generator(), int64(c.leaves[2].Bits)
	if bound <= 0 {
		return nil, &ir.Error{Message: fmt.Sprintf("randint gives numbers from 0 up to its bound, so that must be positive, not %d", bound)}
	}
	return c.drawn(c.leaves[1:2], func() uint64 { return numbers.below(uint64(bound)) })
}

// permutation is the shuffle of Fisher and Yates: number i trades places with one of the first i + 1.
func (c call) permutation() ([]ir.Data, error) {
	numbers, count := c.generator(), uint64(0)
	results, err := c.drawn(c.leaves[1:], func() uint64 {
		count++
		return numbers.below(count)
	})
	if err != nil {
		return nil, err
	}
	words := results[0].Words
	for i, other := range words {
		words[i] = words[other]
		words[other] = uint64(i)
	}
	return results, nil
}

// drawn is the call's one result: an array with the given lengths, outermost first.
func (c call) drawn(given []ir.Data, next func() uint64) ([]ir.Data, error) {
	const wordBytes, rowBytes = 8, 128 // a row is an ir.Data here, and an array in the engine
	var lengths []int64
	size, count := 0.0, 1.0
	for _, length := range given {
		n := int64(length.Bits)
		if n < 0 {
			return nil, &ir.Error{Message: fmt.Sprintf("%s cannot make an array of length %d", c.Host.Name, n)}
		}
		lengths = append(lengths, n)
		size, count = size+rowBytes*count, count*float64(n)
	}
	if limit := c.Settings.MaxMemory(); !(size+wordBytes*count <= float64(limit)) {
		return nil, engine.MemoryError(c.Span, limit)
	}
	array, err := draw(c.Context, c.Result().Type, lengths, next)
	return []ir.Data{array}, err
}

func draw(ctx context.Context, t ir.Type, lengths []int64, next func() uint64) (ir.Data, error) {
	array := ir.Data{Type: t}
	if len(lengths) == 1 {
		array.Words = make([]uint64, lengths[0])
		for i := range array.Words {
			if i%4096 == 0 && ctx.Err() != nil {
				break
			}
			array.Words[i] = next()
		}
		return array, ctx.Err()
	}
	for range lengths[0] {
		row, err := draw(ctx, t.At(1), lengths[1:], next)
		if err != nil {
			return array, err
		}
		array.Rows = append(array.Rows, row)
	}
	return array, ctx.Err()
}
