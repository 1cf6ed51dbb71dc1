package formula

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A writer writes formulas in the language's own notation, or in LaTeX.
type writer struct {
	latex bool
	names map[*expr]string
	spelt map[string]string
}

// How tightly a piece of text binds.
const (
	loose  = iota // a sum, or anything with a sign
	scaled        // a product
	raised        // a power
	atom
)

func (w *writer) expr(e *expr) string { return w.within(e, loose) }

// within is e, in brackets unless it binds at least this tightly.
func (w *writer) within(e *expr, tightness int) string {
	if name := w.names[e]; name != "" {
		return w.name(name)
	}
	text, binds := w.written(e)
	if binds < tightness {
		return w.bracket(text)
	}
	return text
}

func (w *writer) bracket(text string) string {
	if w.latex {
		return `\left(` + text + `\right)`
	}
	return "(" + text + ")"
}

func (w *writer) name(name string) string {
	return cmp.Or(w.spelt[name], name)
}

// written is e itself, even if it has a name.
func (w *writer) written(e *expr) (text string, binds int) {
	switch e.kind {
	case symbol:
		return w.name(e.name), atom
	case call:
		return w.call(e)
	case sum:
		return w.sum(e), loose
	}
	text, binds = w.product(abs(e.value), e.factors)
	if e.value.Sign() < 0 {
		return "-" + text, loose
	}
	return text, binds
}

func (w *writer) sum(e *expr) string {
	hasSign := func(term *expr) bool { return w.names[term] == "" && isNegative(term) }
	list := e.args
	if i := slices.IndexFunc(list, func(term *expr) bool { return !hasSign(term) }); i > 0 {
		list = slices.Concat(list[i:i+1], list[:i], list[i+1:]) // 1 - x reads better than -x + 1
	}
	text := w.expr(list[0])
	for _, term := range list[1:] {
		if hasSign(term) {
			text += " - " + w.expr(term)[1:]
		} else {
			text += " + " + w.expr(term)
		}
	}
	return text
}

// isFraction reports whether r is better written as 1/3 than as a decimal.
func isFraction(r *big.Rat) bool {
	const small = 10_000
	isSmall := abs(r).Num().Cmp(big.NewInt(small)) < 0 && r.Denom().Cmp(big.NewInt(small)) < 0
	_, isDecimal := r.FloatPrec()
	return isSmall && !isDecimal
}

func (w *writer) decimal(r *big.Rat) (text string, binds int) {
	x, _ := r.Float64()
	text = strings.TrimSuffix(ir.FloatText(ir.F64, x), ".0")
	if mantissa, exponent, ok := strings.Cut(text, "e"); ok && w.latex {
		return strings.TrimPrefix(mantissa+` \cdot 10^{`+exponent+`}`, `1 \cdot `), scaled
	}
	return text, atom
}

// product writes a coefficient that is not negative and its factors, as one fraction.
func (w *writer) product(coefficient *big.Rat, factors []factor) (text string, binds int) {
	var above, below []factor
	for _, f := range factors {
		if f.power.Sign() > 0 {
			above = append(above, f)
		} else {
			below = append(below, factor{f.base, abs(f.power)})
		}
	}
	top, bottom := coefficient, rat(1)
	if isFraction(coefficient) || len(below) > 0 && coefficient.Denom().Cmp(big.NewInt(10)) < 0 {
		top, bottom = new(big.Rat).SetInt(coefficient.Num()), new(big.Rat).SetInt(coefficient.Denom())
	}
	isWhole := len(below) == 0 && isOne(bottom)
	numerator, binds := w.factors(top, above, w.latex && !isWhole)
	if isWhole {
		return numerator, binds
	}
	denominator, binds := w.factors(bottom, below, w.latex)
	if w.latex {
		return `\frac{` + numerator + `}{` + denominator + `}`, scaled
	}
	if binds < raised {
		denominator = w.bracket(denominator)
	}
	return numerator + " / " + denominator, scaled
}

// factors writes a product with no division. If it stands alone, a single sum needs no brackets.
func (w *writer) factors(coefficient *big.Rat, factors []factor, standsAlone bool) (text string, binds int) {
	if standsAlone && isOne(coefficient) && len(factors) == 1 && isOne(factors[0].power) {
		return w.expr(factors[0].base), loose
	}
	var texts []string
	if !isOne(coefficient) || len(factors) == 0 {
		text, binds = w.decimal(coefficient)
		texts = append(texts, text)
	}
	for _, f := range factors {
		text, binds = w.power(f)
		texts = append(texts, text)
	}
	switch {
	case len(texts) == 1:
		return text, binds
	case !w.latex:
		return strings.Join(texts, " * "), scaled
	}
	text = texts[0]
	for _, next := range texts[1:] {
		if '0' <= next[0] && next[0] <= '9' {
			text += ` \cdot ` + next
		} else {
			text += `\,` + next
		}
	}
	return text, scaled
}

func (w *writer) power(f factor) (text string, binds int) {
	switch {
	case isOne(f.power):
		return w.within(f.base, raised), raised
	case f.power.Cmp(big.NewRat(1, 2)) == 0 && w.latex:
		return `\sqrt{` + w.expr(f.base) + `}`, raised
	case f.power.Cmp(big.NewRat(1, 2)) == 0:
		return "sqrt(" + w.expr(f.base) + ")", atom
	}
	exponent, _ := w.decimal(f.power)
	switch {
	case w.latex && (isFraction(f.power) || f.power.Denom().Cmp(big.NewInt(2)) == 0):
		exponent = f.power.String()
	case isFraction(f.power):
		exponent = w.bracket(f.power.Num().String() + " / " + f.power.Denom().String())
	}
	return w.raise(f.base, exponent), raised
}

func (w *writer) raise(base *expr, exponent string) string {
	if w.latex {
		return w.within(base, atom) + "^{" + exponent + "}"
	}
	return w.within(base, atom) + "^" + exponent
}

func (w *writer) call(e *expr) (text string, binds int) {
	var args []string
	for _, arg := range e.args {
		args = append(args, w.expr(arg))
	}
	switch {
	case w.latex && latexRelations[e.name] != "":
		return strings.Join(args, " "+latexRelations[e.name]+" "), loose
	case isComparison(e) || e.name == "&&" || e.name == "||":
		return strings.Join(args, " "+e.name+" "), loose
	case e.name == "!" && w.latex:
		return `\lnot ` + w.within(e.args[0], atom), scaled
	case e.name == "!":
		return "!" + w.within(e.args[0], atom), scaled
	case e.name == "pow" && w.latex:
		return w.raise(e.args[0], args[1]), raised
	case e.name == "pow":
		return w.raise(e.args[0], w.within(e.args[1], atom)), raised
	case w.latex:
		return w.latexCall(e, args)
	}
	return e.name + w.bracket(strings.Join(args, ", ")), atom
}

// condition is what selects a case.
func (w *writer) condition(p piece, isLast bool) string {
	var texts []string
	for _, c := range p.when {
		texts = append(texts, w.expr(c))
	}
	switch {
	case len(texts) == 0:
		return ""
	case isLast && len(texts) > 2 && w.latex:
		return `\text{otherwise}`
	case isLast && len(texts) > 2:
		return "otherwise"
	case w.latex && isInterval(p.when):
		low := p.when[0]
		return `\text{if } ` + w.expr(low.args[1]) + " " + latexRelations[mirrors[low.name]] + " " + texts[1]
	case w.latex:
		return `\text{if } ` + strings.Join(texts, ` \text{ and } `)
	}
	return "if " + strings.Join(texts, " && ")
}

// isInterval reports whether the conditions are a lower and then an upper limit on one formula.
func isInterval(when []*expr) bool {
	return len(when) == 2 && isComparison(when[0]) && isComparison(when[1]) &&
		when[0].name[0] == '>' && when[1].name[0] == '<' && when[0].args[0] == when[1].args[0]
}

// A Row is one line of the formulas as text. A further case of the row above has no Left.
type Row struct {
	Left, Right, When string
	IsPartial         bool
}

// Rows are the formulas in the language's own notation. The last define the parts that have names.
func (f *Formulas) Rows() []Row {
	w := f.writer(false)
	var rows []Row
	for _, e := range f.equations {
		left := e.of
		if e.by != "" {
			left = "∂" + e.of + "/∂" + e.by
		}
		for i, p := range e.pieces {
			rows = append(rows, Row{left, w.expr(p.value), w.condition(p, i == len(e.pieces)-1), e.by != ""})
			left = ""
		}
	}
	for i, e := range f.shared {
		text, _ := w.written(e)
		rows = append(rows, Row{Left: f.names[e], Right: text})
		if i == 0 {
			rows[len(rows)-1].Left = "where " + f.names[e]
		}
	}
	return rows
}
