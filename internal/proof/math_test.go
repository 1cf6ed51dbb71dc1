package proof

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/session"
)

var formulaRow = regexp.MustCompile(`^\s*(?:(?:where )?(\S+) = )?(.*?)(?:\s{3,}(?:if (.*)|otherwise))?$`)

// asProgram turns the text of :math into an expression for each left side, and lets for the parts that have names.
func asProgram(text string) (formulas map[string]string, lets string) {
	formulas = map[string]string{}
	left := ""
	for line := range strings.Lines(text) {
		row := formulaRow.FindStringSubmatch(strings.TrimRight(line, " \n"))
		if row[2] == "" || strings.HasSuffix(row[2], ".") {
			continue
		}
		if row[1] != "" {
			left, formulas[row[1]] = row[1], "NAN"
		}
		if row[3] != "" {
			row[2] = fmt.Sprintf("if %s { %s } else { NAN }", row[3], row[2])
		}
		if formulas[left] = strings.Replace(formulas[left], "NAN", row[2], 1); left[0] == 'u' {
			lets += fmt.Sprintf("let %s: f64 = %s; ", left, row[2])
		}
	}
	return formulas, lets
}

// Along a line, the lengths of arrays are known, and so more programs have a formula.
func TestFormulasGiveTheReferencesTangent(t *testing.T) {
	checked := 0
	eachProgram(t, 2, func(t *rapid.T, p program, _ *session.Session) error {
		v := newViewer(t, p)
		defer v.s.Close()
		text := v.show(":math |t: f64| f(" + p.objective.alongText("t") + ")")
		if strings.HasPrefix(text, "There is no formula") {
			return v.err
		}
		formulas, lets := asProgram(text)
		if formulas["f"] == "" {
			return v.err // it has too many cases, and only its derivative is shown
		}
		checked++
		printed := p.queries[1].want
		evaluated := query{
			fmt.Sprintf("fn trunc(x: f64) -> f64 { x.trunc() }\n{ let t = 0.0; %s let y: f64 = %s; let dy: f64 = %s; (y, dy) }", lets, formulas["f"], formulas["∂f/∂t"]),
			printed[len(printed)-1:],
		}
		return cmp.Or(v.err, p.compare(evaluated, ask(t.Context(), v.s, evaluated.text)))
	})
	t.Logf("%d programs had formulas", checked)
	if !t.Failed() && checked == 0 {
		t.Error("no program had a formula")
	}
}

// alongText is the arguments, moved along the direction by an amount.
func (o *objective) alongText(amount string) string {
	args, steps := mapped(indices(len(o.args)), func(k int) string { return o.args[k].text(o.params[k].typ) }), o.direction.floats()
	for _, k := range o.wrt {
		args[k] = floatPattern.ReplaceAllStringFunc(args[k], func(x string) string {
			step := steps[0][0]
			steps = steps[1:]
			return fmt.Sprintf("%s + %s * %s", x, amount, float(step).text(floatType))
		})
	}
	return strings.Join(args, ", ")
}

func drawFormula(t *rapid.T, leaves []string, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	form := rapid.SampledFrom([]string{
		"(A + B)", "(A - B)", "(A * B)", "(A * B)", "(A / (1.5 + B ** 2))", "sin(A)", "exp(-A ** 2)", "sqrt(1.0 + A ** 2)", "tanh(A)", "sigmoid(A)",
		"log(2.0 + cos(A))", "(2.0 + sin(A)) ** (1.0 / 3.0)", "(2.0 + sin(A)) ** cos(B)", "(if A < 0.37 { B } else { -B })", "atan(A)", "max(A, 0.21)", "hidden(A)",
	}).Draw(t, "form")
	return strings.NewReplacer("A", drawFormula(t, leaves, depth-1), "B", drawFormula(t, leaves, rapid.IntRange(0, depth-1).Draw(t, "depth"))).Replace(form)
}

// The names clash on purpose: k is a parameter and a global, and PI a parameter and a constant.
func TestFormulasKeepNamesApart(t *testing.T) {
	checked := 0
	repeatedly(t, 1, func(t *rapid.T) {
		v := &viewer{t: t, s: wideSession()}
		defer v.s.Close()
		body := drawFormula(t, []string{"k", "PI", "x[1]", "x1", "u1", "f64::PI", "E", "3.0"}, 3)
		v.show("let mut k = 1.7\nfn hidden(v: f64) -> f64 { k * v }\nfn f(k: f64, PI: f64, x1: f64, u1: f64, x: [f64]) -> f64 { " + body + " }")
		text := v.show(":math f")
		if strings.HasPrefix(text, "There is no formula") {
			return
		}
		formulas, lets := asProgram(text)
		for by, partial := range map[string]string{"k": ".0", "PI": ".1", "x1": ".2", "u1": ".3", "x[1]": ".4[1]"} {
			v.show(fmt.Sprintf("{ let (global_k, k, PI, x1, u1, x) = (k, 0.3, -0.8, 1.1, 0.6, [0.0, 0.9]); %s let shown: f64 = %s; assert_close(shown, grad(f)(k, PI, x1, u1, x)%s, 1e-9) }",
				lets, cmp.Or(formulas["∂f/∂"+by], "0.0"), partial))
		}
		if checked++; v.err != nil {
			t.Fatalf("%v\nfor %s", v.err, body)
		}
	})
	if checked < *programs/2 {
		t.Errorf("only %d of %d functions had formulas", checked, *programs)
	}
}
