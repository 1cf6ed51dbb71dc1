package proof

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The reference has only forward mode, so it cannot clip an adjoint. Nor can it tell which calls
// are active, and so which take their value from a rule. A program's rules therefore clip at a bound
// that is never met, and scale their values by 1. checkCheckpoints then changes both numbers.
const wideBound, plainValue = "-1e9, 1e9", "(1.0 * ruled"

func clipped(x string) string {
	return "({ let d = " + x + "; unflatten(d, clamp(flatten(d), " + wideBound + ")) })"
}

// ruledHelper adds a function with rules, and often one that calls it under a checkpoint.
func (g *generator) ruledHelper(f *function) {
	f.params, f.result = g.parameters(dataTypes), pick(g, differentiableTypes...)
	// Its rules take first derivatives of f, which in forward mode would go through a flat body,
	// and through a clipped tangent would not be linear.
	all := g.functions
	if first := slices.IndexFunc(all, func(f *function) bool { return f.flat || f.clips }); first >= 0 {
		g.functions = all[:first]
	}
	g.define(f, scope{generator: g, order: maxOrder}, "")
	twin := g.ruled(f)
	if g.oneIn(2) {
		twin = g.checkpointed(twin)
	}
	g.functions = append(all, twin)
}

// ruled gives f a twin with rules. The rules are those of f, whatever the twin's
// own body does, so a rule that is ignored at any order shows.
func (g *generator) ruled(f *function) *function {
	twin := &function{name: g.name("ruled"), params: f.params, result: f.result, ruled: true}
	fill := ruleTemplate(twin.name, f)
	forwards, backwards := g.evenly(3) > 0, g.evenly(3)
	factor, body, tangent, seed := 1.0, "$f($args)", "jvp($f)($args, $dargs).1", "dy"
	if !forwards && backwards == 0 {
		backwards = 2
	}
	if backwards > 0 && g.oneIn(2) {
		seed = clipped(seed)
	}
	switch {
	case forwards:
		factor, body = 0.5, "0.5 * "+body
		if backwards > 0 && g.oneIn(4) {
			tangent, twin.clips = clipped(tangent), true
		}
	case seed == "dy":
		twin.flat, body = true, "detach("+body+")"
	}
	g.items = append(g.items, fill("fn $twin($params) -> $T { "+body+" }"))
	if forwards {
		g.items = append(g.items, fill("#[jvp($twin)]\nfn $twin_jvp($params, $tangents) -> ($T, $T) { ((1.0 * $twin($args)), "+tangent+") }"))
	}
	switch backwards {
	case 1:
		g.items = append(g.items, fill("#[vjp($twin)]\nfn $twin_vjp($params, dy: $T) -> $dxs { vjp($f)($args, "+seed+").1 }"))
	case 2:
		g.items = append(g.items,
			fill("#[forward($twin)]\nfn $twin_forward($params) -> $T { $pushes(1.0 * $twin($args)) }"),
			fill("#[reverse($twin)]\nfn $twin_reverse(dy: $T) -> $dxs { $popsvjp($f)($args, "+seed+").1 }"))
	}
	g.nested = true
	twin.run = func(args []value) (value, env) {
		y, _ := f.run(args)
		return y.each(func(x dual) dual { return slices.Concat(dual{factor * x[0]}, x[1:]) }), nil
	}
	return twin
}

// ruleTemplate fills in the text of a function named twin, or of its rules, that stands for f.
func ruleTemplate(twin string, f *function) func(string) string {
	joined := func(params []*variable, separator string, text func(*variable) string) string {
		return strings.Join(mapped(params, text), separator)
	}
	wrt := slices.DeleteFunc(slices.Clone(f.params), func(p *variable) bool { return !p.typ.hasFloats() })
	dxs := wrt[0].typ.name
	if len(wrt) > 1 {
		dxs = tupleOf().compose(mapped(wrt, func(p *variable) string { return p.typ.name }))
	}
	lastFirst := slices.Clone(f.params)
	slices.Reverse(lastFirst)
	return strings.NewReplacer(
		"$f", f.name, "$twin", twin, "$params", signature(f.params), "$T", f.result.name, "$dxs", dxs,
		"$args", joined(f.params, ", ", func(p *variable) string { return p.name }),
		"$tangents", joined(wrt, ", ", func(p *variable) string { return "d" + p.name + ": " + p.typ.name }),
		"$dargs", joined(wrt, ", ", func(p *variable) string { return "d" + p.name }),
		"$pushes", joined(f.params, "", func(p *variable) string { return "push(" + p.name + "); " }),
		"$pops", joined(lastFirst, "", func(p *variable) string { return "let " + p.name + ": " + p.typ.name + " = pop(); " }),
	).Replace
}

// checkpointed takes the sines of what f gives, under a checkpoint. So the replay needs the values of f too.
func (g *generator) checkpointed(f *function) *function {
	kept := *f
	kept.name = g.name("kept")
	const sines = "({ let r = $f($args); unflatten(r, sin(flatten(r))) })"
	g.items = append(g.items, ruleTemplate(kept.name, f)(pick(g,
		"#[checkpoint]\nfn $twin($params) -> $T { "+sines+" }",
		"fn $twin($params) -> $T { let mut y = "+sines+"; #[checkpoint] for _ in 0..2 { y = 0.5 * ("+sines+" + y); } y }")))
	kept.run = func(args []value) (value, env) {
		y, _ := f.run(args)
		return y.each(dual.sin), nil
	}
	return &kept
}

var checkpointPattern = regexp.MustCompile(`#\[checkpoint(\(\d+\))?\]`)

// checkCheckpoints needs no reference. With rules that do clip, and whose values
// are not their functions', the answers must be those without any checkpoint.
func (p program) checkCheckpoints(ctx context.Context) error {
	const quickly = ":set opt off\n:set engine interp\n"
	with := quickly + strings.NewReplacer(wideBound, "-0.05, 0.05", plainValue, "(0.9 * ruled").Replace(p.items)
	without := checkpointPattern.ReplaceAllStringFunc(with, func(attribute string) string { return strings.Repeat(" ", len(attribute)) })
	first, second := newSession(), newSession()
	defer first.Close()
	defer second.Close()
	if fault := ask(ctx, first, with).fault + ask(ctx, second, without).fault; fault != "" {
		return fmt.Errorf("with rules that clip, the definitions were refused: %s", fault)
	}
	// Reverse mode over reverse mode is where an adjoint could be clipped in two shares.
	for _, text := range slices.Compact([]string{p.queries[len(p.queries)-1].text, p.objective.secondOrder(1).text}) {
		got, want := ask(ctx, first, text), ask(ctx, second, text)
		if got.fault != want.fault || strings.Contains(got.fault, "internal error") || !slices.EqualFunc(got.lines, want.lines, p.sameLine) {
			return fmt.Errorf("%s gives\n%s\nbut without checkpoints\n%s\nin\n%s", text, got, want, with)
		}
	}
	return nil
}
