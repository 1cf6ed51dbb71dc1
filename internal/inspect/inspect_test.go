package inspect_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// prepare gives the call that ends a program of items.
func prepare(t *testing.T, program string, whole bool) *inspect.Call {
	t.Helper()
	ctx, w, machine := t.Context(), lang.NewWorkspace(), &interp.Machine{}
	t.Cleanup(machine.Close)
	entries := must(syntax.Parse(ctx, syntax.NewSource("test.ad", []byte(program)))).Entries
	defer w.Declare(lang.Nodes(entries))()
	for _, item := range entries[:len(entries)-1] {
		must(w.Compile(ctx, item)).Commit()
	}
	tools := inspect.Tools{
		Context: ctx, Machine: machine, Whole: whole,
		Compile: func(f *ir.Func, o ad.Options) (*ir.Func, error) {
			expanded, err := ad.Expand(ctx, f, o)
			if err != nil {
				return nil, err
			}
			return opt.Final(ctx, must(ad.Lower(ctx, expanded, o)), true)
		},
		Run: func(f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
			return machine.Run(ctx, f, args, env)
		},
	}
	call := entries[len(entries)-1].(*syntax.ExprStmt).X
	f := must(w.Call(ctx, call))
	args := must(tools.Run(must(tools.Compile(f.Setup, ad.Options{})), nil, interp.Env{})).Values
	return must(inspect.NewCall(tools, call.Span(), f, args))
}

func factsOf(v *inspect.Visit, name string) (facts []*inspect.Fact) {
	for _, fact := range v.Facts {
		if fact.Name == name {
			facts = append(facts, fact)
		}
	}
	for _, inner := range v.Inner {
		facts = append(facts, factsOf(inner, name)...)
	}
	return facts
}

const power = "fn power(x: f64, n: i64) -> f64 { let mut p = 1.0; for _ in 0..n { p *= x; } p }\n"

func TestExplainHasEachTripsValueAndDerivative(t *testing.T) {
	for call, derivative := range map[string]func(k float64) float64{
		"power(2.0, 5)":           func(k float64) float64 { return math.Pow(2, 5-k) },
		"jvp(power)(2.0, 5, 1.0)": func(k float64) float64 { return k * math.Pow(2, k-1) },
	} {
		facts := factsOf(must(prepare(t, power+call, false).Explain()).Root, "p")
		if len(facts) != 5 {
			t.Fatalf("%s has %d values of p", call, len(facts))
		}
		for i, fact := range facts {
			if k := float64(i + 1); fact.Value.Float() != math.Pow(2, k) || fact.Derivative.Float() != derivative(k) {
				t.Errorf("%s: after trip %v, p is %v with the derivative %v", call, k, fact.Value.Float(), fact.Derivative.Float())
			}
		}
	}
}

func TestExplainShowsNoLaterValueBesideALoop(t *testing.T) {
	e := must(prepare(t, "fn f(mut a: f64, mut b: f64) -> f64 { for _ in 0..3 { (a, b) = (b, a * b); } a }\nf(2.0, 3.0)", false).Explain())
	if facts := factsOf(e.Root, "a"); len(facts) != 1 || facts[0].Value.Float() != 2 {
		t.Errorf("a has %d values", len(facts))
	}
}

func TestExplainShowsNothingBesideAnArmThatDidNotRun(t *testing.T) {
	e := must(prepare(t, "fn f(x: f64, n: i64) -> f64 {\nlet h = match n {\n0 => x,\n_ => x * x,\n};\nh\n}\nf(2.0, 1)", false).Explain())
	if facts := factsOf(e.Root, "h"); len(facts) != 1 || facts[0].At.Line() != 2 {
		t.Errorf("h is shown %d times, or not on the line of its let", len(facts))
	}
}

const rare = `fn rare(x: f64) -> f64 {
    let mut s = x;
    for i in 0..3000 {
        if i == 1234 { let once = sin(s); s = once; }
        s += x;
    }
    s
}
`

func TestExplainKeepsTheTripThatRanALineOnce(t *testing.T) {
	e := must(prepare(t, rare+"rare(1.0)", false).Explain())
	once := factsOf(e.Root, "once")
	if len(once) != 1 || once[0].Value.Float() != math.Sin(1235) || once[0].Derivative.Float() != 1 {
		t.Errorf("once is %v", once)
	}
	if trips := len(e.Root.Inner[0].Inner); trips > 200 {
		t.Errorf("%d trips are kept", trips)
	}
}

func TestExplainKeepsTheBottomOfADeepRecursion(t *testing.T) {
	e := must(prepare(t, "fn down(x: f64, n: i64) -> f64 { if n == 0 { let last = x * x; last } else { down(x, n - 1) } }\ndown(3.0, 5000)", false).Explain())
	if last, calls := factsOf(e.Root, "last"), factsOf(e.Root, "n"); len(last) != 1 || last[0].Derivative.Float() != 1 || len(calls) > 50 {
		t.Errorf("there are %d bottoms in %d calls", len(last), len(calls))
	}
}

func TestExplainTellsWhatABuiltinSaves(t *testing.T) {
	e := must(prepare(t, "fn f(w: [[f64]]) -> f64 {\nlet mut h = ones(10);\nfor _ in 0..3 { h = matvec(w, h); }\nsum(h)\n}\nf(eye(10))", false).Explain())
	i := slices.IndexFunc(e.Tape.Items, func(item inspect.TapeItem) bool { return item.What == "h" })
	if i < 0 {
		t.Fatalf("the tape holds %v", e.Tape.Items)
	}
	if item := e.Tape.Items[i]; item.For != "matvec" || item.At.Line() != 3 || item.Pushes != 3 || item.Bytes != 3*(1+10)*8 || !slices.Equal(item.Shape, []int{10}) {
		t.Errorf("h is saved as %+v", item)
	}
}

var size = inspect.TraceSize{Unfolded: 60, Most: 200}

func TestTraceFoldsTripsButKeepsEachPath(t *testing.T) {
	trace := must(prepare(t, rare+"rare(1.0)", false).Trace(size))
	var trips []uint64
	steps, folded := 0, 0
	for _, s := range trace.Steps {
		if steps, folded = steps+1+s.Skipped.Steps, folded+s.Skipped.Trips; s.Kind == inspect.TripStep {
			trips = append(trips, s.Values[0].Bits)
		}
	}
	if !slices.Equal(trips, []uint64{0, 1234, 2999, 2999, 1234, 0}) || steps != trace.Total || folded != 2*2997 {
		t.Errorf("the trips %v are shown and %d folded, with %d of %d steps told", trips, folded, steps, trace.Total)
	}
}

func TestTraceShowsACheckpointsReplaysButNotItsSchedule(t *testing.T) {
	const program = "fn f(x: [f64]) -> f64 { let mut s = x; #[checkpoint] for _ in 0..3 { s = s * x; } sum(s) }\nf([1.0, 2.0])"
	replays := 0
	for _, step := range must(prepare(t, program, false).Trace(inspect.TraceSize{Unfolded: 1000, Most: 1000})).Steps {
		if step.Code.Func.Schedule != nil && step.Kind != inspect.CallStep {
			t.Errorf("step %d is %s", step.Number, step.Code.Line())
		} else if step.Kind == inspect.CallStep && step.Code.Instr.Callee.Replay {
			replays++
		}
	}
	if replays != 3 {
		t.Errorf("%d trips are replayed", replays)
	}
}

func TestWholeTraceLeavesNothingOut(t *testing.T) {
	if trace := must(prepare(t, power+"power(1.5, 100)", true).Trace(size)); len(trace.Steps) != trace.Total || trace.Total < 700 {
		t.Errorf("%d of %d steps are shown", len(trace.Steps), trace.Total)
	}
}

func TestTraceKeepsTheTripThatFailed(t *testing.T) {
	trace := must(prepare(t, "fn f(a: [f64]) -> f64 { let mut s = 0.0; for i in 0..500 { s += a[i]; } s }\nf(ones(300))", false).Trace(size))
	if last := trace.Steps[len(trace.Steps)-1]; trace.Failure == nil || last.Values[0].Bits != 300 {
		t.Errorf("the trace ends with %+v, and %v", last, trace.Failure)
	}
}

func TestGraphNamesOnlyItsOwnNodes(t *testing.T) {
	const calls = "fn sq(x: f64) -> f64 { let d = x - 1.0; d * d + sin(x) }\nfn f(a: f64, no_diff y: f64) -> f64 { (sq(a) - y) * sq(a * y) }\n"
	for _, program := range []string{calls + "f(2.0, 3.0)", power + "power(2.0, 4)", power + "(|x| sin(power(x, 40)) + power(x, 7))(1.0)"} {
		g, defined := must(prepare(t, program, false).Graph()), map[string]bool{"sin": true}
		for _, n := range g.Nodes {
			_, expression, _ := strings.Cut(n.Title, " = ")
			for _, word := range strings.FieldsFunc(expression, func(r rune) bool { return strings.ContainsRune(" ()+-*/", r) }) {
				if n.Kind == inspect.OperationNode && !defined[word] && word[0] > '9' {
					t.Errorf("%s names %s, which is no node above it", n.Title, word)
				}
			}
			for _, r := range n.Results {
				if defined[r.Name] {
					t.Errorf("%s has two meanings", r.Name)
				}
				defined[r.Name] = true
			}
		}
	}
}

// The adjoint of a node is the sum, over its edges, of the partial times the adjoint below.
func TestGraphOfStatementsObeysTheChainRule(t *testing.T) {
	g := must(prepare(t, "fn f(x: f64) -> f64 { let mut s = x; for _ in 0..4 { let k = sin(s * x) + 2.0 * s; s = k * k / (1.0 + exp(-k)) * 0.1; } s }\nf(0.7)", false).Graph())
	sums := map[*inspect.Node]float64{}
	for _, n := range g.Nodes {
		for _, e := range n.Edges {
			sums[e.From] += e.Partial.Float() * n.Results[0].Derivative.Float()
		}
	}
	if !g.ByStatement || len(g.Nodes) != 9 {
		t.Fatalf("there are %d nodes", len(g.Nodes))
	}
	for n, sum := range sums {
		if adjoint := n.Results[0].Derivative.Float(); math.Abs(sum-adjoint) > 1e-12*math.Abs(adjoint) {
			t.Errorf("%s has the adjoint %v, but its edges give %v", n.Title, adjoint, sum)
		}
	}
}

// The slips are planted in one of three rules, which the calls reach in several ways.
func TestCheckBlamesTheRuleWithTheSlip(t *testing.T) {
	const functions = `fn sq(x: f64) -> f64 { x * x }
fn wave(x: f64) -> f64 { sin(x) }
fn both(x: f64) -> f64 { sq(x) + wave(x) }
#[vjp(sq)] fn sq_vjp(x: f64, dy: f64) -> f64 { %s }
#[forward(wave)] fn wave_forward(x: f64) -> f64 { push(x); sin(x) }
#[reverse(wave)] fn wave_reverse(dy: f64) -> f64 { let x: f64 = pop(); %s }
#[vjp(both)] fn both_vjp(x: f64, dy: f64) -> f64 { %s }
`
	names, slopes := []string{"sq_vjp", "wave_reverse", "both_vjp"}, []string{"2.0 * x", "cos(x)", "(grad(sq)(x) + grad(wave)(x))"}
	for _, slip := range []string{"dy * S", "S", "dy + S - 1.0", "dy * dy * S", "abs(dy) * S", "-dy * S", "1.001 * dy * S", "max(dy, 0.0) * S", "dy * S + 0.01"} {
		for guilty, name := range names {
			bodies := []any{"dy * " + slopes[0], "dy * " + slopes[1], "dy * " + slopes[2]}
			bodies[guilty] = strings.ReplaceAll(slip, "S", slopes[guilty])
			for _, call := range []string{"(|x| sq(x) + wave(x) + both(x))(0.8)", "(|x| -exp(both(x)) * sq(wave(x)))(0.8)", "(|x| both(x) * 3.0 - wave(sq(x)))(0.8)"} {
				check := must(prepare(t, fmt.Sprintf(functions, bodies...)+call, false).Check())
				if v := check.Verdict; (v == nil) != (slip == "dy * S") || v != nil && !strings.Contains(v.Message, "the rule "+name) {
					t.Errorf("with %s in %s, %s gives %v", slip, name, call, v)
				}
			}
		}
	}
}

func TestCheckPassesOverAWrongRuleThatDoesNotMatter(t *testing.T) {
	const rules = "fn sq(x: f64) -> f64 { x * x }\n#[vjp(sq)] fn sq_vjp(x: f64, dy: f64) -> f64 { dy }\n"
	if v := must(prepare(t, rules+"(|x| sq(3.0) * x * detach(x))(2.0)", false).Check()).Verdict; v == nil || !strings.Contains(v.Message, "detach") {
		t.Errorf("the verdict is %v", v)
	}
}

func TestCheckDoesNotBlameRoundingForWhatHasACause(t *testing.T) {
	const reverseOnly = "fn g(x: f64) -> f64 { detach(x * x) }\n#[vjp(g)] fn g_vjp(x: f64, dy: f64) -> f64 { 2.0 * x * dy }\n"
	for program, cause := range map[string]string{
		reverseOnly + "g(3.0)":                          "the detach at line 1 keeps part of the slope out of forward mode",
		reverseOnly + "(|x| x * jvp(g)(x, 1.0).1)(3.0)": "forward mode goes through the body of g",
		// By itself the function is on a kink, so its rule cannot be judged there.
		`fn top(a: f64, b: f64) -> f64 { max(a, b) }
		#[vjp(top)] fn top_vjp(a: f64, b: f64, dy: f64) -> (f64, f64) { (dy, dy) }
		(|x| top(x, x))(3.0)`: "the rule top_vjp",
		`fn inner(x: f64) -> f64 { x * detach(x) }
		fn g(x: f64) -> f64 { inner(x) }
		#[jvp(g)] fn g_jvp(x: f64, dx: f64) -> (f64, f64) { jvp(inner)(x, dx) }
		g(3.0)`: "the detach at line 1",
		"(|x: f64| x * ((x as f32) * (x as f32)) as f64)(-0.38)": "",
	} {
		if v := must(prepare(t, program, false).Check()).Verdict; (v == nil) != (cause == "") || v != nil && !strings.Contains(v.Message, cause) {
			t.Errorf("%s\ngives %v", program, v)
		}
	}
}

func TestCheckAllowsForTermsThatCancel(t *testing.T) {
	for _, call := range []string{
		"(|x: f64| sum(softmax([x, 2.0 * x, 0.3])) - 1.0)(0.7)",
		"(|x: f64| exp(ln(x)) - x)(3.3)",
		"(|x: f64| exp(x) - 1.0 - x)(0.0)",
		"(|x: f64| sin(x) - 1.0)(PI / 2.0)",
		"(|x: f64| ln(1.0 + x * x))(1e-9)",
		"(|v: [f64]| mean(v - mean(v)))([0.1, 0.7, 0.3])",
		"(|v: [f64]| dot(v / norm(v), v / norm(v)) - 1.0)([0.1, 0.7, 0.3])",
	} {
		check := must(prepare(t, call, false).Check())
		if slices.ContainsFunc(check.Rows, func(row inspect.CheckRow) bool { return row.Status != inspect.Agrees || row.Difference.Unbounded }) {
			t.Errorf("%s gives %v", call, check.Rows)
		}
	}
	// Here the derivative itself has lost its fifth digit.
	if v := must(prepare(t, "(|x: f64| (exp(x) - 1.0) / x)(1e-6)", false).Check()).Verdict; v == nil || !strings.Contains(v.Message, "rounding") {
		t.Errorf("a slope that rounding spoils gives %v", v)
	}
	const tiny = "fn g(x: f64) -> f64 { 1e-20 * x * x }\n#[vjp(g)] fn g_vjp(x: f64, dy: f64) -> f64 { 1e-20 * x * dy }\ng(3.0)"
	if v := must(prepare(t, tiny, false).Check()).Verdict; v == nil || !strings.Contains(v.Message, "the rule g_vjp") {
		t.Errorf("a wrong rule passes for being tiny: %v", v)
	}
}

func TestCheckAsksForTheRuleThatIsMissing(t *testing.T) {
	const root = `fn root(a: f64) -> f64 {
		let (mut lo, mut hi) = (0.0, 10.0);
		for _ in 0..200 { let m = 0.5 * (lo + hi); if m * m < a { lo = m; } else { hi = m; } }
		lo
	}
	`
	for rule, help := range map[string]string{
		"": "give the function a rule",
		"#[vjp(root)] fn root_vjp(a: f64, dy: f64) -> f64 { dy / (2.0 * root(a)) }": "give it a #[jvp] rule too",
	} {
		if v := must(prepare(t, root+rule+"\nroot(2.0)", false).Check()).Verdict; v == nil || !strings.Contains(v.Help, help) {
			t.Errorf("with %q the verdict is %v", rule, v)
		}
	}
}

func TestReportsKnowWhenADerivativeWithinRunsAgain(t *testing.T) {
	const slope = "fn slope(x: f64) -> f64 { grad(|t| { let r = sqrt(t * t); if t < 2.0 { 3.0 * t } else { r } })(x) }\n"
	for at, again := range map[string]bool{"0.0": true, "1.0": false} {
		call := prepare(t, slope+"(|x| if slope(x) > 0.0 { 5.0 * x } else { -x })("+at+")", false)
		if v := must(call.Check()).Verdict; v != nil {
			t.Errorf("at %s the verdict is %v", at, v)
		}
		explanation, trace, graph := must(call.Explain()), must(call.Trace(size)), must(call.Graph())
		if explanation.RunsAgain != again || trace.RunsAgain != again || graph.RunsAgain != again {
			t.Errorf("at %s the reports do not all say %v", at, again)
		}
		if a, b := explanation.Answers[1].Leaves[0].Float(), trace.Answers[1].Leaves[0].Float(); a != 5 || b != 5 {
			t.Errorf("at %s the slopes are %v and %v", at, a, b)
		}
	}
}

func TestCheckTakesInputsThatAreNotFinite(t *testing.T) {
	for call, cause := range map[string]string{
		"(|a: [f64]| logsumexp(a))([1.0, -INF])":                   "",
		"(|x, y| x * x)(2.0, NAN)":                                 "",
		"(|x| exp(x))(-INF)":                                       "",
		"(|a: [f64]| sum(exp(a)))(array(40, |i| -1.0 / i as f64))": "",
		"(|x, y| x * y)(INF, 2.0)":                                 "itself is inf",
		"(|x| x)(NAN)":                                             "itself is NaN",
		"(|x, y| x * detach(x) + exp(y))(2.0, -INF)":               "detach",
	} {
		if v := must(prepare(t, call, false).Check()).Verdict; (v == nil) != (cause == "") || v != nil && !strings.Contains(v.Message, cause) {
			t.Errorf("%s gives %v", call, v)
		}
	}
}

func TestReportsKnowOnlyTheVariantThatAnEnumIs(t *testing.T) {
	call := prepare(t, `enum Shape { Circle(f64), Rect { w: f64, h: f64 } }
fn area(all: [Shape]) -> f64 { let mut s = 0.0; for one in all { s += match one { Shape::Circle(r) => r * r, Shape::Rect { w, h } => w * h }; } s }
area([Shape::Rect { w: 2.0, h: 3.0 }, Shape::Circle(4.0)])`, false)
	var names []string
	for _, row := range must(call.Check()).Rows {
		names = append(names, row.Name)
	}
	if !slices.Equal(names, []string{"all[1].Circle.0", "all[0].Rect.w", "all[0].Rect.h"}) {
		t.Errorf("the inputs are %v", names)
	}
	answer := must(call.Explain()).Answers[1]
	if text := must(answer.Whole(t.Context(), 0)); answer.Name != "∂all" || text != "[Shape::Rect { w: 3.0, h: 2.0 }, Shape::Circle(8.0)]" {
		t.Errorf("%s is %s", answer.Name, text)
	}
}

func TestANaNOfADroppedValueIsNotBlamed(t *testing.T) {
	call := prepare(t, "(|x| { let r = sqrt(x); if x < 2.0 { 3.0 * x } else { r } })(0.0)", false)
	if trace := must(call.Trace(size)); !trace.Repaired || trace.Answers[1].Leaves[0].Float() != 3 {
		t.Errorf("the trace gives %v", trace.Answers)
	}
	if blame := must(call.Blame()); blame.Outcome != "" {
		t.Errorf("it blames %s", blame.What)
	}
}

func TestExplainReadsAnArrayThatNobodyUses(t *testing.T) {
	e := must(prepare(t, "fn f(v: [f64]) -> f64 { let unused = detach(-v); sum(v + v) }\nf([1.0, 2.0])", false).Explain())
	if facts := factsOf(e.Root, "unused"); len(facts) != 1 || facts[0].Value.Len != 2 || facts[0].Value.Elements[1].Float() != -2 {
		t.Errorf("unused is %v", facts)
	}
}
