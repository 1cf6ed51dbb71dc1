package format

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/ir"
)

func TestFloat(t *testing.T) {
	for _, c := range []struct {
		x      float64
		digits int
		want   string
	}{
		{4, 0, "4.0"}, {0, 0, "0.0"}, {math.Copysign(0, -1), 0, "-0.0"}, {1200, 0, "1200.0"},
		{1e-7, 0, "1e-7"}, {0.0001, 0, "0.0001"}, {1.5e16, 0, "1.5e16"}, {1e15, 0, "1000000000000000.0"},
		{5e-324, 0, "5e-324"}, {math.NaN(), 3, "NaN"}, {math.Inf(-1), 0, "-inf"},
		{math.Pi, 3, "3.14"}, {9.996, 3, "10.0"}, {123456, 2, "120000.0"}, {0.1, 17, "0.1"}, {math.MaxFloat64, 1, "2e308"},
	} {
		if got := Float(c.x, c.digits); got != c.want {
			t.Errorf("Float(%g, %d) = %s, want %s", c.x, c.digits, got, c.want)
		}
	}
	if got := Scalar(ir.F32, ir.F32.FloatBits(0.1), 0); got != "0.1" {
		t.Errorf("0.1f32 prints as %s", got)
	}
}

func TestFloatsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64().Draw(t, "x")
		if y, err := strconv.ParseFloat(Float(x, 0), 64); err != nil || math.Float64bits(x) != math.Float64bits(y) {
			t.Fatalf("%b prints as %s", x, Float(x, 0))
		}
	})
}

func TestDurationAndCount(t *testing.T) {
	got := []string{Duration(42.0), Duration(999.7), Duration(1_234_000.0), Duration(99.96e6), Duration(4e12), Count(-123456), Count(1000)}
	want := []string{"42.0 ns", "1.00 µs", "1.23 ms", "100 ms", "4000 s", "-123,456", "1,000"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReportPutsTheCaretUnderTheSpan(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"plain", "let a = 1\n\tf(«bad») + 1", "f:2:4: error: no\n  f(bad) + 1\n    ^^^"},
		{"wide and combining", "let 値 = x\u0304 + «値»", "f:1:14: error: no\n  let 値 = x\u0304 + 値\n               ^^"},
		{"end of input", "f(1,«»", "f:1:5: error: no\n  f(1,\n      ^"},
		{"several lines", "«if a {\n}»", "f:1:1: error: no\n  if a {\n  ^^^^^^"},
		{"escape codes", "\"\x1b[2J\" «x»", "f:1:8: error: no\n  \"␛[2J\" x\n         ^"},
		{
			"long", strings.Repeat("a", 5000) + "«X»" + strings.Repeat("b", 5000),
			"f:1:5001: error: no\n  …" + strings.Repeat("a", 40) + "X" + strings.Repeat("b", 57) + "…\n" + strings.Repeat(" ", 43) + "^",
		},
	} {
		before, rest, _ := strings.Cut(c.text, "«")
		marked, after, _ := strings.Cut(rest, "»")
		span := ir.Span{Source: &ir.Source{Name: "f", Text: before + marked + after}, Start: len(before), End: len(before + marked)}
		if got := Report(Error, &ir.Error{Span: span, Message: "no"}, false); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}
