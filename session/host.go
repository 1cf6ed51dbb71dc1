package session

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/plot"
	"github.com/adrepl/adrepl/internal/table"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// maxTableBytes is the largest file that read_csv reads.
const maxTableBytes = 64 << 20

// host carries out the built-ins that no engine can: output, files and random numbers.
func (e *evaluation) host(call *ir.Instr, leaves []ir.Data) ([]ir.Data, error) {
	args := format.Split(call.Host.Args, leaves)
	var results []ir.Data
	var err error
	switch call.Host.Name {
	case "print":
		err = e.print(args)
	case "assert_close":
		err = assertClose(args)
	case "rand", "randn":
		results, err = e.random(call, leaves)
	case "read_csv":
		results, err = e.readTable(call.Span, args)
	default:
		err = e.plot(call.Host, leaves)
	}
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		fault.Span = fault.Span.Or(call.Span)
	}
	return results, err
}

// print writes values whole under every front end: it is how to see all of a long one.
func (e *evaluation) print(args []format.Value) error {
	texts := make([]string, len(args))
	for i, arg := range args {
		var err error
		if texts[i], err = arg.Whole(e.ctx, e.inForce().digits()); err != nil {
			return err
		}
	}
	e.out.send(Output{Kind: Print, Text: strings.Join(texts, " ")})
	return nil
}

func (e *evaluation) random(call *ir.Instr, args []ir.Data) ([]ir.Data, error) {
	const wordBytes, rowBytes = 8, 128 // a row is an ir.Data here, and an array in the engine
	var lengths []int64
	for _, arg := range args[1:] {
		n := int64(arg.Bits)
		if n < 0 {
			return nil, &ir.Error{Message: fmt.Sprintf("%s cannot make an array of length %d", call.Host.Name, n)}
		}
		lengths = append(lengths, n)
	}
	size := wordBytes * float64(lengths[len(lengths)-1])
	if len(lengths) > 1 {
		size = (size + rowBytes) * float64(lengths[0])
	}
	if limit := e.inForce().maxMemory(); size > float64(limit) {
		return nil, interp.MemoryError(call.Span, limit)
	}
	numbers := newGenerator(call.Host.Name, args[0].Bits)
	next := numbers.uniform
	if call.Host.Name == "randn" {
		next = numbers.normal
	}
	array, err := draw(e.ctx, next, lengths)
	return []ir.Data{array}, err
}

func (e *evaluation) readTable(at ir.Span, args []format.Value) ([]ir.Data, error) {
	path := e.locate(expandHome(args[0].Shape.Name), at)
	var columns []string
	for _, arg := range args[1:] {
		columns = append(columns, arg.Shape.Name)
	}
	data, err := readFile(path, maxTableBytes)
	if err != nil {
		return nil, fileError(at, "read", path, err)
	}
	rows, abandoned, err := abandonable(e.ctx, func() ([][]float64, error) { return table.Read(data, columns) })
	if _, ours := err.(panicked); ours || abandoned != nil {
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

func (e *evaluation) plot(host *ir.Host, leaves []ir.Data) error {
	chart, file, err := plot.ForCall(e.ctx, host, leaves)
	if err != nil {
		return err
	}
	if file != "" {
		if err := chart.Save(expandHome(file)); err != nil {
			return err
		}
		if !e.isInteractive() {
			return nil
		}
	}
	figure := display.Raw{Text: chart.Text}
	if e.options.Frontend == Notebook {
		figure.HTML = chart.HTML()
	}
	e.out.send(e.render(Display, display.Document{figure}, e.inForce()))
	if file != "" {
		e.note("wrote %s", file)
	}
	return nil
}
