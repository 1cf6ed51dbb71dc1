package decompile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// The IR has only leaves. These functions take the user's tuples and structs
// apart into leaves, and put them together again.

func typeText(s *ir.Shape) string {
	switch s.Form {
	case ir.ScalarForm:
		return s.Kind.String()
	case ir.ArrayForm:
		return "[" + typeText(s.Parts[0]) + "]"
	case ir.StructForm:
		return s.Name
	}
	if len(s.Parts) == 1 {
		return "(" + typeText(s.Parts[0]) + ",)"
	}
	return "(" + strings.Join(mapped(s.Parts, typeText), ", ") + ")"
}

// isLeaf reports whether a value of this shape is one value of the IR as it stands.
func isLeaf(s *ir.Shape) bool {
	return s.Form == ir.ScalarForm || s.Form == ir.ArrayForm && isLeaf(s.Parts[0])
}

func shapeOf(t ir.Type) *ir.Shape {
	if t.IsArray() {
		return &ir.Shape{Form: ir.ArrayForm, Parts: []*ir.Shape{shapeOf(t.At(1))}}
	}
	return &ir.Shape{Kind: t.Kind}
}

// shapeOfAll is a tuple of the shapes, or the only one.
func shapeOfAll(shapes []*ir.Shape) *ir.Shape {
	if len(shapes) == 1 {
		return shapes[0]
	}
	return &ir.Shape{Form: ir.TupleForm, Parts: shapes}
}

// unpack is an expression for each leaf of e, which is a name or a field of one.
func (w *writer) unpack(e expr, s *ir.Shape) []expr {
	if isLeaf(s) {
		return []expr{e}
	}
	if s.Form == ir.ArrayForm {
		leaves := w.unpack(atom("item"), s.Parts[0])
		if len(leaves) == 0 {
			leaves = []expr{atom("false")}
		}
		return mapped(leaves, func(leaf expr) expr { return w.builtinCall("map", e, atom("|item| "+leaf.text)) })
	}
	var leaves []expr
	for i, part := range s.Parts {
		field := fmt.Sprint(i)
		if s.Form == ir.StructForm {
			field = s.Fields[i]
		}
		leaves = append(leaves, w.unpack(compose(e.text+"."+field, atomLevel, e), part)...)
	}
	return leaves
}

// pack is the value that leaves make up.
func (b *sourceBody) pack(leaves []expr, s *ir.Shape) expr {
	switch {
	case isLeaf(s):
		return leaves[0]
	case len(leaves) > 0 && b.wholes[leaves[0].text].typeText == typeText(s) && b.wholes[leaves[0].text].leaves == list(leaves):
		return b.wholes[leaves[0].text].expr
	case s.Form == ir.TextForm:
		return atom(quote(s.Name))
	case s.Form == ir.ArrayForm:
		var e expr
		b.scope(func() {
			i := atom(b.fresh("i"))
			item := b.pack(mapped(leaves, func(leaf expr) expr { return indexed(leaf, i) }), s.Parts[0])
			e = b.builtinCall("array", b.builtinCall("len", leaves[0]), compose("|"+i.text+"| "+item.text, ifLevel, item))
		})
		return e
	}
	parts := b.packAll(leaves, s.Parts)
	switch {
	case s.Form == ir.StructForm:
		for i, field := range s.Fields {
			parts[i].text = field + ": " + parts[i].text
		}
		return compose(s.Name+" { "+list(parts)+" }", ifLevel, parts...)
	case len(parts) == 1:
		return compose("("+parts[0].text+",)", atomLevel, parts...)
	}
	return tuple(parts)
}

func (b *sourceBody) packAll(leaves []expr, shapes []*ir.Shape) []expr {
	return mapped(shapes, func(s *ir.Shape) expr {
		n := len(s.Leaves())
		own := leaves[:n]
		leaves = leaves[n:]
		return b.pack(own, s)
	})
}

// hasArrayOfParts reports whether packing a value of this shape repeats its leaves.
func hasArrayOfParts(s *ir.Shape) bool {
	return s.Form == ir.ArrayForm && !isLeaf(s) || slices.ContainsFunc(s.Parts, hasArrayOfParts)
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", `\r`).Replace(text) + `"`
}
