package syntax

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

func parse(text string) (*Input, error) {
	return Parse(context.Background(), NewSource("t.ad", []byte(text)))
}

// tree writes a value's exported fields that are not zero, leaving out spans.
func tree(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return tree(v.Elem())
	case reflect.Slice:
		var parts []string
		for i := range v.Len() {
			parts = append(parts, tree(v.Index(i)))
		}
		return strings.Join(parts, " ")
	case reflect.Struct:
		switch n := v.Interface().(type) {
		case Name:
			return strings.TrimSpace(strings.TrimPrefix(n.Qualifier+"::"+n.Name, "::") + " " + tree(reflect.ValueOf(n.TypeArgs)))
		case Macro:
			return fmt.Sprintf("(%s! %q %s)", n.Name, n.Format, tree(reflect.ValueOf(n.Values)))
		case Int:
			return fmt.Sprint(n.Value, n.Suffix)
		case Float:
			return fmt.Sprint(n.Value, "f", strings.TrimPrefix(n.Suffix, "f"))
		case ExprStmt:
			return tree(reflect.ValueOf(n.X)) + n.Semicolon.Text()
		case Command:
			return fmt.Sprintf("(:%s %q)", n.Name, n.Rest.Text())
		case NamedType:
			if n.Args == nil {
				return n.Name
			}
		case NamePattern:
			if !n.Mut {
				return n.Name
			}
		}
		parts := []string{v.Type().Name()}
		if parts[0] == "Binary" || parts[0] == "Unary" {
			parts = nil
		}
		for i := range v.NumField() {
			field, value := v.Type().Field(i), v.Field(i)
			if !field.IsExported() || value.IsZero() || field.Type == reflect.TypeFor[ir.Span]() || field.Name == "Position" {
				continue
			}
			if value.Kind() == reflect.Bool {
				parts = append(parts, field.Name)
			} else {
				parts = append(parts, tree(value))
			}
		}
		return "(" + strings.Join(parts, " ") + ")"
	}
	return fmt.Sprint(v.Interface())
}

func treeOf(t *testing.T, text string) string {
	t.Helper()
	input, err := parse(text)
	if err != nil {
		t.Errorf("%q: %v", text, err)
		return ""
	}
	checkSpans(t, input)
	return tree(reflect.ValueOf(input.Entries))
}

// checkSpans checks that every node has a span, inside that of its entry.
func checkSpans(t *testing.T, input *Input) {
	t.Helper()
	for _, entry := range input.Entries {
		Walk(entry, func(n Node) bool {
			span, outer := n.Span(), entry.Span()
			if span.Source == nil || span.Start >= span.End || span.Start < outer.Start || span.End > outer.End {
				t.Errorf("%.60q: a %T has the span %d..%d", input.Source.Text, n, span.Start, span.End)
			}
			return true
		})
	}
}

func TestTrees(t *testing.T) {
	for _, c := range [][2]string{
		{"-x**2", "(- (** x 2))"},
		{"2.0**-x", "(** 2f (- x))"},
		{"a ^ b ** c", "(** a (** b c))"},
		{"a - b - c * d % e", "(- (- a b) (% (* c d) e))"},
		{"-i as f64 * y", "(* (Cast (- i) f64) y)"},
		{"n as f64 < x || !a && b", "(|| (< (Cast n f64) x) (&& (! a) b))"},
		{"(a < b) == c", "(== (< a b) c)"},
		{"1. + .5 + 1e-3 + 1_000 + 2.0f32 + 7i32 + 2f64 + 0xff", "(+ (+ (+ (+ (+ (+ (+ 1f 0.5f) 0.001f) 1000) 2f32) 7i32) 2f64) 255)"},
		{"-9223372036854775808; 100000000000000000000", "-9223372036854775808; 1e+20f"},
		{"t.0.1", "(Field (Field t 0) 1)"},
		{"t.0.x.sin()", "(Call sin (Field (Field t 0) x) Method)"},
		{"1.max(2); 1.5.sin()", "(Call max 1 2 Method); (Call sin 1.5f Method)"},
		{"a[1..n - 1]; a[..2]; a[i..]", "(Index a (Range 1 (- n 1))); (Index a (Range 2)); (Index a (Range i))"},
		{"(); (a); (a,); [a, b,]; [0.0; n]", "(Tuple); a; (Tuple a); (Array a b); (Repeat 0f n)"},
		{"f(&a, *p, &mut b[0])", "(Call f a p (RefMut (Index b 0)))"},
		{"f64::sin(std::f64::consts::PI)", "(Call f64::sin f64::PI)"},
		{"pop::<(f64, i64)>()", "(Call pop (TupleType f64 i64))"},
		{"P { x: 1, n, ..q }", "(StructLit P (FieldValue x 1) (FieldValue n n) q)"},
		{"if a { b } else if c { d } else { e }", "(If a (Block b) (If c (Block d) (Block e)))"},
		{"|x, (a, _): T| x + a", "(Closure (Param x) (Param (TuplePattern a (Wildcard)) T) (+ x a))"},
		{"move |x| -> f64 { x }; || s += 1", "(Closure (Param x) f64 (Block x) Move); (Closure (Block (Assign + s 1)))"},
		{"(a, b[0]) = (b, a)", "(Assign (Tuple a (Index b 0)) (Tuple b a))"},
		{"let [mut x, P { y, .. }]: [f64; 2] = p", "(Let (ArrayPattern (NamePattern x Mut) (StructPattern P (FieldPattern y y) Rest)) (ArrayType f64 2) p)"},
		{"#[max_iters(9)] 'o: while c { break 'o; continue }", "(While (LoopHead (Attr max_iters 9) o) c (Block (Break o); (Continue)))"},
		{"for i in 0..=n { s += i }", "(For i (Range 0 n Inclusive) (Block (Assign + s i)))"},
		{"/// One.\n/// Two.\n#[jvp(g)]\nfn f(no_diff a: &[f64], b: &mut P) { return; }",
			"(Func One.\nTwo. (Attr jvp g) f (Param NoDiff a (ArrayType f64)) (Param b RefMut P) (Block (Return);))"},
		{"struct P { g: fn(f64) -> f64, }", "(Struct P (FieldDecl g (FuncType f64 false f64)))"},
		{`print("a\"\n\u{3b8}\d") /* a /* b */ c */`, "(Call print (String a\"\nθ\\d))"},
		{"θ₁ + x̄ + ∂k′", "(+ (+ θ₁ x̄) ∂k′)"},

		{"a | b & c << d + e @ f == g", "(== (| a (& b (<< c (+ d (@ e f))))) g)"},
		{"m[i, ..]; f(x, axis = 0)", "(Index (Index m i) (Range) Comma); (Call f x (FieldValue axis 0))"},
		{"let v: Vec<Option<Vec<f64>>>= vec![]", "(Let v (ArrayType (NamedType Option (ArrayType f64))) (Array))"},
		{"match (a, b) { (0, _) | (_, 1..=2) if c => {} E::V(x, ..) => y += x, }",
			"(Match (Tuple a b) (Arm (OrPattern (TuplePattern (ValuePattern 0) (Wildcard)) (TuplePattern (Wildcard) (ValuePattern (Range 1 2 Inclusive)))) c (Block))" +
				" (Arm (VariantPattern E::V x (RestPattern)) (Block (Assign + y x))))"},
		{`println!("{x:w$} {}", 1, w = 2)`, `(println! "{x:w$} {}" 1 2 x)`},
		{"use std::ops::{Add, Mul};\n#[derive(Clone)]\npub(crate) struct M(pub f64);", "(Struct M (FieldDecl 0 f64) Positional)"},

		// The words of items are names wherever they were before.
		{"if match(a) { b }", "(If (Call match a) (Block b))"},
		{"match - impl < enum\nuse\ntype", "(< (- match impl) enum) use type"},
		{"a\n|x| x", "a (Closure (Param x) x)"},

		// Where an entry or statement ends.
		{"a\n-b", "a (- b)"},
		{"a\n  - b\n  .f()", "(- a (Call f b Method))"},
		{"  a\n  -b", "a (- b)"},
		{"a +\nb", "(+ a b)"},
		{"let a = f\n(a, b)\n[1]", "(Let a f) (Tuple a b) (Array 1)"},
		{"(a\n- b)", "(- a b)"},
		{"if a\n&& b\n{ c }\nelse { d }", "(If (&& a b) (Block c) (Block d))"},
		{"fn f() {} f()", "(Func f (Block)) (Call f)"},
		{"for i in a { g() } -s", "(For i a (Block (Call g))) (- s)"},
		{"{ if c { a } else { b } * y }", "(Block (* (If c (Block a) (Block b)) y))"},
		{"{ if c { f() } else { g() }\n *p = 1; if c { f() }\n -x }", "(Block (If c (Block (Call f)) (Block (Call g))) (Assign p 1) (If c (Block (Call f))) (- x))"},
		{"{ while c { } (a, b) }", "(Block (While c (Block)) (Tuple a b))"},

		// Commands.
		{":tape f --tape static // why\nx", `(:tape "f --tape static") x`},
		{"x\n%time f(1,\n 2)\n:list", `x (:time "f(1,\n 2)") (:list "")`},
		{":save! it's (1.ad\n?[\ngrad?\n:rule /", `(:save! "it's (1.ad") (:help "[") (:help "grad") (:rule "/")`},
		{":list // all\n:help // all\n:help //", `(:list "") (:help "") (:help "//")`},
	} {
		if got := treeOf(t, c[0]); got != c[1] {
			t.Errorf("%q:\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestTextForms(t *testing.T) {
	const clean = "fn é(x: f64) -> f64 {\n  -x * 1e-3 / 2.0\n}\nprint(\"a\", 1 <= 2, 1 >= 2, 1 != 2)\n"
	utf16 := func(mark string, order func(r rune) []byte) string {
		data := []byte(mark)
		for _, r := range clean {
			data = append(data, order(r)...)
		}
		return string(data)
	}
	little := func(r rune) []byte { return []byte{byte(r), 0} }
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	want := treeOf(t, clean)
	for name, text := range map[string]string{
		"CRLF":           replaced("\n", "\r\n"),
		"CR":             replaced("\n", "\r"),
		"mark":           "\ufeff" + clean,
		"UTF-16LE":       utf16("\xff\xfe", little),
		"UTF-16 no mark": utf16("", little),
		"UTF-16BE":       utf16("\xfe\xff", func(r rune) []byte { return []byte{0, byte(r)} }),
		"Windows-1252":   replaced("é", "\xe9", "*", "\xd7", "/", "\xf7", `"a"`, "\x93a\x94", " ", "\xa0"),
		"spaces":         replaced("  ", "\t", " ", "\u00a0", "print", "pr\u200bint\u200d"),
		"signs":          replaced("->", "→", "-", "−", "*", "×", "/", "÷", "<=", "≤", ">=", "≥", "!=", "≠", `"a"`, "“a”"),
		"decomposed":     replaced("é", "e\u0301", "!=", "=\u0338"),
		"colours":        replaced("fn", "\x1b[1;35mfn\x1b[0m"),
		"shebang":        "#!/usr/bin/env adrepl\n" + clean,
	} {
		if got := treeOf(t, text); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func readFiles(t testing.TB, patterns ...string) map[string]string {
	files := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files[path] = string(data)
		}
	}
	return files
}

func TestProgramsParseWithoutWarnings(t *testing.T) {
	for path, text := range readFiles(t, "../../testdata/cases/*/*.ad", "../../bench/workloads/*.ad") {
		if strings.Contains(text, "// error:") || strings.Contains(text, "// warning:") {
			continue
		}
		input, err := parse(text)
		if err != nil || len(input.Warnings) > 0 {
			t.Errorf("%s: %v %v", path, err, input)
			continue
		}
		checkSpans(t, input)
	}
}

// Each paragraph of testdata/*.ad is an input. Its last line, `//! LINE: TEXT`,
// gives the line of its error or warning, and part of the message or help.
func TestMistakes(t *testing.T) {
	for path, text := range readFiles(t, "testdata/*.ad") {
		for chunk := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
			code, expectation, _ := strings.Cut(chunk, "\n//! ")
			line, want, ok := strings.Cut(expectation, ": ")
			if !ok {
				t.Fatalf("%s: no expectation in %q", path, chunk)
			}
			input, err := parse(code)
			var fault *ir.Error
			if isWarning := strings.HasSuffix(path, "warnings.ad"); isWarning && err == nil && len(input.Warnings) == 1 {
				fault = input.Warnings[0]
			} else if isWarning || !errors.As(err, &fault) {
				t.Errorf("%s: %q gave %v", path, code, err)
				continue
			}
			if got := fault.Message + " | " + fault.Help; fmt.Sprint(fault.Span.Line()) != line || !strings.Contains(got, want) {
				t.Errorf("%s: %q\n got %d: %s\nwant %s: %s", path, code, fault.Span.Line(), got, line, want)
			}
		}
	}
}

// Every line marked with ← has an error, and no other.
func TestAllErrorsAreReported(t *testing.T) {
	for _, text := range []string{
		"let a = 1 + * 2 // ←\nlet b = 2\nlet c = (3 4) // ←\nc",
		"fn f() {\n  let a = g(1; // ←\n  let b = 2 // ←\n  if b { let = 3; } // ←\n  a\n}\nfn g(x) { } // ←",
		"fn f() {\n  if a {\n    b; }\n  c // ←\nfn g() { 1 }\nstruct P { x } // ←",
		"def f(x): // ←\n    y = x ** 2\n    return y\nf(2.0)",
		"let m = [\n[1, 2 3], // ←\n[4, 5],\n]\nm[0:1] // ←",
		"impl P {\n  fn f(&self) { a b } // ←\n  fn g(&self) { match x { A => 1 B => 2 }; c } // ←\n}",
		"fn f() {\n  for (i = 0; i < n; i++) { // ←\n    a;\n  }\n  b\n}",
	} {
		var got, want []int
		for i, line := range strings.Split(text, "\n") {
			if strings.HasSuffix(line, "←") {
				want = append(want, i+1)
			}
		}
		_, err := parse(text)
		first, _ := errors.AsType[*ir.Error](err)
		for _, each := range first.All() {
			got = append(got, each.Span.Line())
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s\nhas errors on lines %v, want %v: %v", text, got, want, first.All())
		}
	}
}

func TestOrdinaryCommentsAreNotDivisions(t *testing.T) {
	for _, text := range []string{"f(2) // => 4", "f(x) // 2.0", "let n = 4 // 2 layers", "let g = 9.8 // 2", "let n = m; // 2", "let v = d // speed"} {
		if input, err := parse(text); err != nil || len(input.Warnings) > 0 {
			t.Errorf("%q: %v %v", text, err, input)
		}
	}
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for _, text := range []string{
		"x" + repeat(" + x", 20_000),
		repeat("if c { 1 } else ", 10_000) + "{ 2 }",
		"[" + repeat("1.5, ", 100_000) + "]",
		repeat("(", 900) + "1" + repeat(")", 900),
	} {
		if _, err := parse(text); err != nil {
			t.Errorf("%.20s…: %v", text, err)
		}
	}
	for text, want := range map[string]string{
		"x" + repeat("+x", MaxDepth+1):                   "chains more than",
		"x" + repeat(".f()", MaxDepth+1):                 "chains more than",
		repeat("if c {1} else ", MaxDepth+1) + "{2}":     "chains more than",
		repeat(" ", MaxInputBytes+1):                     "over the limit",
		"let x: " + repeat("fn() -> ", 2*MaxNesting):     "nested more than",
		"let " + repeat("(", 2*MaxNesting):               "nested more than",
		repeat("x ** ", 2*MaxNesting):                    "nested more than",
		repeat("(", 2*MaxNesting):                        "nested more than",
		repeat("{", 2*MaxNesting):                        "nested more than",
		repeat("!", 2*MaxNesting):                        "nested more than",
		repeat("|x| ", 2*MaxNesting):                     "nested more than",
		repeat("if ", 2*MaxNesting):                      "nested more than",
		repeat("return ", 2*MaxNesting):                  "nested more than",
		repeat("#[max_iters(", 2*MaxNesting) + "1 loop{": "nested more than",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s…: got %v, want %q", text, err, want)
		}
	}
}

func TestParseHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := Parse(ctx, NewSource("t.ad", []byte("1"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCommandArguments(t *testing.T) {
	input, err := parse("1\n:ir |x| f(x, \"a b\") opt --to a.txt")
	if err != nil {
		t.Fatal(err)
	}
	words := Words(input.Entries[1].(*Command).Rest)
	var got []string
	for _, word := range words {
		got = append(got, word.Text())
	}
	if want := []string{"|x|", `f(x, "a b")`, "opt", "--to", "a.txt"}; !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q", got)
	}
	x, err := ParseExpr(context.Background(), words[0].To(words[1]))
	if err != nil || x.Span().String() != "t.ad:2:5" {
		t.Errorf("got %v, %v", x, err)
	}
	if _, err := ParseExpr(context.Background(), words[0].To(words[2])); err == nil || !strings.HasPrefix(err.Error(), "t.ad:2:21") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range readFiles(f, "testdata/*.ad", "../../testdata/cases/*/*.ad") {
		for chunk := range strings.SplitSeq(text, "\n\n") {
			f.Add(chunk)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		input, err := parse(text)
		var fault *ir.Error
		if err == nil {
			checkSpans(t, input)
			for _, entry := range input.Entries {
				if command, ok := entry.(*Command); ok {
					Words(command.Rest)
					_, _ = ParseExpr(context.Background(), command.Rest)
				}
			}
		} else if !errors.As(err, &fault) || fault.Span.Start > fault.Span.End || fault.Span.End > len(fault.Span.Source.Text) {
			t.Fatalf("a fault without a place: %v", err)
		}
		if status, _ := Check(text); status == Complete && err != nil || status == Invalid && err == nil {
			t.Fatalf("Check gives %v, Parse %v", status, err)
		}
		end := 0
		for _, piece := range Classify(text) {
			if piece.Start < end || piece.End <= piece.Start || piece.End > len(text) {
				t.Fatalf("bad piece %v", piece)
			}
			end = piece.End
		}
	})
}
