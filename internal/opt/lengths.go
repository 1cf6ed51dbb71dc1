package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// lengths maps a plain array to where its length comes from: an i64, or an earlier
// array whose length is not known. An array that is missing is its own source.
type lengths map[*ir.Value]*ir.Value

func (l lengths) source(array *ir.Value) *ir.Value {
	if source := l[array]; source != nil {
		return source
	} else if array.IsConst() {
		return ir.Index(0)
	}
	return array
}

// identity is the same for a length however it was reached.
func (l lengths) identity(array *ir.Value) *ir.Value {
	source := l.source(array)
	if definedBy(source, ir.OpLen) != nil && l[source] != nil {
		return l[source]
	}
	return source
}

// maxLengthSweeps bounds the search for the carries that change length.
const maxLengthSweeps = 6

// lengthsOf first hopes that no loop changes the length of what it carries, and
// starts again without each hope that proves false.
func lengthsOf(f *ir.Func) lengths {
	t := lengthTracer{resized: map[*ir.Value]bool{}, slots: map[*ir.Value]*slot{}}
	for _, s := range slotsOf(f) {
		if len(s.stores) == 1 && isPlain(s.stored(s.stores[0])) {
			for _, load := range s.loads {
				t.slots[s.loaded(load)] = s
			}
		}
	}
	for sweep := 1; ; sweep++ {
		t.lengths, t.widths, t.hopeful, t.failed = lengths{}, lengths{}, sweep < maxLengthSweeps, false
		if t.block(f.Body); !t.failed {
			return t.lengths
		}
	}
}

type lengthTracer struct {
	lengths
	widths          lengths        // of the rows of matrices: see widths.go
	asserted        [][2]*ir.Value // lengths that are equal here
	resized         map[*ir.Value]bool
	slots           map[*ir.Value]*slot // that loaded arrays come from
	hopeful, failed bool
}

func isPlain(v *ir.Value) bool { return v.Type.IsArray() && !v.Type.IsSparse() }

func (t *lengthTracer) block(b *ir.Block) {
	var checked []*ir.Value
	defer func(outer int) { t.asserted = t.asserted[:outer] }(len(t.asserted))
	for _, in := range b.Instrs {
		switch in.Op {
		case ir.OpLen:
			t.lengths[in.Result()] = t.identity(in.Args[0])
		case ir.OpArray, ir.OpFill:
			t.lengths[in.Result()] = knownLength(in.Result())
		case ir.OpSet, ir.OpCopy:
			if isPlain(in.Result()) {
				t.lengths[in.Result()] = t.source(in.Args[0])
			}
		case ir.OpFit:
			t.lengths[in.Result()], t.widths[in.Result()] = t.source(in.Args[1]), t.widths[in.Args[1]]
		case ir.OpAssert:
			if equal := definedBy(in.Args[0], ir.OpEq); equal != nil && equal.Args[0].Type == ir.I64.Type() {
				t.asserted = append(t.asserted, [2]*ir.Value{t.canonical(equal.Args[0]), t.canonical(equal.Args[1])})
			}
		case ir.OpMatMul:
			if isPlain(in.Result()) {
				t.lengths[in.Result()], t.widths[in.Result()] = in.Args[2], in.Args[4]
			}
		case ir.OpGet:
			if width := t.widths[in.Args[0]]; width != nil && len(in.Path()) == 1 {
				t.lengths[in.Result()] = width
			}
		case ir.OpLoad:
			for _, v := range in.Results {
				if s := t.slots[v]; s != nil {
					t.load(v, s)
				}
			}
		case ir.OpIf:
			t.branch(in)
		case ir.OpLoop:
			t.loop(in)
		case ir.OpFor:
			t.loop(in)
			t.rowsMade(in)
			checked = append(checked, t.rowsChecked(in)...)
		}
	}
	for _, matrix := range checked {
		delete(t.widths, matrix)
	}
}

// load gives an array from a tape what was known of it, as far as that is still in scope.
func (t *lengthTracer) load(v *ir.Value, s *slot) {
	stored := s.stored(s.stores[0])
	if length := t.source(stored); s.lasts(length) {
		t.lengths[v] = length
	}
	if width := t.widths[stored]; width != nil && s.lasts(width) {
		t.widths[v] = width
	}
}

func (t *lengthTracer) branch(in *ir.Instr) {
	t.block(in.Blocks[0])
	t.block(in.Blocks[1])
	for k, v := range in.Results {
		if x, y := in.Blocks[0].Yield[k], in.Blocks[1].Yield[k]; isPlain(v) && sameValue(t.identity(x), t.identity(y)) {
			t.lengths[v] = t.identity(x)
		}
	}
}

func (t *lengthTracer) loop(in *ir.Instr) {
	body := in.Body()
	for k, param := range body.Carried() {
		if isPlain(param) && t.hopeful && !t.resized[param] {
			t.lengths[param] = t.source(in.Starts()[k])
			t.lengths[in.Results[k]] = t.lengths[param]
		}
	}
	t.block(body)
	for k, param := range body.Carried() {
		if t.lengths[param] != nil && !sameValue(t.identity(param), t.identity(body.Yield[k])) {
			t.resized[param], t.failed = true, true
		}
	}
}

// traceLengths asks each array's length of the first array that had it, and asks
// as soon as that array exists, so that no question keeps it alive:
//
//	b = set a, i, v; n = len b    =>    n = len a; b = set a, i, v
//
// A small array that is there only to give a fit its shape is not kept either.
func traceLengths(f *ir.Func) (changed bool) {
	l := lengthsOf(f)
	asked := map[*ir.Value]*ir.Instr{}
	// Going backwards, an instruction is seen before the lengths that it uses are replaced.
	for _, in := range slices.Backward(slices.Collect(f.Body.All())) {
		if in.Op == ir.OpFit && isFlat(in.Last()) && knownLength(in.Last()) == nil {
			if n := l.source(in.Last()); n.IsConst() && n.Bits <= maxSmallArray {
				b := ir.BuilderAt(&ir.Block{}, in)
				in.Args[1], changed = b.Value(ir.OpFill, in.Result().Type, n, ir.Zero(in.Result().Type.At(1))), true
				insertBefore(in, b.Block.Instrs...)
			}
		}
		if in.Op == ir.OpFill && !in.HasEffect() && !in.Args[0].IsConst() {
			in.InRange = true // its length may cease to look like one
		}
		if in.Op != ir.OpLen || l.source(in.Args[0]) == in.Args[0] {
			continue
		}
		n := l.source(in.Args[0])
		if isPlain(n) {
			if asked[n] == nil {
				asked[n] = ir.BuilderAt(&ir.Block{}, in).Len(n).Def
			}
			n = asked[n].Result()
		}
		becomeCopy(in, n)
		changed = true
	}
	if len(asked) > 0 {
		placeAfterDefinitions(f.Body, asked)
	}
	return changed
}

func placeAfterDefinitions(b *ir.Block, after map[*ir.Value]*ir.Instr) {
	instrs := b.Instrs
	b.Instrs = make([]*ir.Instr, 0, len(instrs))
	follow := func(values []*ir.Value) {
		for _, v := range values {
			if in := after[v]; in != nil {
				in.Parent, b.Instrs = b, append(b.Instrs, in)
			}
		}
	}
	follow(b.Params)
	for _, in := range instrs {
		for _, inner := range in.Blocks {
			placeAfterDefinitions(inner, after)
		}
		b.Instrs = append(b.Instrs, in)
		follow(in.Results)
	}
}
