package dataflow

import (
	"github.com/adrepl/adrepl/ir"
)

// A graph says where the values of one function go. A move passes a value on
// unchanged: out of an arm, into a loop, to its next trip, or out of it.
type graph struct {
	movesTo, movesFrom map[*ir.Value][]*ir.Value
	users              map[*ir.Value][]*ir.Instr // other than branches and loops
}

func (s *Solver) graphOf(f *ir.Func) *graph {
	if s.graphs[f] != nil {
		return s.graphs[f]
	}
	g := &graph{map[*ir.Value][]*ir.Value{}, map[*ir.Value][]*ir.Value{}, map[*ir.Value][]*ir.Instr{}}
	for in := range f.Body.All() {
		Moves(in, func(to, from *ir.Value) {
			g.movesTo[from], g.movesFrom[to] = append(g.movesTo[from], to), append(g.movesFrom[to], from)
		})
		if len(in.Blocks) == 0 {
			for _, arg := range in.Args {
				g.users[arg] = append(g.users[arg], in)
			}
		}
	}
	s.graphs[f] = g
	return g
}

// Moves visits each way in which a branch or loop passes a value on.
func Moves(in *ir.Instr, visit func(to, from *ir.Value)) {
	move := func(to, from []*ir.Value) {
		for k, v := range to {
			visit(v, from[k])
		}
	}
	switch {
	case in.Op == ir.OpIf:
		move(in.Results, in.Blocks[0].Yield)
		move(in.Results, in.Blocks[1].Yield)
	case in.Op.IsLoop():
		body := in.Body()
		move(body.Carried(), in.Starts())
		move(body.Carried(), body.Yield)
		move(in.Results[:in.Carries()], body.Carried())
	}
}

// A worklist has the values that changed, and the operations to look at again.
type worklist struct {
	values            []*ir.Value
	operations, calls []*ir.Instr
	queued            map[*ir.Instr]bool
}

func (w *worklist) addValues(values ...*ir.Value) { w.values = append(w.values, values...) }

func (w *worklist) addInstrs(instrs ...*ir.Instr) {
	if w.queued == nil {
		w.queued = map[*ir.Instr]bool{}
	}
	for _, in := range instrs {
		switch {
		case w.queued[in]:
		case in.Op == ir.OpCall:
			w.calls = append(w.calls, in)
		default:
			w.operations = append(w.operations, in)
		}
		w.queued[in] = true
	}
}

// drain works until nothing is left. Calls wait until last, since each new pattern
// of their operands costs an analysis of the callee.
func (w *worklist) drain(onValue func(*ir.Value), onInstr func(*ir.Instr)) {
	for {
		queue := &w.operations
		switch {
		case len(w.values) > 0:
			v := w.values[0]
			w.values = w.values[1:]
			onValue(v)
			continue
		case len(w.operations) > 0:
		case len(w.calls) > 0:
			queue = &w.calls
		default:
			return
		}
		in := (*queue)[0]
		*queue, w.queued[in] = (*queue)[1:], false
		onInstr(in)
	}
}
