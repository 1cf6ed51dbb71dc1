package decompile

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// The adjoint of an array has no length in the IR. In source it is a plain array
// that may be too short, and is zero past its end. These helpers work on such arrays.
const (
	getHelper = "adj_get"
	setHelper = "adj_set"
	addHelper = "adj_add"
	fitHelper = "adj_fit"
)

const helpersComment = "// An array's adjoint starts empty, grows when it is written, and is 0 past its end.\n"

// helper is the name of a helper for arrays of type t that takes this many indices.
func (w *writer) helper(kind string, t ir.Type, indices int) string {
	want := kind
	if kind == addHelper && indices == 0 {
		want += "_all"
	} else if (kind == addHelper || kind == setHelper) && indices < t.Rank {
		want += "_row" + strings.TrimPrefix(fmt.Sprint(indices), "1")
	}
	if t.Rank > 1 {
		want += fmt.Sprintf("_%dd", t.Rank)
	}
	if t.Kind == ir.F32 {
		want += "_f32"
	}
	if w.helperNames[want] == "" {
		rest := w.helperText(kind, t, indices)
		// The same helper, entered with an earlier derivative, may be replaced.
		name := w.itemName(want, func(name, text string) bool { return text == "fn "+name+rest })
		w.helperNames[want], w.helpers = name, append(w.helpers, "fn "+name+rest+"\n")
	}
	return w.helperNames[want]
}

// helperText is a helper from its parameters on.
func (w *writer) helperText(kind string, t ir.Type, indices int) string {
	length := w.builtin("len")
	zero := func(t ir.Type) string { return w.constant(ir.Zero(t), false).text }
	switch {
	case kind == getHelper:
		return fmt.Sprintf("(d: %s, i: i64) -> %s { if i < %s(d) { d[i] } else { %s } }", t, t.At(1), length, zero(t.At(1)))
	case kind == fitHelper:
		item := w.helper(getHelper, t, 1) + "(d, i)"
		if t.Rank > 1 {
			item = w.helper(fitHelper, t.At(1), 0) + "(" + item + ", like[i])"
		}
		return fmt.Sprintf("(d: %[1]s, like: %[1]s) -> %[1]s {\n    %s(%s(like), |i| %s)\n}", t, w.builtin("array"), length, item)
	case indices == 0 && kind == setHelper:
		return fmt.Sprintf("(d: %[1]s, e: %[1]s) -> %[1]s { e }", t)
	case indices == 0:
		return fmt.Sprintf("(mut d: %[1]s, e: %[1]s) -> %[1]s {\n    for i in 0..%s(e) { d = %s(d, i, e[i]); }\n    d\n}", t, length, w.helper(addHelper, t, 1))
	}
	params, statements, place := "", "", "d"
	for depth := range indices {
		i := fmt.Sprint("i", depth)
		if indices <= len("ijk") {
			i = "ijk"[depth : depth+1]
		}
		params += i + ": i64, "
		statements += fmt.Sprintf("    while %s(%s) <= %s { %[2]s.push(%[4]s); }\n", length, place, i, zero(t.At(depth+1)))
		place += "[" + i + "]"
	}
	write := place + " = v"
	if kind == addHelper && indices == t.Rank {
		write = place + " += v"
	} else if kind == addHelper {
		write = fmt.Sprintf("%s = %s(%[1]s, v)", place, w.helper(addHelper, t.At(indices), 0))
	}
	return fmt.Sprintf("(mut d: %[1]s, %sv: %s) -> %[1]s {\n%[4]s    %s;\n    d\n}", t, params, t.At(indices), statements, write)
}
