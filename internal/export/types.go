package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/decompile"
	"github.com/adrepl/adrepl/ir"
)

// A cType is a source type as the header has it. An array is a pointer and a
// length. A tuple, a struct or an enum is a struct with a member for each part.
type cType struct {
	*ir.Shape
	name    string
	label   string     // what the name of an array of these says
	members []variable // of an array, the one element
}

type variable struct {
	name string
	t    *cType
}

func (t *cType) isArray() bool { return t.Form == ir.ArrayForm || t.Form == ir.StringForm }

func (t *cType) holdsArray() bool { return slices.ContainsFunc(t.Leaves(), ir.Type.IsArray) }

type typeTable struct {
	byKey       map[string]*cType
	definitions []string // each after those that it uses
}

func (e *exporter) declareTypes() {
	e.types.byKey = map[string]*cType{}
	var shapes []*cType
	for _, p := range e.Params {
		shapes = append(shapes, e.typeOf(p.Shape, decompile.CIdentifier(p.Name)))
	}
	if e.result = e.typeOf(e.Result, "result"); e.result.holdsArray() {
		e.free = e.names.Fresh(e.symbol + "_free")
	}
	taken := e.scope("result", "error", "arguments", "status", "memset")
	for i, p := range e.Params {
		e.params = append(e.params, variable{taken.fresh(p.Name), shapes[i]})
	}
}

// typeOf declares a shape, unless one like it has been. A tuple is named after its first use.
func (e *exporter) typeOf(s *ir.Shape, use string) *cType {
	if s.Form == ir.ScalarForm {
		return &cType{Shape: s, name: strings.TrimSpace(decompile.CDeclaration(s.Kind.Type(), "")), label: s.Kind.String()}
	}
	t, taken := &cType{Shape: s}, e.scope()
	key := fmt.Sprint(s.Form, s.Name, s.Fields)
	for i, part := range s.Parts {
		field := fmt.Sprint(i)
		if i < len(s.Fields) {
			field = s.Fields[i]
		}
		if '0' <= field[0] && field[0] <= '9' {
			field = "item" + field
		}
		m := variable{name: taken.fresh(field)}
		m.t = e.typeOf(part, use+"_"+m.name)
		t.members, key = append(t.members, m), key+" "+m.t.name
	}
	if known := e.types.byKey[key]; known != nil {
		return known
	}
	switch s.Form {
	case ir.StringForm:
		t.label = "string"
	case ir.ArrayForm:
		t.label = t.members[0].t.label + "_array"
	default:
		t.label = decompile.CIdentifier(cmp.Or(s.Name, use))
	}
	t.name = e.names.Fresh(e.symbol + "_" + t.label)
	e.types.byKey[key], e.types.definitions = t, append(e.types.definitions, t.definition())
	return t
}

func (t *cType) definition() string {
	if t.isArray() {
		return fmt.Sprintf("typedef struct {\n    %s *data;\n    int64_t len;\n} %s;\n", t.members[0].t.name, t.name)
	}
	text := "typedef struct {\n"
	for i, m := range t.members {
		if text += fmt.Sprintf("    %s %s;", m.t.name, m.name); t.Form == ir.EnumForm && i > 0 {
			text += fmt.Sprintf(" // if %s is %d, and else all zero", t.members[0].name, i-1)
		}
		text += "\n"
	}
	if len(t.members) == 0 {
		text += "    char unused; // C has no empty struct\n"
	}
	return text + "} " + t.name + ";\n"
}

// A scope gives out the names of parameters, members or variables.
type scope struct {
	isReserved func(string) bool
	taken      map[string]bool
}

func (e *exporter) scope(reserved ...string) scope {
	return scope{func(name string) bool { return e.names.Has(name) || slices.Contains(reserved, name) }, map[string]bool{}}
}

func (s scope) fresh(want string) string {
	name := decompile.CIdentifier(want)
	for s.isReserved(name) || s.taken[name] {
		name += "_"
	}
	s.taken[name] = true
	return name
}
