package view_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/session"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type outcome struct {
	text, html, errors string
	frames             []string
}

// eval runs the functions of testdata/program.ad, and then input.
func eval(t *testing.T, options session.Options, input string) outcome {
	t.Helper()
	return evalAt(t, options, 80, read(t, "testdata/program.ad")+input)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

func matchGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, path), got+"\n"); diff != "" {
		t.Errorf("%s (-want +got; -update rewrites it)\n%s", path, diff)
	}
}

func evalAt(t *testing.T, options session.Options, width int, input string) (o outcome) {
	t.Helper()
	t.Setenv("ADREPL_VERIFY", "1")
	options.Width = func() int { return width }
	s := session.New(options)
	defer s.Close()
	err := s.Eval(t.Context(), session.Input{Text: input}, func(out session.Output) {
		switch out.Kind {
		case session.Error:
			o.errors += out.Text
		case session.Frame:
			o.frames = append(o.frames, out.Text)
		case session.Display, session.Result, session.Print:
			o.text, o.html = o.text+out.Text, o.html+out.HTML
		}
	})
	if (err != nil) != (o.errors != "") || strings.Contains(o.errors, "internal error") {
		t.Fatalf("%s\ngave %v\n%s", input, err, o.errors)
	}
	return o
}

func show(t *testing.T, input string) string {
	t.Helper()
	o := eval(t, session.Options{}, input)
	if o.errors != "" {
		t.Fatalf("%s\ngave %s", input, o.errors)
	}
	return o.text
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

// numbers reads the groups of the last match of a pattern, in which # is a number.
func numbers(t *testing.T, text, pattern string) (found []float64) {
	t.Helper()
	matches := regexp.MustCompile("(?m)"+strings.ReplaceAll(pattern, "#", `(-?\d[\d.,e-]*)`)).FindAllStringSubmatch(text, -1)
	if matches == nil {
		t.Fatalf("no %s in\n%s", pattern, text)
	}
	for _, group := range matches[len(matches)-1][1:] {
		x, err := strconv.ParseFloat(strings.ReplaceAll(group, ",", ""), 64)
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, x)
	}
	return found
}

func TestGolden(t *testing.T) {
	for name, input := range map[string]string{
		"trace_survey":  ":trace survey(2, 5)",
		"trace_whole":   ":trace branches(2.0) --detail all",
		"explain_loop":  ":explain logistic(0.2, 3)",
		"explain_whole": ":explain jvp(logistic)(0.2, 3, 1) --detail all",
		"trace_forward": ":trace jvp(survey)(2, 5, 1, 0)",
		"trace_branch":  ":trace branches(2.0)",
		"trace_loop":    ":trace grad(logistic)(0.2, 3)",
		"graph_survey":  ":graph survey(2, 5)",
		"graph_loop":    ":graph jvp(logistic)(0.2, 3, 1)",
		"blame_slope":   ":blame distance([1.0, 0.0])",
	} {
		t.Run(name, func(t *testing.T) {
			matchGolden(t, filepath.Join("testdata", name+".txt"), show(t, input))
		})
	}
}

// The values, adjoints and tangents by x1 of Baydin et al.'s tables 2 and 3, from their formulas.
func TestSurveyHasTheTextbookNumbers(t *testing.T) {
	trace, forward, graph := show(t, ":trace survey(2, 5) --detail all"), show(t, ":trace jvp(survey)(2, 5, 1, 0) --detail all"), show(t, ":graph survey(2, 5)")
	for name, want := range map[string][3]float64{
		"x1": {2, 5.5, 1},
		"x2": {5, 2 - math.Cos(5), 0},
		"v1": {math.Ln2, 1, 0.5},
		"v2": {10, 1, 5},
		"v3": {10 + math.Ln2, 1, 5.5},
		"v4": {math.Sin(5), -1, 0},
		"v5": {10 + math.Ln2 - math.Sin(5), 1, 5.5},
	} {
		last := func(text, name string) float64 { return numbers(t, text, `\d  `+name+`(?: = .*)?  +#$`)[0] }
		node := numbers(t, graph, `  `+name+`(?: = .*?)?  +#  +#`)
		for i, got := range []float64{last(trace, name), last(trace, "∂"+name), last(forward, "d"+name), node[0], node[1]} {
			if math.Abs(got-want[i%3]) > 1e-4 {
				t.Errorf("number %d of %s is %v, want %v", i, name, got, want[i%3])
			}
		}
	}
}

func TestGraphAdjointsOfArraysCallsAndRules(t *testing.T) {
	contains(t, show(t, ":graph (|a: [f64]| { let b = 3.0 * a; let idle = a[0] * 5.0; b[1] * b[1] })([1.0, 2.0])"),
		"[0.0, 12.0]", "[0.0, 36.0]")
	contains(t, show(t, ":graph uses_cube(1.0, 2.0)"), "v1: 18.0") // the rule's slope, though it is wrong
}

func TestGraphDoesNotSaveAnArrayAtEveryWrite(t *testing.T) {
	const squares = "(|x| { let mut a = [x; 3000]; for i in 0..3000 { a[i] = a[i] * x; } sum(a) })(2.0)"
	contains(t, show(t, ":graph "+squares+" --max-memory 4MiB"), "12000.0")
}

func TestLongRunsStayShort(t *testing.T) {
	for command, want := range map[string]string{":trace": "left out", ":graph": "19,996 more trips", ":explain": "trip 20,000 of 20,000", ":cost": "peak tape", ":check": "agree"} {
		text := show(t, command+" drift(1.0, 20000)")
		if contains(t, text, want); strings.Count(text, "\n") > 90 {
			t.Errorf("%s has %d lines", command, strings.Count(text, "\n"))
		}
	}
	contains(t, show(t, ":trace drift(1.0, 20000)"), "// reverse sweep", "∂x = "+show(t, "grad(drift)(1.0, 20000)"))
}

func TestTraceShowsTheStepsBeforeAnError(t *testing.T) {
	o := eval(t, session.Options{}, ":trace (|a: [f64]| 7.5 * a[0] * a[3])([2.0])")
	contains(t, o.text, "15.0")
	contains(t, o.errors, "index 3")
}

func TestTraceShowsOnlyWhatARulePushes(t *testing.T) {
	text := show(t, `fn e(x: f64) -> f64 { exp(x) }
#[forward(e)] fn e_forward(x: f64) -> f64 { push(7); push(x); e(x) }
#[reverse(e)] fn e_reverse(dy: f64) -> f64 { let x: f64 = pop(); let n: i64 = pop(); assert(n == 7); dy * e(x) }
:trace e(0.5)`)
	if strings.Count(text, "push") != 2 || strings.Count(text, "pop") != 2 || strings.Count(text, "assert ") != 1 {
		t.Errorf("the frame's guards show in\n%s", text)
	}
	contains(t, text, "  7 x=0.5\n")
}

func TestStepGoesBothWays(t *testing.T) {
	keys := strings.Fields("right right left end r q")
	o := eval(t, session.Options{Frontend: session.Terminal, ReadKey: func(context.Context) (key string, _ error) {
		key, keys = keys[0], keys[1:]
		return key, nil
	}}, ":step branches(2.0)")
	if len(o.frames) != 6 || o.frames[1] != o.frames[3] || o.frames[1] == o.frames[2] {
		t.Fatalf("the frames are\n%s", strings.Join(o.frames, "\n"))
	}
	contains(t, o.frames[4], "∂x = 12.0")
	contains(t, o.frames[5], "reverse sweep", "#2 k = 6.0")
	for _, frame := range o.frames {
		if strings.Count(frame, "\n") > 23 {
			t.Errorf("this does not fit 24 lines:\n%s", frame)
		}
	}
	if show(t, ":step branches(2.0)") != show(t, ":trace branches(2.0)") {
		t.Error("without keys, :step is not :trace")
	}
}

func TestCostCountsTheRun(t *testing.T) {
	text := show(t, ":cost logistic(0.2, 101) --tape stack")
	if flops := numbers(t, text, `the function logistic +#`)[0]; flops != 300 {
		t.Errorf("100 trips of 3 operations count as %v", flops)
	}
	if reverse := numbers(t, text, `^reverse mode +# +#`); reverse[1] <= 1 || reverse[1] > 4 {
		t.Errorf("reverse mode costs %v times the function", reverse[1])
	}
	if all := numbers(t, text, `--save all +# +# +#`); fmt.Sprint(all) != "[200 1600 1616]" {
		t.Errorf("two slots in 100 trips give %v", all)
	}
	for input, want := range map[string]float64{
		":cost survey(2, 5)":                           0,
		":cost branches(2.0) --save all --tape stack":  8,
		":cost branches(2.0) --save all --tape static": 16,
		":cost branches(2.0) --save min":               0,
	} {
		if got := numbers(t, show(t, input), `^peak tape: # bytes$`)[0]; got != want {
			t.Errorf("%s gives %v bytes, want %v", input, got, want)
		}
	}
	contains(t, show(t, ":cost heron(2.0)"), "none", "static")
}

func TestCostWeighsArraysAndSnapshots(t *testing.T) {
	const state = 100 * 8
	peak := func(text string) float64 { return numbers(t, text, `^peak tape: # bytes$`)[0] }
	if plain := peak(show(t, ":cost blurred(ones(100))")); plain < 199*state {
		t.Errorf("200 states take %v bytes", plain)
	}
	text := show(t, ":cost blurred_from_five(ones(100))")
	if got := peak(text); got < 4*state || got > 8*state {
		t.Errorf("5 snapshots and one trip take %v bytes", got)
	}
	contains(t, strings.ReplaceAll(text, "\n", " "), "at most 5 at a time", "memory")
	if text := show(t, ":cost branches(2.0)"); strings.Count(text, "--save min") != 2 {
		t.Errorf("the plot lacks the empty tape:\n%s", text)
	}
}

func TestCheckAgrees(t *testing.T) {
	for _, call := range []string{
		"survey(2, 5)", "branches(2.0)", "grad(grad(sin))(1.0)", "hessian(survey)(2, 5)", "log(1e-20)", "exp(300.0)", "sqrt(0.0)",
		"relu(-1e-6)", "(|x| x * abs(x))(0.0)", "(|x| (x + 1e8) - 1e8)(1.0)", "(|x| exp(-1e6 * x * x))(1e-3)", "(|x| sin(1e5 * x))(1.0)",
		"(|x| sin(x) * sin(x) + cos(x) * cos(x))(0.7)", "logistic(0.2, 60)", "heron(2.0)", "softmax(linspace(0.0, 1.0, 100))",
		"layer(Layer { w: [[1.0, 2.0], [3.0, -4.0]], b: 0.5 }, [1.0, 1.0])",
	} {
		lines := strings.Split(show(t, ":check "+call), "\n")
		if last := lines[len(lines)-1]; !strings.HasPrefix(last, "agree") {
			t.Errorf("%s: %s", call, last)
		}
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	for call, cause := range map[string][]string{
		"uses_cube(1.0, 2.0)":   {"rule cube_vjp", "cube"},
		"grad(grad(cube))(1.0)": {"rule cube_vjp"},
		"shortcut(0.0)":         {"shortcut", "x == 0.0", "line 28"},
		"heron(1.0)":            {"shortcut", "line 34"},
		"branches(0.5)":         {"jump", "branch boundary", "line 3"},
		"relu(0.0)":             {"kink", "relu"},
		"abs(0.0)":              {"kink", "abs"},
		"floor(1.0)":            {"jump", "floor"},
		"distance([1.0, 0.0])":  {"a[1] is NaN"},

		"(|m: [[f64]]| eigh(m).0)(eye(2))":                              {"kink of `eigh(m)`"},
		"(|x| x * detach(x))(3.0)":                                      {"detach"},
		"(|x| x + 1e-4 * detach(x))(3.0)":                               {"detach"},
		"(|x| relu(x) + log1p(exp(-abs(x))))(0.0)":                      {"kink of `relu(x)`"},
		"(|a: [f64]| 1e3 * dot(a, a) + 0.1 * detach(a[77]))(ones(300))": {"detach"},
		"(|a: [f64]| sum(relu(a)))(linspace(-20.0, 79.0, 100))":         {"kink", "relu(a)"},
	} {
		o := eval(t, session.Options{}, ":check "+call)
		last := o.text[strings.LastIndex(o.text, "\n")+1:]
		if !strings.HasPrefix(last, "differ") || o.errors == "" {
			t.Errorf("%s: %s", call, last)
		}
		contains(t, last, cause...)
	}
}

func TestCheckFindsARuleWithTheWrongValue(t *testing.T) {
	for _, rule := range []string{
		"#[jvp(g)] fn off(x: f64, dx: f64) -> (f64, f64) { (x * x + 0.5, 2.0 * x * dx) }",
		"#[forward(g)] fn off(x: f64) -> f64 { push(x); x * x + 0.5 }\n#[reverse(g)] fn back(dy: f64) -> f64 { 2.0 * dy * pop::<f64>() }",
	} {
		for _, call := range []string{"g(1.0)", "(|x| sin(g(x)))(1.0)"} {
			o := eval(t, session.Options{}, "fn g(x: f64) -> f64 { x * x }\n"+rule+"\n:check "+call)
			contains(t, o.text, "the value 1.5", "\ndiffer: the rule off")
		}
	}
}

func TestGraphOfArraysKeepsItsEdges(t *testing.T) {
	if text := show(t, ":graph (|a: [f64]| dot(softmax(a), sin(a)))([0.1, 0.2, 0.3])"); strings.Count(text, "●") != 4 || strings.Count(text, "\n") > 7 {
		t.Errorf("four nodes give\n%s", text)
	}
}

func TestBlameFindsOnlyWhatReachesTheResult(t *testing.T) {
	for call, want := range map[string][]string{
		"distance([1.0, 0.0])":   {"line 38", "sqrt", "reverse sweep", "i = 1", "call of size", "∂a[1] is NaN"},
		"distance([1.0, 2.0])":   {"Nothing to blame"},
		"logistic(2.0, 100)":     {"line 13", "-inf", "i = 9"},
		"jvp(size)(0.0, 1.0)":    {"forward mode", "line 38"},
		"hessian(size)(0.0)":     {"line 38"},
		"norm([0.0, 0.0])":       {"derivative of norm", "squared length"},
		"distance([NAN])":        {"argument a"},
		"(|x| (-2.0) ** x)(2.0)": {"derivative of", "base positive"},

		"(|mut x| { #[checkpoint] for i in 0..9 { x = sqrt(x * x) - 1.0; } x })(7.0)": {"iteration i = 7"},
		"(|x| { let a = [log(-x), sqrt(-x)]; a[1] })(1.0)":                            {"`sqrt(-x)` gives NaN"},
		"(|x| { let mut a = [log(-x), x]; a[0] = 1.0; sum(a) })(1.0)":                 {"Nothing to blame"},
		"(|x| detach(1.0 / exp(1e3 * x)) + acos(2.0 * x))(1.0)":                       {"`acos(2.0 * x)` gives NaN"},
		"(|x| max(-INF, log(-x)))(1.0)":                                               {"`log(-x)` gives NaN"},
		"(|x| matmul([[1.0 / x]], [[2.0]])[0][0])(0.0)":                               {"`1.0 / x` gives inf", "divisor"},
	} {
		contains(t, strings.ReplaceAll(show(t, ":blame "+call), "\n", " "), want...)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = `fn evil(x: f64) -> f64 { print("</script><img src=x>"); /* <b>` + "\x1b[2J" + ` */ sqrt(x * x) }` + "\n"
	for _, command := range []string{":explain", ":trace", ":graph", ":blame", ":check"} {
		o := eval(t, session.Options{Frontend: session.Notebook}, hostile+command+" evil(0.0)")
		if o.html == "" || strings.Contains(o.html, "<img src=x") || strings.Contains(o.html, "<b>") || strings.Contains(o.text+o.html, "\x1b[2J") {
			t.Errorf("%s gave\n%s\n%s", command, o.text, o.html)
		}
	}
}

func TestExplainShowsOnlyTheVariantThatALocalEnumIs(t *testing.T) {
	const pick = "fn pick(t: f64) -> f64 {\nlet o = if t > 100.0 { Some(t) } else { None };\no.unwrap_or(2.0 * t)\n}\n"
	if text := show(t, pick+":explain pick(6.0)"); !strings.Contains(text, "o.tag = None") || strings.Contains(text, "o.Some") {
		t.Errorf("None is shown as\n%s", text)
	}
	contains(t, show(t, pick+":explain pick(600.0)"), "o.tag = Some", "o.Some.0 = 600.0")
}
