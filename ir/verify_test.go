package ir_test

import (
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

// A sketch builds fn(x: f64, c: bool) with a tape t, or a half that takes t.
type sketch struct {
	*ir.Builder
	f       *ir.Func
	x, c, t *ir.Value
}

func newSketch(name string, half bool) sketch {
	f := ir.NewFunc(name, ir.Span{})
	s := sketch{Builder: &ir.Builder{Block: f.Body}, f: f}
	s.x, s.c = f.Body.AddParam(ir.F64.Type(), "x"), f.Body.AddParam(ir.Bool.Type(), "c")
	if half {
		s.t = f.Body.AddParam(ir.Tape.Type(), "t")
	} else {
		s.t = s.Value(ir.OpTape, ir.Tape.Type())
	}
	return s
}

func (s sketch) push(slot *ir.Slot) { s.Emit(ir.OpPush, []*ir.Value{s.t, s.x}).Slot = slot }
func (s sketch) pop(slot *ir.Slot)  { s.Value(ir.OpPop, s.x.Type, s.t).Def.Slot = slot }
func (s sketch) call(half sketch)   { s.Call(half.f, s.x, s.c, s.t) }

func (s sketch) arm(body func(sketch)) func(*ir.Builder) []*ir.Value {
	return func(b *ir.Builder) []*ir.Value {
		if s.Builder = b; body != nil {
			body(s)
		}
		return nil
	}
}

func (s sketch) branch(then, otherwise func(sketch)) *ir.Instr {
	return s.If(s.c, s.arm(then), s.arm(otherwise))
}

func (s sketch) loop(body func(sketch)) {
	s.For(ir.Index(0), ir.Index(3), nil, func(b *ir.Builder, _ *ir.Value, _ []*ir.Value) []*ir.Value { return s.arm(body)(b) })
}

func TestVerify(t *testing.T) {
	one, two := &ir.Slot{Number: 1}, &ir.Slot{Number: 2}
	push, pop := func(s sketch) { s.push(one) }, func(s sketch) { s.pop(one) }
	recursion := func(s sketch, popsFirst bool) {
		forward, reverse := newSketch("forward", true), newSketch("reverse", true)
		forward.branch(func(s sketch) { s.call(forward); s.push(one) }, nil)
		reverse.branch(func(s sketch) {
			if popsFirst {
				s.pop(one)
				s.call(reverse)
			} else {
				s.call(reverse)
				s.pop(one)
			}
		}, nil)
		s.call(forward)
		s.call(reverse)
	}
	recall := func(s sketch, twin int) {
		var k *ir.Value
		first := s.branch(func(s sketch) { k = s.Unary(ir.OpNeg, s.x) }, nil)
		second := s.branch(func(s sketch) { s.Value(ir.OpRecall, k.Type).Def.Recalled = k }, nil)
		second.Blocks[0].Twin = first.Blocks[twin]
	}
	for _, test := range []struct {
		name, want string
		build      func(s sketch)
	}{
		{"mirrored", "", func(s sketch) {
			s.push(two)
			s.loop(func(s sketch) { s.branch(push, nil) })
			s.branch(nil, nil)
			s.loop(func(s sketch) { s.branch(pop, nil) })
			s.pop(two)
		}},
		{"use out of scope", "k is out of scope", func(s sketch) {
			var k *ir.Value
			s.branch(func(s sketch) { k = s.Unary(ir.OpNeg, s.x); k.Name = "k" }, nil)
			s.f.Return(k)
		}},
		{"use before definition", "out of scope", func(s sketch) { v := s.Unary(ir.OpNeg, s.x); v.Def.Args[0] = v }},
		{"recall from the twin", "", func(s sketch) { recall(s, 0) }},
		{"recall from elsewhere", "twin", func(s sketch) { recall(s, 1) }},
		{"mixed types", "cannot take", func(s sketch) { s.Binary(ir.OpAdd, s.x, ir.Index(1)) }},
		{"length of a sparse array", "cannot take", func(s sketch) { s.Len(ir.Zero(s.x.Type.Array().Tangent())) }},
		{"wrong arguments", "it passes (f64) where (f64, bool) is needed", func(s sketch) { s.Call(s.f, s.x) }},
		{"stale parent", "parent", func(s sketch) { s.Unary(ir.OpNeg, s.x).Def.Parent = nil }},
		{"pop without its push", "this pop has no push", pop},
		{"push without its pop", "this push has no pop", push},
		{"swapped pops", "another slot", func(s sketch) { s.push(one); s.push(two); s.pop(one); s.pop(two) }},
		{"pop of another type", "wants bool, but the top of the tape is the f64", func(s sketch) { s.push(one); s.x = s.c; s.pop(one) }},
		{"pop in the other arm", "this push has no pop when the `then` arm runs", func(s sketch) { s.branch(push, nil); s.branch(nil, pop) }},
		{"pop outside the branch", "this pop has no push when the `else` arm runs", func(s sketch) { s.branch(push, nil); s.pop(one) }},
		{"pop outside the loop", "is on every trip of `for`", func(s sketch) { s.loop(push); s.pop(one) }},
		{"a rule's frame", "", func(s sketch) { s.pop(&ir.Slot{InFrame: true}) }},
		{"recursion", "", func(s sketch) { recursion(s, true) }},
		{"recursion in the wrong order", "does not mirror", func(s sketch) { recursion(s, false) }},
		{"two tapes interleaved", "", func(s sketch) {
			other := s
			other.t = s.Value(ir.OpTape, ir.Tape.Type())
			s.loop(push)
			s.loop(func(s sketch) { s.pop(one); s.t = other.t; s.push(two) })
			other.loop(func(s sketch) { s.pop(two) })
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newSketch("f", false)
			test.build(s)
			err := ir.Verify(s.f)
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
