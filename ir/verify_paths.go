package ir

import (
	"fmt"
	"slices"
)

// The tape checker sees that the pops have the shape of the pushes. It takes on
// trust that the run follows that shape: that a branch which pops takes the arm
// that its partner took, and that a loop which pops runs its partner's trips backwards.
//
// For code from a file this must be proved, which is done by value numbering. Two
// values get one number if they are the same operation on the same numbers, and a
// pop gets the number of what was pushed:
//
//	c = x > y;  if c { push k };  push c   …   c′ = pop;  if c′ { k′ = pop }

// maxProofSteps bounds the work on one file. To give up is safe.
const maxProofSteps = 1_000_000

type pathProver struct {
	*tapeChecker
	assumed map[callPair]bool // while it is being proved, and after
	steps   int
}

// A callPair is a call that pushes and one that pops, with which of their arguments are equal.
type callPair struct {
	push, pull *Value
	equalArgs  string
}

// provePaths reports whether each pair that c has matched is sure to take one path.
func provePaths(c *tapeChecker) bool {
	p := &pathProver{tapeChecker: c, assumed: map[callPair]bool{}}
	numberings := map[*Func]*numbering{}
	for _, pair := range c.pairs {
		if numberings[pair.in] == nil {
			numberings[pair.in] = newNumbering()
		}
		if !p.prove(numberings[pair.in], pair.push, pair.pull) {
			return false
		}
	}
	return true
}

func (p *pathProver) prove(n *numbering, push, pull tapeStep) bool {
	if p.steps++; p.steps > maxProofSteps {
		return false
	}
	switch a, b := push.in, pull.in; {
	case a.Op == OpPush:
		n.values[b.Result()] = n.of(a.Last())
		return true
	case a.Op == OpIf:
		return n.of(a.Args[0]) == n.of(b.Args[0]) &&
			p.proveAll(n, push.blocks[0], pull.blocks[0]) && p.proveAll(n, push.blocks[1], pull.blocks[1])
	case a.Op.IsLoop():
		lo, hi := a.Lo(), a.Hi()
		if a.Op == OpLoop {
			lo, hi = Index(0), a.Results[a.Carries()]
		}
		n.values[b.Body().Counter()] = n.of(a.Body().Counter())
		return b.Op == OpFor && b.Reverse != a.Reverse && n.of(lo) == n.of(b.Lo()) && n.of(hi) == n.of(b.Hi()) &&
			p.proveAll(n, push.blocks[0], pull.blocks[0])
	}
	return p.proveCalls(n, push, pull)
}

func (p *pathProver) proveAll(n *numbering, pushes, pulls []tapeStep) bool {
	for i, pull := range pulls {
		if !p.prove(n, pushes[len(pushes)-1-i], pull) {
			return false
		}
	}
	return true
}

func (p *pathProver) proveCalls(outer *numbering, push, pull tapeStep) bool {
	a, b := push.in, pull.in
	if a.Callee == b.Callee { // a value of one call would pass for that of the other
		return false
	}
	inner, params := newNumbering(), slices.Concat(a.Callee.Params(), b.Callee.Params())
	var equalArgs []int
	for i, arg := range slices.Concat(a.Args, b.Args) {
		inner.values[params[i]] = inner.intern(fmt.Sprint("argument ", outer.of(arg)))
		equalArgs = append(equalArgs, inner.values[params[i]])
	}
	pair := callPair{push.param, pull.param, fmt.Sprint(equalArgs)}
	if p.assumed[pair] {
		return true
	}
	p.assumed[pair] = true
	proved := p.proveAll(inner, p.unmatched[push.param], p.unmatched[pull.param])
	p.steps += len(inner.values)
	return proved
}

// A numbering gives one number to values that are sure to be equal.
type numbering struct {
	values      map[*Value]int
	expressions map[string]int
}

func newNumbering() *numbering { return &numbering{map[*Value]int{}, map[string]int{}} }

func (n *numbering) intern(expression string) int {
	if _, known := n.expressions[expression]; !known {
		n.expressions[expression] = len(n.expressions)
	}
	return n.expressions[expression]
}

func (n *numbering) of(v *Value) int {
	number, known := n.values[v]
	switch in := v.Def; {
	case known:
		return number
	case v.IsConst():
		return n.intern(fmt.Sprint(v.Type, v.Bits))
	case in != nil && in.Op == OpCopy:
		number = n.of(in.Args[0])
	case in != nil && (in.Op.IsScalar() || in.Op == OpLen || in.Op == OpGet):
		number = n.intern(fmt.Sprint(opName(in), v.Type, joined(in.Args, func(arg *Value) string { return fmt.Sprint(n.of(arg)) })))
	default: // a call too, since under a derivative its rule may give another value
		number = n.intern(fmt.Sprint("unknown ", len(n.expressions)))
	}
	n.values[v] = number
	return number
}
