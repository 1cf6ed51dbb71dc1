package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// fuseLoops computes the elements of a temporary array where they are read, so
// that the array, and often the loop that built it, becomes dead:
//
//	t = for i in 0..n { set t, i, a[i] * b[i] }
//	for j in 0..n { s += t[j] }                    =>    for j in 0..n { s += a[j] * b[j] }
//
// Whatever could fail in the first loop stays there, and has passed by the time the
// second repeats it.
func fuseLoops(f *ir.Func) bool {
	fu := &fuser{uses: map[*ir.Value][]*ir.Instr{}, start: map[*ir.Instr]int{}, end: map[*ir.Instr]int{}}
	var loops []*ir.Instr
	for in := range f.Body.All() {
		if in.Op == ir.OpFor && slices.ContainsFunc(in.Results, (*ir.Value).IsArray) {
			loops = append(loops, in)
		}
	}
	if len(loops) == 0 {
		return false
	}
	fu.survey(f.Body)
	changed := false
	for _, loop := range loops {
		for k := range loop.Results {
			changed = fu.fuse(loop, k) || changed
		}
	}
	return changed
}

const (
	maxMovedSize    = 200 // of a computation that moves to its only reader
	maxRepeatedSize = 6   // of one that its first loop still needs
	maxSurveyedUses = 64  // an array with more is taken to be written
)

type fuser struct {
	uses       map[*ir.Value][]*ir.Instr // of arrays; a yield counts as a use by its block's instruction
	start, end map[*ir.Instr]int         // in written order
	clock      int
}

func (fu *fuser) survey(b *ir.Block) {
	for _, in := range b.Instrs {
		fu.clock++
		fu.start[in] = fu.clock
		fu.use(in.Args, in)
		for _, inner := range in.Blocks {
			fu.survey(inner)
		}
		fu.end[in] = fu.clock
	}
	fu.use(b.Yield, b.Parent)
}

func (fu *fuser) use(values []*ir.Value, by *ir.Instr) {
	for _, v := range values {
		if v.Type.IsArray() && !v.IsConst() {
			fu.uses[v] = append(fu.uses[v], by)
		}
	}
}

func (fu *fuser) fuse(producer *ir.Instr, k int) bool {
	write := fu.elementWrite(producer, k)
	if write == nil {
		return false
	}
	read, consumer := fu.onlyRead(producer, producer.Results[k])
	if read == nil {
		return false
	}
	recipe, inputs, ok := recipeOf(write.Last(), producer.Body())
	if !ok || !worthMoving(recipe, producer) || slices.ContainsFunc(inputs, func(a *ir.Value) bool { return fu.isWritten(a, producer, consumer) }) {
		return false
	}
	block, c := read.Parent, ir.NewCopier()
	at := slices.Index(block.Instrs, read)
	after := slices.Clone(block.Instrs[at:])
	block.Instrs = block.Instrs[:at]
	b := ir.BuilderAt(block, read)
	c.Values[producer.Body().Counter()] = read.Args[1]
	for _, in := range recipe {
		copied := c.Instr(b, in)
		copied.InRange = copied.InRange || copied.Op == ir.OpGet
	}
	element := c.Value(write.Last())
	if write.Op == ir.OpAccum {
		element = b.Binary(ir.OpAdd, ir.Zero(element.Type), element)
	}
	block.Instrs = append(block.Instrs, after...)
	becomeCopy(read, element)
	return true
}

// elementWrite is the write by which a loop gives element i of carry k, and no
// other, its value on trip i; or nil.
func (fu *fuser) elementWrite(loop *ir.Instr, k int) *ir.Instr {
	body, start := loop.Body(), loop.Starts()[k]
	carry, write := body.Carried()[k], body.Yield[k].Def
	if carry.Type.Rank != 1 || write == nil || write.Parent != body || len(write.Args) != 3 ||
		write.Args[0] != carry || write.Args[1] != body.Counter() || len(fu.uses[carry]) != 1 || len(fu.uses[body.Yield[k]]) != 1 {
		return nil
	}
	if write.Op == ir.OpSet && write.InRange || (write.Op == ir.OpAccum || write.Op == ir.OpPut) && start.IsZero() {
		return write
	}
	return nil
}

// onlyRead finds the one use of array, if a later loop reads there an element that producer wrote.
func (fu *fuser) onlyRead(producer *ir.Instr, array *ir.Value) (read, consumer *ir.Instr) {
	if len(fu.uses[array]) != 1 {
		return nil, nil
	}
	read = fu.uses[array][0]
	if read == nil || read.Op != ir.OpPeek && (read.Op != ir.OpGet || !read.InRange) {
		return nil, nil
	}
	consumer = read.Parent.Parent
	if consumer == nil || consumer.Op != ir.OpFor || consumer.Parent != producer.Parent || read.Args[1] != consumer.Body().Counter() {
		return nil, nil
	}
	if sameValue(producer.Args[0], consumer.Args[0]) && sameValue(producer.Args[1], consumer.Args[1]) {
		return read, consumer
	}
	n := knownLength(producer.Starts()[slices.Index(producer.Results, array)])
	if read.Op == ir.OpGet && isInt(producer.Args[0], 0) && n != nil && sameValue(n, producer.Args[1]) {
		return read, consumer
	}
	return nil, nil
}

// recipeOf lists the instructions of body that compute v from the counter alone,
// and the outer arrays that they read.
func recipeOf(v *ir.Value, body *ir.Block) (recipe []*ir.Instr, inputs []*ir.Value, ok bool) {
	if sizeOf(body, maxMovedSize) > maxMovedSize {
		return nil, nil, false
	}
	needed := map[*ir.Value]bool{v: true}
	need := func(values []*ir.Value) {
		for _, v := range values {
			if !needed[v] && v.Type.IsArray() && !v.IsConst() && !body.Encloses(v.Block()) {
				inputs = append(inputs, v)
			}
			needed[v] = true
		}
	}
	isNeeded := func(v *ir.Value) bool { return needed[v] }
	for _, top := range slices.Backward(body.Instrs) {
		if !slices.ContainsFunc(top.Results, isNeeded) {
			continue
		}
		for in := range (&ir.Block{Instrs: []*ir.Instr{top}}).All() {
			repeatable := in.Op.IsScalar() || in.Op == ir.OpGet || in.Op == ir.OpPeek || in.Op == ir.OpLen || in.Op == ir.OpIf || in.Op == ir.OpFor
			if !repeatable {
				return nil, nil, false
			}
			need(in.Args)
			for _, inner := range in.Blocks {
				need(inner.Yield)
			}
		}
		recipe = append(recipe, top)
	}
	slices.Reverse(recipe)
	return recipe, inputs, !slices.ContainsFunc(body.Carried(), isNeeded)
}

// worthMoving reports whether the recipe is cheaper than a write and a read, or
// is all that its loop does.
func worthMoving(recipe []*ir.Instr, producer *ir.Instr) bool {
	costly := func(in *ir.Instr) bool {
		return !isCheap(in) && in.Op != ir.OpGet && in.Op != ir.OpPeek && in.Op != ir.OpCopy
	}
	if len(recipe) <= maxRepeatedSize && !slices.ContainsFunc(recipe, costly) {
		return true
	}
	for in := range producer.Body().All() {
		if in.HasEffect() || in.Callee != nil {
			return false
		}
	}
	return producer.Carries() == 1
}

// isWritten reports whether array, or a matrix it is a row of, may be written
// between the start of first and the end of last.
func (fu *fuser) isWritten(array *ir.Value, first, last *ir.Instr) bool {
	if len(fu.uses[array]) > maxSurveyedUses {
		return true
	}
	for _, use := range fu.uses[array] {
		reads := use == nil || use.Op == ir.OpGet || use.Op == ir.OpPeek || use.Op == ir.OpLen || use.Op == ir.OpSameShape
		if !reads && fu.end[use] >= fu.start[first] && fu.start[use] <= fu.end[last] {
			return true
		}
	}
	def := array.Def
	return def != nil && (def.Op == ir.OpGet || def.Op == ir.OpPeek || def.Op == ir.OpSparse) && fu.isWritten(def.Args[0], first, last)
}
