package program

import (
	"cmp"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Unit is what checking one item or entry found out, for lowering to use.
type Unit struct {
	Types     map[syntax.Expr]*typing.Type
	Locals    map[*syntax.Name]*Variable // a name that is in neither map is the workspace's
	Builtins  map[*syntax.Name]*Builtin
	Declared  map[*syntax.NamePattern]*Variable
	Frames    map[syntax.Node]*Frame
	Loops     map[syntax.Expr]*LoopInfo
	Targets   map[syntax.Expr]*LoopInfo // of break and continue
	Diverging lists.Set[syntax.Expr]    // the arms of ifs that never reach their end
	Sequences lists.Set[syntax.Expr]    // the ranges, and the calls of adapters
	Consumers lists.Set[syntax.Expr]    // the calls that end a chain of those
	Records   map[*syntax.StructLit]*syntax.Struct
	Written   []*Variable // a stand-in for each global that an entry assigns to
	Warnings  []*ir.Error

	Applications   map[syntax.Node]*Application           // the names and operators that mean a method or a generic function
	PartOperators  map[syntax.Node][]*Application         // the methods that a field-wise operator uses for the fields that have one
	Constructors   lists.Set[*syntax.Name]                // the names of variants and tuple structs
	Fixed          lists.Set[*syntax.Name]                // the names that mean a built-in, though the user has defined them
	Meanings       map[*syntax.NamePattern]syntax.Pattern // of the names in patterns that are variants or constants
	WrittenThrough lists.Set[*syntax.Name]                // the roots of the references that are assigned to

	Specialised map[string]*Unit // of a generic function, by its types

	// ChoosesCode is set if lowering may find a function that is not known when compiling.
	ChoosesCode bool
}

// A Variable is a parameter or a local. Lowering makes some of its own too.
type Variable struct {
	Name     string
	Type     *typing.Type
	Mutable  bool
	RefMut   bool
	Serial   int
	Frame    *Frame
	Span     ir.Span
	Role     string       // "parameter", "loop variable" or "" for a let
	Item     *syntax.Func // if it names a fn within a block
	Literal  bool         // its let gives it a bare integer literal
	IsFlag   bool         // made by lowering, for a jump
	Constant bool         // declared with const
	Faulty   bool         // its let has an error

	Reference *Reference      // the place that it is another name for
	Written   bool            // something assigns to that place through it
	Closure   *syntax.Closure // of `let mut f = |…| …`
}

func (v *Variable) RoleName() string { return cmp.Or(v.Role, "variable") }

// A Frame is a function, closure or entry.
type Frame struct {
	Outer    *Frame
	Name     string
	Type     *typing.Type // nil for an entry
	IsItem   bool
	Half     string // "forward" or "reverse", for a half of a rule
	Captures []*Variable
	Captured lists.Set[*Variable]
	Loops    []*LoopInfo // those around the code being checked

	MayChange    bool // it is a closure that may assign to what it captures
	Changes      []*Variable
	ChangedNames []*syntax.Name // where it first does so
	Returns      ir.Span        // its first return
}

// A LoopInfo is what checking found out about one loop.
type LoopInfo struct {
	Label    string
	Serial   int          // of the last variable declared before it
	Value    *typing.Type // what break gives; nil for while and for
	Carried  []*Variable
	Assigns  lists.Set[*Variable]
	Counters []*Variable // what a failed assertion shows of it

	Stops      bool // something leaves it early
	Broken     bool // by a break of its own
	TestInBody bool // the condition of a while holds a jump or a loop, so it is not lowered twice
}

// A Reference says in which variable a value lies, or for a tuple, in which each part does.
type Reference struct {
	Root  *syntax.Name
	Parts []*Reference

	Implicit  bool // no &mut was written here, so an assignment must say *x
	OnRequest bool // only `ref mut x` refers to it
}

func (r *Reference) Part(i int) *Reference {
	switch {
	case r == nil || r.Root != nil:
		return r
	case i < len(r.Parts):
		return r.Parts[i]
	}
	return nil
}

// IsAlias reports whether v is lowered as a place.
func (v *Variable) IsAlias() bool { return v.Reference != nil && v.Written }
