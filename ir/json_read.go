package ir

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
)

// ReadJSON reads and verifies a file, which it does not trust. Its error is an
// [*Error] that points into source, as do the spans of the code.
//
// A primitive such as sin comes back as an [OpMath]. If it cannot be proved that
// each pop will find its push, all slots come back as [Slot.InFrame]: such code
// needs the checks that the command :import adds before it is safe to run.
func ReadJSON(source *Source) (file *File, err error) {
	root, err := parseJSON(source)
	if err != nil {
		return nil, err
	}
	r := &jsonReader{funcs: map[string]*Func{}, globals: map[string]*Global{}}
	defer func() {
		thrown := recover()
		if fault, ours := thrown.(*Error); ours && r.f != nil {
			file, err = nil, inFunc(r.f, fault)
		} else if ours {
			file, err = nil, fault
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	file, funcs := r.file(root)
	if err := verifyFile(funcs); err != nil {
		return nil, err
	}
	return file, nil
}

type jsonReader struct {
	funcs   map[string]*Func
	globals map[string]*Global

	f       *Func
	inScope map[string]*Value
	ended   map[string]*Value // the latest value of each name whose block has ended
}

func (r *jsonReader) file(n *node) (*File, []*Func) {
	const what = "a file of IR"
	if format := n.get("format"); format == nil || format.token != jsonFormat {
		n.fail(`such a file is an object with "format": "`+jsonFormat+`", as :ir F --to FILE.json writes it`, "this JSON is not %s", what)
	}
	if version := n.need(what, "version"); version.count(1) > jsonVersion {
		version.fail("read it with a newer adrepl", "this file has version %d of the format, and the latest here is %d", version.count(1), jsonVersion)
	}
	n.only(what, "format", "version", "signature", "types", "functions", "globals")
	for _, global := range n.get("globals").items() {
		r.global(global)
	}
	list := n.need(what, "functions")
	funcs := readAll(list, r.declare)
	if len(funcs) == 0 {
		list.fail("", "the file has no function")
	}
	for i, f := range funcs {
		r.f, r.inScope, r.ended = f, map[string]*Value{}, map[string]*Value{}
		r.function(list.children[i])
	}
	r.f = nil
	return &File{Main: funcs[0], Signature: n.get("signature").text(), Types: readAll(n.get("types"), (*node).text)}, funcs
}

func (r *jsonReader) global(n *node) {
	const what = "a global"
	n.only(what, "name", "type", "value")
	g := &Global{Name: n.need(what, "name").name(), Type: n.need(what, "type").valueType()}
	if !allPlain([]Type{g.Type}) {
		n.get("type").expected("a scalar or a plain array")
	} else if r.globals[g.Name] != nil {
		n.get("name").fail("", "two globals are named %s", g.Name)
	}
	value := n.need(what, "value").data(g.Type)
	g.Constant, r.globals[g.Name] = &value, g
}

func (r *jsonReader) globalNamed(n *node) *Global {
	if r.globals[n.text()] == nil {
		n.fail("", "the file has no global %s", n.text())
	}
	return r.globals[n.text()]
}

func (r *jsonReader) declare(n *node) *Func {
	const what = "a function"
	n.only(what, "name", "params", "instrs", "yield", "checkpoint", "rules")
	name := n.need(what, "name")
	if r.funcs[name.name()] != nil {
		name.fail("", "two functions are named %s", name.name())
	}
	r.funcs[name.name()] = NewFunc(name.name(), name.span)
	return r.funcs[name.name()]
}

func (r *jsonReader) funcNamed(n *node) *Func {
	if r.funcs[n.text()] == nil {
		n.fail(`each callee must be in the list of "functions"`, "the file has no function %s", n.text())
	}
	return r.funcs[n.text()]
}

func (r *jsonReader) function(n *node) {
	r.block(n, r.f.Body)
	r.f.Results, r.f.Checkpoint = TypesOf(r.f.Body.Yield), n.get("checkpoint").boolean()
	if rules := n.get("rules"); rules != nil {
		r.f.Rules = r.rules(rules)
	}
}

func (r *jsonReader) rules(n *node) func() (*Rules, error) {
	const what = "a set of rules"
	if reason := n.get("refused"); reason != nil {
		n.only(what+" that is refused", "refused")
		refusal := &Error{Message: reason.text()}
		return func() (*Rules, error) { return nil, refusal }
	}
	n.only(what, "wrt", "jvp", "recurrence", "vjp", "forward", "reverse", "refused")
	rules := &Rules{Wrt: n.need(what, "wrt").marks()}
	for _, rule := range rules.byKey() {
		if name := n.get(rule.key); name != nil {
			*rule.f = r.funcNamed(name)
		}
	}
	for _, param := range r.f.Params() {
		rules.Blind = append(rules.Blind, &Error{Message: fmt.Sprintf("the rule of %s cannot account for %s, which varies here", r.f.Name, param.Name)})
	}
	return func() (*Rules, error) { return rules, nil }
}

func (r *jsonReader) block(n *node, b *Block) {
	for _, param := range n.get("params").items() {
		r.define(param, b.AddParam(Type{}, ""))
	}
	for _, instr := range n.get("instrs").items() {
		r.instr(instr, b)
	}
	b.Yield = readAll(n.get("yield"), r.operand)
	r.end(b.Params)
	for _, in := range b.Instrs {
		r.end(in.Results)
	}
}

func (r *jsonReader) define(n *node, v *Value) {
	const what = "a parameter or result"
	n.only(what, "name", "type", "role")
	v.Name, v.Type = n.need(what, "name").name(), n.need(what, "type").valueType()
	if role := n.get("role"); role != nil {
		v.Role = Role(role.choice(roleNames))
	}
	if r.inScope[v.Name] != nil {
		n.fail("a value never changes, so give the new one a name of its own", "%s is defined twice", v.Name)
	}
	r.inScope[v.Name] = v
}

func (r *jsonReader) end(values []*Value) {
	for _, v := range values {
		delete(r.inScope, v.Name)
		r.ended[v.Name] = v
	}
}

func (r *jsonReader) operand(n *node) *Value {
	name, isName := n.token.(string)
	switch {
	case !isName:
		return n.constant()
	case r.inScope[name] != nil:
	case r.ended[name] != nil:
		n.fail("to use it later, yield it from its block, or push it there and pop it here",
			"%s is out of scope: it is defined inside %s, and that block has ended", name, locateInstr(r.ended[name].Block().Parent))
	default:
		n.fail("a value must be defined before it is used", "%s is not defined", name)
	}
	return r.inScope[name]
}

func (n *node) constant() *Value {
	if !n.isObject() || len(n.children) != 2 {
		n.expected(`a name, or a constant with its type such as {"f64": 2.0}`)
	}
	t, value := n.children[0].valueType(), n.children[1]
	switch {
	case t.Kind == Tape:
		n.fail("make one with the operation tape", "a tape cannot be a constant")
	case !t.IsArray():
		return &Value{Type: t, Bits: value.scalar(t.Kind)}
	case len(value.items()) > 0:
		value.fail("make others with the operation array", "the only constant array is the empty one")
	}
	return Zero(t)
}

// operations has an instruction for each name that a file may give as "op".
var operations = sync.OnceValue(func() map[string]Instr {
	byName := map[string]Instr{powi: {Op: OpCall}}
	for op := range Ops() {
		if op != OpMath {
			byName[op.String()] = Instr{Op: op}
		}
	}
	for m := range Maths() {
		byName[m.String()] = Instr{Op: OpMath, Attrs: Attrs{Math: m}}
	}
	return byName
})

func (r *jsonReader) instr(n *node, b *Block) {
	op := n.need("an instruction", "op")
	model, known := operations()[op.text()]
	if !known {
		op.fail("docs/ir-format.md lists them", "there is no operation %.40q", op.text())
	} else if refusal, refused := unreadable[model.Op]; refused {
		n.fail(refusal.Help, "%s", refusal.Message)
	}
	in := &model
	in.Parent, in.Span, in.Role = b, n.span, Role(n.get("role").choice(roleNames))
	b.Instrs = append(b.Instrs, in)
	r.attributes(n, in, op.text())
	in.Args = readAll(n.get("args"), r.operand)
	for _, block := range n.get("blocks").items() {
		block.only("a block", "params", "instrs", "yield")
		r.block(block, in.AddBlock())
	}
	for _, result := range n.get("results").items() {
		r.define(result, in.AddResult(Type{}))
	}
	if op.text() == powi {
		if len(in.Args) != 2 || !isScalar(in.Args[0].Type) || !in.Args[0].Type.HasFloats() {
			n.fail("", "powi takes a float and an i64")
		}
		in.Callee = powiFunc(in.Args[0].Type)
	}
}

func (r *jsonReader) attributes(n *node, in *Instr, op string) {
	if in.Op == OpPush || in.Op == OpPop {
		in.Slot = &Slot{}
	}
	keys := []string{"op", "args", "results", "role"}
	if in.Op.blocks() > 0 {
		keys = append(keys, "blocks")
	}
	for _, a := range attributes {
		if op == powi || !slices.Contains(a.ops, in.Op) {
			continue
		}
		keys = append(keys, a.key)
		if value := n.get(a.key); value != nil {
			a.read(r, value, in)
		}
	}
	n.only("the operation "+strconv.Quote(op), keys...)
}

// powiFunc stands in for the built-in of that name, and gives the same to within rounding.
func powiFunc(t Type) *Func {
	f := NewFunc(powi, Span{})
	f.Builtin = true
	b, x, n := &Builder{Block: f.Body}, f.Body.AddParam(t, "x"), f.Body.AddParam(I64.Type(), "n")
	f.Return(b.Math(Pow, x, b.Value(OpCast, t, n)))
	return f
}
