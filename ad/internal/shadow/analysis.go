package shadow

// The usual steps of the analysis that says which values need shadows: those that are
// marked, since they depend on a marked input, and live, since a result depends on them.

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Marked has m at the places where mask is true.
func Marked(mask []bool, m dataflow.Marks) []dataflow.Marks {
	marks := make([]dataflow.Marks, len(mask))
	for _, i := range lists.Places(mask) {
		marks[i] = m
	}
	return marks
}

// MarksOf gathers the marks of values.
func MarksOf(at *dataflow.Facts, values []*ir.Value) (all dataflow.Marks) {
	for _, v := range values {
		all |= at.Of(v)
	}
	return all
}

// Inputs are the operands of in whose elements flow into its results.
func Inputs(in *ir.Instr) []*ir.Value {
	switch in.Op {
	case ir.OpHost, ir.OpLen, ir.OpSameShape:
		return nil
	case ir.OpFit:
		return in.Args[:1] // the other only lends its shape
	}
	return in.Args
}

// MarkFloats gives the float results of in the marks of its inputs.
func MarkFloats(at *dataflow.Facts, in *ir.Instr) {
	for _, result := range in.Results {
		if result.Type.HasFloats() {
			at.Add(result, MarksOf(at, Inputs(in)))
		}
	}
}

// UseInputs makes the inputs of in live if a result is.
func UseInputs(at *dataflow.Liveness, in *ir.Instr) {
	if slices.ContainsFunc(in.Results, at.IsLive) {
		at.Use(Inputs(in)...)
	}
}

// Touches reports whether a call gets a marked value, or a tape, which may hold some.
func Touches(at *dataflow.Facts, call *ir.Instr) bool {
	return call.TakesTape() || MarksOf(at, call.Args) != 0
}

// MarkCall marks the results of a call by the body of its callee.
func MarkCall(at *dataflow.Facts, call *ir.Instr) {
	callee := enter(at, call.Callee, call.Args)
	for k, result := range call.Results {
		at.Add(result, callee.Of(call.Callee.Body.Yield[k]))
	}
}

// UseCall works back through the body of a callee.
func UseCall(at *dataflow.Liveness, call *ir.Instr) {
	callee := at.Enter(call, enter(at.Facts, call.Callee, call.Args), lists.Map(call.Results, at.IsLive))
	at.Use(lists.Pick(call.Args, LiveParams(callee))...)
}

// LiveParams marks the parameters that have shadows.
func LiveParams(at *dataflow.Liveness) []bool { return lists.Map(at.Facts.Func.Params(), at.IsLive) }

func enter(at *dataflow.Facts, f *ir.Func, args []*ir.Value) *dataflow.Facts {
	return at.Enter(f, false, lists.Map(args, at.Of))
}
