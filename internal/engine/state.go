package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

const progressInterval = 50 * time.Millisecond

// A State is the part of a run that does not depend on the engine: its heap, its
// globals and its way out. Values are words, as in the heap. Methods fail by [Abort].
type State struct {
	Heap *heap.Heap
	// At is the instruction to blame if memory runs out. The engine sets it before
	// it allocates, or at the latest while the panic passes.
	At *ir.Instr
	// Fraction, if set, says how far the run has come, or NoFraction.
	Fraction func() float64
	// Busy, if set, is called after each stretch of work within the heap.
	Busy func()
	// Finished, if set, is called after a successful run, when all it held has been released.
	Finished func()

	ctx          context.Context
	env          Env
	loaded       map[*ir.Global]uint64
	staged       map[*ir.Global]uint64
	written      []*ir.Global
	nextProgress time.Time
	path         []int64
}

// NewState prepares a run in h.
func NewState(ctx context.Context, h *heap.Heap, env Env) *State {
	if env.MaxMemory <= 0 {
		env.MaxMemory = DefaultMaxMemory
	}
	return &State{
		Heap: h, ctx: ctx, env: env,
		loaded: map[*ir.Global]uint64{}, staged: map[*ir.Global]uint64{},
		nextProgress: time.Now().Add(progressInterval),
	}
}

// aborted is the panic that ends a run.
type aborted struct{ error }

func (a aborted) Unwrap() error { return a.error }

// Abort ends the run with err, by a panic that Execute catches.
func Abort(err error) { panic(aborted{err}) }

// Execute runs f by calling call, as often as Env.Again asks, and empties the heap.
// The call takes over the arguments that owned marks, and returns results that it
// owned. It may fail by a panic of the heap or of Abort, or by an error that wraps one.
func (s *State) Execute(f *ir.Func, owned []bool, args []ir.Data, call func([]uint64) ([]uint64, error)) (result Result, err error) {
	defer func() {
		s.Heap.Poll = nil
		s.Heap.Trim()
		switch thrown := recover(); {
		case thrown == heap.ErrFull:
			err = heap.ErrFull
		case thrown != nil:
			abort, ours := thrown.(aborted)
			if !ours {
				panic(thrown)
			}
			err = abort
		}
		err = s.explain(f, err)
	}()
	s.Heap.Reset(s.env.MaxMemory)
	s.Heap.Poll = s.Work
	s.Poll()
	words := make([]uint64, len(args))
	for i, arg := range args {
		words[i] = s.Heap.Import(arg)
	}
	for {
		for i, arg := range args {
			if arg.Type.IsArray() && owned[i] {
				s.Heap.Retain(heap.Ref(words[i]))
			}
		}
		results, err := call(words)
		if err != nil {
			return Result{}, err
		}
		again := s.env.Again != nil && s.env.Again()
		if !again {
			result = s.export(f, results)
		}
		if again || s.Finished != nil {
			s.dropOutcome(f, results)
		}
		if !again {
			s.finish(args, words)
			return result, nil
		}
		if err := s.ctx.Err(); err != nil {
			return Result{}, err
		}
	}
}

func (s *State) explain(f *ir.Func, err error) error {
	if abort := (aborted{}); errors.As(err, &abort) {
		return abort.error
	}
	if !errors.Is(err, heap.ErrFull) {
		return err
	}
	if s.At == nil {
		return MemoryError(f.Span, s.env.MaxMemory)
	}
	return MemoryError(s.At.Span.Or(f.Span), s.env.MaxMemory)
}

func (s *State) export(f *ir.Func, results []uint64) Result {
	var result Result
	for i, t := range f.Results {
		result.Values = append(result.Values, s.Heap.Export(results[i], t))
	}
	for _, g := range s.written {
		result.Writes = append(result.Writes, Write{g, s.Heap.Export(s.staged[g], g.Type)})
	}
	return result
}

func (s *State) release(word uint64, t ir.Type) {
	if t.IsArray() {
		s.Heap.Release(heap.Ref(word))
	}
}

func (s *State) dropOutcome(f *ir.Func, results []uint64) {
	for i, t := range f.Results {
		s.release(results[i], t)
	}
	for _, g := range s.written {
		s.release(s.staged[g], g.Type)
		delete(s.staged, g)
	}
	s.written = s.written[:0]
}

func (s *State) finish(args []ir.Data, words []uint64) {
	if s.Finished == nil {
		return
	}
	for i, arg := range args {
		s.release(words[i], arg.Type)
	}
	for g, word := range s.loaded {
		s.release(word, g.Type)
	}
	s.Finished()
}

// Poll ends the run if it has been interrupted, and reports progress when it is
// due. An engine calls it about once a millisecond.
func (s *State) Poll() {
	if err := s.ctx.Err(); err != nil {
		Abort(err)
	}
	if s.env.Progress == nil || time.Now().Before(s.nextProgress) {
		return
	}
	fraction := NoFraction
	if s.Fraction != nil {
		fraction = s.Fraction()
	}
	s.env.Progress(fraction)
	s.nextProgress = time.Now().Add(progressInterval)
}

// Work notes that a stretch of work has been done, and polls.
func (s *State) Work() {
	if s.Busy != nil {
		s.Busy()
	}
	s.Poll()
}

// MatMul carries out an OpMatMul on its five operands.
func (s *State) MatMul(in *ir.Instr, args []uint64) uint64 {
	s.At = in
	c, err := s.Heap.MatMul(s.ctx, in, heap.Ref(args[0]), heap.Ref(args[1]), int64(args[2]), int64(args[3]), int64(args[4]))
	if err != nil {
		Abort(err)
	}
	return uint64(c)
}

// Global is the value of g. An array is borrowed, and lasts until g is next set.
func (s *State) Global(g *ir.Global) uint64 {
	if word, ok := s.staged[g]; ok {
		return word
	}
	word, ok := s.loaded[g]
	if !ok {
		if s.env.Global == nil {
			Abort(fmt.Errorf("the run reads the global %s, but Env.Global is nil", g.Name))
		}
		word = s.Heap.Import(s.env.Global(g))
		s.loaded[g] = word
	}
	return word
}

// SetGlobal stages a value for g, and consumes it.
func (s *State) SetGlobal(g *ir.Global, word uint64) {
	if old, ok := s.staged[g]; ok {
		s.release(old, g.Type)
	} else {
		s.written = append(s.written, g)
	}
	s.staged[g] = word
	if first, ok := s.loaded[g]; ok && s.env.Again == nil {
		s.release(first, g.Type) // or the next write in place would be a copy
		delete(s.loaded, g)
	}
}

// Host carries out an OpHost. It borrows the arguments; the results are the caller's.
func (s *State) Host(in *ir.Instr, args []uint64) []uint64 {
	s.At = in
	if s.env.Host == nil {
		Abort(fmt.Errorf("the run calls %s, but Env.Host is nil", in.Host.Name))
	}
	data := make([]ir.Data, len(in.Args))
	for i, arg := range in.Args {
		data[i] = s.Heap.Export(args[i], arg.Type)
	}
	results, err := s.env.Host(in, data)
	if err != nil {
		Abort(err)
	}
	s.Poll()
	words := make([]uint64, len(in.Results))
	for i := range words {
		words[i] = s.Heap.Import(results[i])
	}
	return words
}

// Do carries out, on the words of its operands, an instruction that has one result
// at most and needs more than registers: an op that makes or writes an array,
// same_shape, assert, global, set_global or tape. An engine may leave to it
// whatever case it has no fast path for.
func (s *State) Do(in *ir.Instr, args []uint64) uint64 {
	s.At = in
	h := s.Heap
	switch in.Op {
	case ir.OpArray:
		a := h.Alloc(int64(len(args)), heap.FlagsOf(in.Result().Type))
		copy(h.Elements(a), args)
		return uint64(a)
	case ir.OpFill:
		if int64(args[0]) < 0 {
			Abort(LengthError(in, int64(args[0])))
		}
		return uint64(h.Fill(int64(args[0]), args[1], heap.FlagsOf(in.Result().Type)))
	case ir.OpSet:
		path := s.checkedPath(in, args)
		return uint64(h.Set(heap.Ref(args[0]), path, args[len(args)-1]))
	case ir.OpDropLast:
		return uint64(h.DropLast(heap.Ref(args[0])))
	case ir.OpAppend:
		return uint64(h.Append(heap.Ref(args[0]), args[1], heap.FlagsOf(in.Result().Type)))
	case ir.OpPut:
		return uint64(h.Put(heap.Ref(args[0]), in.Result().Type, s.pathOf(args), args[len(args)-1]))
	case ir.OpAccum:
		return uint64(h.Accum(heap.Ref(args[0]), in.Result().Type, s.pathOf(args), args[len(args)-1]))
	case ir.OpFit:
		return uint64(h.Fit(heap.Ref(args[0]), heap.Ref(args[1])))
	case ir.OpMatMul:
		return s.MatMul(in, args)
	case ir.OpTape:
		return uint64(h.NewTape())
	case ir.OpGlobal:
		return s.Global(in.Global)
	case ir.OpSetGlobal:
		s.SetGlobal(in.Global, args[0])
	case ir.OpSameShape:
		if lenA, lenB, same := h.SameShape(heap.Ref(args[0]), heap.Ref(args[1])); !same {
			Abort(ShapeError(in, lenA, lenB))
		}
	case ir.OpAssert:
		if args[0] == 0 {
			Abort(AssertError(in, args[1:]))
		}
	default:
		panic("engine: " + in.Op.String() + " is the engine's to carry out")
	}
	return 0
}

// pathOf is the path among the operands of a write. It lasts until the next.
func (s *State) pathOf(args []uint64) []int64 {
	s.path = s.path[:0]
	for _, i := range args[1 : len(args)-1] {
		s.path = append(s.path, int64(i))
	}
	return s.path
}

func (s *State) checkedPath(in *ir.Instr, args []uint64) []int64 {
	path, reached := s.pathOf(args), args[0]
	for _, i := range path {
		elements := s.Heap.Elements(heap.Ref(reached))
		if uint64(i) >= uint64(len(elements)) {
			Abort(IndexError(in, i, int64(len(elements))))
		}
		reached = elements[i]
	}
	return path
}
