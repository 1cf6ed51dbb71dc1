// Package syntax turns text into a tree: decoding, scanning and parsing. It
// knows nothing of names or types.
//
// The tree leaves out what means nothing. Parentheses only widen the span of
// what they hold; &T, &a and *p are T, a and p; Vec<T> is [T]; and pub, use and
// lifetimes are gone.
package syntax

import (
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// A Node is any part of the tree. Every node is a pointer.
type Node interface {
	Span() ir.Span
	setSpan(ir.Span)
}

type (
	// An Expr is an expression.
	Expr interface {
		Node
		isExpr()
	}
	// A Stmt is a *Let, *Assign, *ExprStmt, an item (item.go) or, at top level only, *Command.
	Stmt interface {
		Node
		isStmt()
	}
	// A Pattern takes a value apart, and may test it.
	Pattern interface {
		Node
		isPattern()
	}
	// A Type is a *NamedType, *TupleType, *ArrayType or *FuncType.
	Type interface {
		Node
		isType()
	}
)

type (
	node    struct{ span ir.Span }
	expr    struct{ node }
	stmt    struct{ node }
	pattern struct{ node }
	typ     struct{ node }
)

// Span is the text that the node was parsed from.
func (n *node) Span() ir.Span        { return n.span }
func (n *node) setSpan(span ir.Span) { n.span = span }
func (*expr) isExpr()                {}
func (*stmt) isStmt()                {}
func (*pattern) isPattern()          {}
func (*typ) isType()                 {}

// At gives a span to a node that was built rather than parsed.
func At[N Node](span ir.Span, n N) N {
	n.setSpan(span)
	return n
}

// An Input is a parsed file, cell or prompt.
type Input struct {
	Source   *ir.Source
	Entries  []Stmt
	Warnings []*ir.Error
}

// Statements.
type (
	// Let is `let pattern: type = value`, or the same with `const`.
	Let struct {
		stmt
		Doc     string
		Const   bool
		Pattern Pattern
		Type    Type // may be nil
		Value   Expr
		Else    *Block // of `let pattern = value else { … }`; may be nil
	}

	// Assign is `target = value` or `target += value`. Target is a place (a
	// *Name under any *Index and *Field) or, if Op is NoOp, a *Tuple or *Array
	// of targets, in which the name _ discards. Where an expression is expected
	// (`|x| s += x`), the parser wraps it in a Block.
	Assign struct {
		stmt
		Op     Op // NoOp, or an arithmetic or bit operator
		Target Expr
		Value  Expr
	}

	// ExprStmt is an expression as a statement or entry.
	ExprStmt struct {
		stmt
		X         Expr
		Semicolon ir.Span // the zero Span if none followed
	}

	// Command is `:name rest`, `%name rest` or `?rest`, whose Name is "help".
	Command struct {
		stmt
		Name string  // without the sign; `:save!` gives "save!"
		Rest ir.Span // unparsed, without outer spaces or a closing comment
	}
)

// HasSemicolon reports whether a ; followed, so that an entry prints nothing.
func (s *ExprStmt) HasSemicolon() bool { return s.Semicolon.Source != nil }

// An Attr is `#[name]` or `#[name(arg)]`. The parser checks its name, its place
// and that it has an argument if it needs one: jvp, vjp, forward and reverse
// stand on a Func, with a *Name; checkpoint on a Func or loop, with an optional
// argument on a loop; max_iters on a loop, with an argument.
type Attr struct {
	node
	Name string
	Arg  Expr // may be nil
}

// A Param is a parameter of a function or closure.
type Param struct {
	node
	NoDiff  bool
	Pattern Pattern // `mut x` is a NamePattern with Mut
	RefMut  bool    // the type was written `&mut Type`
	Type    Type    // nil only in a closure
}

// Expressions.
type (
	// Name is a name, in composed form, or a path: `f64::sin`, `Shape::Circle`,
	// `Dual::<f32>::new`, `pop::<f64>`.
	Name struct {
		expr
		Name      string
		Qualifier string // the type before ::, or "std" for a function of Rust's library
		OwnerArgs []Type // of that type
		TypeArgs  []Type // of the name itself
		Starred   bool   // written *name
	}

	// Int is an integer literal, never negative except that -9223372036854775808
	// is one literal. Digits too many for an i64 make a Float with Whole set.
	Int struct {
		expr
		Value  int64
		Suffix string // "", "i64" (also for usize) or "i32"; 2f32 is a Float
	}

	// Float is a float literal. Value32 is rounded once, from the digits.
	Float struct {
		expr
		Value   float64
		Value32 float32
		Suffix  string // "", "f64" or "f32"
		Whole   bool   // written as an integer, but too large for one
	}

	// Unset is the value of `let x;`, which an assignment must replace before x is read.
	Unset struct{ expr }

	// Bool is `true` or `false`.
	Bool struct {
		expr
		Value bool
	}

	// String is a string literal, with its escapes resolved.
	String struct {
		expr
		Value string
	}

	// Tuple is `()`, `(a,)` or `(a, b)`.
	Tuple struct {
		expr
		Elems []Expr
	}

	// Array is `[a, b]`.
	Array struct {
		expr
		Elems []Expr
	}

	// Repeat is `[value; count]`.
	Repeat struct {
		expr
		Value, Count Expr
	}

	// StructLit is `Name { x: 1.0, n }` or `Name { x: 1.0, ..base }`.
	StructLit struct {
		expr
		Name   *Name
		Fields []*FieldValue
		Base   Expr // may be nil
	}

	// Unary is `-x` (Neg) or `!x` (Not).
	Unary struct {
		expr
		Op Op
		X  Expr
	}

	// Binary is `x op y`.
	Binary struct {
		expr
		Op     Op
		OpSpan ir.Span
		X, Y   Expr
	}

	// Cast is `x as type`.
	Cast struct {
		expr
		X    Expr
		Type Type
	}

	// Range is `low..high` or `low..=high`. High is nil in `0..`, and Low can be
	// nil inside an Index: `a[..j]`.
	Range struct {
		expr
		Low, High Expr
		Inclusive bool
	}

	// RefMut is `&mut x`.
	RefMut struct {
		expr
		X Expr
	}

	// Call is `fun(args)`. For `x.f(a)`, Method is set, Fun is the *Name f and
	// Args is x, a.
	Call struct {
		expr
		Fun    Expr
		Args   []Expr
		Named  []*FieldValue // `axis = k`; they follow Args
		Method bool
	}

	// Index is `x[index]`; a slice if Index is a *Range. `x[i, j]` is two, of
	// which the outer has Comma set: its index is for the next axis of X.
	Index struct {
		expr
		X, Index Expr
		Comma    bool
	}

	// Macro is `name!(args, "format", values)`. vec! and matches! are parsed to
	// what they stand for.
	Macro struct {
		expr
		Name      string
		Condition Expr // of an assertion; for assert_eq!, a == b
		Format    string
		Template  *format.Template // Format, parsed
		Values    []Expr           // in the order of Template, with the names that it mentions
	}

	// Match is `match x { arms }`. `x?` is parsed to one.
	Match struct {
		expr
		X    Expr
		Arms []*Arm
	}

	// Is is the `let pattern = x` of `if let` and `while let`: a condition that
	// declares variables. It is a whole condition, or the leftmost operand of &&.
	Is struct {
		expr
		Pattern Pattern
		X       Expr
	}

	// Field is `x.name` or `x.0`.
	Field struct {
		expr
		X        Expr
		Name     string // as written, digits too
		Position int    // of a tuple's element; -1 for a named field
		NameSpan ir.Span
	}

	// Closure is `|params| body` or `|params| -> result { body }`.
	Closure struct {
		expr
		Params []*Param
		Result Type // may be nil
		Body   Expr
		Move   bool
	}

	// Block is `{ stmts; result }`. A last `if`, loop or block with no ; after it
	// is the Result too.
	Block struct {
		expr
		Stmts  []Stmt
		Result Expr // may be nil
	}

	// If is `if cond { then } else …`.
	If struct {
		expr
		Cond Expr
		Then *Block
		Else Expr // nil, *Block or *If
	}

	// While is `while cond { body }`.
	While struct {
		expr
		LoopHead
		Cond Expr
		Body *Block
	}

	// Loop is `loop { body }`.
	Loop struct {
		expr
		LoopHead
		Body *Block
	}

	// For is `for pattern in iter { body }`. `(a..b).rev()`, `range(a, b)` and
	// `zip(a, b)` are ordinary Calls.
	For struct {
		expr
		LoopHead
		Pattern Pattern
		Iter    Expr
		Body    *Block
	}

	// Break is `break 'label value`.
	Break struct {
		expr
		Label string // without the quote; may be empty
		Value Expr   // may be nil
	}

	// Continue is `continue 'label`.
	Continue struct {
		expr
		Label string
	}

	// Return is `return value`.
	Return struct {
		expr
		Value Expr // may be nil
	}
)

// A LoopHead is what may stand before a loop. The loop's span starts after it.
type LoopHead struct {
	Attrs []*Attr
	Label string // without the quote; may be empty
}

// An Arm is `pattern if guard => body` in a match.
type Arm struct {
	node
	Pattern Pattern
	Guard   Expr // may be nil
	Body    Expr
}

// A FieldValue is `name: value` in a struct literal, where a bare `name` is its
// own Value, or `name = value` in a call.
type FieldValue struct {
	node
	Name  *Name
	Value Expr
}

// Patterns.
type (
	// NamePattern is `x` or `mut x`.
	NamePattern struct {
		pattern
		Name   string
		Mut    bool
		RefMut bool // `ref mut x`
	}

	// Wildcard is `_`.
	Wildcard struct{ pattern }

	// RestPattern is the `..` among the Elems of another pattern.
	RestPattern struct{ pattern }

	// ValuePattern is a literal, or a *Range of literals.
	ValuePattern struct {
		pattern
		Value Expr
	}

	// OrPattern is `a | b`.
	OrPattern struct {
		pattern
		Choices []Pattern
	}

	// BindingPattern is `x @ pattern`.
	BindingPattern struct {
		pattern
		Name    *NamePattern
		Pattern Pattern
	}

	// VariantPattern is `Some(x)`, `Shape::Nothing`, or `Meters(x)` for a tuple struct.
	VariantPattern struct {
		pattern
		Name  *Name
		Elems []Pattern
	}

	// TuplePattern is `(a, b)`.
	TuplePattern struct {
		pattern
		Elems []Pattern
	}

	// ArrayPattern is `[a, b]`.
	ArrayPattern struct {
		pattern
		Elems []Pattern
	}

	// StructPattern is `Name { x, y: pattern }`; with `..` at its end, Rest is set.
	StructPattern struct {
		pattern
		Name   *Name
		Fields []*FieldPattern
		Rest   bool
	}
)

// A FieldPattern is `name: pattern`. A bare `name` binds itself.
type FieldPattern struct {
	node
	Name    *Name
	Pattern Pattern
}

// Types.
type (
	// NamedType is `f64`, `usize`, `Dual<T>`, `Self::Output` or `_`.
	NamedType struct {
		typ
		Name      string
		Qualifier string // the Self of Self::Output
		Args      []Type
	}

	// TupleType is `()` or `(T, U)`.
	TupleType struct {
		typ
		Elems []Type
	}

	// ArrayType is `[T]` or `[T; len]`.
	ArrayType struct {
		typ
		Elem Type
		Len  Expr // may be nil
	}

	// FuncType is `fn(T, &mut U) -> V`.
	FuncType struct {
		typ
		Params []Type
		RefMut []bool // one per parameter
		Result Type   // nil means ()
	}
)

// An Op is a unary or binary operator.
type Op uint8

// The operators.
const (
	NoOp Op = iota
	Add
	Sub
	Mul
	Div
	Rem
	Pow
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	And
	Or
	Neg
	Not
	MatMul
	BitAnd
	BitOr
	Shl
	Shr
)

var opSigns = [...]string{"", "+", "-", "*", "/", "%", "**", "==", "!=", "<", "<=", ">", ">=", "&&", "||", "-", "!", "@", "&", "|", "<<", ">>"}

func (op Op) String() string { return opSigns[op] }

// IsComparison reports whether op is one of == != < <= > >=.
func (op Op) IsComparison() bool { return Eq <= op && op <= Ge }

// IsBitwise reports whether op is one of & | << >>.
func (op Op) IsBitwise() bool { return BitAnd <= op && op <= Shr }
