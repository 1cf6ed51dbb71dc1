//go:build tools

package jupytertest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var pictures = flag.String("pictures", "", "a folder for a picture of each notebook that is measured")

// viewCommands are tried on each program of the size of a homework.
var viewCommands = []string{":explain CALL", ":tape FUNC", ":trace CALL", ":graph CALL"}

const (
	logistic = "fn logistic(x: f64, n: i64) -> f64 {\n    let mut l = x;\n    for _ in 1..n { l = 4 * l * (1 - l); }\n    l\n}"
	squares  = "fn squares(a: [f64]) -> f64 { let mut s = 0.0; for x in a { s += x * x; } s }"
	nested   = "fn grid(x: f64) -> f64 {\n    let mut s = 0.0;\n    for i in 0..3 {\n        for j in 0..2 {\n            s += x * (10 * i + j) as f64;\n        }\n    }\n    s\n}"
)

func TestViewsAreReadable(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 9*time.Minute)
	defer cancel()
	lab, err := jupyter.StartLab(ctx)
	must(t, err)
	defer lab.Close()
	if *pictures == "" {
		lab.Height = 1600 // a window as tall as these notebooks is slow to draw
	}
	cells := []string{logistic + "\n" + squares + "\n" + nested, ":trace logistic(0.2, 100)", ":explain grid(1.0)", ":graph squares(linspace(0.0, 1.0, 10))", ":stages logistic"}
	must(t, lab.Run("loops.ipynb", cells...))
	t.Run("the steps of a trace", func(t *testing.T) { page{t, lab}.checkSteps(1) })
	t.Run("the trips of an explanation", func(t *testing.T) { page{t, lab}.checkTrips(2) })
	page{t, lab}.measure("loops", cells)
	must(t, lab.Distrust())
	page{t, lab}.measure("untrusted", cells)

	paths, err := filepath.Glob("../view/testdata/homework/*.ad")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no programs", err)
	}
	cells = nil
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		first, _, _ := strings.Cut(string(text), "\n")
		call := strings.TrimSpace(strings.TrimPrefix(first, "// call: "))
		cells = append(cells, string(text))
		for _, command := range viewCommands {
			cells = append(cells, strings.NewReplacer("CALL", call, "FUNC", call[:strings.Index(call, "(")]).Replace(command))
		}
	}
	must(t, lab.Run("homework.ipynb", cells...))
	page{t, lab}.measure("homework", cells)
}

// measure looks at the open notebook in both themes, in a narrow window and a wide one.
func (p page) measure(name string, cells []string) {
	isDark, err := Call[bool](p.lab, "isDark")
	must(p.T, err)
	for _, dark := range []bool{isDark, !isDark} { // a change of theme is slow
		must(p.T, p.lab.SetDark(dark))
		for _, width := range []int64{800, 1400} {
			must(p.T, p.lab.Resize(width))
			p.Logf("%s, %d px, dark %v", name, width, dark)
			p.savePictures(fmt.Sprintf("%s-%d-%s", name, width, map[bool]string{true: "dark", false: "light"}[dark]), cells)
			for cell, command := range cells {
				faults, err := Call[[]string](p.lab, "faults", cell)
				if must(p.T, err); len(faults) > 0 {
					p.Errorf("%s, %d px, dark %v: %.40s has text that is\n%s", name, width, dark, command, strings.Join(faults, "\n"))
				}
				if strings.HasPrefix(command, ":") && p.count(cell, ".ad-root") != 1 {
					p.Errorf("%s: %.40s shows %s", name, command, p.text("outputText", cell))
				}
			}
		}
	}
}

func (p page) savePictures(name string, cells []string) {
	for cell, command := range cells {
		if *pictures != "" && strings.HasPrefix(command, ":") {
			picture, err := p.lab.ScreenshotOf(cell)
			must(p.T, err)
			must(p.T, os.WriteFile(filepath.Join(*pictures, fmt.Sprintf("%s-%02d.png", name, cell)), picture, 0o644))
		}
	}
}

func (p page) checkSteps(cell int) {
	must(p.T, p.lab.Resize(800))
	must(p.T, p.lab.Click(cell, "#1=0.8"))
	checkContains(p.T, p.text("outputText", cell), "step 4 of", "#1 1.0 - l = 0.8")
	must(p.T, chromedp.Do(p.lab.Tab, chromedp.KeyEvent(kb.ArrowRight)))
	checkContains(p.T, p.text("outputText", cell), "step 5 of", "#2 4.0 * l = 0.8")
	if offset, err := Call[float64](p.lab, "headerOffset", cell); err != nil || offset < -1 || offset > 1 {
		p.Errorf("the header has scrolled by %v px: %v", offset, err)
	}
}

func (p page) checkTrips(cell int) {
	press := func(nth int, key string) string {
		must(p.T, chromedp.Do(p.lab.Tab, chromedp.Evaluate[chromedp.Void](fmt.Sprintf("harness.output(%d).querySelectorAll(%q)[%d].focus()", cell, slider, nth)), chromedp.KeyEvent(key)))
		return p.text("outputText", cell)
	}
	checkContains(p.T, p.text("outputText", cell), "i = 2", "j = 1", "s = 63.0")
	checkContains(p.T, press(0, kb.ArrowLeft), "i = 1", "j = 1", "s = 22.0")
	checkContains(p.T, press(1, kb.Home), "i = 0", "j = 0", "s = 0.0")
	checkContains(p.T, press(1, kb.ArrowRight), "i = 0", "j = 1", "s = 1.0")
}
