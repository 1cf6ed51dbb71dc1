package decompile

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// move assigns each value to its variable, as if all at once.
func (b *body) move(targets []*variable, values []expr) {
	var names, texts []string
	var written []*variable
	inTurn := true
	for i, x := range targets {
		if values[i].text != x.name {
			inTurn = inTurn && !slices.ContainsFunc(values[i].reads, func(y *variable) bool { return slices.Contains(written, y) })
			names, texts, written = append(names, x.name), append(texts, values[i].text), append(written, x)
			b.assigned[x.first] = true
		}
	}
	if !inTurn {
		b.line("(%s) = (%s);", strings.Join(names, ", "), strings.Join(texts, ", "))
		return
	}
	for i, name := range names {
		b.line("%s = %s;", name, texts[i])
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

// branch writes an if as a statement if it updates variables, else as the value of a let.
func (b *body) branch(in *ir.Instr) {
	condition := b.operand(in.Args[0])
	b.flush()
	var targets []*variable
	for _, result := range in.Results {
		targets = append(targets, b.reuse(result, b.extents[in.Blocks[1]].end, targets...))
	}
	if len(targets) > 0 && !slices.ContainsFunc(targets, func(x *variable) bool { return x != nil }) {
		b.branchValue(in, condition)
		return
	}
	for i, result := range in.Results {
		if targets[i] == nil {
			targets[i] = b.declare(result)
			targets[i].holder = nil
			b.let(targets[i], b.constant(ir.Zero(result.Type), true))
		}
	}
	b.line("if %s {", condition.text)
	b.arms(in, func(block *ir.Block) { b.yieldTo(targets, block) })
	b.line("}")
	for i, result := range in.Results {
		b.hold(targets[i], result)
	}
}

func (b *body) branchValue(in *ir.Instr, condition expr) {
	head := len(b.lines)
	b.line("if %s {", condition.text)
	b.arms(in, func(block *ir.Block) { b.line("%s", tuple(b.statements(block, b.typed)).text) })
	b.line("}")
	lines := b.lines[head:]
	if len(lines) == 5 && len(lines[0])+len(lines[1])+len(lines[3]) <= 2*maxInlineWidth && !strings.Contains(lines[1]+lines[3], "\n") {
		b.lines = b.lines[:head]
		b.line("%s", strings.Join(mapped(lines, strings.TrimSpace), " "))
	}
	if v := in.Results[0]; len(in.Results) == 1 && b.isTail(v) && b.depth < maxIndent {
		b.pending, b.waiting[v] = append(b.pending, v), expr{text: strings.TrimSpace(strings.Join(b.lines[head:], "\n")), level: ifLevel}
		b.lines = b.lines[:head]
		return
	}
	b.lines[head] = strings.Replace(b.lines[head], "if", "let "+b.patterns(in.Results)+" = if", 1)
	b.lines[len(b.lines)-1] += ";"
}

func (b *body) arms(in *ir.Instr, write func(*ir.Block)) {
	b.elses = append(b.elses, b.extents[in.Blocks[1]])
	b.nested(in, func() { write(in.Blocks[0]) })
	b.elses = b.elses[:len(b.elses)-1]
	b.line("} else {")
	before := len(b.lines)
	b.nested(in, func() { write(in.Blocks[1]) })
	if len(b.lines) == before {
		b.lines = b.lines[:before-1]
	}
}

// maxDepth leaves room, below what the parser takes, for the brackets of a statement.
const maxDepth = 900

func (b *body) nested(in *ir.Instr, write func()) {
	if b.depth == maxDepth {
		b.refuse(in.Span, "its branches and loops nest more than %d deep", maxDepth)
	}
	b.lastNote = ""
	b.scope(write)
}

// repeat writes a loop. A carry stays in the variable that it starts from, if that is free.
func (b *body) repeat(in *ir.Instr) {
	params, starts := in.Body().Params, mapped(in.Args, b.typed)
	b.flush()
	var carries []*variable
	for k, start := range in.Starts() {
		x := b.homes[start]
		if x == nil || x.holder != start || !b.canTake(x, start, b.position) || slices.Contains(carries, x) || slices.Contains(in.Args[:2], start) {
			x = b.declare(params[1+k])
			b.let(x, starts[2+k])
		}
		carries = append(carries, x)
	}
	var counter *variable
	if in.Op == ir.OpLoop {
		carries = append(carries, b.declareAs(&ir.Value{Type: ir.Bool.Type()}, b.fresh("again")))
		counter = b.declareAs(params[0], b.fresh("trips"))
		b.line("let mut %s = %s;", carries[len(carries)-1].name, starts[1].text)
		b.line("let mut %s = 0;", counter.name)
	}
	outer := b.loop
	b.nested(in, func() {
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
	defer func() { b.depth++ }()
	if in.Op == ir.OpLoop {
		b.line("while %s {", carries[len(carries)-1].name)
		return
	}
	counter, name := in.Body().Counter(), "_"
	if len(b.uses[counter]) > 0 {
		if name = identifier(stem(counter.Name)); b.isTemporary(counter) {
			name = "i"
		}
		name = b.fresh(name)
	}
	b.declareConstant(counter, name)
	span := starts[0].within(sumLevel) + ".." + starts[1].within(sumLevel)
	if in.Reverse {
		span = "(" + span + ").rev()"
	}
	b.line("for %s in %s {", name, span)
}
