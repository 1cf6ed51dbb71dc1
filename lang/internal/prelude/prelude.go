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

// Heads parses the built-in functions and their rules, but for their bodies. Those would take
// longer than all the rest of a first gradient.
func Heads() []syntax.Stmt { return must(syntax.ParseHeads(builtinsSource())) }

// Whole parses one of them with its body.
func Whole(head *syntax.Func) *syntax.Func {
	return must(syntax.ParseEntry(context.Background(), head.Span())).(*syntax.Func)
}

// Methods parses the built-in types and methods.
func Methods() []syntax.Stmt {
	return must(syntax.Parse(context.Background(), source("methods"))).Entries
}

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

func must[T any](parsed T, err error) T {
	if err != nil {
		panic(err)
	}
	return parsed
}
