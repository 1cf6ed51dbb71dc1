package ad

import (
	"context"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/memo"
	"github.com/adrepl/adrepl/ir"
)

// prepare gives root as the passes want it: without glue, and with a name on every
// value, from which the names of its tangent and adjoint are made.
func prepare(ctx context.Context, root *ir.Func) (*ir.Func, error) {
	p := rewrite.Pass{Key: memo.Key{Pass: "prepare"}, Needs: func(*ir.Func) bool { return true }}
	p.Edit = func(f *ir.Func) error {
		inlined := rewrite.Substitution{}
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if g := in.Callee; g != nil && g.Wrapper && g.Rules == nil && !g.Checkpoint && p.IsDone(g) {
				inlined.Bind(in.Results, b.Inline(g, in.Args))
				return
			}
			// The user could not give a built-in's loops a bound.
			in.Bounded = in.Bounded || f.Builtin && in.Op.IsLoop()
			b.Keep(in)
		})
		f.Body.ReplaceUses(inlined.Of)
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
	}
	return p.Run(ctx, root)
}

func isOutput(in *ir.Instr) bool { return in.Op == ir.OpHost && in.Host.Effect == ir.Output }

// quiet gives root without its prints and plots, for a run that repeats an earlier one.
func quiet(ctx context.Context, root *ir.Func) (*ir.Func, error) {
	needs := func(f *ir.Func) bool { return f.Rules != nil || rewrite.Has(isOutput)(f) }
	return rewrite.Pass{Key: memo.Key{Pass: "quiet"}, Needs: needs, Edit: func(f *ir.Func) error {
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if !isOutput(in) {
				b.Keep(in)
			}
		})
		if f.Rules != nil {
			f.Rules = quietRules(f.Rules)
		}
		return nil
	}}.Run(ctx, root)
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
