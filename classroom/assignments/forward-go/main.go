// Command forward-go is the starter of assignment 1 in Go. See forward.md.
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

// control adds tangents to an if, a loop or a call.
func (t tangents) control(in *ir.Instr) error {
	return fmt.Errorf("not written yet, parts 2 to 4: %s", in.Op)
}

// operation emits the tangent of the result of in, given the tangents d of its float operands.
func operation(b *ir.Builder, in *ir.Instr, d []*ir.Value) (*ir.Value, error) {
	if in.Op == ir.OpAdd {
		return b.Binary(ir.OpAdd, d[0], d[1]), nil
	}
	// For sin and its kin, in.Op is ir.OpMath and in.Math says which. For powi, it is ir.OpCall.
	return nil, fmt.Errorf("not written yet, part 1: the tangent of %s", in.Op)
}
