package decompile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// The source of a derivative is a #[forward] and #[reverse] pair: the output of the
// trim stage, cut where the reverse sweep begins. What the second part uses of the
// first is pushed and popped, since the halves share no scope. A function of the
// user's that it calls gets a pair of its own, and all other generated code is inlined.

// A Signature is a function as source code calls it.
type Signature struct {
	Name   string
	Params []Param
	Result *ir.Shape
	// ResultType is the result as it is written. Like a Param's Type, it may be left to the shape.
	ResultType string
	// Forward and Reverse name the halves of the user's own pair, if that is the rule in force.
	Forward, Reverse string

	isBuiltin bool
}

// A Param is one parameter of a Signature.
type Param struct {
	Name   string
	Shape  *ir.Shape
	Type   string
	NoDiff bool
}

// A Workspace is where the source will be entered.
type Workspace interface {
	// Text is the source of the user's definition of a name, or "".
	Text(name string) string
	// Signature says how to call f, or is nil if no name means exactly f.
	Signature(f *ir.Func) *Signature
	// Global finds the variable of which g is a leaf. Its shape is nil if it cannot be named.
	Global(g *ir.Global) (name string, shape *ir.Shape, leaf int)
}

// Write gives the pair for f, whose Signature the workspace must know, and all that the pair needs.
func Write(ctx context.Context, f *ir.Func, workspace Workspace, options ad.Options) (string, error) {
	options.Tape, options.AsRules = ad.TapeStack, true // no checkpoints, since a reverse half cannot push
	w := newWriter(ctx, workspace, options, true)
	text, err := w.write(f)
	if fault := (*ir.Error)(nil); errors.As(err, &fault) && len(w.prepared) > 0 {
		// A callee's own pair covers exactly its differentiable parameters, which may be too many or too few here.
		return newWriter(ctx, workspace, options, false).write(f)
	}
	return text, err
}

// A writer holds what the functions of one text share.
type writer struct {
	ctx       context.Context
	workspace Workspace
	options   ad.Options
	// pairsCallees says whether a callee gets a pair even if it could be inlined.
	pairsCallees bool
	root         *Signature
	otherView    string // the help of a refusal
	err          error

	recursive map[*ir.Func]bool
	prepared  map[*ir.Func]*ir.Func
	stubs     map[*ir.Source]*pair
	callables map[*ir.Func]*Signature
	size      int // instructions so far

	reserved    map[string]bool // the names that the text defines or uses, which no variable may hide
	helperNames map[string]string
	items       []func() string // the functions to write; writing one may add more
	helpers     []string
}

func newWriter(ctx context.Context, workspace Workspace, options ad.Options, pairsCallees bool) *writer {
	w := &writer{
		ctx: ctx, workspace: workspace, options: options, pairsCallees: pairsCallees,
		recursive: map[*ir.Func]bool{}, prepared: map[*ir.Func]*ir.Func{}, stubs: map[*ir.Source]*pair{},
		callables: map[*ir.Func]*Signature{}, reserved: map[string]bool{"_": true}, helperNames: map[string]string{},
	}
	for _, word := range syntax.Keywords() {
		w.reserved[word] = true
	}
	return w
}

func (w *writer) write(f *ir.Func) (string, error) {
	w.root = w.workspace.Signature(f)
	w.otherView = ":ir " + w.root.Name + " trim shows it as IR"
	if holds(w.root.Result, ir.EnumForm) {
		w.refuse(f.Span, "it returns an enum, and a reverse half cannot tell which variant its dy should be")
	}
	w.findRecursion(f)
	root := w.newPair(f, w.root)
	if w.pairsCallees && f.Rules == nil && suitsPair(w.root) {
		w.prepared[f] = root.stub()
	}
	w.want(root)
	return w.finish()
}

// finish writes the functions that have been asked for.
func (w *writer) finish() (string, error) {
	var texts []string
	for i := 0; i < len(w.items) && w.err == nil; i++ {
		texts = append(texts, w.items[i]())
	}
	if len(w.helpers) > 0 {
		texts = append(texts, helpersComment+strings.Join(w.helpers, ""))
	}
	return strings.Join(texts, "\n"), w.err
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *writer) refuse(span ir.Span, format string, args ...any) {
	w.fail(&ir.Error{
		Span:    span.Or(ir.Span{}),
		Message: fmt.Sprintf("the derivative of %s cannot be written as source: %s", w.root.Name, fmt.Sprintf(format, args...)),
		Help:    w.otherView,
	})
}

// builtin is how the text names a built-in.
func (w *writer) builtin(name string) string {
	if w.workspace.Text(name) != "" {
		return "f64::" + name
	}
	w.reserved[name] = true
	return name
}

func (w *writer) builtinCall(name string, args ...expr) expr { return apply(w.builtin(name), args...) }

// itemName is a name for a new function, which replaces nothing of the user's but what mayReplace allows.
func (w *writer) itemName(want string, mayReplace func(name, text string) bool) string {
	for n := 1; ; n++ {
		name := want
		if n > 1 {
			name += "_" + strconv.Itoa(n)
		}
		if text := w.workspace.Text(name); !w.reserved[name] && (text == "" || mayReplace(name, text)) {
			w.reserved[name] = true
			return name
		}
	}
}

// removeUnused drops the operations that nothing needs once the checks around a callee's pair are gone.
func removeUnused(f *ir.Func) {
	used := map[*ir.Value]bool{}
	use := func(values []*ir.Value) {
		for _, v := range values {
			used[v] = true
		}
	}
	var sweep func(*ir.Block)
	sweep = func(b *ir.Block) {
		use(b.Yield)
		var kept []*ir.Instr
		for _, in := range slices.Backward(b.Instrs) {
			if in.Blocks == nil && in.Op != ir.OpCall && !in.HasEffect() && len(in.Results) == 1 && !used[in.Result()] {
				continue
			}
			for _, inner := range in.Blocks {
				sweep(inner)
			}
			use(in.Args)
			kept = append(kept, in)
		}
		slices.Reverse(kept)
		b.Instrs = kept
	}
	sweep(f.Body)
}
