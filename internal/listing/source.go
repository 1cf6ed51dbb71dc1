package listing

// Each value of a derivative has an Origin in the function that was differentiated,
// and so on back to a value as the user wrote it. That gives it a name in the user's
// terms: a variable, or else the expression that computes it.

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/ir"
)

const (
	// resultName is for the value that a function returns, if the user gave it none.
	resultName = "result"
	// counterName is for the counter of a loop, if the user gave it none.
	counterName = "i"
	prime       = "′"
	// maxOperations is how many an expression has before the rest are written as ….
	maxOperations = 12
	// maxLabel is the width of the longest expression that serves as a name.
	maxLabel = 24
)

var rolePrefixes = [...]string{ir.Primal: "", ir.Tangent: "d", ir.Adjoint: "∂"}

// written is the last of v's origins, or nil.
func written(v *ir.Value) *ir.Value {
	if v.Origin == nil {
		return nil
	}
	for v.Origin != nil {
		v = v.Origin
	}
	return v
}

// Place is the text that makes v. It is nowhere for the parameter of a function.
func Place(v *ir.Value) ir.Span {
	switch {
	case v.Def != nil:
		return v.Def.Span
	case v.Owner != nil && v.Owner.Parent != nil:
		return v.Owner.Parent.Span
	}
	return ir.Span{}
}

// IsBuiltin reports whether v stems from the body of a built-in, even if that was inlined.
func IsBuiltin(v *ir.Value) bool {
	if w := written(v); w != nil {
		v = w
	}
	at := Place(v)
	return at.Source != nil && !at.IsUsers()
}

// isResult reports whether v is all that a function of the user's returns.
func isResult(v *ir.Value) bool {
	return v.Def != nil && v.Def.Span.IsUsers() && v.Def.Parent.Parent == nil && len(v.Def.Parent.Yield) == 1 && v.Def.Parent.Yield[0] == v
}

// primes are those that v has and its origin has not.
func primes(v *ir.Value) string {
	n := strings.Count(v.Name, prime)
	if v.Origin != nil {
		n -= strings.Count(v.Origin.Name, prime)
	}
	return strings.Repeat(prime, max(0, min(n, 1)))
}

// Variable is the variable that v is a value of, with its marks: p for p.1, and ∂p
// for the adjoint of that. It is "" for a temporary.
func Variable(v *ir.Value) string { return variable(v, "") }

// VariableOrResult also names what a function returns.
func VariableOrResult(v *ir.Value) string { return variable(v, resultName) }

func variable(v *ir.Value, result string) string {
	origin := v.Origin
	switch {
	case origin == nil:
		return ""
	case origin.Origin != nil:
		if name := variable(origin, result); name != "" {
			return rolePrefixes[v.Role] + name + primes(v)
		}
		return ""
	case origin.Def != nil && origin.Def.Origin != nil: // an inner derivative made it up
		return ""
	case origin.Name == "" && isResult(v):
		return result
	case origin.Name == "" && v.Owner != nil && v.Owner.Parent != nil && v.Owner.Parent.Op.IsLoop() && v == v.Owner.Counter():
		return counterName
	}
	return origin.Name
}

// A describer spells values by their sources.
type describer struct {
	*Listing
	names map[*ir.Value]string // that stand in place of sources
	left  int                  // operations
	whole bool                 // nothing has been left out
}

func (d *describer) spell(v *ir.Value) spelt {
	if name := d.names[v]; name != "" {
		return spelt{name: name}
	}
	for v.Origin == nil || IsBuiltin(v) {
		source := d.Carries(v)
		if source == nil {
			break
		}
		v = source
	}
	if v.IsConst() {
		return spelt{name: constantText(v)}
	}
	if name := Variable(v); name != "" && !IsBuiltin(v) {
		return spelt{name: strings.TrimSuffix(name, primes(v))}
	}
	if v.Role != ir.Primal && v.Origin != nil && v.Origin.Origin != nil && !IsBuiltin(v) {
		return spelt{name: rolePrefixes[v.Role] + "(" + unwrapped(d.enclosed(v.Origin)) + ")"}
	}
	if v.Origin != nil && v.Origin.Origin != nil && !IsBuiltin(v) {
		return d.spell(v.Origin)
	}
	in := v.Def
	switch {
	case in == nil && v.Owner.Parent == nil && v.Name != "":
		return spelt{name: v.Name}
	case in == nil || d.left == 0 || in.Op == ir.OpPop || in.Op == ir.OpLoad:
	case in.Op == ir.OpLoop && v == in.Results[in.Carries()] && !IsBuiltin(v):
		return spelt{name: tripsName}
	case (in.Op == ir.OpCopy || in.Op == ir.OpSparse) && len(in.Results) == 1:
		return d.spell(in.Args[0])
	case len(in.Blocks) == 0 && len(in.Results) == 1:
		d.left--
		return spelt{in: in}
	case in.Span.IsUsers() && !IsBuiltin(v):
		return spelt{name: "(" + d.quotation(in.Span) + ")"}
	}
	d.whole = false
	return spelt{name: "…"}
}

// tripsName is for the number of trips that a loop made.
const tripsName = "trips"

// quotation is the start of the user's text, on one line.
func (d *describer) quotation(at ir.Span) string {
	text := at.Text()
	if words := strings.Join(strings.Fields(text[:min(len(text), 8*maxLabel)]), " "); len(words) <= 2*maxLabel && len(text) <= 8*maxLabel {
		return words
	}
	d.whole = false
	head, _, _ := strings.Cut(text, "{")
	head, _, _ = strings.Cut(head, "\n")
	letters := []rune(strings.TrimSpace(head))
	return string(letters[:min(len(letters), maxLabel)]) + " …"
}

func (d *describer) text(write func(*printer)) string {
	p := d.printer(d.spell)
	p.familiar = true
	write(p)
	return Line{Tokens: p.tokens}.Code()
}

// enclosed is the source of v, in parentheses unless it is a word, a call or an element.
func (d *describer) enclosed(v *ir.Value) string {
	return d.text(func(p *printer) { p.operand(v, atomPower) })
}

// unwrapped is text without the parentheses around all of it.
func unwrapped(text string) string {
	if isEnclosed(text) {
		return text[1 : len(text)-1]
	}
	return text
}

func isEnclosed(text string) bool {
	depth := 0
	for i, r := range text {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i > 0 && i == len(text)-1
		}
	}
	return false
}

func (l *Listing) describer() *describer { return &describer{l, nil, maxOperations, true} }

// Carries is the value that v, the result of a pop or a recall, brings back. Otherwise it is nil.
func (l *Listing) Carries(v *ir.Value) *ir.Value {
	switch in := v.Def; {
	case in != nil && in.Op == ir.OpRecall:
		return in.Recalled
	case in != nil && in.Op == ir.OpPop:
		return l.pushed[in.Slot]
	}
	return nil
}

// Source is v in the user's terms: exp(-z) for v4. It is whole unless … stands for a part.
func (l *Listing) Source(v *ir.Value) (text string, whole bool) {
	d := l.describer()
	text = unwrapped(d.text(func(p *printer) { p.value(v) }))
	return text, d.whole
}

// SourceOf is what an instruction of the differentiated function computes, in the user's terms.
func (l *Listing) SourceOf(in *ir.Instr) string {
	d := l.describer()
	return d.text(func(p *printer) {
		if isWrite(in) {
			p.value(in.Args[0])
			p.write(in)
		} else {
			p.expression(in)
		}
	})
}

// SourceWith is the expression that ends with in, where some values have names of the caller's.
func (l *Listing) SourceWith(in *ir.Instr, names map[*ir.Value]string) string {
	d := &describer{l, names, 2 * maxOperations, true}
	return d.text(func(p *printer) { p.expression(in) })
}

// label is the source of v as a name that can take a mark, as in (1.0 - p)′. It is "" if that would be long.
func (l *Listing) label(v *ir.Value) string {
	d := l.describer()
	if text := d.enclosed(v); d.whole && uniseg.StringWidth(text) <= maxLabel+len("()") {
		return text
	}
	return ""
}
