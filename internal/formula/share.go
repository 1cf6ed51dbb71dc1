package formula

import (
	"slices"
	"strconv"
)

// Sizes, in symbols and operators.
const (
	maxPlainSize = 60  // past this, the parts that a formula repeats get names
	minNamedSize = 7   // a smaller part is quicker read than looked up
	maxLineSize  = 300 // of a formula, once its parts have names
	maxNames     = 24
)

func (e *expr) operands() []*expr {
	operands := slices.Clone(e.args)
	for _, f := range e.factors {
		operands = append(operands, f.base)
	}
	return operands
}

// shareParts names the long parts that the formulas repeat, and reports whether they are then short enough.
func (f *Formulas) shareParts(taken []string) bool {
	var roots []*expr
	for _, equation := range f.equations {
		for _, p := range equation.pieces {
			roots = append(append(roots, p.value), p.when...)
		}
	}
	if !slices.ContainsFunc(roots, func(e *expr) bool { return e.size > maxPlainSize }) {
		return true
	}
	uses := map[*expr]int{}
	var order []*expr // operands first
	var count func(*expr)
	count = func(e *expr) {
		if uses[e]++; uses[e] == 1 {
			for _, operand := range e.operands() {
				count(operand)
			}
			order = append(order, e)
		}
	}
	for _, root := range roots {
		count(root)
	}
	f.names = map[*expr]string{}
	sizes := map[*expr]int{}
	serial := 0
	for _, e := range order {
		sizes[e] = 1
		for _, operand := range e.operands() {
			sizes[e] += sizes[operand] + 1
		}
		if sizes[e] > maxLineSize {
			return false
		}
		if uses[e] > 1 && e.size >= minNamedSize && sizes[e] > 2 && !isComparison(e) {
			for f.names[e] == "" || slices.Contains(taken, f.names[e]) {
				serial++
				f.names[e] = "u" + strconv.Itoa(serial)
			}
			f.shared, sizes[e] = append(f.shared, e), 1
		}
	}
	return len(f.shared) <= maxNames
}
