package lower

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/internal/untrusted"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// importedBody is functionBody for imported code.
func (l *Lowerer) importedBody(fn *syntax.Func, code *syntax.Import, args []Value) []Value {
	for _, f := range code.Funcs {
		l.linkPrelude(f)
	}
	l.Func.Span = code.Main.Span
	var leaves []*ir.Value
	if code.Main.Rules != nil || code.Main.Checkpoint { // these apply to calls
		leaves = l.B.Call(code.Main, LeavesOf(args)...).Results
	} else {
		leaves = l.B.Inline(code.Main, LeavesOf(args))
	}
	types := typing.OutputTypes(l.Frames[fn].Type.Sig)
	l.B.Span = code.Main.Span
	untrusted.CheckColumns(l.B, typing.TupleOf(types...).Shape(), leaves)
	values, _ := split(types, leaves)
	return values
}

// linkPrelude makes each primitive of imported code a call of its built-in, which
// has the derivative rule. Doing it again changes nothing.
func (l *Lowerer) linkPrelude(f *ir.Func) {
	builtinOf := func(in *ir.Instr) *ir.Func {
		if in.Op == ir.OpMath {
			return l.LibraryFunc(in.Math.String(), in.Result().Type.Kind).Func
		} else if in.Op == ir.OpCall && in.Callee.Builtin {
			return l.LibraryFunc(in.Callee.Name, in.Result().Type.Kind).Func
		}
		return nil
	}
	builtins := map[*ir.Instr]*ir.Func{}
	for in := range f.Body.All() {
		builtins[in] = builtinOf(in) // first, since an interrupt must not leave f half rebuilt
	}
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if builtin := builtins[in]; builtin != nil {
			for i, param := range builtin.Params() {
				if in.Args[i].Type != param.Type { // the order of a polygamma
					in.Args[i] = b.Value(ir.OpCast, param.Type, in.Args[i])
				}
			}
			in.Op, in.Attrs = ir.OpCall, ir.Attrs{Callee: builtin}
		}
		b.Keep(in)
	})
}
