// Package table reads numeric tables as spreadsheets save them. Where a table
// could be read in two ways it is refused, with the row, the column and the text.
package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/adrepl/adrepl/internal/charset"
)

// An Error says what in a table cannot be read.
type Error struct {
	Message string
	Help    string // the mend, where there is one

	needsPositions bool // the names cannot be matched with columns
}

func (e *Error) Error() string { return e.Message }

const nameTheColumns = `name the columns you want, as in read_csv(path, "x", "y")`

// A Request says what to read. The zero value asks for every column.
type Request struct {
	Columns []Column
	Skip    int // lines at the start
	Missing Missing
}

// A Column is known by its name or, if ByPosition, by how many stand before it.
type Column struct {
	Name       string
	Position   int
	ByPosition bool
}

// Missing says what becomes of an empty cell, or one such as NA.
type Missing string

// The ways to treat a missing value.
const (
	Refuse  Missing = ""
	SkipRow Missing = "skip"
	AsNaN   Missing = "nan"
)

func (r Request) names() []string {
	var names []string
	for _, column := range r.Columns {
		if !column.ByPosition {
			names = append(names, column.Name)
		}
	}
	return names
}

type table struct {
	delimiter rune
	header    record // without cells if there is none
	rows      []record
	width     int
}

// Read gives the rows of the table in data. An error is an *Error, whose message
// is meant to follow the file's name.
func Read(data []byte, request Request) ([][]float64, error) {
	text := charset.Decode(data)
	if isBinary(data, text) {
		return nil, &Error{Message: "this is not a text file", Help: "save the table as CSV, and not compressed"}
	}
	text = strings.TrimSuffix(text, "\x1a")
	rows, fault := read(text, request)
	if fault != nil {
		return nil, withMend(fault, text, request)
	}
	return rows, nil
}

func read(text string, request Request) ([][]float64, *Error) {
	text = withoutFirstLines(text, request.Skip)
	usual := findDelimiter(text)
	rows, fault := readWith(usual, text, request)
	// Pages of prose above a short table outvote it.
	if last := findDelimiter(lastLines(text)); fault != nil && last != usual && len(request.names()) > 0 {
		if rows, again := readWith(last, text, request); again == nil {
			return rows, nil
		}
	}
	return rows, fault
}

// withoutFirstLines leaves the lines empty, so that the rest keep their numbers.
func withoutFirstLines(text string, n int) string {
	n = min(n, strings.Count(text, "\n")+1)
	for range n {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.Repeat("\n", n) + text
}

func readWith(delimiter rune, text string, request Request) ([][]float64, *Error) {
	t, chosen, fault := locate(delimiter, text, request)
	if fault == nil {
		fault = t.checkShape()
	}
	if fault != nil {
		return nil, fault
	}
	notations := t.notations()
	rows := make([][]float64, 0, len(t.rows))
	for _, row := range t.rows {
		values, complete := make([]float64, len(chosen)), true
		for j, column := range chosen {
			if request.Missing != Refuse && isMissing(row.cell(column)) {
				values[j], complete = math.NaN(), false
			} else if values[j], fault = notations[column].read(row.cell(column)); fault != nil {
				return nil, t.faultAt(row, column, fault.Message, fault.Help)
			}
		}
		if complete || request.Missing == AsNaN {
			rows = append(rows, values)
		}
	}
	return rows, nil
}

func isBinary(data []byte, text string) bool {
	start := string(data[:min(len(data), 4)])
	return start == "PK\x03\x04" || strings.HasPrefix(start, "\x1f\x8b") || strings.Contains(text, "\x00")
}

// checkShape refuses rows whose cells may have slipped into other columns, and totals.
func (t *table) checkShape() *Error {
	if len(t.rows) == 0 {
		return &Error{Message: "the table has no rows of numbers"}
	}
	lastNumeric := 0
	for _, row := range t.rows {
		for column := lastNumeric + 1; column < min(t.width, len(row.cells)); column++ {
			if t.delimiter == ' ' || isNumber(row.cells[column]) {
				lastNumeric = column
			}
		}
	}
	for _, row := range t.rows {
		if extent := row.extent(); extent > t.width {
			help := "give every row the same columns"
			if t.delimiter == ',' {
				help += "; decimal commas need semicolons between the columns, or quotes"
			}
			return t.faultAt(row, extent-1, fmt.Sprintf("%s lies beyond the table's %d columns", quote(row.cells[extent-1]), t.width), help)
		}
		if len(row.cells) <= lastNumeric {
			return t.faultAt(row, len(row.cells), "the value is missing, as the row ends after "+quote(row.cells[len(row.cells)-1]),
				"fill it in, or remove the row")
		}
	}
	last := t.rows[len(t.rows)-1]
	isTotal := func(cell string) bool { return slices.Contains(totals, strings.TrimSuffix(fold(cell), ":")) }
	if column := slices.IndexFunc(last.cells, isTotal); column >= 0 && len(t.rows) > 1 && !isTotal(t.rows[len(t.rows)-2].cell(column)) {
		return t.faultAt(last, column, quote(last.cells[column])+" marks a summary of the rows above", "remove the row, or rename it if it is data")
	}
	return nil
}

var totals = []string{"total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "somme", "totale", "totaal"}

func (t *table) faultAt(row record, column int, message, help string) *Error {
	name := strconv.Itoa(column + 1)
	if heading := t.header.cell(column); heading != "" {
		name += " (" + quote(heading) + ")"
	}
	return &Error{Message: fmt.Sprintf("row %d, column %s: %s", row.number, name, message), Help: help}
}

func quote(text string) string {
	const most = 40
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text)[:most]) + "…"
	}
	return strconv.Quote(text)
}
