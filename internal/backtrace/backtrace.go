// Package backtrace finds the calls that led to a run-time error.
//
// The code that failed has had its calls inlined, and may be machine code, so it cannot
// say. Usually the program itself can: only one chain of calls leads to the place.
// If several do, it runs again in the interpreter, as it was written.
package backtrace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// budget is how many steps a second run may take: a fraction of a second's worth.
const budget = 20_000_000

// Of gives the calls that led a run of entry to a fault. If a second run does not come
// to it in time, those are only as many as are certain. env must print and write nothing.
func Of(ctx context.Context, interpreter engine.Engine, entry *ir.Func, args []ir.Data, env engine.Env, fault *ir.Error) (innermost *ir.Call) {
	calls, complete := certain(entry, fault.Span)
	if !complete {
		s := &stack{}
		code, err := ad.Expand(ctx, entry, ad.Options{SaveAll: true}) // trim would inline
		if err == nil {
			_, err = engine.Watch(ctx, interpreter, code, args, env, engine.Probe{Budget: budget, Tracer: s})
		}
		if again, ok := errors.AsType[*ir.Error](err); ok && again.Message == fault.Message {
			calls = s.calls()
		}
	}
	for _, call := range slices.Backward(calls) {
		call.Outer, innermost = innermost, &call
	}
	return innermost
}

// isUsers reports whether a call of f is one that the user would name.
func isUsers(f *ir.Func) bool { return !f.Builtin && !f.Wrapper && f.Span.IsUsers() }

// certain follows the callers of the code at a place for as long as there is only one.
func certain(entry *ir.Func, at ir.Span) (calls []ir.Call, complete bool) {
	type site struct {
		in *ir.Func
		at ir.Span
	}
	callers, holders := map[*ir.Func][]site{}, []*ir.Func(nil)
	for _, f := range ir.Reachable(entry) {
		for in := range f.Body.All() {
			if s := (site{f, in.Span}); in.Callee != nil && !slices.Contains(callers[in.Callee], s) {
				callers[in.Callee] = append(callers[in.Callee], s)
			}
			if in.Span == at && (f == entry || isUsers(f)) && !slices.Contains(holders, f) {
				holders = append(holders, f)
			}
		}
	}
	if len(holders) != 1 {
		return nil, false
	}
	var callee *ir.Func // the user's function whose call has yet to be found
	for f := holders[0]; f != entry; {
		if len(callers[f]) != 1 {
			return calls, false
		}
		if callee == nil && isUsers(f) {
			callee = f
		}
		caller := callers[f][0]
		if f = caller.in; callee != nil && (f == entry || isUsers(f)) {
			calls, callee = append(calls, ir.Call{Name: callee.Name, At: caller.at, Times: 1}), nil
		}
	}
	return calls, true
}

// A stack is a tracer that keeps the calls under way.
type stack struct{ open []*ir.Instr }

func (s *stack) Enter(*ir.Block, engine.Frame) {}
func (s *stack) Leave(*ir.Block, engine.Frame) {}

func (s *stack) Before(in *ir.Instr, _ engine.Frame) {
	if in.Op == ir.OpCall {
		s.open = append(s.open, in)
	}
}

func (s *stack) After(in *ir.Instr, _ engine.Frame) {
	if in.Op == ir.OpCall {
		s.open = s.open[:len(s.open)-1]
	}
}

// calls counts a recursion's calls from one place as one.
func (s *stack) calls() (calls []ir.Call) {
	var callee *ir.Func
	for _, in := range slices.Backward(s.open) {
		called := in.Callee
		if in.Origin != nil && in.Origin.Callee != nil && in.Origin.Callee.Rules == nil {
			called = in.Origin.Callee // and not one of its halves
		}
		if callee == nil && isUsers(called) && called.Schedule == nil && !called.Replay {
			callee = called
		}
		if callee == nil || !in.Span.IsUsers() || in.Span == callee.Span {
			continue
		}
		if i := slices.IndexFunc(calls, func(c ir.Call) bool { return c.At == in.Span }); i >= 0 {
			calls[i].Times++
		} else {
			calls = append(calls, ir.Call{Name: strings.TrimPrefix(callee.Name, "∇"), At: in.Span, Times: 1})
		}
		callee = nil
	}
	return calls
}
