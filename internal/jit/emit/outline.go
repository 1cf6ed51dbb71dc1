package emit

import "github.com/adrepl/adrepl/ir"

// An Outliner moves stretches of one function into functions of their own.
type Outliner struct{ uses map[*ir.Value]int }

// NewOutliner prepares to edit the body of a function.
func NewOutliner(body *ir.Block) *Outliner {
	o := &Outliner{map[*ir.Value]int{}}
	EachOperand(body.Instrs, body.Yield, func(v *ir.Value) { o.uses[v]++ })
	return o
}

// Outline appends to block a call in place of instrs, and gives the new function. Their
// results become those of the call, so none may be a tape.
func (o *Outliner) Outline(block *ir.Block, instrs []*ir.Instr, name string) *ir.Func {
	part, c := ir.NewFunc(name, instrs[0].Span), ir.NewCopier()
	inside := map[*ir.Value]bool{}
	for in := range (&ir.Block{Instrs: instrs}).All() {
		for _, v := range in.Results {
			inside[v] = true
		}
		for _, inner := range in.Blocks {
			for _, v := range inner.Params {
				inside[v] = true
			}
		}
	}
	var args []*ir.Value
	EachOperand(instrs, nil, func(v *ir.Value) {
		if o.uses[v]--; !inside[v] && c.Values[v] == nil {
			c.Params(part.Body, []*ir.Value{v})
			args = append(args, v)
			o.uses[v]++
		}
	})
	call := (&ir.Builder{Block: block, Span: instrs[0].Span}).Call(part, args...)
	for _, in := range instrs {
		c.Instr(&ir.Builder{Block: part.Body}, in)
		for _, v := range in.Results {
			if o.uses[v] > 0 {
				v.Def, call.Results = call, append(call.Results, v)
			}
		}
	}
	part.Return(c.List(call.Results)...)
	return part
}

// EachOperand visits the values, other than constants, that instrs and a yield use.
func EachOperand(instrs []*ir.Instr, yield []*ir.Value, visit func(*ir.Value)) {
	for _, in := range instrs {
		EachOperand(nil, in.Args, visit)
		for _, block := range in.Blocks {
			EachOperand(block.Instrs, block.Yield, visit)
		}
	}
	for _, v := range yield {
		if !v.IsConst() {
			visit(v)
		}
	}
}
