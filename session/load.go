package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// maxLoadDepth is how many files may be loading each other at once.
const maxLoadDepth = 64

func (e *evaluation) Load(path string, at ir.Span) error {
	path = e.Files().Locate(path, at, e.path)
	if strings.HasSuffix(strings.ToLower(path), ".ipynb") {
		return &ir.Error{Span: at, Message: ":load reads source files, not notebooks", Help: "run it with `adrepl run " + path + "`, or open it in Jupyter"}
	}
	data, err := e.Files().Read(path, syntax.MaxInputBytes)
	if err != nil {
		return e.Files().Error(at, "read", path, err)
	}
	if slices.ContainsFunc(append([]string{e.path}, e.loading...), func(other string) bool { return e.Files().AreSame(path, other) }) {
		return &ir.Error{Span: at, Message: path + " is already running, so loading it here would never end"}
	}
	if len(e.loading) == maxLoadDepth {
		return &ir.Error{Span: at, Message: fmt.Sprintf("files load each other more than %d deep", maxLoadDepth)}
	}
	file := *e
	file.path, file.loading = path, append(slices.Clone(e.loading), e.path)
	return file.Enter(syntax.NewSource(path, data))
}
