package lang

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/builtins"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestLoweredText(t *testing.T) {
	for _, path := range sources(t, "testdata/lowered/*.ad") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			w := NewWorkspace()
			enter(t, w, read(t, path))
			var got strings.Builder
			for _, def := range w.Definitions() {
				if def.Kind == FunctionKind {
					f := lowered(t, w, def.Name).Func
					verify(t, f, 0, lists.Set[*ir.Func]{})
					got.WriteString(listing.Of(f).Print(f).String() + "\n")
				}
			}
			golden := strings.TrimSuffix(path, ".ad") + ".ir"
			if *update {
				if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(read(t, golden), got.String()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCasesLowerToValidIR(t *testing.T) {
	for _, path := range sources(t, "../testdata/cases/*/*.ad") {
		if text := read(t, path); !strings.Contains(text, "// error:") && !strings.Contains(text, "\n:import ") {
			t.Run(filepath.Base(path), func(t *testing.T) { enter(t, NewWorkspace(), text) })
		}
	}
}

func TestPreludeLowersAtEveryType(t *testing.T) {
	w, seen := NewWorkspace(), lists.Set[*ir.Func]{}
	for _, name := range slices.Sorted(maps.Keys(program.Prelude().Heads)) {
		fn := program.Prelude().Function(name).Func
		kinds := []ir.Kind{ir.F64, ir.F32}
		if strings.Contains(fn.Params[0].Span().Text(), "Number") {
			kinds = append(kinds, ir.I64, ir.I32)
		}
		for _, kind := range kinds {
			var f *ir.Func
			if err := lower.Run(t.Context(), builtins.Table{}, func(j *lower.Job) {
				f = lower.NewLowerer(j, w.world, nil, ir.NewFunc("", ir.Span{})).LibraryFunc(name, kind).Func
			}); err != nil {
				t.Fatalf("%s of %s: %v", name, kind, err)
			}
			verify(t, f, 2, seen)
		}
	}
}

func TestCodeGrowsLinearly(t *testing.T) {
	repeat := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for name, body := range map[string]func(n int) string{
		"sum":     func(n int) string { return "x" + repeat(" + x * %d", n) },
		"returns": func(n int) string { return "let mut y = x;" + repeat("if y < %d { return y; } y *= x;", n) + "y" },
		"nested":  func(n int) string { return repeat("if x > 0 { if x < %d { return x; } }", n) + "x" },
		"chain":   func(n int) string { return repeat("if x < %d { x * x } else ", n) + "{ x }" },
		"breaks":  func(n int) string { return "let mut y = x; loop {" + repeat("if y > %d { break; } y += x;", n) + "} y" },
	} {
		size := func(n int) (values int) {
			w := NewWorkspace()
			enter(t, w, "fn f(x: f64) -> f64 {"+body(n)+"}")
			for in := range lowered(t, w, "f").Func.Body.All() {
				values += 1 + len(in.Results)
			}
			return values
		}
		if small, large := size(100), size(1000); large > 11*small {
			t.Errorf("%s: %d values for 100 steps, but %d for 1,000", name, small, large)
		}
	}
}

func TestAChainIsOneLoop(t *testing.T) {
	for _, chain := range []string{
		"a.iter().zip(&a).filter(|(x, _)| **x > 0.0).enumerate().skip(n).map(|(i, (x, y))| x * y * i as f64).sum()",
		"a.windows(n).rev().map(|w| w[len(w) - 1] - w[0]).fold(0.0, f64::max)",
		"a[1..].iter().step_by(n).take(n).copied().product()",
		"(0..n).map(|i| a[i]).map(sin).sum()",
	} {
		loops := 0
		for in := range lowered(t, NewWorkspace(), "|a: [f64], n: i64| -> f64 { "+chain+" }").Func.Body.All() {
			if in.Op.IsLoop() {
				loops++
			}
			if slices.ContainsFunc(in.Results, (*ir.Value).IsArray) {
				t.Errorf("%s makes an array, by %s", chain, in.Op)
			}
		}
		if loops != 1 {
			t.Errorf("%s has %d loops", chain, loops)
		}
	}
}
