package inspect

// A trace runs the code twice: once to count its steps and find where the reverse
// sweep starts, and once to write down the steps that will be shown.

import (
	"errors"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

const (
	// shownSlots is how much of the top of the tape a step keeps.
	shownSlots = 12
	// maxTracedSlots bounds the trace's own copy of a tape, which is five times its size.
	maxTracedSlots = 10_000_000
)

// A step is one row of a trace.
type step struct {
	number int // from 1
	in     *ir.Instr
	span   ir.Span
	depth  int
	code   []display.Span
	value  []display.Span
	tape   []slot // the top of it, deepest first
	under  int    // how many more slots there are
}

// A slot is one entry of a tape.
type slot struct {
	push   *ir.Instr
	bits   uint64
	text   string // of an array
	height int    // how many slots there are up to here, but for guards
}

// A Trace is the steps of a run, or those at its start, its turn and its end.
type Trace struct {
	call    *Call
	list    *listing.Listing
	lines   map[*ir.Instr]codeLine
	guards  map[*ir.Instr]bool
	steps   []step
	total   int
	turn    int // the number of the first step of the reverse sweep, or 0
	results []ir.Data
	// Failure is the error that ended the run early, if any.
	Failure *ir.Error
}

// A codeLine is a line of a function's listing.
type codeLine struct {
	printed *listing.Printed
	index   int
}

// trace records all steps if there are no more than most, and else about half as many.
func (c *Call) trace(most int) (*Trace, error) {
	f, err := c.sweeps(true)
	if err != nil {
		return nil, err
	}
	t := &Trace{call: c, list: listing.Of(f), lines: map[*ir.Instr]codeLine{}, guards: map[*ir.Instr]bool{}}
	builtins := purity{}
	for i, g := range t.list.Funcs {
		if i == 0 || !builtins.isBuiltin(g) {
			t.index(t.list.Print(g))
			addGuards(t.guards, g)
		}
	}
	run := func(keeps func(int) bool) error {
		r := &recorder{Trace: t, position: position{opaque: builtins.isBuiltin}, keeps: keeps, tapes: map[uint64][]slot{}}
		var err error
		t.results, err = c.watch(f, c.operands(), engine.Probe{Tracer: r})
		if t.total = r.count; errors.As(err, &t.Failure) {
			return nil
		}
		return err
	}
	if err := run(func(int) bool { return false }); err != nil {
		return nil, err
	}
	total, turn, window := t.total, t.turn, most/6
	return t, run(func(n int) bool {
		return total <= most || n <= window || n > total-window || turn-window/2 <= n && n < turn+window/2
	})
}

func (t *Trace) index(printed *listing.Printed) {
	for i, line := range printed.Lines {
		if line.Part == listing.InstrLine {
			t.lines[line.Instr] = codeLine{printed, i}
		}
	}
}

type recorder struct {
	*Trace
	position
	keeps  func(number int) bool
	count  int
	tapes  map[uint64][]slot
	latest uint64 // the tape that was last used
	nested int    // blocks under way
}

// next counts a step, and returns it if it is to be written down.
func (r *recorder) next(in *ir.Instr) *step {
	if len(r.guards) > 0 && r.guards[in] {
		return nil
	}
	if r.count++; !r.keeps(r.count) {
		return nil
	}
	s := step{number: r.count, in: in, span: r.spanOf(in), depth: r.nested - 1}
	for _, entry := range slices.Backward(r.tapes[r.latest]) {
		if len(s.tape) == shownSlots {
			s.under = entry.height
			break
		} else if !r.guards[entry.push] {
			s.tape = append(s.tape, entry)
		}
	}
	slices.Reverse(s.tape)
	r.steps = append(r.steps, s)
	return &r.steps[len(r.steps)-1]
}

func (r *recorder) Enter(block *ir.Block, frame engine.Frame) {
	r.enter(block, frame)
	if r.hidden > 0 {
		return
	}
	if in := block.Parent; in != nil && in.Op.IsLoop() {
		if s := r.next(in); s != nil {
			// An array that the loop carries shows where it is written.
			scalars := slices.DeleteFunc(slices.Clone(block.Params), func(v *ir.Value) bool { return v.Type.IsArray() })
			s.code = append([]display.Span{display.Strong.Of(in.Op.String() + " ")}, r.names(scalars)...)
			s.value = r.values(scalars, frame)
		}
	} else if in == nil && r.site == nil && len(block.Params) > 0 {
		r.inputs(block.Params, frame)
	}
	r.nested++
}

func (r *recorder) inputs(params []*ir.Value, frame engine.Frame) {
	for i := range params {
		if s := r.next(&ir.Instr{Span: r.call.f.Span}); s != nil {
			s.code, s.depth = r.names(params[i:i+1]), 0
			s.value = r.values(params[i:i+1], frame)
		}
	}
}

func (r *recorder) Leave(block *ir.Block, _ engine.Frame) {
	if r.leave(block); r.hidden == 0 {
		r.nested--
	}
}

func (r *recorder) Before(in *ir.Instr, frame engine.Frame) {
	if isPush(in) {
		r.latest = frame.Word(in.Args[0])
		if len(r.tapes[r.latest]) == maxTracedSlots {
			engine.Abort(&ir.Error{
				Span:    r.spanOf(r.site),
				Message: "the trace stops here: the tape holds " + format.Count(maxTracedSlots) + " values",
				Help:    "trace a shorter run, or measure this one with :cost",
			})
		}
		entry := slot{push: in, bits: frame.Word(in.Last())}
		if in.Last().Type.IsArray() {
			entry.text = r.call.valueText(in.Last(), frame)
		}
		if tape := r.tapes[r.latest]; len(tape) > 0 {
			entry.height = tape[len(tape)-1].height
		}
		if !r.guards[in] {
			entry.height++
		}
		r.tapes[r.latest] = append(r.tapes[r.latest], entry)
	}
	if !r.before(in) {
		return
	}
	if r.turn == 0 && r.nested == 1 && in.Role == ir.Adjoint && r.call.op != ir.OpJVP {
		r.turn = r.count + 1
	}
	switch {
	case in.Op == ir.OpCall && r.hidden == 0:
		if s := r.next(in); s != nil {
			s.code = append([]display.Span{display.Strong.Of("call ")}, r.expression(in)...)
			s.value = r.values(in.Args, frame)
		}
	case in.Op == ir.OpIf || len(in.Results) == 0 && len(in.Blocks) == 0:
		if s := r.next(in); s != nil {
			s.code = r.expression(in)
			s.value = r.values(in.Args, frame)
		}
	}
}

func (r *recorder) After(in *ir.Instr, frame engine.Frame) {
	if isPop(in) {
		r.latest = frame.Word(in.Args[0])
		r.tapes[r.latest] = r.tapes[r.latest][:len(r.tapes[r.latest])-1]
	}
	if !r.after(in) || len(in.Results) == 0 || in.Op == ir.OpTape {
		return
	}
	s := r.next(in)
	if s == nil {
		return
	}
	s.code = r.statement(in)
	s.value = r.values(in.Results, frame)
	if len(in.Blocks) > 0 {
		s.code = append(r.names(in.Results), display.Plain.Of(" = "), display.Strong.Of(in.Op.String()), display.Plain.Of(" …"))
	}
}

func (t *Trace) statement(in *ir.Instr) []display.Span {
	at := t.lines[in]
	return display.IRLine(at.printed.Lines[at.index]).Spans[1:]
}

// expression is the statement without its results and its opening brace.
func (t *Trace) expression(in *ir.Instr) []display.Span {
	spans := t.statement(in)
	if len(in.Results) > 0 {
		spans = spans[1+slices.IndexFunc(spans, func(s display.Span) bool { return s.Text == " = " }):]
	}
	return spans[:len(spans)-min(1, len(in.Blocks))]
}

// listed joins the spans of all values but tapes, and cuts a long list short.
func listed(values []*ir.Value, span func(*ir.Value) display.Span) (spans []display.Span) {
	for _, v := range values {
		if v.IsTape() {
			continue
		}
		if len(spans) >= 2*shownValues-1 {
			return append(spans, display.Plain.Of(", …"))
		}
		if spans != nil {
			spans = append(spans, display.Plain.Of(", "))
		}
		spans = append(spans, span(v))
	}
	return spans
}

func (t *Trace) names(values []*ir.Value) []display.Span {
	return listed(values, func(v *ir.Value) display.Span { return display.ValueStyle(v).Of(t.list.Name(v)) })
}

func (t *Trace) values(values []*ir.Value, frame engine.Frame) []display.Span {
	return listed(values, func(v *ir.Value) display.Span {
		if v.Undef {
			return display.Faint.Of("undef")
		}
		return number(display.ValueStyle(v), t.call.valueText(v, frame))
	})
}

func (t *Trace) slotValue(s slot) string {
	if s.text != "" {
		return s.text
	}
	return t.call.scalarText(s.push.Last().Type.Kind, s.bits)
}

// slotText is "#1 k = 4.0".
func (t *Trace) slotText(s slot) string {
	label := strings.TrimPrefix(t.list.Statement(s.push), "push ")
	label, _, _ = strings.Cut(label, " on ")
	if s.push.Last().IsConst() {
		return label
	}
	return label + " = " + t.slotValue(s)
}
