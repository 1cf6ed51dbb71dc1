package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A patternSite is where a pattern stands.
type patternSite struct {
	role  string // of its variables
	tests bool   // the pattern may fail, so a name in it may be a variant or a constant
}

// pattern declares the variables of a pattern that must match every value of type t.
func (c *Checker) pattern(p syntax.Pattern, t *typing.Type, role string, ref *program.Reference) {
	c.subpattern(p, t, patternSite{role: role}, ref)
	if _, plain := p.(*syntax.NamePattern); !plain && testsMoreThanLength(p) {
		c.Afterwards(func() {
			if missing := c.uncovered([]syntax.Pattern{p}, t); missing != "" {
				fault.At(p.Span(), "write if let or match, or end a let with else { … }", "this pattern must match every value, but it does not match %s", missing)
			}
		})
	}
}

func testsMoreThanLength(p syntax.Pattern) (tests bool) {
	syntax.Walk(p, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.ValuePattern, *syntax.VariantPattern:
			tests = true
		case *syntax.StructPattern:
			tests = tests || n.Name.Qualifier != ""
		}
		return !tests
	})
	return tests
}

// test declares the variables of a pattern that may not match the value of x.
func (c *Checker) test(p syntax.Pattern, x syntax.Expr, t *typing.Type) {
	mark := len(c.Variables)
	c.subpattern(p, t, patternSite{role: "matched variable", tests: true}, c.referenceIn(x, p))
	c.refuseDuplicates(mark)
}

func (c *Checker) subpattern(p syntax.Pattern, t *typing.Type, site patternSite, ref *program.Reference) {
	c.job.Step()
	switch p := p.(type) {
	case *syntax.NamePattern:
		if !site.tests || !c.namesValue(p, t) {
			c.declareVariable(p, t, site, ref)
		}
	case *syntax.BindingPattern:
		c.declareVariable(p.Name, t, site, nil)
		c.subpattern(p.Pattern, t, site, nil)
	case *syntax.TuplePattern:
		n := len(p.Elems)
		if syntax.RestAt(p.Elems) >= 0 && t.Is(typing.TupleForm) {
			n = max(n-1, len(t.Find().Parts))
		} else if syntax.RestAt(p.Elems) >= 0 {
			fault.At(p.Span(), "write a _ for each part", "a pattern with .. needs a tuple whose type is known, but the value is %s", Describe(t))
		}
		c.subpatterns(p.Elems, c.tupleParts(p.Span(), t, n), site, ref)
	case *syntax.ArrayPattern:
		elem := c.arrayPart(p.Span(), t)
		for _, inner := range p.Elems {
			c.subpattern(inner, elem, site, nil)
		}
	case *syntax.StructPattern:
		made := c.constructorPattern(p, p.Name, t)
		for _, field := range p.Fields {
			i := FieldIndex(made, field.Name.Name, field.Name.Span())
			c.subpattern(field.Pattern, made.Parts[i], site, ref.Part(i))
		}
		if !p.Rest && len(p.Fields) < len(made.Fields) {
			fault.At(p.Span(), "name every field, or end the pattern with ..", "this pattern leaves out fields of %s", made.Name)
		}
	case *syntax.VariantPattern:
		made := c.constructorPattern(p, p.Name, t)
		if n, rest := len(p.Elems), syntax.RestAt(p.Elems) >= 0; !made.Positional || !rest && n != len(made.Parts) || n-1 > len(made.Parts) {
			fault.At(p.Span(), "write "+template(made), "this pattern does not have the fields of %s", made.Name)
		}
		c.subpatterns(p.Elems, made.Parts, site, ref)
	case *syntax.ValuePattern:
		c.valuePattern(p, t)
	case *syntax.OrPattern:
		c.choices(p, t, site)
	}
}

func (c *Checker) subpatterns(elems []syntax.Pattern, parts []*typing.Type, site patternSite, ref *program.Reference) {
	for i, p := range spread(elems, len(parts)) {
		c.subpattern(p, parts[i], site, ref.Part(i))
	}
}

// spread gives a pattern for each of n parts: nil for those that a .. stands for.
func spread(elems []syntax.Pattern, n int) []syntax.Pattern {
	rest := syntax.RestAt(elems)
	if rest < 0 {
		return elems
	}
	return slices.Concat(elems[:rest], make([]syntax.Pattern, n-len(elems)+1), elems[rest+1:])
}

func (c *Checker) declareVariable(p *syntax.NamePattern, t *typing.Type, site patternSite, ref *program.Reference) {
	v := &program.Variable{Name: p.Name, Type: t, Mutable: p.Mut, Span: p.Span(), Role: site.role}
	if ref != nil && ref.Root != nil && !p.Mut && (!ref.OnRequest || p.RefMut) {
		v.Reference = ref
	}
	c.Declared[p] = v
	c.declare(v)
}

// namesValue checks a name that is no new variable, but a variant or a constant, and reports whether it is one.
func (c *Checker) namesValue(p *syntax.NamePattern, t *typing.Type) bool {
	if first, _ := utf8.DecodeRuneInString(p.Name); p.Mut || !unicode.IsUpper(first) {
		return false
	}
	name := syntax.At(p.Span(), &syntax.Name{Name: p.Name})
	v, def, b := c.resolve(name, false)
	isConstant := v != nil && v.Constant || def != nil && def.Constant || b != nil && b.Constant != nil && len(p.Name) > 1
	var meaning syntax.Pattern = syntax.At(p.Span(), &syntax.VariantPattern{Name: name})
	switch {
	case typing.VariantIndex(t, p.Name) >= 0:
	case isConstant:
		meaning = syntax.At(p.Span(), &syntax.ValuePattern{Value: name})
	case t.Is(typing.EnumForm) && len(p.Name) > 1:
		c.unknownMember(name, t)
	case len(p.Name) == 1 || !t.IsOpen() && p.Name != "None" || c.bareVariant(name) == nil:
		return false
	}
	c.Meanings[p] = meaning
	c.subpattern(meaning, t, patternSite{}, nil)
	return true
}

// constructorPattern gives the struct, or the variant, whose fields a pattern takes apart.
func (c *Checker) constructorPattern(p syntax.Pattern, name *syntax.Name, t *typing.Type) *typing.Type {
	if k := typing.VariantIndex(t, name.Name); k >= 0 && name.Qualifier == "" {
		return t.Find().Parts[k].Find()
	}
	whole, made := c.constructed(name)
	if !c.Unify(t, whole) {
		fault.At(p.Span(), "", "this pattern takes apart a %s, but the value is %s", whole, Describe(t))
	}
	return made
}

func (c *Checker) valuePattern(p *syntax.ValuePattern, t *typing.Type) {
	values := []syntax.Expr{p.Value}
	if r, ok := p.Value.(*syntax.Range); ok {
		values = slices.DeleteFunc([]syntax.Expr{r.Low, r.High}, func(x syntax.Expr) bool { return x == nil })
		if !c.Narrow(t, typing.Numbers) {
			fault.At(p.Span(), "", "a range matches numbers, but the value is %s", Describe(t))
		}
	}
	for _, x := range values {
		if got := c.expr(x); !c.Unify(got, t) {
			fault.At(x.Span(), "", "this pattern is %s, but the value is %s", Describe(got), Describe(t))
		}
	}
}

// choices checks a | b. The variables of the first choice serve them all.
func (c *Checker) choices(p *syntax.OrPattern, t *typing.Type, site patternSite) {
	mark := len(c.Variables)
	var shared []*program.Variable
	for i, choice := range p.Choices {
		c.subpattern(choice, t, site, nil)
		c.refuseDuplicates(mark)
		own := slices.Clone(c.Variables[mark:])
		c.leaveScope(mark)
		if i == 0 {
			shared = own
		}
		names := func(list []*program.Variable) string {
			return strings.Join(slices.Sorted(slices.Values(lists.Map(list, func(v *program.Variable) string { return v.Name }))), ", ")
		}
		if names(own) != names(shared) {
			fault.At(choice.Span(), "give them the same names, or write an arm for each", "the choices of a pattern must name the same variables")
		}
		for _, name := range c.NamesDeclaredIn(choice) {
			v := c.Declared[name]
			first := shared[slices.IndexFunc(shared, func(w *program.Variable) bool { return w.Name == v.Name })]
			if c.Declared[name] = first; !c.Unify(v.Type, first.Type) {
				fault.At(v.Span, "write an arm for each", "%s is %s here, but %s in the first choice", v.Name, Describe(v.Type), Describe(first.Type))
			}
		}
	}
	for _, v := range shared {
		c.declare(v)
	}
}

func (c *Checker) matchArms(x *syntax.Match) *typing.Type {
	t, result := c.expr(PlaceOf(x.X)), c.Never()
	before, allDiverge := c.diverged, true
	var unguarded []syntax.Pattern
	for _, arm := range x.Arms {
		mark := len(c.Variables)
		c.test(arm.Pattern, x.X, t)
		if arm.Guard != nil {
			c.condition(arm.Guard)
		} else {
			unguarded = append(unguarded, arm.Pattern)
		}
		got, diverges := c.arm(arm.Body)
		if allDiverge = allDiverge && diverges; !c.Unify(got, result) {
			c.mismatch(arm.Body, got, result, fmt.Sprintf("the arms of a match have one type, but this is %s, after %s", Describe(got), Describe(result)))
		}
		c.leaveScope(mark)
	}
	c.diverged = before || allDiverge
	c.mayChooseCode(result)
	c.Afterwards(func() {
		if missing := c.uncovered(unguarded, t); missing != "" {
			help := fmt.Sprintf("add an arm: %s => …", missing)
			if missing == "_" {
				missing = "the other values of " + t.String()
			}
			fault.At(x.X.Span(), help, "this match has no arm for %s", missing)
		}
	})
	return result
}

// is checks the `let pattern = x` of a condition. Whoever checks the condition ends the scope of its variables.
func (c *Checker) is(x *syntax.Is) *typing.Type {
	c.test(x.Pattern, x.X, c.expr(PlaceOf(x.X)))
	return typing.ScalarOf(ir.Bool)
}

// letElse checks `let pattern = value else { … }`.
func (c *Checker) letElse(s *syntax.Let, t *typing.Type) {
	if c.blocks == 0 {
		fault.At(s.Else.Span(), "write let x = match … { … }", "a let at top level cannot have an else")
	}
	before := c.diverged
	if _, diverges := c.arm(s.Else); !diverges {
		fault.At(s.Else.Span(), "end it with return, break, continue or panic!", "the else of a let must not reach its end")
	}
	c.diverged = before
	c.test(s.Pattern, s.Value, t)
}

func (c *Checker) tupleParts(at ir.Span, t *typing.Type, n int) []*typing.Type {
	parts := make([]*typing.Type, n)
	for i := range parts {
		parts[i] = c.Fresh(typing.Anything)
	}
	if !c.Unify(t, typing.TupleOf(slices.Clone(parts)...)) {
		help := "give one name to each part of the value"
		if t.Is(typing.ArrayForm) {
			help = "take an array apart with brackets: let [x, y] = …"
		}
		fault.At(at, help, "this pattern has %s, but the value is %s", fault.Count(n, "part"), Describe(t))
	}
	return parts
}

func (c *Checker) arrayPart(at ir.Span, t *typing.Type) *typing.Type {
	elem := c.Fresh(typing.Anything)
	if !c.Unify(t, typing.ArrayOf(elem)) {
		fault.At(at, "take a tuple apart with parentheses: let (x, y) = …", "this pattern takes apart an array, but the value is %s", Describe(t))
	}
	return elem
}
