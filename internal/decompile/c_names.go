package decompile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/adrepl/adrepl/ir"
)

// CNames has the names that are taken throughout one C file. The zero value has only those of C itself.
type CNames struct{ taken map[string]bool }

// Has reports whether a variable of this name would hide something.
func (n *CNames) Has(name string) bool { return n.taken[name] || isCWord(name) }

// Fresh takes a name like want.
func (n *CNames) Fresh(want string) string {
	name := want
	for i := 2; n.Has(name) || IsInCLibrary(name); i++ {
		name = want + "_" + strconv.Itoa(i)
	}
	if n.taken == nil {
		n.taken = map[string]bool{}
	}
	n.taken[name] = true
	return name
}

// cWords are the keywords of C and of C++, which may include the header, and the
// functions and macros that the code uses or that a standard header may define.
var cWords = wordSet(`alignas alignof and asm auto bool break case catch char class compl const constexpr continue decltype
	default delete do double else enum explicit export extern false float for friend goto if inline int long mutable namespace
	new noexcept not nullptr operator or private protected public register restrict return short signed sizeof static struct
	switch template this throw true try typedef typeid typename typeof union unsigned using virtual void volatile while xor
	run errno stdin stdout stderr linux unix i386 near far complex imaginary setjmp longjmp math_errhandling size_t
	NULL NAN INFINITY EOF BUFSIZ MAXFLOAT NFDBITS DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS HUGE
	WNOHANG WUNTRACED WSTOPPED WEXITED WCONTINUED WNOWAIT fmod isnan`)

// cLibrary has the functions that a program must not define again, beside those of libm.
var cLibrary = wordSet(`main abort abs access alarm alloca atexit atof atoi atol basename bcmp bcopy bsearch bzero calloc clock close
	div drand48 dup exit ffs fflush fopen fclose fork free getc getchar getenv getline gets getw index initstate kill labs ldiv link
	longjmp malloc memchr memcmp memcpy memmove memset mkstemp nice open pause perror pipe poll printf putc putchar puts putw qsort
	raise rand random read realloc remove rename rewind rindex scanf select setstate signal sleep snprintf sprintf srand srandom
	stat strcat strchr strcmp strcpy strlen strsep strtod sync system tmpfile time times uint ulong ushort va_list jmp_buf valloc wait write FILE`)

// cMaths has libm's, each of which also comes with f and with l after it.
var cMaths = wordSet(`acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh drem erf erfc exp exp10 exp2 expm1 fabs fdim finite
	floor fma fmax fmin fmod fpclassify frexp gamma hypot ilogb isfinite isinf isnan isnormal j0 j1 jn ldexp lgamma llrint llround log
	log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round scalb scalbln scalbn signbit
	signgam significand sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn cabs carg cexp clog conj cpow creal cimag csqrt csin ccos`)

func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

func isCWord(name string) bool {
	for m := range ir.Maths() {
		if cPrimitive(m) == name {
			return true
		}
	}
	return cWords()[name]
}

// IsInCLibrary reports whether C has a function of this name, or gives the name a meaning.
func IsInCLibrary(name string) bool {
	return isCWord(name) || cLibrary()[name] || cMaths()[name] || strings.ContainsAny(name[len(name)-1:], "fl") && cMaths()[name[:len(name)-1]]
}

// cFamilies matches the names that belong to the runtime, or to the standard headers' macros and types.
var cFamilies = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((ad|AD|adrepl|ADREPL|M|FP|FD|MATH|HUGE|EXIT|SEEK|MB|U?INT[A-Z0-9]*)_|[LP]_(tmp|cterm|cuser)|` +
		`(RAND|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC|TMP|FOPEN|FILENAME)_M(AX|IN)$|\w+_(ENDIAN|ORDER)$|u?int\w*_t$)`)
})

var greek = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon phi chi psi omega`)

// CIdentifier is a name in ASCII that is like the user's: d_theta for ∂θ.
func CIdentifier(name string) string {
	var ascii strings.Builder
	for _, r := range strings.NewReplacer("∇", "grad_", "′", "_prime").Replace(name) {
		switch lower := unicode.ToLower(r); {
		case r <= unicode.MaxASCII || r == '∂':
			ascii.WriteRune(r)
		case '₀' <= r && r <= '₉':
			ascii.WriteRune('0' + r - '₀')
		case 'α' <= lower && lower <= 'ω' && lower == r:
			ascii.WriteString(greek[lower-'α'])
		case 'α' <= lower && lower <= 'ω':
			ascii.WriteString(strings.ToUpper(greek[lower-'α'][:1]) + greek[lower-'α'][1:])
		default:
			fmt.Fprintf(&ascii, "u%04x", r)
		}
	}
	name = strings.Join(strings.FieldsFunc(strings.ReplaceAll(identifier(ascii.String()), "∂", "d"), func(r rune) bool { return r == '_' }), "_")
	if cFamilies().MatchString(name) {
		return "my_" + name + "_"
	}
	return name
}

// CComment makes text safe after //, where a last backslash would swallow the next line.
func CComment(text string) string {
	const width = 100
	letters := slices.DeleteFunc([]rune(strings.Join(strings.Fields(text), " ")), func(r rune) bool { return !unicode.IsPrint(r) })
	if len(letters) > width {
		letters = append(letters[:width], '…')
	}
	return strings.TrimRight(strings.ReplaceAll(string(letters), "??", "? ? "), `\ `)
}

// cString is a literal of text, in ASCII and without trigraphs.
func cString(text string) string {
	var literal strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\' || c == '?':
			literal.WriteString(`\` + string(c))
		case c < ' ' || c > '~':
			fmt.Fprintf(&literal, `\%03o`, c)
		default:
			literal.WriteByte(c)
		}
	}
	return `"` + literal.String() + `"`
}

func cType(k ir.Kind) string {
	return map[ir.Kind]string{ir.F64: "double", ir.F32: "float", ir.I64: "int64_t", ir.I32: "int32_t", ir.Bool: "bool"}[k]
}

// CDeclaration declares name, which may start with a *, as a value of type t.
func CDeclaration(t ir.Type, name string) string {
	if t.IsArray() || t.Kind == ir.Tape {
		return "ad_array *" + name
	}
	return cType(t.Kind) + " " + name
}

// CMember is the member of the union ad_word that holds a value of type t.
func CMember(t ir.Type) string {
	switch {
	case t.IsArray():
		return "row"
	case t.Kind == ir.Bool:
		return "flag"
	}
	return t.Kind.String()
}

// CContents says to the runtime what an array of type t holds.
func CContents(t ir.Type) string {
	if t.Rank > 1 {
		return "AD_ROWS"
	}
	return "AD_NUMBERS"
}
