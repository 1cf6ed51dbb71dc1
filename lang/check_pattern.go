package lang

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A patternSite is where a pattern stands.
type patternSite struct {
	role  string // of its variables
	tests bool   // the pattern may fail, so a name in it may be a variant or a constant
}

// pattern declares the variables of a pattern that must match every value of type t.
func (c *checker) pattern(p syntax.Pattern, t *typ, role string, ref *reference) {
	c.subpattern(p, t, patternSite{role: role}, ref)
	if _, plain := p.(*syntax.NamePattern); !plain && testsMoreThanLength(p) {
		c.afterwards(func() {
			if missing := c.uncovered([]syntax.Pattern{p}, t); missing != "" {
				fail(p.Span(), "write if let or match, or end a let with else { … }", "this pattern must match every value, but it does not match %s", missing)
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
func (c *checker) test(p syntax.Pattern, x syntax.Expr, t *typ) {
	mark := len(c.variables)
	c.subpattern(p, t, patternSite{role: "matched variable", tests: true}, c.referenceIn(x, p))
	c.refuseDuplicates(mark)
}

func (c *checker) subpattern(p syntax.Pattern, t *typ, site patternSite, ref *reference) {
	c.job.step()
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
		if syntax.RestAt(p.Elems) >= 0 && t.is(tupleForm) {
			n = max(n-1, len(t.find().parts))
		} else if syntax.RestAt(p.Elems) >= 0 {
			fail(p.Span(), "write a _ for each part", "a pattern with .. needs a tuple whose type is known, but the value is %s", describe(t))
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
			i := fieldIndex(made, field.Name.Name, field.Name.Span())
			c.subpattern(field.Pattern, made.parts[i], site, ref.part(i))
		}
		if !p.Rest && len(p.Fields) < len(made.fields) {
			fail(p.Span(), "name every field, or end the pattern with ..", "this pattern leaves out fields of %s", made.name)
		}
	case *syntax.VariantPattern:
		made := c.constructorPattern(p, p.Name, t)
		if n, rest := len(p.Elems), syntax.RestAt(p.Elems) >= 0; !made.positional || !rest && n != len(made.parts) || n-1 > len(made.parts) {
			fail(p.Span(), "write "+template(made), "this pattern does not have the fields of %s", made.name)
		}
		c.subpatterns(p.Elems, made.parts, site, ref)
	case *syntax.ValuePattern:
		c.valuePattern(p, t)
	case *syntax.OrPattern:
		c.choices(p, t, site)
	}
}

func (c *checker) subpatterns(elems []syntax.Pattern, parts []*typ, site patternSite, ref *reference) {
	for i, p := range spread(elems, len(parts)) {
		c.subpattern(p, parts[i], site, ref.part(i))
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

func (c *checker) declareVariable(p *syntax.NamePattern, t *typ, site patternSite, ref *reference) {
	v := &variable{name: p.Name, t: t, mutable: p.Mut, span: p.Span(), role: site.role}
	if ref != nil && ref.root != nil && !p.Mut && (!ref.onRequest || p.RefMut) {
		v.reference = ref
	}
	c.declared[p] = v
	c.declare(v)
}

// namesValue checks a name that is no new variable, but a variant or a constant, and reports whether it is one.
func (c *checker) namesValue(p *syntax.NamePattern, t *typ) bool {
	if first, _ := utf8.DecodeRuneInString(p.Name); p.Mut || !unicode.IsUpper(first) {
		return false
	}
	name := syntax.At(p.Span(), &syntax.Name{Name: p.Name})
	v, def, b := c.resolve(name, false)
	isConstant := v != nil && v.constant || def != nil && def.constant || b != nil && b.constant != nil && len(p.Name) > 1
	var meaning syntax.Pattern = syntax.At(p.Span(), &syntax.VariantPattern{Name: name})
	switch {
	case variantIndex(t, p.Name) >= 0:
	case isConstant:
		meaning = syntax.At(p.Span(), &syntax.ValuePattern{Value: name})
	case t.is(enumForm) && len(p.Name) > 1:
		c.unknownMember(name, t)
	case len(p.Name) == 1 || !t.isOpen() && p.Name != "None" || c.bareVariant(name) == nil:
		return false
	}
	c.meanings[p] = meaning
	c.subpattern(meaning, t, patternSite{}, nil)
	return true
}

// constructorPattern gives the struct, or the variant, whose fields a pattern takes apart.
func (c *checker) constructorPattern(p syntax.Pattern, name *syntax.Name, t *typ) *typ {
	if k := variantIndex(t, name.Name); k >= 0 && name.Qualifier == "" {
		return t.find().parts[k].find()
	}
	whole, made := c.constructed(name)
	if !c.unify(t, whole) {
		fail(p.Span(), "", "this pattern takes apart a %s, but the value is %s", whole, describe(t))
	}
	return made
}

func (c *checker) valuePattern(p *syntax.ValuePattern, t *typ) {
	values := []syntax.Expr{p.Value}
	if r, ok := p.Value.(*syntax.Range); ok {
		values = slices.DeleteFunc([]syntax.Expr{r.Low, r.High}, func(x syntax.Expr) bool { return x == nil })
		if !c.narrow(t, numbers) {
			fail(p.Span(), "", "a range matches numbers, but the value is %s", describe(t))
		}
	}
	for _, x := range values {
		if got := c.expr(x); !c.unify(got, t) {
			fail(x.Span(), "", "this pattern is %s, but the value is %s", describe(got), describe(t))
		}
	}
}

// choices checks a | b. The variables of the first choice serve them all.
func (c *checker) choices(p *syntax.OrPattern, t *typ, site patternSite) {
	mark := len(c.variables)
	var shared []*variable
	for i, choice := range p.Choices {
		c.subpattern(choice, t, site, nil)
		c.refuseDuplicates(mark)
		own := slices.Clone(c.variables[mark:])
		c.leaveScope(mark)
		if i == 0 {
			shared = own
		}
		names := func(list []*variable) string {
			return strings.Join(slices.Sorted(slices.Values(mapped(list, func(v *variable) string { return v.name }))), ", ")
		}
		if names(own) != names(shared) {
			fail(choice.Span(), "give them the same names, or write an arm for each", "the choices of a pattern must name the same variables")
		}
		for _, name := range c.namesDeclaredIn(choice) {
			v := c.declared[name]
			first := shared[slices.IndexFunc(shared, func(w *variable) bool { return w.name == v.name })]
			if c.declared[name] = first; !c.unify(v.t, first.t) {
				fail(v.span, "write an arm for each", "%s is %s here, but %s in the first choice", v.name, describe(v.t), describe(first.t))
			}
		}
	}
	for _, v := range shared {
		c.declare(v)
	}
}

func (u *unit) namesDeclaredIn(p syntax.Pattern) (names []*syntax.NamePattern) {
	syntax.Walk(p, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.NamePattern); ok && u.declared[name] != nil {
			names = append(names, name)
		}
		return true
	})
	return names
}

func (c *checker) matchArms(x *syntax.Match) *typ {
	t, result := c.expr(placeOf(x.X)), c.never()
	before, allDiverge := c.diverged, true
	var unguarded []syntax.Pattern
	for _, arm := range x.Arms {
		mark := len(c.variables)
		c.test(arm.Pattern, x.X, t)
		if arm.Guard != nil {
			c.condition(arm.Guard)
		} else {
			unguarded = append(unguarded, arm.Pattern)
		}
		got, diverges := c.arm(arm.Body)
		if allDiverge = allDiverge && diverges; !c.unify(got, result) {
			c.mismatch(arm.Body, got, result, fmt.Sprintf("the arms of a match have one type, but this is %s, after %s", describe(got), describe(result)))
		}
		c.leaveScope(mark)
	}
	c.diverged = before || allDiverge
	c.mayChooseCode(result)
	c.afterwards(func() {
		if missing := c.uncovered(unguarded, t); missing != "" {
			help := fmt.Sprintf("add an arm: %s => …", missing)
			if missing == "_" {
				missing = "the other values of " + t.String()
			}
			fail(x.X.Span(), help, "this match has no arm for %s", missing)
		}
	})
	return result
}

// is checks the `let pattern = x` of a condition. Whoever checks the condition ends the scope of its variables.
func (c *checker) is(x *syntax.Is) *typ {
	c.test(x.Pattern, x.X, c.expr(placeOf(x.X)))
	return scalar(ir.Bool)
}

// letElse checks `let pattern = value else { … }`.
func (c *checker) letElse(s *syntax.Let, t *typ) {
	if c.blocks == 0 {
		fail(s.Else.Span(), "write let x = match … { … }", "a let at top level cannot have an else")
	}
	before := c.diverged
	if _, diverges := c.arm(s.Else); !diverges {
		fail(s.Else.Span(), "end it with return, break, continue or panic!", "the else of a let must not reach its end")
	}
	c.diverged = before
	c.test(s.Pattern, s.Value, t)
}

func (c *checker) tupleParts(at ir.Span, t *typ, n int) []*typ {
	parts := make([]*typ, n)
	for i := range parts {
		parts[i] = c.fresh(anything)
	}
	if !c.unify(t, tupleOf(slices.Clone(parts)...)) {
		help := "give one name to each part of the value"
		if t.is(arrayForm) {
			help = "take an array apart with brackets: let [x, y] = …"
		}
		fail(at, help, "this pattern has %s, but the value is %s", count(n, "part"), describe(t))
	}
	return parts
}

func (c *checker) arrayPart(at ir.Span, t *typ) *typ {
	elem := c.fresh(anything)
	if !c.unify(t, arrayOf(elem)) {
		fail(at, "take a tuple apart with parentheses: let (x, y) = …", "this pattern takes apart an array, but the value is %s", describe(t))
	}
	return elem
}
