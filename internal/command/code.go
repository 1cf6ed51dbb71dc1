package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/formula"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/internal/view"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// codeCommands look at code.
func codeCommands() []Command {
	return []Command{
		{"tape", TakesFunction, (*call).showTape},
		{"ir", TakesFunction, (*call).showIR},
		{"stages", TakesFunction, (*call).showStages},
		{"rule", TakesName, (*call).showRule},
		{"source", TakesName, (*call).showSource},
		{"math", TakesFunction, (*call).showMath},
	}
}

// derivativeOf is the instruction that differentiates f by op, in a function of its own.
func derivativeOf(f *lang.Function, op ir.Op) (*ir.Instr, error) {
	if !slices.Contains(f.Wrt, true) {
		return nil, &ir.Error{
			Message: f.Name + " has no parameter to differentiate by",
			Help:    "a parameter is differentiable if it holds a float and is not marked no_diff",
		}
	}
	if f.GivesFunction {
		return nil, &ir.Error{
			Message: fmt.Sprintf("%s returns a function, which has no derivative", f.Name),
			Help:    fmt.Sprintf("give it its arguments, and look at the function %s(…)", f.Name),
		}
	}
	floats := slices.DeleteFunc(slices.Clone(f.Func.Results), func(t ir.Type) bool { return !t.HasFloats() })
	if len(floats) == 0 {
		return nil, &ir.Error{Message: fmt.Sprintf("%s returns %s, which holds no float to differentiate", f.Name, f.ResultType)}
	}
	var varying []ir.Type
	for i, param := range f.Func.Params() {
		if f.Wrt[i] {
			varying = append(varying, param.Type)
		}
	}
	extra, results := []ir.Type(nil), varying
	switch op {
	case ir.OpVJP:
		extra, results = floats, slices.Concat(f.Func.Results, varying)
	case ir.OpJVP:
		extra, results = varying, slices.Concat(f.Func.Results, floats)
	}
	holder := ir.NewFunc(op.String()+" "+f.Name, f.Func.Span)
	for _, t := range slices.Concat(ir.TypesOf(f.Func.Params()), extra) {
		holder.Body.AddParam(t, "")
	}
	in := (&ir.Builder{Block: holder.Body, Span: f.Func.Span}).Emit(op, holder.Params(), results...)
	in.Callee, in.Wrt = f.Func, f.Wrt
	holder.Return(in.Results...)
	return in, nil
}

// reverseMode is grad for a function that gives one float, else vjp. It gives its &mut parameters too.
func reverseMode(f *lang.Function) ir.Op {
	if f.Result.Form == ir.ScalarForm && len(f.Func.Results) == 1 {
		return ir.OpGrad
	}
	return ir.OpVJP
}

// derive runs the passes on the derivative of f. It is for views that do not
// show the lowered tape, so that the static tape cannot refuse them.
func (c *call) derive(f *lang.Function, op ir.Op) (*ad.Derivation, error) {
	in, err := derivativeOf(f, op)
	if err != nil {
		return nil, err
	}
	options := c.Settings().Derivatives()
	options.Tape = ad.TapeStack
	return ad.Explain(c.ctx, in, options)
}

// derivativeFor is the instruction that the views of f are about: f's own if it is a derivative, else its gradient.
func derivativeFor(f *lang.Function) (*ir.Instr, error) {
	switch {
	case f.Derivative != nil:
		return f.Derivative, nil
	case f.Of != nil:
		return derivativeOf(f.Of, ir.OpVJP)
	}
	return derivativeOf(f, reverseMode(f))
}

func (c *call) stagesOf(f *lang.Function) (*ad.Derivation, error) {
	in, err := derivativeFor(f)
	if err != nil {
		return nil, err
	}
	return ad.Explain(c.ctx, in, c.Settings().Derivatives())
}

// functionArgument is c.function, with a mend for a call in place of a function.
func (c *call) functionArgument() (*lang.Function, error) {
	f, err := c.function()
	var fault *ir.Error
	if x, _ := c.expr(); errors.As(err, &fault) {
		if applied, ok := x.(*syntax.Call); ok && !applied.Method {
			if _, calleeErr := c.workspace.Call(c.ctx, applied); calleeErr == nil {
				return nil, &ir.Error{
					Span: c.arg(), Message: fmt.Sprintf(":%s shows code, so it takes a function and not a call", c.name),
					Help: fmt.Sprintf("write :%s %s, or :trace to see the call run", c.name, applied.Fun.Span().Text()),
				}
			}
		}
	}
	return f, err
}

// shortArg is the argument as a sentence names it.
func (c *call) shortArg() string {
	const width = 40
	return display.Shorten(strings.Join(strings.Fields(strings.TrimSuffix(c.arg().Text(), ";")), " "), width)
}

// showLayout shows what layOut makes. That only reads finished IR, so an interrupt need not wait for it.
func (c *call) showLayout(layOut func() display.Document) error {
	doc, _, err := abandon.Run(c.ctx, func() (display.Document, error) { return layOut(), nil })
	if err != nil {
		return err
	}
	return c.show(doc)
}

func (c *call) showTape() error {
	f, err := c.functionArgument()
	if err != nil {
		return err
	}
	d, err := c.stagesOf(f)
	if err != nil {
		return err
	}
	// :cost and :explain run the derivative with the function's value, for which trim may save more.
	var withValue *ad.Derivation
	if in, _ := derivativeFor(f); in.Op == ir.OpGrad && !in.WithValue {
		both := *in
		both.WithValue = true
		if withValue, err = ad.Explain(c.ctx, &both, c.Settings().Derivatives()); err != nil {
			return err
		}
	}
	o := c.viewOptions()
	return c.showLayout(func() display.Document { return view.Tape(c.shortArg(), d, withValue, o) })
}

func (c *call) showStages() error {
	f, err := c.functionArgument()
	if err != nil {
		return err
	}
	d, err := c.stagesOf(f)
	if err != nil {
		return err
	}
	unlowered := slices.DeleteFunc(slices.Clone(d.Stages), func(s ad.Stage) bool { return s.Name == "lower" })
	final, err := c.Compile(unlowered[len(unlowered)-1].Func)
	if err != nil {
		return err
	}
	o := c.viewOptions()
	return c.showLayout(func() display.Document { return view.Stages(d, final, o) })
}

// StageNames lists what :ir takes after its function.
func StageNames() (names []string) {
	for _, stage := range ad.Stages() {
		names = append(names, stage.Name)
	}
	return append(names, "jet")
}

// takeStage takes the last word as the stage, if the words before it are an expression by themselves.
func (c *call) takeStage() (string, error) {
	last := len(c.words) - 1
	if _, err := c.expr(); err == nil || last == 0 {
		return "primal", nil
	}
	word, all := c.words[last], c.words
	c.words = all[:last]
	if _, err := c.expr(); err != nil {
		c.words = all
		return "primal", nil
	}
	name := strings.TrimSuffix(word.Text(), ";")
	if !slices.Contains(StageNames(), name) {
		return "", &ir.Error{
			Span: word, Message: "there is no stage " + name,
			Help: syntax.DidYouMean(name, StageNames(), "the stages are "+strings.Join(StageNames(), ", ")),
		}
	}
	return name, nil
}

func (c *call) showIR() error {
	stage, err := c.takeStage()
	if err != nil {
		return err
	}
	f, err := c.functionArgument()
	if err != nil {
		return err
	}
	code, err := c.codeAt(f, stage)
	if err != nil {
		return err
	}
	switch strings.ToLower(filepath.Ext(pathIn(c.to))) {
	case ".json":
		return c.writeJSON(f, stage, code)
	case ".txt":
		return c.showLayout(func() display.Document { return view.WholeIR(code) })
	}
	limit := view.Whole
	if c.front.Interactive && c.to.Source == nil && !c.viewOptions().Whole {
		limit = view.Screenfuls
	}
	return c.showLayout(func() display.Document { return view.Stage(code, stage == "opt", limit) })
}

func (c *call) codeAt(f *lang.Function, stage string) (*ir.Func, error) {
	switch stage {
	case "primal":
		return f.Func, nil
	case "opt":
		return c.Compile(f.Func)
	case "jet":
		return c.jetOf(f)
	}
	d, err := c.stagesOf(f)
	if err != nil {
		return nil, err
	}
	for _, s := range d.Stages {
		if s.Name == stage {
			return s.Func, nil
		}
	}
	return nil, &ir.Error{
		Message: fmt.Sprintf("%s is forward mode, which has no %s stage", f.Name, stage),
		Help:    "its stages are primal, linearize and opt",
	}
}

func (c *call) showMath() error {
	f, err := c.functionArgument()
	if err != nil {
		return err
	}
	if f.Of != nil {
		f = f.Of
	}
	d, err := c.derive(f, ir.OpVJP)
	if err != nil {
		return err
	}
	var refusal *formula.Refusal
	doc, err := view.Math(c.ctx, f, d)
	if errors.As(err, &refusal) && c.to.Source != nil {
		return &ir.Error{Span: c.to, Message: fmt.Sprintf("%s has no formula to write", c.shortArg()), Help: "without --to, :math says why"}
	} else if refusal != nil {
		doc, err = view.NoMath(c.shortArg(), refusal), nil
	}
	if err != nil {
		return err
	}
	return c.show(doc)
}
