// Package lower turns a checked tree into IR. The IR has only scalars and arrays, so
// everything else is taken apart here: a [Value] is a list of leaves, a jump is a
// flag (flow.go), a match is a chain of ifs (pattern.go), and a chain of iterators
// is one loop (sequence.go).
package lower

import (
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Lowerer builds one Func.
type Lowerer struct {
	*program.Unit
	flow
	job         *Job
	World       *program.World
	Func        *ir.Func
	B           *ir.Builder
	Instance    *program.Instance   // nil for an entry
	owner       *program.Definition // of the closures that it makes
	Tape        *ir.Value           // in a half of a rule
	Slots       int
	Defines     []*program.Definition                // the globals that an entry makes
	OnlyAssigns bool                                 // the entry is one plain assignment, so nothing runs after it
	borrowed    map[string]*program.Variable         // the globals that it keeps as variables
	windows     map[*ir.Value]window                 // by the leaves of their copies
	referents   map[*typing.Type]*Place              // where a value lies, by a copy of its type that only it has
	chosen      map[*syntax.OrPattern]syntax.Pattern // the one choice that is being tried with a guard
	aliases     map[*program.Variable]*Place         // the variables that refer to places
	evaluated   map[syntax.Expr]Value                // the operands that an assertion has already lowered
}

func NewLowerer(j *Job, w *program.World, u *program.Unit, fn *ir.Func) *Lowerer {
	l := &Lowerer{Unit: u, job: j, World: w, Func: fn, B: &ir.Builder{Block: fn.Body, Span: fn.Span}}
	l.bindings, l.aliases, l.evaluated = map[*program.Variable]binding{}, map[*program.Variable]*Place{}, map[syntax.Expr]Value{}
	l.chosen = map[*syntax.OrPattern]syntax.Pattern{}
	l.windows, l.referents = map[*ir.Value]window{}, map[*typing.Type]*Place{}
	l.skip, l.Result = l.flag("left"), l.temporary("result")
	return l
}

func (l *Lowerer) lookup(name string) *program.Definition {
	l.Instance.DependOn(program.Topic{Name: name})
	return l.World.Names[name]
}

// at makes span that of the instructions to come, and gives the function that goes back.
func (l *Lowerer) at(span ir.Span) func() {
	before := l.B.Span
	l.B.Span = span
	return func() { l.B.Span = before }
}

// functionBody lowers a fn or closure.
func (l *Lowerer) functionBody(node syntax.Node, args []Value) []Value {
	var params []*syntax.Param
	var resultType syntax.Type
	var body syntax.Expr
	switch node := node.(type) {
	case *syntax.Func:
		if node.Imported != nil {
			return l.importedBody(node, node.Imported, args)
		}
		params, resultType, body = node.Params, node.Result, node.Body
	case *syntax.Closure:
		params, resultType, body = node.Params, node.Result, node.Body
	}
	outputs := []*program.Variable{l.Result}
	for i, p := range params {
		l.checkLengths(p.Type, args[i], p.Span())
		l.bind(p.Pattern, args[i])
		if l.Frames[node].Type.Sig.Params[i].RefMut {
			outputs = append(outputs, l.Declared[p.Pattern.(*syntax.NamePattern)])
		}
	}
	l.Whole(func() { l.Set(l.Result, l.Expr(body)) })
	values := lists.Map(outputs, l.Get)
	if values[0].Type == nil {
		values[0] = l.Unreached(l.Frames[node].Type.Sig.Result)
	}
	l.checkLengths(resultType, values[0], check.LastOf(body).Span())
	return values
}

// Unreached is a value for a place that no run gets to.
func (l *Lowerer) Unreached(t *typing.Type) Value {
	switch {
	case t.Form == typing.FuncForm:
		return l.FunctionValue(&program.Code{Kind: program.BuiltinCode, Name: "todo"}, t.Sig)
	case t.IsRecord():
		return Assemble(t, lists.Map(t.Parts, l.Unreached))
	}
	return Undefined(t)
}

// Expr emits the code of an expression, and gives its value.
func (l *Lowerer) Expr(x syntax.Expr) Value {
	if v, ok := l.evaluated[x]; ok {
		return v
	}
	l.job.Step()
	before := l.B.Span
	l.B.Span = x.Span()
	v := l.evaluate(x, l.Types[x])
	l.B.Span = before
	return Value{v.Type.Marked(l.Types[x]), v.Leaves}
}

func (l *Lowerer) evaluate(x syntax.Expr, t *typing.Type) Value {
	switch x := x.(type) {
	case *syntax.Name:
		return l.name(x)
	case *syntax.Int:
		if t.Kind == ir.F32 {
			return Value{t, []*ir.Value{ir.FloatConst(ir.F32, float64(float32(x.Value)))}}
		}
		return Value{t, []*ir.Value{number(t.Kind, x.Value)}}
	case *syntax.Float:
		if t.Kind == ir.F32 {
			return Value{t, []*ir.Value{ir.FloatConst(ir.F32, float64(x.Value32))}}
		}
		return Value{t, []*ir.Value{ir.FloatConst(ir.F64, x.Value)}}
	case *syntax.Bool:
		return Leaf(ir.BoolConst(x.Value))
	case *syntax.Unset:
		return Value{t, lists.Map(t.Leaves(), ir.Zero)}
	case *syntax.String:
		if t.Form == typing.TextForm {
			return Value{Type: t}
		}
		return l.stringOf(x.Value)
	case *syntax.Tuple:
		return Tuple(lists.Map(x.Elems, l.Expr)...)
	case *syntax.Array:
		return l.ArrayOfValues(t, lists.Map(x.Elems, l.Expr))
	case *syntax.Repeat:
		elem, n := l.Expr(x.Value), l.integer(x.Count)
		return Value{t, lists.Map(elem.stored(), func(v *ir.Value) *ir.Value { return l.Fill(n, v) })}
	case *syntax.StructLit:
		return l.structLiteral(x, t)
	case *syntax.Unary:
		return l.unaryOperator(x, t)
	case *syntax.Binary:
		return l.binaryOperator(x, t)
	case *syntax.Macro:
		return l.macro(x, t)
	case *syntax.Cast:
		v := l.Expr(x.X)
		if v.Type.Form == typing.EnumForm && t.IsInt() {
			v = v.Part(0)
		}
		if t.Core().Form != typing.ScalarForm {
			return v
		}
		return l.Converted(v, t.Core().Kind)
	case *syntax.Range:
		return l.collect(x, t)
	case *syntax.Call:
		if l.IsSequence(x) {
			return l.collect(x, t)
		}
		return l.call(x, t)
	case *syntax.Index, *syntax.Field:
		return l.load(l.place(x))
	case *syntax.Closure:
		return l.FunctionValue(&program.Code{Kind: program.ClosureCode, Name: program.Anonymous, Unit: l.Unit, Node: x}, t.Sig, lists.Map(l.Frames[x].Captures, l.current)...)
	}
	return l.control(x)
}

func number(k ir.Kind, n int64) *ir.Value {
	if k.IsFloat() {
		return ir.FloatConst(k, float64(n))
	}
	return ir.IntConst(k, n)
}

// integer lowers an index, a bound or a count to an i64.
func (l *Lowerer) integer(x syntax.Expr) *ir.Value { return l.Convert(l.Expr(x).Only(), ir.I64) }

// Convert is a scalar as another kind.
func (l *Lowerer) Convert(v *ir.Value, k ir.Kind) *ir.Value {
	switch from := v.Type.Kind; {
	case from == k:
		return v
	case v.IsConst() && from.IsInt() && k != ir.F32:
		return number(k, v.Int())
	case v.IsConst() && from.IsFloat() && k.IsFloat():
		return ir.FloatConst(k, v.Float())
	}
	return l.B.Value(ir.OpCast, k.Type(), v)
}

func (l *Lowerer) name(x *syntax.Name) Value {
	t := l.Types[x]
	if a := l.Applications[x]; a != nil && a.Def.Func.Const {
		return l.Apply(l.functionOf(a), nil)[0]
	} else if a != nil {
		return l.functionOf(a)
	}
	if _, ok := l.Constructors[x]; ok && t.Form == typing.FuncForm {
		return l.FunctionValue(&program.Code{Kind: program.ConstructorCode, Name: x.Name}, t.Sig)
	} else if ok {
		return construct(t, x.Name, nil)
	}
	if v := l.variableOf(x); v != nil && v.Item != nil {
		defer l.at(v.Item.Span())()
		return l.FunctionValue(&program.Code{Kind: program.ClosureCode, Name: v.Name, Unit: l.Unit, Node: v.Item}, t.Sig)
	} else if v != nil {
		return l.current(v)
	}
	switch b := l.builtinNamed(x); {
	case b == nil:
		return l.definedValue(x.Name, t)
	case b.Constant != nil:
		return Leaf(b.Constant(t.Kind))
	default:
		return l.FunctionValue(&program.Code{Kind: program.BuiltinCode, Name: b.Name}, t.Sig)
	}
}

func (l *Lowerer) variableOf(x *syntax.Name) *program.Variable {
	if v := l.Locals[x]; v != nil || l.Builtins[x] != nil {
		return v
	}
	return l.borrowed[x.Name]
}

// builtinNamed is the built-in that x means. A stored closure is not checked
// again, so a name that it took for a built-in may have been defined since.
func (l *Lowerer) builtinNamed(x *syntax.Name) *program.Builtin {
	b := l.Builtins[x]
	if _, fixed := l.Fixed[x]; b != nil && x.Qualifier == "" && !fixed && x.Span().IsUsers() {
		if def := l.lookup(x.Name); def != nil && (b.Constant != nil || def.IsCallable()) {
			return nil
		}
	}
	return b
}

// definedValue is the function or global of a name, which was checked as a want.
func (l *Lowerer) definedValue(name string, want *typing.Type) Value {
	def, t := l.defined(name, want)
	if def.Kind == program.FunctionKind {
		return l.FunctionValue(&program.Code{Kind: program.NamedCode, Name: name}, t.Sig)
	}
	return Value{t, lists.Map(def.Globals, l.readGlobal)}
}

func (l *Lowerer) defined(name string, want *typing.Type) (*program.Definition, *typing.Type) {
	def := l.lookup(name)
	if def == nil {
		fault.At(l.B.Span, "define it again", "%s is no longer defined", name)
	}
	t := def.Type
	if def.Kind != program.GlobalKind || t.LaidOut().Nesting > 0 {
		l.withTypes(func(c *check.Checker) {
			if def.Kind == program.FunctionKind {
				t = c.AppliedLike(def, want, nil).Type
			} else {
				t = c.DefinedType(def, l.B.Span)
			}
		})
	}
	if !typing.Same(t, want) {
		fault.At(l.B.Span, "define the closure again", "this closure no longer fits %s, which was %s and is now %s", name, want, t)
	}
	return def, t
}

// withTypes lets work resolve types, and depends on the names that it uses.
func (l *Lowerer) withTypes(work func(*check.Checker)) {
	c := check.NewTypeChecker(l.job.Job, l.World)
	work(c)
	for used := range c.Uses {
		l.lookup(used)
	}
}

func (l *Lowerer) readGlobal(g *ir.Global) *ir.Value {
	v := l.B.Value(ir.OpGlobal, g.Type)
	v.Def.Global, v.Name = g, g.Name
	return v
}

func (l *Lowerer) writeGlobal(g *ir.Global, v *ir.Value) {
	l.B.Emit(ir.OpSetGlobal, []*ir.Value{v}).Global = g
}

func (l *Lowerer) structLiteral(x *syntax.StructLit, whole *typing.Type) Value {
	t := whole
	if k := typing.VariantIndex(whole, x.Name.Name); k >= 0 {
		t = whole.Parts[k]
	}
	parts := make([]Value, len(t.Parts))
	for _, field := range x.Fields {
		parts[check.FieldIndex(t, field.Name.Name, field.Span())] = l.Expr(field.Value)
	}
	if x.Base != nil {
		for i, part := range l.Expr(x.Base).Parts() {
			if parts[i].Type == nil {
				parts[i] = part
			}
		}
	}
	for i, field := range l.Records[x].Fields {
		l.checkLengths(field.Type, parts[i], x.Span())
	}
	return construct(whole, x.Name.Name, parts)
}
