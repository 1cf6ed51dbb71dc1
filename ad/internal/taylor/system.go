package taylor

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// The rule of sin calls cos, whose rule calls sin. Taken one by one, they would make a chain as
// long as the order. So they are solved together, as a system with an unknown for each call:
//
//	fn sin.rule(x, dx, sin, cos) { (cos * dx, -sin * dx) }
//
// The first unknown is the call itself. The others are the calls that its rule always makes, and
// so on, if they have rules too and take the same arguments, in any order and with either sign.
type system struct {
	*transformer
	site ir.Span
	call ruledCall
	// f takes the arguments, the tangents of those that vary, and the results of the
	// unknowns. It gives the tangents of the floats among those results.
	f        *ir.Func
	unknowns []unknown
	live     *dataflow.Liveness

	inlined map[*ir.Func]int // how many copies of each are under way; it stays a key afterwards
	size    int              // of those copies
}

type unknown struct {
	f       *ir.Func
	args    []term
	results []*ir.Value
}

// A term is one of the system's arguments, or its negative.
type term struct {
	arg     int
	negated bool
}

// Past these limits a call is left as it is, which is only slower.
const (
	maxUnknowns = 8
	maxInlined  = 5_000
)

func (t *transformer) newSystem(site ir.Span, call ruledCall) *system {
	s := &system{transformer: t, site: site, call: call, inlined: map[*ir.Func]int{}, f: ir.NewFunc(call.f.Name+".rule", call.f.Span)}
	body := s.f.Body
	ir.NewCopier().Params(body, call.f.Params())
	args, tangents := slices.Clone(body.Params), make([]*ir.Value, len(call.wrt))
	own := make([]term, len(args))
	for i, x := range args {
		if own[i].arg = i; call.wrt[i] {
			tangents[i] = body.AddParam(x.Type, "d"+x.Name)
		}
	}
	s.addUnknown(call.f, own)

	b := &ir.Builder{Block: body, Span: site}
	var slopes []*ir.Value
	for i := 0; i < len(s.unknowns); i++ { // each rule may add unknowns
		u := s.unknowns[i]
		rule := t.linearize(site, s.callOf(u))
		if rule == nil {
			return nil
		}
		operands := slices.Concat(evaluate(b, u.args, args), evaluate(b, lists.Filter(u.args, s.varies), tangents))
		slopes = append(slopes, s.inline(b, rule, operands)[len(u.results):]...)
	}
	s.f.Return(slopes...)
	opt.RemoveDead(s.f)
	if s.live = t.analyse(s.f, s.marks()); t.err == nil && mixesFrames(s.live, map[*dataflow.Liveness]bool{}) {
		t.fail(site, &ir.Error{
			Message: fmt.Sprintf("Taylor mode cannot follow the rule of %s, which takes a second derivative through a #[forward] and #[reverse] pair", call.f.Name),
			Help:    "give that function a #[jvp] or #[vjp] rule in place of the pair",
		})
	}
	return s
}

// marks are those of the system's parameters.
func (s *system) marks() []dataflow.Marks {
	args := slices.Concat(shadow.Marked(s.call.wrt, varied), lists.Repeat(tangent, len(lists.Places(s.call.wrt))))
	return append(args, shadow.Marked(lists.Map(s.f.Params()[len(args):], hasFloats), varied)...)
}

// usesResults reports whether a tangent depends on an unknown, as exp's does and log's does not.
func (s *system) usesResults() bool {
	return slices.ContainsFunc(s.unknowns, func(u unknown) bool { return slices.ContainsFunc(u.results, s.live.IsLive) })
}

// mixesFrames reports whether tangents are pushed in the frame of a user's rule. The
// analysis cannot tell the values in a frame apart, and would take them all for tangents.
func mixesFrames(at *dataflow.Liveness, seen map[*dataflow.Liveness]bool) bool {
	seen[at] = true
	for in := range at.Facts.Func.Body.All() {
		if in.Op == ir.OpPush && in.Slot.InFrame && at.Facts.Of(in.Last())&tangent != 0 {
			return true
		}
		if callee := at.Callees[in]; callee != nil && !seen[callee] && mixesFrames(callee, seen) {
			return true
		}
	}
	return false
}

// values computes the results of the unknowns, given the arguments and the results of the first.
func (s *system) values(b *ir.Builder, args, first []*ir.Value) []*ir.Value {
	values := slices.Clone(first)
	for _, u := range s.unknowns[1:] {
		out := b.Call(u.f, evaluate(b, u.args, args)...)
		s.valueByRule(b, out, s.callOf(u), true)
		values = append(values, out.Results[:len(u.results)]...)
	}
	return values
}

func (s *system) addUnknown(f *ir.Func, args []term) []*ir.Value {
	results := lists.Map(f.Results, func(t ir.Type) *ir.Value { return s.f.Body.AddParam(t, f.Name) })
	s.unknowns = append(s.unknowns, unknown{f, args, results})
	return results
}

func (s *system) varies(x term) bool { return s.call.wrt[x.arg] }

func (s *system) callOf(u unknown) ruledCall {
	return ruledCall{f: u.f, wrt: lists.Map(u.args, s.varies), fixed: lists.Map(u.args, func(x term) *ir.Value {
		if x.negated {
			return nil
		}
		return s.call.fixed[x.arg]
	})}
}

func evaluate(b *ir.Builder, terms []term, args []*ir.Value) []*ir.Value {
	return lists.Map(terms, func(x term) *ir.Value {
		if x.negated {
			return b.Unary(ir.OpNeg, args[x.arg])
		}
		return args[x.arg]
	})
}

// inline copies the body of f into the system, with an unknown in place of each call that is one.
func (s *system) inline(b *ir.Builder, f *ir.Func, args []*ir.Value) []*ir.Value {
	s.inlined[f]++
	s.size += rewrite.Size(f)
	defer func() { s.inlined[f]-- }()

	c := ir.NewCopier()
	c.Bind(f.Params(), args)
	c.Rewrite = func(b *ir.Builder, in *ir.Instr) bool {
		if in.Op != ir.OpCall || in.TakesTape() {
			return false
		}
		var results []*ir.Value
		if args := c.List(in.Args); in.Callee.Rules != nil {
			results = s.unknownFor(in.Callee, args, b.Block == s.f.Body)
		} else if s.mayHideUnknown(in.Callee, args) {
			results = s.inline(b, in.Callee, args)
		} else {
			return false
		}
		if len(results) > 0 {
			c.Bind(in.Results, results)
		}
		return len(results) > 0 || in.Callee.Rules == nil
	}
	return c.Splice(b, f.Body)
}

// unknownFor gives the results of the unknown that a call is, or nil. Only a call that is always made may be a new one.
func (s *system) unknownFor(f *ir.Func, args []*ir.Value, alwaysMade bool) []*ir.Value {
	terms := make([]term, len(args))
	for i, arg := range args {
		var ok bool
		if terms[i], ok = s.termOf(arg); !ok {
			return nil
		}
	}
	for _, u := range s.unknowns {
		if u.f == f && slices.Equal(u.args, terms) {
			return u.results
		}
	}
	if alwaysMade && len(s.unknowns) < maxUnknowns && slices.ContainsFunc(terms, s.varies) {
		return s.addUnknown(f, terms)
	}
	return nil
}

func (s *system) termOf(v *ir.Value) (x term, ok bool) {
	switch {
	case v.IsConst():
		x.arg = slices.IndexFunc(s.call.fixed, func(c *ir.Value) bool { return c != nil && c.Type == v.Type && c.Bits == v.Bits })
	case v.Def == nil:
		x.arg = slices.Index(s.f.Params()[:len(s.call.wrt)], v)
	case v.Def.Op == ir.OpCopy || v.Def.Op == ir.OpNeg:
		x, ok = s.termOf(v.Def.Args[0])
		x.negated = x.negated != (v.Def.Op == ir.OpNeg)
		return x, ok
	default:
		return x, false
	}
	return x, x.arg >= 0
}

// mayHideUnknown reports whether a callee is worth inlining, and can be. A second copy of a tape would share the slots of the first.
func (s *system) mayHideUnknown(f *ir.Func, args []*ir.Value) bool {
	getsArgument := slices.ContainsFunc(args, func(v *ir.Value) bool {
		x, ok := s.termOf(v)
		return ok && s.varies(x)
	})
	makesTape := rewrite.Has(func(in *ir.Instr) bool { return in.Op == ir.OpTape })
	underWay, again := s.inlined[f]
	return getsArgument && s.size < maxInlined && underWay == 0 && (!again || !makesTape(f)) &&
		slices.ContainsFunc(ir.Reachable(f), func(g *ir.Func) bool { return g.Rules != nil })
}
