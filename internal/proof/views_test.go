package proof

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/lang"
	"github.com/adrepl/adrepl/session"
)

// A viewer shows the views of one program, in a terminal so wide that nothing wraps. It keeps the first error.
type viewer struct {
	t     *rapid.T
	s     *session.Session
	flags string
	err   error
}

func wideSession() *session.Session {
	return session.New(session.Options{Width: func() int { return 10_000 }})
}

func newViewer(t *rapid.T, p program) *viewer {
	if p.verdict == fails {
		t.Skip("it does not run to its end")
	}
	v := &viewer{t: t, s: wideSession()}
	v.show(p.items)
	v.flags = " --engine interp --tape stack --save " + rapid.SampledFrom([]string{"min", "min", "all"}).Draw(t, "")
	return v
}

func (v *viewer) show(input string) string {
	a := ask(v.t.Context(), v.s, input+v.flags)
	if a.fault != "" {
		v.fail("%s failed: %s", input, a.fault)
	}
	return strings.Join(a.lines, "\n")
}

func (v *viewer) fail(format string, args ...any) {
	if v.err == nil {
		v.err = fmt.Errorf("with"+v.flags+": "+format, args...)
	}
}

// sumOf adds up the first group of each match of a pattern.
func sumOf(text, pattern string) (sum int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", "")) // the patterns admit only integers
		sum += n
	}
	return sum
}

func TestViewsAccountForEveryByteOfTape(t *testing.T) {
	taped := 0
	eachProgram(t, 8, func(t *rapid.T, p program, _ *session.Session) error {
		v, call := newViewer(t, p), "f("+p.objective.argsText()+")"
		defer v.s.Close()
		peak, explained := sumOf(v.show(":cost "+call), `peak tape: (\d+) bytes`), v.show(":explain "+call)
		flowing := strings.Join(strings.Fields(explained), " ")
		if lines, told := sumOf(flowing, `: ([\d,]+) bytes?\b`), sumOf(flowing, `tape holds ([\d,]+) byte`); lines != peak || told != peak {
			v.fail(":cost measures %d bytes, but the lines of :explain have %d, and its total is %d:\n%s", peak, lines, told, explained)
		}
		if peak > 0 {
			taped++
		}
		v.checkSlotTable(peak)
		return v.err
	})
	if taped < *programs/32 {
		t.Errorf("only %d programs had a tape", taped)
	}
}

var (
	slotRow   = regexp.MustCompile(`(?m)^((?:#[\d-]+ ?)*) .*  (?:\w+; )?(?:saved|pushed)[ \w]*$`)
	slotRange = regexp.MustCompile(`#(\d+)(?:-(\d+))?`)
	pushLine  = regexp.MustCompile(`(?m)^\W*push (#\d+)`)
)

// checkSlotTable finds each push of the code that :cost runs among the rows that are saved.
func (v *viewer) checkSlotTable(peak int) {
	tape, saved := v.show(":tape value_and_grad(f)"), map[string]bool{}
	rows := slotRow.FindAllStringSubmatch(tape, -1)
	for _, row := range rows {
		for _, numbers := range slotRange.FindAllStringSubmatch(row[1], -1) {
			first, _ := strconv.Atoi(numbers[1])
			last, _ := strconv.Atoi(numbers[2]) // it is 0 if there is none
			for n := first; n <= max(first, last); n++ {
				saved[fmt.Sprint("#", n)] = true
			}
		}
	}
	for _, push := range pushLine.FindAllStringSubmatch(v.show(":ir value_and_grad(f) trim"), -1) {
		if !saved[push[1]] && !strings.Contains(tape, "left out; the final code saves") {
			v.fail("the final code has push %s, but no row that is saved has it:\n%s", push[1], tape)
		}
	}
	if plain := v.show(":tape f"); peak > 0 && (rows == nil || !slotRow.MatchString(plain)) {
		v.fail("the tape takes %d bytes, but the table saves nothing:\n%s", peak, plain)
	}
}

var (
	// A word is a name with its marks, fields and suffixes.
	word = regexp.MustCompile(`[∂∇]*[\pL_][\pL\pN_]*(?:\.[\pL\pN_]+)*′*`)
	// madeUp matches the names that are the compiler's own.
	madeUp = regexp.MustCompile(`^[∂d]*[vut]\d+(?:\.\d+)*′*$|′$|^∂|\.\d+$`)
	// definitions matches what a line of code or a row sets: the left of an assignment, parameters, and the variables of a loop.
	definitions = regexp.MustCompile(`(?m)(?:^[^=\n]*|(?:  |\{ |, |carry )[^=\n{]*?) = |fn \S+\(.*\{|call [^\s(]+|(?:for|loop) [^\s,]+(?:, [^\s,]+)*|^[ \d]+\S+  `)
	remarks     = regexp.MustCompile(`(?m)//.*?(?:   |$)|\S+…`) // and words that were cut
)

// checkNames fails if a view uses a name that neither it nor the program defines.
func (v *viewer) checkNames(command, source string) {
	text := strings.ReplaceAll(v.show(command), "ᵀ", "")
	if strings.Contains(text, " left out") {
		return
	}
	defined := slices.Concat(word.FindAllString(source, -1), lang.Builtins())
	for _, left := range definitions.FindAllString(text, -1) {
		defined = append(defined, word.FindAllString(left, -1)...)
	}
	for _, name := range word.FindAllString(remarks.ReplaceAllString(text, " "), -1) {
		// ∂x may be told of, and x.0 is a field, wherever the program has x.
		stem := strings.TrimLeft(name, "∂")
		if madeUp.MatchString(name) && stem != "" && !slices.Contains(defined, name) && !slices.Contains(defined, stem) && !isField(stem, source) {
			v.fail("%s is not defined in %s:\n%s", name, command, text)
		}
	}
}

// isField reports whether name is a part of a variable that the source has.
func isField(name, source string) bool {
	variable, _, hasField := strings.Cut(name, ".")
	return hasField && slices.Contains(word.FindAllString(strings.ReplaceAll(source, ".", " "), -1), variable)
}

func TestViewsDefineEveryNameThatTheyUse(t *testing.T) {
	eachProgram(t, 8, func(t *rapid.T, p program, _ *session.Session) error {
		v, call := newViewer(t, p), "f("+p.objective.argsText()+")"
		defer v.s.Close()
		for _, command := range []string{":tape f", ":stages f", ":explain " + call, ":trace " + call, ":graph " + call} {
			v.checkNames(command, p.items)
		}
		return v.err
	})
}
