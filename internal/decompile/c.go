package decompile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A CProgram is static functions in C99. They call the runtime of package export,
// whose names start with ad_, and count references to arrays as the engines do.
//
// A function takes the run, then its parameters. It returns its result if it has
// exactly one, and otherwise takes a pointer for each.
type CProgram struct {
	Code string
	Main string
	// TakesRun is false if nothing can fail or allocate. No function then takes the run.
	TakesRun bool
	// Consumes marks the parameters of Main whose reference it takes over.
	Consumes []bool
	// Globals are the arrays that it expects in run->globals.
	Globals []*ir.Global
	// FrameValues is the most values in one recursive function, or 0 if there is none.
	FrameValues int
	// Omitted are the places of the prints that were left out.
	Omitted []ir.Span
}

// C writes f, which opt.Final made, and all that it calls. Their names start with prefix and _.
// Taken are the names that the rest of the file uses.
func C(ctx context.Context, f *ir.Func, prefix string, taken *CNames, global func(*ir.Global) ir.Data) (*CProgram, error) {
	w := &cWriter{ctx: ctx, taken: taken, global: global, names: map[*ir.Func]string{}, recursive: map[*ir.Func]bool{}}
	main := w.prepare(f)
	funcs := ir.Reachable(main)
	for _, g := range funcs {
		name := CIdentifier(g.Name)
		if g == main {
			name = "body"
		}
		w.names[g] = taken.Fresh(prefix + "_" + name)
	}
	w.Main, w.Consumes = w.names[main], own.Of(main).Owned
	for _, g := range funcs {
		if own.Of(g).Recursive {
			w.recursive[g], w.FrameValues = true, max(w.FrameValues, len(ir.Names(g)))
		}
	}
	for _, g := range funcs {
		w.spellOutCounts(g)
	}
	if w.err != nil {
		return nil, w.err
	}
	// The first draft finds whether anything needs the run.
	if w.write(funcs); w.usesRun {
		w.TakesRun = true
		w.write(funcs)
	}
	return &w.CProgram, w.err
}

type cWriter struct {
	CProgram
	ctx    context.Context
	err    error
	global func(*ir.Global) ir.Data

	taken     *CNames
	names     map[*ir.Func]string
	recursive map[*ir.Func]bool
	usesRun   bool
}

func (w *cWriter) fail(err error) { w.err = cmp.Or(w.err, err) }

// prepare copies root and its callees without what C leaves out, so that no variable goes unused.
func (w *cWriter) prepare(root *ir.Func) *ir.Func {
	funcs, copies := ir.Reachable(root), map[*ir.Func]*ir.Func{}
	for _, f := range funcs {
		copies[f] = f.Clone()
	}
	for _, f := range funcs {
		ir.Rebuild(copies[f].Body, func(b *ir.Builder, in *ir.Instr) {
			switch {
			case in.Op == ir.OpCall:
				in.Callee = copies[in.Callee]
			case in.Op == ir.OpLoop:
				in.Args[0] = ir.Index(ir.NoBound)
			case in.Op == ir.OpAssert:
				in.Args = in.Args[:min(len(in.Args), 1+strings.Count(in.Text, "{}"))]
			case in.Op == ir.OpGlobal && !in.Global.Type.IsArray():
				in.Op, in.Args = ir.OpCopy, []*ir.Value{{Type: in.Global.Type, Bits: w.global(in.Global).Bits}}
			case in.Op == ir.OpHost:
				w.prepareHost(b, in)
				return
			}
			b.Keep(in)
		})
	}
	for _, f := range funcs {
		opt.RemoveDead(copies[f])
	}
	return copies[root]
}

// The runtime's functions that stand in the code as calls, so that their operands count as used.
var (
	cRetain  = &ir.Func{Name: "ad_retain"}
	cRelease = &ir.Func{Name: "ad_release"}
)

// spellOutCounts puts the plan of package own into f.
func (w *cWriter) spellOutCounts(f *ir.Func) {
	plan := own.Of(f)
	count := func(b *ir.Builder, how *ir.Func, values []*ir.Value) {
		for _, v := range values {
			b.Call(how, v)
		}
	}
	var spellOut func(*ir.Block)
	spellOut = func(block *ir.Block) {
		b, instrs := &ir.Builder{Block: block}, block.Instrs
		block.Instrs = nil
		count(b, cRelease, plan.Entry(block))
		for _, in := range instrs {
			for _, inner := range in.Blocks {
				spellOut(inner)
			}
			retain, release := plan.After(in)
			count(b, cRetain, plan.Before(in))
			b.Keep(in)
			count(b, cRetain, retain)
			count(b, cRelease, release)
		}
		count(b, cRetain, plan.Exit(block))
	}
	spellOut(f.Body)
}

// write puts callees before their callers, and declares the recursive functions ahead.
func (w *cWriter) write(funcs []*ir.Func) {
	var prototypes, definitions []string
	for _, component := range ir.Components(func(f *ir.Func) bool { return w.names[f] == "" }, funcs[0]) {
		for _, f := range component.Funcs {
			head, text := w.function(f)
			if definitions = append(definitions, text); len(component.Funcs) > 1 {
				prototypes = append(prototypes, head+";\n")
			}
		}
	}
	if len(prototypes) > 0 {
		definitions = slices.Insert(definitions, 0, strings.Join(prototypes, ""))
	}
	w.Code = strings.Join(definitions, "\n")
}

func (w *cWriter) function(f *ir.Func) (head, text string) {
	b := &cBody{cWriter: w, magnitudes: map[*ir.Value]int{}}
	b.body = newBody(b, newSurvey(f))
	b.depth++
	var params, outputs []string
	if w.TakesRun {
		params = append(params, "ad_run *run")
	}
	for _, param := range f.Params() {
		x := b.declare(param)
		if params = append(params, CDeclaration(param.Type, x.name)); len(b.uses[param]) == 0 {
			b.line("(void)%s;", x.name)
		}
	}
	returns := "void " + w.names[f]
	if len(f.Results) == 1 {
		returns = CDeclaration(f.Results[0], w.names[f])
	} else {
		for k, t := range f.Results {
			outputs = append(outputs, "*"+b.fresh(fmt.Sprint("out", k)))
			params = append(params, CDeclaration(t, outputs[k]))
		}
	}
	for k, result := range b.statements(f.Body, b.operand) {
		if outputs == nil {
			b.line("return %s;", result.text)
		} else {
			b.line("%s = %s;", outputs[k], result.text)
		}
	}
	if w.TakesRun && !b.mentionsRun {
		b.lines = slices.Insert(b.lines, 0, "    (void)run;")
	}
	head = fmt.Sprintf("static %s(%s)", returns, cmp.Or(strings.Join(params, ", "), "void"))
	return head, fmt.Sprintf("// %s\n%s {\n%s}\n", CComment(f.Name), head, strings.Join(append(b.lines, ""), "\n"))
}
