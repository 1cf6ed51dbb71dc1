package decompile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

var (
	// cHosts are the host calls that the runtime has too.
	cHosts = []string{"rand", "randn", "randint", "permutation", "eigh", "qr", "svd"}
	// cOmittedHosts only print, so the numbers are the same without them.
	cOmittedHosts = []string{"print", "println", "print_text", "eprintln"}
)

// prepareHost emits what C does in place of a host call.
func (w *cWriter) prepareHost(b *ir.Builder, in *ir.Instr) {
	switch name := in.Host.Name; {
	case slices.Contains(cHosts, name):
		b.Keep(in)
	case slices.Contains(cOmittedHosts, name):
		if !slices.Contains(w.Omitted, in.Span) {
			w.Omitted = append(w.Omitted, in.Span)
		}
	case name == "panic":
		message, values := panicMessage(in)
		b.Assert(ir.BoolConst(false), message, "", values...)
	default:
		b.Keep(in)
		w.fail(&ir.Error{
			Span: in.Span, Message: fmt.Sprintf("%s cannot be exported, since it needs adrepl to run", name),
			Help: "call it outside the function; data can come in as an argument or as a global",
		})
	}
}

// panicMessage is the text of an assertion that says the same. It shows only scalars, and those in one format.
func panicMessage(in *ir.Instr) (message string, values []*ir.Value) {
	shapes := in.Host.Args
	show := func(i int) string {
		if shapes[i].Form != ir.ScalarForm {
			return "…"
		}
		values = append(values, in.Args[len((&ir.Shape{Form: ir.TupleForm, Parts: shapes[:i]}).Leaves())])
		return "{}"
	}
	const first = 2                                     // after the headline and the template
	template, _ := format.ParseTemplate(shapes[1].Name) // the checker has read it
	message = shapes[0].Name
	for _, hole := range template.Holes {
		message += hole.Before + show(first+hole.Value)
	}
	message += template.Tail
	var details []string
	for i := first + template.Positional + len(template.Names); i+1 < len(shapes); i += 2 {
		details = append(details, shapes[i].Name+" is "+show(i+1))
	}
	if details != nil {
		message += " (" + strings.Join(details, ", ") + ")"
	}
	return message, values
}

func (b *cBody) hostCall(in *ir.Instr, args []expr) expr {
	switch name := in.Host.Name; name {
	case "rand", "randn":
		lengths := compose("(const int64_t[]){"+list(args[1:])+"}", atomLevel, args[1:]...)
		return b.runtime("ad_"+name, args[0], atom(strconv.Itoa(len(args)-1)), lengths, lineOf(in))
	case "eigh", "qr", "svd":
		return b.runtime("ad_"+name, slices.Insert(args, 1, cFloatKind(in.Args[0].Type))...)
	default:
		return b.runtime("ad_"+name, append(args, lineOf(in))...)
	}
}
