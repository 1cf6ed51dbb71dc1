package syntax

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
)

// macroOperands is how many arguments each macro takes before its format.
var macroOperands = map[string]int{
	"print": 0, "println": 0, "eprint": 0, "eprintln": 0, "format": 0,
	"panic": 0, "todo": 0, "unimplemented": 0, "unreachable": 0,
	"assert": 1, "assert_eq": 2, "assert_ne": 2,
}

// Macros lists the names of the macros, without their !.
func Macros() []string { return append(slices.Sorted(maps.Keys(macroOperands)), "vec", "matches") }

func (p *parser) atMacro() bool {
	if p.tok.kind != tName || p.scanner.runeAt(p.tok.end) != '!' {
		return false
	}
	return p.peek(1).is("!") && (p.peek(2).is("(") || p.peek(2).is("["))
}

func (p *parser) macro() Expr {
	start := p.tok.start
	name := p.name("a macro")
	p.advance()
	m := &Macro{Name: strings.TrimPrefix(name.Name, "debug_"), Template: &format.Template{}}
	operands, known := macroOperands[m.Name]
	switch {
	case m.Name == "vec":
		return p.array()
	case m.Name == "matches":
		return p.matches()
	case !known:
		help := "the macros are " + strings.Join(Macros(), "!, ") + "!"
		if near := Nearest(name.Name, Macros()); near != "" {
			help = fmt.Sprintf("did you mean `%s!`?", near)
		}
		p.fail(name.Span(), fmt.Sprintf("there is no macro `%s!`", name.Name), help)
	}
	args, named := p.arguments(nil, p.tok.text)
	if len(args) < operands {
		p.fail(p.from(start), fmt.Sprintf("`%s!` has too little to test", name.Name), "write `assert!(a < b)` or `assert_eq!(a, b)`")
	}
	switch operands {
	case 1:
		m.Condition = args[0]
	case 2:
		op := map[string]Op{"assert_eq": Eq, "assert_ne": Ne}[m.Name]
		m.Condition = At(args[0].Span().To(args[1].Span()), &Binary{Op: op, OpSpan: name.Span(), X: args[0], Y: args[1]})
	}
	switch rest := args[operands:]; {
	case len(rest) > 0:
		p.formatArguments(m, rest[0], rest[1:], named)
	case len(named) > 0 || m.Name == "format":
		p.fail(p.from(start), fmt.Sprintf("`%s!` needs a format", name.Name), `write it in quotes, with {} for each value: "x = {}"`)
	}
	return m
}

// formatArguments lists the values of a macro in the order that its format numbers them.
func (p *parser) formatArguments(m *Macro, first Expr, values []Expr, named []*FieldValue) {
	text, ok := first.(*String)
	if !ok {
		p.fail(first.Span(), fmt.Sprintf("`%s!` needs a format in quotes here", m.Name), `put one before it, with {} for each value: "{}"`)
	}
	template, err := format.ParseTemplate(text.Value)
	if err != nil {
		p.fail(text.Span(), err.Error(), "formats look like {}, {x}, {:8.3} and {:e}; {{ and }} write the braces themselves")
	}
	if template.Positional != len(values) {
		p.fail(text.Span(), fmt.Sprintf("this format has places for %d values, but is given %d", template.Positional, len(values)), "give one value for each {}")
	}
	for _, arg := range named {
		if !slices.Contains(template.Names, arg.Name.Name) {
			p.fail(arg.Span(), fmt.Sprintf("the format has no {%s}", arg.Name.Name), "remove this value, or give it a place")
		}
	}
	m.Format, m.Template, m.Values = text.Value, template, values
	for _, name := range template.Names {
		if i := slices.IndexFunc(named, func(arg *FieldValue) bool { return arg.Name.Name == name }); i >= 0 {
			m.Values = append(m.Values, named[i].Value)
			continue
		}
		at := text.Span()
		if i := strings.Index(at.Text(), "{"+name); i >= 0 {
			at = p.span(at.Start+i+1, at.Start+i+1+len(name))
		}
		m.Values = append(m.Values, At(at, &Name{Name: name}))
	}
}

// matches parses matches!(x, pattern if guard) as match x { pattern if guard => true, _ => false }.
func (p *parser) matches() *Match {
	outer := p.enter(p.tok.text)
	x := p.expr()
	p.expect(",")
	arm := &Arm{Pattern: p.choices()}
	if p.accept("if") {
		arm.Guard = p.expr()
	}
	p.leave(outer)
	at := arm.Pattern.Span()
	arm.Body = At(at, &Bool{Value: true})
	return &Match{X: x, Arms: []*Arm{At(at, arm), At(at, &Arm{Pattern: At(at, &Wildcard{}), Body: At(at, &Bool{})})}}
}
