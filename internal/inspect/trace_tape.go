package inspect

import (
	"cmp"
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

const (
	// shownEntries is how much of the top of the tape a step keeps.
	shownEntries = 12
	// maxEntries bounds the trace's own copy of a tape, which is many times its size.
	maxEntries = 2_000_000
)

// A Tape is the top of a tape, deepest first, and how many more entries lie under that.
type Tape struct {
	Top   []*Entry
	Under int
}

// An Entry is a value on the tape, or all that one call of a built-in has pushed.
type Entry struct {
	*Saving
	Value *Value // nil for a built-in's
	// Kept is what the final code saves for that built-in. It is nil if that is all the Words that it pushed here.
	Kept  []Kept
	Words int

	call   int
	left   int // of the words, how many are not yet popped
	shown  bool
	below  *Entry
	next   *Entry // the nearest below that is shown
	height int    // of those that are shown
	depth  int
}

// Kept is something that the final code saves for a built-in.
type Kept struct {
	Saving
	Shape []int
}

// beginBuiltin notes what the final code saves for a call, with the shapes of the arrays among its arguments.
func (r *recorder) beginBuiltin(call *ir.Instr, frame engine.Frame) {
	r.calls++
	r.builtinAt, r.builtinKeeps = call.Span, nil
	for _, saving := range r.final[call.Span] {
		kept, v := Kept{Saving: saving}, saving.Push.Last()
		alike := slices.DeleteFunc(slices.Clone(call.Args), func(arg *ir.Value) bool { return arg.Type != v.Type })
		if i := slices.IndexFunc(alike, func(arg *ir.Value) bool { return arg.Origin == v.Origin }); v.IsArray() && (i >= 0 || len(alike) == 1) {
			arg := alike[max(0, i)]
			kept.Shape = excerptOf(frame.Heap(), frame.Word(arg), arg.Type, new(0)).Shape()
		}
		if !slices.ContainsFunc(r.builtinKeeps, func(other Kept) bool { return other.What == saving.What }) {
			r.builtinKeeps = append(r.builtinKeeps, kept)
		}
	}
}

func (r *recorder) push(in *ir.Instr, frame engine.Frame) {
	r.latest = frame.Word(in.Args[0])
	top, saving := r.tapes[r.latest], &r.pushes.All[r.pushes.byPush[in]]
	_, shown := r.lines[in]
	entry := &Entry{Saving: saving, shown: shown, below: top}
	switch {
	case !saving.In.Builtin || r.isWhole:
		if shown && r.planner == nil {
			entry.Value = new(r.read(in.Last(), frame))
		}
	case top != nil && top.call == r.calls:
		entry = top
	default:
		entry.Saving = new(r.pushes.Of(in, r.builtinAt))
		entry.Kept, entry.call, entry.shown = r.builtinKeeps, r.calls, r.builtinKeeps != nil || r.unsure
		if entry.shown && len(r.saved) < shownEntries {
			r.saved = append(r.saved, entry)
		}
	}
	if entry.Words, entry.left = entry.Words+1, entry.left+1; entry == top {
		return
	}
	if top != nil {
		entry.next, entry.height, entry.depth = top.nearestShown(), top.height, top.depth+1
	}
	if r.tapes[r.latest] = entry; entry.shown {
		entry.height++
	}
	if entry.depth == maxEntries {
		engine.Abort(&ir.Error{
			Span:    r.spanOf(cmp.Or(r.site, in)),
			Message: "the trace stops here: the tape holds " + format.Count(maxEntries) + " values",
			Help:    "trace a shorter run, or measure this one with :cost",
		})
	}
}

func (e *Entry) nearestShown() *Entry {
	if e == nil || e.shown {
		return e
	}
	return e.next
}

func (r *recorder) pop(in *ir.Instr, frame engine.Frame) {
	r.latest = frame.Word(in.Args[0])
	if top := r.tapes[r.latest]; top.left > 1 {
		top.left--
	} else {
		r.tapes[r.latest] = top.below
	}
}

func (r *recorder) snapshot() (tape Tape) {
	entry := r.tapes[r.latest].nearestShown()
	for ; entry != nil && len(tape.Top) < shownEntries; entry = entry.next {
		tape.Top = append(tape.Top, entry)
	}
	if slices.Reverse(tape.Top); entry != nil {
		tape.Under = entry.height
	}
	return tape
}
