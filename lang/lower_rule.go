package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// attachRules gives the Func being lowered its rules, to be lowered when they are asked for.
func (l *lowerer) attachRules(name string, rules []rule, sig *signature, args []*typ) {
	if len(rules) == 0 {
		return
	}
	l.fn.Rules = later(l, func(l *lowerer) *ir.Rules {
		out := &ir.Rules{Wrt: wrtOf(0, sig, args), Blind: blindSpots(name, sig, args)}
		slots := map[string]**ir.Func{"jvp": &out.JVP, "vjp": &out.VJP, "forward": &out.Forward, "reverse": &out.Reverse}
		var half rule
		for _, r := range inForce(rules) {
			*slots[r.attribute] = l.ruleFunc(r, name, sig, args)
			if halfOf(r.def.fn) != "" {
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

func blindSpots(name string, sig *signature, args []*typ) []*ir.Error {
	var blind []*ir.Error
	for i, p := range sig.params {
		for k, leaf := range args[i].leaves() {
			var problem *ir.Error
			switch {
			case !leaf.HasFloats() || p.differentiable():
			case p.t.holdsFunc():
				captured := capturedName(args[i], k)
				problem = &ir.Error{
					Message: fmt.Sprintf("the rule of %s cannot account for %s, which varies, and which its argument %s captures", name, captured, p.name),
					Help:    fmt.Sprintf("pass it in: %s(%s, %s, …), with %[3]s as a parameter of %[2]s too", name, p.name, captured),
				}
			default:
				problem = &ir.Error{
					Message: fmt.Sprintf("the rule of %s cannot account for its no_diff parameter %s, which varies here", name, p.name),
					Help:    fmt.Sprintf("remove no_diff and give %s a derivative in the rule, or pass detach(…)", p.name),
				}
			}
			blind = append(blind, problem)
		}
	}
	return blind
}

// capturedName is the variable that holds leaf k of a function value.
func capturedName(t *typ, k int) string {
	offsets := t.laidOut().offsets
	for i, part := range t.parts {
		if k >= offsets[i+1] {
			continue
		}
		if t.code != nil && t.code.kind == closureCode && part.laidOut().nesting == 0 {
			return t.code.unit.functions[t.code.node].captures[i].name
		}
		return capturedName(part, k-offsets[i])
	}
	return "a value"
}

// ruleGlue starts a Func with the parameters that ir.Rules asks for: the tape
// of a half, the arguments, and the floats of the tangents or of the seed.
func (l *lowerer) ruleGlue(r rule, sig *signature, types []*typ) (glue *lowerer, args []value, floats []*ir.Value) {
	fn := ir.NewFunc(r.def.name, r.def.span)
	fn.Wrapper, fn.Builtin = true, l.world.isPrelude()
	glue = newLowerer(l.job, l.world, nil, fn)
	glue.instance = l.instance
	if r.attribute == "forward" || r.attribute == "reverse" {
		glue.tape = fn.Body.AddParam(ir.Tape.Type(), "tape")
	}
	linear := ruleSignature(r.attribute, sig).params
	if r.attribute != "reverse" {
		for i, t := range types {
			args = append(args, parameter(fn.Body, t, sig.params[i].name))
		}
		linear = linear[len(types):]
	}
	for _, p := range linear {
		for i, name := range p.t.leafNames(p.name) {
			if leaf := p.t.leaves()[i]; leaf.HasFloats() {
				floats = append(floats, fn.Body.AddParam(leaf, name))
			}
		}
	}
	return glue, args, floats
}

// ruleFunc adapts a rule, which deals in whole values, to the float leaves of ir.Rules.
func (l *lowerer) ruleFunc(r rule, target string, sig *signature, types []*typ) *ir.Func {
	glue, args, floats := l.ruleGlue(r, sig, types)
	switch r.attribute {
	case "jvp":
		args = append(args, glue.withFloats(tuple(varying(sig, args)...), floats).parts()...)
	case "vjp", "reverse":
		args = append(args, glue.seed(sig.result, floats))
	}
	var inst *instance
	if l.world.isPrelude() {
		inst = glue.libraryFunc(r.def.name, sig.result.leaves()[0].Kind)
	} else {
		requireRuleFits(r, target, newChecker(l.job, l.world).itemType(r.def.fn).sig, sig)
		inst = glue.item(r.def, typesOf(args))
	}
	var tape []*ir.Value
	if glue.tape != nil {
		tape = append(tape, glue.tape)
	}
	result := glue.invoke(inst, &signature{}, tape, args)[0]
	switch r.attribute {
	case "jvp":
		glue.fn.Return(slices.Concat(result.part(0).leaves, floatLeaves(result.part(1).leaves))...)
	case "forward":
		glue.fn.Return(result.leaves...)
	default:
		glue.fn.Return(floatLeaves(result.leaves)...)
	}
	return withoutGlue(glue.fn)
}

// seed is a value of type t with the given floats, and zeros elsewhere. An array
// of integers is as long as the floats beside it, or else empty.
func (l *lowerer) seed(t *typ, floats []*ir.Value) value {
	switch {
	case !t.holdsFloat():
		return value{t, mapped(t.leaves(), ir.Zero)}
	case len(floats) == len(t.leaves()):
		return value{t, floats}
	case t.form == arrayForm:
		return l.tabulate(l.b.Len(floats[0]), t.elem(), func(i *ir.Value) value {
			return l.seed(t.elem(), mapped(floats, func(array *ir.Value) *ir.Value { return l.read(array, i) }))
		})
	}
	return assemble(t, mapped(t.parts, func(part *typ) value {
		n := len(floatLeaves(undefined(part).leaves))
		own := floats[:n:n]
		floats = floats[n:]
		return l.seed(part, own)
	}))
}

// missingHalf is a half that only says that it is missing.
func (l *lowerer) missingHalf(attribute string, other rule, target string, sig *signature, types []*typ) *ir.Func {
	glue, _, _ := l.ruleGlue(rule{attribute: attribute, def: other.def}, sig, types)
	want := ruleSignature(attribute, sig)
	glue.b.Assert(ir.BoolConst(false), fmt.Sprintf("%s has the #[%s] half %s, but no #[%s] half", target, other.attribute, other.def.name, attribute),
		fmt.Sprintf("write #[%s(%s)] fn %[2]s_%[1]s%[3]s", attribute, target, want.text(true)))
	results := mapped(want.result.leaves(), ir.Zero)
	if attribute == "reverse" {
		results = floatLeaves(results)
	}
	glue.fn.Return(results...)
	return glue.fn
}

// withUsersRules calls a built-in through a Func that has the user's rules, if any fit these types.
func (l *lowerer) withUsersRules(b *builtin, args []value, result *typ) (value, bool) {
	l.instance.dependOn(topic{name: b.name})
	all := l.world.rules[topic{name: b.name}]
	if len(all) == 0 {
		return value{}, false
	}
	if v, ok := l.callRuled(b, all, args, result); ok || result.core().kind != ir.F32 {
		return v, ok
	}
	// A rule for f64 serves f32 too.
	wide := widened(typesOf(args))
	if rules, _ := rulesFor(b, all, wide); len(rules) == 0 {
		return value{}, false
	}
	args = slices.Clone(args)
	for i, t := range wide {
		args[i] = l.recast(args[i], t)
	}
	v, _ := l.callRuled(b, all, args, widened([]*typ{result})[0])
	return l.recast(v, result), true
}

// A cover is how a rule reaches the arguments of a built-in.
type cover uint8

const (
	asTheyAre cover = iota
	byElement
	flattened
)

func rulesFor(b *builtin, all []rule, args []*typ) ([]rule, cover) {
	switch rules := rulesAt(all, args); {
	case len(rules) > 0:
		return rules, asTheyAre
	case b.elementwise:
		return rulesAt(all, mapped(args, (*typ).core)), byElement
	case b.reduces && args[0].holdsFloat():
		return rulesAt(all, []*typ{arrayOf(widestFloat(args[0]))}), flattened
	}
	return nil, asTheyAre
}

func (l *lowerer) callRuled(b *builtin, all []rule, args []value, result *typ) (value, bool) {
	rules, how := rulesFor(b, all, typesOf(args))
	if len(rules) == 0 {
		return value{}, false
	}
	inst := l.ruledBuiltin(b, rules)
	switch how {
	case byElement:
		return value{result, []*ir.Value{l.eachElement(b.name, func(l *lowerer, xs []*ir.Value) *ir.Value {
			return l.b.Call(inst.fn, xs...).Result()
		}, leavesOf(args))}}, true
	case flattened:
		args = []value{l.flatten(args[0], result.kind)}
	}
	return l.invoke(inst, &signature{}, nil, args)[0], true
}

// widened has f64 for f32, in numbers and in arrays of them.
func widened(types []*typ) []*typ {
	return mapped(types, func(t *typ) *typ {
		if core := t.core(); core.form == scalarForm && core.kind == ir.F32 {
			return floatsLike(t)
		}
		return t
	})
}

// recast converts a float, or an array of floats, to t.
func (l *lowerer) recast(v value, t *typ) value {
	switch {
	case sameType(v.t, t):
		return v
	case t.form == scalarForm:
		return leaf(l.convert(v.only(), t.kind))
	}
	return l.tabulate(l.length(v), t.elem(), func(i *ir.Value) value { return l.recast(l.element(v, i), t.elem()) })
}

func rulesAt(rules []rule, args []*typ) []rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !slices.EqualFunc(r.target.types(), args, sameType) })
}

func (l *lowerer) ruledBuiltin(b *builtin, rules []rule) *instance {
	sig, owner := rules[0].target, rules[0].def
	site := owner.fn.Attrs[0].Span()
	if l.b.Span.IsUsers() && slices.ContainsFunc(tupleOf(sig.types()...).leaves(), ir.Type.IsArray) {
		// A function of arrays can fail. This Func is not inlined, so each call gets its own, with its own place.
		site, owner = l.b.Span, l.owner
	}
	return l.instantiate(l.world, blueprint{
		key: fmt.Sprintf("ruled %s %s %p %d %p", b.name, keys(sig.types()), site.Source, site.Start, owner), name: b.name, span: preludeSpan(), sig: sig, args: sig.types(),
		body: func(l *lowerer, _ value, args []value) []value {
			l.instance.dependOn(topic{name: b.name})
			l.instance.dependOn(topic{def: owner})
			l.attachRules(b.name, rules, sig, sig.types())
			l.b.Span = site
			return []value{b.lower(l, args, sig.result)}
		},
	})
}
