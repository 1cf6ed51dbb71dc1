package typing

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
)

// Bounded is t, unless it is too large.
func Bounded(span ir.Span, t *Type) *Type {
	if t.weight > MaxTypeSize {
		refuseSize(span)
	}
	return t
}

func refuseSize(span ir.Span) {
	fault.At(span, "keep the numbers in an array", "this type has more than %d parts", MaxTypeSize)
}

// The limits of what is compiled.
const (
	MaxTypeSize        = 20_000  // scalars, fields and elements written into one type
	MaxFunctionNesting = 200     // function values captured within function values
	MaxSpecialisations = 100_000 // functions lowered for one entry
)

// A Class is the set of types that an unknown may still become.
type Class uint8

const (
	Floats Class = 1 << iota
	Integers
	others

	Numbers  = Floats | Integers
	Anything = Numbers | others
)

type unknown struct {
	allowed Class
	bound   *Type
	waiting []*Constraint
	never   bool  // the type of return, break or todo(): () unless something says otherwise
	Callee  *Type // of a derivative: the function whose parameters its own begin with
}

// A Constraint is a typing rule that needs to know more first.
type Constraint struct {
	// Try applies the rule, or gives the unknowns that it waits for.
	Try func() []*Type
	// Guess decides those unknowns when nothing else will, and reports whether it did.
	Guess func() bool
	Done  bool
}

// The order in which stuck constraints get to guess.
const (
	GuessLiterals = iota // integer literals under a derivative are floats
	GuessArrays          // what is summed is an array
	GuessScalars
	GuessLast
	GiveUp
	guessLevels
)

// A Solver holds the unknowns of one function, and the constraints that wait for them.
type Solver struct {
	unknowns []*Type
	Stuck    [guessLevels][]*Constraint
	Woken    []*Constraint
	Solving  bool
	At       ir.Span // the expression last checked
	visited  int     // by the current occurs check
}

// Find is what t has been unified with.
func (t *Type) Find() *Type {
	root := t
	for root.Form == UnknownForm && root.bound != nil {
		root = root.bound
	}
	for t != root {
		t.bound, t = root, t.bound
	}
	return root
}

func (t *Type) Class() Class {
	switch t = t.Find(); {
	case t.Form == UnknownForm:
		return t.allowed
	case t.Form == ScalarForm && t.Kind.IsFloat():
		return Floats
	case t.Form == ScalarForm && t.Kind.IsInt():
		return Integers
	}
	return others
}

// Fresh makes an unknown.
func (s *Solver) Fresh(allowed Class) *Type {
	t := &Type{unknown: &unknown{allowed: allowed}}
	s.unknowns = append(s.unknowns, t)
	return t
}

func (s *Solver) Never() *Type {
	t := s.Fresh(Anything)
	t.never = true
	return t
}

// Narrow confines t to a class, and reports whether it can be.
func (s *Solver) Narrow(t *Type, allowed Class) bool {
	t = t.Find()
	if t.Form != UnknownForm || t.allowed&allowed == 0 {
		return t.Class()&allowed != 0
	}
	if t.allowed&^allowed != 0 {
		t.allowed &= allowed
		s.wake(t)
		s.solve()
	}
	return true
}

// PreferFloats makes floats of the integer literals in t that nothing has decided.
func (s *Solver) PreferFloats(t *Type) {
	for _, atom := range t.Atoms() {
		if atom.Class() == Numbers {
			s.Narrow(atom, Floats)
		}
	}
}

// Unify is Match, and then applies the constraints that were waiting for that.
func (s *Solver) Unify(a, b *Type) bool {
	ok := s.Match(a, b)
	if ok {
		s.solve()
	}
	return ok
}

// Match makes two types equal, and reports whether they can be.
func (s *Solver) Match(a, b *Type) bool {
	a, b = a.Find(), b.Find()
	switch {
	case a == b:
		return true
	case a.Form == UnknownForm:
		return s.bind(a, b)
	case b.Form == UnknownForm:
		return s.bind(b, a)
	case a.Form != b.Form || a.Kind != b.Kind:
		return false
	case a.Form == FuncForm:
		a.Sig.Applied, b.Sig.Applied = true, true
		same := func(p, q Param) bool { return p.RefMut == q.RefMut && s.Match(p.Type, q.Type) }
		return slices.EqualFunc(a.Sig.Params, b.Sig.Params, same) && s.Match(a.Sig.Result, b.Sig.Result)
	}
	return a.Name == b.Name && slices.Equal(a.Fields, b.Fields) && slices.EqualFunc(a.Args, b.Args, s.Match) && slices.EqualFunc(a.Parts, b.Parts, s.Match)
}

// Same compares two types that have no unknown, whatever their code.
func Same(a, b *Type) bool { return new(Solver).Match(a, b) }

func (s *Solver) bind(u, t *Type) bool {
	allowed := u.allowed & t.Class()
	if s.visited = 0; allowed == 0 || s.contains(t, u) {
		return false
	}
	if t.Form != UnknownForm {
		u.bound = t
		s.wake(u)
		return true
	}
	for _, side := range []*Type{u, t} {
		if side.allowed != allowed {
			s.wake(side)
		}
	}
	if len(u.waiting) > len(t.waiting) {
		u, t = t, u
	}
	u.bound, t.allowed, t.never = t, allowed, t.never && u.never
	t.waiting, u.waiting = append(t.waiting, u.waiting...), nil
	if t.Callee == nil {
		t.Callee = u.Callee
	}
	return true
}

func (s *Solver) contains(t, u *Type) bool {
	if t = t.Find(); t == u || t.Settled {
		return t == u
	}
	if s.visited++; s.visited > MaxTypeSize {
		refuseSize(s.At)
	}
	return slices.ContainsFunc(t.children(), func(child *Type) bool { return s.contains(child, u) })
}

func (t *Type) children() []*Type {
	if t.Form == FuncForm {
		return append(t.Sig.Types(), t.Sig.Result)
	}
	if len(t.Args) > 0 {
		return slices.Concat(t.Args, t.Parts)
	}
	return t.Parts
}

func (s *Solver) wake(u *Type) {
	s.Woken, u.waiting = append(s.Woken, u.waiting...), nil
}

// Constrain applies a rule as soon as it can be.
func (s *Solver) Constrain(level int, try func() []*Type, guess func() bool) *Constraint {
	c := &Constraint{Try: try, Guess: guess}
	s.Woken = append(s.Woken, c)
	s.solve()
	if !c.Done {
		s.Stuck[level] = append(s.Stuck[level], c)
	}
	return c
}

func (s *Solver) solve() {
	if s.Solving {
		return
	}
	s.Solving = true
	for i := 0; i < len(s.Woken); i++ {
		c := s.Woken[i]
		if c.Done {
			continue
		}
		awaited := c.Try()
		c.Done = awaited == nil
		for _, t := range awaited {
			if t = t.Find(); t.Form == UnknownForm {
				t.waiting = append(t.waiting, c)
			}
		}
	}
	s.Woken, s.Solving = s.Woken[:0], false
}

// GuessOnce lets the first stuck constraint that is ready to guess do so.
func (s *Solver) GuessOnce() bool {
	for level := range s.Stuck {
		for len(s.Stuck[level]) > 0 && s.Stuck[level][0].Done {
			s.Stuck[level] = s.Stuck[level][1:]
		}
		for _, c := range s.Stuck[level] {
			if !c.Done && c.Guess() {
				s.Woken = append(s.Woken, c)
				s.solve()
				return true
			}
		}
	}
	return false
}

// ApplyDefaults decides every unknown that is left.
func (s *Solver) ApplyDefaults() {
	for i := 0; i < len(s.unknowns); i++ {
		switch t := s.unknowns[i].Find(); {
		case t.Form != UnknownForm:
		case t.never && t.IsOpen():
			s.Unify(t, TupleOf())
		case t.allowed == Integers || t.allowed == Numbers:
			s.Unify(t, ScalarOf(ir.I64))
		default:
			s.Unify(t, ScalarOf(ir.F64))
		}
	}
}

// Settle removes from t the unknowns, which must all have been decided.
func (t *Type) Settle() *Type {
	if t = t.Find(); t.Settled {
		return t
	}
	t.Settled, t.weight = true, 0
	for i, part := range t.Parts {
		t.Parts[i] = part.Settle()
		t.weight = min(t.weight+1+t.Parts[i].weight, MaxTypeSize+1)
	}
	for i, arg := range t.Args {
		t.Args[i] = arg.Settle()
	}
	if t.Sig != nil {
		for i, p := range t.Sig.Params {
			t.Sig.Params[i].Type = p.Type.Settle()
		}
		t.Sig.Result = t.Sig.Result.Settle()
	}
	return t
}

// Once does work as soon as something is known of each of the types, or else when it is time to guess.
func (s *Solver) Once(level int, types []*Type, work func()) {
	open := func() []*Type {
		return slices.DeleteFunc(slices.Clone(types), func(t *Type) bool { return !t.IsOpen() })
	}
	s.When(level, open, work)
}

// When does work as soon as awaited lists no unknown, or else when it is time to guess.
func (s *Solver) When(level int, awaited func() []*Type, work func()) {
	if len(awaited()) == 0 {
		work()
		return
	}
	forced := false
	s.Constrain(level, func() []*Type {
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

// Copied is t with unknowns of its own, so that it can be unified on trial.
func (t *Type) Copied() *Type { return t.copiedWith(map[*Type]*Type{}) }

func (t *Type) copiedWith(copies map[*Type]*Type) *Type {
	t = t.Find()
	if copies[t] != nil {
		return copies[t]
	}
	inner := func(t *Type) *Type { return t.copiedWith(copies) }
	twin := t.WithParts(lists.Map(t.Parts, inner))
	twin.Args = lists.Map(t.Args, inner)
	if t.Form == UnknownForm {
		twin.unknown = &unknown{allowed: t.allowed}
	} else if t.Sig != nil {
		twin.Sig = &Signature{Params: slices.Clone(t.Sig.Params), Result: inner(t.Sig.Result)}
		for i, p := range t.Sig.Params {
			twin.Sig.Params[i].Type = inner(p.Type)
		}
	}
	copies[t] = twin
	return twin
}
