package decompile

import (
	"fmt"
	"slices"
	"strconv"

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
	case name == "panic": // with its template as it stands
		b.Assert(ir.BoolConst(false), in.Host.Args[0].Name, "")
	default:
		b.Keep(in)
		w.fail(&ir.Error{
			Span: in.Span, Message: fmt.Sprintf("%s cannot be exported, since it needs adrepl to run", name),
			Help: "call it outside the function; data can come in as an argument or as a global",
		})
	}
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
