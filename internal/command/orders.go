package command

import (
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/internal/view"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

func orderCommands() []Command { return []Command{{"sparsity", TakesCall, (*call).showSparsity}} }

func (c *call) showSparsity() error {
	x, err := c.expr()
	if err != nil {
		return err
	}
	// The pattern of jacobian(f)(x), or of any such operator, is that of f(x).
	if applied, ok := x.(*syntax.Call); ok {
		if operator, ok := applied.Fun.(*syntax.Call); ok && len(operator.Args) == 1 && c.givesMatrix(operator.Fun) {
			bare := *applied
			bare.Fun = operator.Args[0]
			x = &bare
		}
	}
	f, err := c.workspace.Call(c.ctx, x)
	if err != nil {
		return err
	}
	if _, err := derivativeOf(f, ir.OpJVP); err != nil {
		return err
	}
	search, err := c.workspace.Sparsity(c.ctx, x.(*syntax.Call))
	if err == nil {
		search, err = c.Compile(search)
	}
	if err != nil {
		return err
	}
	result, err := c.Run(search, nil, c.QuietEnv())
	if err != nil {
		return err
	}
	found := result.Values
	return c.show(view.Sparsity(view.Pattern{
		Function: f.Name, IsHessian: f.Result.Form == ir.ScalarForm,
		Rows: found[0], Sweeps: found[1], Columns: int(found[2].Bits), Colours: found[3], Count: int(found[4].Bits), ByRows: found[5].Bits == 1,
	}, c.front.Width()))
}

func (c *call) givesMatrix(operator syntax.Expr) bool {
	name, ok := operator.(*syntax.Name)
	if !ok {
		return false
	}
	_, redefined := c.workspace.Lookup(name.Name)
	return !redefined && slices.Contains([]string{"jacobian", "jacrev", "jacfwd", "hessian", "sparse_jacobian", "sparse_hessian"}, name.Name)
}

// jetOf is the code that jet(f) runs.
func (c *call) jetOf(f *lang.Function) (*ir.Func, error) {
	if _, err := derivativeOf(f, ir.OpJVP); err != nil {
		return nil, err
	}
	series := func(t ir.Type) ir.Type { return ir.Type{Kind: ir.F64, Rank: t.Rank + 1} }
	holder := ir.NewFunc("jet "+f.Name, f.Func.Span)
	ir.NewCopier().Params(holder.Body, f.Func.Params())
	holder.Body.AddParam(ir.I64.Type(), "order")
	for i, x := range f.Func.Params() {
		if f.Wrt[i] {
			holder.Body.AddParam(series(x.Type), "")
		}
	}
	in := (&ir.Builder{Block: holder.Body, Span: f.Func.Span}).Emit(ir.OpJet, holder.Params(), f.Func.Results...)
	in.Callee, in.Wrt = f.Func, f.Wrt
	for _, t := range f.Func.Results {
		if t.HasFloats() {
			in.AddResult(series(t))
		}
	}
	holder.Return(in.Results...)
	expanded, err := ad.Expand(c.ctx, holder, c.Settings().Derivatives())
	if err != nil {
		return nil, err
	}
	return expanded.Callees()[0], nil
}
