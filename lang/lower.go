package lang

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A lowerer builds one Func.
type lowerer struct {
	*unit
	flow
	job         *job
	world       *world
	fn          *ir.Func
	b           *ir.Builder
	instance    *instance   // nil for an entry
	owner       *definition // of the closures that it makes
	tape        *ir.Value   // in a half of a rule
	slots       int
	defines     []*definition         // the globals that an entry makes
	onlyAssigns bool                  // the entry is one plain assignment, so nothing runs after it
	borrowed    map[string]*variable  // the globals that it keeps as variables
	windows     map[*ir.Value]window  // by the leaves of their copies
	aliases     map[*variable]*place  // the variables that refer to places
	evaluated   map[syntax.Expr]value // the operands that an assertion has already lowered
}

func newLowerer(j *job, w *world, u *unit, fn *ir.Func) *lowerer {
	l := &lowerer{unit: u, job: j, world: w, fn: fn, b: &ir.Builder{Block: fn.Body, Span: fn.Span}}
	l.bindings, l.aliases, l.evaluated = map[*variable]binding{}, map[*variable]*place{}, map[syntax.Expr]value{}
	l.windows = map[*ir.Value]window{}
	l.skip, l.result = l.flag("left"), l.temporary("result")
	return l
}

func (l *lowerer) lookup(name string) *definition {
	l.instance.dependOn(topic{name: name})
	return l.world.names[name]
}

// at makes span that of the instructions to come, and gives the function that goes back.
func (l *lowerer) at(span ir.Span) func() {
	before := l.b.Span
	l.b.Span = span
	return func() { l.b.Span = before }
}

// functionBody lowers a fn or closure.
func (l *lowerer) functionBody(node syntax.Node, args []value) []value {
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
	outputs := []*variable{l.result}
	for i, p := range params {
		l.checkLengths(p.Type, args[i], p.Span())
		l.bind(p.Pattern, args[i])
		if l.functions[node].t.sig.params[i].refMut {
			outputs = append(outputs, l.declared[p.Pattern.(*syntax.NamePattern)])
		}
	}
	l.whole(func() { l.set(l.result, l.expr(body)) })
	values := mapped(outputs, l.get)
	if values[0].t == nil {
		values[0] = l.unreached(l.functions[node].t.sig.result)
	}
	l.checkLengths(resultType, values[0], lastOf(body).Span())
	return values
}

// unreached is a value for a place that no run gets to.
func (l *lowerer) unreached(t *typ) value {
	switch {
	case t.form == funcForm:
		return l.functionValue(&code{kind: builtinCode, name: "todo"}, t.sig)
	case t.isRecord():
		return assemble(t, mapped(t.parts, l.unreached))
	}
	return undefined(t)
}

func (l *lowerer) expr(x syntax.Expr) value {
	if v, ok := l.evaluated[x]; ok {
		return v
	}
	l.job.step()
	before := l.b.Span
	l.b.Span = x.Span()
	v := l.evaluate(x, l.types[x])
	l.b.Span = before
	return value{v.t.marked(l.types[x]), v.leaves}
}

func (l *lowerer) evaluate(x syntax.Expr, t *typ) value {
	switch x := x.(type) {
	case *syntax.Name:
		return l.name(x)
	case *syntax.Int:
		if t.kind == ir.F32 {
			return value{t, []*ir.Value{ir.FloatConst(ir.F32, float64(float32(x.Value)))}}
		}
		return value{t, []*ir.Value{number(t.kind, x.Value)}}
	case *syntax.Float:
		if t.kind == ir.F32 {
			return value{t, []*ir.Value{ir.FloatConst(ir.F32, float64(x.Value32))}}
		}
		return value{t, []*ir.Value{ir.FloatConst(ir.F64, x.Value)}}
	case *syntax.Bool:
		return leaf(ir.BoolConst(x.Value))
	case *syntax.String:
		if t.form == textForm {
			return value{t: t}
		}
		return l.stringOf(x.Value)
	case *syntax.Tuple:
		return tuple(mapped(x.Elems, l.expr)...)
	case *syntax.Array:
		return l.arrayOfValues(t, mapped(x.Elems, l.expr))
	case *syntax.Repeat:
		elem, n := l.expr(x.Value), l.integer(x.Count)
		return value{t, mapped(elem.stored(), func(v *ir.Value) *ir.Value { return l.fill(n, v) })}
	case *syntax.StructLit:
		return l.structLiteral(x, t)
	case *syntax.Unary:
		return l.unaryOperator(x, t)
	case *syntax.Binary:
		return l.binaryOperator(x, t)
	case *syntax.Macro:
		return l.macro(x, t)
	case *syntax.Cast:
		v := l.expr(x.X)
		if v.t.form == enumForm && t.isInt() {
			v = v.part(0)
		}
		if t.core().form != scalarForm {
			return v
		}
		return l.converted(v, t.core().kind)
	case *syntax.Range:
		return l.collect(x, t)
	case *syntax.Call:
		if l.isSequence(x) {
			return l.collect(x, t)
		}
		return l.call(x, t)
	case *syntax.Index, *syntax.Field:
		return l.load(l.place(x))
	case *syntax.Closure:
		return l.functionValue(&code{kind: closureCode, name: anonymous, unit: l.unit, node: x}, t.sig, mapped(l.functions[x].captures, l.current)...)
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
func (l *lowerer) integer(x syntax.Expr) *ir.Value { return l.convert(l.expr(x).only(), ir.I64) }

func (l *lowerer) convert(v *ir.Value, k ir.Kind) *ir.Value {
	switch from := v.Type.Kind; {
	case from == k:
		return v
	case v.IsConst() && from.IsInt() && k != ir.F32:
		return number(k, v.Int())
	case v.IsConst() && from.IsFloat() && k.IsFloat():
		return ir.FloatConst(k, v.Float())
	}
	return l.b.Value(ir.OpCast, k.Type(), v)
}

func (l *lowerer) name(x *syntax.Name) value {
	t := l.types[x]
	if a := l.applications[x]; a != nil && a.def.fn.Const {
		return l.apply(l.functionOf(a), nil)[0]
	} else if a != nil {
		return l.functionOf(a)
	}
	if _, ok := l.constructors[x]; ok && t.form == funcForm {
		return l.functionValue(&code{kind: constructorCode, name: x.Name}, t.sig)
	} else if ok {
		return construct(t, x.Name, nil)
	}
	if v := l.variableOf(x); v != nil && v.item != nil {
		defer l.at(v.item.Span())()
		return l.functionValue(&code{kind: closureCode, name: v.name, unit: l.unit, node: v.item}, t.sig)
	} else if v != nil {
		return l.current(v)
	}
	switch b := l.builtinNamed(x); {
	case b == nil:
		return l.definedValue(x.Name, t)
	case b.constant != nil:
		return leaf(b.constant(t.kind))
	default:
		return l.functionValue(&code{kind: builtinCode, name: b.name}, t.sig)
	}
}

func (l *lowerer) variableOf(x *syntax.Name) *variable {
	if v := l.locals[x]; v != nil || l.builtins[x] != nil {
		return v
	}
	return l.borrowed[x.Name]
}

// builtinNamed is the built-in that x means. A stored closure is not checked
// again, so a name that it took for a built-in may have been defined since.
func (l *lowerer) builtinNamed(x *syntax.Name) *builtin {
	b := l.builtins[x]
	if _, fixed := l.fixed[x]; b != nil && x.Qualifier == "" && !fixed && x.Span().IsUsers() {
		if def := l.lookup(x.Name); def != nil && (b.constant != nil || def.isCallable()) {
			return nil
		}
	}
	return b
}

// definedValue is the function or global of a name, which was checked as a want.
func (l *lowerer) definedValue(name string, want *typ) value {
	def, t := l.defined(name, want)
	if def.kind == FunctionKind {
		return l.functionValue(&code{kind: namedCode, name: name}, t.sig)
	}
	return value{t, mapped(def.globals, l.readGlobal)}
}

func (l *lowerer) defined(name string, want *typ) (*definition, *typ) {
	def := l.lookup(name)
	if def == nil {
		fail(l.b.Span, "define it again", "%s is no longer defined", name)
	}
	t := def.t
	if def.kind != GlobalKind || t.laidOut().nesting > 0 {
		l.withTypes(func(c *checker) {
			if def.kind == FunctionKind {
				t = c.appliedLike(def, want, nil).t
			} else {
				t = c.definedType(def, l.b.Span)
			}
		})
	}
	if !sameType(t, want) {
		fail(l.b.Span, "define the closure again", "this closure no longer fits %s, which was %s and is now %s", name, want, t)
	}
	return def, t
}

// withTypes lets work resolve types, and depends on the names that it uses.
func (l *lowerer) withTypes(work func(*checker)) {
	c := &checker{job: l.job, world: l.world, uses: set[string]{}, namedTypes: map[*definition]*typ{}}
	work(c)
	for used := range c.uses {
		l.lookup(used)
	}
}

func (l *lowerer) readGlobal(g *ir.Global) *ir.Value {
	v := l.b.Value(ir.OpGlobal, g.Type)
	v.Def.Global, v.Name = g, g.Name
	return v
}

func (l *lowerer) writeGlobal(g *ir.Global, v *ir.Value) {
	l.b.Emit(ir.OpSetGlobal, []*ir.Value{v}).Global = g
}

func (l *lowerer) structLiteral(x *syntax.StructLit, whole *typ) value {
	t := whole
	if k := variantIndex(whole, x.Name.Name); k >= 0 {
		t = whole.parts[k]
	}
	parts := make([]value, len(t.parts))
	for _, field := range x.Fields {
		parts[fieldIndex(t, field.Name.Name, field.Span())] = l.expr(field.Value)
	}
	if x.Base != nil {
		for i, part := range l.expr(x.Base).parts() {
			if parts[i].t == nil {
				parts[i] = part
			}
		}
	}
	for i, field := range l.records[x].Fields {
		l.checkLengths(field.Type, parts[i], x.Span())
	}
	return construct(whole, x.Name.Name, parts)
}
