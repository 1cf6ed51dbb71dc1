package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// tidy removes what lowering emits in case it is needed: the flags that nobody
// reads, the leaves of a carried struct that never change, the fields that were
// loaded along with another, and the spare instructions. What the user computed stays, used or not.
func tidy(f *ir.Func, spare ...*ir.Instr) {
	t := &tidier{same: map[*ir.Value]*ir.Value{}, live: lists.Set[*ir.Value]{}, kept: lists.Set[*ir.Instr]{}}
	t.findUnchanged(f.Body)
	if len(t.same) > 0 {
		f.Body.ReplaceUses(t.resolve)
	}
	t.pending = slices.Clone(f.Body.Yield)
	for in := range f.Body.All() {
		if !isScaffolding(in) && (in.Op != ir.OpCall || !slices.Contains(spare, in)) {
			t.keep(in)
		}
	}
	for len(t.pending) > 0 {
		last := len(t.pending) - 1
		v := t.pending[last]
		t.pending = t.pending[:last]
		t.use(v)
	}
	t.sweep(f.Body)
}

type tidier struct {
	same    map[*ir.Value]*ir.Value
	live    lists.Set[*ir.Value]
	kept    lists.Set[*ir.Instr]
	pending []*ir.Value
}

func isScaffolding(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpIf, ir.OpNot, ir.OpGlobal, ir.OpLen:
		return true
	}
	return in.Op == ir.OpGet && in.InRange
}

func (t *tidier) resolve(v *ir.Value) *ir.Value {
	for t.same[v] != nil {
		v = t.same[v]
	}
	return v
}

func (t *tidier) findUnchanged(b *ir.Block) {
	for _, in := range b.Instrs {
		for _, inner := range in.Blocks {
			t.findUnchanged(inner)
		}
		if in.Op == ir.OpIf {
			for k, result := range in.Results {
				if v := t.resolve(in.Blocks[0].Yield[k]); v == t.resolve(in.Blocks[1].Yield[k]) {
					t.same[result] = v
				}
			}
		} else if in.Op.IsLoop() {
			for k := range in.Carries() {
				if param := in.Body().Carried()[k]; t.resolve(in.Body().Yield[k]) == param {
					t.same[param], t.same[in.Results[k]] = in.Starts()[k], in.Starts()[k]
				}
			}
		}
	}
}

// keep marks an instruction, those around it, and the operands that they need in any case.
func (t *tidier) keep(in *ir.Instr) {
	for ; in != nil; in = in.Parent.Parent {
		if _, done := t.kept[in]; done {
			return
		}
		t.kept[in] = struct{}{}
		if !in.Op.IsLoop() {
			t.pending = append(t.pending, in.Args...)
			continue
		}
		t.pending = append(t.pending, in.Args[:2]...)
		t.pending = append(t.pending, in.Body().Yield[in.Carries():]...)
	}
}

func (t *tidier) use(v *ir.Value) {
	if _, done := t.live[v]; done || v.IsConst() {
		return
	}
	t.live[v] = struct{}{}
	in := v.Def
	if in == nil {
		if loop, k := v.Owner.Parent, slices.Index(v.Owner.Params, v)-1; loop != nil && k >= 0 {
			t.pending = append(t.pending, loop.Results[k])
		}
		return
	}
	t.keep(in)
	if len(in.Blocks) == 0 {
		return
	}
	switch k := slices.Index(in.Results, v); {
	case in.Op == ir.OpIf:
		t.pending = append(t.pending, in.Blocks[0].Yield[k], in.Blocks[1].Yield[k])
	case k < in.Carries():
		t.pending = append(t.pending, in.Starts()[k], in.Body().Yield[k])
	}
}

func (t *tidier) sweep(b *ir.Block) {
	b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool {
		_, kept := t.kept[in]
		return !kept
	})
	for _, in := range b.Instrs {
		if len(in.Blocks) == 0 {
			continue
		}
		optional := in.Results
		if in.Op.IsLoop() {
			optional = in.Results[:in.Carries()]
			in.Args, in.Body().Params = t.living(in.Args, 2, optional), t.living(in.Body().Params, 1, optional)
		}
		for _, inner := range in.Blocks {
			inner.Yield = t.living(inner.Yield, 0, optional)
			t.sweep(inner)
		}
		in.Results = t.living(in.Results, 0, optional)
	}
}

// living drops each list[offset+k] whose results[k] is dead.
func (t *tidier) living(list []*ir.Value, offset int, results []*ir.Value) []*ir.Value {
	var kept []*ir.Value
	for i, v := range list {
		if k := i - offset; 0 <= k && k < len(results) {
			if _, live := t.live[results[k]]; !live {
				continue
			}
		}
		kept = append(kept, v)
	}
	return kept
}
