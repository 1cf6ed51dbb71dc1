package program

import (
	"cmp"
	"fmt"
	"math"

	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

const AnyNumber = math.MaxInt

// A Builtin is what is known of a built-in without running its code.
type Builtin struct {
	Name        string
	Least, Most int                     // arguments
	Params      []string                // their names, where the prelude has them
	Constant    func(ir.Kind) *ir.Value // if it is a constant

	// Options are the names of the arguments that may be written as `name = …`.
	Options []string

	Allowed     typing.Class // of the numbers that a function of the prelude takes
	Private     bool         // to the prelude
	Qualified   bool         // written only as f64::NAME
	CallOnly    bool
	TakesText   bool
	NamesArrays bool // after the variables that hold them, for axes and legends
	Elementwise bool
	Reduces     bool // all the numbers of any value to one
}

func (b *Builtin) ArityText() string {
	switch {
	case b.Least == b.Most:
		return fault.Count(b.Least, "argument")
	case b.Most == AnyNumber:
		return "at least " + fault.Count(b.Least, "argument")
	}
	return fmt.Sprintf("%d or %d arguments", b.Least, b.Most)
}

// Synonyms gives the usual name of each built-in that has two.
var Synonyms = map[string]string{"ln": "log", "powf": "pow"}

// Canonical is the one name of a built-in that has two.
func Canonical(name string) string { return cmp.Or(Synonyms[name], name) }
