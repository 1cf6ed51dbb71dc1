package exporttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Strict are the flags of gcc that exported code must pass.
var Strict = strings.Fields("-std=c99 -pedantic -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all " +
	"--param asan-instrumentation-with-call-threshold=0") // the same checks, but quicker to compile

// A Batch is exports that are built as one program, since most of gcc's time goes on their common runtime.
type Batch struct {
	t       testing.TB
	folder  string
	Flags   []string // beside Strict
	exports []exported
	// Compared counts the exports that have been checked.
	Compared int
}

type exported struct {
	name, about string
	want        Answer
	tolerance   float64
}

// NewBatch returns an empty batch.
func NewBatch(t testing.TB) *Batch { return &Batch{t: t, folder: t.TempDir()} }

// Len is how many exports wait for Check.
func (b *Batch) Len() int { return len(b.exports) }

// Add exports an expression as a function without parameters, and notes what it gives in the session.
// If it cannot be exported, Add returns the refusal.
func (b *Batch) Add(s *Session, expression, about string, tolerance float64) (refusal Answer) {
	name := fmt.Sprint("e", len(b.exports))
	closure := "|| { " + hideArguments(s, expression) + "\n}"
	if refusal = s.Ask(fmt.Sprintf(":export %s --to %q", closure, filepath.Join(b.folder, name+".c"))); refusal.Report == "" {
		b.exports = append(b.exports, exported{name, about, s.Ask("(" + closure + ")()"), tolerance})
	}
	return refusal
}

// hideArguments puts the arguments of a call in a global, so that the optimiser cannot fold it to its result.
func hideArguments(s *Session, expression string) string {
	callee, args, isCall := s.Parts(expression)
	if !isCall || len(args) == 0 || s.Ask("let mut hidden_ = ("+strings.Join(args, ", ")+",);").Report != "" {
		return expression
	}
	for i := range args {
		args[i] = fmt.Sprint("hidden_.", i)
	}
	hidden := callee + "(" + strings.Join(args, ", ") + ")"
	if same := s.Ask(":type " + hidden); same.Report != "" || same != s.Ask(":type "+expression) {
		return expression // a literal took its type from the callee
	}
	return hidden
}

// Check builds and runs the exports, compares each with its session, and empties the batch.
func (b *Batch) Check() {
	b.t.Helper()
	if len(b.exports) == 0 {
		return
	}
	var paragraphs []string
	main, seen := "#include <stdio.h>\nint main(void) {\nadrepl_error error;\n", map[string]bool{}
	for _, e := range b.exports {
		for paragraph := range strings.SplitSeq(b.read(e.name+".c")+"\n", "\n\n") {
			if !seen[paragraph] {
				paragraphs, seen[paragraph] = append(paragraphs, paragraph), true
			}
		}
		main += caller(e.name, b.read(e.name+".h"))
	}
	// Without its last sweep, a call that succeeds leaks whatever it has miscounted.
	const sweep = "while (run.newest) {"
	source := strings.Replace(strings.Join(paragraphs, "\n\n"), sweep, "while (run.newest && run.status != ADREPL_OK) {", 1)
	if strings.Contains(source, "ad_call(") && !strings.Contains(source, "run.status != ADREPL_OK") {
		b.t.Fatalf("the runtime no longer has %q", sweep)
	}
	lines := strings.Split(Run(b.t, b.folder, source+"\n"+main+"return 0;\n}\n", b.Flags...), "\x00")
	for i, e := range b.exports {
		got, failure := strings.CutPrefix(lines[i], "error: ")
		same := Close(Numbers(got), Numbers(e.want.Result), e.tolerance)
		bothSay := func(words string) bool {
			return strings.Contains(got, words) && strings.Contains(e.want.Message, words)
		}
		if failure {
			same = numberPattern.ReplaceAllString(got, "") == numberPattern.ReplaceAllString(e.want.Message, "") ||
				strings.Contains(got, "…") || bothSay("too deep") || bothSay("out of memory")
		}
		if !same || failure != (e.want.Report != "") {
			b.t.Errorf("%.6000s\nC gives  %.600s\nand adrepl %.600s%s", e.about, lines[i], e.want.Result, e.want.Message)
		}
	}
	b.Compared, b.exports = b.Compared+len(b.exports), nil
}

func (b *Batch) read(name string) string {
	text, err := os.ReadFile(filepath.Join(b.folder, name))
	if err != nil {
		b.t.Fatal(err)
	}
	return string(text)
}

// Run builds a C program in a folder, with the strict flags and these, and gives its output.
func Run(t testing.TB, folder, source string, flags ...string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(folder, "main.c"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	var output []byte
	for _, words := range [][]string{slices.Concat([]string{"gcc", "main.c", "-o", "main"}, Strict, flags, []string{"-lm"}), {"./main"}} {
		var errors strings.Builder
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Dir, command.Stderr = folder, &errors
		command.Env = append(os.Environ(), "ASAN_OPTIONS=allocator_may_return_null=1") // as realloc does without it
		var err error
		if output, err = command.Output(); err != nil {
			t.Fatalf("%s: %v\n%.6000s", words[0], err, &errors)
		}
	}
	return string(output)
}

var (
	structPattern = regexp.MustCompile(`(?s)typedef struct \{\n(.*?)\} (\w+);`)
	memberPattern = regexp.MustCompile(`(\w+) (\*?)(\w+);(?: // if (\w+) is (\d+))?`)
)

// caller is statements that call an export and print its result, whose type they know only from the header.
func caller(name, header string) string {
	members := map[string][][]string{}
	for _, definition := range structPattern.FindAllStringSubmatch(header, -1) {
		members[definition[2]] = memberPattern.FindAllStringSubmatch(definition[1], -1)
	}
	var printer func(typeName, value string, depth int) string
	printer = func(typeName, value string, depth int) (code string) {
		switch list := members[typeName]; {
		case typeName == "char":
		case typeName == "float":
			return fmt.Sprintf("printf(\"%%.9g \", %s);\n", value)
		case list == nil:
			return fmt.Sprintf("printf(\"%%.17g \", (double)%s);\n", value)
		case list[0][2] == "*":
			i := fmt.Sprint("i", depth)
			element := printer(list[0][1], value+".data["+i+"]", depth+1)
			if strings.HasSuffix(typeName, "_string") {
				element = fmt.Sprintf("putchar(%[1]s.data[%[2]s] < 128 ? %[1]s.data[%[2]s] : 'x');\n", value, i)
			}
			return fmt.Sprintf("for (int64_t %[1]s = 0; %[1]s < %[2]s.len; %[1]s++) {\n%[3]s}\nputchar(' ');\n", i, value, element)
		default:
			for _, m := range list {
				if m[4] != "" {
					code += fmt.Sprintf("if (%s.%s == %s) {\n%s}\n", value, m[4], m[5], printer(m[1], value+"."+m[3], depth))
				} else if isEnum := len(list) > 1 && list[1][4] != ""; !isEnum {
					code += printer(m[1], value+"."+m[3], depth)
				}
			}
		}
		return code
	}
	result := regexp.MustCompile(`(\w+) \*result, `).FindStringSubmatch(header)[1]
	free := ""
	if strings.Contains(header, name+"_free(") {
		free = name + "_free(&result);\n"
	}
	return fmt.Sprintf("{\n%s result;\nif (%s(&result, &error) != ADREPL_OK) printf(\"error: %%s\", error.message);\nelse {\n%s%s}\nputchar(0);\n}\n",
		result, name, printer(result, "result", 0), free)
}
