// Package inspect runs a call and reports on it: explain, trace, graph, cost, check
// and blame. Each really runs code that the compiler produced, mostly under the
// interpreter's tracer, and keeps only as much of the run as can be shown.
// A report is plain data. Package view draws it.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// Tools are what a session lends to an inspection.
type Tools struct {
	Context context.Context
	Options ad.Options // in force
	Digits  int        // 0 if the user has not chosen
	Whole   bool       // nothing is to be left out
	Enums   [][]string // the variants of each that is defined
	Env     interp.Env // should print nothing
	Machine *interp.Machine
	// Compile takes a function through the whole pipeline, and Run runs the result on the engine in force.
	Compile func(*ir.Func, ad.Options) (*ir.Func, error)
	Run     func(*ir.Func, []ir.Data, interp.Env) (interp.Result, error)
}

// A Call is a function at a point, and the derivative to take there.
type Call struct {
	Tools
	span ir.Span
	name string

	point
	inputs []format.Leaf // per parameter of f
	params []input

	result *ir.Shape // nil if it is that of a gradient

	op     ir.Op     // OpGrad, OpVJP or OpJVP
	linear []ir.Data // the seeds of a vjp, or the tangents of a jvp
	note   string    // what was assumed to get a derivative, if anything

	// ownSweeps says that f is an imported derivative, which :trace and :cost run as it is.
	ownSweeps bool

	written     *lang.Function // the call as it was typed
	writtenArgs []ir.Data
}

// A point is a function, its arguments, and which of them vary.
type point struct {
	f    *ir.Func
	wrt  []bool
	args []ir.Data
}

// NewCall prepares to inspect the call of f on args that stands at span.
func NewCall(tools Tools, span ir.Span, f *lang.Function, args []ir.Data) (*Call, error) {
	c := &Call{Tools: tools, span: span, written: f, writtenArgs: args, op: ir.OpGrad}
	c.ownSweeps = f.Of == nil && f.IsImportedDerivative
	if f.Of != nil {
		f = f.Of
	}
	c.look(f)
	switch c.written.Operator {
	case "jvp", "vjp":
		operands, err := c.evaluate(operandsOf(c.written), args)
		if err != nil {
			return nil, err
		}
		c.op, c.linear = c.written.Derivative.Op, operands[len(c.args):]
	case "hessian", "hvp":
		c.name, c.f = "grad("+c.name+")", c.derivative(ir.OpGrad, false)
		c.result = nil
	}
	if c.op == ir.OpGrad && c.varies() && !c.isScalar() {
		results, err := c.evaluate(c.f, c.args)
		if err != nil {
			return nil, err
		}
		c.op, c.linear = ir.OpVJP, filled(withFloats(results), func(int) float64 { return 1 })
		c.note = fmt.Sprintf("%s does not give one float, so each float of its result has the seed 1.0.", c.name)
	}
	return c, nil
}

// look makes f the function of the call. A built-in, or a function with a rule,
// is one operation, so it gets a caller at the command.
func (c *Call) look(f *lang.Function) {
	c.name, c.result = f.Name, f.Result
	c.inputs, c.params = inputsOf(f)
	c.point = point{f.Func, f.Wrt, c.writtenArgs[:len(f.Func.Params())]}
	if f.Func.Builtin || f.Func.Rules != nil {
		c.f = ir.NewFunc("call", c.span)
		ir.NewCopier().Params(c.f.Body, f.Func.Params())
		c.f.Return((&ir.Builder{Block: c.f.Body, Span: c.span}).Call(f.Func, c.f.Params()...).Results...)
	}
}

// An input is a parameter as the user wrote it, and the place of its first leaf.
type input struct {
	lang.Param
	first int
}

// inputsOf has a leaf for each parameter of f's code.
func inputsOf(f *lang.Function) (leaves []format.Leaf, params []input) {
	scalar := &ir.Shape{}
	for _, capture := range f.Func.Params()[:f.Captures] {
		leaves = format.AppendLeaves(leaves, capture.Name, scalar)
	}
	for _, param := range f.Params {
		end := len(leaves) + param.Leaves
		if param.Shape != nil && len(param.Shape.Leaves()) == param.Leaves {
			params, leaves = append(params, input{param, len(leaves)}), format.AppendLeaves(leaves, param.Name, param.Shape)
		}
		for len(leaves) < end { // it holds a function, whose captures have no shape
			leaves = format.AppendLeaves(leaves, param.Name, scalar)
		}
	}
	return leaves, params
}

// operandsOf gives the operands of f's derivative instruction in place of its results.
func operandsOf(f *lang.Function) *ir.Func {
	operands, copier := f.Func.Shell(), ir.NewCopier()
	copier.Params(operands.Body, f.Func.Params())
	for _, in := range f.Func.Body.Instrs[:slices.Index(f.Func.Body.Instrs, f.Derivative)] {
		copier.Instr(&ir.Builder{Block: operands.Body}, in)
	}
	operands.Return(copier.List(f.Derivative.Args)...)
	return operands
}

func (p point) varies() bool {
	return slices.Contains(p.wrt, true) && slices.ContainsFunc(p.f.Results, ir.Type.HasFloats)
}

func (p point) isScalar() bool { return len(p.f.Results) == 1 && !p.f.Results[0].IsArray() }

// needsDerivative refuses a call that has none.
func (c *Call) needsDerivative() error {
	if c.varies() {
		return nil
	}
	return &ir.Error{
		Span:    c.span,
		Message: c.name + " has nothing to differentiate",
		Help:    "it needs a float in its result, and one in a parameter that is not no_diff",
	}
}

// varying are the arguments that the derivative is taken by.
func (p point) varying() (args []ir.Data) {
	for i, arg := range p.args {
		if p.wrt[i] {
			args = append(args, arg)
		}
	}
	return args
}

// derivative is a function of one instruction, which takes and gives what op does.
func (p point) derivative(op ir.Op, withValue bool) *ir.Func {
	f := ir.NewFunc(p.f.Name, p.f.Span)
	var inputs, outputs []ir.Type
	for i, param := range p.f.Params() {
		if f.Body.AddParam(param.Type, param.Name); p.wrt[i] {
			inputs = append(inputs, param.Type)
		}
	}
	for _, t := range p.f.Results {
		if t.HasFloats() {
			outputs = append(outputs, t)
		}
	}
	given, results := outputs, inputs
	switch op {
	case ir.OpJVP:
		given, results = inputs, outputs
	case ir.OpGrad:
		given = nil
	}
	for _, t := range given {
		f.Body.AddParam(t, "")
	}
	if withValue {
		results = slices.Concat(p.f.Results, results)
	}
	in := (&ir.Builder{Block: f.Body, Span: p.f.Span}).Emit(op, f.Params(), results...)
	in.Callee, in.Wrt, in.WithValue = p.f, p.wrt, withValue && op == ir.OpGrad
	f.Return(in.Results...)
	return f
}

// operands are those of the call's derivative.
func (c *Call) operands() []ir.Data { return slices.Concat(c.args, c.linear) }

func (c *Call) explain(withValue bool) (*ad.Derivation, error) {
	return ad.Explain(c.Context, c.derivative(c.op, withValue).Body.Instrs[0], c.withStack().Options)
}

// withStack is for work that does not depend on the tape's lowering: the stack never refuses.
func (t Tools) withStack() Tools {
	t.Options.Tape = ad.TapeStack
	return t
}

// sweeps is the code that a trace runs: the tape stage, or the only stage of forward mode. If there is nothing to differentiate, it has no derivation.
func (c *Call) sweeps(withValue bool) (*ir.Func, *ad.Derivation, error) {
	if !c.varies() {
		f, err := ad.Expand(c.Context, c.f, c.Options)
		return f, nil, err
	}
	d, err := c.explain(withValue)
	if err != nil {
		return nil, nil, err
	}
	return cmp.Or(StageOf(d, "tape"), StageOf(d, "linearize")), d, nil
}

// StageOf is the function of the stage with this name, or nil.
func StageOf(d *ad.Derivation, name string) *ir.Func {
	for _, s := range cmp.Or(d, &ad.Derivation{}).Stages {
		if s.Name == name {
			return s.Func
		}
	}
	return nil
}

// evaluate gives what the user would get: after a NaN, a derivative runs again without the values that the run dropped.
func (t Tools) evaluate(f *ir.Func, args []ir.Data) ([]ir.Data, error) {
	results, err := t.runUnder(ad.StopAtNaN, f, args)
	if ad.StoppedAtNaN(err) {
		return t.withStack().runUnder(ad.RepairNaN, f, args)
	}
	return results, err
}

func (t Tools) runUnder(mode ad.NaNMode, f *ir.Func, args []ir.Data) ([]ir.Data, error) {
	t.Options.NaN = mode
	final, err := t.Compile(f, t.Options)
	if err != nil {
		return nil, err
	}
	result, err := t.Run(final, args, t.Env)
	return result.Values, err
}

// runsAgain reports whether the function itself takes a derivative that gives a NaN. Its ordinary
// code may then have other values, and take other branches, than the run whose result the user gets.
func (t Tools) runsAgain(p point) bool {
	if !contains(p.f, func(in *ir.Instr) bool { return in.Op.IsDerivative() }) {
		return false
	}
	_, err := t.runUnder(ad.StopAtNaN, p.f, p.args)
	return ad.StoppedAtNaN(err)
}

// contains reports whether root, or a function that it calls, has an instruction that passes a test.
func contains(root *ir.Func, passes func(*ir.Instr) bool) bool {
	for _, f := range ir.Reachable(root) {
		for in := range f.Body.All() {
			if passes(in) {
				return true
			}
		}
	}
	return false
}

func hasNaN(leaves []ir.Data) bool { return slices.ContainsFunc(flatten(leaves), math.IsNaN) }

func (t Tools) watch(f *ir.Func, args []ir.Data, probe engine.Probe) ([]ir.Data, error) {
	result, err := engine.Watch(t.Context, t.Machine, f, args, t.Env, probe)
	return result.Values, err
}

// rewritten is a copy of root, and of all that it calls outside of opaque functions, with their rules
// and without checkpoints. copyBody fills each body.
func rewritten(root *ir.Func, opaque func(*ir.Func) bool, copyBody func(to, from *ir.Block)) *ir.Func {
	copies := map[*ir.Func]*ir.Func{}
	var visit func(*ir.Func) *ir.Func
	visit = func(f *ir.Func) *ir.Func {
		if copies[f] == nil {
			out := f.Shell()
			copies[f], out.Checkpoint = out, false
			if f.Rules != nil {
				out.Rules = sync.OnceValues(func() (*ir.Rules, error) { return rulesThrough(f, visit) })
			}
			copyBody(out.Body, f.Body)
			for in := range out.Body.All() {
				if in.Snapshots = 0; in.Callee != nil && !opaque(in.Callee) {
					in.Callee = visit(in.Callee)
				}
			}
		}
		return copies[f]
	}
	return visit(root)
}

// rulesThrough gives the rules of f, with each of their functions replaced.
func rulesThrough(f *ir.Func, replace func(*ir.Func) *ir.Func) (*ir.Rules, error) {
	own, err := f.Rules()
	if own == nil {
		return nil, err
	}
	rules := *own
	for _, part := range []**ir.Func{&rules.JVP, &rules.VJP, &rules.Forward, &rules.Reverse} {
		if *part != nil {
			*part = replace(*part)
		}
	}
	return &rules, err
}
