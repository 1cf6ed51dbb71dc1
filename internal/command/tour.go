package command

import (
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

type tourStop struct {
	title, text string
	entries     []string
}

func tourStops() []tourStop {
	return []tourStop{
		{
			"A first derivative",
			"grad turns a function into its derivative. The slope of x³ is 3x², so at 2 we expect 12.",
			[]string{"fn cube(x: f64) -> f64 { x * x * x }", "grad(cube)(2.0)"},
		},
		{
			"Derivatives are functions",
			"So they nest. And with several parameters, you get a partial derivative for each.",
			[]string{"grad(grad(grad(cube)))(2.0)", "grad(|a, b| a / (a + b * b))(-10.0, 5.0)"},
		},
		{
			"Forward mode",
			"jvp carries a tangent along with each value, and gives both. Here is the code that it runs: under each operation stands the one for its tangent.",
			[]string{"jvp(cube)(2.0, 1.0)", ":ir cube linearize"},
		},
		{
			"Reverse mode",
			"grad runs the function once, and then goes through it backwards. The adjoint ∂v says how much the result moves with v. One such sweep gives every partial derivative.",
			[]string{":trace cube(2.0)"},
		},
		{
			"Why a tape is needed",
			"The reverse sweep needs k, but k went out of scope with its branch: see the lines marked !. So the forward sweep pushes it on a tape, and the reverse sweep pops it: see the lines marked +.",
			[]string{"fn f(x: f64) -> f64 { if x < 0.5 { let k = 2.0 * x; k * x } else { let k = exp(x); k * x } }", ":tape f"},
		},
		{
			"Loops fill the tape",
			"Any code can be differentiated. Twenty steps of Heron's method find √2, and their derivative is that of the square root. The price is memory for each step.",
			[]string{
				"fn heron(a: f64) -> f64 { let mut x = a; for _ in 0..20 { x = (x + a / x) / 2.0; } x }",
				"(grad(heron)(2.0), grad(sqrt)(2.0))",
				":cost heron(2.0)",
			},
		},
		{
			"Checking",
			"When a derivative surprises you, :check compares both modes with finite differences, and names the cause if they differ.",
			[]string{":check heron(2.0)"},
		},
		{
			"Pictures",
			"plot draws functions, and a derivative is one.",
			[]string{"plot(tanh, grad(tanh), -3.0, 3.0)"},
		},
	}
}

// tour runs each stop for real, in a workspace of its own, so that the user's stays as it was.
func (c *call) tour() error {
	guest := c.Guest()
	defer guest.Reset()
	say := func(blocks ...display.Block) { c.Show(blocks) }
	blankLine := func() {
		if !c.front.Notebook {
			c.ShowText("")
		}
	}

	stops := tourStops()
	for i, stop := range stops {
		blankLine()
		say(display.Paragraph{display.Strong.Of(stop.title + ".  "), display.Plain.Of(stop.text)})
		for _, entry := range stop.entries {
			blankLine()
			say(display.Code{display.NewLine(display.Faint.Of(syntax.Prompt), display.Strong.Of(entry))})
			if err := guest.Enter(&ir.Source{Name: "tour", Text: entry}); err != nil {
				return err
			}
		}
		if c.canWait() && i < len(stops)-1 {
			blankLine()
			say(display.Aside("%d of %d. Press Enter to go on, or q to stop.", i+1, len(stops)))
			if key := c.readKey(); strings.EqualFold(key, "q") || key == "escape" {
				return nil
			}
		}
	}
	blankLine()
	say(display.Sentence("That was the tour; it left your workspace as it was. Try a function of your own. :help lists the commands, and ?grad explains a name."))
	return nil
}
