package native

// One running sum must take its terms one by one. But four of them, as jam.go and vector
// mode make, can share a vector. The terms of a group are then transposed, so that each
// trip adds one to every sum at once, and each sum keeps its order.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/ir"
)

// A bundle is four carries that do nothing but add up terms that are in lanes.
type bundle struct {
	carries, terms []*ir.Value
	totals         *x64.Reg
}

func (p *groupPlan) findBundles() {
	var carries, terms []*ir.Value
	var additions []*ir.Instr
	for carry, in := range p.gatherers() {
		if in.Op != ir.OpAdd || carry.Type != ir.F64.Type() {
			continue
		}
		if term := in.Args[1-slices.Index(in.Args, carry)]; p.inLanes[term.Def] {
			carries, terms, additions = append(carries, carry), append(terms, term), append(additions, in)
		}
	}
	for i := 0; i+narrowLanes <= len(carries); i += narrowLanes {
		p.bundles = append(p.bundles, &bundle{carries: carries[i:][:narrowLanes], terms: terms[i:][:narrowLanes]})
		for _, in := range additions[i:][:narrowLanes] {
			p.inLanes[in] = true
		}
	}
}

func (p *groupPlan) isBundled(carry *ir.Value) bool {
	return slices.ContainsFunc(p.bundles, func(b *bundle) bool { return slices.Contains(b.carries, carry) })
}

func (p *groupPlan) openBundles() {
	for _, b := range p.bundles {
		b.totals = p.Copy(p.Join(p.list(b.carries)))
	}
}

func (p *groupPlan) addToBundles() {
	for _, b := range p.bundles {
		byLane := p.Transposed(p.vector(b.terms[0]), p.vector(b.terms[1]), p.vector(b.terms[2]), p.vector(b.terms[3]))
		totals := b.totals
		for number := range narrowLanes {
			totals = p.Do(x64.AddFloats, totals, byLane[p.tripIn(number)])
		}
		p.Set(b.totals, totals)
	}
}

func (p *groupPlan) closeBundles() {
	for _, b := range p.bundles {
		p.SetAll(p.list(b.carries), p.Split(x64.Scalar, b.totals))
	}
}
