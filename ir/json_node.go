package ir

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A node is a JSON value that knows its place, so that an error can point at it.
// Its methods read it as one kind of thing, and panic with an *Error if it is not.
type node struct {
	span     Span
	token    json.Token // a scalar, or the bracket that opens an object or a list
	children []*node    // in an object, each key is followed by its value
}

func parseJSON(source *Source) (*node, error) {
	err := json.Unmarshal([]byte(source.Text), new(json.RawMessage))
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(0, int(fault.Offset)-1)
		failure := &Error{Span: Span{source, at, at}, Message: "this is not JSON: " + fault.Error()}
		if rest := source.Text[at:]; strings.HasPrefix(rest, "NaN") || strings.HasPrefix(rest, "Infinity") {
			failure.Help = `write these numbers in quotes: "nan", "inf" and "-inf"`
		}
		return nil, failure
	}
	decoder := json.NewDecoder(strings.NewReader(source.Text))
	decoder.UseNumber()
	return nextNode(decoder, source), err
}

// nextNode ignores the decoder's errors, since the text is known to be JSON.
func nextNode(decoder *json.Decoder, source *Source) *node {
	rest := strings.TrimLeft(source.Text[decoder.InputOffset():], " \t\r\n,:")
	n := &node{span: Span{Source: source, Start: len(source.Text) - len(rest)}}
	n.token, _ = decoder.Token()
	if _, opens := n.token.(json.Delim); opens {
		for decoder.More() {
			n.children = append(n.children, nextNode(decoder, source))
		}
		_, _ = decoder.Token()
	}
	n.span.End = int(decoder.InputOffset())
	return n
}

func (n *node) fail(help, format string, args ...any) {
	panic(&Error{Span: n.span, Message: fmt.Sprintf(format, args...), Help: help})
}

func (n *node) expected(what string) {
	found := "null"
	switch token := n.token.(type) {
	case json.Delim:
		found = map[json.Delim]string{'{': "an object", '[': "a list"}[token]
	case string:
		found = fmt.Sprintf("the string %.40q", token)
	case json.Number, bool:
		found = fmt.Sprintf("%.40s", fmt.Sprint(token))
	}
	n.fail("", "expected %s, but this is %s", what, found)
}

func (n *node) isObject() bool { return n.token == json.Delim('{') }

// get is the value of a key of an object, or nil.
func (n *node) get(key string) *node {
	for i := 0; n.isObject() && i < len(n.children); i += 2 {
		if n.children[i].token == key {
			return n.children[i+1]
		}
	}
	return nil
}

func (n *node) need(what, key string) *node {
	if !n.isObject() {
		n.expected(what)
	} else if n.get(key) == nil {
		n.fail("", "%s needs the key %q", what, key)
	}
	return n.get(key)
}

// only checks that n is an object with no keys but these, and none twice. A misspelt key would otherwise go unnoticed.
func (n *node) only(what string, keys ...string) {
	if !n.isObject() {
		n.expected(what)
	}
	for i := 0; i < len(n.children); i += 2 {
		if key := n.children[i].text(); !slices.Contains(keys, key) && key != "comment" {
			n.children[i].fail("its keys are "+strings.Join(keys, ", ")+" and comment", "%s has no key %.40q", what, key)
		} else if n.get(key) != n.children[i+1] {
			n.children[i].fail("", "the key %q stands twice", key)
		}
	}
}

// items takes a missing list for an empty one, as the next two take a missing value for a zero.
func (n *node) items() []*node {
	if n == nil {
		return nil
	} else if n.token != json.Delim('[') {
		n.expected("a list")
	}
	return n.children
}

func (n *node) text() string  { return scalarOf[string](n, "a string") }
func (n *node) boolean() bool { return scalarOf[bool](n, "true or false") }

func scalarOf[T string | bool](n *node, what string) (value T) {
	if n == nil {
		return value
	}
	value, ok := n.token.(T)
	if !ok {
		n.expected(what)
	}
	return value
}

func readAll[T any](list *node, read func(*node) T) []T {
	values := make([]T, len(list.items()))
	for i, item := range list.items() {
		values[i] = read(item)
	}
	return values
}

func (n *node) marks() []bool { return readAll(n, (*node).boolean) }

func (n *node) name() string {
	name := n.text()
	if name == "" || strings.ContainsFunc(name, unicode.IsControl) {
		n.fail("", "a name cannot be empty, or hold a control character")
	}
	return name
}

func (n *node) count(least int) int {
	count := int(int64(n.scalar(I32)))
	if count < least {
		n.expected(fmt.Sprintf("%d or more", least))
	}
	return count
}

// choice is the place of a string among names. A missing one is the first.
func (n *node) choice(names []string) int {
	if n == nil {
		return 0
	}
	i := slices.Index(names, n.text())
	if i < 0 {
		n.expected("one of " + strings.Join(names, ", "))
	}
	return i
}

// maxJSONRank keeps the work on a type small.
const maxJSONRank = 64

func (n *node) valueType() Type {
	text := n.text()
	t := Type{Rank: strings.Count(text, "[")}
	if _, sparse, ok := strings.Cut(text, "~"); ok {
		t.Sparse = strings.Count(sparse, "[")
	}
	for t.Kind = range Tape + 1 {
		if t.Rank <= maxJSONRank && t.String() == text && (t.Kind != Tape || t.Rank == 0) && (t.Sparse == 0 || t.HasFloats()) {
			return t
		}
	}
	n.fail("the types are f64, f32, i64, i32, bool and tape, arrays such as [f64], and sparse arrays of floats such as ~[f64]", "there is no type %.40q", text)
	return t
}

// scalar is the bits of a constant. A number may be in quotes.
func (n *node) scalar(k Kind) uint64 {
	if k == Bool {
		return BoolConst(n.boolean()).Bits
	}
	size := map[Kind]int{F64: 64, I64: 64, F32: 32, I32: 32}[k]
	text, _ := n.token.(string)
	if number, ok := n.token.(json.Number); ok {
		text = number.String()
	}
	if k.IsFloat() {
		x, err := strconv.ParseFloat(text, size)
		if err != nil {
			n.expected("a number that fits in an " + k.String())
		} else if math.IsNaN(x) {
			x = math.NaN()
		}
		return k.FloatBits(x)
	}
	i, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, size)
	if err != nil {
		n.expected("a whole number that fits in an " + k.String())
	}
	return uint64(i)
}

func (n *node) data(t Type) Data {
	switch t.Rank {
	case 0:
		return Data{Type: t, Bits: n.scalar(t.Kind)}
	case 1:
		return Data{Type: t, Words: readAll(n, func(item *node) uint64 { return item.scalar(t.Kind) })}
	}
	return Data{Type: t, Rows: readAll(n, func(row *node) Data { return row.data(t.At(1)) })}
}

func (n *node) host() *Host {
	const what = "a host call"
	n.only(what, "name", "effect", "shapes")
	return &Host{
		Name: n.need(what, "name").name(), Effect: HostEffect(n.get("effect").choice(effectNames)),
		Args: readAll(n.get("shapes"), (*node).shape),
	}
}

func (n *node) shape() *Shape {
	const what = "a shape"
	if !n.isObject() {
		t := n.valueType()
		if !isScalar(t) {
			n.expected("a scalar type or an object")
		}
		return &Shape{Kind: t.Kind}
	}
	n.only(what, "form", "name", "positional", "fields", "parts")
	s := &Shape{
		Form: Form(n.need(what, "form").choice(formNames)), Name: n.get("name").text(), Positional: n.get("positional").boolean(),
		Fields: readAll(n.get("fields"), (*node).text), Parts: readAll(n.get("parts"), (*node).shape),
	}
	fits := map[Form]bool{
		TupleForm:  len(s.Fields) == 0,
		StructForm: len(s.Fields) == len(s.Parts),
		ArrayForm:  len(s.Parts) == 1,
		TextForm:   len(s.Parts) == 0,
		StringForm: len(s.Parts) == 1 && s.Parts[0].isScalar(I32),
		EnumForm: len(s.Parts) > 1 && len(s.Fields) == len(s.Parts) && s.Parts[0].isScalar(I64) &&
			!slices.ContainsFunc(s.Parts[1:], func(variant *Shape) bool { return variant.Form != StructForm }),
	}
	if !fits[s.Form] {
		n.fail("", "a shape of the form %s cannot have these fields and parts", formNames[s.Form])
	}
	return s
}

func (s *Shape) isScalar(k Kind) bool { return s.Form == ScalarForm && s.Kind == k }
