package listing

// Leaving SSA form. A value takes its variable's name if the value that has the name
// now is never read again. Otherwise it is called p.1, and folded.go writes an
// assignment wherever a branch or a loop hands a value on under another name.

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/adrepl/adrepl/ir"
)

// maxElses bounds the search for a later use, and maxSuffix that for a free name, which keeps naming linear.
const (
	maxElses  = 32
	maxSuffix = 9
)

type namer struct {
	*folder
	reads   map[*ir.Value][]int     // ascending
	heirs   map[*ir.Value]*ir.Value // what a temporary is yielded to
	holders map[string]holder
	undo    []holder
	// elses are the other arms of the branches around here, innermost last. A use in one cannot follow.
	elses []extent
	loops []*ir.Instr
}

// A holder is the value that a name means at present.
type holder struct {
	name  string
	value *ir.Value
	since int
}

func (d *folder) nameValues(body *ir.Block) {
	n := &namer{folder: d, reads: map[*ir.Value][]int{}, heirs: map[*ir.Value]*ir.Value{}, holders: map[string]holder{}}
	n.findReads(body)
	for positions := range maps.Values(n.reads) {
		slices.Sort(positions)
	}
	for _, param := range body.Params {
		n.define(param, 0, nil)
	}
	n.block(body)
}

func (n *namer) findReads(b *ir.Block) {
	for _, in := range n.order[b] {
		if !n.hasLine(in) {
			continue
		}
		n.readOperands(in, n.instrs[in].start)
		if in.Op.IsLoop() {
			n.loops = append(n.loops, in)
		}
		for _, inner := range in.Blocks {
			n.findReads(inner)
			for k, v := range inner.Yield[:min(len(inner.Yield), len(in.Results))] {
				if v = n.resolve(v); v.Block() == inner && v.Def != nil && (in.Op == ir.OpIf || k < in.Carries()) {
					n.heirs[v] = in.Results[k]
				}
			}
		}
		if in.Op.IsLoop() {
			n.loops = n.loops[:len(n.loops)-1]
		}
	}
	n.read(b.Yield, n.blocks[b].end)
}

func (n *namer) readOperands(in *ir.Instr, at int) {
	for i := range in.Args {
		if !n.readsOnlyShape(in, i) {
			n.read(in.Args[i:i+1], at)
		}
	}
}

func (n *namer) read(values []*ir.Value, at int) {
	for _, v := range values {
		if v = n.resolve(v); n.inlined[v] != nil {
			n.readOperands(v.Def, at)
		} else if !v.IsConst() {
			n.reads[v] = append(n.reads[v], at)
			// The next trip reads it again, so it lasts as long as the outermost loop that it is not made in.
			born := n.blocks[v.Block()].start
			if i, _ := slices.BinarySearchFunc(n.loops, born, func(loop *ir.Instr, born int) int { return n.instrs[loop].start - born }); i < len(n.loops) {
				n.reads[v] = append(n.reads[v], n.instrs[n.loops[i]].end)
			}
		}
	}
}

func (n *namer) block(b *ir.Block) {
	for _, in := range n.order[b] {
		at := n.instrs[in]
		switch {
		case !n.hasLine(in):
		case in.Op.IsLoop():
			n.loop(in)
		case in.Op == ir.OpIf:
			n.elses = append(n.elses, n.blocks[in.Blocks[1]])
			n.scope(func() { n.block(in.Blocks[0]) })
			n.elses = n.elses[:len(n.elses)-1]
			n.scope(func() { n.block(in.Blocks[1]) })
			fallthrough
		default:
			for _, result := range in.Results {
				if isWrite(in) {
					n.define(result, at.end, in.Args[0])
				} else {
					n.define(result, at.end, nil)
				}
			}
		}
	}
}

// scope names what lies in a block, whose values are gone after it.
func (n *namer) scope(within func()) {
	mark := len(n.undo)
	within()
	for _, earlier := range slices.Backward(n.undo[mark:]) {
		n.holders[earlier.name] = earlier
	}
	n.undo = n.undo[:mark]
}

func (n *namer) loop(in *ir.Instr) {
	at, body := n.instrs[in], in.Body()
	// The number of trips is named in the loop's head, so it is held from there.
	if trips := in.Results[in.Carries():]; len(trips) > 0 {
		n.define(trips[0], at.start, nil)
	}
	n.scope(func() {
		for k, carried := range body.Carried() {
			n.wanted[carried] = cmp.Or(n.wanted[in.Results[k]], n.wanted[carried])
			n.heirs[carried] = in.Results[k]
			n.define(carried, at.start, in.Starts()[k])
		}
		if body.Twin != nil && n.wanted[body.Counter()] == "" {
			n.wanted[body.Counter()] = Variable(body.Twin.Counter())
		}
		n.define(body.Counter(), at.start, nil)
		n.block(body)
	})
	for k, carried := range body.Carried() {
		n.hold(n.names[carried], in.Results[k], at.end)
	}
}

// define names v. A temporary that changes another, as a write does, takes over its name if it can.
func (n *namer) define(v *ir.Value, at int, changes *ir.Value) {
	name := n.wanted[v]
	if name == "" && n.carried[v] && n.label(v) == "" {
		name = n.Name(v) // the reverse sweep has nothing else to call it by
	}
	if name == "" && changes != nil && n.wanted[n.resolve(changes)] == "" && n.names[n.resolve(changes)] != "" && n.isFree(n.names[n.resolve(changes)], at) {
		name = n.names[n.resolve(changes)]
	}
	for heir := v; name == ""; heir = n.heirs[heir] {
		if name = n.wanted[heir]; name == "" && n.heirs[heir] == nil {
			name = n.ownName(heir)
		}
	}
	for stem, k := name, 1; !n.isFree(name, at) || n.keepsShape(name, v); k++ {
		if name = stem + "." + strconv.Itoa(k); k > maxSuffix {
			name = stem + "." + strconv.Itoa(len(n.names)+k)
		}
	}
	n.hold(name, v, at)
}

// keepsShape reports whether a name must go on giving the shape of its array, which v has not.
func (n *namer) keepsShape(name string, v *ir.Value) bool {
	held := n.holders[name].value
	return held != nil && held.IsArray() && Variable(held) == name && !n.reshaped[name] && (Variable(v) != name || v.Type != held.Type)
}

func (n *namer) hold(name string, v *ir.Value, at int) {
	earlier := n.holders[name]
	earlier.name = name
	n.undo, n.holders[name], n.names[v] = append(n.undo, earlier), holder{name, v, at}, name
}

// isFree reports whether a value defined at a position may take name.
func (n *namer) isFree(name string, at int) bool {
	h := n.holders[name]
	if h.value == nil || h.since == at {
		return h.value == nil
	}
	reads := n.reads[h.value]
	for i := len(n.elses) - 1; ; i-- {
		next, _ := slices.BinarySearch(reads, at+1)
		if next == len(reads) {
			return true
		}
		if i < 0 || len(n.elses)-i > maxElses || reads[next] < n.elses[i].start {
			return false
		}
		at = n.elses[i].end
	}
}

// ownName is for a value that belongs to no variable.
func (d *folder) ownName(v *ir.Value) string {
	name := d.sourceName(v)
	if name != "" || v.Role == ir.Primal || v.IsTape() {
		return cmp.Or(name, d.Name(v))
	}
	if d.numbers[v] == "" {
		d.numbers[v] = [...]string{ir.Tangent: "t", ir.Adjoint: "u"}[v.Role] + strconv.Itoa(len(d.numbers)+1)
	}
	return d.numbers[v]
}

// sourceName says what a temporary is, where that takes few words. Otherwise it is "".
func (d *folder) sourceName(v *ir.Value) string {
	if name := VariableOrResult(v); name != "" {
		return name
	}
	if in := v.Def; in != nil && in.Op == ir.OpLoop && v == in.Results[in.Carries()] {
		return tripsName
	}
	if carried := d.Carries(v); carried != nil && d.label(carried) != "" {
		return d.label(carried) + prime
	}
	if v.Def != nil && v.Def.Op == ir.OpLoad && v.Origin != nil && !IsBuiltin(v) && d.label(v) != "" {
		return d.label(v) + prime
	}
	if v.Role != ir.Primal && v.Origin != nil && v.Def == nil && v.Owner.Parent == nil && !IsBuiltin(v) && d.label(v.Origin) != "" {
		return rolePrefixes[v.Role] + "(" + unwrapped(d.label(v.Origin)) + ")"
	}
	return ""
}
