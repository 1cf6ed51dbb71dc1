package command

import (
	"testing"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

func TestTimedArgumentsAreNotFolded(t *testing.T) {
	for _, text := range []string{"(|x| x * x * x)(2.0)", "grad(|x| x * x * x)(2.0)", "2.0 * 3.0", "sum([1.0, 2.0])", "sin(1.0)"} {
		ctx := t.Context()
		x := must(syntax.ParseExpr(ctx, ir.Span{Source: &ir.Source{Text: text}, End: len(text)}))
		f, args := hideConstants(must(lang.NewWorkspace().Evaluate(ctx, x)).Func)
		f = must(ad.Lower(ctx, must(ad.Expand(ctx, f, ad.Options{})), ad.Options{}))
		if f = must(opt.Final(ctx, f, true)); len(args) == 0 || f.Body.Yield[0].IsConst() {
			t.Errorf(":time %s runs\n%s", text, f)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
