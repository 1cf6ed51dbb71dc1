package ir_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

func TestEveryOperationIsInTheTable(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "op.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var declared, named []string
	ast.Inspect(file, func(n ast.Node) bool {
		if spec, ok := n.(*ast.ValueSpec); ok && strings.HasPrefix(spec.Names[0].Name, "Op") {
			declared = append(declared, strings.ToLower(spec.Names[0].Name[len("Op"):]))
		}
		return true
	})
	for op := range ir.Ops() {
		named = append(named, strings.ReplaceAll(op.String(), "_", ""))
	}
	if !slices.Equal(declared, named) {
		t.Errorf("op.go declares\n%v\nbut the table has\n%v", declared, named)
	}
}

func TestVerifyRefusesAnUnknownOperation(t *testing.T) {
	s := newSketch("f", false)
	s.Value(ir.Op(200), s.x.Type, s.x)
	if err := ir.Verify(s.f); err == nil || !strings.Contains(err.Error(), "no such operation") {
		t.Errorf("got %v", err)
	}
}
