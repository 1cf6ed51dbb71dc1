package command

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// writeJSON puts code, which is a stage of f, in the file that --to names.
func (c *call) writeJSON(f *lang.Function, stage string, code *ir.Func) (err error) {
	if stage == "opt" {
		if code, err = c.compileForOutside(f.Func); err != nil {
			return err
		}
	} else if whole := withStage(f, code); whole != nil {
		code, stage = whole, "primal"
	}
	main, err := c.standalone(f, code)
	if err != nil {
		return err
	}
	file, s := &ir.File{Main: main, Global: c.Global}, stageSignature(f, stage)
	if s.completeFor(main); s.String() != flatSignature(main).String() {
		file.Signature, file.Types = s.String(), c.typesIn(s.String())
	}
	text, err := file.JSON()
	if err != nil {
		return err
	}
	if err := c.write(string(text), nil); err != nil {
		return err
	}
	if len(text) > syntax.MaxInputBytes {
		c.note("it is larger than the %d MiB that :import can read", syntax.MaxInputBytes>>20)
	}
	return nil
}

// withStage is the derivative f with a stage in place of its derivative instruction, so
// that it is called as f is. It is nil if the stage does not take and give the same.
func withStage(f *lang.Function, stage *ir.Func) *ir.Func {
	in := f.Derivative
	if in == nil || stage == f.Func ||
		!slices.Equal(ir.TypesOf(in.Args), ir.TypesOf(stage.Params())) || !slices.Equal(ir.TypesOf(in.Results), stage.Results) {
		return nil
	}
	whole, copier := ir.NewFunc(stage.Name, stage.Span), ir.NewCopier()
	copier.Rewrite = func(b *ir.Builder, other *ir.Instr) bool {
		if other == in {
			copier.Bind(in.Results, b.Inline(stage, copier.List(in.Args)))
		}
		return other == in
	}
	copier.Block(whole.Body, f.Func.Body)
	whole.Results = f.Func.Results
	return whole
}

// standalone is code, which is a stage of f, as a caller outside can use it: what
// f has captured is built in, and the tangents that it takes and gives are plain arrays.
func (c *call) standalone(f *lang.Function, code *ir.Func) (*ir.Func, error) {
	if f.GivesFunction {
		return nil, &ir.Error{
			Span: c.arg(), Message: fmt.Sprintf("%s returns a function, which a file cannot hold", f.Name),
			Help: fmt.Sprintf("give it its arguments, and write out the function %s(…)", f.Name),
		}
	}
	isSparse := func(v *ir.Value) bool { return v.Type.IsSparse() }
	if f.Captures == 0 && !slices.ContainsFunc(slices.Concat(code.Params(), code.Body.Yield), isSparse) {
		return code, nil
	}
	captured, err := c.Execute(f.Setup)
	if err != nil {
		return nil, err
	}
	main, copier := ir.NewFunc(code.Name, code.Span), ir.NewCopier()
	b := &ir.Builder{Block: main.Body, Span: code.Span}
	for i, param := range code.Params() {
		var v *ir.Value
		if i < f.Captures && captured.Values[i].Type == param.Type {
			v = b.Value(ir.OpGlobal, param.Type).Like(param)
			v.Def.Global = &ir.Global{Name: param.Name, Type: param.Type, Constant: &captured.Values[i]}
		} else if v = main.Body.AddParam(param.Type.Plain(), "").Like(param); isSparse(param) {
			v = b.Value(ir.OpSparse, param.Type, v).Like(param)
		}
		copier.Values[param] = v
	}
	results := copier.Splice(b, code.Body)
	// The tangents come last, one for each result before them that holds floats.
	floats := slices.DeleteFunc(slices.Clone(results), func(v *ir.Value) bool { return !v.Type.HasFloats() })
	tangents := results[len(results)-len(floats)/2:]
	for k, dy := range tangents {
		if isSparse(dy) {
			tangents[k] = b.Value(ir.OpFit, dy.Type.Plain(), dy, floats[k]).Like(dy)
		}
	}
	main.Return(results...)
	return main, nil
}
