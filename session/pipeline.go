package session

import (
	"errors"
	"fmt"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/backtrace"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/host"
	"github.com/adrepl/adrepl/internal/jit"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// Execute compiles f and runs it. It changes no global.
func (e *evaluation) Execute(f *ir.Func, args ...ir.Data) (interp.Result, error) {
	return e.execute(f, args, e.env())
}

// Repeat is Execute in silence, for as long as again asks after each run.
func (e *evaluation) Repeat(f *ir.Func, args []ir.Data, again func() bool) error {
	env := e.QuietEnv()
	env.Again = again
	_, err := e.execute(f, args, env)
	return err
}

// execute may run f twice. A NaN in a derivative may come from a value that the run dropped. The code that
// can tell is compiled only once there is such a NaN, and f then runs again from its start.
func (e *evaluation) execute(f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
	journal := &host.Journal{Perform: env.Host}
	env.Host = journal.Call

	run := func(final *ir.Func) (interp.Result, error) {
		result, err := e.runPatching(final, args, env)
		if fault, ok := errors.AsType[*ir.Error](err); ok && !ad.StoppedAtNaN(err) {
			fault.Within = backtrace.Of(e.ctx, e.Machine(), f, args, e.QuietEnv(), fault)
		}
		return result, err
	}

	var warnings []*ir.Error
	options := e.Settings().Derivatives()
	options.NaN, options.Warn = ad.StopAtNaN, func(warning *ir.Error) { warnings = append(warnings, warning) }
	final, err := e.CompileWith(f, options)
	if err != nil {
		return interp.Result{}, err
	}
	e.Report(format.Warning, warnings...)
	if result, err := run(final); !ad.StoppedAtNaN(err) {
		return result, err
	}

	journal.Rewind()
	options.NaN, options.Warn = ad.RepairNaN, nil
	if options.Tape == ad.TapeStatic {
		options.Tape = ad.TapeAuto // the careful code is larger, and must not be refused for that
	}
	if final, err = e.CompileWith(f, options); err != nil {
		return interp.Result{}, err
	}
	return run(final)
}

// runPatching is Run for code that may need only a little of some large globals.
func (e *evaluation) runPatching(f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
	f, patcher := e.globals.keepLarge(f)
	env.Host = patcher.answering(env.Host)
	if again := env.Again; again != nil {
		env.Again = func() bool {
			patcher.versions = nil
			clear(patcher.written)
			return again()
		}
	}
	result, err := e.Run(f, args, env)
	result.Writes = append(result.Writes, patcher.writes()...)
	return result, err
}

// Compile takes f from what lang made to what an engine runs. Each pass keeps
// its results in the memo of its input, so only what is new costs anything.
func (e *evaluation) Compile(f *ir.Func) (*ir.Func, error) {
	return e.CompileWith(f, e.Settings().Derivatives())
}

// CompileWith is Compile with other options for the derivatives.
func (e *evaluation) CompileWith(f *ir.Func, options ad.Options) (*ir.Func, error) {
	optimise := e.Settings()["opt"] == "on"
	if e.verify {
		options.AfterPass = verifyStage
	}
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

func verifyStage(stage string, f *ir.Func) error {
	if err := ir.Verify(f); err != nil {
		return fmt.Errorf("after %s: %v", stage, err)
	}
	return nil
}

// env connects a run to the session: its globals, host calls and progress.
func (e *evaluation) env() interp.Env {
	return interp.Env{
		MaxMemory: e.Settings().MaxMemory(),
		Global:    e.globals.get,
		Host:      e.host().Perform,
		Progress:  e.out.setFraction,
	}
}

// host is the world outside, as the built-ins see it.
func (e *evaluation) host() *host.World {
	return &host.World{
		Context: e.ctx, Settings: e.Settings(), Files: e.files(), Running: e.path, Args: e.options.Args,
		Interactive: e.isInteractive(), Notebook: e.options.Frontend == Notebook,
		Print: func(line string) { e.out.send(Output{Kind: Print, Text: line}) },
		Write: e.out.write,
		Show:  e.Show,
		Note:  func(text string) { e.Report(format.Note, &ir.Error{Message: text}) },
	}
}

// QuietEnv is env for a run that is only measured: it prints and plots nothing.
func (e *evaluation) QuietEnv() interp.Env {
	env := e.env()
	env.Progress = nil
	env.Host = func(call *ir.Instr, args []ir.Data) ([]ir.Data, error) {
		if call.Host.Effect == ir.Output {
			return nil, nil
		}
		return e.host().Perform(call, args)
	}
	return env
}

// Run runs compiled code on the engine that the settings ask for.
func (e *evaluation) Run(f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
	e.watch.pause()
	defer e.watch.resume()
	name := e.Settings()["engine"]
	if !e.verify || name != "interp" {
		result, err := e.engines.named(name).Run(e.ctx, f, args, env)
		if errors.Is(err, jit.ErrUnavailable) {
			err = &ir.Error{Message: err.Error()}
		}
		return result, err
	}
	var counts engine.Counts
	result, err := engine.Watch(e.ctx, &e.engines.machine, f, args, env, engine.Probe{Counts: &counts})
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

func (e *engines) named(name string) engine.Engine {
	switch name {
	case "interp":
		return &e.machine
	case "jit":
		return &e.compiler
	}
	return jit.Auto{Interpreter: &e.machine, Compiler: &e.compiler}
}

func (e *engines) close() { e.named("auto").Close() }
