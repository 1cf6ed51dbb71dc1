package proof

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/session"
)

// An agreement is two expressions for the same floats. The second uses only single sweeps.
type agreement struct{ subject, simple string }

// TestHigherOrders holds Taylor mode to nested jvp, vector mode to one jvp for each
// column, and the sparse operators to the dense matrices.
func TestHigherOrders(t *testing.T) {
	eachProgram(t, 50, func(t *rapid.T, p program, s *session.Session) error {
		if p.verdict != finishes {
			t.Skip("it does not run to its end")
		}
		helpers := p.objective.onALine()
		if a := ask(t.Context(), s, helpers); a.fault != "" {
			return fmt.Errorf("%s\nwas refused: %s", helpers, a.fault)
		}
		settings := runsOf(t, p)
		for _, pair := range rapid.Permutation(p.agreements()).Draw(t, "")[:3] {
			r := rapid.SampledFrom(settings).Draw(t, "")
			want := askUnder(t.Context(), s, settings[0], pair.simple, &tally{})
			if strings.Contains(want.fault, "too high") || strings.Contains(want.fault, "too large") {
				continue
			}
			got := askUnder(t.Context(), s, r, pair.subject, &tally{})
			if p.ruled && strings.Contains(got.fault, "linear") && strings.Contains(p.items, "clamp(flatten(d)") {
				continue // a rule that clips its adjoint is rightly refused
			}
			if got.fault != "" || want.fault != "" || !p.agree(got.lines[len(got.lines)-1], want.lines[len(want.lines)-1]) {
				return fmt.Errorf("with %v, %s gave\n%v\nbut %s gave\n%v\n\n%s", r.settings, pair.subject, got, pair.simple, want, helpers)
			}
		}
		return nil
	})
}

// agree allows for rounding on the scale of the largest float, since a high derivative may be a small difference of large terms.
func (p program) agree(got, want string) bool {
	scale := 1.0
	for _, x := range floatsIn(want) {
		scale = max(scale, math.Abs(x))
	}
	return floatPattern.ReplaceAllString(got, "#") == floatPattern.ReplaceAllString(want, "#") &&
		slices.EqualFunc(floatsIn(got), floatsIn(want), func(x, y float64) bool { return math.Abs(x-y) <= p.tolerance*scale })
}

// onALine defines f of one flat array, f along a parabola, and what the comparisons need.
func (o *objective) onALine() string {
	types := mapped(o.wrt, func(k int) string { return o.params[k].typ.name })
	args := mapped(indices(len(o.args)), func(k int) string {
		if i := slices.Index(o.wrt, k); i >= 0 {
			return fmt.Sprint("p.", i)
		}
		return o.args[k].text(o.params[k].typ)
	})
	return fmt.Sprintf(`let point: (%s,) = (%s,);
let (start, heading): ([f64], [f64]) = (map(flatten(point), |x| x as f64), %s);
fn flat(v: [f64]) -> f64 { let p = unflatten(point, v); f(%s) }
fn along(t: f64) -> f64 { flat(start + t * heading + t * t * cos(heading)) }
fn slope(g: fn(f64) -> f64) -> fn(f64) -> f64 { |t| jvp(g)(t, 1.0).1 }
fn by_columns(g: fn([f64]) -> [f64]) -> [[f64]] { transpose(map(eye(len(start)), |e| jvp(g)(start, e).1)) }
fn by_rows(g: fn([f64]) -> [f64]) -> [[f64]] { map(eye(len(g(start))), |e| vjp(g)(start, e).1) }
fn spread(v: [f64]) -> [f64] { array(3, |i| if i < len(v) { v[i] * v[i] } else { 1.0 }) * [1.0, flat(v), 2.0] }
fn dense(entries: [(i64, i64, f64)], rows: i64) -> [[f64]] {
    let mut matrix = zeros(rows, len(start));
    for (i, j, x) in entries { matrix[i][j] += x; }
    matrix
}`, strings.Join(types, ", "), o.listText(o.point()), vector(o.direction.floats()).text(vectorType), strings.Join(args, ", "))
}

func (p program) agreements() []agreement {
	o := p.objective
	series := mapped(indices(len(o.args)), func(k int) string {
		x := o.args[k].text(o.params[k].typ)
		if i := slices.Index(o.wrt, k); i >= 0 {
			return "[" + x + ", " + o.direction.parts[i].text(o.params[k].typ) + "]"
		}
		return x
	})
	third := "slope(slope(slope(along)))(0.0)"
	return []agreement{
		{"jet(f)(" + strings.Join(series, ", ") + ")[1]", "dot(grad(flat)(start), heading)"},
		{"taylor(along)(0.0, 3) * [1.0, 1.0, 2.0, 6.0]", "[along(0.0), grad(along)(0.0), slope(slope(along))(0.0), " + third + "]"},
		{"2.0 * grad(|t| taylor(along)(t, 2)[2])(0.0)", third},
		{"2.0 * taylor(grad(along))(0.0, 2)[2]", third},
		{"hessian(f)(" + o.argsText() + ")", "by_columns(grad(flat))"},
		{"jacobian(grad(flat))(start)", "by_columns(grad(flat))"},
		{"dense(sparse_hessian(f)(" + o.argsText() + "), len(start))", "by_columns(grad(flat))"},
		{"dense(sparse_jacobian(grad(f))(" + o.argsText() + "), len(start))", "by_columns(grad(flat))"},
		{"dense(sparse_jacobian(spread)(start), 3)", "by_rows(spread)"},
	}
}
