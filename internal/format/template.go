package format

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// MaxWidth is the largest width or precision of a format, as in Rust.
const MaxWidth = 65535

// A Template is the format string of println! or its kin. Its values are the
// positional ones, and then one for each of Names.
type Template struct {
	Holes      []Hole
	Tail       string // the text after the last hole
	Positional int
	Names      []string
}

// A Hole is one {…} of a template, with the text before it.
type Hole struct {
	Before           string
	Value            int // which of the template's values it writes
	Fill             string
	Align            string // "<", "^", ">" or ""
	Plus, Zeros      bool
	Width, Precision Amount
	Verb             string // "", "?", "e", "E", "x", "X", "b" or "o"
}

// An Amount is a width or a precision.
type Amount struct {
	Given   bool
	IsValue bool // N says which of the template's values holds it
	N       int
}

var holePattern = sync.OnceValue(func() *regexp.Regexp {
	const name = `[\pL_][\pL\pM\pN_]*`
	const amount = `\d+\$?|` + name + `\$`
	return regexp.MustCompile(`^(\d+|` + name + `)? *(?::(?:(.)?([<^>]))?(\+)?#?(0)?(` + amount + `)?(?:\.(\*|` + amount + `))?([?eExXbo])? *)?$`)
})

// ParseTemplate reads a format string.
func ParseTemplate(text string) (*Template, error) {
	r := &templateReader{}
	var literal strings.Builder
	for text != "" {
		switch {
		case strings.HasPrefix(text, "{{"), strings.HasPrefix(text, "}}"):
			literal.WriteByte(text[0])
			text = text[2:]
		case text[0] == '}':
			return nil, errors.New("a `}` in this format closes nothing")
		case text[0] == '{':
			inside, rest, closed := strings.Cut(text[1:], "}")
			if !closed {
				return nil, errors.New("a `{` in this format is never closed")
			}
			if err := r.hole(literal.String(), inside); err != nil {
				return nil, err
			}
			literal.Reset()
			text = rest
		default:
			literal.WriteByte(text[0])
			text = text[1:]
		}
	}
	r.Tail = literal.String()
	r.numberNames()
	return &r.Template, nil
}

// While it reads, a templateReader refers to name k as the value -1-k.
type templateReader struct {
	Template
	next int // the value of the next {}
}

func (r *templateReader) hole(before, inside string) error {
	m := holePattern().FindStringSubmatch(inside)
	if m == nil {
		return fmt.Errorf("`{%s}` is not a format", inside)
	}
	h := Hole{Before: before, Fill: m[2], Align: m[3], Plus: m[4] != "", Zeros: m[5] != "", Verb: m[8]}
	h.Width, h.Precision = r.amount(m[6]), r.amount(m[7])
	h.Value = r.value(m[1])
	if max(h.Width.N, h.Precision.N) > MaxWidth {
		return fmt.Errorf("a width or precision is at most %d", MaxWidth)
	}
	r.Holes = append(r.Holes, h)
	return nil
}

func (r *templateReader) amount(text string) Amount {
	reference, isValue := strings.CutSuffix(text, "$")
	switch {
	case text == "":
		return Amount{}
	case text == "*":
		return Amount{Given: true, IsValue: true, N: r.value("")}
	case isValue:
		return Amount{Given: true, IsValue: true, N: r.value(reference)}
	}
	n, _ := strconv.ParseInt(text, 10, 31) // too many digits give the largest number
	return Amount{Given: true, N: int(n)}
}

func (r *templateReader) value(reference string) int {
	n := r.next
	switch {
	case reference == "":
		r.next++
	case '0' <= reference[0] && reference[0] <= '9':
		position, _ := strconv.ParseInt(reference, 10, 31)
		n = int(position)
	default:
		if !slices.Contains(r.Names, reference) {
			r.Names = append(r.Names, reference)
		}
		return -1 - slices.Index(r.Names, reference)
	}
	r.Positional = max(r.Positional, n+1)
	return n
}

func (r *templateReader) numberNames() {
	for i := range r.Holes {
		h := &r.Holes[i]
		for _, n := range []*int{&h.Value, &h.Width.N, &h.Precision.N} {
			if *n < 0 {
				*n = r.Positional - 1 - *n
			}
		}
	}
}
