package ir_test

import (
	"context"
	"fmt"
	"log"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// Compile a source text, take a gradient, rewrite its code with a pass of our own, verify it and run it.
func Example() {
	ctx, workspace := context.Background(), lang.NewWorkspace()
	check(workspace.Define(ctx, "f.ad", "fn f(x: f64) -> f64 { if x > 0.0 { x * x * x / 4.0 } else { x } }"))
	gradient, err := workspace.Lower(ctx, "grad(f)")
	check(err)
	expanded, err := ad.Expand(ctx, gradient.Func, ad.Options{})
	check(err)

	// A finished function never changes, so edit a copy: here, of the generated code that the gradient calls.
	code := expanded.Callees()[0].Clone()
	for in := range code.Body.All() {
		if in.Op == ir.OpDiv && in.Args[1].IsConst() {
			fmt.Println("a division by", in.Args[1].Float(), "becomes a multiplication")
			in.Op, in.Args[1] = ir.OpMul, ir.FloatConst(ir.F64, 1/in.Args[1].Float())
		}
	}
	check(ir.Verify(code))

	var machine interp.Machine
	defer machine.Close()
	x := ir.Data{Type: ir.F64.Type(), Bits: ir.F64.FloatBits(2)}
	result, err := machine.Run(ctx, code, []ir.Data{x}, interp.Env{})
	check(err)
	fmt.Println(result.Values[0].Float())
	// Output:
	// a division by 4 becomes a multiplication
	// 3
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
