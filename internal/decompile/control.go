package decompile

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// move assigns each value to its variable, as if all at once.
func (b *body) move(targets []*variable, values []expr) {
	var written []*variable
	var changes []expr
	inTurn := true
	for i, x := range targets {
		if values[i].text != x.name {
			inTurn = inTurn && !slices.ContainsFunc(values[i].reads, func(y *variable) bool { return slices.Contains(written, y) })
			written, changes = append(written, x), append(changes, values[i])
			b.assigned[x.first] = true
		}
	}
	if !inTurn {
		b.language.assignAtOnce(written, changes)
		return
	}
	for i, x := range written {
		b.line("%s = %s;", x.name, changes[i].text)
	}
}

// yieldTo writes a block whose yields go to variables.
func (b *body) yieldTo(targets []*variable, block *ir.Block) {
	for i, v := range block.Yield {
		if v.Def != nil && v.Block() == block {
			b.destinations[v] = targets[i]
		}
	}
	b.move(targets, b.statements(block, b.operand))
}

// beginBranch gives the condition of an if, and for each result the variable that it can update, or nil.
func (b *body) beginBranch(in *ir.Instr) (condition expr, targets []*variable) {
	condition = b.operand(in.Args[0])
	b.flush()
	for _, result := range in.Results {
		targets = append(targets, b.reuse(result, b.extents[in.Blocks[1]].end, targets...))
	}
	return condition, targets
}

// branch writes an if as a statement, whose arms assign its results.
func (b *body) branch(in *ir.Instr, condition expr, targets []*variable) {
	for i, result := range in.Results {
		if targets[i] == nil {
			targets[i] = b.declare(result)
			targets[i].holder = nil
			b.language.letUnset(targets[i])
		}
	}
	b.language.head("if", condition)
	b.language.note(in)
	b.arms(in, func(block *ir.Block) { b.yieldTo(targets, block) })
	b.line("}")
	for i, result := range in.Results {
		b.hold(targets[i], result)
	}
}

func (b *body) arms(in *ir.Instr, write func(*ir.Block)) {
	b.elses = append(b.elses, b.extents[in.Blocks[1]])
	b.nested(func() { write(in.Blocks[0]) })
	b.elses = b.elses[:len(b.elses)-1]
	b.line("} else {")
	before := len(b.lines)
	b.nested(func() { write(in.Blocks[1]) })
	if len(b.lines) == before {
		b.lines = b.lines[:before-1]
	}
}

func (b *body) nested(write func()) {
	b.lastNote = ""
	b.scope(write)
}

// repeat writes a loop. A carry stays in the variable that it starts from, if that is free.
func (b *body) repeat(in *ir.Instr) {
	params, starts := in.Body().Params, lists.Map(in.Args, b.typed)
	b.flush()
	var carries []*variable
	for k, start := range in.Starts() {
		x := b.homes[start]
		if x == nil || x.holder != start || !b.canTake(x, start, b.position) || slices.Contains(carries, x) || slices.Contains(in.Args[:2], start) {
			x = b.declare(params[1+k])
			b.language.let(x, starts[2+k])
		}
		carries = append(carries, x)
	}
	var counter *variable
	if in.Op == ir.OpLoop {
		carries = append(carries, b.declareMutable(&ir.Value{Type: ir.Bool.Type()}, "again"))
		b.language.let(carries[len(carries)-1], starts[1])
		if trips := in.Results[in.Carries()]; len(b.uses[trips])+len(b.uses[in.Body().Counter()]) > 0 {
			counter = b.declareMutable(in.Body().Counter(), "trips")
			b.language.let(counter, atom("0"))
		}
	}
	outer := b.loop
	b.nested(func() {
		b.loop = in
		b.loopHead(in, starts, carries)
		for k, x := range carries {
			if x.loop = in; k < in.Carries() {
				b.hold(x, params[1+k])
			}
		}
		b.yieldTo(carries, in.Body())
		if counter != nil {
			b.line("%s += 1;", counter.name)
		}
	})
	b.loop = outer
	b.line("}")
	for _, x := range carries {
		x.loop = outer
	}
	for k, x := range carries[:in.Carries()] {
		b.hold(x, in.Results[k])
	}
	if counter != nil {
		b.hold(counter, in.Results[in.Carries()])
	}
}

func (b *body) loopHead(in *ir.Instr, starts []expr, carries []*variable) {
	b.depth--
	if in.Op == ir.OpLoop {
		b.language.head("while", atom(carries[len(carries)-1].name))
	} else {
		counter, name := in.Body().Counter(), "i"
		if !isTemporary(counter) {
			name = b.language.identifier(stem(counter.Name))
		}
		name = b.fresh(name)
		b.declareConstant(counter, name)
		b.language.forHead(in, name, starts[0], starts[1])
	}
	b.language.note(in)
	b.depth++
}
