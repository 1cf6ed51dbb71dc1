// Package opt makes IR smaller and faster without changing what it does: it never
// reassociates floats, and neither drops nor reorders an error or an output.
//
// [Clean] runs between two levels of differentiation and [Final] after the last.
// Both work from callees to callers and keep their results in the functions'
// memos, so a redefinition costs only the functions that reach it.
//
// Arrays are written in place when nobody else holds them. So no pass may make an
// array live longer across a write: reads move to earlier places only, and
// operations that make arrays are neither shared nor hoisted.
package opt

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/internal/memo"
	"github.com/adrepl/adrepl/ir"
)

// A level says how much may be done to a function.
type level uint8

const (
	runnable level = iota // only what the engines cannot do without
	clean                 // what leaves every derivative and every tape as it is
	optimal
)

func (l level) key() memo.Key {
	return memo.Key{Pass: "opt", Variant: [...]string{"runnable", "clean", "optimal"}[l]}
}

// Clean tidies f and its callees between two levels of differentiation. The result
// has the signature and the derivatives of f, which does not change.
func Clean(ctx context.Context, f *ir.Func) (*ir.Func, error) { return run(ctx, f, clean) }

// Final prepares lowered code for an engine: no call of a Builtin or a Wrapper and
// no detach is left. With optimise it also runs every pass.
func Final(ctx context.Context, f *ir.Func, optimise bool) (*ir.Func, error) {
	if optimise {
		return run(ctx, f, optimal)
	}
	return run(ctx, f, runnable)
}

// A pass edits a fresh function in place, and reports whether it changed anything.
type pass func(*ir.Func) bool

// A phase is some passes, which run in rounds until they change nothing. After each round the
// function is simplified (simplify.go) and loses its dead code (dead.go).
type phase struct {
	rounds int // at most
	passes []pass
}

// phases are those of Final. Each hides what the ones before it look for.
var phases = []phase{
	{maxRounds, []pass{
		forwardLoads, pruneSlots, splitSlots, countLoops, splitArrays, TraceFits, traceLengths, proveRanges,
		fuseLoops, rematerialise, hoistChecks, hoistInvariants,
	}},
	{1, []pass{skipDropped, slotsToArrays}},
	{maxRounds, []pass{expandSums, pruneSlots, hoistChecks, traceLengths, proveRanges, forwardElements, fuseLoops, mergeLoops}},
	{1, []pass{sinkSums, reserveSums, markFresh, peelLoops}},
	{1, []pass{proveRanges, reserveSums, hoistInvariants, hoistReads, makeSelects}},
}

// maxRounds bounds the work on one function. Most settle in two or three.
const maxRounds = 8

type optimiser struct {
	ctx   context.Context
	level level
	// fresh has the new versions of the component in hand, which are unfinished.
	fresh map[*ir.Func]*ir.Func
	sizes map[*ir.Func]int
}

func run(ctx context.Context, root *ir.Func, l level) (*ir.Func, error) {
	o := &optimiser{ctx: ctx, level: l, sizes: map[*ir.Func]int{}}
	done := func(f *ir.Func) bool { return l.key().Recall(f) != nil }
	for _, component := range ir.Components(done, root) {
		if err := o.component(component); err != nil {
			return nil, err
		}
	}
	return l.key().Recall(root), nil
}

func (o *optimiser) component(c ir.Component) error {
	o.fresh = map[*ir.Func]*ir.Func{}
	traits := traitsOfComponent(c)
	var copies []*ir.Func
	for _, f := range c.Funcs {
		ir.Attach(f, &traits)
		if o.level == clean && f.Rules != nil {
			o.fresh[f] = f // its rules name it, so it keeps its identity
			continue
		}
		g := f.Shell()
		g.Body = f.Body // never edited: simplify replaces it
		if o.level != clean {
			g.Rules, g.Checkpoint = nil, false
		}
		ir.Attach(g, &traits)
		o.fresh[f], o.fresh[g] = g, g
		copies = append(copies, g)
	}
	if o.level == clean && slices.ContainsFunc(c.Funcs, steers) {
		for _, f := range slices.Concat(c.Funcs, copies) {
			ir.Attach(f, &steered{})
		}
	}
	for _, g := range copies {
		if err := o.improve(g); err != nil {
			return err
		}
	}
	for _, f := range c.Funcs {
		o.level.key().Remember(f, o.fresh[f])
		o.level.key().Remember(o.fresh[f], o.fresh[f])
	}
	return nil
}

// version is what a call of f becomes.
func (o *optimiser) version(f *ir.Func) *ir.Func {
	if g := o.fresh[f]; g != nil {
		return g
	}
	return o.level.key().Recall(f)
}

func (o *optimiser) improve(f *ir.Func) error {
	budget := inlineBudget(f)
	tidy := func() (bool, error) {
		again, err := o.simplify(f, &budget)
		if err == nil && o.level != runnable {
			RemoveDead(f)
		}
		return again, err
	}
	again, err := tidy()
	for _, p := range o.phases() {
		for round := 0; err == nil && round < p.rounds && (o.apply(f, p) || again); round++ {
			again, err = tidy()
		}
	}
	if err != nil {
		return err
	}
	return o.ctx.Err()
}

func (o *optimiser) phases() []phase {
	switch o.level {
	case optimal:
		return phases
	case clean:
		return []phase{{rounds: maxRounds}}
	}
	return nil
}

func (o *optimiser) apply(f *ir.Func, p phase) (changed bool) {
	for _, run := range p.passes {
		changed = o.ctx.Err() == nil && run(f) || changed
	}
	return changed
}
