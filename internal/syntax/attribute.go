package syntax

import (
	"fmt"
	"slices"
)

func (p *parser) attributes() []*Attr {
	var attrs []*Attr
	for p.tok.is("#") {
		inner := p.peek(1).is("!") && p.peek(2).is("[") // #![allow(…)]
		if next := p.peek(1); !inner && !next.is("[") || next.start != p.tok.end {
			p.expected("an expression")
		}
		start := p.advance().start
		p.accept("!")
		if slices.Contains(idleAttributes, p.peek(1).text) {
			p.skipBrackets()
			continue
		}
		outer := p.enter("[")
		name := p.name("an attribute")
		attr := &Attr{Name: name.Name}
		if _, ok := attributeForms[attr.Name]; !ok {
			p.unknownAttribute(name)
		}
		if p.tok.is("(") {
			p.list("(", func() {
				if attr.Arg != nil {
					p.fail(p.spanOf(p.tok), "an attribute takes one argument", "write "+attributeForms[attr.Name])
				}
				attr.Arg = p.expr()
			})
		}
		p.leave(outer)
		attrs = append(attrs, At(p.from(start), attr))
	}
	return attrs
}

// idleAttributes are Rust's, and change nothing here.
var idleAttributes = []string{"derive", "inline", "allow", "warn", "deny", "expect", "must_use", "repr", "rustfmt", "doc"}

var attributeForms = map[string]string{
	"jvp":        "`#[jvp(f)]` above the fn that is the rule for f",
	"vjp":        "`#[vjp(f)]` above the fn that is the rule for f",
	"forward":    "`#[forward(f)]` above the fn that is the forward half for f",
	"reverse":    "`#[reverse(f)]` above the fn that is the reverse half for f",
	"checkpoint": "`#[checkpoint]` above a fn or loop, or `#[checkpoint(k)]` above a loop",
	"max_iters":  "`#[max_iters(n)]` above a loop",
}

func (p *parser) unknownAttribute(name *Name) {
	known := []string{"jvp", "vjp", "forward", "reverse", "checkpoint", "max_iters"}
	help := "remove it; the attributes are jvp, vjp, forward, reverse, checkpoint and max_iters"
	if near := Nearest(name.Name, known); near != "" {
		help = fmt.Sprintf("did you mean `%s`?", near)
	}
	p.fail(name.Span(), fmt.Sprintf("there is no attribute `%s`", name.Name), help)
}

type attributePlace uint8

const (
	onFunc attributePlace = iota
	onLoop
	elsewhere
)

func (p *parser) checkAttributes(attrs []*Attr, place attributePlace) {
	for _, attr := range attrs {
		var placed, formed bool
		switch attr.Name {
		case "checkpoint":
			placed, formed = place != elsewhere, place == onLoop || attr.Arg == nil
		case "max_iters":
			placed, formed = place == onLoop, attr.Arg != nil
		default:
			_, formed = attr.Arg.(*Name)
			placed = place == onFunc
		}
		help := "write " + attributeForms[attr.Name]
		if !placed {
			p.fail(attr.Span(), fmt.Sprintf("`%s` cannot stand here", attr.Name), help)
		}
		if !formed {
			p.fail(attr.Span(), fmt.Sprintf("`%s` does not have the right argument", attr.Name), help)
		}
	}
}
