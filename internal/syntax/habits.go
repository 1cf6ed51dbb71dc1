package syntax

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A habit is a form from another language. Habits are consulted only once the
// parser has failed, so none can change what a right program means.
//
// The pattern is matched against the line of the fault, with § where the parser
// stopped. In it NAME is a name, CTYPE a type of C, and START the start of a
// statement. Message and help may use its groups; SIGNATURE in help is the fn
// made from groups 1 and 2, a name and its parameters.
type habit struct{ pattern, message, help string }

const (
	useFn      = "a function is defined with `fn`"
	useClosure = "a closure's parameters stand between bars"
	useRange   = "a `for` loop runs over a range or an array"
	useLet     = "a variable is made with `let`"
	useBraces  = "a block stands in braces"
	useComment = "comments start with `//`"
	noImports  = "there are no modules or imports"
	allBuiltIn = "remove it: `sin`, `grad` and the rest are built in, and `:load FILE` runs a file"
)

// habits is tried in order, so the particular stands before the general.
var habits = []habit{
	// Comments and strings.
	{`§#\s*include\b`, noImports, allBuiltIn},
	{`§#\s*define +(NAME) +(.+)`, useLet, "write `let $1 = $2`"},
	{`§(?:#(?:[^\[]|$)|% )`, useComment, "write `// …`, or `/* … */`"},
	{`^\s*§%%(NAME)`, "a command covers a line, not a cell", "write `:$1 …` before one expression"},
	{`^\s*§: +(NAME)`, "a command's name follows the colon directly", "write `:$1`"},
	{`(?:""§"|§''')`, useComment, "write `/// …` above a function to document it"},
	{`(?:^|[^\pL\d_)\]])§['‘’]([^'‘’]*)['‘’]`, "a string stands in double quotes", "write `\"$1\"`"},
	{`\bf§"`, "a format is an argument of `println!` or `format!`", "write `println!(\"x = {x:.3}\")`"},
	{`^\s*(?:§>>>|julia> *§|In \[\d+\]§:)`, "this is another program's prompt", "leave it out"},

	// Functions.
	{`START(?:def|function|func|fun|proc|sub) +§(?:\[?[\w, ]+\]? *= *)?(NAME) *\(([^)]*)`, useFn, "write `SIGNATURE`"},
	{`START(?:(?:static|inline) +§?)*(?:CTYPE|void)[ *]+§?(NAME) *§?\(([^)]*)`, useFn, "write `SIGNATURE`"},
	{`START(?:let +)?(NAME)§?\(([\pL\d_, :]*)\) *§?= `, useFn, "write `SIGNATURE`; an element is set by `a[i] = …`"},
	{`START(?:let +)?(NAME)§?\(([\pL\d_, :]*)\) *§?=[^=]`, useFn, "write `SIGNATURE`"},
	{`\bfn +(NAME)\(((?:NAME *, *)*NAME *§(?: *, *NAME)* *)\)`, "the parameters of a fn need types", "write `SIGNATURE`"},
	{`\bfn +(NAME)\(((?:[^)]*, *)?(?:CTYPE[ *]*§|NAME *§(?:::|CTYPE))[^)]*)\)`, "a parameter of a fn is written `name: type`", "write `SIGNATURE`"},
	{`\bfn +NAME\(.*\) *§(?:: *|=> *)?([\pL\[(][^{]*?) *\{`, "the result type follows `->`", "write `-> $1`"},
	{`\bfn +NAME\(.*\)[^{]*§(?:=|:\s*$)`, "the body of a fn stands in braces", "write `fn f(x: f64) -> f64 { … }`"},
	{`\bfn +NAME\([^)]*: *[^,)]+§=`, "a parameter cannot have a default", "pass it in every call"},
	{`\bfn +NAME\([^()]* §(?:->|\{)`, "the parameters of this fn are never closed", "add the missing `)`"},
	{`\bfn +(NAME) *§(?:->|\{)`, "a fn has parentheses even with no parameters", "write `fn $1()`"},
	{`\bfn +NAME\(.*\) *§(?:[-=>—]|--+>) *\pL`, "the result type follows `->`", "write `-> f64`"},
	{`\bfn +NAME\(&?(?:mut )?self *§`, "a method stands in an `impl` block", "write `impl P { fn f(&self) { … } }`"},
	{`STARTfn *§\(`, "a fn needs a name", "write `fn f(x: f64) -> f64 { … }`, or the closure `|x| …`"},
	{`\blambda *§ *([^:]*):`, useClosure, "write `|$1| …`"},
	{`(?:§fn|\bfn *§|§@|\bfunction *§) *\(([^)]*)\)|\bfunction *\(([^)]*)\) *§`, useClosure, "write `|$1$2| …`"},
	{`\(([\pL\d_, :]*)\) *(?:§->|§→|§=>|=§>)`, useClosure, "write `|$1| …`"},
	{`(NAME) *(?:§->|§→|§↦|§=>|=§>)`, useClosure, "write `|$1| …`"},
	{`(?:[-+*/=] *|^)\|(NAME)\| *§[;),]|\|(NAME)\| *§[+/<>]`, "bars make a closure, not an absolute value", "write `abs($1$2)`"},
	{`\|(NAME *§[-+*\[(][^|]*)\|`, "bars make a closure, not an absolute value", "write `abs($1)`"},
	{`NAME\((?:[^()]*, *)?NAME *§:[^=:]`, "arguments have no names", "give them in order; a struct is made by `P { x: 1.0 }`"},

	// Loops and branches.
	{`\bfor *\( *§?(?:(?:let|mut|var|CTYPE) +§?)*(NAME) *§?= *([^;]+); *NAME *<(=?) *([^;&|]+); *(?:NAME *\+\+|\+\+ *NAME|NAME *\+= *1) *\)`, useRange, "write `for $1 in $2..$3$4 { … }`"},
	{`\bfor *\(.*§.*;.*;`, useRange, "write `for i in 0..n { … }`, or `for i in (0..n).rev() { … }`"},
	{`\bfor *\((NAME) +§(?:in|of|:) +(.*)\)`, "`for` takes no parentheses", "write `for $1 in $2 { … }`"},
	{`\bfor +(NAME) *(?:in|§=|§∈) *1 *§?: *([\pL\d_()]+) *(?:$|\{|do\b)`, "a range is written with `..`", "write `for $1 in 0..$2 { … }`: indices start at 0, and `1..=$2` includes its end"},
	{`\bfor +(NAME) *(?:§=|§∈)`, useRange, "write `for $1 in 0..n { … }`"},
	{`\bfor +(NAME) +in +.* +§(?:to|until) `, "a range is written with `..`", "write `for $1 in a..b { … }`, or `a..=b` to include b"},
	{`\bfor +(NAME *§,[^:{]*?) +in\b`, "several names need parentheses", "write `for ($1) in …`"},
	{`(?:^|[^\pL\d_])yield +§`, "`yield` belongs to the listings of the IR, not to the language", "a block's value is its last expression: leave out `yield`, and the `;`"},
	{`\bfor +(NAME) +in +range\(([^,]*)\) *§:`, useBraces, "write `for $1 in 0..$2 { … }`"},
	{`[\[(].* +§for +NAME.* in `, "there are no comprehensions", "write `map(a, |x| …)`"},
	{`\b(?:elif|elseif|elsif)\b.*§|§(?:elif|elseif|elsif)\b`, "a further branch starts with `else if`", "write `} else if … {`"},
	{`\b(if|while|for|else|loop)\b.*§(?::\s*(?:$|#|//|return\b)|then\b|do\b)`, useBraces, "write `$1 … { … }`"},
	{`\b(?:if|while)\b[^{]*§=[^=]`, "`=` assigns", "to compare, write `==`"},
	{`\b(if|while|else)\b[^{]*§:`, useBraces, "write `$1 … { … }`"},
	{`[^\s;{}] +§if\b.*\belse\b`, "a condition comes first", "write `if c { a } else { b }`"},
	{`§\?.*:`, "there is no `? :`", "write `if c { a } else { b }`"},
	{`START§else\b`, "this `else` follows no `if`", "remove any `;` before it; at the prompt, type `} else {` on one line"},
	{`STARTswitch\b.*§`, "there is no `switch`", "write `match n { 0 => …, _ => … }`"},
	{`STARTdo *\{.*§`, "there is no `do` loop", "write `loop { …; if !c { break; } }`"},
	{`^\s*§end\b`, "a block ends with `}`", "write `}`"},

	// Declarations.
	{`START(?:import|using|use|from|mod|package|extern|require) +§`, noImports, allBuiltIn},
	{`START(?:CTYPE|var|val|auto|local|static) +§(NAME)|STARTconst +CTYPE +§(NAME)`, useLet, "write `let $1$2 = …`, or `let mut $1$2 = …` to change it later"},
	{`START(NAME) *§:=`, useLet, "write `let $1 = …`"},
	{`START(NAME) *§: *([\w\[\]]+) *=`, useLet, "write `let $1: $2 = …`"},
	{`START§mut +(NAME)`, useLet, "write `let mut $1 = …`"},
	{`\blet +mut +§\(`, "`mut` stands before each name", "write `let (mut a, mut b) = …`"},
	{`START(let +)?([\pL\d_\[\].]+ *§,[^=]*?) *=[^=]`, "several names need parentheses", "write `$1($2) = (…)`"},
	{`\breturn +([^;]*§,[^;}]*[^;} ])`, "several results make a tuple", "write `return ($1)`"},
	{`START(?:class|interface|typedef|mutable) +§`, "a type is defined with `struct` or `enum`", "write `struct P { x: f64 }`, and its methods in `impl P { … }`"},
	{`\bstruct +NAME *\{.*§`, "a struct has named fields, with commas between", "write `struct P { x: f64, n: i64 }`"},
	{`\b(\p{Lu}[\pL\d_]*) *\{ *(?:[^{}]*, *)?(NAME) *§=`, "a field's value follows a colon", "write `$1 { $2: … }`"},
	{`START(print|assert) +§(.*[^;])`, "`$1` is a function", "write `$1($2)`"},
	{`^\s*§@(NAME)`, "there are no decorators", "call a function, as in `grad(f)`; attributes look like `#[checkpoint]`, commands like `:time`"},
	{`START§:(NAME)`, "a command cannot stand inside braces", "close them first"},

	// Types.
	{`\b(?:Vec|Vector|Array|vector|List|list)§?(?:<|\[|\{)(?:Vec|vector|List|list)[<\[].*§|\b(?:Vec|vector|List|list)§[<\[](?:Vec|vector|List|list)[<\[]|\bMatrix§`, "an array's type is written in brackets", "write `[[f64]]`"},
	{`\b(?:Vec|Vector|Array|vector|List|list)§[<\[{]|CTYPE§\[\]`, "an array's type is written in brackets", "write `[f64]`"},
	{`\b(?:impl|dyn) +§Fn|\bFn(?:Mut|Once)?§\(|\bCallable§`, "a function's type is written with `fn`", "write `fn(f64) -> f64`"},
	{`\(CTYPE\) *§[\pL\d_.]`, "a cast is written with `as`", "write `n as f64`, or `x as i64`"},

	// Rust's macros and paths.
	{`(NAME)§?::(?:Float|Int)\d\d§?`, "a type follows one colon", "write `$1: f64`"},

	// Arrays.
	{`§\\\s*$`, "a line is not continued with `\\`", "end it with an operator, or put the expression in parentheses"},
	{`(?:^|[^\pL\d_)\] ]|let) *§\\(\pL+)`, "`\\$1` is not a name", "at the prompt or in a cell, Tab after `\\theta` gives θ"},
	{`§\\`, "there is no `\\`", "write `solve(A, b)`"},
	{`(NAME)§['’]\(`, "a prime is no derivative here", "write `grad($1)(…)`"},
	{`(NAME)§['’]`, "a name cannot hold `'`", "write `transpose($1)` for a matrix, or choose a name like `${1}2`"},
	{`\[[^\[\]]*(?:[\d.] +§-?[\d.][^\[\]]*;|,[^\[\]]*§;)`, "a matrix is an array of rows", "write `[[1.0, 2.0], [3.0, 4.0]]`"},
	{`\[[^\[\]]*[\d.] +§[\d.]`, "elements have commas between", "write `[1.0, 2.0, 3.0]`"},
	{`= *\{ *-?[\d.]+ *§,`, "an array stands in square brackets", "write `[1.0, 2.0, 3.0]`"},
	{`\{ *"[^"]*" *§:`, "there are no dictionaries", "define a struct: `struct P { x: f64 }`"},
	{`(NAME)\.§\(`, "functions work element by element as they are", "write `$1(…)`, or `map(a, $1)`"},
	{`(?:\.§|§\.)([-+*/^])`, "operators work element by element as they are", "write `$1` without the dot"},
	{`[\pL\d_] *§: *[-\pL\d_.]+ *: *[\pL\d_]`, "a range is written with `..`", "write `(a..=b).step_by(k)`, or `linspace(a, b, n)` for floats"},
	{`(?:\bin +[^:{]*?|\b)(\d+) *§: *([\pL\d_]+)`, "a range is written with `..`", "write `$1..=$2` to include the end, as in `for i in 0..n { … }`, which leaves it out"},
	{`\bin +[^{]*§:`, "a range is written with `..`", "write `for i in 0..n { … }`"},
	{`\.\.§[.<]|§…`, "a range has two dots", "write `a..b`, or `a..=b` to include the end"},

	// Operators.
	{`(?:\^|\*\*)§=.*(?:<<|>>)`, "`^` is a power, so there is no `^=`", "write `x = xor(x, …)`"},
	{`([\pL\d_.\[\]]+)\+§\+|§\+\+([\pL\d_.\[\]]+)`, "there is no `++`", "write `$1$2 += 1`"},
	{`([\pL\d_.\[\]]+)(?:-§-|--§)|§--([\pL\d_.\[\]]+)`, "there is no `--`", "write `$1$2 -= 1`"},
	{`(?:[-+*/=(\[,] *)§\+`, "there is no prefix `+`", "leave it out"},
	{`(NAME) *(?:\*\*|\^)§=`, "there is no `**=`", "write `$1 = $1 ** …` for a power, or `$1 = xor($1, …)` for bits"},
	{`§(?:and\b|∧)`, "logical and is written `&&`", "write `a && b`"},
	{`§(?:or\b|∨)`, "logical or is written `||`", "write `a || b`"},
	{`\bnot +§|§(?:¬|~[^=])`, "logical not is written `!`", "write `!c`, or `!(a < b)`"},
	{`§~=|<§>|!=§=`, "not-equal is written `!=`", "write `a != b`"},
	{`==§=|[\pL\d)\]] +§is\b`, "equality is written `==`", "write `a == b`"},
	{`§=<|=§<`, "at-most is written `<=`", "write `a <= b`"},
	{`\|§>`, "there is no `|>`", "write `f(x)`, or `x.f()`"},
	{`[\pL\d)\]] +§(?:mod|div)\b`, "remainder and quotient are operators", "write `a % b` or `a / b`"},
	{`([\pL\d_]+|\))§²`, "a power is written with `**`", "write `x ** 2`"},
	{`§[⁰¹³⁴-⁹⁻]`, "a power is written with `**`", "write `x ** 3`"},
	{`§[·⋅•]`, "a product is written with `*`", "write `a * b`, or `dot(a, b)` for two vectors"},
	{`§√`, "a root is a function", "write `sqrt(x)`"},
	{`§∞`, "infinity has a name", "write `INF`"},
	{`§[∑Σ]`, "a sum is a function", "write `sum(a)`"},
	{`§≈`, "there is no `≈`", "write `assert_close(a, b)`, or `abs(a - b) < 1e-9`"},
	{`§—`, "this is a dash, not a minus", "write `-`"},

	// Numbers.
	{`(\d+)\.§([eE][-+]?\d+)`, "a point needs a digit before the exponent", "write `$1.0$2`"},
	{`§([\d.]*\.\d*(?:e[-+]?\d+)?)[fF]\b`, "a number's suffix is its type", "write `${1}f32`, or just `$1`"},
	{`§(\d+)_?(?:[uU]?[lL]+|[ui](?:8|16|128))\b`, "the integer types are i64 and i32", "write `$1`"},
	{`§[\d.]+(?:j|im)\b`, "there are no complex numbers", "use a tuple or struct of two floats"},
	{`\b(?:let|mut|fn|struct) +§\d`, "a name cannot start with a digit", "put the digit later, as in `x1`"},
	{`§(\d*\.?\d+(?:e[-+]?\d+)?)([a-df-zA-DF-Z\p{Greek}][\pL\d_]*)`, "a product needs its `*`", "write `$1 * $2`"},
	{`(\b\d[\d.]*) *§\(`, "a product needs its `*`", "write `$1 * (…)`"},
	{`(\b\d[\d.]*) +§(\pL[\d₀-₉]?|PI|sin|cos|exp|sqrt) *(?:[-+*/^();]|$)`, "a product needs its `*`", "write `$1 * $2`"},
	{`\b(\d{1,3}) §(\d{3})\b`, "a number cannot hold spaces", "write `${1}_$2`"},
	{`\b(\d+)§,(\d+)\b`, "a decimal is written with a point", "write `$1.$2`"},
	{`^\s*(NAME) +§([\pL\d_.]+)$`, "expected an operator between `$1` and `$2`", "a call needs parentheses: `$1($2)`"},
	{`[^,(\[{ ] *§,`, "values with commas between need brackets", "write `(a, b)` for a tuple, or `[a, b]` for an array"},
}

const (
	namePattern  = `[\pL_][\pL\pM\pN_]*`
	cTypePattern = `\b(?:double|float|int|long|unsigned|size_t|bool|real|f64|f32|i64|i32|float64)`
	startPattern = `(?:^|[;{}])\s*`
)

var habitPatterns = sync.OnceValue(func() []*regexp.Regexp {
	expand := strings.NewReplacer("NAME", namePattern, "CTYPE", cTypePattern, "START", startPattern)
	patterns := make([]*regexp.Regexp, len(habits))
	for i, h := range habits {
		patterns[i] = regexp.MustCompile(expand.Replace(h.pattern))
	}
	return patterns
})

// recognise looks for a habit that explains a fault at pos.
func recognise(text string, pos int) (message, help string, ok bool) {
	const reach = 120 // bytes on either side
	before := text[max(0, pos-reach):pos]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ := strings.Cut(text[pos:min(len(text), pos+reach)], "\n")
	if after != "" {
		comment := slices.IndexFunc(Classify(after), func(p Piece) bool { return p.Class == ClassComment })
		if comment > 0 {
			after = after[:Classify(after)[comment].Start]
		}
	}
	unmarked := strings.NewReplacer("§", "", "\t", " ")
	line := strings.ToValidUTF8(unmarked.Replace(before)+"§"+strings.TrimRight(unmarked.Replace(after), " "), "")
	for i, pattern := range habitPatterns() {
		match := pattern.FindStringSubmatchIndex(line)
		if match == nil || !strings.Contains(line[match[0]:match[1]], "§") {
			continue
		}
		fill := func(template string) string {
			return unmarked.Replace(string(pattern.ExpandString(nil, template, line+"…", wholeGroups(line, match))))
		}
		help = fill(habits[i].help)
		if strings.Contains(habits[i].help, "SIGNATURE") {
			help = strings.Replace(help, "SIGNATURE", signature(fill("$1"), fill("$2")), 1)
		}
		return fill(habits[i].message), help, true
	}
	return "", "", false
}

// wholeGroups points each group that cuts through a bracket at the … that follows the line.
func wholeGroups(line string, match []int) []int {
	match = slices.Clone(match)
	for i := 2; i < len(match); i += 2 {
		depth, cut := 0, false
		s := scanner{text: line[:max(match[i+1], 0)], pos: max(match[i], 0)}
		for t := s.next(); t.kind != tEOF; t = s.next() {
			if t.opens() {
				depth++
			} else if t.closes() {
				depth--
			}
			cut = cut || depth < 0
		}
		if cut || depth != 0 {
			match[i], match[i+1] = len(line), len(line+"…")
		}
	}
	return match
}

// signature rewrites another language's parameters as those of a fn.
func signature(name, foreign string) string {
	cType := regexp.MustCompile(`^(?:const|void|` + cTypePattern + `)$`)
	var params []string
	for param := range strings.SplitSeq(foreign, ",") {
		words := strings.FieldsFunc(param, func(r rune) bool { return !IsNamePart(r) })
		at := slices.IndexFunc(words, func(word string) bool { return !cType.MatchString(word) })
		if at < 0 {
			continue
		}
		typ := "f64"
		if slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"int", "long", "size_t", "Int", "Int64", "i64"}, word)
		}) {
			typ = "i64"
		}
		if strings.ContainsAny(param, "*[{") {
			typ = "[" + typ + "]"
		}
		params = append(params, words[at]+": "+typ)
	}
	return "fn " + name + "(" + strings.Join(params, ", ") + ") -> f64 { … }"
}
