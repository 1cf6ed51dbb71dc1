package session_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
	"github.com/adrepl/adrepl/session"
)

// TestSourceRoundTrip enters what :source prints for each function of each case, and
// compares the derivatives before and after, at a point made up from the types.
func TestSourceRoundTrip(t *testing.T) {
	compared := 0
	for _, path := range slices.Concat(soundCases(t), filesLike(t, "testdata/source/*.ad")) {
		definitions, functions := definitionsIn(t, path)
		for _, f := range functions {
			t.Run(filepath.Base(path)+"/"+f.Name, func(t *testing.T) {
				derivative := derivativeAtSomePoint(t, definitions, f)
				if derivative == "" && !strings.Contains(path, "cases") {
					t.Errorf("%s fails at the points made up for it", f.Name)
				}
				// A #[jvp] rule serves reverse mode too, which agrees with forward mode unless other rules differ.
				subjects := []string{f.Name + " --save min", f.Name + " --save all"}
				if !strings.Contains(definitions, "#[vjp") && !strings.Contains(definitions, "#[reverse") {
					subjects = append(subjects, "jvp("+f.Name+")")
				}
				for _, subject := range subjects {
					if roundTrip(t, definitions, subject, derivative) {
						compared++
					}
				}
			})
		}
	}
	if compared == 0 {
		t.Error("no function was compared")
	}
	t.Logf("compared %d pairs", compared)
}

// soundCases are the cases that expect no error.
func soundCases(t *testing.T) []string {
	return slices.DeleteFunc(filesLike(t, "../testdata/cases/*/*.ad"), func(path string) bool {
		return strings.Contains(path, "errors") || strings.Contains(contentsOf(t, path), "// error")
	})
}

// derivativeAtSomePoint is a call of f's vjp that runs, or "" if none was found.
func derivativeAtSomePoint(t *testing.T, definitions string, f *lang.Function) string {
	const patience = 2 * time.Second // a loop may never end at a made-up point
	b := newBench(t, session.Options{})
	b.ok(definitions)
	for _, maker := range []literalMaker{{length: 3, least: 0.3}, {length: 2, least: 1.3}, {length: 4, least: 2.3}, {length: 6, least: 0.3}} {
		var args []string
		for _, p := range f.Params {
			args = append(args, maker.of(p.Shape))
		}
		derivative := fmt.Sprintf("vjp(%[1]s)(%[2]s, %[1]s(%[2]s))", f.Name, strings.Join(args, ", "))
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		r := b.evalUnder(ctx, derivative, func(session.Output) {})
		if cancel(); r.err == nil {
			return derivative
		}
	}
	return ""
}

// roundTrip reports whether it compared derivatives. With no point to do that at, the source must still be accepted.
func roundTrip(t *testing.T, definitions, subject, derivative string) bool {
	b := newBench(t, session.Options{})
	b.ok(definitions)
	if derivative != "" {
		b.ok("let before_source = " + derivative + ";")
	}
	written := b.eval(":source " + subject)
	if written.err != nil {
		if derivative != "" && !strings.Contains(written.errors, "takes a derivative") && !strings.Contains(written.errors, "returns an enum") {
			t.Fatal(written.errors)
		}
		t.Log(written.errors)
		return false
	}
	if entered := b.eval(written.out); entered.err != nil || entered.errors != "" {
		t.Fatalf("%s\n%s", written.out, entered.errors)
	}
	if derivative == "" {
		t.Log("no point was found")
		return false
	}
	b.ok("let after_source = " + derivative + ";")
	if after := b.eval("assert_close(after_source, before_source, 1e-5)"); after.err != nil && b.ok("after_source") != b.ok("before_source") {
		t.Fatalf("%s\n%s\n%s", written.out, derivative, after.errors)
	}
	return true
}

// definitionsIn gives the items and globals of a file, and those of its functions that can be differentiated.
func definitionsIn(t *testing.T, path string) (text string, functions []*lang.Function) {
	input, err := syntax.Parse(t.Context(), syntax.NewSource(path, []byte(contentsOf(t, path))))
	if err != nil {
		t.Fatal(err)
	}
	workspace := lang.NewWorkspace()
	defer workspace.Declare(lang.Nodes(input.Entries))()
	var items []*syntax.Func
	for _, stmt := range input.Entries {
		switch stmt := stmt.(type) {
		case *syntax.Func:
			items = append(slices.DeleteFunc(items, func(f *syntax.Func) bool { return f.Name.Name == stmt.Name.Name }), stmt)
		case *syntax.Struct, *syntax.Enum, *syntax.Alias, *syntax.Impl, *syntax.Trait, *syntax.Let:
		default:
			continue
		}
		entry, err := workspace.Compile(t.Context(), stmt)
		if err != nil {
			t.Fatal(err)
		}
		entry.Commit()
		if item, ok := stmt.(*syntax.Func); !ok || item.Name.Name != "main" {
			text += stmt.Span().Text() + "\n"
		}
	}
	for _, item := range items {
		isRule := slices.ContainsFunc(item.Attrs, func(a *syntax.Attr) bool { return a.Name != "checkpoint" })
		takesPlace := slices.ContainsFunc(item.Params, func(p *syntax.Param) bool { return p.RefMut })
		f, err := workspace.Function(t.Context(), item.Name) // fails if it takes a function
		if err == nil && f.IsItem && !isRule && len(item.TypeParams) == 0 && !takesPlace && slices.Contains(f.Wrt, true) &&
			slices.ContainsFunc(f.Func.Results, ir.Type.HasFloats) && !f.GivesFunction {
			functions = append(functions, f)
		}
	}
	return text, functions
}

// A literalMaker makes up arguments, with floats that all differ and arrays of one length.
type literalMaker struct {
	length, serial, variants int
	least                    float64
}

func (m *literalMaker) of(s *ir.Shape) string {
	switch m.serial++; s.Form {
	case ir.StringForm:
		return `String::from("text")`
	case ir.EnumForm:
		m.variants++
		return m.of(s.Parts[1+m.variants%(len(s.Parts)-1)])
	}
	shapes := s.Parts
	if s.Form == ir.ArrayForm {
		shapes = slices.Repeat(shapes, m.length)
	}
	var parts []string
	for i, part := range shapes {
		if parts = append(parts, m.of(part)); s.Form == ir.StructForm && !s.Positional {
			parts[i] = s.Fields[i] + ": " + parts[i]
		}
	}
	switch {
	case s.Positional && len(parts) == 0:
		return s.Name
	case s.Positional:
		return s.Name + "(" + strings.Join(parts, ", ") + ")"
	case s.Form == ir.StructForm:
		return s.Name + " { " + strings.Join(parts, ", ") + " }"
	case s.Form == ir.ArrayForm:
		return "[" + strings.Join(parts, ", ") + "]"
	case s.Form == ir.TupleForm:
		return "(" + strings.Join(parts, ", ") + ")"
	case s.Kind.IsFloat():
		return fmt.Sprintf("%.2f", m.least+float64(m.serial*37%101)/100)
	case s.Kind.IsInt():
		return "2"
	}
	return "true"
}

func TestSourceCanBeEdited(t *testing.T) {
	b := newBench(t, session.Options{})
	text := b.ok("fn f(x: f64) -> f64 { 3.0 * x }\n:source f")
	b.ok(strings.Replace(text, "3.0 * dy", "5.0 * dy", 1))
	b.gives("value_and_grad(f)(1.0)", "(3.0, 5.0)")
	if again := b.ok(":source f"); !strings.Contains(again, "5.0 * dy") {
		t.Errorf("the source of an edited pair is\n%s", again)
	}
}

func TestSourceReplacesNothingOfTheUsers(t *testing.T) {
	b := newBench(t, session.Options{})
	b.ok(`fn adj_add(x: f64) -> f64 { 1.0 }
		fn f_forward(x: f64) -> f64 { 2.0 }
		let len = 3.0;
		fn f(a: [f64]) -> f64 { a[0] * a[1] * len }`)
	b.ok(b.ok(":source f"))
	b.gives("(adj_add(0.0), f_forward(0.0), grad(f)([1.0, 2.0, 3.0]))", "(1.0, 2.0, [6.0, 3.0, 0.0])")
}

func TestSourceOfForwardMode(t *testing.T) {
	b := newBench(t, session.Options{})
	text := b.ok("fn f(x: f64) -> f64 { 3.0 * x }\n:source jvp(f)")
	b.ok(strings.Replace(text, "3.0 * dx", "5.0 * dx", 1))
	b.gives("jvp(f)(1.0, 2.0)", "(3.0, 10.0)")
	if again := b.ok(":source jvp(f)"); !strings.Contains(again, "#[jvp(f)]") || !strings.Contains(again, "5.0 * dx") {
		t.Errorf("the source of an edited rule is\n%s", again)
	}
	if r := b.eval(":source hessian(f)"); !strings.Contains(r.out+r.errors, "the first derivative") {
		t.Errorf("nothing says that this is not the Hessian:\n%s", r.out)
	}
}

func TestSourceOfForwardModeThroughRules(t *testing.T) {
	b := newBench(t, session.Options{})
	b.ok(`fn square(m: [[f64]]) -> [f64] { matmul([m[1], m[0]], m)[1] }
		fn ruled(m: [[f64]]) -> [f64] { square(m) }
		#[jvp(ruled)] fn ruled_jvp(m: [[f64]], dm: [[f64]]) -> ([f64], [f64]) { (ruled(m), jvp(square)(m, dm).1) }
		fn f(x: f64) -> f64 { sum(ruled([[x, 1.0], [2.0, x]])) }`)
	b.ok(b.ok(":source jvp(f)"))
	b.gives("jvp(f)(1.0, 1.0)", "(5.0, 4.0)")

	b.ok(`fn cube(x: f64) -> f64 { x * x * x }
		#[forward(cube)] fn cube_forward(x: f64) -> f64 { push(x); cube(x) }
		#[reverse(cube)] fn cube_reverse(dy: f64) -> f64 { let x: f64 = pop(); 3.0 * x * x * dy }
		fn slope(x: f64) -> f64 { grad(|t| cube(t) * t)(x) }`)
	b.fails(":source jvp(slope)", "cannot be written as source")
}
