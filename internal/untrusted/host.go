package untrusted

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// A hostSignature says what one built-in of package host expects.
type hostSignature struct {
	effect ir.HostEffect
	fits   fitter
}

type fitter func(shapes []*ir.Shape, args, results []ir.Type) bool

var f64, i64, text = ir.F64.Type(), ir.I64.Type(), ir.I32.Type().Array()

// hosts are the calls that a file may make. None of them can read or write a file.
var hosts = map[string]hostSignature{
	"print":        {ir.Output, func([]*ir.Shape, []ir.Type, []ir.Type) bool { return true }},
	"println":      {ir.Output, formatting()},
	"print_text":   {ir.Output, formatting()},
	"eprintln":     {ir.Output, formatting()},
	"panic":        {ir.Fallible, fitsPanic},
	"format":       {ir.Fallible, formatting(text)},
	"lines":        {ir.Fallible, onTexts(1, text.Array())},
	"split":        {ir.Fallible, onTexts(2, text.Array())},
	"parse_f64":    {ir.Fallible, onTexts(1, f64)},
	"assert_close": {ir.Fallible, fitsAssertClose},
	"rand":         {ir.Fallible, fitsRandom},
	"randn":        {ir.Fallible, fitsRandom},
	"randint":      {ir.Fallible, exactly([]ir.Type{i64, i64, i64}, i64.Array())},
	"permutation":  {ir.Fallible, exactly([]ir.Type{i64, i64}, i64.Array())},
	"eigh":         {ir.Fallible, factorisation(1, 2)},
	"qr":           {ir.Fallible, factorisation(2, 2)},
	"svd":          {ir.Fallible, factorisation(2, 1, 2)},
}

func checkHost(in *ir.Instr) error {
	if in.Op != ir.OpHost {
		return nil
	}
	signature, known := hosts[in.Host.Name]
	switch {
	case !known:
		return &ir.Error{
			Span: in.Span, Message: fmt.Sprintf("imported code cannot call %s", in.Host.Name),
			Help: "it has no access to files or plots, so pass it data as arguments; it can call " + strings.Join(slices.Sorted(maps.Keys(hosts)), ", "),
		}
	case in.Host.Effect != signature.effect || !signature.fits(in.Host.Args, ir.TypesOf(in.Args), ir.TypesOf(in.Results)):
		return &ir.Error{
			Span: in.Span, Message: fmt.Sprintf("this call of %s has the wrong effect, shapes or results", in.Host.Name),
			Help: "copy a host instruction as it is, and change only the names of its values",
		}
	}
	return nil
}

func exactly(takes []ir.Type, gives ...ir.Type) fitter {
	return func(_ []*ir.Shape, args, results []ir.Type) bool {
		return slices.Equal(args, takes) && slices.Equal(results, gives)
	}
}

// fitsPanic wants a headline before the template.
func fitsPanic(shapes []*ir.Shape, args, results []ir.Type) bool {
	return len(shapes) > 0 && shapes[0].Form == ir.TextForm && formatting()(shapes[1:], args, results)
}

// formatting takes a template, and then the values that it names.
func formatting(gives ...ir.Type) fitter {
	return func(shapes []*ir.Shape, _, results []ir.Type) bool {
		if len(shapes) == 0 || shapes[0].Form != ir.TextForm || !slices.Equal(results, gives) {
			return false
		}
		template, err := format.ParseTemplate(shapes[0].Name)
		if err != nil || !areDetails(shapes, 1+template.Positional+len(template.Names)) {
			return false
		}
		misfits := func(a format.Amount) bool { return a.IsValue && shapes[1+a.N].Form != ir.ScalarForm }
		return !slices.ContainsFunc(template.Holes, func(h format.Hole) bool { return misfits(h.Width) || misfits(h.Precision) })
	}
}

func onTexts(n int, gives ir.Type) fitter {
	return func(shapes []*ir.Shape, _, results []ir.Type) bool {
		isOther := func(s *ir.Shape) bool { return s.Form != ir.TextForm && s.Form != ir.StringForm }
		return len(shapes) == n && !slices.ContainsFunc(shapes, isOther) && slices.Equal(results, []ir.Type{gives})
	}
}

// fitsAssertClose wants two values of one shape, and perhaps a tolerance.
func fitsAssertClose(shapes []*ir.Shape, _, results []ir.Type) bool {
	n := 2 + len(shapes)%2
	return len(results) == 0 && areDetails(shapes, n) && reflect.DeepEqual(shapes[0], shapes[1]) &&
		(n == 2 || slices.Equal(shapes[2].Leaves(), []ir.Type{f64}))
}

// areDetails reports whether the shapes from a place on are pairs of a label and a value, as a failure shows them.
func areDetails(shapes []*ir.Shape, i int) bool {
	for i < len(shapes) && shapes[i].Form == ir.TextForm {
		i += 2
	}
	return i == len(shapes)
}

// fitsRandom wants a seed, and then a length for each level of the result.
func fitsRandom(shapes []*ir.Shape, args, results []ir.Type) bool {
	return len(args) > 1 && exactly(slices.Repeat([]ir.Type{i64}, len(args)), ir.Type{Kind: ir.F64, Rank: len(args) - 1})(shapes, args, results)
}

// factorisation takes a matrix, and gives arrays of these ranks.
func factorisation(ranks ...int) fitter {
	return func(_ []*ir.Shape, args, results []ir.Type) bool {
		return len(args) == 1 && args[0].Rank == 2 && args[0].HasFloats() &&
			slices.EqualFunc(results, ranks, func(t ir.Type, rank int) bool { return t == ir.Type{Kind: args[0].Kind, Rank: rank} })
	}
}

// guardHost asserts what the prelude checks before it makes such a call.
func guardHost(b *ir.Builder, in *ir.Instr) {
	CheckColumns(b, &ir.Shape{Form: ir.TupleForm, Parts: in.Host.Args}, in.Args)
	switch name := in.Host.Name; name {
	case "eigh", "qr", "svd":
		matrix := in.Args[0]
		rows := b.Len(matrix)
		b.For(ir.Index(0), rows, nil, func(b *ir.Builder, i *ir.Value, _ []*ir.Value) []*ir.Value {
			width, wanted := b.Len(b.Read(ir.OpGet, matrix, i)), rows
			if name != "eigh" {
				wanted = b.Len(b.Read(ir.OpGet, matrix, ir.Index(0)))
			}
			b.Assert(b.Binary(ir.OpEq, width, wanted), name+" needs rows of length {} here, but one has length {}", "", wanted, width)
			return nil
		})
	}
}
