package interp_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// Programs that share, overwrite and pass arrays in every way must give what an
// evaluator gives that copies at every write, and must free every array once.
func TestGeneratedProgramsKeepValueSemantics(t *testing.T) {
	var m interp.Machine
	defer m.Close()
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			g := &generator{t: t, global: &ir.Global{Name: "g", Type: matrix}}
			f := g.function(3, nil)
			if err := ir.Verify(f); err != nil {
				t.Fatal(err)
			}
			start := rows([]float64{1, 2}, []float64{3, 4})
			var counts engine.Counts
			env := interp.Env{Global: func(*ir.Global) ir.Data { return start }}
			got, err := engine.Watch(t.Context(), &m, f, nil, env, engine.Probe{Counts: &counts})
			if err != nil || counts.Live != 0 {
				t.Fatalf("error %v, %d leaks in\n%s", err, counts.Live, listing.Of(f))
			}
			oracle := &copying{values: map[*ir.Value]tree{}, global: treeOf(start)}
			for i, want := range oracle.block(f.Body, nil) {
				if !treeOf(got.Values[i]).equal(want) {
					t.Fatalf("result %d is %v, want %v in\n%s", i, got.Values[i], want, listing.Of(f))
				}
			}
		}
	})
}

// Every plain array of a generated program has this length.
const side = 2

var arrayTypes = []ir.Type{vector, matrix, vector.Tangent(), matrix.Tangent()}

type generator struct {
	t      *rapid.T
	global *ir.Global
	serial float64
}

// A scope builds one block from the values that are in scope.
type scope struct {
	*generator
	*ir.Builder
	values []*ir.Value
}

func (g *generator) below(n int) int { return rapid.IntRange(0, n-1).Draw(g.t, "choice") }

func (g *generator) types() []ir.Type {
	return rapid.SliceOfN(rapid.SampledFrom(arrayTypes), 1, 3).Draw(g.t, "types")
}

func (g *generator) function(depth int, params []ir.Type) *ir.Func {
	f := ir.NewFunc("f", ir.Span{})
	for _, t := range params {
		f.Body.AddParam(t, "")
	}
	f.Return(scope{generator: g}.block(&ir.Builder{Block: f.Body}, depth, f.Params(), append(g.types(), g.types()...))...)
	return f
}

func (s scope) block(b *ir.Builder, depth int, params []*ir.Value, results []ir.Type) []*ir.Value {
	inner := &scope{s.generator, b, slices.Concat(s.values, params)}
	for range s.below(3 + 3*depth) {
		inner.values = append(inner.values, inner.instr(depth)...)
	}
	return inner.pickAll(results)
}

func (s *scope) pickAll(types []ir.Type) []*ir.Value {
	var picked []*ir.Value
	for _, t := range types {
		picked = append(picked, s.pick(t))
	}
	return picked
}

func (s *scope) pick(t ir.Type) *ir.Value {
	var fitting []*ir.Value
	for _, v := range slices.Backward(s.values) {
		if v.Type == t {
			fitting = append(fitting, v)
		}
	}
	switch k := s.below(len(fitting) + 1); {
	case k < len(fitting):
		return fitting[k]
	case t == i64:
		return ir.Index(s.below(side))
	case t == f64:
		s.serial++
		return ir.FloatConst(ir.F64, s.serial)
	case t.IsSparse():
		return ir.Zero(t)
	case s.below(2) == 0:
		return s.Value(ir.OpFill, t, ir.Index(side), s.pick(t.At(1)))
	}
	return s.Value(ir.OpArray, t, s.pick(t.At(1)), s.pick(t.At(1)))
}

func (s *scope) instr(depth int) []*ir.Value {
	t := arrayTypes[s.below(len(arrayTypes))]
	a := s.pick(t)
	path := s.pickAll(slices.Repeat([]ir.Type{i64}, 1+s.below(t.Rank)))
	read, write := ir.OpGet, ir.OpSet
	if t.IsSparse() {
		read, write = ir.OpPeek, []ir.Op{ir.OpPut, ir.OpAccum}[s.below(2)]
	}
	one := func(v *ir.Value) []*ir.Value { return []*ir.Value{v} }
	switch choice := s.below(10 + 5*min(depth, 1)); choice {
	case 0, 1:
		return one(s.Read(read, a, path...))
	case 2, 3:
		return one(s.Write(write, a, path, s.pick(t.At(len(path)))))
	case 4:
		return one(s.Write(ir.OpAccum, s.pick(t.Tangent()), nil, s.pick(t.Tangent())))
	case 5:
		return one(s.Unary(ir.OpCopy, a))
	case 6:
		return one(s.Value(ir.OpSparse, t.Tangent(), s.pick(t.Plain())))
	case 7:
		return one(s.Value(ir.OpFit, t.Plain(), s.pick(t.Tangent()), s.pick(t.Plain())))
	case 8:
		v := s.Value(ir.OpGlobal, matrix)
		v.Def.Global = s.global
		return one(v)
	case 9:
		s.Emit(ir.OpSetGlobal, one(s.pick(matrix))).Global = s.global
		return nil
	case 10:
		tape := s.Value(ir.OpTape, ir.Tape.Type())
		s.Emit(ir.OpStore, []*ir.Value{tape, a})
		between := s.instr(depth - 1)
		return append(slices.Clone(between), s.Value(ir.OpLoad, t, tape))
	default:
		return s.control(choice-11, depth-1)
	}
}

func (s *scope) control(choice, depth int) []*ir.Value {
	types := s.types()
	switch choice {
	case 0:
		return s.Call(s.function(depth, types), s.pickAll(types)...).Results
	case 1:
		loop := s.For(ir.Index(0), ir.Index(s.below(side+1)), s.pickAll(types), func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
			return s.block(b, depth, append(carries, i), types)
		})
		loop.Reverse = s.below(2) == 1
		return loop.Results
	}
	arm := func(b *ir.Builder) []*ir.Value { return s.block(b, depth, nil, types) }
	return s.If(s.Binary(ir.OpEq, s.pick(i64), s.pick(i64)), arm, arm).Results
}

// A tree is a number or an array, which is never changed.
type tree struct {
	x     float64
	parts map[int]tree
}

func treeOf(d ir.Data) tree {
	if !d.Type.IsArray() {
		return tree{x: d.Float()}
	}
	t := tree{parts: map[int]tree{}}
	for i := range d.Len() {
		t.parts[i] = treeOf(d.At(i))
	}
	return t
}

func (t tree) equal(u tree) bool {
	for i := range side {
		if len(t.parts)+len(u.parts) > 0 && !t.parts[i].equal(u.parts[i]) {
			return false
		}
	}
	return t.x == u.x
}

func (t tree) with(path []tree, change func(tree) tree) tree {
	if len(path) == 0 {
		return change(t)
	}
	parts, i := map[int]tree{}, int(path[0].x)
	maps.Copy(parts, t.parts)
	parts[i] = parts[i].with(path[1:], change)
	return tree{parts: parts}
}

func (t tree) plus(u tree) tree {
	t.x += u.x
	for i, part := range u.parts {
		t = t.with([]tree{{x: float64(i)}}, part.plus)
	}
	return t
}

type copying struct {
	values map[*ir.Value]tree
	global tree
	tape   []tree
}

func (c *copying) all(values []*ir.Value) []tree {
	var trees []tree
	for _, v := range values {
		switch {
		case v.IsConst() && v.Type == f64:
			trees = append(trees, tree{x: v.Float()})
		case v.IsConst():
			trees = append(trees, tree{x: float64(v.Int())})
		default:
			trees = append(trees, c.values[v])
		}
	}
	return trees
}

func (c *copying) block(b *ir.Block, args []tree) []tree {
	for i, p := range b.Params {
		c.values[p] = args[i]
	}
	for _, in := range b.Instrs {
		results := c.instr(in, c.all(in.Args))
		for i, v := range in.Results {
			c.values[v] = results[i]
		}
	}
	return c.all(b.Yield)
}

func (c *copying) instr(in *ir.Instr, args []tree) []tree {
	last := len(args) - 1
	switch in.Op {
	case ir.OpArray, ir.OpFill:
		return []tree{{parts: map[int]tree{0: args[map[ir.Op]int{ir.OpFill: 1}[in.Op]], 1: args[1]}}}
	case ir.OpGet, ir.OpPeek:
		for _, i := range args[1:] {
			args[0] = args[0].parts[int(i.x)]
		}
	case ir.OpSet, ir.OpPut:
		args[0] = args[0].with(args[1:last], func(tree) tree { return args[last] })
	case ir.OpAccum:
		args[0] = args[0].with(args[1:last], args[last].plus)
	case ir.OpEq:
		return []tree{{x: 1 - math.Abs(args[0].x-args[1].x)}}
	case ir.OpGlobal, ir.OpTape:
		return []tree{c.global}
	case ir.OpSetGlobal:
		c.global = args[0]
	case ir.OpStore:
		c.tape = append(c.tape, args[1])
	case ir.OpLoad:
		args[0], c.tape = c.tape[len(c.tape)-1], c.tape[:len(c.tape)-1]
	case ir.OpCall:
		return c.block(in.Callee.Body, args)
	case ir.OpIf:
		return c.block(in.Blocks[1-int(args[0].x)], nil)
	case ir.OpFor:
		carries := args[2:]
		for i := range int(args[1].x) {
			if in.Reverse {
				i = int(args[1].x) - 1 - i
			}
			carries = c.block(in.Body(), append([]tree{{x: float64(i)}}, carries...))
		}
		return carries
	}
	return args
}
