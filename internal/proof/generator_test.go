package proof

import (
	"fmt"
	"slices"
	"strconv"

	"pgregory.net/rapid"
)

// An expr is a piece of a program: its text and its meaning.
type expr struct {
	text string
	eval func(env) value
}

type variable struct {
	name    string
	typ     *typ
	mutable bool
	noDiff  bool // of a parameter
	byRef   bool // of a parameter: &mut
}

type env map[*variable]value

func (v *variable) expr() expr { return expr{v.name, func(e env) value { return e[v] }} }

// A generator makes one program. Choice 0 is always the simplest, so that rapid
// shrinks towards small programs.
type generator struct {
	*reference
	t         *rapid.T
	length    int    // of most arrays, so that most operations on two of them succeed
	size      int    // the most fuel that f may have
	fuel      int    // how many more compound pieces the function in hand may have
	taste     uint64 // decides which options this program favours
	serial    int
	items     []string
	functions []*function
	globals   []expr
	nested    bool // the program takes derivatives itself
	drops     bool // it drops values that are not finite, or whose slopes are not
}

// A scope is a place in the program.
type scope struct {
	*generator
	variables []*variable
	loops     []string  // the labels around it
	result    *typ      // of the function, or nil where return is not allowed
	self      *function // if it may recurse here
	order     int       // derivatives around it
	prints    bool
}

func (g *generator) below(n int) int { return rapid.IntRange(0, n-1).Draw(g.t, "") }

// evenly is below without rapid's liking for small numbers. Zero still gives zero.
func (g *generator) evenly(n int) int {
	return int(scramble(rapid.Uint64().Draw(g.t, "")) % uint64(n))
}

func scramble(x uint64) uint64 { return x * 0x9e3779b97f4a7c15 >> 33 }

func (g *generator) oneIn(n int) bool { return g.evenly(n) == n-1 }

// repeat calls piece up to n times. The draws of each call form a group that rapid
// can delete whole, and so shrinking drops statements and functions.
func (g *generator) repeat(n int, piece func()) {
	outer := g.t
	defer func() { g.t = outer }()
	for more := true; more && n > 0; n-- {
		more = rapid.Custom(func(t *rapid.T) bool {
			g.t = t
			if g.evenly(n+1) == 0 {
				return false
			}
			piece()
			return true
		}).Draw(outer, "")
	}
}

func pick[T any](g *generator, items ...T) T { return items[g.evenly(len(items))] }

// An option is a way to make a T, which may decline.
type option[T any] struct {
	weight int
	make   func() (T, bool)
}

func always[T any](weight int, f func() T) option[T] {
	return option[T]{weight, func() (T, bool) { return f(), true }}
}

// choose draws an option by weight, and falls back on the first. Each program
// favours a few options, so that rare features often meet themselves and each
// other (Groce et al., "Swarm Testing", 2012).
func choose[T any](g *generator, options []option[T]) T {
	const favoured, boost = 7, 8 // one option in seven, eight times
	sum := 0
	for k := range options {
		if scramble(g.taste*uint64(len(options)<<8+k))%favoured == 1 {
			options[k].weight *= boost
		}
		sum += options[k].weight
	}
	for range 2 {
		n := g.evenly(sum)
		k := slices.IndexFunc(options, func(o option[T]) bool { n -= o.weight; return n < 0 })
		if made, ok := options[k].make(); ok {
			return made
		}
	}
	made, _ := options[0].make()
	return made
}

// A dialect is a group of constructs that only some programs use, since all at once would crowd out the rest.
type dialect uint64

const (
	numpy dialect = iota + 1
	rust
	dropping
)

// uses is true of about one program in three, and of none whose taste is the simplest.
func (g *generator) uses(d dialect) bool { return scramble(scramble(g.taste*uint64(d)))%3 == 1 }

func (g *generator) name(prefix string) string {
	g.serial++
	return prefix + strconv.Itoa(g.serial)
}

func (g *generator) variable(t *typ, mutable bool) *variable {
	prefix := map[*typ]string{floatType: "x", intType: "n", boolType: "c", unaryType: "h", vectorType: "v", matrixType: "m"}[t]
	if prefix == "" {
		prefix = "p"
	}
	return &variable{name: g.name(prefix), typ: t, mutable: mutable}
}

func (s scope) with(variables ...*variable) scope {
	s.variables = slices.Concat(s.variables, variables)
	return s
}

// sealed is the scope within an expression or closure, which can neither assign
// to what is outside nor jump there.
func (s scope) sealed() scope {
	s.loops, s.result, s.prints = nil, nil, false
	s.variables = slices.Concat(s.variables, []*variable{nil})
	return s
}

// visible lists the variables from which a want can be reached, latest first.
func (s scope) visible(want *typ, toWrite bool) (found []*variable) {
	for _, v := range slices.Backward(s.variables) {
		if v == nil && toWrite {
			break
		} else if v != nil && v.typ.reaches(want) && (v.mutable || !toWrite) {
			found = append(found, v)
		}
	}
	return found
}

// apply makes an expression from a format, with a %s for each operand, and what it computes.
func (g *generator) apply(format string, f func(args ...value) value, operands ...expr) expr {
	text := fmt.Sprintf(format, mapped(operands, func(x expr) any { return x.text })...)
	return expr{text, func(e env) value { return g.note(f(evalAll(operands, e)...)) }}
}

func evalAll(operands []expr, e env) []value {
	return mapped(operands, func(x expr) value { return x.eval(e) })
}

func texts(operands []expr) []string { return mapped(operands, func(x expr) string { return x.text }) }

func constant(v value, t *typ) expr { return expr{"(" + v.text(t) + ")", func(env) value { return v }} }

func literal(n int) expr { return expr{strconv.Itoa(n), func(env) value { return whole(n) }} }

// data is a value of type t, made of constants.
func (g *generator) data(t *typ) value {
	switch t {
	case floatType:
		return float(float64((g.evenly(301)+200)%301-150) / 100)
	case intType:
		return whole(g.evenly(4))
	case boolType:
		return whole(g.evenly(2))
	}
	return group(mapped(g.partsOf(t), g.data)...)
}

func (g *generator) partsOf(t *typ) []*typ {
	if t == tableType || t == matrixType && g.length > 5 {
		return []*typ{t.element, t.element}
	} else if t.element != nil {
		return slices.Repeat([]*typ{t.element}, g.length)
	}
	return t.parts
}

// A place is a variable, or a part of one.
type place struct {
	text string
	root *variable
	path []expr
}

func (p place) resolve(e env) []int64 {
	return mapped(p.path, func(i expr) int64 { return i.eval(e).n })
}

func (p place) expr() expr {
	return expr{p.text, func(e env) value {
		v := e[p.root]
		for _, i := range p.resolve(e) {
			v = v.at(i)
		}
		return v
	}}
}

func (p place) assign(e env, v value) { e[p.root] = e[p.root].with(p.resolve(e), v) }

func (s scope) place(want *typ, toWrite bool) (place, bool) {
	roots := s.visible(want, toWrite)
	if len(roots) == 0 {
		return place{}, false
	}
	root := roots[min(s.evenly(len(roots)), s.evenly(2*len(roots)))]
	p := place{text: root.name, root: root}
	for t := root.typ; t != want; {
		if t.element != nil {
			i := s.index(p.expr())
			p.text, p.path, t = p.text+"["+i.text+"]", append(p.path, i), t.element
			continue
		}
		k := pick(s.generator, slices.DeleteFunc(indices(len(t.parts)), func(k int) bool { return !t.parts[k].reaches(want) })...)
		p.text, p.path, t = p.text+t.selector(k), append(p.path, literal(k)), t.parts[k]
	}
	return p, true
}

// index is nearly always in range. It reads only plain variables, so that the two
// sides of a swap cannot move each other.
func (s scope) index(array expr) expr {
	counters := slices.DeleteFunc(s.visible(intType, false), func(v *variable) bool { return v.typ != intType })
	if len(counters) == 0 || s.evenly(4) == 0 {
		return literal(s.evenly(2))
	}
	i := counters[s.below(len(counters))].expr()
	if s.oneIn(25) {
		return i
	}
	return s.apply("(%s + %s) %% len(%s)", func(a ...value) value { return value{n: (a[0].n + a[1].n) % int64(len(a[2].parts))} },
		i, literal(s.evenly(3)), array)
}
