package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Activity analysis decides which values get a tangent. A value is varied if it
// depends on an input that we differentiate by, and active if a result depends on
// it too (Hascoët, Naumann and Pascual, 2005):
//
//	k = sqrt(c)      not varied
//	u = sqrt(x)      varied, but nothing uses it
//	y = k * x        active
//
// This is not only thrift. The slope of sqrt at 0 is infinite, and a tangent of
// zero times that would put a NaN in a derivative that has nothing to do with it.
// For the same reason a callee is analysed, and later linearized, once for each
// pattern of varied arguments and useful results.
func (d *derivative) findActive(r request) activity {
	an := d.analysis
	// Forward from the inputs: what varies.
	facts := an.solver.Mark(r.primal, r.inRule, lists.Map(r.wrt, func(wanted bool) dataflow.Marks {
		if wanted {
			return varied
		}
		return 0
	}))
	// Backward from the outputs: what of that matters.
	live := an.solver.Live(facts, r.outputs)
	d.fail(an.err)
	return activity{an, live}
}

const varied dataflow.Marks = 1

// inputs are the operands of in whose tangents reach its result.
func inputs(in *ir.Instr) []*ir.Value {
	switch in.Op {
	case ir.OpDetach, ir.OpHost:
		return nil
	case ir.OpFit:
		return in.Args[:1] // the other only lends its shape
	}
	return in.Args
}

// vary is the forward step: the float results of in vary if an input does.
// Branches, loops and the tape are the solver's concern.
func (an *analysis) vary(at *dataflow.Facts, in *ir.Instr) {
	anyVaried := at.Any(inputs(in), varied)
	if in.Op == ir.OpCall && (anyVaried || in.TakesTape()) && !an.stopped() {
		m := an.chooseMethod(at, in)
		if an.methods[callSite{at, in}] = m; m.target != nil {
			an.varyThrough(at, in, m)
			return
		}
	}
	for _, result := range in.Results {
		if anyVaried && result.Type.HasFloats() {
			at.Add(result, varied)
		}
	}
}

// varyThrough looks into the body or the rule by which call is differentiated.
func (an *analysis) varyThrough(at *dataflow.Facts, call *ir.Instr, m *method) {
	m.facts = at.Enter(m.target, at.InRule || m.kind == byLinearRule, lists.Map(m.argOf, func(i int) dataflow.Marks {
		if i == nowhere {
			return 0
		}
		return at.Of(call.Args[i])
	}))
	if m.reachesUsersRule() {
		at.Add(usersRule, varied)
	}
	for k, result := range call.Results {
		if m.yieldOf[k] != nowhere {
			at.Add(result, m.facts.Of(m.target.Body.Yield[m.yieldOf[k]]))
		}
	}
}

// use is the backward step: the inputs of in matter if a result does.
func (an *analysis) use(at *dataflow.Liveness, in *ir.Instr) {
	switch m := (activity{an, at}).differentiates(in); {
	case m != nil && m.target != nil:
		useThrough(at, in, m)
	case slices.ContainsFunc(in.Results, at.IsLive):
		at.Use(inputs(in)...)
	}
}

func useThrough(at *dataflow.Liveness, call *ir.Instr, m *method) {
	results := make([]bool, len(m.target.Results))
	for k, result := range call.Results {
		if at.IsLive(result) {
			results[m.yieldOf[k]] = true
		}
	}
	callee := at.Enter(call, m.facts, results)
	for p, param := range m.target.Params() {
		if callee.IsLive(param) {
			at.Use(call.Args[m.argOf[p]])
		}
	}
}

// An activity holds the active values of one function, in one pattern.
type activity struct {
	analysis *analysis
	live     *dataflow.Liveness
}

func (a activity) function() *ir.Func { return a.live.Facts.Func }

// results marks the results that the caller wants tangents of.
func (a activity) results() []bool { return a.live.Results }

// inRule reports whether the function is a #[jvp] rule, or is called from one.
func (a activity) inRule() bool { return a.live.Facts.InRule }

// hasStandIns reports whether the active values are only stand-ins for tangents: see lookIntoRule.
func (a activity) hasStandIns() bool { return a.inRule() && !a.analysis.request.inRule }

// tangentParams marks the parameters that have a tangent. A tape's is a second tape.
func (a activity) tangentParams() []bool {
	return lists.Map(a.function().Params(), func(p *ir.Value) bool { return a.live.IsLive(p) || p.IsTape() })
}

// isActiveSlot reports whether the push or pop in needs a tangent. The answer is
// the same at both ends of a slot, or a tangent would be pushed and never popped.
func (a activity) isActiveSlot(in *ir.Instr, t ir.Type) bool {
	return t.HasFloats() && a.live.IsLiveSlot(in)
}

// differentiates gives the method of a call that has a derivative, and nil for any other instruction.
func (a activity) differentiates(in *ir.Instr) *method {
	if in.Op != ir.OpCall {
		return nil
	}
	m := a.analysis.methods[callSite{a.live.Facts, in}]
	if m == nil || !m.alwaysApplies(in) && !slices.ContainsFunc(in.Results, a.live.IsLive) {
		return nil
	}
	return m
}

// callee is the activity of the body or the rule that call goes through.
func (a activity) callee(call *ir.Instr) activity { return activity{a.analysis, a.live.Callees[call]} }

// An analysis serves one derivative, and the replays of its checkpoints.
type analysis struct {
	expander expander
	request  request
	solver   dataflow.Solver
	methods  map[callSite]*method // of the calls with a varied argument
	isHigher bool                 // the derivative has another within it, or around it
	err      error

	usesRules       bool // of the user's
	passesOverRules bool // of the user's, within a rule
	usesFrames      bool // a pair of halves, which needs a tape of its own
	highestSlot     int  // on the tapes of inner derivatives
}

type callSite struct {
	caller *dataflow.Facts
	call   *ir.Instr
}

// maxVariants bounds the patterns for which the callees of one derivative are analysed.
const maxVariants = 200_000

func newAnalysis(e expander, r request) *analysis {
	an := &analysis{expander: e, request: r, methods: map[callSite]*method{}}
	an.solver = dataflow.Solver{Forward: an.vary, Backward: an.use, Stop: an.stopped, OnSlot: func(slot *ir.Slot) {
		an.highestSlot = max(an.highestSlot, slot.Number)
	}}
	return an
}

func (an *analysis) stopped() bool {
	if an.err == nil {
		an.err = an.expander.ctx.Err()
	}
	if an.err == nil && an.solver.Contexts() > maxVariants {
		an.err = tooLarge(an.request.primal, fmt.Sprintf("its callees would need over %d variants", maxVariants))
	}
	return an.err != nil
}
