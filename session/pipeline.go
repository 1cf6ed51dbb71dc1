package session

import (
	"errors"
	"fmt"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/jit"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// execute compiles f and runs it. It changes no global.
func (e *evaluation) execute(f *ir.Func, args ...ir.Data) (interp.Result, error) {
	final, err := e.compile(f)
	if err != nil {
		return interp.Result{}, err
	}
	return e.run(final, args, e.env())
}

// compile takes f from what lang made to what an engine runs. Each pass keeps
// its results in the memo of its input, so only what is new costs anything.
func (e *evaluation) compile(f *ir.Func) (*ir.Func, error) {
	options, optimise := e.adOptions(), e.inForce()["opt"] == "on"
	passes := []struct {
		name string
		run  func() (*ir.Func, error)
	}{
		{"lang", func() (*ir.Func, error) { return f, nil }},
		{"expand", func() (*ir.Func, error) { return ad.Expand(e.ctx, f, options) }},
		{"lower", func() (*ir.Func, error) { return ad.Lower(e.ctx, f, options) }},
		{"opt", func() (*ir.Func, error) { return opt.Final(e.ctx, f, optimise) }},
	}
	return compiling(e, func() (*ir.Func, error) {
		for _, pass := range passes {
			var err error
			if f, err = pass.run(); err == nil && e.verify {
				err = verifyStage(pass.name, f)
			}
			if err != nil {
				return nil, err
			}
		}
		return f, nil
	})
}

// adOptions are the settings in force, as ad takes them.
func (e *evaluation) adOptions() ad.Options {
	options := ad.Options{
		SaveAll: e.inForce()["save"] == "all",
		Tape:    map[string]ad.TapeMode{"auto": ad.TapeAuto, "stack": ad.TapeStack, "static": ad.TapeStatic}[e.inForce()["tape"]],
	}
	if e.verify {
		options.AfterPass = verifyStage
	}
	return options
}

func verifyStage(stage string, f *ir.Func) error {
	if err := ir.Verify(f); err != nil {
		return fmt.Errorf("after %s: %v", stage, err)
	}
	return nil
}

// env connects a run to the session: its globals, host calls and progress.
func (e *evaluation) env() interp.Env {
	return interp.Env{
		MaxMemory: e.inForce().maxMemory(),
		Global:    e.globals.get,
		Host:      e.host,
		Progress:  e.out.setFraction,
	}
}

// quietEnv is env for a run that is only measured: it prints and plots nothing.
func (e *evaluation) quietEnv() interp.Env {
	env := e.env()
	env.Progress = nil
	env.Host = func(call *ir.Instr, args []ir.Data) ([]ir.Data, error) {
		if call.Host.Effect == ir.Output {
			return nil, nil
		}
		return e.host(call, args)
	}
	return env
}

// run runs compiled code on the engine that the settings ask for.
func (e *evaluation) run(f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
	e.watch.pause()
	defer e.watch.resume()
	name := e.inForce()["engine"]
	if !e.verify || name != "interp" {
		result, err := e.engines.named(name).Run(e.ctx, f, args, env)
		if errors.Is(err, jit.ErrUnavailable) {
			err = &ir.Error{Message: err.Error()}
		}
		return result, err
	}
	var counts interp.Counts
	result, err := e.engines.machine.Watch(e.ctx, f, args, env, interp.Probe{Counts: &counts})
	if err == nil && counts.Live != 0 {
		err = fmt.Errorf("the run leaked %d arrays", counts.Live)
	}
	return result, err
}

// engines holds a session's engines. Each takes memory only once it has run.
type engines struct {
	machine  interp.Machine
	compiler jit.Engine
}

func (e *engines) named(name string) interp.Engine {
	switch name {
	case "interp":
		return &e.machine
	case "jit":
		return &e.compiler
	}
	return jit.Auto{Interpreter: &e.machine, Compiler: &e.compiler}
}

func (e *engines) close() { e.named("auto").Close() }
