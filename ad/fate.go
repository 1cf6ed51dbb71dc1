package ad

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A fate says what trim did with a slot, and why.
type fate struct {
	dropped bool
	reason  string
}

// recordFates explains each slot of the untrimmed tape. If a function was
// inlined several times, a copy that is still saved speaks for all.
func (t *trimmer) recordFates(untrimmed []*slot) {
	kept, known := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	for _, s := range t.d.slots {
		kept[s.value] = true
	}
	for _, v := range t.forward.values {
		known[v] = true
	}
	for _, s := range untrimmed {
		s.fate = fate{true, "not needed in the end"}
		for _, v := range append(s.copies, s.value) {
			if known[v] || v.IsConst() {
				if s.fate = t.fateOf(v, kept, v != s.value); !s.fate.dropped {
					break
				}
			}
		}
	}
}

func (t *trimmer) fateOf(v *ir.Value, kept map[*ir.Value]bool, inlined bool) fate {
	original := t.forward.same.Of(v)
	switch kind := t.kindOf(original); {
	case original.IsConst():
		return fate{true, "a constant"}
	case kind == inScope && inlined:
		return fate{true, "in scope, once its function is inlined"}
	case original != v && !kept[original]:
		return t.fateOf(original, kept, inlined)
	case original != v:
		return fate{true, "the same as another that is saved"}
	case kept[v]:
		return fate{}
	case kind == argument:
		return fate{true, "passed again by the caller"}
	case kind == counter:
		return fate{true, "the reverse loop's own counter"}
	case kind == induction:
		return fate{true, "an induction variable: recomputed from the counter"}
	case kind == invariant:
		return fate{true, "loop-invariant: recomputed"}
	case kind == recomputed && len(t.sources[v].steps) > 0:
		return fate{true, "recomputed: " + describeSteps(t.sources[v].steps)}
	case kind == recomputed:
		return fate{true, "recomputed: " + describeSteps([]*ir.Value{v})}
	}
	return fate{true, "not needed in the end"}
}

func describeSteps(steps []*ir.Value) string {
	in := steps[0].Def
	if len(steps) > 1 || in == nil {
		return fmt.Sprintf("%d operations", len(steps))
	}
	noun := map[ir.Op]string{
		ir.OpAdd: "addition", ir.OpSub: "subtraction", ir.OpMul: "multiplication", ir.OpDiv: "division",
		ir.OpNeg: "negation", ir.OpCast: "conversion", ir.OpGet: "read", ir.OpPeek: "read", ir.OpGlobal: "read",
	}[in.Op]
	switch {
	case in.Op == ir.OpCall:
		noun = "call of " + strings.TrimPrefix(in.Callee.Name, "f64::")
	case in.Op.IsComparison():
		noun = "comparison"
	case noun == "":
		noun = "operation"
	}
	return "one " + noun
}
