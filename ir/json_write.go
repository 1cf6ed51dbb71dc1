package ir

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxRuleDepth is how far a file follows the rules of what rules call, which may go on for ever.
	maxRuleDepth = 8
	// maxJSONElements bounds the arrays of a file, whose rows may share their memory here.
	maxJSONElements = 8 << 20
	maxJSONIndent   = 40
)

// JSON writes the file with one instruction on each line. The same code always gives the same text.
func (file *File) JSON() ([]byte, error) {
	w := &jsonWriter{
		file: file, funcNames: map[*Func]string{}, globalNames: map[*Global]string{}, valueNames: map[*Value]string{},
		takenByFuncs: nameSet{}, takenByGlobals: nameSet{},
	}
	w.funcName(file.Main, 0)
	var funcs []string
	for i := 0; i < len(w.queue); i++ {
		w.queuedFunc = w.queue[i]
		funcs = append(funcs, w.function())
	}
	if w.err != nil {
		return nil, w.err
	}
	var top object
	top.add("format", quoted(jsonFormat))
	top.add("version", strconv.Itoa(jsonVersion))
	top.add("signature", textJSON(file.Signature))
	if len(file.Types) > 0 {
		top.add("types", listJSON(file.Types, quoted))
	}
	top.add("functions", tall(1, "[", funcs, "]"))
	if len(w.globals) > 0 {
		top.add("globals", tall(1, "[", w.globals, "]"))
	}
	return []byte(tall(0, "{", top, "}") + "\n"), nil
}

type jsonWriter struct {
	file *File
	err  error

	queue      []queuedFunc
	queuedFunc          // being written
	globals    []string // their JSON
	elements   int

	funcNames                    map[*Func]string
	globalNames                  map[*Global]string
	valueNames                   map[*Value]string
	takenByFuncs, takenByGlobals nameSet
}

type queuedFunc struct {
	f         *Func
	ruleDepth int
}

// A nameSet counts how often each name has been asked for.
type nameSet map[string]int

// unique is want, or else want with a number.
func (s nameSet) unique(want string) string {
	name := want
	for s[name] > 0 {
		s[want]++
		name = want + "." + strconv.Itoa(s[want])
	}
	s[name]++
	return name
}

// funcName names f, and has it written.
func (w *jsonWriter) funcName(f *Func, ruleDepth int) string {
	if w.funcNames[f] == "" {
		w.funcNames[f] = w.takenByFuncs.unique(cmp.Or(f.Name, "function"))
		w.queue = append(w.queue, queuedFunc{f, ruleDepth})
		w.nameValues(f)
	}
	return w.funcNames[f]
}

// nameValues takes the printer's names, but lets no two values share one.
func (w *jsonWriter) nameValues(f *Func) {
	printed, taken := Names(f), nameSet{}
	name := func(values []*Value) {
		for _, v := range values {
			w.valueNames[v] = taken.unique(printed[v])
		}
	}
	name(f.Params())
	for in := range f.Body.All() {
		name(in.Results)
		for _, block := range in.Blocks {
			name(block.Params)
		}
	}
}

func (w *jsonWriter) function() string {
	const depth = 2
	var o object
	o.add("name", quoted(w.funcNames[w.f]))
	o.add("checkpoint", flagJSON(w.f.Checkpoint))
	o = append(o, w.block(w.f.Body, depth)...)
	o.add("rules", w.rules())
	return tall(depth, "{", o, "}")
}

func (w *jsonWriter) rules() string {
	if w.f.Rules == nil {
		return ""
	}
	var o object
	if w.ruleDepth == maxRuleDepth {
		o.add("refused", quoted(fmt.Sprintf("the rules of %s were left out of the file, since they lie %d rules deep", w.f.Name, maxRuleDepth)))
		return o.String()
	}
	rules, err := w.f.Rules()
	if fault, isUsers := err.(*Error); isUsers {
		o.add("refused", quoted(fault.Message))
		return o.String()
	} else if err != nil || rules == nil {
		w.err = cmp.Or(w.err, err)
		return ""
	}
	o.add("wrt", marksJSON(rules.Wrt))
	for _, rule := range rules.byKey() {
		if *rule.f != nil {
			o.add(rule.key, quoted(w.funcName(*rule.f, w.ruleDepth+1)))
		}
	}
	return o.String()
}

type keyedRule struct {
	key string
	f   **Func
}

func (r *Rules) byKey() []keyedRule {
	return []keyedRule{{"jvp", &r.JVP}, {"recurrence", &r.Recurrence}, {"vjp", &r.VJP}, {"forward", &r.Forward}, {"reverse", &r.Reverse}}
}

func (w *jsonWriter) block(b *Block, depth int) (o object) {
	instrs := make([]string, len(b.Instrs))
	for i, in := range b.Instrs {
		instrs[i] = w.instr(in, depth+2)
	}
	o.add("params", w.definitions(b.Params, Primal))
	o.add("instrs", tall(depth+1, "[", instrs, "]"))
	o.add("yield", listJSON(b.Yield, w.operand))
	return o
}

func (w *jsonWriter) instr(in *Instr, depth int) string {
	in = w.simplified(in)
	var o object
	if isPowi(in) {
		o.add("op", quoted(powi))
	} else {
		o.add("op", quoted(opName(in)))
		for _, a := range attributes {
			if slices.Contains(a.ops, in.Op) {
				o.add(a.key, a.write(w, in))
			}
		}
	}
	o.add("args", listJSON(in.Args, w.operand))
	o.add("results", w.definitions(in.Results, in.Role))
	if in.Role != Primal {
		o.add("role", quoted(roleNames[in.Role]))
	}
	if len(in.Blocks) > 0 {
		o.add("blocks", listJSON(in.Blocks, func(b *Block) string { return tall(depth, "{", w.block(b, depth), "}") }))
	}
	return o.String()
}

// simplified makes a call of sin its primitive, and a scalar global its value.
func (w *jsonWriter) simplified(in *Instr) *Instr {
	simple := *in
	if in.Op == OpGlobal && !in.Global.Type.IsArray() {
		simple.Op, simple.Args = OpCopy, []*Value{{Type: in.Global.Type, Bits: w.valueOf(in.Global).Bits}}
	} else if f := in.Callee; in.Op == OpCall && f.Builtin && len(f.Body.Instrs) == 1 {
		only := f.Body.Instrs[0]
		if only.Op == OpMath && only.Math.String() == f.Name && slices.Equal(only.Args, f.Params()) && slices.Equal(only.Results, f.Body.Yield) {
			simple.Op, simple.Math = OpMath, only.Math
		}
	}
	return &simple
}

func isPowi(in *Instr) bool {
	return in.Op == OpCall && in.Callee.Builtin && in.Callee.Name == powi && len(in.Results) == 1 &&
		isScalar(in.Result().Type) && are(TypesOf(in.Args), in.Result().Type, I64.Type())
}

func (w *jsonWriter) definitions(values []*Value, usual Role) string {
	return listJSON(values, func(v *Value) string {
		var o object
		o.add("name", quoted(w.valueNames[v]))
		o.add("type", quoted(v.Type.String()))
		if v.Role != usual {
			o.add("role", quoted(roleNames[v.Role]))
		}
		return o.String()
	})
}

// operand writes an undefined constant as the zero that it runs as.
func (w *jsonWriter) operand(v *Value) string {
	if !v.IsConst() {
		return quoted(w.valueNames[v])
	}
	var o object
	o.add(v.Type.String(), w.data(Data{Type: v.Type, Bits: v.Bits}))
	return o.String()
}

func (w *jsonWriter) valueOf(g *Global) Data {
	switch {
	case g.Constant != nil:
		return *g.Constant
	case w.file.Global != nil:
		return w.file.Global(g)
	}
	w.err = cmp.Or(w.err, fmt.Errorf("the global %s has no value to write", g.Name))
	return Data{Type: g.Type}
}

func (w *jsonWriter) globalName(g *Global) string {
	if w.globalNames[g] == "" {
		w.globalNames[g] = w.takenByGlobals.unique(cmp.Or(g.Name, "global"))
		var o object
		o.add("name", quoted(w.globalNames[g]))
		o.add("type", quoted(g.Type.String()))
		o.add("value", w.data(w.valueOf(g)))
		w.globals = append(w.globals, o.String())
	}
	return w.globalNames[g]
}

func (w *jsonWriter) data(d Data) string {
	if !d.Type.IsArray() {
		return scalarJSON(d.Type.Kind, d.Bits)
	}
	if w.elements += d.Len(); w.elements > maxJSONElements && w.err == nil {
		w.err = &Error{Message: fmt.Sprintf("%s reads globals of over %d elements, which is too many for a file", w.file.Main.Name, maxJSONElements), Help: "pass them as arguments"}
	}
	var elements []string
	for i := 0; i < d.Len() && w.err == nil; i++ {
		elements = append(elements, w.data(d.At(i)))
	}
	return "[" + strings.Join(elements, ", ") + "]"
}

// scalarJSON quotes the numbers that JSON lacks, or that some of its readers would round.
func scalarJSON(k Kind, bits uint64) string {
	const largestExact = 1 << 53
	switch n := int64(bits); {
	case k == Bool:
		return strconv.FormatBool(bits != 0)
	case k.IsInt() && (n < -largestExact || n > largestExact):
		return quoted(strconv.FormatInt(n, 10))
	case k.IsInt():
		return strconv.FormatInt(n, 10)
	}
	x := k.Float(bits)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return quoted(strings.ToLower(FloatText(k, x)))
	}
	return FloatText(k, x)
}

func hostJSON(h *Host) string {
	var o object
	o.add("name", quoted(h.Name))
	o.add("effect", quoted(effectNames[h.Effect]))
	o.add("shapes", listJSON(h.Args, shapeJSON))
	return o.String()
}

func shapeJSON(s *Shape) string {
	if s.Form == ScalarForm {
		return quoted(s.Kind.String())
	}
	var o object
	o.add("form", quoted(formNames[s.Form]))
	o.add("name", textJSON(s.Name))
	o.add("positional", flagJSON(s.Positional))
	if len(s.Fields) > 0 {
		o.add("fields", listJSON(s.Fields, quoted))
	}
	if len(s.Parts) > 0 {
		o.add("parts", listJSON(s.Parts, shapeJSON))
	}
	return o.String()
}

// An object is the members of a JSON object, in order.
type object []string

// add leaves out a value that is "".
func (o *object) add(key, value string) {
	if value != "" {
		*o = append(*o, quoted(key)+": "+value)
	}
}

func (o object) String() string { return "{" + strings.Join(o, ", ") + "}" }

// tall puts each item on a line of its own, between brackets that stand at a depth.
func tall(depth int, opening string, items []string, closing string) string {
	if len(items) == 0 {
		return opening + closing
	}
	line := "\n" + strings.Repeat("  ", min(depth, maxJSONIndent))
	return opening + line + "  " + strings.Join(items, ","+line+"  ") + line + closing
}

func listJSON[T any](list []T, item func(T) string) string { return "[" + joined(list, item) + "]" }

func marksJSON(marks []bool) string { return listJSON(marks, strconv.FormatBool) }

func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSuffix(out.String(), "\n")
}

// The next three give "" for a zero, so that its key is left out.

func textJSON(text string) string { return unlessZero(text, quoted) }
func flagJSON(flag bool) string   { return unlessZero(flag, strconv.FormatBool) }
func countJSON(n int) string      { return unlessZero(n, strconv.Itoa) }

func unlessZero[T comparable](value T, text func(T) string) string {
	var zero T
	if value == zero {
		return ""
	}
	return text(value)
}
