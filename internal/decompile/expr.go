package decompile

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// How tightly an expression binds, loosest first.
const (
	ifLevel = iota
	orLevel
	andLevel
	compareLevel
	sumLevel
	productLevel
	castLevel
	unaryLevel
	atomLevel
)

// An expr is the text of an expression.
type expr struct {
	text  string
	level int
	reads []*variable

	isEmptyArray bool
	// Arithmetic keeps its parts, so that x = x + y can be x += y.
	left, right *expr
	operator    string
}

func atom(text string) expr { return expr{text: text, level: atomLevel} }

// compose is text made of parts.
func compose(text string, level int, parts ...expr) expr {
	e := expr{text: text, level: level}
	for _, part := range parts {
		e.reads = append(e.reads, part.reads...)
	}
	return e
}

// within is e, in brackets unless it binds at least this tightly.
func (e expr) within(level int) string {
	if e.level < level {
		return "(" + e.text + ")"
	}
	return e.text
}

func list(parts []expr) string {
	return strings.Join(lists.Map(parts, func(e expr) string { return e.text }), ", ")
}

func apply(name string, args ...expr) expr {
	return compose(name+"("+list(args)+")", atomLevel, args...)
}

// tuple is the parts in brackets, or the only one.
func tuple(parts []expr) expr {
	if len(parts) == 1 {
		return parts[0]
	}
	return apply("", parts...)
}

func indexed(array expr, path ...expr) expr {
	for _, i := range path {
		array = compose(array.within(atomLevel)+"["+i.text+"]", atomLevel, array, i)
	}
	return array
}

// binary keeps the order of the operations, since floats round at each.
func binary(x expr, operator string, y expr) expr {
	level := map[string]int{"||": orLevel, "&&": andLevel, "+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "%": productLevel}[operator]
	if level == 0 {
		left := x.within(sumLevel)
		if strings.Contains(left, " as ") && x.level >= sumLevel && x.level < atomLevel {
			left = "(" + left + ")" // or `as f64 < y` would start type arguments
		}
		return compose(left+" "+operator+" "+y.within(sumLevel), compareLevel, x, y)
	}
	e := compose(x.within(level)+" "+operator+" "+y.within(level+1), level, x, y)
	if level >= sumLevel {
		e.left, e.operator, e.right = &x, operator, &y
	}
	return e
}

// bitwise brackets everything, since few readers know where these operators stand.
func bitwise(x expr, operator string, y expr) expr {
	return compose(x.within(unaryLevel)+" "+operator+" "+y.within(unaryLevel), ifLevel, x, y)
}

func prefixed(operator string, x expr) expr {
	return compose(operator+x.within(atomLevel), unaryLevel, x)
}

// operand is v where its type is known already.
func (b *body) operand(v *ir.Value) expr {
	if v.IsConst() {
		return b.language.constant(v, false)
	}
	if e, ok := b.waiting[v]; ok {
		delete(b.waiting, v)
		return e
	}
	x := b.homes[v]
	return expr{text: x.name, level: atomLevel, reads: []*variable{x}}
}

// typed is v where nothing else says its type.
func (b *body) typed(v *ir.Value) expr {
	if v.IsConst() {
		return b.language.constant(v, true)
	}
	return b.operand(v)
}

// alike is values of one type, which the first must say if all are constants.
func (b *body) alike(values []*ir.Value) []expr {
	parts := lists.Map(values, b.operand)
	if len(values) > 0 && !slices.ContainsFunc(values, func(v *ir.Value) bool { return !v.IsConst() }) {
		parts[0] = b.typed(values[0])
	}
	return parts
}
