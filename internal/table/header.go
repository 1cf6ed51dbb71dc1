package table

import (
	"fmt"
	"slices"
	"strings"
)

// locate finds the table in text, and the indices of the columns to read.
func locate(delimiter rune, text string, request Request) (*table, []int, *Error) {
	t, names := &table{delimiter: delimiter}, request.names()
	first, rest, _ := strings.Cut(text, "\n")
	if stated, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `"`)), "sep="); ok && len(stated) == 1 { // Excel's hint
		t.delimiter, text = rune(stated[0]), "\n"+rest
	} else if delimiter == ',' || delimiter == ' ' {
		if fault := t.considerOneColumn(text, request); fault != nil {
			return nil, nil, fault
		}
	}
	records := split(text, t.delimiter)
	if len(records) == 0 && request.Skip > 0 {
		return nil, nil, &Error{Message: fmt.Sprintf("nothing is left after the first %d lines", request.Skip)}
	} else if len(records) == 0 {
		return nil, nil, &Error{Message: "the file is empty"}
	}
	if len(names) == 0 {
		t.findUnnamed(records)
	} else if fault := t.findNamed(records, names); fault != nil {
		return nil, nil, fault
	}
	chosen, fault := t.choose(request.Columns)
	return t, chosen, fault
}

func (t *table) choose(columns []Column) ([]int, *Error) {
	if len(columns) == 0 {
		return t.chooseAll()
	}
	var chosen []int
	for _, column := range columns {
		if column.ByPosition {
			if len(t.rows) > 0 && (column.Position < 0 || column.Position >= t.width) {
				return nil, &Error{
					Message: fmt.Sprintf("there is no column at position %d", column.Position),
					Help:    fmt.Sprintf("the positions in this table are 0 to %d", t.width-1),
				}
			}
			chosen = append(chosen, column.Position)
			continue
		}
		switch matches := t.header.columnsNamed(column.Name); len(matches) {
		case 0:
			return nil, t.noSuchColumn(column.Name)
		case 1:
			chosen = append(chosen, matches[0])
		default:
			return nil, t.faultAt(t.header, matches[1], fmt.Sprintf("column %d is called %s too", matches[0]+1, quote(column.Name)),
				fmt.Sprintf("take it by position: %d or %d", matches[0], matches[1]))
		}
	}
	return chosen, nil
}

func (t *table) chooseAll() ([]int, *Error) {
	chosen := t.columnsInUse()
	if len(chosen) == 1 && strings.Contains(t.header.cell(chosen[0]), ",") {
		for _, row := range t.rows {
			if cell := row.cell(chosen[0]); strings.Contains(cell, ",") {
				return nil, t.oneOrTwo(row, chosen[0], cell)
			}
		}
	}
	return chosen, nil
}

// considerOneColumn looks at rows like 1,5 that could each be a single number.
// A heading of one cell that the caller names decides for that.
func (t *table) considerOneColumn(text string, request Request) *Error {
	if slices.ContainsFunc(request.Columns, func(c Column) bool { return c.Position > 0 }) {
		return nil
	}
	names := request.names()
	whole := withoutComments(split(text, noDelimiter))
	start := slices.IndexFunc(whole, record.hasNumber)
	if start < 0 || slices.ContainsFunc(whole[start:], func(r record) bool { return !r.hasNumber() }) {
		return nil
	}
	rows := whole[start:]
	parted := func(r record) bool { return strings.ContainsRune(r.cells[0], t.delimiter) }
	doubtful := slices.IndexFunc(rows, parted)
	if start == 0 {
		// With no heading, only a leading zero speaks against two columns.
		doubtful = slices.IndexFunc(rows, func(r record) bool {
			_, after, _ := strings.Cut(r.cells[0], string(t.delimiter))
			return len(after) > 1 && after[0] == '0' && isDigit(rune(after[1]))
		})
	} else if heading := whole[start-1]; len(names) > 0 && fold(heading.cells[0]) == fold(names[0]) {
		t.delimiter = noDelimiter
		return nil
	} else if parted(heading) || len(names) > 0 {
		return nil
	}
	if doubtful < 0 {
		return nil
	}
	return t.oneOrTwo(rows[doubtful], 0, rows[doubtful].cells[0])
}

func (t *table) oneOrTwo(row record, column int, text string) *Error {
	return t.faultAt(row, column, quote(text)+" is ambiguous: it could be one number or several",
		"give each column a heading, and "+nameTheColumns)
}

func withoutComments(records []record) []record {
	return slices.DeleteFunc(records, func(r record) bool { return r.comment })
}

// findUnnamed passes over titles and a header. Whatever could be a damaged row
// of data is kept, to be refused later.
func (t *table) findUnnamed(records []record) {
	records = withoutComments(records)
	usual := layoutOf(records[:min(len(records), headerRows)])
	width, header, newBlock := usual.width, -1, false
	for i, r := range records {
		cells := r.filled()
		if len(cells) >= min(width, 2) && isNumber(cells[0]) || usual.fits(r) {
			break
		}
		newBlock = newBlock || r.afterBlank
		if len(cells) >= min(width, 2) && isHeading(cells) && (header < 0 || newBlock || len(records[header].filled()) < width) {
			header, newBlock = i, false
		}
	}
	if header >= 0 {
		t.header, t.rows, t.width = records[header], records[header+1:], records[header].extent()
		if t.delimiter == ' ' && len(t.rows) > 0 && t.rows[0].extent() != t.width && t.width > 1 {
			t.header, t.width = record{}, t.rows[0].extent() // words above the columns, but not one for each
		}
		return
	}
	for width > 1 && len(records) > 0 && len(records[0].filled()) == 1 && isHeading(records[0].filled()) {
		records = records[1:]
	}
	if t.rows = records; len(records) > 0 {
		t.width = records[0].extent()
	}
}

// A layout is what most rows of data have in common.
type layout struct {
	width   int   // the number of filled cells
	numeric []int // the columns that hold numbers
}

func layoutOf(records []record) layout {
	usual, widths := layout{width: 1}, map[int]int{}
	var numbers, texts []int // by column
	for _, r := range records {
		if !r.hasNumber() {
			continue
		}
		width := len(r.filled())
		if widths[width]++; widths[width] > widths[usual.width] || widths[width] == widths[usual.width] && width > usual.width {
			usual.width = width
		}
		for column, cell := range r.cells {
			if column == len(numbers) {
				numbers, texts = append(numbers, 0), append(texts, 0)
			}
			if isNumber(cell) {
				numbers[column]++
			} else if !isMissing(cell) {
				texts[column]++
			}
		}
	}
	for column := range numbers {
		if numbers[column] >= max(texts[column], 1) {
			usual.numeric = append(usual.numeric, column)
		}
	}
	return usual
}

// fits reports whether r is a row of data: it has a number, or says that it lacks one, wherever the others do.
func (l layout) fits(r record) bool {
	says := false
	for _, column := range l.numeric {
		cell := r.cell(column)
		if !isNumber(cell) && !isMissing(cell) {
			return false
		}
		says = says || cell != ""
	}
	return says
}

// isHeading reports whether cells are words, and not numbers, however badly written.
func isHeading(cells []string) bool {
	return !slices.ContainsFunc(cells, isNumber) && slices.ContainsFunc(cells, func(cell string) bool {
		bare := strings.TrimLeft(cell, `+-−.,('"=<>~$€£ `)
		return bare != "" && !isDigit(rune(bare[0])) && !isMissing(cell)
	})
}

// columnsInUse leaves out columns with neither heading nor values.
func (t *table) columnsInUse() []int {
	used := make([]bool, t.width)
	for _, row := range append([]record{t.header}, t.rows...) {
		for column, cell := range row.cells[:min(len(row.cells), t.width)] {
			used[column] = used[column] || cell != ""
		}
	}
	var chosen []int
	for column := range used {
		if used[column] {
			chosen = append(chosen, column)
		}
	}
	return chosen
}
