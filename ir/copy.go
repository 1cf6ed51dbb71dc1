package ir

// A Copier copies code, and remembers what became of each value and block.
// Whatever it has not copied stands for itself.
type Copier struct {
	Values map[*Value]*Value
	Blocks map[*Block]*Block
	// Rewrite, if set, sees each instruction first. If it returns true, it has
	// emitted what it wanted in its place and bound the results.
	Rewrite func(b *Builder, in *Instr) bool
	// Site, if set, replaces the spans that are not in the user's text.
	Site Span
}

// NewCopier returns a copier that has copied nothing.
func NewCopier() *Copier {
	return &Copier{Values: map[*Value]*Value{}, Blocks: map[*Block]*Block{}}
}

// Value is what became of v.
func (c *Copier) Value(v *Value) *Value {
	if copied, ok := c.Values[v]; ok {
		return copied
	}
	return v
}

// List is what became of each of values.
func (c *Copier) List(values []*Value) []*Value {
	copied := make([]*Value, len(values))
	for i, v := range values {
		copied[i] = c.Value(v)
	}
	return copied
}

// Bind says that each of old has become the value at its place in replacements.
func (c *Copier) Bind(old, replacements []*Value) {
	for i, v := range old {
		c.Values[v] = replacements[i]
	}
}

// Params gives to a copy of each of params.
func (c *Copier) Params(to *Block, params []*Value) {
	for _, p := range params {
		c.Values[p] = to.AddParam(p.Type, "").Like(p)
	}
}

// Head appends a copy of in without its blocks.
func (c *Copier) Head(b *Builder, in *Instr) *Instr {
	out := &Instr{
		Op: in.Op, Args: c.List(in.Args), Parent: b.Block, Attrs: in.Attrs,
		Span: in.Span.Or(c.Site), Role: in.Role, Origin: in.Origin,
	}
	if in.Recalled != nil {
		out.Recalled = c.Value(in.Recalled)
	}
	for _, result := range in.Results {
		c.Values[result] = out.AddResult(result.Type).Like(result)
	}
	b.Block.Instrs = append(b.Block.Instrs, out)
	return out
}

// Instr appends a copy of in, with its blocks.
func (c *Copier) Instr(b *Builder, in *Instr) *Instr {
	out := c.Head(b, in)
	for _, block := range in.Blocks {
		c.Block(out.AddBlock(), block)
	}
	return out
}

// Block fills the empty block to with a copy of from.
func (c *Copier) Block(to, from *Block) {
	to.Twin = c.Blocks[from.Twin]
	c.Params(to, from.Params)
	to.Yield = c.Splice(&Builder{Block: to}, from)
}

// Splice appends the instructions of from, whose parameters must be bound, and
// returns what it yields.
func (c *Copier) Splice(b *Builder, from *Block) []*Value {
	c.Blocks[from] = b.Block
	for _, in := range from.Instrs {
		if c.Rewrite != nil {
			at := Builder{Block: b.Block, Span: in.Span.Or(c.Site), Role: in.Role, Origin: in.Origin}
			if c.Rewrite(&at, in) {
				continue
			}
		}
		c.Instr(b, in)
	}
	return c.List(from.Yield)
}

// Shell is a function with the name, result types and marks of f, and an empty body.
func (f *Func) Shell() *Func {
	shell := *f
	shell.Body, shell.attached = &Block{}, nil
	return &shell
}

// Clone is a copy of f that calls what f calls.
func (f *Func) Clone() *Func {
	clone := f.Shell()
	NewCopier().Block(clone.Body, f.Body)
	return clone
}

// Inline appends the body of callee in place of a call, and returns its results.
func (b *Builder) Inline(callee *Func, args []*Value) []*Value {
	c := NewCopier()
	c.Site = b.Span
	c.Bind(callee.Params(), args)
	return c.Splice(b, callee.Body)
}

// ReplaceUses rewrites, in place, each operand and yield within b to with(it).
func (b *Block) ReplaceUses(with func(*Value) *Value) {
	for _, in := range b.Instrs {
		for i, v := range in.Args {
			in.Args[i] = with(v)
		}
		for _, inner := range in.Blocks {
			inner.ReplaceUses(with)
		}
	}
	// A yield is often another instruction's list of results, which must not change.
	yield := make([]*Value, len(b.Yield))
	for i, v := range b.Yield {
		yield[i] = with(v)
	}
	b.Yield = yield
}
