package listing

// Folding undoes what lowering did to the user's statements, and changes no result:
//
//	v3 = 2 * i
//	v4 = p.1[v3]
//	v5 = 9.8 * v4        =>   e += 9.8 * p[2*i]
//	e.2 = e.1 + v5
//
// This file decides which temporaries go back into their expressions. variables.go
// then lets the values of one variable share its name, and folded.go writes the lines.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A Folding says how to fold.
type Folding struct {
	// Recomputed has the origins of the values whose pushes, pops and recalls get no lines. Their sources stand where they are used.
	Recomputed map[*ir.Value]bool
	// Before, if set, is a tape that is written as it was before it was inserted: with
	// no pushes, and a recall for each pop. The other lines are the same as with it.
	Before *ir.Value
	// InOrder keeps every line where it runs, even if a variable then needs a second name.
	InOrder bool
	// Width is that of the longest loop or branch that may stand on one line, and of the longest header that has types.
	Width int
}

// The widths of expressions, in characters.
const (
	maxPrimalWidth  = 72
	maxDerivedWidth = 44
	maxHeaderWidth  = 120 // with types, unless the caller gives a width
	// maxRepeatedWidth is for an index, a length or a condition, which is written out at each of its uses.
	maxRepeatedWidth = 20
)

// effects stands for the tape and the output, as if they were a variable that a push or a call writes.
const effects = "(effects)"

// An extent is a range of positions. Each instruction and each yield has a position,
// in written order, and an instruction with blocks has another at its end.
type extent struct{ start, end int }

// A demand is how a value is used.
type demand struct {
	uses, pushes int
	nested       bool // some use is in an inner block
	last         int  // the end of the last instruction, in the value's own block, that uses it
}

type folder struct {
	*Listing
	Folding
	position int
	order    map[*ir.Block][]*ir.Instr
	instrs   map[*ir.Instr]extent
	blocks   map[*ir.Block]extent

	// namesResult gives the result a line, where the return is far away or has its tangent too.
	namesResult bool
	reshaped    map[string]bool

	aliases map[*ir.Value]*ir.Value // from a mere copy to what it copies
	wanted  map[*ir.Value]string    // the variable of each value that has one
	demands map[*ir.Value]*demand
	writes  map[string][]int // where each variable gets a new value

	inlined map[*ir.Value]*inlining
	names   map[*ir.Value]string
	numbers map[*ir.Value]string // the names of the tangents and adjoints of temporaries
}

// An inlining is an expression that stands in place of its value.
type inlining struct {
	reads []string // variables
	width int
}

// Fold lays out one function in the user's terms. The function must be valid.
func (l *Listing) Fold(f *ir.Func, how Folding) *Printed {
	d := &folder{
		Listing: l, Folding: how, order: map[*ir.Block][]*ir.Instr{}, instrs: map[*ir.Instr]extent{}, blocks: map[*ir.Block]extent{},
		aliases: map[*ir.Value]*ir.Value{}, wanted: map[*ir.Value]string{}, demands: map[*ir.Value]*demand{},
		writes: map[string][]int{}, inlined: map[*ir.Value]*inlining{}, names: map[*ir.Value]string{}, numbers: map[*ir.Value]string{},
	}
	d.number(f.Body)
	d.countUses(f.Body, map[*ir.Block]int{})
	all := slices.SortedFunc(maps.Keys(d.instrs), func(a, b *ir.Instr) int { return d.instrs[a].start - d.instrs[b].start })
	d.namesResult, d.reshaped = sweepHeadings(f.Body) != nil || len(f.Body.Yield) > 1, reshapedIn(f)
	for _, in := range slices.Backward(all) {
		d.passPushesOn(in)
	}
	for _, in := range all {
		d.inline(in)
	}
	d.nameValues(f.Body)
	return &Printed{Func: f, Name: l.FuncName(f), Lines: d.write(f), list: l, spell: d.spell, familiar: true}
}

func (d *folder) resolve(v *ir.Value) *ir.Value {
	if source := d.aliases[v]; source != nil {
		return source
	}
	return v
}

// isRecomputed reports whether in pushes, pops or recalls a value that gets no lines.
func (d *folder) isRecomputed(in *ir.Instr) bool {
	carried := cmp.Or(in.Recalled, d.pushed[in.Slot])
	return carried != nil && d.Recomputed[carried.Origin]
}

// hasLine reports whether in is a statement.
func (d *folder) hasLine(in *ir.Instr) bool {
	if len(in.Results) == 1 && (d.aliases[in.Result()] != nil || d.inlined[in.Result()] != nil) {
		return false
	}
	return !d.isRecomputed(in)
}

// number gives out positions, and finds the copies and each value's variable.
func (d *folder) number(b *ir.Block) {
	start := d.position + 1
	if d.order[b] = b.Instrs; !d.InOrder {
		d.order[b] = assignLast(b.Instrs)
	}
	for _, param := range b.Params {
		d.wanted[param] = variableOrField(param)
	}
	for _, in := range d.order[b] {
		d.position++
		at := extent{d.position, d.position}
		for _, inner := range in.Blocks {
			d.number(inner)
			at.end = d.position + 1
		}
		d.instrs[in], d.position = at, at.end
		for _, result := range in.Results {
			d.wanted[result] = variableOrField(result)
		}
		if in.Op != ir.OpCopy && in.Op != ir.OpSparse || in.Args[0].IsConst() || in.Op == ir.OpCopy && in.Role == ir.Primal && d.wanted[in.Result()] != "" {
			continue
		}
		source := d.resolve(in.Args[0])
		if d.aliases[in.Result()] = source; VariableOrResult(source) == "" && d.wanted[source] == "" && source.Def != nil {
			d.wanted[source] = d.wanted[in.Result()]
		}
	}
	d.position++
	d.blocks[b] = extent{start, d.position}
}

// assignLast moves s = sin(s) below the rest of its derivative's code, if that wants the old s and not the new.
func assignLast(instrs []*ir.Instr) []*ir.Instr {
	instrs = slices.Clone(instrs)
	for i := 0; i < len(instrs); i++ {
		in := instrs[i]
		if in.Role != ir.Primal || in.Origin == nil || len(in.Results) != 1 || len(in.Blocks) > 0 || hasEffect(in) || Variable(in.Result()) == "" {
			continue
		}
		isOld := func(v *ir.Value) bool { return Variable(v) == Variable(in.Result()) }
		end, wantsOld := i+1, false
		for ; end < len(instrs) && instrs[end].Origin == in.Origin && len(instrs[end].Blocks) == 0 && !slices.Contains(instrs[end].Args, in.Result()); end++ {
			wantsOld = wantsOld || slices.ContainsFunc(instrs[end].Args, isOld)
		}
		if wantsOld {
			copy(instrs[i:], instrs[i+1:end])
			instrs[end-1], i = in, end-1
		}
	}
	return instrs
}

// variableOrField lets a field of the static tape keep its name.
func variableOrField(v *ir.Value) string {
	if v.InTape {
		return v.Name
	}
	return Variable(v)
}

// hasEffect reports whether in must keep its order with the pushes and prints around it.
func hasEffect(in *ir.Instr) bool {
	return in.TakesTape() || in.Op == ir.OpHost || in.Callee != nil && !in.Callee.Builtin
}

// countUses finds each value's demand. For each block around here, ends has the end of its current instruction.
func (d *folder) countUses(b *ir.Block, ends map[*ir.Block]int) {
	use := func(v *ir.Value, isPush bool) {
		if v = d.resolve(v); v.IsConst() {
			return
		}
		if d.demands[v] == nil {
			d.demands[v] = &demand{}
		}
		demand := d.demands[v]
		if demand.last, demand.nested = ends[v.Block()], demand.nested || v.Block() != b; isPush {
			demand.pushes++
		} else {
			demand.uses++
		}
	}
	for _, in := range d.order[b] {
		if !d.hasLine(in) {
			continue
		}
		at := d.instrs[in]
		ends[b] = at.start
		for _, arg := range in.Args {
			use(arg, in.Op == ir.OpPush && !in.Slot.InFrame || in.Op == ir.OpStore && in.Slots != nil)
		}
		ends[b] = at.end + 1
		for _, inner := range in.Blocks {
			d.countUses(inner, ends)
		}
		for _, result := range in.Results {
			d.writes[d.wanted[result]] = append(d.writes[d.wanted[result]], at.end)
		}
		if hasEffect(in) {
			d.writes[effects] = append(d.writes[effects], at.end)
		}
	}
	ends[b] = d.blocks[b].end
	for _, v := range b.Yield {
		use(v, false)
	}
}

// passPushesOn counts the operands of what is only computed to be pushed, such as a slope, as pushed too.
func (d *folder) passPushesOn(in *ir.Instr) {
	if len(in.Results) != 1 || len(in.Blocks) > 0 || !d.hasLine(in) || hasEffect(in) || d.wanted[in.Result()] != "" {
		return
	}
	if demand := d.demands[in.Result()]; demand != nil && demand.uses == 0 && d.label(in.Result()) != "" {
		for _, arg := range in.Args {
			if operand := d.demands[d.resolve(arg)]; operand != nil {
				operand.uses, operand.pushes = operand.uses-1, operand.pushes+1
			}
		}
	}
}

// inline decides whether in's result is written where it is used. Its operands have been decided.
func (d *folder) inline(in *ir.Instr) {
	if !d.hasLine(in) {
		return
	}
	own := d.measure(in)
	if len(in.Results) != 1 || len(in.Blocks) > 0 || isWrite(in) || in.Op == ir.OpHost || isSeed(in) || in.Result().IsTape() ||
		in.Op == ir.OpPop || in.Op == ir.OpLoad || in.Op == ir.OpRecall {
		return
	}
	v, demand := in.Result(), d.demands[in.Result()]
	needsNoLine := in.Op == ir.OpFit || in.Op == ir.OpGlobal && d.wanted[v] == in.Global.Name
	if demand == nil || !needsNoLine && (d.wanted[v] != "" || d.namesResult && VariableOrResult(v) != "") {
		return
	}
	pure := !slices.Contains(own.reads, effects)
	isCount := !v.Type.HasFloats() && !v.IsArray() || in.Op == ir.OpCast && in.Args[0].Type.Kind.IsInt()
	repeatable := pure && own.width <= maxRepeatedWidth && (isCount || in.Op == ir.OpGlobal)
	if !repeatable && (demand.uses > 1 || demand.nested) {
		return
	}
	// The reverse sweep has to be able to say which value it wants.
	if (demand.pushes > 0 || d.carried[v]) && (!pure || d.label(v) == "") {
		return
	}
	for _, variable := range own.reads {
		writes := d.writes[variable]
		if next, _ := slices.BinarySearch(writes, d.instrs[in].start+1); next < len(writes) && writes[next] < demand.last {
			return
		}
	}
	d.inlined[v] = own
}

// measure gives what in reads and how wide it is, after giving its widest operands their own lines if it is too wide.
func (d *folder) measure(in *ir.Instr) *inlining {
	limit := maxDerivedWidth
	if in.Role == ir.Primal {
		limit = maxPrimalWidth
	}
	for {
		own, widest := &inlining{width: len("()")}, (*ir.Value)(nil)
		if in.Callee != nil {
			own.width += len(in.Callee.Name)
		}
		if hasEffect(in) {
			own.reads = []string{effects}
		}
		for i, arg := range in.Args {
			arg = d.resolve(arg)
			part := d.inlined[arg]
			if part == nil {
				if part = d.leaf(arg); d.readsOnlyShape(in, i) {
					part.reads = nil
				}
			} else if part.width > maxRepeatedWidth/2 && (widest == nil || part.width > d.inlined[widest].width) {
				widest = arg
			}
			own.width += part.width + 1
			for _, variable := range part.reads {
				if !slices.Contains(own.reads, variable) {
					own.reads = append(own.reads, variable)
				}
			}
		}
		if own.width <= limit || widest == nil {
			return own
		}
		delete(d.inlined, widest)
	}
}

func (d *folder) leaf(v *ir.Value) *inlining {
	switch name := d.wanted[v]; {
	case v.IsConst():
		return &inlining{width: len(constantText(v))}
	case v.IsTape():
		return &inlining{}
	case v.Def != nil && d.isRecomputed(v.Def):
		return &inlining{width: len("2*i")}
	case name != "":
		return &inlining{[]string{name}, len([]rune(name))}
	}
	return &inlining{width: max(len("u1"), len([]rune(d.sourceName(v))))}
}
