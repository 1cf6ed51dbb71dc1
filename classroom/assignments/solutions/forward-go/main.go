// Command forward-go is a solution of assignment 1 in Go.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	file, err := ir.ReadJSON(&ir.Source{Name: "input.json", Text: string(text)})
	if err != nil {
		return err
	}
	// Each function is changed in place. A built-in, such as powi, counts as one operation.
	for _, f := range ir.Reachable(file.Main) {
		if f.Builtin {
			continue
		}
		if err := (tangents{}).block(f.Body); err != nil {
			return err
		}
		f.Return(f.Body.Yield...)
	}
	if err := ir.Verify(file.Main); err != nil {
		return err
	}
	file.Signature = "" // it described the old parameters
	if text, err = file.JSON(); err != nil {
		return err
	}
	_, err = os.Stdout.Write(text)
	return err
}

// tangents has the tangent of each float that is not a constant.
type tangents map[*ir.Value]*ir.Value

func constant(x float64) *ir.Value { return ir.FloatConst(ir.F64, x) }

func floats(values []*ir.Value) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(values), func(v *ir.Value) bool { return !v.Type.HasFloats() })
}

// of lists the tangents of the floats among values.
func (t tangents) of(values []*ir.Value) (list []*ir.Value) {
	for _, v := range floats(values) {
		if v.IsConst() {
			list = append(list, constant(0))
		} else {
			list = append(list, t[v])
		}
	}
	return list
}

func (t tangents) block(block *ir.Block) error {
	for _, param := range floats(block.Params) {
		t[param] = block.AddParam(param.Type, "d"+param.Name)
	}
	b, instrs := &ir.Builder{Block: block, Role: ir.Tangent}, block.Instrs
	block.Instrs = nil
	for _, in := range instrs {
		b.Keep(in)
		var err error
		if len(in.Blocks) > 0 || in.Op == ir.OpCall && !in.Callee.Builtin {
			err = t.control(in)
		} else if len(floats(in.Results)) > 0 {
			t[in.Result()], err = operation(b, in, t.of(in.Args))
		}
		if err != nil {
			return err
		}
	}
	block.Yield = append(block.Yield, t.of(block.Yield)...)
	return nil
}

// control passes the tangents on beside the values.
func (t tangents) control(in *ir.Instr) error {
	in.Args = append(in.Args, t.of(in.Args)...)
	for _, block := range in.Blocks {
		if err := t.block(block); err != nil {
			return err
		}
	}
	before := len(in.Results)
	for _, result := range floats(in.Results) {
		t[result] = in.AddResult(result.Type)
	}
	if in.Op == ir.OpLoop { // its count of trips, and its body's "again?", stay last
		toEnd := func(list []*ir.Value) []*ir.Value {
			return slices.Concat(list[:before-1], list[before:], list[before-1:before])
		}
		in.Results, in.Body().Yield = toEnd(in.Results), toEnd(in.Body().Yield)
	}
	return nil
}

// operation emits the tangent of the result of in, given the tangents d of its float operands.
func operation(b *ir.Builder, in *ir.Instr, d []*ir.Value) (*ir.Value, error) {
	x, y, z := in.Args[0], in.Last(), in.Result()
	mul := func(u, v *ir.Value) *ir.Value { return b.Binary(ir.OpMul, u, v) }
	switch in.Op {
	case ir.OpCast: // of an integer
		return constant(0), nil
	case ir.OpCopy, ir.OpNeg:
		return b.Unary(in.Op, d[0]), nil
	case ir.OpAdd, ir.OpSub:
		return b.Binary(in.Op, d[0], d[1]), nil
	case ir.OpMul:
		return b.Binary(ir.OpAdd, mul(d[0], y), mul(x, d[1])), nil
	case ir.OpDiv:
		return b.Binary(ir.OpDiv, b.Binary(ir.OpSub, d[0], mul(z, d[1])), y), nil
	case ir.OpCall: // powi
		lower := b.Call(in.Callee, x, b.Binary(ir.OpSub, y, ir.Index(1))).Result()
		return mul(mul(b.Value(ir.OpCast, x.Type, y), lower), d[0]), nil
	case ir.OpMath:
		if slope := slopeOf(b, in.Math, x, z); slope != nil {
			return mul(slope, d[0]), nil
		}
	}
	return nil, fmt.Errorf("%s has no tangent here", in.Op)
}

// slopeOf is the derivative of z = m(x), or nil.
func slopeOf(b *ir.Builder, m ir.Math, x, z *ir.Value) *ir.Value {
	switch m {
	case ir.Sin:
		return b.Math(ir.Cos, x)
	case ir.Cos:
		return b.Unary(ir.OpNeg, b.Math(ir.Sin, x))
	case ir.Exp:
		return z
	case ir.Log:
		return b.Binary(ir.OpDiv, constant(1), x)
	case ir.Sqrt:
		return b.Binary(ir.OpDiv, constant(0.5), z)
	case ir.Tanh:
		return b.Binary(ir.OpSub, constant(1), b.Binary(ir.OpMul, z, z))
	}
	return nil
}
