package decompile

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// builtinArities has the built-ins that are called by name when each argument is one leaf.
// Any other is written out.
var builtinArities = map[string]int{
	"sigmoid": 1, "softplus": 1, "relu": 1, "sign": 1, "clamp": 3, "ln": 1, "powf": 2, "powi": 2, "is_nan": 1,
	"ones": 1, "eye": 1, "linspace": 3, "concat": 2, "sum": 1, "prod": 1, "mean": 1, "minimum": 1, "maximum": 1,
	"argmax": 1, "dot": 2, "norm": 1, "logsumexp": 1, "softmax": 1, "transpose": 1, "outer": 2, "matvec": 2,
	"matmul": 2, "solve": 2, "det": 1, "cholesky": 1, "inv": 1, "logdet": 1, "solve_lower": 2, "solve_upper": 2,
	"variance": 1, "digamma": 1, "argmin": 1, "argsort": 1, "sort": 1, "cumsum": 1,
}

func (w *writer) builtinSignature(f *ir.Func) *Signature {
	arity := builtinArities[f.Name]
	for m := range ir.Maths() {
		if m != ir.Polygamma && m.String() == f.Name {
			arity = m.Arity()
		}
	}
	if arity == 0 || arity != len(f.Params()) || len(f.Results) != 1 {
		return nil
	}
	params := lists.Map(f.Params(), func(v *ir.Value) Param { return Param{Shape: shapeOf(v.Type)} })
	return &Signature{Name: w.builtin(f.Name), Params: params, Result: shapeOf(f.Results[0]), isBuiltin: true}
}

// leafOf is how to write the leaves of a value of this shape. Packing may repeat
// a leaf, and then none can be a temporary that waits.
func (b *sourceBody) leafOf(s *ir.Shape) func(*ir.Value) expr {
	if !isRebuilt(s) {
		return b.operand
	}
	return func(v *ir.Value) expr {
		b.flush()
		return b.typed(v)
	}
}

func (b *sourceBody) call(in *ir.Instr) {
	sig := b.callables[in.Callee]
	all := &ir.Shape{Form: ir.TupleForm, Parts: lists.Map(sig.Params, func(p Param) *ir.Shape { return p.Shape })}
	leaf := b.leafOf(all)
	if sig.isBuiltin && !slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return !v.IsConst() && v.Type.HasFloats() }) {
		leaf = b.typed
	}
	b.results(in, apply(sig.Name, b.packAll(lists.Map(in.Args, leaf), all.Parts)...), sig.Result, sig.isBuiltin)
}

// results gives the results of in the leaves of e.
func (b *sourceBody) results(in *ir.Instr, e expr, s *ir.Shape, isPure bool) {
	switch {
	case !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return len(b.uses[v]) > 0 }):
		b.effect(e)
		return
	case isLeaf(s):
		b.define(in, e, isPure)
		return
	}
	b.flush()
	if s.Form == ir.TupleForm && len(s.Parts) > 1 && !slices.ContainsFunc(s.Parts, func(part *ir.Shape) bool { return !isLeaf(part) }) {
		b.line("let %s = %s;", b.patterns(in.Results), e.text)
		b.note(in)
		return
	}
	name := b.fresh("result")
	b.line("let %s = %s;", name, e.text)
	b.note(in)
	b.takeApart(atom(name), s, in.Results)
}

// patterns declares the values that are used.
func (b *sourceBody) patterns(values []*ir.Value) string {
	return tuple(lists.Map(values, func(v *ir.Value) expr {
		if len(b.uses[v]) == 0 {
			return atom("_")
		}
		return atom(b.pattern(b.declare(v)))
	})).text
}

// A whole is a value that was taken apart. If its leaves are packed again as they were, it stands for them.
type whole struct {
	expr
	typeText, leaves string
}

// takeApart gives each of leaves its part of e. A field is read where it is used.
func (b *sourceBody) takeApart(e expr, s *ir.Shape, leaves []*ir.Value) {
	parts := b.unpack(e, s)
	if len(parts) > 0 && !isRebuilt(s) {
		b.wholes[parts[0].text] = whole{e, typeText(s), list(parts)}
	}
	for i, part := range parts {
		switch v := leaves[i]; {
		case len(b.uses[v]) == 0:
		case part.level < atomLevel || v.Type.IsArray() && isRebuilt(s):
			b.let(b.declare(v), part)
		default:
			b.declareConstant(v, part.text)
		}
	}
}

// sourceHosts are the host calls that are written as a call of their name, with their arguments as they are.
var sourceHosts = strings.Fields("print zeros_like rand randn randint permutation eigh qr svd lines split parse_f64 read_text read_image args")

// sourceMacros are those that were macros.
var sourceMacros = map[string]string{"println": "println!", "print_text": "print!", "eprintln": "eprintln!", "format": "format!"}

func (b *sourceBody) host(in *ir.Instr) {
	b.flush()
	name, args := in.Host.Name, b.packAll(lists.Map(in.Args, b.typed), in.Host.Args)
	result := shapeOfAll(lists.Map(ir.TypesOf(in.Results), shapeOf))
	if len(in.Results) == 1 && in.Result().Type.Kind == ir.I32 && name != "zeros_like" { // only text is made of these
		result = textShapeOf(in.Result().Type)
	}
	switch {
	case sourceMacros[name] != "":
		b.results(in, apply(sourceMacros[name], macroArguments(in.Host.Args[0].Name, args)...), result, false)
	case name == "panic": // after its headline; unlike panic!, this leaves what follows reachable
		b.effect(apply("assert!", slices.Insert(macroArguments(in.Host.Args[1].Name, args[1:]), 0, atom("false"))...))
	case name == "assert_close": // without the pairs of a label and a value that follow
		b.effect(b.builtinCall(name, args[:2+len(args)%2]...))
	case name == "read_csv":
		options := []expr{atom("skip = " + args[1].text), atom("missing = " + args[2].text)}
		options = slices.DeleteFunc(options, func(e expr) bool { return e.text == "skip = 0" || e.text == `missing = ""` })
		b.results(in, b.builtinCall(name, slices.Concat(args[:1], args[3:], options)...), result, false)
	case slices.Contains(sourceHosts, name):
		b.results(in, b.builtinCall(name, args...), result, false)
	case len(in.Results) == 0:
		b.line("// The call of %s is left out.", name)
	default:
		b.refuse(in.Span, "it calls %s", name)
		b.results(in, atom("?"), result, false)
	}
}

func textShapeOf(t ir.Type) *ir.Shape {
	if t.Rank > 1 {
		return &ir.Shape{Form: ir.ArrayForm, Parts: []*ir.Shape{textShapeOf(t.At(1))}}
	}
	return &ir.Shape{Form: ir.StringForm, Parts: []*ir.Shape{shapeOf(t.At(1))}}
}

// macroArguments are a template and the values that it shows, with name = value for those that it names.
func macroArguments(template string, args []expr) []expr {
	parsed, _ := format.ParseTemplate(template) // the checker has read it
	for i, name := range parsed.Names {
		arg := &args[1+parsed.Positional+i]
		arg.text = name + " = " + arg.text
	}
	return args[:1+parsed.Positional+len(parsed.Names)]
}

func (b *sourceBody) global(in *ir.Instr) {
	if value := in.Global.Constant; value != nil {
		b.define(in, b.literal(*value), true)
		return
	}
	name, shape, leaf := b.workspace.Global(in.Global)
	if shape == nil {
		b.refuse(in.Span, "it reads %s, which a stored function has captured", in.Global.Name)
		b.declareConstant(in.Result(), "?")
		return
	}
	b.reserved[name] = true
	if e := b.unpack(atom(name), shape)[leaf]; isRebuilt(shape) {
		b.define(in, e, true)
	} else {
		b.declareConstant(in.Result(), e.text)
	}
}

// literal writes a global of imported code, which has no name here.
func (w *writer) literal(d ir.Data) expr {
	if d.Len() == 0 {
		return w.constant(&ir.Value{Type: d.Type, Bits: d.Bits}, true)
	}
	elements := make([]expr, d.Len())
	for i := range elements {
		elements[i] = w.literal(d.At(i))
	}
	return atom("[" + list(elements) + "]")
}
