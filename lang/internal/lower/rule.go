package lower

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/prelude"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// attachRules gives the Func being lowered its rules, to be lowered when they are asked for.
func (l *Lowerer) attachRules(name string, rules []program.Rule, sig *typing.Signature, args []*typing.Type) {
	if len(rules) == 0 {
		return
	}
	l.Func.Rules = later(l, func(l *Lowerer) *ir.Rules {
		out := &ir.Rules{Wrt: WrtOf(0, sig, args), Blind: blindSpots(name, sig, args)}
		slots := map[string]**ir.Func{"jvp": &out.JVP, "vjp": &out.VJP, "forward": &out.Forward, "reverse": &out.Reverse}
		var half program.Rule
		for _, r := range program.InForce(rules) {
			*slots[r.Attribute] = l.ruleFunc(r, name, sig, args)
			if program.HalfOf(r.Def.Func) != "" {
				half = r
			}
		}
		if out.Forward == nil && out.Reverse != nil {
			out.Forward = l.missingHalf("forward", half, name, sig, args)
		} else if out.Reverse == nil && out.Forward != nil {
			out.Reverse = l.missingHalf("reverse", half, name, sig, args)
		}
		return out
	})
}

func blindSpots(name string, sig *typing.Signature, args []*typing.Type) []*ir.Error {
	var blind []*ir.Error
	for i, p := range sig.Params {
		for k, leaf := range args[i].Leaves() {
			var problem *ir.Error
			switch {
			case !leaf.HasFloats() || p.Differentiable():
			case p.Type.HoldsFunc():
				captured := capturedName(args[i], k)
				problem = &ir.Error{
					Message: fmt.Sprintf("the rule of %s cannot account for %s, which varies, and which its argument %s captures", name, captured, p.Name),
					Help:    fmt.Sprintf("pass it in: %s(%s, %s, …), with %[3]s as a parameter of %[2]s too", name, p.Name, captured),
				}
			default:
				problem = &ir.Error{
					Message: fmt.Sprintf("the rule of %s cannot account for its no_diff parameter %s, which varies here", name, p.Name),
					Help:    fmt.Sprintf("remove no_diff and give %s a derivative in the rule, or pass detach(…)", p.Name),
				}
			}
			blind = append(blind, problem)
		}
	}
	return blind
}

// capturedName is the variable that holds leaf k of a function value.
func capturedName(t *typing.Type, k int) string {
	offsets := t.LaidOut().Offsets
	for i, part := range t.Parts {
		if k >= offsets[i+1] {
			continue
		}
		if program.CodeOf(t) != nil && program.CodeOf(t).Kind == program.ClosureCode && part.LaidOut().Nesting == 0 {
			return program.CodeOf(t).Unit.Frames[program.CodeOf(t).Node].Captures[i].Name
		}
		return capturedName(part, k-offsets[i])
	}
	return "a value"
}

// ruleGlue starts a Func with the parameters that ir.Rules asks for: the tape
// of a half, the arguments, and the floats of the tangents or of the seed.
func (l *Lowerer) ruleGlue(r program.Rule, sig *typing.Signature, types []*typing.Type) (glue *Lowerer, args []Value, floats []*ir.Value) {
	fn := ir.NewFunc(r.Def.Name, r.Def.Span)
	fn.Wrapper, fn.Builtin = true, l.World.IsPrelude()
	glue = NewLowerer(l.job, l.World, nil, fn)
	glue.Instance = l.Instance
	if r.Attribute == "forward" || r.Attribute == "reverse" {
		glue.Tape = fn.Body.AddParam(ir.Tape.Type(), "tape")
	}
	linear := check.RuleSignature(r.Attribute, sig).Params
	if r.Attribute != "reverse" {
		for i, t := range types {
			args = append(args, parameter(fn.Body, t, sig.Params[i].Name))
		}
		linear = linear[len(types):]
	}
	for _, p := range linear {
		for i, name := range p.Type.LeafNames(p.Name) {
			if leaf := p.Type.Leaves()[i]; leaf.HasFloats() {
				floats = append(floats, fn.Body.AddParam(leaf, name))
			}
		}
	}
	return glue, args, floats
}

// ruleFunc adapts a rule, which deals in whole values, to the float leaves of ir.Rules.
func (l *Lowerer) ruleFunc(r program.Rule, target string, sig *typing.Signature, types []*typing.Type) *ir.Func {
	glue, args, floats := l.ruleGlue(r, sig, types)
	// A derivative of an enum must be its variant, so a pair passes such arguments from half to half.
	var wrt Value
	if r.Attribute == "reverse" {
		wrt = Tuple(varying(sig, lists.Map(types, Undefined))...)
	} else {
		wrt = Tuple(varying(sig, args)...)
	}
	passesVariants := glue.Tape != nil && wrt.Type.HoldsEnum()
	if passesVariants && r.Attribute == "reverse" {
		for i, leaf := range slices.Backward(wrt.Leaves) {
			wrt.Leaves[i] = glue.B.Value(ir.OpPop, leaf.Type, glue.Tape)
			wrt.Leaves[i].Def.Slot = &ir.Slot{InFrame: true}
		}
	}
	switch r.Attribute {
	case "jvp":
		args = append(args, glue.withFloats(wrt, floats).Parts()...)
	case "vjp", "reverse":
		args = append(args, glue.seed(sig.Result, floats))
	}
	var inst *program.Instance
	if l.World.IsPrelude() {
		inst = glue.LibraryFunc(r.Def.Name, sig.Result.Leaves()[0].Kind)
	} else {
		check.RequireRuleFits(r, target, check.NewChecker(l.job.Job, l.World).ItemType(r.Def.Func).Sig, sig)
		inst = glue.Item(r.Def, TypesOf(args))
	}
	var tape []*ir.Value
	if glue.Tape != nil {
		tape = append(tape, glue.Tape)
	}
	result := glue.invoke(inst, &typing.Signature{}, tape, args)[0]
	switch r.Attribute {
	case "jvp":
		glue.RequireSameVariants(result.Part(0), result.Part(1), "the rule "+r.Def.Name)
		glue.Func.Return(slices.Concat(result.Part(0).Leaves, floatLeaves(result.Part(1).Leaves))...)
	case "forward":
		for i := 0; passesVariants && i < len(wrt.Leaves); i++ {
			glue.B.Emit(ir.OpPush, []*ir.Value{glue.Tape, wrt.Leaves[i]}).Slot = &ir.Slot{InFrame: true}
		}
		glue.Func.Return(result.Leaves...)
	default:
		glue.RequireSameVariants(Value{result.Type, wrt.Leaves}, result, "the rule "+r.Def.Name)
		glue.Func.Return(floatLeaves(result.Leaves)...)
	}
	return withoutGlue(glue.Func)
}

// seed is a value of type t with the given floats, and zeros elsewhere. An array
// of integers is as long as the floats beside it, or else empty.
func (l *Lowerer) seed(t *typing.Type, floats []*ir.Value) Value {
	switch {
	case !t.HoldsFloat():
		return Value{t, lists.Map(t.Leaves(), ir.Zero)}
	case len(floats) == len(t.Leaves()):
		return Value{t, floats}
	case t.Form == typing.ArrayForm:
		return l.Tabulate(l.B.Len(floats[0]), t.Elem(), func(i *ir.Value) Value {
			return l.seed(t.Elem(), lists.Map(floats, func(array *ir.Value) *ir.Value { return l.Read(array, i) }))
		})
	}
	return Assemble(t, lists.Map(t.Parts, func(part *typing.Type) Value {
		n := len(floatLeaves(Undefined(part).Leaves))
		own := floats[:n:n]
		floats = floats[n:]
		return l.seed(part, own)
	}))
}

// missingHalf is a half that only says that it is missing.
func (l *Lowerer) missingHalf(attribute string, other program.Rule, target string, sig *typing.Signature, types []*typing.Type) *ir.Func {
	glue, _, _ := l.ruleGlue(program.Rule{Attribute: attribute, Def: other.Def}, sig, types)
	want := check.RuleSignature(attribute, sig)
	glue.B.Assert(ir.BoolConst(false), fmt.Sprintf("%s has the #[%s] half %s, but no #[%s] half", target, other.Attribute, other.Def.Name, attribute),
		fmt.Sprintf("write #[%s(%s)] fn %[2]s_%[1]s%[3]s", attribute, target, want.Text(true)))
	results := lists.Map(want.Result.Leaves(), ir.Zero)
	if attribute == "reverse" {
		results = floatLeaves(results)
	}
	glue.Func.Return(results...)
	return glue.Func
}

// withUsersRules calls a built-in through a Func that has the user's rules, if any fit these types.
func (l *Lowerer) withUsersRules(b *program.Builtin, args []Value, result *typing.Type) (Value, bool) {
	l.Instance.DependOn(program.Topic{Name: b.Name})
	all := l.World.Rules[program.Topic{Name: b.Name}]
	if len(all) == 0 {
		return Value{}, false
	}
	if v, ok := l.callRuled(b, all, args, result); ok || result.Core().Kind != ir.F32 {
		return v, ok
	}
	// A rule for f64 serves f32 too.
	wide := Widened(TypesOf(args))
	if rules, _ := rulesFor(b, all, wide); len(rules) == 0 {
		return Value{}, false
	}
	args = slices.Clone(args)
	for i, t := range wide {
		args[i] = l.recast(args[i], t)
	}
	v, _ := l.callRuled(b, all, args, Widened([]*typing.Type{result})[0])
	return l.recast(v, result), true
}

// A cover is how a rule reaches the arguments of a built-in.
type cover uint8

const (
	asTheyAre cover = iota
	byElement
	flattened
)

func rulesFor(b *program.Builtin, all []program.Rule, args []*typing.Type) ([]program.Rule, cover) {
	switch rules := RulesAt(all, args); {
	case len(rules) > 0:
		return rules, asTheyAre
	case b.Elementwise:
		return RulesAt(all, lists.Map(args, (*typing.Type).Core)), byElement
	case b.Reduces && args[0].HoldsFloat():
		return RulesAt(all, []*typing.Type{typing.ArrayOf(typing.WidestFloat(args[0]))}), flattened
	}
	return nil, asTheyAre
}

func (l *Lowerer) callRuled(b *program.Builtin, all []program.Rule, args []Value, result *typing.Type) (Value, bool) {
	rules, how := rulesFor(b, all, TypesOf(args))
	if len(rules) == 0 {
		return Value{}, false
	}
	inst := l.ruledBuiltin(b, rules)
	switch how {
	case byElement:
		return Value{result, []*ir.Value{l.eachElement(b.Name, func(l *Lowerer, xs []*ir.Value) *ir.Value {
			return l.B.Call(inst.Func, xs...).Result()
		}, LeavesOf(args))}}, true
	case flattened:
		args = []Value{l.Flatten(args[0], result.Kind)}
	}
	return l.invoke(inst, &typing.Signature{}, nil, args)[0], true
}

// Widened has f64 for f32, in numbers and in arrays of them.
func Widened(types []*typing.Type) []*typing.Type {
	return lists.Map(types, func(t *typing.Type) *typing.Type {
		if core := t.Core(); core.Form == typing.ScalarForm && core.Kind == ir.F32 {
			return typing.FloatsLike(t)
		}
		return t
	})
}

// recast converts a float, or an array of floats, to t.
func (l *Lowerer) recast(v Value, t *typing.Type) Value {
	switch {
	case typing.Same(v.Type, t):
		return v
	case t.Form == typing.ScalarForm:
		return Leaf(l.Convert(v.Only(), t.Kind))
	}
	return l.Tabulate(l.Length(v), t.Elem(), func(i *ir.Value) Value { return l.recast(l.Element(v, i), t.Elem()) })
}

func RulesAt(rules []program.Rule, args []*typing.Type) []program.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r program.Rule) bool { return !slices.EqualFunc(r.Target.Types(), args, typing.Same) })
}

func (l *Lowerer) ruledBuiltin(b *program.Builtin, rules []program.Rule) *program.Instance {
	sig, owner := rules[0].Target, rules[0].Def
	site := owner.Func.Attrs[0].Span()
	if l.B.Span.IsUsers() && slices.ContainsFunc(typing.TupleOf(sig.Types()...).Leaves(), ir.Type.IsArray) {
		// A function of arrays can fail. This Func is not inlined, so each call gets its own, with its own place.
		site, owner = l.B.Span, l.owner
	}
	return l.instantiate(l.World, blueprint{
		key: fmt.Sprintf("ruled %s %s %p %d %p", b.Name, typing.Keys(sig.Types()), site.Source, site.Start, owner), name: b.Name, span: prelude.Span(), sig: sig, args: sig.Types(),
		body: func(l *Lowerer, _ Value, args []Value) []Value {
			l.Instance.DependOn(program.Topic{Name: b.Name})
			l.Instance.DependOn(program.Topic{Def: owner})
			l.attachRules(b.Name, rules, sig, sig.Types())
			l.B.Span = site
			return []Value{l.job.library.Emit(l, b, args, nil, sig.Result)}
		},
	})
}
