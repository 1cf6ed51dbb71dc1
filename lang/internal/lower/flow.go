package lower

// The IR has no jumps, so break, continue and return become branches. After an
// if whose one arm always jumps, the rest of the code goes into its other arm:
//
//	if c { return a; }        result = if c { yield a }
//	rest               =>     else { rest; yield … }
//
// Where a jump is only possible, it sets a flag, and the rest goes into the else
// of a test of that flag. Such an if is a guard: it stays open until the region
// around it ends. Flags are variables like any other, and tidy drops the unread.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

type flow struct {
	bindings  map[*program.Variable]binding
	trail     []change // undoes the assignments of a region
	clock     int
	guards    []guard
	openLoops []*openLoop
	jumping   bool

	skip   *program.Variable // the rest of the innermost loop body, or of the function, does not run
	Result *program.Variable
}

type binding struct {
	Value
	born int
}

type change struct {
	v     *program.Variable
	value Value
}

// A path is how a region ends.
type path struct {
	falls   bool     // some run reaches its end
	jumps   bool     // some run leaves it by a jump
	changes []change // to the variables from before it
}

type guard struct {
	in     *ir.Instr
	jumped path // the closed arm
	open   int  // the arm that the code goes on in
	mark   int
}

// jumped is the panic that abandons what follows a jump, up to the end of its region.
type jumped struct{}

func (l *Lowerer) declare(v *program.Variable, x Value) {
	l.clock++
	l.bindings[v] = binding{x, l.clock}
	if x.Type != nil {
		x.Named(v.Name)
	}
}

func (l *Lowerer) temporary(name string) *program.Variable {
	v := &program.Variable{Name: name}
	l.declare(v, Value{})
	return v
}

func (l *Lowerer) flag(name string) *program.Variable {
	v := &program.Variable{Name: name, IsFlag: true}
	l.declare(v, Leaf(ir.BoolConst(false)))
	return v
}

func (l *Lowerer) raise(flag *program.Variable) { l.Set(flag, Leaf(ir.BoolConst(true))) }

// Get is the value that a variable has at this point of the code.
func (l *Lowerer) Get(v *program.Variable) Value { return l.bindings[v].Value }

func (l *Lowerer) Set(v *program.Variable, x Value) {
	old := l.bindings[v]
	l.trail = append(l.trail, change{v, old.Value})
	l.bindings[v] = binding{x, old.born}
}

func (l *Lowerer) replay(changes []change) {
	for _, c := range changes {
		l.Set(c.v, c.value)
	}
}

// rewind undoes the assignments since mark, and lists the last of each variable that matters.
func (l *Lowerer) rewind(mark int, matters func(*program.Variable) bool) []change {
	var changes []change
	seen := lists.Set[*program.Variable]{}
	for _, c := range l.trail[mark:] {
		if _, again := seen[c.v]; again {
			continue
		}
		seen[c.v] = struct{}{}
		now := l.bindings[c.v]
		if matters(c.v) {
			changes = append(changes, change{c.v, now.Value})
		}
		l.bindings[c.v] = binding{c.value, now.born}
	}
	l.trail = l.trail[:mark]
	return changes
}

// region lowers body into a block, and leaves every variable as it was.
func (l *Lowerer) region(block *ir.Block, body func()) path {
	start := l.clock
	return l.regionOf(block, func(v *program.Variable) bool { return l.bindings[v].born <= start }, body)
}

// Whole lowers the body of a function, of which only the outputs outlive it.
func (l *Lowerer) Whole(body func()) (falls bool) {
	p := l.regionOf(l.Func.Body, func(v *program.Variable) bool { return v == l.Result || v.RefMut }, body)
	l.replay(p.changes)
	return p.falls
}

func (l *Lowerer) regionOf(block *ir.Block, matters func(*program.Variable) bool, body func()) path {
	outer, mark, base := *l.B, len(l.trail), len(l.guards)
	l.B.Block = block
	falls := l.reachesEnd(body)
	p := path{falls: falls, jumps: !falls || len(l.guards) > base}
	for _, g := range slices.Backward(l.guards[base:]) {
		var arms [2][]change
		arms[g.open] = l.rewind(g.mark, matters)
		arms[1-g.open] = slices.DeleteFunc(g.jumped.changes, func(c change) bool { return !matters(c.v) })
		l.join(g.in, arms)
	}
	l.guards, *l.B = l.guards[:base], outer
	p.changes = l.rewind(mark, matters)
	return p
}

func (l *Lowerer) reachesEnd(body func()) (reached bool) {
	defer func() {
		if l.jumping {
			l.jumping = false
			_ = recover() // it is a jumped
		}
	}()
	body()
	return true
}

// jump leaves the current region. The flags of the loops say where to.
func (l *Lowerer) jump() {
	l.raise(l.skip)
	l.abandon()
}

func (l *Lowerer) abandon() {
	l.jumping = true
	panic(jumped{})
}

func (l *Lowerer) openIf(cond *ir.Value) *ir.Instr {
	in := l.B.Emit(ir.OpIf, []*ir.Value{cond})
	in.AddBlock()
	in.AddBlock()
	return in
}

// guardWith goes on in one arm of in, the other of which has jumped.
func (l *Lowerer) guardWith(in *ir.Instr, jumped path, open int) {
	l.guards = append(l.guards, guard{in, jumped, open, len(l.trail)})
	l.B.Block = in.Blocks[open]
}

// guardRest lets what follows run only if cond, which says that a jump was taken, is false.
func (l *Lowerer) guardRest(cond *ir.Value) {
	flags, values := []*program.Variable{l.skip}, []*program.Variable{l.Result}
	for _, loop := range l.openLoops {
		flags, values = append(flags, loop.stop, loop.escape), append(values, loop.value)
	}
	var taken path
	for _, flag := range flags {
		if flag == l.skip || l.Get(flag).Only() == cond {
			taken.changes = append(taken.changes, change{flag, Leaf(ir.BoolConst(true))})
		}
	}
	l.guardWith(l.openIf(cond), taken, 1)
	for _, flag := range flags {
		if !l.Get(flag).Only().IsZero() {
			l.Set(flag, Leaf(ir.BoolConst(false)))
		}
	}
	for _, v := range values {
		if l.Get(v).Type != nil {
			l.Set(v, Value{})
		}
	}
}

// Branch lowers an if whose arms give values, and may jump.
func (l *Lowerer) Branch(cond *ir.Value, then, otherwise func() Value) Value {
	in, v := l.openIf(cond), l.temporary("")
	a := l.region(in.Blocks[0], func() { l.Set(v, then()) })
	b := l.region(in.Blocks[1], func() { l.Set(v, otherwise()) })
	l.join(in, [2][]change{a.changes, b.changes})
	switch {
	case !a.falls && !b.falls:
		l.abandon()
	case a.jumps || b.jumps:
		l.guardRest(l.Get(l.skip).Only())
	}
	return l.Get(v)
}

// join gives an if a result for each leaf in which its arms differ.
func (l *Lowerer) join(in *ir.Instr, arms [2][]change) {
	ends := map[*program.Variable]*[2]Value{}
	var order []*program.Variable
	for side, changes := range arms {
		for _, c := range changes {
			if ends[c.v] == nil {
				ends[c.v], order = &[2]Value{l.Get(c.v), l.Get(c.v)}, append(order, c.v)
			}
			ends[c.v][side] = c.value
		}
	}
	defer l.at(in.Span)()
	for _, v := range order {
		a, b := ends[v][0], ends[v][1]
		switch {
		case a.Type == nil && b.Type == nil:
			l.Set(v, a)
			continue
		case a.Type == nil:
			a = Undefined(b.Type)
		case b.Type == nil:
			b = Undefined(a.Type)
		}
		l.requireSameCode(a.Type, b.Type, "a run-time condition")
		joined := Value{a.Type, make([]*ir.Value, len(a.Leaves))}
		for i, name := range a.Type.LeafNames(v.Name) {
			joined.Leaves[i] = joinLeaf(in, a.Leaves[i], b.Leaves[i], name)
		}
		l.Set(v, joined)
	}
}

func joinLeaf(in *ir.Instr, a, b *ir.Value, name string) *ir.Value {
	then, otherwise := in.Blocks[0], in.Blocks[1]
	switch {
	case sameLeaf(a, b):
		return a
	case a.IsArray():
		// An array that outlived the if could not be written in place within it.
	case b.Undef && a.Block() != then:
		return a
	case a.Undef && b.Block() != otherwise:
		return b
	case a.Type == ir.Bool.Type() && isTrue(a) && b.IsZero():
		return in.Args[0]
	}
	if a.Type == ir.Bool.Type() {
		for i, result := range in.Results {
			if sameLeaf(a, then.Yield[i]) && sameLeaf(b, otherwise.Yield[i]) {
				return result
			}
		}
	}
	then.Yield, otherwise.Yield = append(then.Yield, a), append(otherwise.Yield, b)
	result := in.AddResult(a.Type)
	result.Name = name
	return result
}

func (l *Lowerer) requireSameCode(a, b *typing.Type, chooser string) {
	if a.LaidOut().Nesting == 0 || a.Key() == b.Key() {
		return
	}
	help := "choose inside one function instead: |x| if c { f(x) } else { g(x) }"
	derivatives := false
	program.EachCode(b, func(t *typing.Type) { derivatives = derivatives || program.CodeOf(t).Kind == program.DerivativeCode })
	if derivatives && chooser == "a loop" {
		help = "the order of a derivative must be known when compiling: nest the calls, as in grad(grad(f))"
	}
	fault.At(l.B.Span, help, "which code a function is must be known at compile time, so %s cannot choose it", chooser)
}
