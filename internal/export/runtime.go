package export

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The runtime is a list of definitions with an empty line between each two, and
// none within one. Each comes after those that it uses.
//
//go:embed runtime/*.c
var runtimeFiles embed.FS

// runtimeFor gives the definitions that code needs, since a compiler warns of any other.
func runtimeFor(code string) string {
	var definitions []string
	paths, _ := fs.Glob(runtimeFiles, "runtime/*.c") // the pattern is sound, and so are embedded files
	for _, path := range paths {
		text, _ := runtimeFiles.ReadFile(path)
		definitions = append(definitions, strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n\n")...)
	}
	definer := map[string]int{} // the first definition that mentions a name
	for i, definition := range slices.Backward(definitions) {
		for _, name := range runtimeNames(definition) {
			definer[name] = i
		}
	}
	needed := make([]bool, len(definitions))
	var need func(string)
	need = func(text string) {
		for _, name := range runtimeNames(text) {
			if i, known := definer[name]; known && !needed[i] {
				needed[i] = true
				need(definitions[i])
			}
		}
	}
	need(code)
	var kept []string
	for i, definition := range definitions {
		if needed[i] {
			kept = append(kept, definition+"\n")
		}
	}
	return strings.Join(kept, "\n")
}

// runtimeTokens matches the runtime's names, and what only looks like a use of one: a
// comment, a string, and the mention of ad_array in ad_word, which comes before it.
var runtimeTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`//.*|"(?:\\.|[^"\\])*"|struct ad_array \*row|\b(?:ad|AD)_\w+`)
})

func runtimeNames(code string) []string {
	return slices.DeleteFunc(runtimeTokens().FindAllString(code, -1), func(token string) bool { return !strings.HasPrefix(strings.ToLower(token), "ad_") })
}
