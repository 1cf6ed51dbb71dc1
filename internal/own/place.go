package own

// Instructions are numbered in written order, so a value's last use within any
// block is one binary search away, and no set of live values is ever built.

import (
	"slices"
	"sort"

	"github.com/adrepl/adrepl/ir"
)

// A variable is an array or a tape, under all its names.
type variable struct {
	value *ir.Value
	uses  []*use
	// holder has the reference that keeps this alive: itself if it is owned, and
	// nil if that is the caller's business.
	holder *variable
	row    bool
	parent *variable // of a row
}

// A use is an operand of an instruction, or else a yield of a block.
type use struct {
	of       *variable
	position int
	instr    *ir.Instr
	block    *ir.Block
	consumed bool
	moved    bool // it takes the variable's own reference
}

// An extent holds the positions of a block's instructions, and then that of its yield.
type extent struct {
	positions []int
	writes    bool // something within may write to an array
}

type deathSite struct {
	of    *variable
	block *ir.Block
}

type placer struct {
	plan      *Plan
	position  int
	variables []*variable
	named     map[*ir.Value]*variable
	uses      []*use
	extents   map[*ir.Block]*extent
	// heldThrough is the last instruction of a block that a variable which dies there outlives.
	heldThrough map[deathSite]int
}

func place(f *ir.Func, plan *Plan) {
	p := &placer{
		plan: plan, named: map[*ir.Value]*variable{},
		extents: map[*ir.Block]*extent{}, heldThrough: map[deathSite]int{},
	}
	p.scan(f.Body)
	for i, param := range f.Params() {
		if v := p.named[param]; v != nil && !plan.Owned[i] {
			v.holder = nil
		}
	}
	for _, v := range p.variables {
		if v.row {
			p.borrowIfSafe(v)
		}
		if v.holder != v {
			continue
		}
		if def := v.value.Def; v.row || def != nil && def.Op == ir.OpGlobal {
			s := stepsOf(plan.instrs, def)
			s.retainResults = append(s.retainResults, v.value)
		}
		p.giveUp(v, v.value.Block())
	}
	for _, u := range p.uses {
		if u.consumed && !u.moved {
			s := p.stepsAt(u.instr, u.block)
			s.retainOperands = append(s.retainOperands, u.of.value)
		}
	}
}

func stepsOf[K comparable](table map[K]*steps, key K) *steps {
	if table[key] == nil {
		table[key] = &steps{}
	}
	return table[key]
}

// stepsAt are those of in, or of block if in is nil.
func (p *placer) stepsAt(in *ir.Instr, block *ir.Block) *steps {
	if in == nil {
		return stepsOf(p.plan.blocks, block)
	}
	return stepsOf(p.plan.instrs, in)
}

func (p *placer) define(values []*ir.Value) {
	for _, value := range values {
		if value.Type.IsArray() || value.Type.Kind == ir.Tape {
			v := &variable{value: value}
			v.holder = v
			if value.Def != nil && readsRow(value.Def) {
				v.row, v.parent = true, p.named[value.Def.Args[0]]
			}
			p.named[value] = v
			p.variables = append(p.variables, v)
		}
	}
}

func (p *placer) use(value *ir.Value, in *ir.Instr, block *ir.Block, consumed bool) {
	if value.Type.Rank == 0 && value.Type.Kind != ir.Tape {
		return
	}
	if v := p.named[value]; v != nil {
		u := &use{of: v, position: p.position, instr: in, block: block, consumed: consumed}
		v.uses, p.uses = append(v.uses, u), append(p.uses, u)
	}
}

func (p *placer) scan(block *ir.Block) *extent {
	e := &extent{positions: make([]int, 0, len(block.Instrs)+1)}
	p.extents[block] = e
	p.define(block.Params)
	for _, in := range block.Instrs {
		p.position++
		e.positions = append(e.positions, p.position)
		if IsAlias(in) {
			if v := p.named[in.Args[0]]; v != nil {
				p.named[in.Result()] = v
				p.use(in.Args[0], in, block, false) // even if nobody uses the result, a tracer looks at it
			}
			continue
		}
		for i, arg := range in.Args {
			p.use(arg, in, block, Consumes(in, i))
		}
		e.writes = e.writes || mayWrite(in)
		for _, inner := range in.Blocks {
			e.writes = p.scan(inner).writes || e.writes
		}
		p.define(in.Results)
	}
	p.position++
	e.positions = append(e.positions, p.position)
	for _, value := range block.Yield {
		p.use(value, nil, block, true)
	}
	return e
}

func mayWrite(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpSet, ir.OpAppend, ir.OpDropLast, ir.OpPut, ir.OpAccum, ir.OpFit, ir.OpCall:
		return true
	}
	return false
}

// lastUse gives the uses of v up to its last within block, and the index of the
// instruction that holds that one: the number of instructions for the yield, and
// -1 if there is none.
func (p *placer) lastUse(v *variable, block *ir.Block) (uses []*use, index int) {
	positions := p.extents[block].positions
	end := positions[len(positions)-1]
	uses = v.uses[:sort.Search(len(v.uses), func(i int) bool { return v.uses[i].position > end })]
	if len(uses) == 0 {
		return nil, -1
	}
	return uses, sort.SearchInts(positions, uses[len(uses)-1].position+1) - 1
}

// borrowIfSafe lets a row rest on its parent's holder, if that lasts long enough
// anyway. To make it last longer could turn a write into a copy.
func (p *placer) borrowIfSafe(row *variable) {
	if row.parent == nil || row.parent.holder == nil {
		row.holder = nil
		return
	}
	holder, block := row.parent.holder, row.value.Block()
	through, dies := p.heldThrough[deathSite{holder, block}]
	if _, last := p.lastUse(row, block); !dies || last <= through {
		row.holder = holder
	}
}

// giveUp makes the owned v lose its reference once on every path through block.
func (p *placer) giveUp(v *variable, block *ir.Block) {
	uses, index := p.lastUse(v, block)
	site := deathSite{v, block}
	p.heldThrough[site] = index - 1
	switch {
	case index < 0 && block == v.value.Block():
		p.release(v, v.value.Def, block)
	case index < 0:
		p.release(v, nil, block)
	case onlyConsumed(uses, p.extents[block].positions[index]):
		uses[len(uses)-1].moved = true
	case block.Instrs[index].Op == ir.OpIf && slices.ContainsFunc(block.Instrs[index].Blocks, p.writes):
		for _, arm := range block.Instrs[index].Blocks {
			p.giveUp(v, arm)
		}
	default:
		p.heldThrough[site] = index
		p.release(v, block.Instrs[index], block)
	}
}

func (p *placer) writes(block *ir.Block) bool { return p.extents[block].writes }

func (p *placer) release(v *variable, after *ir.Instr, block *ir.Block) {
	s := p.stepsAt(after, block)
	s.release = append(s.release, v.value)
}

// onlyConsumed reports whether the uses from position on are all right there, and all consume.
func onlyConsumed(uses []*use, position int) bool {
	for _, u := range slices.Backward(uses) {
		if u.position < position {
			break
		}
		if u.position > position || !u.consumed {
			return false
		}
	}
	return true
}
