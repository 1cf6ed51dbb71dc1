package ir

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Verify checks f and all that it reaches: the links between blocks, instructions
// and values, the type of every operation, that every use is in scope, and that
// on every path the pops of a tape mirror its pushes. Its error is an [*Error]
// that names the instruction, and means that the pass which made f has a bug.
func Verify(f *Func) error {
	components := Components(nil, f)
	if err := verifyFuncs(components); err != nil {
		return err
	}
	return newTapeChecker(func(push, pop *Instr) bool { return push.Slot == pop.Slot }).check(components)
}

func verifyFuncs(components []Component) error {
	for _, component := range components {
		for _, f := range component.Funcs {
			if err := verifyFunc(f); err != nil {
				return inFunc(f, err)
			}
		}
	}
	return nil
}

func verifyFunc(f *Func) error {
	if f.Body.Parent != nil {
		return errors.New("its body has a parent")
	}
	s := scopeChecker{inScope: map[*Value]bool{}, twins: map[*Block]int{}}
	if err := s.block(f.Body); err != nil {
		return err
	}
	return sameTypes("it returns", f.Body.Yield, f.Results)
}

// inFunc says in which function a fault lies.
func inFunc(f *Func, err error) *Error {
	fault := asError(err)
	return &Error{Span: fault.Span.Or(f.Span), Message: "in " + f.Name + ", " + fault.Message, Help: fault.Help}
}

// atInstr says at which instruction a fault lies.
func atInstr(in *Instr, err error) *Error {
	fault := asError(err)
	return &Error{Span: in.Span, Message: describeInstr(in) + ": " + fault.Message, Help: fault.Help}
}

func asError(err error) *Error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault
	}
	return &Error{Message: err.Error()}
}

type scopeChecker struct {
	inScope map[*Value]bool // false once the value's block has ended
	twins   map[*Block]int  // of the enclosing blocks
}

func (s *scopeChecker) block(b *Block) error {
	s.twins[b.Twin]++
	for _, p := range b.Params {
		if p == nil || p.Owner != b || p.Def != nil {
			return fmt.Errorf("parameter %s does not name its block as its owner", describeValue(p))
		}
		if err := s.define(p); err != nil {
			return err
		}
	}
	for _, in := range b.Instrs {
		if err := s.instr(b, in); err != nil {
			return err
		}
	}
	if err := s.use(b.Yield); err != nil {
		return fmt.Errorf("yield: %w", err)
	}
	for _, v := range b.Yield {
		if v.Type.Kind == Tape {
			return &Error{Message: "a block yields the tape " + describeValue(v), Help: "inner blocks use a tape by its name, and a callee takes it as a parameter"}
		}
	}
	s.end(b.Params)
	for _, in := range b.Instrs {
		s.end(in.Results)
	}
	s.twins[b.Twin]--
	return nil
}

func (s *scopeChecker) instr(b *Block, in *Instr) error {
	fail := func(err error) error { return atInstr(in, err) }
	if in.Parent != b {
		return fail(errors.New("its parent is not the block that holds it"))
	}
	if err := s.use(in.Args); err != nil {
		return fail(err)
	}
	for _, inner := range in.Blocks {
		if inner.Parent != in {
			return fail(errors.New("one of its blocks has another parent"))
		}
		if err := s.block(inner); err != nil {
			return err
		}
	}
	for _, v := range in.Results {
		if v == nil || v.Def != in || v.Owner != nil {
			return fail(errors.New("a result does not name it as its definition"))
		}
		if err := s.define(v); err != nil {
			return fail(err)
		}
	}
	if err := verifyTypes(in); err != nil {
		return fail(err)
	}
	if in.Op == OpRecall && (in.Recalled.IsConst() || s.twins[in.Recalled.Block()] == 0) {
		return fail(fmt.Errorf("%s is not defined in the twin of an enclosing block", describeValue(in.Recalled)))
	}
	return nil
}

func (s *scopeChecker) define(v *Value) error {
	if _, seen := s.inScope[v]; seen {
		return fmt.Errorf("%s is defined twice", describeValue(v))
	}
	if t := v.Type; t.Kind > Tape || t.Sparse < 0 || t.Sparse > t.Rank || t.Kind == Tape && t.IsArray() {
		return fmt.Errorf("%s has a malformed type", describeValue(v))
	}
	s.inScope[v] = true
	return nil
}

func (s *scopeChecker) end(values []*Value) {
	for _, v := range values {
		s.inScope[v] = false
	}
}

func (s *scopeChecker) use(values []*Value) error {
	for _, v := range values {
		switch {
		case v == nil:
			return errors.New("an operand is missing")
		case v.IsConst() && v.Type.IsArray() && v.Bits != 0:
			return errors.New("a constant array is not empty")
		case !v.IsConst() && !s.inScope[v]:
			return fmt.Errorf("%s is out of scope", describeValue(v))
		}
	}
	return nil
}

func sameTypes(what string, values []*Value, want []Type) error {
	if got := TypesOf(values); !slices.Equal(got, want) {
		return fmt.Errorf("%s %s where %s is needed", what, typeList(got), typeList(want))
	}
	return nil
}

func typeList(types []Type) string {
	if len(types) == 0 {
		return "nothing"
	}
	return "(" + joined(types, Type.String) + ")"
}

func joined[T any](list []T, text func(T) string) string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func describeValue(v *Value) string {
	switch {
	case v == nil:
		return "nil"
	case v.Name != "":
		return v.Name
	case v.Def != nil:
		return "the result of " + describeInstr(v.Def)
	}
	return "an unnamed value"
}

// opName is the operation of in, or its primitive.
func opName(in *Instr) string {
	if in.Op == OpMath && in.Math.isKnown() {
		return in.Math.String()
	}
	return in.Op.String()
}

// describeInstr is enough of an instruction to know it by: `y = call f`, `push #1 k`.
func describeInstr(in *Instr) string {
	text := opName(in)
	if len(in.Results) > 0 && in.Results[0] != nil && in.Results[0].Name != "" {
		text = in.Results[0].Name + " = " + text
	}
	if in.Callee != nil {
		text += " " + in.Callee.Name
	}
	if in.Slot != nil && in.Slot.Number != 0 {
		text += fmt.Sprintf(" #%d", in.Slot.Number)
	}
	if in.Op == OpPush && len(in.Args) == 2 && in.Last() != nil && in.Last().Name != "" {
		text += " " + in.Last().Name
	}
	return "`" + text + "`"
}

// locateInstr is describeInstr for an instruction that the error does not point at.
func locateInstr(in *Instr) string {
	if line := in.Span.Line(); line > 0 {
		return fmt.Sprintf("%s on line %d", describeInstr(in), line)
	}
	return describeInstr(in)
}
