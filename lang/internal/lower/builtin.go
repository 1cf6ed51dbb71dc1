package lower

import (
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/prelude"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// CallBuiltin lowers a call of a built-in.
func (l *Lowerer) CallBuiltin(b *program.Builtin, args []Value, result *typing.Type) Value {
	if v, ruled := l.withUsersRules(b, args, result); ruled {
		return v
	}
	return l.job.library.Emit(l, b, args, nil, result)
}

// Converted is a number, or an array of them, as another kind.
func (l *Lowerer) Converted(v Value, kind ir.Kind) Value {
	switch t := typing.LeafType(ir.Type{Kind: kind, Rank: v.Type.Rank()}); {
	case typing.Same(v.Type, t):
		return v
	case t.Form == typing.ScalarForm:
		return Leaf(l.Convert(v.Only(), kind))
	default:
		return l.Helper("convert", t, []Value{v}, func(l *Lowerer, args []Value) Value {
			return l.Tabulate(l.Length(args[0]), t.Elem(), func(i *ir.Value) Value { return l.Converted(l.Element(args[0], i), kind) })
		})
	}
}

func (l *Lowerer) Host(name string, effect ir.HostEffect, args []Value, result *typing.Type) Value {
	var leaves []*ir.Value
	for _, arg := range args {
		leaves = append(leaves, typing.Shown(arg.Type, arg.Leaves)...)
	}
	in := l.B.Emit(ir.OpHost, leaves, result.Leaves()...)
	in.Host = &ir.Host{Name: name, Args: lists.Map(TypesOf(args), (*typing.Type).Shape), Effect: effect}
	return Value{result, in.Results}
}

// namedSeries lowers an argument of a plot. An array that is written as a plain name keeps that name in its type.
func (l *Lowerer) namedSeries(x syntax.Expr) Value {
	v := l.Expr(x)
	if name, isName := x.(*syntax.Name); isName && v.Type.Form == typing.ArrayForm {
		v = l.Converted(v, ir.F64)
		v.Type = &typing.Type{Form: typing.ArrayForm, Parts: v.Type.Parts, Name: name.Name}
	}
	return v
}

func (l *Lowerer) callWithOptions(b *program.Builtin, x *syntax.Call, t *typing.Type) Value {
	argument := l.Expr
	if b.NamesArrays {
		argument = l.namedSeries
	}
	args, options := lists.Map(x.Args, argument), map[string]Value{}
	for _, arg := range x.Named {
		options[arg.Name.Name] = l.Expr(arg.Value)
	}
	return l.job.library.Emit(l, b, args, options, t)
}

// LibraryFunc lowers a function of the prelude, with kind for its Float or Number.
func (l *Lowerer) LibraryFunc(name string, kind ir.Kind) *program.Instance {
	w, key := l.World.PreludeWorld(), name+" "+kind.String()
	if inst := w.Instances[key]; inst != nil {
		return inst
	}
	def := program.Prelude().Function(name)
	c := check.NewChecker(l.job.Job, w)
	c.Generic = typing.ScalarOf(kind)
	c.Item(def.Func)
	sig := c.Frames[def.Func].Type.Sig
	return l.instantiate(w, blueprint{
		key: key, name: name, span: def.Span, unit: c.Unit, sig: sig, args: sig.Types(),
		body: func(l *Lowerer, _ Value, args []Value) []Value {
			if kind.IsFloat() {
				l.attachRules(name, program.Prelude().Rules(name), sig, sig.Types())
				l.attachRecurrence(name, sig)
			}
			return l.functionBody(def.Func, args)
		},
	})
}

// LibraryCall calls a function of the prelude. An i32 will do for its i64.
func (l *Lowerer) LibraryCall(name string, kind ir.Kind, args ...Value) Value {
	inst := l.LibraryFunc(name, kind)
	leaves := LeavesOf(args)
	for i, p := range inst.Func.Params() {
		leaves[i] = l.Convert(leaves[i], p.Type.Kind)
	}
	return Value{inst.Result, l.B.Call(inst.Func, leaves...).Results}
}

// Helper calls a library function that is generated for the types at hand.
func (l *Lowerer) Helper(name string, result *typing.Type, args []Value, body func(*Lowerer, []Value) Value) Value {
	sig := typing.FuncType(result, TypesOf(args)...).Sig
	for i := range sig.Params {
		sig.Params[i].Name = string(rune('a' + i%26))
	}
	inst := l.instantiate(l.World.PreludeWorld(), blueprint{
		key: "helper " + name + typing.Keys(append(TypesOf(args), result)), name: name, span: prelude.Span(), sig: sig, args: TypesOf(args),
		body: func(l *Lowerer, _ Value, args []Value) []Value { return []Value{body(l, args)} },
	})
	return Value{result, l.B.Call(inst.Func, LeavesOf(args)...).Results}
}
