package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// withMend adds to a fault the nearest call that reads the table. Each call is
// tried, so the advice is never wrong.
func withMend(fault *Error, text string, asked Request) *Error {
	first, numeric, found := findData(text)
	columns, skips := [][]Column{asked.Columns}, []int{asked.Skip}
	if found && (len(asked.Columns) == 0 || fault.needsPositions) {
		columns = append(columns, numeric)
	}
	// Skipping a header loses its names, but the positions that they stand at still serve.
	if _, chosen, fault := locate(findDelimiter(text), text, asked); fault == nil && len(asked.names()) > 0 {
		var same []Column
		for _, position := range chosen {
			same = append(same, Column{Position: position, ByPosition: true})
		}
		columns = append(columns, same)
	}
	if found && first.number-1 > asked.Skip {
		skips = append(skips, first.number-1)
	}
	for _, skip := range skips {
		for _, chosen := range columns {
			for _, missing := range slices.Compact([]Missing{asked.Missing, cmp.Or(asked.Missing, SkipRow)}) {
				request := Request{chosen, skip, missing}
				if rows, again := read(text, request); again == nil && len(rows) > 0 {
					return &Error{Message: fault.Message, Help: advice(asked, request, first)}
				}
			}
		}
	}
	return fault
}

func advice(asked, request Request, first record) string {
	text := request.String() + " reads it"
	if len(request.names()) == 0 && !slices.Equal(request.Columns, asked.Columns) {
		text += fmt.Sprintf("; positions count from 0, and row %d holds %s", first.number, listed(first.cells[:first.extent()]))
	}
	if request.Missing != asked.Missing {
		text += `; that leaves out the rows that lack a value, and missing = "nan" keeps them`
	}
	return text
}

// String is the call that makes this request.
func (r Request) String() string {
	args := []string{"path"}
	for _, column := range r.Columns {
		if column.ByPosition {
			args = append(args, strconv.Itoa(column.Position))
		} else {
			args = append(args, strconv.Quote(column.Name))
		}
	}
	if r.Skip > 0 {
		args = append(args, fmt.Sprint("skip = ", r.Skip))
	}
	if r.Missing != Refuse {
		args = append(args, fmt.Sprintf("missing = %q", r.Missing))
	}
	return "read_csv(" + strings.Join(args, ", ") + ")"
}

// findData finds the first row that is like the last ones, and the columns that hold numbers.
// It finds nothing if leaving out a column or the rows above would hide a damaged number.
func findData(text string) (first record, numeric []Column, found bool) {
	delimiter := findDelimiter(lastLines(text))
	usual := layoutOf(split(lastLines(text), delimiter))
	records := withoutComments(split(text, delimiter))
	start := slices.IndexFunc(records, usual.fits)
	if start < 0 {
		return first, nil, false
	}
	first = records[start]
	if start > 0 && !first.afterBlank && records[start-1].hasNumber() && records[start-1].extent() == first.extent() {
		return first, nil, false
	}
	for column := range slices.MaxFunc(records[start:], func(a, b record) int { return a.extent() - b.extent() }).extent() {
		if slices.Contains(usual.numeric, column) || isNumber(first.cell(column)) {
			numeric = append(numeric, Column{Position: column, ByPosition: true})
		}
	}
	return first, numeric, true
}

// lastLines are the end of the last paragraph, which is data however much prose stands above.
func lastLines(text string) string {
	const most = 20
	var lines []string
	for len(lines) < most && text != "" {
		end := strings.LastIndexByte(text, '\n')
		line := text[end+1:]
		text = text[:max(end, 0)]
		if !isEmpty(line) {
			lines = append(lines, line)
		} else if len(lines) > 0 {
			break
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}
