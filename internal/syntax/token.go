package syntax

import "slices"

type kind uint8

const (
	tEOF     kind = iota
	tIllegal      // a character or literal that is no token; text may say why
	tComment
	tName
	tKeyword
	tLabel
	tNumber
	tString
	tSign // an operator, bracket or other punctuation
)

type token struct {
	kind       kind
	start, end int
	text       string // a sign in ASCII, a name, a string's value, or the fault of a tIllegal
	startsLine bool
	doc        string // the /// lines just above it
}

// is reports whether t is the given sign or keyword.
func (t token) is(text string) bool {
	return (t.kind == tSign || t.kind == tKeyword) && t.text == text
}

func (t token) isWord(name string) bool { return t.kind == tName && t.text == name }

func (t token) opens() bool  { return t.is("(") || t.is("[") || t.is("{") }
func (t token) closes() bool { return t.is(")") || t.is("]") || t.is("}") }

func (t token) endsOperand() bool {
	return t.kind == tName || t.kind == tNumber || t.kind == tString || t.closes()
}

var keywords = []string{
	"as", "break", "const", "continue", "else", "false", "fn", "for", "if",
	"in", "let", "loop", "mut", "return", "struct", "true", "while",
}

// Keywords lists the words that have a meaning to the parser.
func Keywords() []string { return append(slices.Clone(keywords), "no_diff") }

// ContextualKeywords lists the words that have a meaning only in some places, and are names in all others.
func ContextualKeywords() []string {
	return []string{"match", "enum", "impl", "trait", "type", "use", "pub", "dyn", "where"}
}

// IsScalarType reports whether name is that of a number type, or bool.
func IsScalarType(name string) bool {
	return slices.Contains([]string{"f64", "f32", "i64", "i32", "bool"}, CanonicalType(name))
}

// CanonicalType is i64 for the integer types of Rust that stand for it, and else name itself.
func CanonicalType(name string) string {
	if slices.Contains(otherIntegers, name) {
		return "i64"
	}
	return name
}

var otherIntegers = []string{"usize", "isize", "u32", "u64"}

// The precedences of binary operators, loosest first.
const (
	precOr = 1 + iota
	precAnd
	precCompare
	precBitOr
	precBitAnd
	precShift
	precSum
	precProduct
)

// binaryOp gives the operator of a token, or NoOp. ** is parsed apart.
func binaryOp(t token) (op Op, precedence int) {
	if t.kind != tSign {
		return NoOp, 0
	}
	switch t.text {
	case "||":
		return Or, precOr
	case "&&":
		return And, precAnd
	case "==":
		return Eq, precCompare
	case "!=":
		return Ne, precCompare
	case "<":
		return Lt, precCompare
	case "<=":
		return Le, precCompare
	case ">":
		return Gt, precCompare
	case ">=":
		return Ge, precCompare
	case "+":
		return Add, precSum
	case "-":
		return Sub, precSum
	case "*":
		return Mul, precProduct
	case "/":
		return Div, precProduct
	case "%":
		return Rem, precProduct
	case "@":
		return MatMul, precProduct
	case "|":
		return BitOr, precBitOr
	case "&":
		return BitAnd, precBitAnd
	case "<<":
		return Shl, precShift
	case ">>":
		return Shr, precShift
	}
	return NoOp, 0
}

func assignOp(t token) (op Op, ok bool) {
	if t.kind != tSign {
		return NoOp, false
	}
	switch t.text {
	case "=":
		return NoOp, true
	case "+=":
		return Add, true
	case "-=":
		return Sub, true
	case "*=":
		return Mul, true
	case "/=":
		return Div, true
	case "%=":
		return Rem, true
	case "&=":
		return BitAnd, true
	case "|=":
		return BitOr, true
	case "<<=":
		return Shl, true
	case ">>=":
		return Shr, true
	}
	return NoOp, false
}

// startsOperand reports whether an expression can start with t.
func (t token) startsOperand() bool {
	switch t.kind {
	case tName, tNumber, tString:
		return true
	case tKeyword:
		return t.is("true") || t.is("false") || t.is("if") || t.is("loop")
	}
	return t.opens() || t.isPrefix()
}

// isPrefix reports whether t is a sign that can start an expression, as well as join two.
func (t token) isPrefix() bool {
	return t.is("-") || t.is("!") || t.is("*") || t.is("&") || t.is("|") || t.is("||")
}

// joins reports whether t can stand between two operands.
func (t token) joins() bool {
	op, _ := binaryOp(t)
	return op != NoOp || t.is("**") || t.is(".") || t.is("as") || t.is("..") || t.is("..=")
}
