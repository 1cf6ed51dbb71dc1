package formula

import (
	"math/big"
	"slices"
)

const (
	maxSimplified = 400 // the size of a formula that is worth rearranging
	maxExpanded   = 64  // terms
)

// simplify tries each sum over a common denominator, multiplied out and factored,
// and keeps whichever is shortest. So 1/s - a/s², with s = a + b², is b²/s².
func (a *algebra) simplify(e *expr) *expr {
	if e.size > maxSimplified || e.kind == number || e.kind == symbol {
		return e
	}
	if done := a.simplified[e]; done != nil {
		return done
	}
	best := a.rebuild(e, a.simplify)
	switch best.kind {
	case sum:
		common, rest := a.commonFactor(best)
		inner, innerRest := a.commonFactor(a.expand(rest))
		more, moreRest := a.commonFactor(rest)
		best = shortest(best, a.mul(common, rest), a.mul(common, more, moreRest), a.mul(common, inner, innerRest), a.expand(best))
	case product:
		// A product says more than a sum of about its length: σ(1 - σ).
		if expanded := a.expand(best); expanded.size+1 < best.size {
			best = expanded
		}
	}
	a.simplified[e] = best
	return best
}

func shortest(candidates ...*expr) *expr {
	return slices.MinFunc(candidates, func(x, y *expr) int { return x.size - y.size })
}

// rebuild is e with each operand replaced.
func (a *algebra) rebuild(e *expr, with func(*expr) *expr) *expr {
	var args []*expr
	for _, arg := range e.args {
		args = append(args, with(arg))
	}
	switch e.kind {
	case sum:
		return a.add(args...)
	case call:
		return a.call(e.name, args...)
	case product:
		var factors []factor
		for _, f := range e.factors {
			factors = append(factors, factor{with(f.base), f.power})
		}
		return a.product(e.value, factors)
	}
	return e
}

// commonFactor splits e into what its terms share, with every denominator, and the rest.
func (a *algebra) commonFactor(e *expr) (common, rest *expr) {
	if e.kind != sum {
		return a.one, e
	}
	var lowest []factor
	numerator, denominator := new(big.Int), new(big.Int)
	allNegative := true
	for i, term := range e.args {
		c, factors := parts(term)
		numerator.GCD(nil, nil, numerator, c.Num())
		denominator.GCD(nil, nil, denominator, c.Denom())
		allNegative = allNegative && c.Sign() < 0
		lowest = lowestPowers(lowest, factors, i == 0)
	}
	if allNegative {
		numerator.Neg(numerator)
	}
	coefficient := new(big.Rat).SetFrac(numerator, denominator)
	if len(lowest) > maxOperands/2 {
		return a.one, e
	}
	var quotients []*expr
	for _, term := range e.args {
		c, factors := parts(term)
		factors = slices.Clone(factors)
		for _, f := range lowest {
			factors = append(factors, factor{f.base, new(big.Rat).Neg(f.power)})
		}
		quotients = append(quotients, a.product(new(big.Rat).Quo(c, coefficient), factors))
	}
	return a.product(coefficient, lowest), a.add(quotients...)
}

// lowestPowers has each base at the lower of its two powers; one that is absent has power 0.
func lowestPowers(sofar, factors []factor, isFirst bool) []factor {
	if isFirst {
		return factors
	}
	powerIn := func(list []factor, base *expr) *big.Rat {
		if i := slices.IndexFunc(list, func(f factor) bool { return f.base == base }); i >= 0 {
			return list[i].power
		}
		return rat(0)
	}
	var lowest []factor
	for _, f := range slices.Concat(sofar, factors) {
		power := slices.MinFunc([]*big.Rat{powerIn(sofar, f.base), powerIn(factors, f.base)}, (*big.Rat).Cmp)
		if power.Sign() != 0 && powerIn(lowest, f.base).Sign() == 0 {
			lowest = append(lowest, factor{f.base, power})
		}
	}
	return lowest
}

// expand multiplies out the sums in e's numerators, unless that gives too many terms.
func (a *algebra) expand(e *expr) *expr {
	const maxPower = 4
	var all []*expr
	for _, term := range terms(e) {
		c, factors := parts(term)
		products := []*expr{a.number(c)}
		for _, f := range factors {
			times, choices := int64(1), []*expr{a.pow(f.base, f.power)}
			if f.base.kind == sum && f.power.IsInt() && f.power.Sign() > 0 && f.power.Cmp(rat(maxPower)) <= 0 {
				times, choices = f.power.Num().Int64(), terms(a.expand(f.base))
			}
			for range times {
				if len(all)+len(products)*len(choices) > maxExpanded {
					return e
				}
				var next []*expr
				for _, p := range products {
					for _, choice := range choices {
						next = append(next, a.mul(p, choice))
					}
				}
				products = next
			}
		}
		all = append(all, products...)
	}
	return a.add(all...)
}
