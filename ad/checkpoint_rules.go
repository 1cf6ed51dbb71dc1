package ad

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A checkpoint must change no result, and users' rules could make it. Without the
// checkpoint, the forward sweep has each rule's code in place of its function, and runs it once.
//
//   - A rule's value may differ from its function's, or have another derivative. So the
//     first run of checkpointed code takes its values from the rules too.
//   - A reverse rule may clip its adjoint. An outer derivative would then clip the first
//     run's share and the replay's share separately. So such code is not run twice.

// firstRun copies an instruction of checkpointed code into the forward sweep.
func (l *linearizer) firstRun(b *ir.Builder, in *ir.Instr) {
	if results, ok := l.all.d.callForValue(b, l.activity, in, l.primal.List(in.Args)); ok {
		l.bind(b, in.Results, results)
	} else {
		l.copy(b, in)
	}
}

// untaped gives the function that computes the values that the derivative r does, and nothing more.
func (d *derivative) untaped(r request) *ir.Func {
	if !d.analysis.usesRules {
		return r.primal
	}
	if a := d.findActive(r); d.err == nil {
		return d.valuesOf(a)
	}
	return r.primal
}

func (d *derivative) valuesOf(a activity) *ir.Func {
	if d.replays.firstRuns[a] == nil {
		out, c := a.function().Shell(), ir.NewCopier()
		out.Rules, d.replays.firstRuns[a] = nil, out
		c.Rewrite = func(b *ir.Builder, in *ir.Instr) bool {
			results, ok := d.callForValue(b, a, in, c.List(in.Args))
			if ok {
				c.Bind(in.Results, results)
			}
			return ok
		}
		c.Block(out.Body, a.function().Body)
	}
	return d.replays.firstRuns[a]
}

// callForValue emits what the derivative has in place of a call, without the tangents.
// It reports false if that is the call itself.
func (d *derivative) callForValue(b *ir.Builder, a activity, in *ir.Instr, args []*ir.Value) ([]*ir.Value, bool) {
	m := a.differentiates(in)
	if m == nil || !d.analysis.usesRules || in.Callee.Builtin {
		return nil, false
	}
	var call *ir.Instr
	switch m.kind {
	case byBody:
		call = b.Call(d.valuesOf(a.callee(in)), args...)
	case byLinearRule:
		call = b.Call(d.valuesOf(a.callee(in)), slices.Concat(args, standIns(b, args, m))...)
	case byTapedRule:
		call = b.Call(d.withoutTape(tapeParam{m.rule, 0}), args...)
	default:
		return nil, false
	}
	call.Bounded = in.Bounded
	d.expander.checkRuleValues(b, m, call.Results[:len(in.Results)])
	return call.Results[:len(in.Results)], true
}

// A tapeParam is a function, and the place of one tape among its parameters.
type tapeParam struct {
	f     *ir.Func
	place int
}

// withoutTape gives a forward half without its tape, and so without its pushes.
func (d *derivative) withoutTape(half tapeParam) *ir.Func {
	if d.replays.tapeless[half] == nil {
		out, c, tape := half.f.Shell(), ir.NewCopier(), half.f.Params()[half.place]
		d.replays.tapeless[half] = out
		c.Rewrite = func(b *ir.Builder, in *ir.Instr) bool {
			place := slices.Index(in.Args, tape)
			if place >= 0 && in.Op == ir.OpCall {
				call := c.Head(b, in)
				call.Callee, call.Args = d.withoutTape(tapeParam{in.Callee, place}), slices.Delete(call.Args, place, place+1)
			}
			return place >= 0
		}
		c.Params(out.Body, slices.Delete(slices.Clone(half.f.Params()), half.place, half.place+1))
		out.Body.Yield = c.Splice(&ir.Builder{Block: out.Body}, half.f.Body)
	}
	return d.replays.tapeless[half]
}

// mustRunOnce reports whether an outer derivative could meet, in f, a reverse rule that is not linear.
func (d *derivative) mustRunOnce(f *ir.Func) bool {
	if !d.expander.nested && !d.expander.inRule {
		return false
	}
	// An outer derivative goes through the rules that this one used, and then through theirs.
	const maxDepth = 4
	seen := map[*ir.Func]bool{}
	var reaches func(f *ir.Func, depth int) bool
	reaches = func(f *ir.Func, depth int) bool {
		if f == nil || f.Builtin || seen[f] || d.replays.linear[f] || depth == maxDepth {
			return false
		}
		seen[f] = true
		rules := d.expander.usersRules(f)
		return d.expander.isNonlinear(f, rules) ||
			slices.ContainsFunc(f.Callees(), func(g *ir.Func) bool { return reaches(g, depth) }) ||
			slices.ContainsFunc(lists.Of(rules.JVP, rules.VJP, rules.Forward, rules.Reverse), func(g *ir.Func) bool { return reaches(g, depth+1) })
	}
	if reaches(f, 0) {
		return true
	}
	maps.Copy(d.replays.linear, seen)
	return false
}

// usersRules gives none for rules with an error, which the derivative that needs them reports.
func (e expander) usersRules(f *ir.Func) *ir.Rules {
	if f.Rules != nil {
		if rules, err := f.Rules(); err == nil && rules != nil {
			return rules
		}
	}
	return &ir.Rules{}
}

func (e expander) isNonlinear(f *ir.Func, rules *ir.Rules) bool {
	if !hasReverseRule(rules) || e.isExpanding(rules) {
		return false
	}
	fault, _ := e.nonlinearity(f, rules)
	return fault != nil
}
