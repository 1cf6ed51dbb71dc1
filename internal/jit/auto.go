package jit

import (
	"context"
	"errors"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// The interpreter gets about as long as compiling would take, in its own steps.
// So no run takes much over twice as long as the better choice would have.
const (
	stepsToStart    = 100_000
	stepsPerCompile = 1_000 // for each instruction
)

// Auto is the engine of --engine auto. It interprets a function, and if that does
// not finish soon, runs it again compiled.
type Auto struct {
	Interpreter *interp.Machine
	Compiler    *Engine
}

// Run is that of [engine.Engine]. Each host call is made once, whichever engine finishes.
func (a Auto) Run(ctx context.Context, f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
	if !Available() {
		return a.Interpreter.Run(ctx, f, args, env)
	}
	first, second := repeatable(env)
	result, err := engine.Watch(ctx, a.Interpreter, f, args, first, engine.Probe{Budget: budget(f)})
	if !errors.Is(err, engine.ErrBudget) {
		return result, err
	}
	if result, err = a.Compiler.Run(ctx, f, args, second); errors.Is(err, ErrUnavailable) {
		return a.Interpreter.Run(ctx, f, args, second)
	}
	return result, err
}

// repeatable gives the Envs of a run that may be given up, and of the run that
// then takes its place. A run changes nothing outside but through the host, so the
// second only has to be given the answers that the first has had.
func repeatable(env interp.Env) (first, second interp.Env) {
	var answers [][]ir.Data
	first, second = env, env
	first.Host = func(call *ir.Instr, args []ir.Data) ([]ir.Data, error) {
		answer, err := env.Host(call, args)
		answers = append(answers, answer)
		return answer, err
	}
	if env.Again != nil {
		first.Again = func() bool {
			answers = nil
			return env.Again()
		}
	}
	second.Host = func(call *ir.Instr, args []ir.Data) ([]ir.Data, error) {
		if len(answers) == 0 {
			return env.Host(call, args)
		}
		answer := answers[0]
		answers = answers[1:]
		return answer, nil
	}
	return first, second
}

func budget(root *ir.Func) int64 {
	steps := int64(stepsToStart)
	for _, f := range ir.Reachable(root) {
		for range f.Body.All() {
			steps += stepsPerCompile
		}
	}
	return steps
}

// Close is that of [engine.Engine].
func (a Auto) Close() {
	a.Interpreter.Close()
	a.Compiler.Close()
}
