package formula

import (
	"strings"
	"unicode"
)

// LaTeX is the formulas as displayed mathematics, for amsmath or MathJax, with a line for each note.
func (f *Formulas) LaTeX(notes ...string) string {
	w := f.writer(true)
	var lines []string
	for _, e := range f.equations {
		left := w.name(e.of)
		if e.by != "" {
			left = `\frac{\partial ` + left + `}{\partial ` + w.name(e.by) + `}`
		}
		right := w.expr(e.pieces[0].value)
		if len(e.pieces) > 1 {
			var cases []string
			for i, p := range e.pieces {
				cases = append(cases, `\displaystyle `+w.expr(p.value)+" & "+w.condition(p, i == len(e.pieces)-1))
			}
			right = `\begin{cases} ` + strings.Join(cases, ` \\[1ex] `) + ` \end{cases}`
		}
		lines = append(lines, left+" &= "+right)
	}
	lead := `\text{where}\quad `
	for _, e := range f.shared {
		text, _ := w.written(e)
		lines, lead = append(lines, lead+w.name(f.names[e])+" &= "+text), ""
	}
	for _, note := range notes {
		lines = append(lines, `&\text{`+strings.ReplaceAll(note, "_", `}\_\text{`)+`}`)
	}
	return "$$\n\\begin{aligned}\n" + strings.Join(lines, " \\\\[1ex]\n") + "\n\\end{aligned}\n$$"
}

var latexRelations = map[string]string{
	"<": `\lt`, ">": `\gt`, "<=": `\le`, ">=": `\ge`, "==": "=", "!=": `\ne`, "&&": `\land`, "||": `\lor`,
}

var latexFunctions = map[string]string{
	"sin": `\sin`, "cos": `\cos`, "tan": `\tan`, "asin": `\arcsin`, "acos": `\arccos`, "atan": `\arctan`,
	"sinh": `\sinh`, "cosh": `\cosh`, "tanh": `\tanh`, "exp": `\exp`, "log": `\log`, "log2": `\log_2`, "log10": `\log_{10}`,
	"min": `\min`, "max": `\max`, "sigmoid": `\sigma`, "lgamma": `\log\Gamma`,
}

func (w *writer) latexCall(e *expr, args []string) (text string, binds int) {
	const maxExponentSize = 8
	switch {
	case e.name == "exp" && e.args[0].size <= maxExponentSize && !strings.Contains(args[0], `\frac`):
		return `\mathrm{e}^{` + args[0] + `}`, raised
	case e.name == "abs":
		return `\left|` + args[0] + `\right|`, atom
	case e.name == "floor":
		return `\left\lfloor ` + args[0] + `\right\rfloor`, atom
	case e.name == "ceil":
		return `\left\lceil ` + args[0] + `\right\rceil`, atom
	case e.name == "cbrt":
		return `\sqrt[3]{` + args[0] + `}`, raised
	}
	name := latexFunctions[e.name]
	if name == "" {
		name = `\operatorname{` + latexLetters(e.name) + `}`
	}
	return name + `\mathopen{}` + w.bracket(strings.Join(args, ", ")) + `\mathclose{}`, atom
}

// latexName sets x1, x₁ and x[1] with a subscript, and a word as one word.
func latexName(name string) string {
	switch name {
	case constantPrefix + "PI":
		return `\pi `
	case constantPrefix + "E":
		return `\mathrm{e}`
	case constantPrefix + "NAN":
		return `\mathrm{NaN}`
	case constantPrefix + "INF":
		return `\infty `
	}
	name = strings.Map(func(r rune) rune {
		if '₀' <= r && r <= '₉' {
			return r - '₀' + '0'
		}
		return r
	}, name)
	stem, subscript := name, ""
	if open := strings.IndexByte(name, '['); open > 0 && strings.HasSuffix(name, "]") {
		stem, subscript = name[:open], strings.ReplaceAll(name[open+1:len(name)-1], "][", ",")
	} else if short := strings.TrimRight(name, "0123456789"); short != name && short != "" && !strings.HasSuffix(short, "_") {
		stem, subscript = strings.TrimSuffix(short, "."), name[len(short):]
	}
	text := latexLetters(stem)
	if len([]rune(strings.TrimLeft(stem, "∇"))) > 1 {
		text = `\mathit{` + text + `}`
	}
	if subscript != "" {
		text += "_{" + latexLetters(subscript) + "}"
	}
	return text
}

// latexLetters lets through only what is known to be harmless, so that a name stays text.
func latexLetters(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".,()[]+-*/", r)):
			out.WriteRune(r)
		case r == '_':
			out.WriteString(`\_`)
		case latexSymbols[r] != "":
			out.WriteString(`\` + latexSymbols[r] + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			out.WriteString(`\text{` + string(r) + `}`)
		}
	}
	return out.String()
}

var latexSymbols = map[rune]string{
	'α': "alpha", 'β': "beta", 'γ': "gamma", 'δ': "delta", 'ε': "varepsilon", 'ζ': "zeta", 'η': "eta", 'θ': "theta",
	'ι': "iota", 'κ': "kappa", 'λ': "lambda", 'μ': "mu", 'ν': "nu", 'ξ': "xi", 'π': "pi", 'ρ': "rho", 'σ': "sigma",
	'τ': "tau", 'υ': "upsilon", 'φ': "varphi", 'ϕ': "phi", 'χ': "chi", 'ψ': "psi", 'ω': "omega",
	'Γ': "Gamma", 'Δ': "Delta", 'Θ': "Theta", 'Λ': "Lambda", 'Ξ': "Xi", 'Π': "Pi", 'Σ': "Sigma", 'Φ': "Phi",
	'Ψ': "Psi", 'Ω': "Omega", '∇': "nabla", '∂': "partial",
}
