package check

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// checkImported holds a function's type to the leaves of its imported code.
func (c *Checker) checkImported(fn *syntax.Func, code *syntax.Import) {
	sig := c.Frames[fn].Type.Sig
	params, results := typing.TupleOf(sig.Types()...), typing.TupleOf(typing.OutputTypes(sig)...)
	both := typing.TupleOf(params, results)
	const mend = `mend the file's "signature", or leave it out to get a parameter for each leaf`
	switch takes := ir.TypesOf(code.Main.Params()); {
	case both.HoldsFunc():
		fault.At(code.Main.Span, mend, "an imported function cannot take or return a function")
	case code.TypeKey != "" && code.TypeKey != both.Key():
		fault.At(code.Main.Span, "import it again", "a type that it takes or returns has changed since it was imported")
	case !slices.Equal(params.Leaves(), takes):
		fault.At(code.Main.Span, mend, "the signature's parameters are the leaves %v, but %s takes %v", params.Leaves(), code.Main.Name, takes)
	case !slices.Equal(results.Leaves(), code.Main.Results):
		fault.At(code.Main.Span, mend, "the signature's result is the leaves %v, but %s returns %v", results.Leaves(), code.Main.Name, code.Main.Results)
	}
	code.TypeKey = both.Key()
}
