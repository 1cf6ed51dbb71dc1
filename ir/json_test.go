package ir

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestFilesKnowEveryField fails when the IR gains a field, until someone has decided what a file does with it.
func TestFilesKnowEveryField(t *testing.T) {
	for _, c := range []struct {
		of               any
		written, dropped string
	}{
		{Attrs{}, "Callee Math Global Host Text Help Flip Reverse Bounded Snapshots Wrt WithValue Quiet Primals Recalled Slot", "InRange Fresh Sweeps Slots Cause"},
		{Instr{}, "Op Args Results Blocks Attrs Role", "Parent Span Origin"},
		{Block{}, "Params Instrs Yield", "Parent Twin"},
		{Value{}, "Type Name Role Bits", "Def Owner Undef InTape Origin"},
		{Func{}, "Name Body Checkpoint Rules", "Results Span Builtin Wrapper Replay Schedule"},
		{Rules{}, "Wrt JVP Recurrence VJP Forward Reverse", "Blind"},
		{Slot{}, "Number InFrame", ""},
		{Global{}, "Name Type Constant", ""},
		{Host{}, "Name Args Effect", ""},
		{Shape{}, "Form Kind Name Fields Parts Positional", ""},
	} {
		for field := range reflect.TypeOf(c.of).Fields() {
			if field.IsExported() && !slices.Contains(strings.Fields(c.written+" "+c.dropped), field.Name) {
				t.Errorf("%T.%s is new: carry it in json*.go, or list it here if code means the same without it", c.of, field.Name)
			}
		}
	}
}

func formatPage(t *testing.T) string {
	page, err := os.ReadFile("../docs/ir-format.md")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(page), "\r", "")
}

func TestThePageDefinesEveryWord(t *testing.T) {
	page, words := formatPage(t), slices.Concat(roleNames, formNames[1:], effectNames)
	for name, model := range operations() {
		words = append(words, name)
		if !model.Op.hasCallee() && model.Op.blocks() == 0 && usage(&model) == "" {
			t.Errorf("the verifier cannot say what %s takes", name)
		}
	}
	for _, a := range attributes {
		words = append(words, a.key)
	}
	for _, rule := range new(Rules).byKey() {
		words = append(words, rule.key)
	}
	for _, word := range words {
		if !strings.Contains(page, "`"+word+"`") {
			t.Errorf("the page lacks `%s`", word)
		}
	}
}

// TestThePagesFileIsWrittenBack also pins the layout of version 1.
func TestThePagesFileIsWrittenBack(t *testing.T) {
	example := regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(formatPage(t))[1]
	if again := rewritten(t, example); again != example {
		t.Errorf("it came back as\n%s", again)
	}
}

func TestConstantsKeepEveryBit(t *testing.T) {
	const constants = `{"f64": -0.0}, {"f64": 5e-324}, {"f64": 0.1}, {"f64": "nan"}, {"f64": "-inf"}, {"f32": 0.1}, {"f32": "inf"}, ` +
		`{"i64": "-9223372036854775808"}, {"i64": 9007199254740992}, {"i32": -7}, {"bool": true}, {"[~[f32]]": []}`
	again := rewritten(t, `{"format": "adrepl-ir", "version": 1, "functions": [{"name": "f", "yield": [`+constants+`]}]}`)
	if !strings.Contains(again, constants) {
		t.Errorf("they came back as\n%s", again)
	}
}

func rewritten(t *testing.T, text string) string {
	file, err := ReadJSON(&Source{Name: "f.json", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	again, err := file.JSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(again)
}
