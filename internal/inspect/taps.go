package inspect

// To learn the adjoint of a value, we pass it through a tap: the identity, with a
// rule that hands the adjoint to the host. So the numbers that :explain and :graph
// show come from the compiler's own derivative, in either mode.

import (
	"github.com/adrepl/adrepl/ir"
)

const (
	// askHost takes the number of a site, and gives that of the tap that its value now is, or -1.
	askHost = "which_tap"
	// tellHost takes the number of a tap, and its derivative.
	tellHost = "tapped_derivative"
)

// A site is where a value is made, or where the write `in` stores it.
type site struct {
	value *ir.Value
	in    *ir.Instr
}

// A moment is one of the times that a run comes by a site, from 0.
type moment struct {
	site
	run int
}

// runs counts how often a run has come by each site.
type runs map[site]int

func (r runs) next(at site) moment {
	r[at]++
	return moment{at, r[at] - 1}
}

// A Derivative is the adjoint or the tangent of a value. It is zero if the
// result does not use the value, or the value does not vary.
type Derivative struct {
	Value
	Known bool
}

// tapDerivatives runs the derivative of root, and fills in what is wanted. It gives that derivative's results.
func (c *Call) tapDerivatives(root *ir.Func, opaque func(*ir.Func) bool, total runs, wanted map[moment]*Derivative) ([]ir.Data, error) {
	t := &tapper{wanted: map[site]bool{}, funcs: map[ir.Type]*ir.Func{}}
	for at := range wanted {
		t.wanted[at.site] = at.value.Type.HasFloats() && at.value.Type.Sparse == 0
	}
	var taps []*Derivative
	tools, sofar := c.withStack(), runs{}
	tools.Env.Host = func(in *ir.Instr, args []ir.Data) ([]ir.Data, error) {
		switch in.Host.Name {
		case askHost:
			at, index := sofar.next(t.sites[args[0].Bits]), -1
			at.run %= max(1, total[at.site]) // a NaN makes a derivative run again
			if wanted[at] != nil {
				index, taps = len(taps), append(taps, wanted[at])
			}
			return []ir.Data{{Type: args[0].Type, Bits: uint64(index)}}, nil
		case tellHost:
			*taps[args[0].Bits] = Derivative{c.excerpt(args[1]), true}
			return nil, nil
		}
		return c.Env.Host(in, args)
	}
	tapped := rewritten(root, opaque, func(to, from *ir.Block) { t.block(ir.NewCopier(), to, from) })
	return tools.evaluate(point{tapped, c.wrt, c.args}.derivative(c.op, true), c.operands())
}

type tapper struct {
	wanted map[site]bool
	sites  []site
	funcs  map[ir.Type]*ir.Func
}

// block copies from, with a tap at each site that is wanted.
func (t *tapper) block(c *ir.Copier, to, from *ir.Block) {
	b := &ir.Builder{Block: to}
	tapAll := func(values []*ir.Value) {
		for _, v := range values {
			c.Values[v] = t.tap(b, site{value: v}, c.Value(v))
		}
	}
	c.Params(to, from.Params)
	tapAll(from.Params)
	for _, in := range from.Instrs {
		var stored *ir.Value
		if b.Span = in.Span; isWrite(in) {
			stored = t.tap(b, site{in.Last(), in}, c.Value(in.Last()))
		}
		out := c.Head(b, in)
		if stored != nil {
			out.Args[len(out.Args)-1] = stored
		}
		for _, inner := range in.Blocks {
			t.block(c, out.AddBlock(), inner)
		}
		tapAll(in.Results)
	}
	to.Yield = c.List(from.Yield)
}

func isWrite(in *ir.Instr) bool { return in.Op == ir.OpSet || in.Op == ir.OpAppend }

// tap appends: n = ask(site); if n >= 0 { tap(n, v) } else { v }.
func (t *tapper) tap(b *ir.Builder, at site, v *ir.Value) *ir.Value {
	if !t.wanted[at] {
		return v
	}
	if t.funcs[v.Type] == nil {
		t.funcs[v.Type] = tapFunc(v.Type)
	}
	index := callHost(b, askHost, []*ir.Value{ir.Index(len(t.sites))}, ir.I64.Type()).Result()
	t.sites = append(t.sites, at)
	return b.If(b.Binary(ir.OpGe, index, ir.Index(0)),
		func(b *ir.Builder) []*ir.Value { return b.Call(t.funcs[v.Type], index, v).Results },
		func(*ir.Builder) []*ir.Value { return []*ir.Value{v} }).Result()
}

func tapFunc(t ir.Type) *ir.Func {
	// Each takes the number of the tap and the value, and a rule the derivative too. Its last parameters are its results.
	identity := func(name string, params, results int) *ir.Func {
		f := ir.NewFunc(name, ir.Span{})
		index := f.Body.AddParam(ir.I64.Type(), "tap")
		for range params {
			f.Body.AddParam(t, "")
		}
		if params == 2 {
			callHost(&ir.Builder{Block: f.Body}, tellHost, []*ir.Value{index, f.Params()[2]})
		}
		f.Return(f.Params()[1+params-results:]...)
		return f
	}
	f := identity("tap", 1, 1)
	rules := &ir.Rules{Wrt: []bool{false, true}, Blind: make([]*ir.Error, 2), JVP: identity("tap_jvp", 2, 2), VJP: identity("tap_vjp", 2, 1)}
	f.Rules = func() (*ir.Rules, error) { return rules, nil }
	return f
}

func callHost(b *ir.Builder, name string, args []*ir.Value, results ...ir.Type) *ir.Instr {
	in := b.Emit(ir.OpHost, args, results...)
	in.Host = &ir.Host{Name: name}
	for _, arg := range args {
		in.Host.Args = append(in.Host.Args, shapeOf(arg.Type))
	}
	return in
}
