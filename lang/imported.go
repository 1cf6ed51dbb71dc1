package lang

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/internal/untrusted"
	"github.com/adrepl/adrepl/ir"
)

// checkImported holds a function's type to the leaves of its imported code.
func (c *checker) checkImported(fn *syntax.Func, code *syntax.Import) {
	sig := c.functions[fn].t.sig
	params, results := tupleOf(sig.types()...), tupleOf(outputTypes(sig)...)
	both := tupleOf(params, results)
	const mend = `mend the file's "signature", or leave it out to get a parameter for each leaf`
	switch takes := ir.TypesOf(code.Main.Params()); {
	case both.holdsFunc():
		fail(code.Main.Span, mend, "an imported function cannot take or return a function")
	case code.TypeKey != "" && code.TypeKey != both.key():
		fail(code.Main.Span, "import it again", "a type that it takes or returns has changed since it was imported")
	case !slices.Equal(params.leaves(), takes):
		fail(code.Main.Span, mend, "the signature's parameters are the leaves %v, but %s takes %v", params.leaves(), code.Main.Name, takes)
	case !slices.Equal(results.leaves(), code.Main.Results):
		fail(code.Main.Span, mend, "the signature's result is the leaves %v, but %s returns %v", results.leaves(), code.Main.Name, code.Main.Results)
	}
	code.TypeKey = both.key()
}

// outputTypes are the result of a function, and then its &mut parameters.
func outputTypes(sig *signature) []*typ {
	types := []*typ{sig.result}
	for _, p := range sig.params {
		if p.refMut {
			types = append(types, p.t)
		}
	}
	return types
}

// importedBody is functionBody for imported code.
func (l *lowerer) importedBody(fn *syntax.Func, code *syntax.Import, args []value) []value {
	for _, f := range code.Funcs {
		l.linkPrelude(f)
	}
	l.fn.Span = code.Main.Span
	var leaves []*ir.Value
	if code.Main.Rules != nil || code.Main.Checkpoint { // these apply to calls
		leaves = l.b.Call(code.Main, leavesOf(args)...).Results
	} else {
		leaves = l.b.Inline(code.Main, leavesOf(args))
	}
	types := outputTypes(l.functions[fn].t.sig)
	l.b.Span = code.Main.Span
	untrusted.CheckColumns(l.b, tupleOf(types...).shape(), leaves)
	values, _ := split(types, leaves)
	return values
}

// linkPrelude makes each primitive of imported code a call of its built-in, which
// has the derivative rule. Doing it again changes nothing.
func (l *lowerer) linkPrelude(f *ir.Func) {
	builtinOf := func(in *ir.Instr) *ir.Func {
		if in.Op == ir.OpMath {
			return l.libraryFunc(in.Math.String(), in.Result().Type.Kind).fn
		} else if in.Op == ir.OpCall && in.Callee.Builtin {
			return l.libraryFunc(in.Callee.Name, in.Result().Type.Kind).fn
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
