package maths

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

// randomMatrix may have rows that are missing, short or too long.
func randomMatrix(random *rand.Rand, kind ir.Kind, rows, columns int, ragged bool) [][]uint64 {
	if ragged {
		rows = random.IntN(rows + 2)
	}
	matrix := make([][]uint64, rows)
	for i := range matrix {
		length := columns
		if ragged {
			length = random.IntN(columns + 3)
		}
		for range length {
			matrix[i] = append(matrix[i], kind.FloatBits(random.NormFloat64()))
		}
	}
	return matrix
}

func randomProduct(random *rand.Rand, kind ir.Kind, m, k, n int, flip [2]bool, ragged bool) Product {
	operand := func(rows, columns int, flipped bool) [][]uint64 {
		if flipped {
			rows, columns = columns, rows
		}
		return randomMatrix(random, kind, rows, columns, ragged)
	}
	return Product{
		Kind: kind, M: m, K: k, N: n, Flip: flip,
		A: operand(m, k, flip[0]), B: operand(k, n, flip[1]), C: randomMatrix(random, kind, m, n, false),
	}
}

func (p *Product) element(i, j int) uint64 {
	at := func(rows [][]uint64, flipped bool, i, j int) float64 {
		if flipped {
			i, j = j, i
		}
		if i >= len(rows) || j >= len(rows[i]) {
			return 0
		}
		return p.Kind.Float(rows[i][j])
	}
	total := 0.0
	for k := range p.K {
		total = math.FMA(at(p.A, p.Flip[0], i, k), at(p.B, p.Flip[1], k, j), total)
	}
	return p.Kind.FloatBits(total)
}

func TestEveryKernelFollowsTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	sizes := [][3]int{{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {6, 4, 16}, {13, 9, 35}, {7, 513, 17}, {8, 256, 3}, {2, 5, 530}}
	sizes = append(sizes, [3]int{1, 1, 4}, [3]int{7, 512, 10}, [3]int{5, 3, 7})
	ways := map[string]func(Product) error{"as chosen": func(p Product) error { return MatMul(t.Context(), p) }}
	for _, kernel := range kernels() {
		ways[fmt.Sprint("width ", kernel.width)] = func(p Product) error { return p.multiply(t.Context(), kernel) }
	}
	for way, multiply := range ways {
		for _, size := range sizes {
			for variant := range 16 {
				kind, flip := ir.Kind(variant&1), [2]bool{variant&2 != 0, variant&4 != 0}
				p := randomProduct(random, kind, size[0], size[1], size[2], flip, variant&8 != 0)
				if err := multiply(p); err != nil {
					t.Fatal(err)
				}
				for i, row := range p.C {
					for j, got := range row {
						if want := p.element(i, j); got != want {
							t.Fatalf("%s, size %v, variant %d: c[%d][%d] = %v, want %v",
								way, size, variant, i, j, kind.Float(got), kind.Float(want))
						}
					}
				}
			}
		}
	}
}

func TestMatMulStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := randomProduct(rand.New(rand.NewPCG(7, 8)), ir.F64, 9, 9, 9, [2]bool{}, false)
	if err := MatMul(ctx, p); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func BenchmarkMatMul(b *testing.B) {
	const n = 128
	for _, c := range []struct {
		name string
		flip [2]bool
	}{{"AB", [2]bool{}}, {"AᵀB", [2]bool{true, false}}, {"ABᵀ", [2]bool{false, true}}} {
		p := randomProduct(rand.New(rand.NewPCG(7, 8)), ir.F64, n, n, n, c.flip, false)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if err := MatMul(b.Context(), p); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(2*n*n*n*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
