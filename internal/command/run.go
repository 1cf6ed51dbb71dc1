package command

import (
	"cmp"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/view"
)

// runCommands look at a run.
func runCommands() []Command {
	return []Command{
		{"explain", TakesCall, reporting((*inspect.Call).Explain, view.Explain)},
		{"trace", TakesCall, (*call).trace},
		{"step", TakesCall, (*call).step},
		{"graph", TakesCall, reporting((*inspect.Call).Graph, view.Graph)},
		{"cost", TakesCall, reporting((*inspect.Call).Cost, view.Cost)},
		{"check", TakesCall, reporting((*inspect.Call).Check, view.Check)},
		{"blame", TakesCall, reporting((*inspect.Call).Blame, view.Blame)},
	}
}

// A report is what an inspection found. Its Err is that of the program, which is reported after the display.
type report interface{ Err() error }

// reporting makes a command of an inspection and the view that draws its report.
func reporting[R report](run func(*inspect.Call) (R, error), draw func(R, view.Options) display.Document) func(*call) error {
	return func(c *call) error {
		subject, err := c.subject()
		if err != nil {
			return err
		}
		found, err := run(subject)
		if err != nil {
			return err
		}
		o := c.viewOptions()
		return cmp.Or(c.showLayout(func() display.Document { return draw(found, o) }), found.Err())
	}
}

func (c *call) trace() error {
	return reporting(func(subject *inspect.Call) (*inspect.Trace, error) { return subject.Trace(view.TraceSize) }, view.Trace)(c)
}

func (c *call) viewOptions() view.Options {
	o := view.Options{Width: c.front.Width(), Digits: c.Settings().Digits(), Whole: c.Settings()["detail"] == "all"}
	if c.to.Source != nil {
		o.Width = display.FileWidth
	}
	return o
}

func (c *call) subject() (*inspect.Call, error) {
	f, args, err := c.callAndArgs()
	if err != nil {
		return nil, err
	}
	enums := [][]string{{"None", "Some"}}
	for _, d := range c.workspace.Definitions() {
		if d.Variants != nil {
			enums = append(enums, d.Variants)
		}
	}
	return inspect.NewCall(inspect.Tools{
		Enums:   enums,
		Context: c.ctx, Options: c.Settings().Derivatives(), Digits: c.Settings().Digits(), Whole: c.viewOptions().Whole,
		Env: c.QuietEnv(), Machine: c.Machine(), Compile: c.CompileWith, Run: c.Run,
	}, c.arg(), f, args)
}

func (c *call) step() error {
	if !c.canWait() {
		return c.trace()
	}
	subject, err := c.subject()
	if err != nil {
		return err
	}
	t, err := subject.Trace(view.StepperSize)
	if err != nil {
		return err
	}
	stepper := view.NewStepper(t, c.viewOptions())
	for more := len(t.Steps) > 0; more; more = stepper.Press(c.readKey()) {
		c.ShowFrame(stepper.Frame(c.front.Width()))
	}
	return t.Err()
}
