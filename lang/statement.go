package lang

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// statement compiles an entry that runs. If keep is set, what it prints becomes _.
func (e *Entry) statement(j *lower.Job, s syntax.Stmt, keep bool) {
	c := check.NewChecker(j.Job, e.workspace.world)
	c.Wholly(func() { c.Stmt(s) })
	e.Func, e.Warnings = ir.NewFunc("entry", s.Span()), c.Warnings
	l := lower.NewLowerer(j, e.workspace.world, c.Unit, e.Func)
	if assign, ok := s.(*syntax.Assign); ok {
		_, l.OnlyAssigns = assign.Target.(*syntax.Name)
		syntax.Walk(assign.Value, func(n syntax.Node) bool {
			_, another := n.(*syntax.Assign)
			l.OnlyAssigns = l.OnlyAssigns && !another
			return l.OnlyAssigns
		})
	}
	printed, prints := s.(*syntax.ExprStmt)
	prints = prints && !printed.HasSemicolon() && !c.Types[printed.X].IsUnit()
	l.Whole(func() {
		l.BorrowGlobals(s)
		if prints {
			l.Set(l.Result, l.Expr(printed.X))
		} else {
			l.Stmt(s)
		}
		l.ReturnGlobals()
		if prints && keep {
			l.DefineGlobal(&program.Definition{Name: "_", Span: s.Span()}, l.Get(l.Result), c.Types[printed.X])
		}
		if let, ok := s.(*syntax.Let); ok {
			for _, v := range c.Variables {
				l.DefineGlobal(&program.Definition{Name: v.Name, Doc: let.Doc, Span: s.Span(), Mutable: v.Mutable, Constant: let.Const}, l.Get(v), v.Type)
			}
		}
	})
	if result := l.Get(l.Result); result.Type != nil {
		e.Func.Return(typing.Shown(result.Type, result.Leaves)...)
		e.Shape, e.Derivative = result.Type.Shape(), program.CodeOf(result.Type) != nil && program.CodeOf(result.Type).IsPlainDerivative()
	}
	l.Finish()
	e.defines = l.Defines
}
