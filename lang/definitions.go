package lang

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A Kind is what a name stands for.
type Kind uint8

// The kinds of definition.
const (
	FunctionKind Kind = iota
	StructKind        // any type: a struct, an enum or an alias
	GlobalKind
)

// A Definition describes a function, struct or global.
type Definition struct {
	Name      string
	Kind      Kind
	Doc       string
	Span      ir.Span   // the whole item with its attributes, or the let
	Signature string    // "fn f(x: f64) -> f64", "struct P { x: f64 }", "let mut a: [f64]"
	Fields    []string  // of a struct, or of a global that holds one
	Variants  []string  // of an enum
	Method    string    // what a method is called, without its type
	MethodOf  string    // that type's name
	Source    string    // of a method: an impl that holds only it
	RuleFor   string    // the function that this one is a rule in force for
	Shadowed  bool      // a rule in force whose name has since been given to something else
	Broken    *ir.Error // why a function no longer fits what it uses

	Shape   *ir.Shape    // of a global
	Globals []*ir.Global // the leaves of Shape
}

// Definitions lists what is defined, in the order of entry. It leaves out _.
func (w *Workspace) Definitions() []Definition {
	all := set[*definition]{}
	for name := range w.world.names {
		if def := w.standing(name); def != nil && name != "_" {
			all[def] = struct{}{}
		}
	}
	for _, rules := range w.world.rules {
		for _, r := range rules {
			all[r.def] = struct{}{}
		}
	}
	return mapped(inEntryOrder(slices.Collect(maps.Keys(all))), w.describe)
}

// Lookup describes one name of the user's.
func (w *Workspace) Lookup(name string) (Definition, bool) {
	if def := w.world.names[name]; def != nil {
		return w.describe(def), true
	}
	return Definition{}, false
}

func (w *Workspace) describe(def *definition) Definition {
	d := Definition{
		Name: def.name, Kind: def.kind, Doc: def.doc, Span: def.span, RuleFor: w.ruleTarget(def),
		Shadowed: def.serial > 0 && w.standing(def.name) != def, Broken: w.misfit(context.Background(), def),
	}
	switch def.kind {
	case FunctionKind:
		params := mapped(def.fn.Params, func(p *syntax.Param) string { return oneLine(p) })
		d.Signature = fmt.Sprintf("fn %s%s(%s)", def.title(), typeParamText(def.fn), strings.Join(params, ", "))
		if def.impl != nil {
			d.Method, d.MethodOf, d.Source = def.fn.Name.Name, def.owner(), def.source()
		}
		if def.fn.Result != nil {
			d.Signature += " -> " + oneLine(def.fn.Result)
		}
	case StructKind:
		describeType(def, &d)
	default:
		t := w.currentType(def)
		d.Signature = fmt.Sprintf("%s: %s", letText(def), t)
		d.Fields, d.Shape, d.Globals = t.fields, t.shape(), shown(t, def.globals)
	}
	return d
}

func oneLine(x syntax.Node) string { return strings.Join(strings.Fields(x.Span().Text()), " ") }

func typeParamText(fn *syntax.Func) string {
	return angled(slices.DeleteFunc(slices.Clone(fn.TypeParams), func(p *syntax.TypeParam) bool {
		return len(fn.Params) > 0 && p.Span().Start > fn.Params[0].Span().Start
	}))
}

func angled(params []*syntax.TypeParam) string {
	if len(params) == 0 {
		return ""
	}
	return "<" + strings.Join(mapped(params, func(p *syntax.TypeParam) string { return p.Name }), ", ") + ">"
}

// describeType writes a type on one line, and lists its fields or variants.
func describeType(def *definition, d *Definition) {
	fields := func(s *syntax.Struct) string {
		list := strings.Join(mapped(s.Fields, func(f *syntax.FieldDecl) string { return oneLine(f) }), ", ")
		switch {
		case !s.Positional:
			return " { " + list + " }"
		case list == "":
			return ""
		}
		return "(" + list + ")"
	}
	name := def.name + angled(def.declaredParams())
	switch item := def.record.(type) {
	case *syntax.Struct:
		d.Signature, d.Fields = "struct "+name+fields(item), mapped(item.Fields, func(f *syntax.FieldDecl) string { return f.Name.Name })
	case *syntax.Enum:
		variants := mapped(item.Variants, func(v *syntax.Struct) string { return v.Name.Name + fields(v) })
		d.Signature = "enum " + name + " { " + strings.Join(variants, ", ") + " }"
		d.Variants = mapped(item.Variants, func(v *syntax.Struct) string { return v.Name.Name })
	case *syntax.Alias:
		d.Signature = "type " + name + " = " + oneLine(item.Type)
	}
}

// currentType is the type of a global under the present names or, if it no longer fits them, as it was stored.
func (w *Workspace) currentType(def *definition) *typ {
	t := def.t
	_ = run(context.Background(), func(j *job) { t = newChecker(j, w.world).definedType(def, def.span) }) // misfit reports it
	return t
}

func letText(def *definition) string {
	if def.constant {
		return "const " + def.name
	} else if def.mutable {
		return "let mut " + def.name
	}
	return "let " + def.name
}

// ruleTarget names the function for which def is a rule in force, if any.
func (w *Workspace) ruleTarget(def *definition) string {
	if def.kind != FunctionKind {
		return ""
	}
	for _, attr := range ruleAttrs(def.fn) {
		name := targetOf(attr).Name
		rules := slices.Concat(w.world.rules[topic{def: w.standing(name)}], w.world.rules[topic{name: canonical(name)}])
		if slices.ContainsFunc(rules, func(r rule) bool { return r.def == def }) {
			return name
		}
	}
	return ""
}

// Methods lists the methods and associated functions that are built in for a type:
// "Vec", "Option", "String" or "f64". For "" it lists those of every type.
func Methods(owner string) (names []string) {
	_ = run(context.Background(), func(j *job) { // nothing in the library can fail
		c := newChecker(j, newWorld(nil))
		t := c.fresh(anything)
		if owner != "" && fault(func() { t = c.ownerOf(&syntax.Name{Qualifier: owner}) }) != nil {
			return
		}
		names = mapped(c.methodsOf(t), (*definition).title)
		if owner == "" {
			names = append(names, stageNames()...)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// A Rule is the source of one derivative rule.
type Rule struct {
	Attribute string // "jvp", "vjp", "forward" or "reverse"
	Name      string
	Span      ir.Span // in the prelude, for a built-in's own
}

// Rules lists the rules in force for a function or built-in.
func (w *Workspace) Rules(name string) []Rule {
	var rules []rule
	if def := w.world.names[name]; def != nil {
		rules = w.world.rules[topic{def: def}]
	} else {
		rules = w.world.rules[topic{name: canonical(name)}]
		if !slices.ContainsFunc(rules, func(r rule) bool { return r.attribute == "jvp" }) {
			rules = slices.Concat(parsedPrelude().rules[canonical(name)], rules)
		}
	}
	return mapped(rules, func(r rule) Rule { return Rule{r.attribute, r.def.name, r.def.span} })
}

// Restore is a let that makes the global again, given the text of its data. It
// fails with the reason if there is none, as for a stored back.
func (w *Workspace) Restore(name string, text func(*ir.Shape, []*ir.Global) string) (source string, err error) {
	def := w.standing(name)
	if def == nil || def.kind != GlobalKind {
		return "", fmt.Errorf("%s is not a global", name)
	}
	if problem := w.misfit(context.Background(), def); problem != nil {
		return "", errors.New(problem.Message)
	}
	err = catch(func() {
		t := w.currentType(def)
		source = letText(def) + (&restorer{w, text}).binding(t, def.globals)
	})
	return source, err
}

type restorer struct {
	workspace *Workspace
	text      func(*ir.Shape, []*ir.Global) string
}

func (r *restorer) giveUp(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// binding is `: type = value`.
func (r *restorer) binding(t *typ, globals []*ir.Global) string {
	if written := annotationText(t); written != "_" {
		return fmt.Sprintf(": %s = %s", written, r.value(t, globals))
	}
	return " = " + r.value(t, globals)
}

// annotationText leaves to inference the functions that a written type would
// change: it drops their no_diff marks, and stops them following a redefinition.
func annotationText(t *typ) string {
	switch {
	case t.form == tupleForm:
		return tupleText(mapped(t.parts, annotationText))
	case t.form != funcForm || t.sig.written:
		return t.String()
	}
	for t := t; t.code.kind == derivativeCode || t.code.kind == namedCode; t = t.parts[0] {
		if t.code.kind == namedCode && len(t.code.typeArgs) > 0 {
			break // the annotation says what its types are
		} else if t.code.kind == namedCode {
			return "_"
		}
	}
	if t.hasNoDiff() {
		return "_"
	}
	return t.String()
}

func (t *typ) hasNoDiff() bool {
	marked := t.sig != nil && slices.ContainsFunc(t.sig.params, func(p param) bool { return p.noDiff })
	return marked || !t.isNamed() && slices.ContainsFunc(t.children(), (*typ).hasNoDiff)
}

func (r *restorer) value(t *typ, globals []*ir.Global) string {
	if t.laidOut().nesting == 0 {
		r.requireCurrentStructs(t)
		return r.text(t.shape(), globals)
	}
	offsets := t.laidOut().offsets
	part := func(i int) (*typ, []*ir.Global) { return t.parts[i], globals[offsets[i]:offsets[i+1]] }
	var parts []string
	switch c := t.code; {
	case c == nil:
		for i := range t.parts {
			parts = append(parts, r.value(part(i)))
		}
		if t.form == tupleForm {
			return tupleText(parts)
		}
		return written(t, parts)
	case c.kind == constructorCode && t.sig.result.is(enumForm):
		return t.sig.result.name + "::" + c.name
	case c.pinned != nil && c.pinned.isStandard():
		r.giveUp("it keeps a method of the library: make it a closure")
	case c.kind == namedCode && c.pinned == nil && r.workspace.world.names[c.name].impl != nil:
		return r.workspace.world.names[c.name].title()
	case c.kind == backCode:
		r.giveUp("a pullback's back keeps code that has no source")
	case c.pinned != nil && c.pinned.fn.Imported != nil:
		r.giveUp("it keeps an imported function whose name it has taken")
	case c.pinned != nil:
		return fmt.Sprintf("{\n%s\n%s }", itemText(c.pinned.fn), c.name)
	case c.kind == builtinCode:
		return "f64::" + c.name
	case c.kind == derivativeCode && t.parts[0].sig.written:
		return fmt.Sprintf("%s({ let f%s; f })", c.name, r.binding(part(0)))
	case c.kind == derivativeCode:
		return fmt.Sprintf("%s(%s)", c.name, r.value(part(0)))
	case c.kind == closureCode:
		// One let for all, or a capture could hide a function that the next one names.
		switch names := mapped(c.unit.functions[c.node].captures, func(v *variable) string { return v.name }); len(names) {
		case 0:
		case 1:
			parts = append(parts, fmt.Sprintf("let %s%s;", names[0], r.binding(part(0))))
		default:
			parts = append(parts, fmt.Sprintf("let %s%s;", tupleText(names), r.binding(tupleOf(t.parts...), globals)))
		}
		return closureText(c, parts)
	}
	return t.code.name
}

func (r *restorer) requireCurrentStructs(t *typ) {
	if t.isNamed() {
		c := newChecker(&job{ctx: context.Background()}, r.workspace.world)
		if problem := fault(func() {
			if def := c.typeDefinition(t.name); def == nil || len(def.declaredParams()) != len(t.args) || !sameType(c.declaredType(def, t.args, ir.Span{}), t) {
				r.giveUp("%s has been redefined since its value was made", t.keyword()+" "+t.name)
			}
		}); problem != nil {
			r.giveUp("%s", problem.Message)
		}
		for _, arg := range t.args {
			r.requireCurrentStructs(arg)
		}
		return
	}
	for _, part := range t.parts {
		r.requireCurrentStructs(part)
	}
}

// itemText is a fn without its attributes.
func itemText(fn *syntax.Func) string {
	span := fn.Span()
	span.Start = fn.Name.Span().Start
	return "fn " + span.Text()
}

// closureText is a closure after the statements that it needs: its captures, and the local fns that it calls.
func closureText(c *code, statements []string) string {
	nodes := set[syntax.Node]{}
	c.unit.freeNames(c.node, nodes)
	var items []*syntax.Func
	for node := range nodes {
		if fn, ok := node.(*syntax.Func); ok {
			items = append(items, fn)
		}
	}
	slices.SortFunc(items, func(a, b *syntax.Func) int { return a.Span().Start - b.Span().Start })
	statements = append(statements, mapped(items, itemText)...)
	text := c.node.Span().Text()
	if fn, ok := c.node.(*syntax.Func); ok {
		text = fn.Name.Name
	}
	if len(statements) == 0 {
		return text
	}
	return "{ " + strings.Join(statements, " ") + " " + text + " }"
}
