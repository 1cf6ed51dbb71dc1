package export

import (
	_ "embed" // for the module's support
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/decompile"
	"github.com/adrepl/adrepl/ir"
)

//go:embed runtime/support.py
var pythonSupport string

var (
	pythonKeywords = strings.Fields(`False None True and as assert async await break class continue def del elif else except
		finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
	// pythonGlobals are what the module imports, and the built-ins that it uses.
	pythonGlobals = strings.Fields(`annotations np cast Any ArrayLike Callable NDArray NamedTuple Path Protocol Sequence
		all bool bytes chr dict enumerate float getattr int isinstance len list map object ord repr str tuple type zip
		AssertionError ImportError IndexError MemoryError OSError OverflowError RecursionError TypeError ValueError ZeroDivisionError`)
)

func pythonScope(reserved ...string) scope {
	return scope{func(name string) bool {
		return slices.Contains(pythonKeywords, name) || slices.Contains(reserved, name)
	}, map[string]bool{}}
}

// A module is the part of the Python text that depends on the function.
type module struct {
	names   scope
	classes map[*cType]string
	public  []string
	text    strings.Builder
}

func (e *exporter) python() (text, name string) {
	m := &module{names: pythonScope(pythonGlobals...), classes: map[*cType]string{}}
	name = m.names.fresh(e.Name)
	m.public = []string{strconv.Quote(name)}

	var params, names, converters []string
	locals := pythonScope()
	for i, p := range e.params {
		local := locals.fresh(e.Params[i].Name)
		names, params = append(names, local), append(params, local+": "+m.annotation(p.t, true))
		converters = append(converters, fmt.Sprintf("%q: %s", local, m.converter(p.t)))
	}
	result, converter := m.annotation(e.result, false), m.converter(e.result)
	doc := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(decompile.CComment(e.Declaration))

	fmt.Fprintf(&m.text, "\n\n_function = _Function(\n    %q, %q, %q,\n    {%s},\n    %s,\n)\n",
		e.stem+".c", e.symbol, e.free, strings.Join(converters, ", "), converter)
	fmt.Fprintf(&m.text, "\n\ndef %s(%s) -> %s:\n    \"\"\"%s\"\"\"\n    _result: %[3]s = _function(%[5]s)\n    return _result\n",
		name, strings.Join(params, ", "), result, doc, strings.Join(names, ", "))
	fmt.Fprintf(&m.text, "\n\n__all__ = [%s]\n", strings.Join(m.public, ", "))
	head := fmt.Sprintf("# %s\n\"\"\"Offers %s, which is at the end of this file. Importing it compiles the C file beside it, with $CC or cc.\"\"\"\n\n", e.banner(), name)
	return head + strings.ReplaceAll(pythonSupport, "\r", "") + m.text.String(), name
}

var (
	pythonScalars = map[ir.Kind]string{ir.F64: "float", ir.F32: "float", ir.I64: "int", ir.I32: "int", ir.Bool: "bool"}
	numpyScalars  = map[ir.Kind]string{ir.F64: "np.float64", ir.F32: "np.float32", ir.I64: "np.int64", ir.I32: "np.int32", ir.Bool: "np.bool_"}
)

// annotation is the Python type of a result, or the wider one of an argument.
func (m *module) annotation(t *cType, isArgument bool) string {
	of := func(t *cType) string { return m.annotation(t, isArgument) }
	core := t
	for core.Form == ir.ArrayForm {
		core = core.members[0].t
	}
	switch {
	case t.Form == ir.ScalarForm:
		return pythonScalars[t.Kind]
	case t.Form == ir.StringForm:
		return "str"
	case core.Form == ir.ScalarForm && isArgument:
		return "ArrayLike"
	case core.Form == ir.ScalarForm:
		return "NDArray[" + numpyScalars[core.Kind] + "]"
	case t.Form == ir.ArrayForm && isArgument:
		return "Sequence[" + of(t.members[0].t) + "]"
	case t.Form == ir.ArrayForm:
		return "list[" + of(t.members[0].t) + "]"
	case t.Form == ir.EnumForm:
		return joined(t.members[1:], " | ", of)
	case t.Form == ir.StructForm:
		return m.class(t)
	case len(t.members) == 0:
		return "tuple[()]"
	}
	return "tuple[" + joined(t.members, ", ", of) + "]"
}

// class names the NamedTuple of a struct or a variant, and defines it the first time.
func (m *module) class(t *cType) string {
	if m.classes[t] != "" {
		return m.classes[t]
	}
	body, fields := "", pythonScope("count", "index") // a tuple has those methods
	for i, member := range t.members {
		field := t.Fields[i]
		if t.Positional {
			field = member.name
		}
		body += fmt.Sprintf("    %s: %s\n", fields.fresh(field), m.annotation(member.t, false))
	}
	if body == "" {
		body = "    pass\n"
	}
	m.classes[t] = m.names.fresh(t.Name)
	m.public = append(m.public, strconv.Quote(m.classes[t]))
	fmt.Fprintf(&m.text, "\n\nclass %s(NamedTuple):\n%s", m.classes[t], body)
	return m.classes[t]
}

// converter is an expression for the _Type of support.py that handles t.
func (m *module) converter(t *cType) string {
	switch t.Form {
	case ir.ScalarForm:
		return "_Scalar(" + numpyScalars[t.Kind] + ")"
	case ir.StringForm:
		return "_String()"
	case ir.ArrayForm:
		return "_Array(" + m.converter(t.members[0].t) + ")"
	case ir.EnumForm:
		return "_Enum(" + joined(t.members[1:], ", ", m.converter) + ")"
	}
	maker := "_tuple"
	if t.Form == ir.StructForm {
		maker = m.class(t)
	}
	return "_Record(" + strings.TrimSuffix(maker+", "+joined(t.members, ", ", m.converter), ", ") + ")"
}

func joined(members []variable, separator string, text func(*cType) string) string {
	texts := make([]string, len(members))
	for i, member := range members {
		texts[i] = text(member.t)
	}
	return strings.Join(texts, separator)
}
