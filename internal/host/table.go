package host

import (
	"errors"
	"fmt"
	"math"

	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/table"
	"github.com/adrepl/adrepl/ir"
)

// readTable takes the path, skip, missing, and then the columns.
func (c call) readTable() ([]ir.Data, error) {
	request, err := tableRequest(c.args[1], c.args[2], c.args[3:])
	if err != nil {
		return nil, err
	}
	path, data, err := c.read(maxTableBytes)
	if err != nil {
		return nil, err
	}
	rows, _, err := abandon.Run(c.Context, func() ([][]float64, error) { return table.Read(data, request) })
	if fault, ok := errors.AsType[*table.Error](err); ok {
		return nil, &ir.Error{Message: fmt.Sprintf("%s: %s", path, fault.Message), Help: fault.Help}
	} else if err != nil {
		return nil, err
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

func tableRequest(skip, missing format.Value, columns []format.Value) (table.Request, error) {
	request := table.Request{Skip: intOf(skip), Missing: table.Missing(missing.Text())}
	if request.Skip < 0 {
		return request, &ir.Error{Message: fmt.Sprintf("skip counts lines, so it cannot be %d", request.Skip)}
	}
	if m := request.Missing; m != table.Refuse && m != table.SkipRow && m != table.AsNaN {
		return request, &ir.Error{Message: fmt.Sprintf(`missing must be "skip" or "nan", not %q`, m)}
	}
	for _, column := range columns {
		if column.Shape.Form == ir.ScalarForm {
			request.Columns = append(request.Columns, table.Column{Position: intOf(column), ByPosition: true})
		} else {
			request.Columns = append(request.Columns, table.Column{Name: column.Text()})
		}
	}
	return request, nil
}

func intOf(v format.Value) int { return int(int64(v.Leaves[0].Bits)) }

// writeTable takes the path, the rows, and then the names. An array of floats is one column.
func (c call) writeTable() ([]ir.Data, error) {
	var names []string
	for _, name := range c.args[2:] {
		names = append(names, name.Text())
	}
	data := c.args[1].Leaves[0]
	rows := make([][]float64, data.Len())
	for i := range rows {
		if row := data.At(i); row.Type.IsArray() {
			for j := range row.Len() {
				rows[i] = append(rows[i], row.At(j).Float())
			}
		} else {
			rows[i] = []float64{row.Float()}
		}
		switch width := len(rows[i]); {
		case width == 0:
			return nil, &ir.Error{Message: fmt.Sprintf("write_csv cannot write row %d, which is empty", i)}
		case width != len(rows[0]):
			return nil, &ir.Error{Message: fmt.Sprintf("write_csv needs rows of one length, but row 0 has %d values and row %d has %d", len(rows[0]), i, width)}
		case names != nil && width != len(names):
			return nil, &ir.Error{
				Message: fmt.Sprintf("write_csv needs a name for each column or for none, but the rows have length %d and the names %d", width, len(names)),
				Help:    "if each inner array is a column, transpose it",
			}
		}
	}
	return nil, c.write(c.args[0].Text(), table.Write(names, rows))
}
