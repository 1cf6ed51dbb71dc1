package ad

import (
	"context"

	"github.com/adrepl/adrepl/ir"
)

// prepare gives root as the passes want it: without glue, and with a name on every
// value, from which the names of its tangent and adjoint are made.
func prepare(ctx context.Context, root *ir.Func) (*ir.Func, error) {
	key := ir.MemoKey{Pass: "prepare"}
	return rewriteGraph(ctx, root, key, func(*ir.Func) bool { return true }, func(f *ir.Func) error {
		inlined := substitution{}
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if g := in.Callee; g != nil && g.Wrapper && g.Rules == nil && !g.Checkpoint && g.Memo(key) != nil {
				inlined.bind(in.Results, b.Inline(g, in.Args))
				return
			}
			// The user could not give a built-in's loops a bound.
			in.Bounded = in.Bounded || f.Builtin && in.Op.IsLoop()
			b.Keep(in)
		})
		f.Body.ReplaceUses(inlined.of)
		for v, name := range ir.Names(f) {
			if v.IsTape() {
				continue
			}
			if v.Origin == nil {
				written := *v // the views tell the user's own names from those made up here
				v.Origin = &written
			}
			v.Name = name
		}
		return nil
	})
}

// quiet gives root without its prints and plots, for a run that repeats an earlier one.
func quiet(ctx context.Context, root *ir.Func) (*ir.Func, error) {
	isOutput := func(in *ir.Instr) bool { return in.Op == ir.OpHost && in.Host.Effect == ir.Output }
	needs := func(f *ir.Func) bool { return f.Rules != nil || has(isOutput)(f) }
	return rewriteGraph(ctx, root, ir.MemoKey{Pass: "quiet"}, needs, func(f *ir.Func) error {
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if !isOutput(in) {
				b.Keep(in)
			}
		})
		if f.Rules != nil {
			f.Rules = quietRules(f.Rules)
		}
		return nil
	})
}

// quietRules silences the rules that run in place of their function. A reverse
// rule is not a repeat, and keeps its voice.
func quietRules(loud func() (*ir.Rules, error)) func() (*ir.Rules, error) {
	return func() (*ir.Rules, error) {
		rules, err := loud()
		if err != nil || rules == nil {
			return rules, err
		}
		silenced := *rules
		for _, rule := range []**ir.Func{&silenced.JVP, &silenced.Forward} {
			if *rule != nil && err == nil {
				// The function outlives the entry whose context it was copied under.
				*rule, err = quiet(context.Background(), *rule)
			}
		}
		return &silenced, err
	}
}
