package inspect

// An explanation takes three runs: the function, for each line's values; its
// derivative with taps, for their adjoints; and the final code, for the tape.

import (
	"errors"
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

const (
	// maxVisits is how many an explanation keeps before it keeps only the last of each loop.
	maxVisits = 2000
	// maxVisitDepth is that of the deepest visit that is kept though it shows nothing new.
	maxVisitDepth = 24
	// maxWholeSteps bounds a report with nothing left out.
	maxWholeSteps = 200_000
	// maxTappedElements is the size of the largest array whose adjoint is found for every visit, and not only the last.
	maxTappedElements = 10_000
)

// An Explanation is what each of the user's lines did in one run. If that failed, it has only their values.
type Explanation struct {
	Subject
	Funcs  []ir.Span // that ran, in the order of their first calls
	Topics []*Topic  // of those, in the order of the code
	Root   *Visit
	// Untapped says why only the answers have derivatives, if that is so.
	Untapped *ir.Error
	Answers  []Answer
	Tape     TapeBill
}

// A Visit is one call of a function of the user's, or one trip of a loop.
type Visit struct {
	// Place is the body that runs. At is the loop or the function.
	Place *ir.Block
	At    ir.Span
	Func  *ir.Func // nil for a trip
	// Number counts the trips of one run of the loop, or the calls in the whole run, from 1 to Total.
	Number int64
	Total  *int64
	Facts  []*Fact
	// Inner has the visits within this one. Of a long loop, those are its first and last, and any that ran a line for the first time.
	Inner []*Visit

	novel      bool // it, or one within it, was the first to come to some topic
	size       int  // of the tree
	bySequence map[*int64][]*Visit
}

// A Fact is the value of a topic in one visit.
type Fact struct {
	*Topic
	Path       []int64 // of an element
	Value      Value
	Derivative Derivative

	run   int
	large bool
}

// A TapeBill says what the tape holds at its peak.
type TapeBill struct {
	Items []TapeItem
	Stack int64 // the sum of the items' bytes
	// Static is the peak of the static tape, if that is in force. It also has room for what did not run.
	Static int64
}

// A TapeItem is the part of a bill that one push, or the snapshots of one loop, ran up.
type TapeItem struct {
	Saving // Push is nil for snapshots
	Shape  []int
	Pushes int64 // in the whole run
	Bytes  int64
}

// Explain runs the call for :explain.
func (c *Call) Explain() (*Explanation, error) {
	if err := c.needsDerivative(); err != nil {
		return nil, err
	}
	derivation, err := c.explain(true)
	if err != nil {
		return nil, err
	}
	root, isAtom := derivation.Primal, purity{}.isAtom
	e := &Explanation{Subject: c.followed()}
	v := &visitor{Call: c, position: position{opaque: isAtom}, topics: topicsOf(root), runs: runs{}, callee: root, totals: map[*ir.Block]*int64{}}
	v.open = []*Visit{{}}
	if _, err := c.watch(root, c.args, engine.Probe{Tracer: v}); err != nil && !errors.As(err, &e.Failure) {
		return nil, err
	} else if v.tooMany {
		return nil, err
	}
	for len(v.open) > 1 {
		v.close()
	}
	e.Root, e.Funcs = v.open[0], v.funcs
	e.Topics = slices.DeleteFunc(v.all, func(t *Topic) bool { return v.runs[t.site] == 0 })
	if e.Failure != nil {
		return e, nil
	}
	results, err := c.tapDerivatives(root, isAtom, v.runs, wantedOf(e.Root, map[moment]*Derivative{}, map[*Topic]bool{}))
	// The taps do without checkpoints, and so may run out of memory.
	if errors.As(err, &e.Untapped) || err == nil && e.RunsAgain {
		results, err = c.withStack().evaluate(c.derivative(c.op, true), c.operands())
	}
	if err != nil {
		return nil, err
	}
	e.Answers = c.answers(results)
	e.Tape, err = c.tapeBill(root)
	return e, err
}

// wantedOf adds the derivatives of a visit's facts to wanted, last first.
func wantedOf(v *Visit, wanted map[moment]*Derivative, seen map[*Topic]bool) map[moment]*Derivative {
	for _, inner := range slices.Backward(v.Inner) {
		wantedOf(inner, wanted, seen)
	}
	for _, fact := range v.Facts {
		if !fact.large || !seen[fact.Topic] {
			wanted[moment{fact.site, fact.run}], seen[fact.Topic] = &fact.Derivative, true
		}
	}
	return wanted
}

func (c *Call) tapeBill(primal *ir.Func) (bill TapeBill, err error) {
	code, m, err := c.weigh(c.derivative(c.op, true), c.operands(), c.Options)
	if err != nil {
		return bill, err
	}
	savings := SavingsOf(code, primal)
	for _, a := range m.stack.accounts {
		item := TapeItem{Saving{What: "snapshots", At: a.site}, a.shape, a.pushes, m.stack.atPeak(a)}
		if a.push != nil {
			item.Saving = savings.Of(a.push, a.site)
		}
		item.At = item.At.Or(c.span)
		bill.Items = append(bill.Items, item)
	}
	isStatic, err := c.isStatic(code)
	if bill.Stack = m.stack.peak; isStatic {
		bill.Static = m.static.peak
	}
	return bill, err
}

// A visitor builds the tree of visits, and prunes it as it goes.
type visitor struct {
	*Call
	position
	*topics
	runs    runs
	funcs   []ir.Span
	callee  *ir.Func
	open    []*Visit
	totals  map[*ir.Block]*int64 // of the calls of each function
	trips   []*int64             // of the loops under way
	kept    int
	tooMany bool
}

func (v *visitor) Enter(block *ir.Block, frame engine.Frame) {
	if v.hidden > 0 {
		return
	}
	loop := block.Parent
	switch {
	case loop == nil && !v.callee.Builtin && v.callee.Span.IsUsers():
		if v.totals[block] == nil {
			v.totals[block], v.funcs = new(int64), append(v.funcs, v.callee.Span)
		}
		v.begin(&Visit{Place: block, At: v.callee.Span, Func: v.callee, Total: v.totals[block]})
	case loop != nil && loop.Op.IsLoop() && v.bySite[site{value: block.Counter()}] != nil:
		v.begin(&Visit{Place: block, At: loop.Span, Total: v.trips[len(v.trips)-1]})
	}
	for i, param := range block.Params {
		if v.site != nil {
			v.note(site{value: param}, frame)
		} else if !v.isAbsent(i) {
			if fact := v.note(site{value: param}, frame); fact != nil {
				fact.Value = v.labelled(i, fact.Value)
			}
		}
	}
}

func (v *visitor) begin(visit *Visit) {
	*visit.Total++
	visit.Number, visit.size = *visit.Total, 1
	v.open = append(v.open, visit)
	if v.kept++; v.Whole && v.kept > maxWholeSteps {
		v.tooMany = true
		engine.Abort(tooLong(visit.At, maxWholeSteps, "trips and calls"))
	}
}

func tooLong(at ir.Span, most int, what string) *ir.Error {
	return &ir.Error{
		Span: at, Message: "this run has over " + format.Count(most) + " " + what + ", too many to show each",
		Help: "take a shorter run, or leave out --detail all",
	}
}

func (v *visitor) Leave(block *ir.Block, _ engine.Frame) {
	if v.hidden == 0 && v.open[len(v.open)-1].Place == block {
		v.close()
	}
}

// close hands the innermost visit to the one around it, which then drops one from the middle if it has too many like it.
func (v *visitor) close() {
	depth := len(v.open) - 1
	visit, outer := v.open[depth], v.open[depth-1]
	visit.Facts = v.withoutOtherVariants(visit.Facts)
	v.open, visit.bySequence, outer.novel = v.open[:depth], nil, outer.novel || visit.novel
	if depth > maxVisitDepth && !v.Whole && !slices.ContainsFunc(visit.Facts, func(f *Fact) bool { return f.run == 0 }) {
		outer.Inner, outer.size, v.kept = append(outer.Inner, visit.Inner...), outer.size+visit.size-1, v.kept-1
		return
	}
	if outer.Inner, outer.size = append(outer.Inner, visit), outer.size+visit.size; v.Whole {
		return
	}
	if outer.bySequence == nil {
		outer.bySequence = map[*int64][]*Visit{}
	}
	alike, ends := append(outer.bySequence[visit.Total], visit), v.endsKept(depth)
	if first := min(ends, len(alike)-1); len(alike) > max(1, 2*ends) {
		if middle := alike[first]; !middle.novel {
			outer.Inner = slices.DeleteFunc(outer.Inner, func(inner *Visit) bool { return inner == middle })
			outer.size, v.kept = outer.size-middle.size, v.kept-middle.size
		}
		alike = slices.Delete(alike, first, first+1)
	}
	outer.bySequence[visit.Total] = alike
}

// endsKept is how many of the first and of the last trips a loop keeps. With 0 it keeps the last alone.
func (v *visitor) endsKept(depth int) int {
	const outermost, inner = 50, 4
	switch {
	case v.kept > maxVisits:
		return 0
	case depth <= 2 || v.kept < maxVisits/10:
		return outermost
	}
	return inner
}

func (v *visitor) Before(in *ir.Instr, frame engine.Frame) {
	if !v.before(in) {
		return
	}
	switch {
	case in.Op == ir.OpCall:
		v.callee = in.Callee
	case in.Op.IsLoop():
		v.trips = append(v.trips, new(int64))
	case in.Op == ir.OpIf:
		v.note(site{in.Args[0], in}, frame)
	case isWrite(in):
		if fact := v.note(site{in.Last(), in}, frame); fact != nil && in.Op == ir.OpAppend {
			fact.Path = []int64{int64(frame.Heap().Len(heap.Ref(frame.Word(in.Args[0]))))}
		} else if fact != nil {
			for _, index := range in.Path() {
				fact.Path = append(fact.Path, int64(frame.Word(index)))
			}
		}
	}
}

func (v *visitor) After(in *ir.Instr, frame engine.Frame) {
	if v.after(in) {
		if in.Op.IsLoop() {
			v.trips = v.trips[:len(v.trips)-1]
		}
		for _, result := range in.Results {
			v.note(site{value: result}, frame)
		}
	}
}

func (v *visitor) note(at site, frame engine.Frame) *Fact {
	topic := v.bySite[at]
	if topic == nil {
		return nil
	}
	visit := v.open[len(v.open)-1]
	fact := &Fact{Topic: topic, Value: v.read(at.value, frame), run: v.runs.next(at).run}
	fact.large = at.value.IsArray() && !at.value.Type.IsSparse() && elementsOf(frame.Heap(), frame.Word(at.value), at.value.Type, maxTappedElements) > maxTappedElements
	visit.Facts, visit.novel = append(visit.Facts, fact), visit.novel || fact.run == 0
	return fact
}
