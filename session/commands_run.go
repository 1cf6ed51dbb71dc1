package session

import (
	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

// runCommands look at a run.
func runCommands() []command {
	return []command{
		{"trace", takesCall, inspecting((*inspect.Call).Trace)},
		{"step", takesCall, (*call).step},
		{"graph", takesCall, inspecting((*inspect.Call).Graph)},
		{"cost", takesCall, inspecting((*inspect.Call).Cost)},
		{"check", takesCall, inspecting((*inspect.Call).Check)},
		{"blame", takesCall, inspecting((*inspect.Call).Blame)},
	}
}

// inspecting makes a command of a view, which may give both a display and an error.
func inspecting(view func(*inspect.Call) (display.Document, error)) func(*call) error {
	return func(c *call) error {
		subject, err := c.subject()
		if err != nil {
			return err
		}
		doc, err := view(subject)
		if doc != nil {
			if err := c.show(doc); err != nil {
				return err
			}
		}
		return err
	}
}

func (c *call) subject() (*inspect.Call, error) {
	f, args, err := c.callAndArgs()
	if err != nil {
		return nil, err
	}
	return inspect.NewCall(inspect.Tools{
		Context: c.ctx, Options: c.adOptions(), Digits: c.inForce().digits(), Width: c.width(),
		Env: c.quietEnv(), Machine: &c.engines.machine, Compile: c.compileWith, Run: c.run,
	}, c.arg(), f, args)
}

func (c *call) step() error {
	if !c.canWait() {
		return inspecting((*inspect.Call).Trace)(c)
	}
	subject, err := c.subject()
	if err != nil {
		return err
	}
	stepper, err := subject.Stepper()
	if err != nil {
		return err
	}
	for more := !stepper.IsEmpty(); more; more = stepper.Press(c.readKey()) {
		c.frame(stepper.Frame(c.width()))
	}
	if stepper.Failure != nil {
		return stepper.Failure
	}
	return nil
}

// compileWith is compile, but on the stack if the options ask for it.
func (c *call) compileWith(f *ir.Func, options ad.Options) (*ir.Func, error) {
	variant := c.evaluation
	if options.Tape == ad.TapeStack {
		variant.own, _ = c.inForce().with("tape", "stack")
	}
	return variant.compile(f)
}
