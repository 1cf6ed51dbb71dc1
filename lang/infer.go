package lang

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A class is the set of types that an unknown may still become.
type class uint8

const (
	floats class = 1 << iota
	integers
	others

	numbers  = floats | integers
	anything = numbers | others
)

type unknown struct {
	allowed class
	bound   *typ
	waiting []*constraint
	never   bool // the type of return, break or todo(): () unless something says otherwise
	callee  *typ // of a derivative: the function whose parameters its own begin with
}

// A constraint is a typing rule that needs to know more first.
type constraint struct {
	// try applies the rule, or gives the unknowns that it waits for.
	try func() []*typ
	// guess decides those unknowns when nothing else will, and reports whether it did.
	guess func() bool
	done  bool
}

// The order in which stuck constraints get to guess.
const (
	guessLiterals = iota // integer literals under a derivative are floats
	guessArrays          // what is summed is an array
	guessScalars
	guessLast
	giveUp
	guessLevels
)

type solver struct {
	unknowns []*typ
	stuck    [guessLevels][]*constraint
	woken    []*constraint
	solving  bool
	at       ir.Span // the expression last checked
	visited  int     // by the current occurs check
}

func (t *typ) find() *typ {
	root := t
	for root.form == unknownForm && root.bound != nil {
		root = root.bound
	}
	for t != root {
		t.bound, t = root, t.bound
	}
	return root
}

func (t *typ) class() class {
	switch t = t.find(); {
	case t.form == unknownForm:
		return t.allowed
	case t.form == scalarForm && t.kind.IsFloat():
		return floats
	case t.form == scalarForm && t.kind.IsInt():
		return integers
	}
	return others
}

func (s *solver) fresh(allowed class) *typ {
	t := &typ{unknown: &unknown{allowed: allowed}}
	s.unknowns = append(s.unknowns, t)
	return t
}

func (s *solver) never() *typ {
	t := s.fresh(anything)
	t.never = true
	return t
}

// narrow confines t to a class, and reports whether it can be.
func (s *solver) narrow(t *typ, allowed class) bool {
	t = t.find()
	if t.form != unknownForm || t.allowed&allowed == 0 {
		return t.class()&allowed != 0
	}
	if t.allowed&^allowed != 0 {
		t.allowed &= allowed
		s.wake(t)
		s.solve()
	}
	return true
}

// preferFloats makes floats of the integer literals in t that nothing has decided.
func (s *solver) preferFloats(t *typ) {
	for _, atom := range t.atoms() {
		if atom.class() == numbers {
			s.narrow(atom, floats)
		}
	}
}

func (s *solver) unify(a, b *typ) bool {
	ok := s.match(a, b)
	if ok {
		s.solve()
	}
	return ok
}

func (s *solver) match(a, b *typ) bool {
	a, b = a.find(), b.find()
	switch {
	case a == b:
		return true
	case a.form == unknownForm:
		return s.bind(a, b)
	case b.form == unknownForm:
		return s.bind(b, a)
	case a.form != b.form || a.kind != b.kind:
		return false
	case a.form == funcForm:
		a.sig.applied, b.sig.applied = true, true
		same := func(p, q param) bool { return p.refMut == q.refMut && s.match(p.t, q.t) }
		return slices.EqualFunc(a.sig.params, b.sig.params, same) && s.match(a.sig.result, b.sig.result)
	}
	return a.name == b.name && slices.Equal(a.fields, b.fields) && slices.EqualFunc(a.args, b.args, s.match) && slices.EqualFunc(a.parts, b.parts, s.match)
}

// sameType compares two types that have no unknown, whatever their code.
func sameType(a, b *typ) bool { return new(solver).match(a, b) }

func (s *solver) bind(u, t *typ) bool {
	allowed := u.allowed & t.class()
	if s.visited = 0; allowed == 0 || s.contains(t, u) {
		return false
	}
	if t.form != unknownForm {
		u.bound = t
		s.wake(u)
		return true
	}
	for _, side := range []*typ{u, t} {
		if side.allowed != allowed {
			s.wake(side)
		}
	}
	if len(u.waiting) > len(t.waiting) {
		u, t = t, u
	}
	u.bound, t.allowed, t.never = t, allowed, t.never && u.never
	t.waiting, u.waiting = append(t.waiting, u.waiting...), nil
	if t.callee == nil {
		t.callee = u.callee
	}
	return true
}

func (s *solver) contains(t, u *typ) bool {
	if t = t.find(); t == u || t.settled {
		return t == u
	}
	if s.visited++; s.visited > MaxTypeSize {
		refuseSize(s.at)
	}
	return slices.ContainsFunc(t.children(), func(child *typ) bool { return s.contains(child, u) })
}

func (t *typ) children() []*typ {
	if t.form == funcForm {
		return append(t.sig.types(), t.sig.result)
	}
	if len(t.args) > 0 {
		return slices.Concat(t.args, t.parts)
	}
	return t.parts
}

func (s *solver) wake(u *typ) {
	s.woken, u.waiting = append(s.woken, u.waiting...), nil
}

// constrain applies a rule as soon as it can be.
func (s *solver) constrain(level int, try func() []*typ, guess func() bool) *constraint {
	c := &constraint{try: try, guess: guess}
	s.woken = append(s.woken, c)
	s.solve()
	if !c.done {
		s.stuck[level] = append(s.stuck[level], c)
	}
	return c
}

func (s *solver) solve() {
	if s.solving {
		return
	}
	s.solving = true
	for i := 0; i < len(s.woken); i++ {
		c := s.woken[i]
		if c.done {
			continue
		}
		awaited := c.try()
		c.done = awaited == nil
		for _, t := range awaited {
			if t = t.find(); t.form == unknownForm {
				t.waiting = append(t.waiting, c)
			}
		}
	}
	s.woken, s.solving = s.woken[:0], false
}

// guessOnce lets the first stuck constraint that is ready to guess do so.
func (s *solver) guessOnce() bool {
	for level := range s.stuck {
		for len(s.stuck[level]) > 0 && s.stuck[level][0].done {
			s.stuck[level] = s.stuck[level][1:]
		}
		for _, c := range s.stuck[level] {
			if !c.done && c.guess() {
				s.woken = append(s.woken, c)
				s.solve()
				return true
			}
		}
	}
	return false
}

// applyDefaults decides every unknown that is left.
func (s *solver) applyDefaults() {
	for i := 0; i < len(s.unknowns); i++ {
		switch t := s.unknowns[i].find(); {
		case t.form != unknownForm:
		case t.never && t.isOpen():
			s.unify(t, tupleOf())
		case t.allowed == integers || t.allowed == numbers:
			s.unify(t, scalar(ir.I64))
		default:
			s.unify(t, scalar(ir.F64))
		}
	}
}

// settle removes from t the unknowns, which must all have been decided.
func (t *typ) settle() *typ {
	if t = t.find(); t.settled {
		return t
	}
	t.settled, t.weight = true, 0
	for i, part := range t.parts {
		t.parts[i] = part.settle()
		t.weight = min(t.weight+1+t.parts[i].weight, MaxTypeSize+1)
	}
	for i, arg := range t.args {
		t.args[i] = arg.settle()
	}
	if t.sig != nil {
		for i, p := range t.sig.params {
			t.sig.params[i].t = p.t.settle()
		}
		t.sig.result = t.sig.result.settle()
	}
	return t
}

// once does work as soon as something is known of each of the types, or else when it is time to guess.
func (s *solver) once(level int, types []*typ, work func()) {
	open := func() []*typ {
		return slices.DeleteFunc(slices.Clone(types), func(t *typ) bool { return !t.isOpen() })
	}
	s.when(level, open, work)
}

// when does work as soon as awaited lists no unknown, or else when it is time to guess.
func (s *solver) when(level int, awaited func() []*typ, work func()) {
	if len(awaited()) == 0 {
		work()
		return
	}
	forced := false
	s.constrain(level, func() []*typ {
		if list := awaited(); len(list) > 0 && !forced {
			return list
		}
		work()
		return nil
	}, func() bool {
		forced = true
		return true
	})
}

// copied is t with unknowns of its own, so that it can be unified on trial.
func (t *typ) copied() *typ { return t.copiedWith(map[*typ]*typ{}) }

func (t *typ) copiedWith(copies map[*typ]*typ) *typ {
	t = t.find()
	if copies[t] != nil {
		return copies[t]
	}
	inner := func(t *typ) *typ { return t.copiedWith(copies) }
	twin := t.withParts(mapped(t.parts, inner))
	twin.args = mapped(t.args, inner)
	if t.form == unknownForm {
		twin.unknown = &unknown{allowed: t.allowed}
	} else if t.sig != nil {
		twin.sig = &signature{params: slices.Clone(t.sig.params), result: inner(t.sig.result)}
		for i, p := range t.sig.params {
			twin.sig.params[i].t = inner(p.t)
		}
	}
	copies[t] = twin
	return twin
}
