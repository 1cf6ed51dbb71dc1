package syntax

import "github.com/adrepl/adrepl/ir"

// An Import is the code of a Func that :import made. The Func gives only its name
// and its type, and its span is a command that would import it again.
type Import struct {
	Main  *ir.Func
	Funcs []*ir.Func // Main, and all that it reaches through calls and rules
	// IsDerivative marks code that has a tape or a second sweep of its own.
	// A view of a run shows that code, and not its derivative.
	IsDerivative bool
	// TypeKey identifies the types that Main was first checked against.
	TypeKey string
}
