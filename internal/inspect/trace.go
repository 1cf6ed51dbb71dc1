package inspect

// A trace runs the tape stage twice: once to count its steps and choose the trips
// that are worth showing (trace_plan.go), and once to write those down.

import (
	"errors"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// A Trace is the steps of a run, or of a long one those that show something new.
type Trace struct {
	Subject
	Steps []Step
	Total int
	Turn  int // the number of the first step of the reverse sweep, or 0
	// Repaired says that a NaN of these steps came from a value that the run dropped, and is not in the answers.
	Repaired bool
	Answers  []Answer // unless the run failed
}

// A Step is one row of a trace.
type Step struct {
	Number int // from 1
	Kind   StepKind
	Code   CodeLine
	At     ir.Span
	Depth  int
	// Values are those of Of: what the step gives, or else what it takes.
	Of     []*ir.Value
	Values []Value
	Path   []int64          // if the step writes an element, which is then its one value
	Tape   Tape             // after the step
	Callee *listing.Printed // of a CallStep that has values
	// Saved has the entries that built-ins have put on the tape in this step.
	Saved []*Entry
	// Skipped is what was left out just before this step.
	Skipped Gap
}

// A StepKind is what a step does.
type StepKind uint8

// The kinds.
const (
	InputStep StepKind = iota
	LineStep           // the line of code is the step
	TripStep           // a trip starts, with this counter and these carried numbers
	CallStep           // a call starts, with these arguments
	EndStep            // a branch or a loop gives its results
)

// A CodeLine is a line of a function's listing.
type CodeLine struct {
	*listing.Printed
	Index int
	Instr *ir.Instr // that the step is about; it may be a part of the line's expression
}

// Line is the line itself.
func (c CodeLine) Line() listing.Line { return c.Lines[c.Index] }

// A Gap is a stretch of steps that a trace leaves out.
type Gap struct {
	Steps int
	// Trips and Calls count those that were folded whole, since they take a path that is shown.
	Trips, Calls int
}

// A TraceSize says how long a trace may be before it is folded, and before it is cut.
type TraceSize struct{ Unfolded, Most int }

// Trace runs the call for :trace and :step.
func (c *Call) Trace(size TraceSize) (*Trace, error) {
	if c.ownSweeps { // nothing varies, so nothing is differentiated again
		own := *c
		own.wrt, own.op, own.linear, own.note = make([]bool, len(c.wrt)), ir.OpGrad, nil, ""
		c = &own
	}
	f, derivation, err := c.sweeps(true)
	if err != nil {
		return nil, err
	}
	code := newTracedCode(f, derivation, c.Whole || c.ownSweeps)
	t := &Trace{Subject: c.followed()}
	var results []ir.Data
	run := func(r *recorder) error {
		r.Call, r.tracedCode, r.position = c, code, position{opaque: code.isOpaque}
		r.tapes, r.seen = map[uint64]*Entry{}, map[CodeLine]bool{}
		var err error
		if results, err = c.watch(f, c.operands(), engine.Probe{Tracer: r}); errors.As(err, &t.Failure) {
			return nil
		}
		return err
	}
	first := &recorder{planner: newPlanner(), keeps: func(int, bool) bool { return false }}
	if err := run(first); err != nil {
		return nil, err
	}
	if t.Total, t.Turn = first.count, first.turn; c.Whole && t.Total > maxWholeSteps {
		return nil, tooLong(c.span, maxWholeSteps, "steps")
	}
	var kept map[uint64]bool
	if !c.Whole && t.Total > size.Unfolded {
		kept = first.planner.finish()
	}
	r := &recorder{folder: folder{kept: kept}, keeps: func(n int, _ bool) bool { return c.Whole || n <= size.Most }}
	if err := run(r); err != nil {
		return nil, err
	}
	if shown, turn, window := r.unfolded, r.unfoldedAtTurn, size.Most/8; shown > len(r.steps) {
		// Even folded it is too long. Keep its ends, its turn and, if they are few, the first time that each line ran.
		fewLines := len(r.seen) <= size.Most/2
		r = &recorder{folder: folder{kept: kept}, keeps: func(n int, isNew bool) bool {
			return n <= window || n > shown-window || turn-window/2 <= n && n < turn+window/2 || isNew && fewLines
		}}
		if err := run(r); err != nil {
			return nil, err
		}
	}
	if t.Steps = r.steps; t.Failure != nil {
		return t, nil
	}
	if derivation != nil && (hasNaN(results) || t.RunsAgain) {
		repaired, err := c.evaluate(c.derivative(c.op, true), c.operands())
		if err != nil {
			return nil, err
		}
		alike := func(a, b float64) bool { return math.IsNaN(a) == math.IsNaN(b) }
		t.Repaired, results = !slices.EqualFunc(flatten(results), flatten(repaired), alike), repaired
	}
	t.Answers = c.answers(results)
	return t, nil
}

// A recorder turns what the interpreter does into steps.
type recorder struct {
	*Call
	*tracedCode
	position
	planner *planner // in the first run
	folder
	// keeps chooses among the steps that are not folded, by their number among those.
	keeps func(n int, isNew bool) bool

	steps                    []Step
	count, turn              int
	unfolded, unfoldedAtTurn int
	seen                     map[CodeLine]bool
	nested                   int // blocks under way

	tapes  map[uint64]*Entry // the top of each
	latest uint64            // the tape that was last used
	// Of the latest call of a built-in: its number, its place, and what the final code saves for it.
	calls        int
	builtinAt    ir.Span
	builtinKeeps []Kept
	saved        []*Entry // by built-ins, since the last step
}

// next counts a step, and returns it if it is to be written down.
func (r *recorder) next(kind StepKind, code CodeLine, values []*ir.Value, frame engine.Frame) *Step {
	saved := r.saved
	r.count, r.saved = r.count+1, nil
	if r.planner != nil || r.folded > 0 {
		r.gap.Steps++
		return nil
	}
	isNew := !r.seen[code]
	if r.unfolded++; isNew {
		r.seen[code] = true
	}
	if !r.keeps(r.unfolded, isNew) {
		r.gap.Steps++
		return nil
	}
	s := Step{Number: r.count, Kind: kind, Code: code, At: r.f.Span, Depth: max(0, r.nested-1), Tape: r.snapshot(), Saved: saved, Skipped: r.gap}
	if code.Instr != nil {
		s.At = r.spanOf(code.Instr)
	}
	for _, v := range values {
		if !v.IsTape() {
			s.Of, s.Values = append(s.Of, v), append(s.Values, r.read(v, frame))
		}
	}
	r.steps, r.gap = append(r.steps, s), Gap{}
	return &r.steps[len(r.steps)-1]
}

func (r *recorder) Enter(block *ir.Block, frame engine.Frame) {
	if r.position.enter(block, frame); r.hidden > 0 {
		return
	}
	switch in := block.Parent; {
	case in == nil && r.site == nil:
		for i := range block.Params {
			if r.isAbsent(i) && !r.Whole {
				continue
			}
			if s := r.next(InputStep, CodeLine{Printed: r.root}, block.Params[i:i+1], frame); s != nil {
				s.Values[0] = r.labelled(i, s.Values[0])
			}
		}
	case r.planner != nil:
		r.planner.enter(block, r.scope)
	default:
		r.folder.enter(block, r.scope)
	}
	if in := block.Parent; in != nil && in.Op.IsLoop() && r.lines[in].Printed != nil {
		// An array that the loop carries shows where it is written.
		r.next(TripStep, r.lines[in], slices.DeleteFunc(slices.Clone(block.Params), (*ir.Value).IsArray), frame)
	}
	if r.blocks[block] {
		r.nested++
	}
}

func (r *recorder) Leave(block *ir.Block, frame engine.Frame) {
	if r.hidden > 0 {
		return
	}
	for _, code := range r.yields[block] {
		if s := r.next(LineStep, code, code.Line().Values, frame); s != nil {
			s.At = code.Line().Span().Or(s.At)
		}
	}
	if r.blocks[block] {
		r.nested--
	}
	if r.planner != nil && r.scope != nil {
		r.planner.leave(block)
	} else if r.scope != nil {
		r.folder.leave(block)
	}
	r.position.leave(block)
}

func (r *recorder) Before(in *ir.Instr, frame engine.Frame) {
	if isPush(in) {
		r.push(in, frame)
	}
	if !r.before(in) {
		return
	}
	if r.turn == 0 && r.nested == 1 && r.scope == nil && in.Role == ir.Adjoint && r.op != ir.OpJVP {
		r.turn, r.unfoldedAtTurn = r.count+1, r.unfolded+1
	}
	code, hasLine := r.lines[in]
	switch {
	case in.Op == ir.OpCall && in.Callee.Builtin && in.Span.IsUsers() && !r.isWhole:
		r.beginBuiltin(in, frame)
	case in.Op == ir.OpCall && r.hidden == 0 && r.openings[in].Printed != nil:
		if callee := r.printed[in.Callee]; callee == nil { // its code is not shown
			r.next(CallStep, r.openings[in], nil, frame)
		} else if s := r.next(CallStep, r.openings[in], in.Args, frame); s != nil {
			s.Callee = callee
		}
	case hasLine && in.Op.IsLoop() && !r.isWhole:
		// The rows of its trips show only numbers, and there may be no trip.
		if fresh := r.fresh[in]; slices.ContainsFunc(fresh, (*ir.Value).IsArray) || len(fresh) > 0 && makesNoTrip(in, frame) {
			r.next(LineStep, code, fresh, frame)
		}
	case hasLine && (in.Op == ir.OpIf || len(in.Results) == 0 && len(in.Blocks) == 0):
		r.next(LineStep, code, in.Args, frame)
	}
}

func (r *recorder) After(in *ir.Instr, frame engine.Frame) {
	if isPop(in) {
		r.pop(in, frame)
	}
	if !r.after(in) {
		return
	}
	if r.planner != nil && in.Op.IsLoop() {
		r.planner.endLoop()
	}
	code, hasLine := r.lines[in]
	switch {
	case !hasLine || len(in.Results) == 0 || in.Op == ir.OpTape:
	case len(in.Blocks) > 0 && r.isWhole:
		r.next(EndStep, code, in.Results, frame)
	case in.Op == ir.OpLoop && code.Line().Tokens[0].Value != nil: // the line names the number of trips
		r.next(EndStep, code, in.Results[in.Carries():], frame)
	case len(in.Blocks) > 0:
	case !r.isWhole && (in.Op == ir.OpSet || in.Op == ir.OpPut || in.Op == ir.OpAccum && len(in.Path()) > 0):
		if s := r.next(LineStep, code, nil, frame); s != nil {
			r.readElement(s, in, frame)
		}
	default:
		r.next(LineStep, code, in.Results, frame)
	}
}

func (r *recorder) readElement(s *Step, write *ir.Instr, frame engine.Frame) {
	word := frame.Word(write.Result())
	for _, index := range write.Path() {
		s.Path = append(s.Path, int64(frame.Word(index)))
		word = frame.Heap().Peek(heap.Ref(word), int64(frame.Word(index)))
	}
	s.Of, s.Values = write.Results, []Value{excerptOf(frame.Heap(), word, write.Result().Type.At(len(s.Path)), r.room())}
}

func makesNoTrip(loop *ir.Instr, frame engine.Frame) bool {
	word := func(v *ir.Value) int64 { return int64(frame.Word(v)) }
	if loop.Op == ir.OpLoop {
		return word(loop.Enters()) == 0
	}
	return word(loop.Lo()) >= word(loop.Hi())
}
