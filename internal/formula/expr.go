package formula

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

type kind uint8

// The kinds of expression, in the order that factors are written.
const (
	number kind = iota
	symbol
	product
	call
	sum
)

// An expr is a formula in normal form. Equal formulas are the same pointer.
type expr struct {
	kind    kind
	id      int      // counts up as formulas are made
	size    int      // symbols and operators when written out
	value   *big.Rat // a number, or a product's coefficient
	name    string   // of a symbol or a call
	args    []*expr  // a sum's terms, or a call's arguments
	factors []factor
}

// A factor's base is a number or a product only under a fractional power.
type factor struct {
	base  *expr
	power *big.Rat
}

const (
	maxOperands   = 200     // of one sum or product
	maxSize       = 1 << 30 // where sizes stop counting
	maxNumberBits = 256     // longer fractions are rounded to a float
	maxExactPower = 64
)

// An algebra makes formulas.
type algebra struct {
	known      map[string]*expr
	simplified map[*expr]*expr
	zero, one  *expr
	globals    map[*ir.Global]string
	// swollen says that a formula outgrew maxOperands. Nothing made since is right.
	swollen bool
}

func newAlgebra() *algebra {
	a := &algebra{known: map[string]*expr{}, simplified: map[*expr]*expr{}}
	a.zero, a.one = a.integer(0), a.integer(1)
	return a
}

func rat(n int64) *big.Rat { return big.NewRat(n, 1) }

func isOne(r *big.Rat) bool { return r.IsInt() && r.Num().IsInt64() && r.Num().Int64() == 1 }

func abs(r *big.Rat) *big.Rat { return new(big.Rat).Abs(r) }

func (a *algebra) intern(e *expr) *expr {
	if len(e.args)+len(e.factors) > maxOperands {
		a.swollen = true
		return a.zero
	}
	key := []string{strconv.Itoa(int(e.kind)), e.name}
	size := 1
	if e.value != nil {
		key = append(key, e.value.String())
	}
	if e.kind == sum || e.kind == product && isOne(abs(e.value)) {
		size = -1 // one operator fewer than operands
	}
	for _, arg := range e.args {
		key, size = append(key, strconv.Itoa(arg.id)), min(size+arg.size+1, maxSize)
	}
	for _, f := range e.factors {
		key, size = append(key, strconv.Itoa(f.base.id), f.power.String()), min(size+f.base.size+1, maxSize)
		if !isOne(abs(f.power)) {
			size++
		}
	}
	text := strings.Join(key, " ")
	if a.known[text] == nil {
		e.id, e.size, a.known[text] = len(a.known), size, e
	}
	return a.known[text]
}

func (a *algebra) integer(n int64) *expr { return a.number(rat(n)) }

func (a *algebra) number(r *big.Rat) *expr {
	if r.Num().BitLen()+r.Denom().BitLen() > maxNumberBits {
		x, _ := r.Float64()
		return a.float(x, 64)
	}
	return a.intern(&expr{kind: number, value: r})
}

// float is x as the decimal that the user wrote, so that 0.1 + 0.2 is 0.3.
func (a *algebra) float(x float64, bits int) *expr {
	switch {
	case math.IsNaN(x):
		return a.constant("NAN")
	case math.IsInf(x, 1):
		return a.constant("INF")
	case math.IsInf(x, -1):
		return a.neg(a.constant("INF"))
	case x == math.Pi || bits == 32 && x == float64(float32(math.Pi)):
		return a.constant("PI")
	case x == math.E || bits == 32 && x == float64(float32(math.E)):
		return a.constant("E")
	}
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, bits))
	return a.intern(&expr{kind: number, value: r})
}

func (a *algebra) symbol(name string) *expr { return a.intern(&expr{kind: symbol, name: name}) }

func (a *algebra) call(name string, args ...*expr) *expr {
	return a.intern(&expr{kind: call, name: name, args: args})
}

// parts is e as a coefficient and factors.
func parts(e *expr) (*big.Rat, []factor) {
	if e.kind == number || e.kind == product {
		return e.value, e.factors
	}
	return rat(1), []factor{{e, rat(1)}}
}

func terms(e *expr) []*expr {
	if e.kind == sum {
		return e.args
	}
	return []*expr{e}
}

func isNegative(e *expr) bool { return e.value != nil && e.value.Sign() < 0 }

func (a *algebra) neg(e *expr) *expr {
	var negated []*expr
	for _, term := range terms(e) {
		negated = append(negated, a.mul(a.integer(-1), term))
	}
	return a.add(negated...)
}

func (a *algebra) div(x, y *expr) *expr { return a.mul(x, a.pow(y, rat(-1))) }

// add collects like terms.
func (a *algebra) add(operands ...*expr) *expr {
	operands = slices.DeleteFunc(slices.Clone(operands), func(e *expr) bool { return e == a.zero })
	if len(operands) == 1 {
		return operands[0]
	}
	var order []*expr
	coefficients := map[*expr]*big.Rat{}
	var collect func(e *expr, scale *big.Rat)
	collect = func(e *expr, scale *big.Rat) {
		c, factors := parts(e)
		c = new(big.Rat).Mul(c, scale)
		rest := e
		if e.kind == number || e.kind == product && !isOne(e.value) {
			rest = a.product(rat(1), factors)
		}
		switch {
		case rest.kind == sum:
			for _, term := range rest.args {
				collect(term, c)
			}
		case coefficients[rest] == nil:
			order, coefficients[rest] = append(order, rest), c
		default:
			coefficients[rest].Add(coefficients[rest], c)
		}
	}
	for _, e := range operands {
		collect(e, rat(1))
	}
	slices.SortFunc(order, compareTerms)
	var kept []*expr
	for _, rest := range order {
		if c := coefficients[rest]; c.Sign() != 0 {
			_, factors := parts(rest)
			kept = append(kept, a.product(c, factors))
		}
	}
	switch len(kept) {
	case 0:
		return a.zero
	case 1:
		return kept[0]
	}
	return a.intern(&expr{kind: sum, args: kept})
}

func compareBases(x, y *expr) int {
	return cmp.Or(cmp.Compare(x.kind, y.kind), cmp.Compare(x.id, y.id))
}

// compareTerms puts high powers first and the constant last.
func compareTerms(x, y *expr) int {
	_, xs := parts(x)
	_, ys := parts(y)
	for i := range min(len(xs), len(ys)) {
		if order := cmp.Or(compareBases(xs[i].base, ys[i].base), ys[i].power.Cmp(xs[i].power)); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(ys), len(xs))
}

func (a *algebra) mul(operands ...*expr) *expr {
	coefficient := rat(1)
	var all []factor
	for _, e := range operands {
		c, factors := parts(e)
		coefficient.Mul(coefficient, c)
		all = append(all, factors...)
	}
	return a.product(coefficient, all)
}

// pow keeps (x²)^½ as it is, since that is not x.
func (a *algebra) pow(e *expr, power *big.Rat) *expr { return a.product(rat(1), []factor{{e, power}}) }

// product joins the powers of like bases.
func (a *algebra) product(coefficient *big.Rat, factors []factor) *expr {
	if coefficient.Sign() == 0 {
		return a.zero
	}
	var joined []factor
	for _, f := range slices.SortedStableFunc(slices.Values(factors), func(x, y factor) int { return compareBases(x.base, y.base) }) {
		if last := len(joined) - 1; last >= 0 && joined[last].base == f.base {
			joined[last].power = new(big.Rat).Add(joined[last].power, f.power)
		} else {
			joined = append(joined, f)
		}
	}
	joined = slices.DeleteFunc(joined, func(f factor) bool { return f.power.Sign() == 0 || f.base == a.one })
	for i, f := range joined {
		if c, inner, ok := distribute(f); ok {
			return a.product(c.Mul(c, coefficient), slices.Concat(joined[:i], inner, joined[i+1:]))
		}
	}
	c := a.number(coefficient)
	switch {
	case len(joined) == 0:
		return c
	case c.kind != number:
		return a.product(rat(1), append(joined, factor{c, rat(1)}))
	case len(joined) == 1 && c == a.one && isOne(joined[0].power):
		return joined[0].base
	}
	return a.intern(&expr{kind: product, value: c.value, factors: joined})
}

// distribute takes a whole power into the number or product under it.
func distribute(f factor) (*big.Rat, []factor, bool) {
	isCompound := f.base.kind == number || f.base.kind == product
	if !isCompound || !f.power.IsInt() || abs(f.power).Cmp(rat(maxExactPower)) > 0 || f.base.value.Sign() == 0 && f.power.Sign() < 0 {
		return nil, nil, false
	}
	n := abs(f.power).Num()
	c := new(big.Rat).SetFrac(new(big.Int).Exp(f.base.value.Num(), n, nil), new(big.Int).Exp(f.base.value.Denom(), n, nil))
	if f.power.Sign() < 0 {
		c.Inv(c)
	}
	var inner []factor
	for _, g := range f.base.factors {
		inner = append(inner, factor{g.base, new(big.Rat).Mul(g.power, f.power)})
	}
	return c, inner, true
}
