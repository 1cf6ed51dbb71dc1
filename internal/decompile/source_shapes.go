package decompile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/lists"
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
	case ir.StructForm, ir.EnumForm:
		return s.Name
	case ir.StringForm:
		return "String"
	}
	if len(s.Parts) == 1 {
		return "(" + typeText(s.Parts[0]) + ",)"
	}
	return "(" + strings.Join(lists.Map(s.Parts, typeText), ", ") + ")"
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
	switch s.Form {
	case ir.StringForm:
		return []expr{w.builtinCall("map", w.builtinCall("chars", e), atom("|item| item as i32"))}
	case ir.EnumForm:
		return w.unpackEnum(e, s.Parts[1:])
	case ir.ArrayForm:
		leaves := w.unpack(atom("item"), s.Parts[0])
		if len(leaves) == 0 {
			leaves = []expr{atom("false")}
		}
		return lists.Map(leaves, func(leaf expr) expr { return w.builtinCall("map", e, atom("|item| "+leaf.text)) })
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

// unpackEnum gives the number of e's variant, and then the leaves of every variant, which are zero for all but that one.
func (w *writer) unpackEnum(e expr, variants []*ir.Shape) []expr {
	var numbers []string
	leaves := []expr{{}}
	for k, variant := range variants {
		blanks := slices.Repeat([]expr{atom("_")}, len(variant.Parts))
		numbers = append(numbers, fmt.Sprintf("%s => %d", record(variant, blanks).text, k))
		for i, part := range variant.Parts {
			pattern := record(variant, slices.Replace(slices.Clone(blanks), i, i+1, atom("item")))
			for j, leaf := range w.unpack(atom("item"), part) {
				arms := []string{pattern.text + " => " + leaf.text, "_ => " + w.constant(ir.Zero(part.Leaves()[j]), true).text}
				leaves = append(leaves, matching(e, arms[:min(2, len(variants))]))
			}
		}
	}
	leaves[0] = matching(e, numbers)
	return leaves
}

func matching(e expr, arms []string, parts ...expr) expr {
	return compose("match "+e.within(orLevel)+" { "+strings.Join(arms, ", ")+" }", ifLevel, append(parts, e)...)
}

// record is a struct or a variant, as a value or as a pattern.
func record(s *ir.Shape, parts []expr) expr {
	switch {
	case s.Positional && len(parts) == 0:
		return atom(s.Name)
	case s.Positional:
		return apply(s.Name, parts...)
	}
	fields := make([]string, len(parts))
	for i, part := range parts {
		fields[i] = s.Fields[i] + ": " + part.text
	}
	return compose(s.Name+" { "+strings.Join(fields, ", ")+" }", ifLevel, parts...)
}

// pack is the value that leaves make up.
func (b *sourceBody) pack(leaves []expr, s *ir.Shape) expr {
	switch {
	case isLeaf(s):
		return leaves[0]
	case len(leaves) > 0 && b.wholes[leaves[0].text].typeText == typeText(s) && b.wholes[leaves[0].text].leaves == list(leaves):
		return b.wholes[leaves[0].text].expr
	case s.Form == ir.TextForm:
		return atom(format.Quote(s.Name))
	case s.Form == ir.StringForm:
		return b.builtinCall("from_chars", b.builtinCall("map", leaves[0], atom("|item| item as i64")))
	case s.Form == ir.ArrayForm:
		var e expr
		b.scope(func() {
			i := atom(b.fresh("i"))
			item := b.pack(lists.Map(leaves, func(leaf expr) expr { return indexed(leaf, i) }), s.Parts[0])
			e = b.builtinCall("array", b.builtinCall("len", leaves[0]), compose("|"+i.text+"| "+item.text, ifLevel, item))
		})
		return e
	}
	parts := b.packAll(leaves, s.Parts)
	switch {
	case s.Form == ir.StructForm:
		return record(s, parts)
	case s.Form == ir.EnumForm:
		var arms []string
		for k, variant := range parts[1:] {
			arms = append(arms, fmt.Sprintf("%d => %s", k, variant.text))
		}
		arms[len(arms)-1] = "_ => " + parts[len(arms)].text
		return matching(parts[0], arms, parts[1:]...)
	case len(parts) == 1:
		return compose("("+parts[0].text+",)", atomLevel, parts...)
	}
	return tuple(parts)
}

func (b *sourceBody) packAll(leaves []expr, shapes []*ir.Shape) []expr {
	return lists.Map(shapes, func(s *ir.Shape) expr {
		n := len(s.Leaves())
		own := leaves[:n]
		leaves = leaves[n:]
		return b.pack(own, s)
	})
}

// isRebuilt reports whether a value of this shape takes more than reading fields to unpack.
// Packing one may repeat a leaf, or leave one out.
func isRebuilt(s *ir.Shape) bool {
	return s.Form == ir.ArrayForm && !isLeaf(s) || s.Form == ir.EnumForm || s.Form == ir.StringForm || slices.ContainsFunc(s.Parts, isRebuilt)
}

func holds(s *ir.Shape, form ir.Form) bool {
	return s.Form == form || slices.ContainsFunc(s.Parts, func(part *ir.Shape) bool { return holds(part, form) })
}

// labels marks the leaves that are text, or the number of a variant.
func labels(s *ir.Shape) []bool {
	marks := slices.Concat(lists.Map(s.Parts, labels)...)
	if len(marks) == 0 {
		marks = make([]bool, len(s.Leaves()))
	}
	if s.Form == ir.EnumForm || s.Form == ir.StringForm {
		marks[0] = true
	}
	return marks
}
