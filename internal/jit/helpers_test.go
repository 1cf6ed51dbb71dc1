package jit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/adrepl/adrepl/internal/jit/native"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

type values = []*ir.Value

var (
	f64, f32, i64, boolean = ir.F64.Type(), ir.F32.Type(), ir.I64.Type(), ir.Bool.Type()
	vector                 = f64.Array()
	matrix                 = vector.Array()
	source                 = &ir.Source{Name: "test"}
)

func number(x float64) *ir.Value { return ir.FloatConst(ir.F64, x) }

func dataOf(constant *ir.Value) ir.Data { return ir.Data{Type: constant.Type, Bits: constant.Bits} }

func floats(xs ...float64) ir.Data {
	data := ir.Data{Type: vector}
	for _, x := range xs {
		data.Words = append(data.Words, math.Float64bits(x))
	}
	return data
}

func build(body func(b *ir.Builder, params values) values, params ...ir.Type) *ir.Func {
	f := ir.NewFunc("f", ir.Span{})
	for _, t := range params {
		f.Body.AddParam(t, "")
	}
	f.Return(body(&ir.Builder{Block: f.Body}, f.Params())...)
	return f
}

// giveSpans tells the instructions apart, so that errors show where they arose.
func giveSpans(root *ir.Func) {
	n := 0
	for _, f := range ir.Reachable(root) {
		for in := range f.Body.All() {
			n++
			in.Span = ir.Span{Source: source, End: n}
		}
	}
}

// A duel runs functions on both engines.
type duel struct {
	interpreter              interp.Machine
	compiler, portable, wide Engine
	env                      interp.Env
	// anyZero lets zeros differ in sign, which in a sparse array may depend on its form.
	anyZero bool
}

func newDuel(t *testing.T) *duel {
	d := &duel{portable: Engine{Portable: true}, wide: Engine{width: native.WideEverywhere}}
	t.Cleanup(d.interpreter.Close)
	t.Cleanup(d.compiler.Close)
	t.Cleanup(d.portable.Close)
	t.Cleanup(d.wide.Close)
	return d
}

// run gives what f gave, if the engines agree on that and the compiled code leaks nothing.
func (d *duel) run(f *ir.Func, args ...ir.Data) (result interp.Result, failure, disagreement error) {
	giveSpans(f)
	if err := ir.Verify(f); err != nil {
		return result, nil, err
	}
	want, wantErr := d.interpreter.Run(context.Background(), f, args, d.env)
	if result, failure, disagreement = d.compare(&d.portable, f, args, want, wantErr); disagreement != nil || !native.Available() {
		return result, failure, disagreement
	}
	if result, failure, disagreement = d.compare(&d.compiler, f, args, want, wantErr); disagreement != nil {
		return result, failure, fmt.Errorf("with kernels, %w", disagreement)
	}
	if x64.HasWide() {
		if _, _, disagreement = d.compare(&d.wide, f, args, want, wantErr); disagreement != nil {
			disagreement = fmt.Errorf("with AVX-512, %w", disagreement)
		}
	}
	return result, failure, disagreement
}

func (d *duel) compare(e *Engine, f *ir.Func, args []ir.Data, want interp.Result, wantErr error) (result interp.Result, failure, disagreement error) {
	leaks := 0
	got, gotErr := e.run(context.Background(), f, args, d.env, func() { leaks = e.heap.Live() })
	if describe(gotErr) != describe(wantErr) {
		return got, gotErr, fmt.Errorf("compiled code gave the error %s, want %s", describe(gotErr), describe(wantErr))
	}
	if leaks != 0 {
		return got, gotErr, fmt.Errorf("%d arrays leaked", leaks)
	}
	for i, value := range want.Values {
		if !d.same(got.Values[i], value) {
			return got, gotErr, fmt.Errorf("result %d is %x, want %x", i, got.Values[i], value)
		}
	}
	if !slices.EqualFunc(got.Writes, want.Writes, func(a, b interp.Write) bool { return a.Global == b.Global && d.same(a.Value, b.Value) }) {
		return got, gotErr, fmt.Errorf("the globals are %v, want %v", got.Writes, want.Writes)
	}
	return got, gotErr, nil
}

// agree is run for a test that has no use for a disagreement.
func (d *duel) agree(t *testing.T, f *ir.Func, args ...ir.Data) ([]ir.Data, error) {
	t.Helper()
	result, failure, disagreement := d.run(f, args...)
	if disagreement != nil {
		t.Fatalf("%v in\n%s", disagreement, listing.Of(f))
	}
	return result.Values, failure
}

func describe(err error) string {
	if fault, ok := err.(*ir.Error); ok {
		return fmt.Sprintf("%q (%s) at instruction %d", fault.Message, fault.Help, fault.Span.End)
	}
	return fmt.Sprint(err)
}

func (d *duel) same(a, b ir.Data) bool {
	if !a.Type.IsArray() {
		if a.Type.HasFloats() && (math.IsNaN(a.Float()) && math.IsNaN(b.Float()) || d.anyZero && a.Float() == b.Float()) {
			return true
		}
		return a.Bits == b.Bits
	}
	for i := range min(a.Len(), b.Len()) {
		if !d.same(a.At(i), b.At(i)) {
			return false
		}
	}
	return a.Len() == b.Len()
}
