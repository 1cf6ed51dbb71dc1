package heap

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/ir"
)

var (
	sparseVector = ir.Type{Kind: ir.F64, Rank: 1, Sparse: 1}
	sparseMatrix = ir.Type{Kind: ir.F64, Rank: 2, Sparse: 2}
	oneBits      = math.Float64bits(1)
)

// newHeap lives in a Go slice, which moves as it grows, so a stale pointer shows.
func newHeap(limit int64) *Heap {
	h := New(&Space{})
	h.Reset(limit)
	return h
}

func isFull(work func()) (full bool) {
	defer func() {
		if thrown := recover(); thrown != nil {
			if full = thrown == ErrFull; !full {
				panic(thrown)
			}
		}
	}()
	work()
	return false
}

func TestSparseMatricesBehaveAsMaps(t *testing.T) {
	type cell struct{ i, j int64 }
	index := rapid.OneOf(rapid.Int64Range(0, 3), rapid.Int64Range(0, 600), rapid.Int64Range(5000, 5003), rapid.Int64Range(0, 1<<40))
	rapid.Check(t, func(t *rapid.T) {
		h := newHeap(1 << 28)
		var refs [3]Ref
		models := [3]map[cell]float64{{}, {}, {}}
		touched := map[cell]bool{}
		pick := func(t *rapid.T) int { return rapid.IntRange(0, 2).Draw(t, "array") }
		add := func(k int, c cell, x float64) {
			refs[k] = h.Accum(refs[k], sparseMatrix, []int64{c.i, c.j}, math.Float64bits(x))
			models[k][c] += x
			touched[c] = true
		}
		t.Repeat(map[string]func(*rapid.T){
			"accum": func(t *rapid.T) { add(pick(t), cell{index.Draw(t, "i"), index.Draw(t, "j")}, 1) },
			"run": func(t *rapid.T) {
				k, c := pick(t), cell{index.Draw(t, "i"), index.Draw(t, "j")}
				for n := range rapid.Int64Range(1, 40).Draw(t, "n") {
					add(k, cell{c.i, max(0, c.j-n)}, 2)
					add(k, cell{max(0, c.i-n), c.j}, 3)
				}
			},
			"put": func(t *rapid.T) {
				k, c, x := pick(t), cell{index.Draw(t, "i"), index.Draw(t, "j")}, float64(rapid.IntRange(0, 2).Draw(t, "x"))
				refs[k] = h.Put(refs[k], sparseMatrix, []int64{c.i, c.j}, math.Float64bits(x))
				models[k][c], touched[c] = x, true
			},
			"share": func(t *rapid.T) {
				to, from := pick(t), pick(t)
				h.Retain(refs[from])
				h.Release(refs[to])
				refs[to], models[to] = refs[from], maps.Clone(models[from])
			},
			"merge": func(t *rapid.T) {
				to, from := pick(t), pick(t)
				source, model := refs[from], maps.Clone(models[from])
				if rapid.Bool().Draw(t, "move") && to != from {
					refs[from], models[from] = 0, map[cell]float64{}
				} else {
					h.Retain(source)
				}
				refs[to] = h.Accum(refs[to], sparseMatrix, nil, uint64(source))
				for c, x := range model {
					models[to][c] += x
				}
			},
			"move row": func(t *rapid.T) {
				to, from, i, j := pick(t), pick(t), index.Draw(t, "to"), index.Draw(t, "from")
				row := h.Peek(refs[from], j)
				h.Retain(Ref(row))
				refs[from] = h.Put(refs[from], sparseMatrix, []int64{j}, 0)
				refs[to] = h.Accum(refs[to], sparseMatrix, []int64{i}, row)
				taken := maps.Clone(models[from])
				maps.DeleteFunc(models[from], func(c cell, _ float64) bool { return c.i == j })
				for c, x := range taken {
					if c.i == j {
						models[to][cell{i, c.j}] += x
						touched[cell{i, c.j}] = true
					}
				}
			},
			"fit": func(t *rapid.T) {
				k, m, n := pick(t), rapid.Int64Range(0, 6).Draw(t, "m"), rapid.Int64Range(0, 300).Draw(t, "n")
				row := h.Fill(n, 0, 0)
				like := h.Fill(m, uint64(row), Rows)
				refs[k] = h.Fit(refs[k], like)
				if _, _, same := h.SameShape(refs[k], like); !same {
					t.Fatal("fit gave another shape")
				}
				h.Release(row)
				h.Release(like)
				maps.DeleteFunc(models[k], func(c cell, _ float64) bool { return c.i >= m || c.j >= n })
			},
			"densify": func(t *rapid.T) {
				if k := pick(t); h.Extent(refs[k]) < 1e4 {
					if refs[k] = h.Densify(refs[k], 7, Rows); h.Len(refs[k]) < 7 {
						t.Fatal("densify left it short")
					}
				}
			},
			"sweep": func(*rapid.T) { h.sweep() },
			"": func(t *rapid.T) {
				for k, d := range refs {
					for c := range touched {
						if got := math.Float64frombits(h.Peek(Ref(h.Peek(d, c.i)), c.j)); got != models[k][c] {
							t.Fatalf("array %d has %v at %v, want %v", k, got, c, models[k][c])
						}
					}
				}
			},
		})
		for _, d := range refs {
			h.Release(d)
		}
		if live := h.Live(); live != 0 {
			t.Fatalf("%d arrays leaked", live)
		}
	})
}

func TestSparseWorkFollowsWhatWasWritten(t *testing.T) {
	const n = 100_000
	work := func(h *Heap) int64 { return h.Counts.Allocated + h.Counts.Copied + h.Counts.Merged }
	for name, index := range map[string]func(int64) int64{
		"up":        func(i int64) int64 { return i },
		"down":      func(i int64) int64 { return n - i },
		"scattered": func(i int64) int64 { return i * 7919 % n * 1000 },
	} {
		h := newHeap(1 << 28)
		var total Ref
		for i := range int64(n) {
			single := h.Accum(0, sparseVector, []int64{index(i)}, oneBits)
			total = h.Accum(single, sparseVector, nil, uint64(total))
		}
		if work(h) > 50*n {
			t.Errorf("%s: %d writes cost %d", name, n, work(h))
		}
		if dense := !h.isTable(total); dense != (name != "scattered") {
			t.Errorf("%s: dense is %v", name, dense)
		}
	}
}

func TestNeedlessWorkIsNotDone(t *testing.T) {
	h := newHeap(1 << 20)
	row := h.Fill(100, oneBits, 0)
	m := h.Fill(100, uint64(row), Rows)
	before := h.Counts
	h.Retain(m)
	for name, got := range map[string]Ref{
		"put of the same row": h.Put(m, sparseMatrix, []int64{3}, uint64(row)),
		"put of a far zero":   h.Put(m, sparseMatrix, []int64{1000, 5}, 0),
		"adding zero":         h.Accum(m, sparseMatrix, nil, 0),
		"adding to zero":      h.Accum(0, sparseMatrix, nil, uint64(m)),
		"fit":                 h.Fit(m, m),
	} {
		if got != m {
			t.Errorf("%s gave another array", name)
		}
	}
	if h.Counts != before {
		t.Errorf("work went from %+v to %+v", before, h.Counts)
	}
}

func TestBlocksNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := newHeap(64 << 10)
		var live []Ref
		var models [][]uint64
		serial := uint64(0)
		for _, choice := range rapid.SliceOfN(rapid.IntRange(0, 3000), 50, 200).Draw(t, "steps") {
			serial++
			k := choice / 3 % max(len(live), 1)
			full := isFull(func() {
				switch {
				case choice%3 == 0 || len(live) == 0:
					a := h.Fill(int64(choice/3), serial, 0)
					live, models = append(live, a), append(models, slices.Repeat([]uint64{serial}, choice/3))
				case choice%3 == 1:
					for range choice / 3 {
						live[k] = h.Append(live[k], serial, 0)
						models[k] = append(models[k], serial)
					}
				default:
					h.Release(live[k])
					live, models = slices.Delete(live, k, k+1), slices.Delete(models, k, k+1)
				}
			})
			for k, a := range live {
				if !slices.Equal(h.Elements(a), models[k]) {
					t.Fatalf("array %d was overwritten (full: %v)", k, full)
				}
			}
		}
		for _, a := range live {
			h.Release(a)
		}
		if h.Live() != 0 || isFull(func() { h.Alloc(8190, 0) }) {
			t.Fatal("the emptied heap cannot be used whole")
		}
	})
}

func TestTapeGrowsToMostOfTheLimit(t *testing.T) {
	const limit = 8 << 20
	h := newHeap(limit)
	tape, pushed := h.NewTape(), uint64(0)
	if !isFull(func() {
		for ; ; pushed++ {
			h.Push(tape, pushed)
			if pushed%10_000 == 0 {
				h.Alloc(1000, 0) // stays, and stands in the tape's way
			}
		}
	}) || pushed*WordSize < limit*6/10 {
		t.Fatalf("the tape held %d bytes of %d", pushed*WordSize, limit)
	}
	for pushed > 0 {
		if pushed--; h.Pop(tape) != pushed {
			t.Fatalf("word %d changed", pushed)
		}
	}
}

func TestHugeRequestsAreRefused(t *testing.T) {
	h := newHeap(1 << 20)
	for _, n := range []int64{1 << 17, 1 << 32, math.MaxInt64} {
		if !isFull(func() { h.Fill(n, 0, 0) }) || !isFull(func() { h.Reserve(h.NewTape(), n) }) {
			t.Errorf("%d words were granted", n)
		}
	}
}

func TestLongFillPolls(t *testing.T) {
	h, stop := newHeap(1<<24), errors.New("stop")
	h.Poll = func() { panic(stop) }
	defer func() {
		if recover() != stop {
			t.Error("the fill ran to its end")
		}
	}()
	h.Fill(4*pollWords, 1, 0)
}

func TestDoubleFreeIsNoticed(t *testing.T) {
	h := newHeap(1 << 20)
	a := h.Alloc(3, 0)
	h.Release(a)
	defer func() {
		if recover() == nil {
			t.Error("the second release passed")
		}
	}()
	h.Release(a)
}

func TestSharedRowsStayShared(t *testing.T) {
	h := newHeap(1 << 20)
	matrix := ir.Type{Kind: ir.F64, Rank: 2}
	data := h.Export(uint64(h.Fill(10_000, uint64(h.Fill(10_000, oneBits, 0)), Rows)), matrix)
	h.Reset(1 << 20)
	again := Ref(h.Import(data))
	if h.Live() != 2 || h.Peek(Ref(h.Peek(again, 9999)), 9999) != oneBits {
		t.Errorf("the matrix came back as %d arrays", h.Live())
	}
}

func TestTrimmedSpaceCanBeUsedAgain(t *testing.T) {
	space := NewSpace()
	defer space.Free()
	h := New(space)
	for round := range uint64(2) {
		h.Reset(4 * keptBytes)
		if a := h.Fill(keptBytes/4, round+1, 0); h.Peek(a, keptBytes/4-1) != round+1 {
			t.Errorf("round %d lost a write", round)
		}
		h.Trim()
	}
}
