package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/program"
)

// inline lowers the body of a closure here.
func (l *Lowerer) inline(x *syntax.Closure, args []Value) Value {
	for i, p := range x.Params {
		l.bind(p.Pattern, args[i])
	}
	return l.Expr(x.Body)
}

// ApplyInPlace calls a function value. The code of a closure that has no name is copied here, as a loop's body would stand here.
func (l *Lowerer) ApplyInPlace(f Value, args ...Value) Value {
	c := program.CodeOf(f.Type)
	if _, ok := c.Node.(*syntax.Closure); !ok || c.Name != program.Anonymous || c.Unit != l.Unit {
		return l.Apply(f, args)[0]
	}
	inst, leaves := l.Specialise(f.Type, TypesOf(args)), LeavesOf(args)
	if !inst.Finished {
		return l.Apply(f, args)[0]
	}
	for i, param := range inst.Func.Params()[len(f.Leaves):] {
		Leaf(leaves[i]).Named(param.Name)
	}
	return Value{inst.Result, l.B.Inline(inst.Func, slices.Concat(f.Leaves, leaves))}
}
