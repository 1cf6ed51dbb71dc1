package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/decompile"
	"github.com/adrepl/adrepl/ir"
)

func (e *exporter) prototype() string {
	var params []string
	for _, p := range e.params {
		params = append(params, p.t.name+" "+p.name)
	}
	return fmt.Sprintf("adrepl_status %s(%s)", e.symbol, strings.Join(append(params, e.result.name+" *result", "adrepl_error *error"), ", "))
}

func (e *exporter) freePrototype() string {
	return fmt.Sprintf("void %s(%s *result)", e.free, e.result.name)
}

// takesRun reports whether a call can fail or allocate.
func (e *exporter) takesRun() bool {
	return e.program.TakesRun || e.result.holdsArray() || slices.ContainsFunc(e.params, func(p variable) bool { return p.t.holdsArray() })
}

// code is C text under way.
type code struct {
	strings.Builder
	depth int
	names scope
}

var arrows = strings.NewReplacer("(*result).", "result->", "(*arguments->result).", "arguments->result->")

func (c *code) line(format string, args ...any) {
	if strings.HasPrefix(format, "}") {
		c.depth--
	}
	c.WriteString(strings.Repeat("    ", c.depth) + arrows.Replace(fmt.Sprintf(format, args...)) + "\n")
	if strings.HasSuffix(format, "{") {
		c.depth++
	}
}

// each writes a loop over the elements of an array of the header.
func (c *code) each(array string, body func(element, index string)) {
	i := c.names.fresh("i")
	c.line("for (int64_t %[1]s = 0; %[1]s < %[2]s.len; %[1]s++) {", i, array)
	body(array+".data["+i+"]", i)
	c.line("}")
	delete(c.names.taken, i)
}

// entry is the public functions. Where a call can fail, its work is in a function of its own, for ad_call to run.
func (e *exporter) entry(loadGlobals []string) string {
	c := code{names: e.scope("result", "error", "arguments", "packed", "next_word")}
	if !e.takesRun() {
		c.line("%s {", e.prototype())
		c.line("(void)error; // nothing here can fail")
		e.convertAndCall(&c, "", "(*result)")
		c.line("return ADREPL_OK;")
		c.line("}")
		return c.String()
	}
	arguments, work := e.names.Fresh(e.symbol+"_arguments"), e.names.Fresh(e.symbol+"_convert")
	var values []string
	c.line("typedef struct {")
	for _, p := range e.params {
		c.line("%s %s;", p.t.name, p.name)
		values = append(values, p.name)
	}
	c.line("%s *result;", e.result.name)
	c.line("} %s;\n", arguments)

	c.line("// Copies the arguments in, and the result out.")
	c.line("static void %s(ad_run *run, const void *packed) {", work)
	c.line("const %s *arguments = packed;", arguments)
	for _, line := range loadGlobals {
		c.line("%s", line)
	}
	e.convertAndCall(&c, "arguments->", "(*arguments->result)")
	if len(loadGlobals) > 0 {
		c.line("ad_release(run, run->globals);")
	}
	c.line("}\n")

	if e.free != "" {
		c.line("%s {", e.freePrototype())
		c.free(e.result, "(*result)")
		c.line("memset(result, 0, sizeof *result);")
		c.line("}\n")
	}
	c.line("%s {", e.prototype())
	c.line("%s arguments = {%s};", arguments, strings.Join(append(values, "result"), ", "))
	c.line("memset(result, 0, sizeof *result);")
	c.line("adrepl_status status = ad_call(%s, &arguments, error);", work)
	if e.free != "" {
		c.line("if (status != ADREPL_OK) %s(result);", e.free)
	}
	c.line("return status;")
	c.line("}")
	return c.String()
}

// convertAndCall finds each parameter after a prefix, and writes to result.
func (e *exporter) convertAndCall(c *code, prefix, result string) {
	taken := c.names
	for _, p := range e.params {
		taken.taken[p.name] = prefix == ""
	}
	var args, held []string
	if e.program.TakesRun {
		args = append(args, "run")
	}
	leaves, consumes := e.Code.Params(), e.program.Consumes
	for _, p := range e.params {
		n := len(p.t.Leaves())
		if n == 0 && prefix == "" || n == 0 && len(leaves)+len(e.Code.Results) == 0 {
			c.line("(void)%s%s;", prefix, p.name)
		}
		if !p.t.holdsArray() {
			args = append(args, scalarsOf(p.t, prefix+p.name)...)
		} else {
			var names []string
			for k, leaf := range leaves[:n] {
				names = append(names, taken.fresh(leaf.Name))
				if c.line("%s;", decompile.CDeclaration(leaf.Type, names[k])); leaf.IsArray() && !consumes[k] {
					held = append(held, names[k])
				}
			}
			c.copyIn(p.t, prefix+p.name, names)
			args = append(args, names...)
		}
		leaves, consumes = leaves[n:], consumes[n:]
	}

	var outputs []string
	for k, t := range e.Code.Results {
		if outputs = append(outputs, taken.fresh(fmt.Sprint("out", k))); t.IsArray() {
			held = append(held, outputs[k])
		}
		if len(e.Code.Results) > 1 {
			c.line("%s;", decompile.CDeclaration(t, outputs[k]))
			args = append(args, "&"+outputs[k])
		}
	}
	call := e.program.Main + "(" + strings.Join(args, ", ") + ")"
	if len(outputs) == 1 {
		call = decompile.CDeclaration(e.Code.Results[0], outputs[0]) + " = " + call
	}
	c.line("%s;", call)
	if c.copyOut(e.result, outputs, result); len(outputs) == 0 {
		c.line("(void)%s;", result)
	}
	for _, name := range held {
		c.line("ad_release(run, %s);", name)
	}
}

// scalarsOf gives the leaves of a value that holds no array.
func scalarsOf(t *cType, value string) (leaves []string) {
	if t.Form == ir.ScalarForm {
		return []string{value}
	}
	for _, m := range t.members {
		leaves = append(leaves, scalarsOf(m.t, value+"."+m.name)...)
	}
	return leaves
}

// eachMember deals out the leaves of a struct to its members.
func eachMember(t *cType, value string, leaves []string, visit func(t *cType, value string, leaves []string)) {
	for _, m := range t.members {
		n := len(m.t.Leaves())
		visit(m.t, value+"."+m.name, leaves[:n])
		leaves = leaves[n:]
	}
}

// elementsAt gives element i of each column of an array, or none if the elements have no leaves.
func elementsAt(element *cType, columns []string, i string) (leaves []string) {
	for k, t := range element.Leaves() {
		leaves = append(leaves, fmt.Sprintf("%s->at[%s].%s", columns[k], i, decompile.CMember(t)))
	}
	return leaves
}

func (c *code) copyIn(t *cType, value string, leaves []string) {
	switch {
	case t.Form == ir.ScalarForm:
		c.line("%s = %s;", leaves[0], value)
	case t.isArray():
		for k, column := range t.Leaves() {
			c.line("%s = ad_zeros(run, %s, %s.len);", leaves[k], decompile.CContents(column), value)
		}
		c.each(value, func(element, i string) { c.copyIn(t.members[0].t, element, elementsAt(t.members[0].t, leaves, i)) })
	default:
		eachMember(t, value, leaves, c.copyIn)
	}
}

func (c *code) copyOut(t *cType, leaves []string, value string) {
	switch {
	case t.Form == ir.ScalarForm:
		c.line("%s = %s;", value, leaves[0])
	case t.isArray():
		c.line("%[1]s.data = ad_hand_over(run, ad_len(%[2]s), sizeof *%[1]s.data);", value, leaves[0])
		c.line("%s.len = ad_len(%s);", value, leaves[0])
		c.each(value, func(element, i string) { c.copyOut(t.members[0].t, elementsAt(t.members[0].t, leaves, i), element) })
	default:
		eachMember(t, value, leaves, func(t *cType, value string, leaves []string) { c.copyOut(t, leaves, value) })
	}
}

func (c *code) free(t *cType, value string) {
	if !t.isArray() {
		for _, m := range t.members {
			c.free(m.t, value+"."+m.name)
		}
		return
	}
	if t.members[0].t.holdsArray() {
		c.each(value, func(element, _ string) { c.free(t.members[0].t, element) })
	}
	c.line("free(%s.data);", value)
}

// maxGlobalWords bounds the text of the globals, whose rows may share their memory here.
const maxGlobalWords = 4 << 20

type globalsText struct {
	data  string
	loads []string // statements
}

// globals writes the arrays that the code reads as the words that ad_load takes.
func (e *exporter) globals() (text globalsText, err error) {
	if len(e.program.Globals) == 0 {
		return text, nil
	}
	const perLine = 8
	var data strings.Builder
	count, name := 0, e.names.Fresh(e.symbol+"_globals")
	word := func(kind ir.Kind, bits uint64) {
		if count%perLine == 0 {
			data.WriteString("\n   ")
		}
		if count++; kind == ir.F64 { // the union's first member
			fmt.Fprintf(&data, " {%s},", decompile.CConstant(kind, bits))
		} else {
			fmt.Fprintf(&data, " {.%s = %s},", decompile.CMember(kind.Type()), decompile.CConstant(kind, bits))
		}
	}
	var array func(ir.Data)
	array = func(d ir.Data) {
		word(ir.I64, uint64(d.Len()))
		for i := 0; i < d.Len() && count <= maxGlobalWords; i++ {
			if d.Type.Rank > 1 {
				array(d.At(i))
			} else {
				word(d.Type.Kind, d.Words[i])
			}
		}
	}
	text.loads = []string{"const ad_word *next_word = " + name + ";", fmt.Sprintf("run->globals = ad_zeros(run, AD_ROWS, %d);", len(e.program.Globals))}
	for k, g := range e.program.Globals {
		if array(e.Global(g)); count > maxGlobalWords {
			return text, &ir.Error{
				Message: fmt.Sprintf("with %s, the globals that %s reads have over %d elements, which is too many to write as C", g.Name, e.Name, maxGlobalWords),
				Help:    "pass it as an argument",
			}
		}
		text.loads = append(text.loads, fmt.Sprintf("run->globals->at[%d].row = ad_load(run, %d, &next_word); // %s", k, g.Type.Rank, decompile.CComment(g.Name)))
	}
	text.data = fmt.Sprintf("// The arrays that the function reads, as they were when it was exported.\nstatic const ad_word %s[] = {%s\n};\n", name, &data)
	return text, nil
}
