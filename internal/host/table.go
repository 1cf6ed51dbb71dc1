package host

import (
	"errors"
	"fmt"
	"math"

	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/table"
	"github.com/adrepl/adrepl/ir"
)

// maxTableBytes is the largest file that read_csv reads.
const maxTableBytes = 64 << 20

func (c call) readTable() ([]ir.Data, error) {
	path := c.Files.Locate(c.args[0].Shape.Name, c.Span, c.Running)
	var columns []string
	for _, arg := range c.args[1:] {
		columns = append(columns, arg.Shape.Name)
	}
	data, err := c.Files.Read(path, maxTableBytes)
	if err != nil {
		return nil, c.Files.Error(c.Span, "read", path, err)
	}
	rows, abandoned, err := abandon.Run(c.Context, func() ([][]float64, error) { return table.Read(data, columns) })
	if _, ours := err.(abandon.Panic); ours || abandoned != nil {
		return nil, err
	}
	if err != nil {
		failure := &ir.Error{Message: fmt.Sprintf("%s: %v", path, err)}
		if cause, ok := errors.AsType[*table.Error](err); ok {
			failure.Help = cause.Help
		}
		return nil, failure
	}
	matrix := ir.Data{Type: ir.Type{Kind: ir.F64, Rank: 2}, Rows: make([]ir.Data, len(rows))}
	for i, row := range rows {
		matrix.Rows[i] = ir.Data{Type: matrix.Type.At(1), Words: make([]uint64, len(row))}
		for j, x := range row {
			matrix.Rows[i].Words[j] = math.Float64bits(x)
		}
	}
	return []ir.Data{matrix}, nil
}
