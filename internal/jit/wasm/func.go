package wasm

import "slices"

// A Func is a function whose body is being written, statement by statement.
type Func struct {
	Params []Var

	name             string
	index, signature int
	results, locals  []Type
	code             []byte
	depth            int // of the blocks that are open
}

// A Var is a local or a global. As an expression it gives its value of the moment.
type Var struct {
	Expr
	set string
}

// A Label is the end of a block, or the start of a loop.
type Label int

const (
	noResult = "\x40"
	end      = "\x0b"
)

func (f *Func) emit(parts ...string) {
	for _, part := range parts {
		f.code = append(f.code, part...)
	}
}

func (f *Func) push(values []Expr) {
	for _, v := range values {
		f.emit(v.code)
	}
}

func (f *Func) body() string {
	var locals section
	for _, t := range f.locals[len(f.Params):] {
		locals.add(op(1, byte(t)))
	}
	return unsigned(locals.count) + string(locals.bytes) + string(f.code) + end
}

// Local adds a variable that starts at zero. It costs nothing when the code runs,
// since wazero turns locals into SSA values.
func (f *Func) Local(t Type) Var {
	index := unsigned(len(f.locals))
	f.locals = append(f.locals, t)
	return Var{Expr{t, "\x20" + index}, "\x21" + index}
}

// Set assigns x to v.
func (f *Func) Set(v Var, x Expr) { f.emit(x.code, v.set) }

// SetAll evaluates all of values, and then assigns them.
func (f *Func) SetAll(vars []Var, values []Expr) {
	f.push(values)
	for _, v := range slices.Backward(vars) {
		f.emit(v.set)
	}
}

// Var adds a variable, and assigns x to it.
func (f *Func) Var(x Expr) Var {
	v := f.Local(x.Type)
	f.Set(v, x)
	return v
}

// Let evaluates x now, and gives its value.
func (f *Func) Let(x Expr) Expr {
	if x.isIntZero() {
		return x
	}
	return f.Var(x).Expr
}

// Store writes x at address + offset.
func (f *Func) Store(address Expr, offset int, x Expr) {
	f.emit(address.located(), x.code, stores.of(x.Type), place(offset))
}

// Touch has wazero check that memory reaches to address + size. It then leaves out
// the checks of later accesses below that, if they use the same value of address.
func (f *Func) Touch(address Expr, size int) { f.emit(Load(I32, address, size-4).code, "\x1a") }

// Call calls callee now, and gives its results.
func (f *Func) Call(callee *Func, args ...Expr) []Expr {
	f.push(args)
	f.emit("\x10", unsigned(callee.index))
	results := make([]Expr, len(callee.results))
	for i, t := range slices.Backward(callee.results) {
		v := f.Local(t)
		f.emit(v.set)
		results[i] = v.Expr
	}
	return results
}

// Return leaves the function.
func (f *Func) Return(values ...Expr) {
	f.push(values)
	f.emit("\x0f")
}

// Unreachable marks a place that control never gets to.
func (f *Func) Unreachable() { f.emit("\x00") }

func (f *Func) nest(opening string, body func(Label)) {
	f.emit(opening, noResult)
	f.depth++
	body(Label(f.depth))
	f.depth--
	f.emit(end)
}

// Block runs body, which may jump to its end.
func (f *Func) Block(body func(end Label)) { f.nest("\x02", body) }

// Loop runs body, which may jump to its start.
func (f *Func) Loop(body func(again Label)) { f.nest("\x03", body) }

// If runs then if the I32 cond is not zero.
func (f *Func) If(cond Expr, then func()) { f.IfElse(cond, then, func() {}) }

// IfElse branches. Wazero lays out then first, and takes its choice of registers
// from it, so that should be the likelier arm.
func (f *Func) IfElse(cond Expr, then, otherwise func()) {
	f.nest(cond.code+"\x04", func(Label) {
		then()
		f.emit("\x05")
		otherwise()
	})
}

// Jump goes to a label around this place.
func (f *Func) Jump(to Label) { f.emit("\x0c", unsigned(f.depth-int(to))) }

// JumpIf is for a jump that is likely, as at the end of a loop.
func (f *Func) JumpIf(cond Expr, to Label) { f.If(cond, func() { f.Jump(to) }) }

// JumpUnless is for a jump that is unlikely.
func (f *Func) JumpUnless(cond Expr, to Label) { f.IfElse(cond, func() {}, func() { f.Jump(to) }) }

// While runs body for as long as cond, which is evaluated anew each time, holds.
func (f *Func) While(cond Expr, body func()) {
	f.If(cond, func() { f.DoWhile(body, cond) })
}

// DoWhile is While for a body that runs at least once.
func (f *Func) DoWhile(body func(), cond Expr) {
	f.Loop(func(again Label) {
		body()
		f.JumpIf(cond, again)
	})
}
