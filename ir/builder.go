package ir

import "slices"

// A Builder appends instructions to a block, and stamps each with its Span, Role
// and Origin. It folds nothing.
type Builder struct {
	Block  *Block
	Span   Span
	Role   Role
	Origin *Instr
}

// BuilderAt appends to block with the span, role and origin of model.
func BuilderAt(block *Block, model *Instr) *Builder {
	return &Builder{Block: block, Span: model.Span, Role: model.Role, Origin: model.Origin}
}

// Rebuild empties block and the blocks within, innermost first, and lets replace refill
// them. It gets each instruction in turn, with a builder for its place, and calls
// [Builder.Keep] if the instruction is to stay.
func Rebuild(block *Block, replace func(*Builder, *Instr)) {
	instrs := block.Instrs
	block.Instrs = make([]*Instr, 0, len(instrs))
	for _, in := range instrs {
		for _, inner := range in.Blocks {
			Rebuild(inner, replace)
		}
		replace(BuilderAt(block, in), in)
	}
}

// Keep appends instructions that have been taken out of their blocks.
func (b *Builder) Keep(instrs ...*Instr) {
	for _, in := range instrs {
		in.Parent, b.Block.Instrs = b.Block, append(b.Block.Instrs, in)
	}
}

// In is a builder like b that appends to another block.
func (b *Builder) In(block *Block) *Builder {
	inner := *b
	inner.Block = block
	return &inner
}

// Emit appends an instruction with results of the given types.
func (b *Builder) Emit(op Op, args []*Value, results ...Type) *Instr {
	in := &Instr{Op: op, Args: slices.Clone(args), Parent: b.Block, Span: b.Span, Role: b.Role, Origin: b.Origin}
	for _, t := range results {
		in.AddResult(t)
	}
	b.Block.Instrs = append(b.Block.Instrs, in)
	return in
}

// Value appends an instruction with one result, and returns that.
func (b *Builder) Value(op Op, t Type, args ...*Value) *Value { return b.Emit(op, args, t).Result() }

// Unary appends an operation whose result has the type of x: copy, neg, not, detach.
func (b *Builder) Unary(op Op, x *Value) *Value { return b.Value(op, x.Type, x) }

// Binary appends arithmetic, logic or a comparison.
func (b *Builder) Binary(op Op, x, y *Value) *Value {
	if op.IsComparison() {
		return b.Value(op, Bool.Type(), x, y)
	}
	return b.Value(op, x.Type, x, y)
}

// Math appends a primitive function.
func (b *Builder) Math(m Math, args ...*Value) *Value {
	v := b.Value(OpMath, args[0].Type, args...)
	v.Def.Math = m
	return v
}

// Len appends the length of a plain array.
func (b *Builder) Len(array *Value) *Value { return b.Value(OpLen, I64.Type(), array) }

// Read appends a get or a peek.
func (b *Builder) Read(op Op, array *Value, path ...*Value) *Value {
	return b.Value(op, array.Type.At(len(path)), slices.Concat([]*Value{array}, path)...)
}

// Write appends a set, a put or an accum.
func (b *Builder) Write(op Op, array *Value, path []*Value, v *Value) *Value {
	return b.Value(op, array.Type, slices.Concat([]*Value{array}, path, []*Value{v})...)
}

// Call appends a call.
func (b *Builder) Call(callee *Func, args ...*Value) *Instr {
	in := b.Emit(OpCall, args, callee.Results...)
	in.Callee = callee
	return in
}

// Assert appends a check of ok. Each {} in the message stands for one of values.
func (b *Builder) Assert(ok *Value, message, help string, values ...*Value) {
	in := b.Emit(OpAssert, slices.Concat([]*Value{ok}, values))
	in.Text, in.Help = message, help
}

// If appends a branch. Each arm builds its block and returns what it yields.
func (b *Builder) If(cond *Value, then, otherwise func(*Builder) []*Value) *Instr {
	in := b.Emit(OpIf, []*Value{cond})
	for _, arm := range []func(*Builder) []*Value{then, otherwise} {
		block := in.AddBlock()
		block.Yield = arm(b.In(block))
	}
	for _, v := range in.Blocks[0].Yield {
		in.AddResult(v.Type)
	}
	return in
}

// A LoopBody builds the block of a loop, and returns what it yields.
type LoopBody func(b *Builder, i *Value, carries []*Value) []*Value

// For appends a counted loop.
func (b *Builder) For(lo, hi *Value, carries []*Value, body LoopBody) *Instr {
	return b.loop(OpFor, lo, hi, carries, body)
}

// Loop appends a loop that runs while its body's last yield is true, if start is.
func (b *Builder) Loop(bound, start *Value, carries []*Value, body LoopBody) *Instr {
	in := b.loop(OpLoop, bound, start, carries, body)
	in.AddResult(I64.Type())
	return in
}

func (b *Builder) loop(op Op, first, second *Value, carries []*Value, body LoopBody) *Instr {
	in := b.Emit(op, slices.Concat([]*Value{first, second}, carries), TypesOf(carries)...)
	block := in.AddBlock()
	counter := block.AddParam(I64.Type(), "")
	for _, v := range carries {
		block.AddParam(v.Type, v.Name).Role = b.Role
	}
	block.Yield = body(b.In(block), counter, slices.Clone(block.Carried()))
	return in
}
