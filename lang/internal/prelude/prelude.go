// Package prelude holds the parts of the language that are written in the language itself.
//
// builtins/*.ad has most built-in functions, with their derivative rules. There Float
// stands for both float types, and Number for the integers too.
//
// methods/*.ad has Option, and the methods that Rust gives vectors, numbers and
// strings. They are generic functions like a user's.
package prelude

import (
	"context"
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

//go:embed builtins/*.ad methods/*.ad
var files embed.FS

var builtinsSource = sync.OnceValue(func() *ir.Source { return source("builtins") })

// Builtins parses the built-in functions and their rules.
func Builtins() []syntax.Stmt { return parse(builtinsSource()) }

// Methods parses the built-in types and methods.
func Methods() []syntax.Stmt { return parse(source("methods")) }

// Span is the place of generated library code, which the user's call replaces.
func Span() ir.Span { return ir.Span{Source: builtinsSource()} }

func source(folder string) *ir.Source {
	var text strings.Builder
	paths, _ := fs.Glob(files, folder+"/*.ad")
	for _, path := range paths {
		part, _ := files.ReadFile(path) // an embedded file is always there
		text.Write(append(part, '\n'))
	}
	return &ir.Source{Name: "prelude", Text: strings.ReplaceAll(text.String(), "\r\n", "\n"), Prelude: true}
}

func parse(source *ir.Source) []syntax.Stmt {
	input, err := syntax.Parse(context.Background(), source)
	if err != nil {
		panic(err)
	}
	return input.Entries
}
