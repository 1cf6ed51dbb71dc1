package check

// There are no pointers. A variable that Rust would make a &mut, as in
// `for x in a.iter_mut()` or `let row = &mut m[i]`, is another name for a place: to
// read it loads a[i], and to assign to it stores there. One that is never assigned
// to is an ordinary variable.

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
)

// borrow checks a place that is written after &mut.
func (c *Checker) borrow(x syntax.Expr) *program.Reference {
	c.place(x, nil)
	return &program.Reference{Root: writtenRoot(x).(*syntax.Name)}
}

// referenceIn is what the variables of a pattern for x refer to, or nil. The place under x has been checked.
func (c *Checker) referenceIn(x syntax.Expr, p syntax.Pattern) *program.Reference {
	if ref, ok := x.(*syntax.RefMut); ok {
		t := c.expr(ref.X)
		if c.Types[x] = t; !c.IsSelection(ref.X) || p == nil {
			return c.borrow(ref.X)
		}
		fault.At(x.Span(), "assign to the slice itself, or pass it to a function", "a variable cannot refer to a slice")
	}
	root, isPlace := writtenRoot(x).(*syntax.Name)
	if _, whole := p.(*syntax.NamePattern); whole || !isPlace || c.IsSelection(x) || c.Builtins[root] != nil || c.Applications[root] != nil {
		return nil
	}
	if v := c.Locals[root]; root == x && v != nil && (v.RefMut || v.Reference != nil) {
		return &program.Reference{Root: root, Implicit: true}
	}
	return &program.Reference{Root: root, OnRequest: true}
}

// writeThrough checks an assignment to a variable that refers to a place.
func (c *Checker) writeThrough(x *syntax.Name, v *program.Variable, whole bool) {
	if v.Reference.Implicit && whole && !x.Starred {
		fault.At(x.Span(), "write *"+v.Name+" to change what it refers to, or work on a copy: let mut "+v.Name+" = "+v.Name, "cannot change the %s %s", v.RoleName(), v.Name)
	}
	v.Written, c.WrittenThrough[v.Reference.Root] = true, struct{}{}
	c.write(v.Reference.Root, nil, false)
}
