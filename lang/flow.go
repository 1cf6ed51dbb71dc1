package lang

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

	"github.com/adrepl/adrepl/ir"
)

type flow struct {
	bindings map[*variable]binding
	trail    []change // undoes the assignments of a region
	clock    int
	guards   []guard
	loops    []*openLoop
	jumping  bool

	skip   *variable // the rest of the innermost loop body, or of the function, does not run
	result *variable
}

type binding struct {
	value
	born int
}

type change struct {
	v     *variable
	value value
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

func (l *lowerer) declare(v *variable, x value) {
	l.clock++
	l.bindings[v] = binding{x, l.clock}
	if x.t != nil {
		x.named(v.name)
	}
}

func (l *lowerer) temporary(name string) *variable {
	v := &variable{name: name}
	l.declare(v, value{})
	return v
}

func (l *lowerer) flag(name string) *variable {
	v := &variable{name: name, isFlag: true}
	l.declare(v, leaf(ir.BoolConst(false)))
	return v
}

func (l *lowerer) raise(flag *variable) { l.set(flag, leaf(ir.BoolConst(true))) }

func (l *lowerer) get(v *variable) value { return l.bindings[v].value }

func (l *lowerer) set(v *variable, x value) {
	old := l.bindings[v]
	l.trail = append(l.trail, change{v, old.value})
	l.bindings[v] = binding{x, old.born}
}

func (l *lowerer) replay(changes []change) {
	for _, c := range changes {
		l.set(c.v, c.value)
	}
}

// rewind undoes the assignments since mark, and lists the last of each variable that matters.
func (l *lowerer) rewind(mark int, matters func(*variable) bool) []change {
	var changes []change
	seen := set[*variable]{}
	for _, c := range l.trail[mark:] {
		if _, again := seen[c.v]; again {
			continue
		}
		seen[c.v] = struct{}{}
		now := l.bindings[c.v]
		if matters(c.v) {
			changes = append(changes, change{c.v, now.value})
		}
		l.bindings[c.v] = binding{c.value, now.born}
	}
	l.trail = l.trail[:mark]
	return changes
}

// region lowers body into a block, and leaves every variable as it was.
func (l *lowerer) region(block *ir.Block, body func()) path {
	start := l.clock
	return l.regionOf(block, func(v *variable) bool { return l.bindings[v].born <= start }, body)
}

// whole lowers the body of a function, of which only the outputs outlive it.
func (l *lowerer) whole(body func()) (falls bool) {
	p := l.regionOf(l.fn.Body, func(v *variable) bool { return v == l.result || v.refMut }, body)
	l.replay(p.changes)
	return p.falls
}

func (l *lowerer) regionOf(block *ir.Block, matters func(*variable) bool, body func()) path {
	outer, mark, base := *l.b, len(l.trail), len(l.guards)
	l.b.Block = block
	falls := l.reachesEnd(body)
	p := path{falls: falls, jumps: !falls || len(l.guards) > base}
	for _, g := range slices.Backward(l.guards[base:]) {
		var arms [2][]change
		arms[g.open] = l.rewind(g.mark, matters)
		arms[1-g.open] = slices.DeleteFunc(g.jumped.changes, func(c change) bool { return !matters(c.v) })
		l.join(g.in, arms)
	}
	l.guards, *l.b = l.guards[:base], outer
	p.changes = l.rewind(mark, matters)
	return p
}

func (l *lowerer) reachesEnd(body func()) (reached bool) {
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
func (l *lowerer) jump() {
	l.raise(l.skip)
	l.abandon()
}

func (l *lowerer) abandon() {
	l.jumping = true
	panic(jumped{})
}

func (l *lowerer) openIf(cond *ir.Value) *ir.Instr {
	in := l.b.Emit(ir.OpIf, []*ir.Value{cond})
	in.AddBlock()
	in.AddBlock()
	return in
}

// guardWith goes on in one arm of in, the other of which has jumped.
func (l *lowerer) guardWith(in *ir.Instr, jumped path, open int) {
	l.guards = append(l.guards, guard{in, jumped, open, len(l.trail)})
	l.b.Block = in.Blocks[open]
}

// guardRest lets what follows run only if cond, which says that a jump was taken, is false.
func (l *lowerer) guardRest(cond *ir.Value) {
	flags, values := []*variable{l.skip}, []*variable{l.result}
	for _, loop := range l.flow.loops {
		flags, values = append(flags, loop.stop, loop.escape), append(values, loop.value)
	}
	var taken path
	for _, flag := range flags {
		if flag == l.skip || l.get(flag).only() == cond {
			taken.changes = append(taken.changes, change{flag, leaf(ir.BoolConst(true))})
		}
	}
	l.guardWith(l.openIf(cond), taken, 1)
	for _, flag := range flags {
		if !l.get(flag).only().IsZero() {
			l.set(flag, leaf(ir.BoolConst(false)))
		}
	}
	for _, v := range values {
		if l.get(v).t != nil {
			l.set(v, value{})
		}
	}
}

// branch lowers an if whose arms give values, and may jump.
func (l *lowerer) branch(cond *ir.Value, then, otherwise func() value) value {
	in, v := l.openIf(cond), l.temporary("")
	a := l.region(in.Blocks[0], func() { l.set(v, then()) })
	b := l.region(in.Blocks[1], func() { l.set(v, otherwise()) })
	l.join(in, [2][]change{a.changes, b.changes})
	switch {
	case !a.falls && !b.falls:
		l.abandon()
	case a.jumps || b.jumps:
		l.guardRest(l.get(l.skip).only())
	}
	return l.get(v)
}

// join gives an if a result for each leaf in which its arms differ.
func (l *lowerer) join(in *ir.Instr, arms [2][]change) {
	ends := map[*variable]*[2]value{}
	var order []*variable
	for side, changes := range arms {
		for _, c := range changes {
			if ends[c.v] == nil {
				ends[c.v], order = &[2]value{l.get(c.v), l.get(c.v)}, append(order, c.v)
			}
			ends[c.v][side] = c.value
		}
	}
	defer l.at(in.Span)()
	for _, v := range order {
		a, b := ends[v][0], ends[v][1]
		switch {
		case a.t == nil && b.t == nil:
			l.set(v, a)
			continue
		case a.t == nil:
			a = undefined(b.t)
		case b.t == nil:
			b = undefined(a.t)
		}
		l.requireSameCode(a.t, b.t, "a run-time condition")
		joined := value{a.t, make([]*ir.Value, len(a.leaves))}
		for i, name := range a.t.leafNames(v.name) {
			joined.leaves[i] = joinLeaf(in, a.leaves[i], b.leaves[i], name)
		}
		l.set(v, joined)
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

func (l *lowerer) requireSameCode(a, b *typ, chooser string) {
	if a.laidOut().nesting == 0 || a.key() == b.key() {
		return
	}
	help := "choose inside one function instead: |x| if c { f(x) } else { g(x) }"
	derivatives := false
	b.eachCode(func(t *typ) { derivatives = derivatives || t.code.kind == derivativeCode })
	if derivatives && chooser == "a loop" {
		help = "the order of a derivative must be known when compiling: nest the calls, as in grad(grad(f))"
	}
	fail(l.b.Span, help, "which code a function is must be known at compile time, so %s cannot choose it", chooser)
}
