package syntax

import "github.com/adrepl/adrepl/internal/preempt"

// Walk calls visit on n and, if that returns true, walks n's children in
// written order. Names that declare, or that pick a field, are not visited: each
// *Name that Walk reaches is a use, of a value or of a struct.
func Walk(n Node, visit func(Node) bool) {
	if visit(n) {
		Children(n, func(child Node) { Walk(child, visit) })
	}
}

// Children calls f on each child of n that Walk would visit.
func Children(n Node, f func(Node)) {
	preempt.Descend()
	some := func(children ...Node) {
		for _, child := range children {
			if child != nil {
				f(child)
			}
		}
	}
	switch n := n.(type) {
	case *Func:
		each(n.Attrs, f)
		each(n.TypeParams, f)
		each(n.Params, f)
		some(n.Result, n.Body)
	case *Struct:
		each(n.TypeParams, f)
		each(n.Fields, f)
	case *Enum:
		each(n.TypeParams, f)
		each(n.Variants, f)
	case *Alias:
		some(n.Type)
	case *Impl:
		each(n.TypeParams, f)
		each(n.TraitArgs, f)
		some(n.Type)
		each(n.Aliases, f)
		each(n.Funcs, f)
	case *Trait:
		each(n.Funcs, f)
	case *TypeParam:
		some(n.Implied)
	case *Name:
		each(n.OwnerArgs, f)
		each(n.TypeArgs, f)
	case *Macro:
		some(n.Condition)
		each(n.Values, f)
	case *Match:
		some(n.X)
		each(n.Arms, f)
	case *Arm:
		some(n.Pattern, n.Guard, n.Body)
	case *Is:
		some(n.Pattern, n.X)
	case *ValuePattern:
		some(n.Value)
	case *OrPattern:
		each(n.Choices, f)
	case *BindingPattern:
		some(n.Name, n.Pattern)
	case *VariantPattern:
		some(n.Name)
		each(n.Elems, f)
	case *NamedType:
		each(n.Args, f)
	case *Let:
		some(n.Pattern, n.Type, n.Value)
		if n.Else != nil {
			f(n.Else)
		}
	case *Assign:
		some(n.Target, n.Value)
	case *ExprStmt:
		some(n.X)
	case *Attr:
		some(n.Arg)
	case *Param:
		some(n.Pattern, n.Type)
	case *FieldDecl:
		some(n.Type)
	case *Tuple:
		each(n.Elems, f)
	case *Array:
		each(n.Elems, f)
	case *Repeat:
		some(n.Value, n.Count)
	case *StructLit:
		some(n.Name)
		each(n.Fields, f)
		some(n.Base)
	case *FieldValue:
		some(n.Value)
	case *Unary:
		some(n.X)
	case *Binary:
		some(n.X, n.Y)
	case *Cast:
		some(n.X, n.Type)
	case *Range:
		some(n.Low, n.High)
	case *RefMut:
		some(n.X)
	case *Call:
		if n.Method {
			some(n.Args[0], n.Fun)
			each(n.Args[1:], f)
		} else {
			some(n.Fun)
			each(n.Args, f)
		}
		each(n.Named, f)
	case *Index:
		some(n.X, n.Index)
	case *Field:
		some(n.X)
	case *Closure:
		each(n.Params, f)
		some(n.Result, n.Body)
	case *Block:
		each(n.Stmts, f)
		some(n.Result)
	case *If:
		some(n.Cond, n.Then, n.Else)
	case *While:
		each(n.Attrs, f)
		some(n.Cond, n.Body)
	case *Loop:
		each(n.Attrs, f)
		some(n.Body)
	case *For:
		each(n.Attrs, f)
		some(n.Pattern, n.Iter, n.Body)
	case *Break:
		some(n.Value)
	case *Return:
		some(n.Value)
	case *TuplePattern:
		each(n.Elems, f)
	case *ArrayPattern:
		each(n.Elems, f)
	case *StructPattern:
		some(n.Name)
		each(n.Fields, f)
	case *FieldPattern:
		some(n.Pattern)
	case *TupleType:
		each(n.Elems, f)
	case *ArrayType:
		some(n.Elem, n.Len)
	case *FuncType:
		each(n.Params, f)
		some(n.Result)
	}
}

func each[N Node](nodes []N, f func(Node)) {
	for _, n := range nodes {
		f(n)
	}
}
