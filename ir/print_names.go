package ir

import (
	"slices"
	"strconv"
	"strings"
)

// Names gives each value of f the name that the printer shows. An unnamed value
// gets v1, v2 and so on, and the second k is k.1. Only adjoints and the fields of
// a static tape share names: each takes over from one that is never used again.
func Names(f *Func) map[*Value]string {
	names := map[*Value]string{}
	nameValues(f.Body, names)
	return names
}

// An extent is a range of positions. Each instruction and each yield has a
// position, in written order.
type extent struct{ start, end int }

type namer struct {
	names    map[*Value]string
	written  map[string]bool // the names that values ask for, which no made-up name may take
	taken    map[string]bool
	suffixes map[string]int

	extents map[*Block]extent
	uses    map[*Value][]int // of adjoints, ascending
	holders map[string]holder
	undo    []holder
	// elses are the other arms of the branches around here, innermost last. A use in one cannot follow.
	elses     []extent
	loopStart int
	position  int
}

// A holder is the adjoint that a name means at present.
type holder struct {
	name  string
	value *Value
	since int
}

func nameValues(body *Block, names map[*Value]string) {
	n := &namer{
		names: names, written: map[string]bool{}, taken: map[string]bool{}, suffixes: map[string]int{},
		extents: map[*Block]extent{}, uses: map[*Value][]int{}, holders: map[string]holder{},
	}
	eachValue(body, func(v *Value) { n.written[v.Name] = true })
	n.survey(body)
	n.position = 0
	n.block(body)
}

// isRunning reports whether v is one state of something that is built up step by step: an adjoint, or a field of the tape.
func isRunning(v *Value) bool {
	return v != nil && !v.IsConst() && v.Name != "" && (v.Role == Adjoint || strings.HasPrefix(v.Name, "∂") || v.InTape)
}

// survey finds the extents of blocks and the uses of adjoints.
func (n *namer) survey(b *Block) {
	if b == nil {
		return
	}
	use := func(values []*Value) {
		n.position++
		for _, v := range values {
			if isRunning(v) {
				n.uses[v] = append(n.uses[v], n.position)
			}
		}
	}
	start := n.position + 1
	for _, in := range b.Instrs {
		if in != nil {
			use(in.Args)
			for _, inner := range in.Blocks {
				n.survey(inner)
			}
		}
	}
	use(b.Yield)
	n.extents[b] = extent{start, n.position}
}

func (n *namer) block(b *Block) {
	if b == nil {
		return
	}
	mark, outerLoop := len(n.undo), n.loopStart
	isLoop := b.Parent != nil && b.Parent.Op.IsLoop()
	for i, param := range b.Params {
		if isLoop && i == 0 && param != nil && param.Name == "" {
			n.names[param] = n.unique("i", false)
		} else {
			n.define(param)
		}
	}
	if isLoop {
		n.loopStart = n.position
	}
	for _, in := range b.Instrs {
		if in != nil {
			n.instr(in)
		}
	}
	n.position++
	for _, earlier := range slices.Backward(n.undo[mark:]) {
		n.holders[earlier.name] = earlier
	}
	n.undo, n.loopStart = n.undo[:mark], outerLoop
}

func (n *namer) instr(in *Instr) {
	n.position++
	for _, result := range in.Results {
		if !isRunning(result) {
			n.define(result)
		}
	}
	for i, inner := range in.Blocks {
		outer := len(n.elses)
		if i+1 < len(in.Blocks) {
			n.elses = append(n.elses, n.extents[in.Blocks[i+1]])
		}
		n.block(inner)
		n.elses = n.elses[:outer]
	}
	for _, result := range in.Results {
		if isRunning(result) {
			n.define(result)
		}
	}
}

func (n *namer) define(v *Value) {
	switch {
	case v == nil:
	case v.Name == "" && v.Type.Kind == Tape:
		n.names[v] = n.numbered("tape")
	case v.Name == "" && v.Role == Tangent:
		n.names[v] = n.numbered("t")
	case v.Name == "" && v.Role == Adjoint:
		n.names[v] = n.numbered("u")
	case v.Name == "":
		n.names[v] = n.numbered("v")
	case isRunning(v):
		name := v.Name
		if !n.isFree(name) {
			name = v.Name + "." + strconv.Itoa(n.suffixes[v.Name+"."])
			if n.suffixes[v.Name+"."] == 0 || !n.isFree(name) {
				name = n.numbered(v.Name + ".")
			}
		}
		n.undo = append(n.undo, holder{name, n.holders[name].value, n.holders[name].since})
		n.names[v], n.taken[name], n.holders[name] = name, true, holder{name, v, n.position}
	default:
		n.names[v] = n.unique(v.Name, true)
	}
}

func (n *namer) unique(name string, isOwn bool) string {
	if again := name + "′"; n.taken[name] && strings.HasSuffix(name, "′") && !n.taken[again] && !n.written[again] {
		name = again // i′′ reads better than i′.1
	}
	if n.taken[name] || !isOwn && n.written[name] {
		return n.numbered(name + ".")
	}
	n.taken[name] = true
	return name
}

func (n *namer) numbered(stem string) string {
	for {
		n.suffixes[stem]++
		if name := stem + strconv.Itoa(n.suffixes[stem]); !n.taken[name] && !n.written[name] {
			n.taken[name] = true
			return name
		}
	}
}

// maxElses bounds the search for a later use, which keeps naming linear.
const maxElses = 32

// isFree reports whether an adjoint defined here may take name.
func (n *namer) isFree(name string) bool {
	h, isShared := n.holders[name]
	switch {
	case !isShared:
		return !n.taken[name]
	case h.value == nil:
		return true
	case h.since == n.position:
		return false
	}
	uses := n.uses[h.value]
	if h.since < n.loopStart && len(uses) > 0 && uses[len(uses)-1] > n.loopStart {
		return false // the next trip reads it again
	}
	after := n.position
	for i := len(n.elses) - 1; ; i-- {
		next, _ := slices.BinarySearch(uses, after+1)
		if next == len(uses) {
			return true
		}
		if i < 0 || len(n.elses)-i > maxElses || uses[next] < n.elses[i].start {
			return false
		}
		after = n.elses[i].end
	}
}

// eachInstr is Block.All for IR that may have holes.
func eachInstr(b *Block, visit func(*Instr)) {
	if b == nil {
		return
	}
	for _, in := range b.Instrs {
		if in != nil {
			visit(in)
			for _, inner := range in.Blocks {
				eachInstr(inner, visit)
			}
		}
	}
}

// eachValue visits what body defines, in written order.
func eachValue(body *Block, visit func(*Value)) {
	list := func(values []*Value) {
		for _, v := range values {
			if v != nil {
				visit(v)
			}
		}
	}
	if body != nil {
		list(body.Params)
	}
	eachInstr(body, func(in *Instr) {
		list(in.Results)
		for _, inner := range in.Blocks {
			if inner != nil {
				list(inner.Params)
			}
		}
	})
}
