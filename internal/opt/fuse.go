package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// fuseLoops computes the elements of a temporary array where they are read, so
// that the array, and often the loop that built it, becomes dead:
//
//	t = for i in 0..n { set t, i, a[i] * b[i] }
//	for j in 0..n { s += t[j] }                    =>    for j in 0..n { s += a[j] * b[j] }
//
// Whatever could fail in the first loop stays there, and has passed by the time the
// second repeats it. A cheap element is computed again for each of a few readers.
func fuseLoops(f *ir.Func) (changed bool) {
	producers := arrayLoops(f)
	if len(producers) == 0 {
		return false
	}
	u := surveyArrays(f)
	for _, loop := range producers {
		for k := range loop.Results {
			changed = u.fuse(loop, k) || changed
		}
	}
	return changed
}

const (
	maxMovedSize    = 200 // of a computation that moves to its only reader
	maxRepeatedSize = 6   // of one that is done more than once
	maxReaders      = 4
)

func (u *arrayUses) fuse(producer *ir.Instr, k int) bool {
	write := u.elementWrite(producer, k)
	reads := u.uses[producer.Results[k]]
	if write == nil || len(reads) == 0 || len(reads) > maxReaders || !all(reads, func(read *ir.Instr) bool { return consumerOf(read, producer, k) != nil }) {
		return false
	}
	if producer.Carries() > 1 && !looksCheap(write.Last(), producer.Body(), maxRepeatedSize) {
		return false // which spares a long search, once for each of many carries
	}
	last := consumerOf(reads[len(reads)-1], producer, k)
	recipe, inputs, ok := recipeOf(write.Last(), producer.Body())
	if !ok || !isCheapRecipe(recipe) && (len(reads) > 1 || !doesNothingElse(producer)) ||
		slices.ContainsFunc(inputs, func(a *ir.Value) bool { return u.isWritten(a, producer, last) }) {
		return false
	}
	for _, read := range reads {
		b, c := ir.BuilderAt(&ir.Block{}, read), ir.NewCopier()
		c.Values[producer.Body().Counter()] = read.Args[1]
		becomeCopy(read, repeat(b, c, recipe, write))
		insertBefore(read, b.Block.Instrs...)
	}
	return true
}

// repeat copies the recipe of an element, and gives what write leaves in an array of zeros.
func repeat(b *ir.Builder, c *ir.Copier, recipe []*ir.Instr, write *ir.Instr) *ir.Value {
	for _, in := range recipe {
		copied := c.Instr(b, in)
		copied.InRange = copied.InRange || copied.Op == ir.OpGet
	}
	element := c.Value(write.Last())
	if write.Op == ir.OpAccum {
		return b.Binary(ir.OpAdd, ir.Zero(element.Type), element)
	}
	return element
}

// elementWrite is the write by which a loop gives element i of carry k, and no
// other, its value on trip i; or nil.
func (u *arrayUses) elementWrite(loop *ir.Instr, k int) *ir.Instr {
	body, start := loop.Body(), loop.Starts()[k]
	carry, write := body.Carried()[k], body.Yield[k].Def
	if carry.Type.Rank != 1 || write == nil || write.Parent != body || len(write.Args) != 3 ||
		write.Args[0] != carry || write.Args[1] != body.Counter() || len(u.uses[carry]) != 1 || len(u.uses[body.Yield[k]]) != 1 {
		return nil
	}
	if write.Op == ir.OpSet && write.InRange || (write.Op == ir.OpAccum || write.Op == ir.OpPut) && start.IsZero() {
		return write
	}
	return nil
}

// covers reports whether a loop has a trip for each element of its carry k.
func covers(loop *ir.Instr, k int) bool {
	n := knownLength(loop.Starts()[k])
	return isInt(loop.Lo(), 0) && n != nil && sameValue(n, loop.Hi())
}

func sameRange(a, b *ir.Instr) bool { return sameValue(a.Lo(), b.Lo()) && sameValue(a.Hi(), b.Hi()) }

// consumerOf is the later loop, beside producer, in which read takes an element that producer
// wrote to its carry k; or nil.
func consumerOf(read, producer *ir.Instr, k int) *ir.Instr {
	if read == nil || read.Op != ir.OpPeek && (read.Op != ir.OpGet || !read.InRange) {
		return nil
	}
	consumer := read.Parent.Parent
	for consumer != nil && consumer.Op == ir.OpIf {
		consumer = consumer.Parent.Parent
	}
	if consumer == nil || consumer.Op != ir.OpFor || consumer.Parent != producer.Parent {
		return nil
	}
	if read.Args[1] == consumer.Body().Counter() && sameRange(producer, consumer) {
		return consumer
	}
	if base, _ := loops.Offset(read.Args[1]); base == consumer.Body().Counter() && read.Op == ir.OpGet && covers(producer, k) {
		return consumer
	}
	return nil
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

// isCheapRecipe reports whether computing an element costs about as much as a write and a read.
func isCheapRecipe(recipe []*ir.Instr) bool {
	recipe = slices.DeleteFunc(slices.Clone(recipe), func(in *ir.Instr) bool { return in.Op == ir.OpCopy })
	return len(recipe) <= maxRepeatedSize && all(recipe, func(in *ir.Instr) bool { return isCheap(in) || own.IsRead(in) })
}

// looksCheap reports whether no chain of more than depth steps within body, or of costly ones, leads to v.
func looksCheap(v *ir.Value, body *ir.Block, depth int) bool {
	in := v.Def
	if in == nil || in.Parent != body || in.Op == ir.OpCopy {
		return true
	}
	return depth > 0 && (isCheap(in) || own.IsRead(in)) && all(in.Args, func(arg *ir.Value) bool { return looksCheap(arg, body, depth-1) })
}

func doesNothingElse(producer *ir.Instr) bool {
	for in := range producer.Body().All() {
		if in.HasEffect() || in.Callee != nil {
			return false
		}
	}
	return producer.Carries() == 1
}

// isWritten reports whether array, or a matrix it is a row of, may be written
// between the start of first and the end of last.
func (u *arrayUses) isWritten(array *ir.Value, first, last *ir.Instr) bool {
	if len(u.uses[array]) > maxSurveyedUses {
		return true
	}
	for _, use := range u.uses[array] {
		reads := use == nil || own.IsRead(use) || use.Op == ir.OpLen || use.Op == ir.OpSameShape || use.Op == ir.OpCopy && !use.Result().IsArray() ||
			use.Op == ir.OpStore || use.Op == ir.OpFit && use.Args[0] != array
		if !reads && u.end[use] >= u.start[first] && u.start[use] <= u.end[last] {
			return true
		}
	}
	def := array.Def
	return def != nil && (own.IsRead(def) || def.Op == ir.OpSparse) && u.isWritten(def.Args[0], first, last)
}
