package table

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// headerRows is how far down a header is sought.
const headerRows = 1000

// fold removes the differences of case, spacing and accents' encoding from a
// name, and the apostrophe that keeps it text in a spreadsheet.
func fold(name string) string {
	words := strings.FieldsFunc(strings.TrimPrefix(strings.TrimPrefix(name, "'"), "#"), isBlank)
	return norm.NFC.String(cases.Fold().String(strings.Join(words, " ")))
}

// findNamed takes for the header the first record that has the names and stands over the data.
func (t *table) findNamed(records []record, names []string) *Error {
	candidates := mostNamed(records[:min(len(records), headerRows)], names)
	if candidates == nil {
		records = withoutComments(records)
		t.findUnnamed(records)
		// Its names may be parted by spaces, with a label or units that findUnnamed took for more names.
		if above := len(records) - len(t.rows) - 1; t.header.cells == nil && above >= 0 {
			if header, ok := t.asHeader(records[above], records[above+1:], names); ok {
				t.header = header
			}
		}
		return nil
	}
	for _, i := range candidates {
		if header, ok := t.asHeader(records[i], records[i+1:], names); ok {
			t.header, t.rows, t.width = header, withoutComments(records[i+1:]), header.extent()
			return nil
		}
	}
	// A delimiter says which cell a name stands over, whatever is wrong with the rows.
	for _, i := range candidates {
		if header := records[i]; !header.comment && t.delimiter != ' ' {
			t.header, t.rows, t.width = header, withoutComments(records[i+1:]), header.extent()
			return nil
		}
	}
	doubtful := records[candidates[len(candidates)-1]]
	name := names[slices.IndexFunc(names, doubtful.hasName)]
	return &Error{
		Message: fmt.Sprintf("row %d has the word %s, but not one name for each column, so it is not certain which column that is", doubtful.number, quote(name)),
		Help:    "take the columns by position, from 0", needsPositions: true,
	}
}

// mostNamed lists the records that have as many of the names as any has.
func mostNamed(records []record, names []string) (best []int) {
	most := 1
	for i, r := range records {
		found := 0
		for _, name := range names {
			if r.hasName(name) {
				found++
			}
		}
		if found > most {
			best, most = nil, found
		}
		if found == most {
			best = append(best, i)
		}
	}
	return best
}

// asHeader gives r with one name for each column of the data below it, if it certainly has that.
func (t *table) asHeader(r record, below []record, names []string) (header record, ok bool) {
	start := slices.IndexFunc(below, func(r record) bool { return !r.comment })
	if start < 0 || !below[start].hasNumber() && !slices.ContainsFunc(below[start].filled(), isMissing) {
		return r, false
	}
	if !r.comment && t.delimiter != ' ' {
		return r, true
	}
	width := len(below[start].cells)
	if t.delimiter == ' ' {
		width, r.cells = below[start].extent(), r.filled()
		if strings.HasSuffix(r.cells[0], ":") || r.cells[0] == "#" || r.cells[0] == "%" { // a label, such as Data:
			r.cells = r.cells[1:]
		}
		if len(r.cells) > width {
			r.cells = slices.DeleteFunc(r.cells, isUnit)
		}
	}
	// A comment is a header only if no other comment could be: the rest may hold units, or a ruled line.
	isRival := func(other record) bool {
		isRuled := strings.Trim(strings.Join(other.cells, ""), "-=_#") == ""
		return !isRuled && (len(other.filled()) != width || slices.ContainsFunc(names, other.hasName))
	}
	return r, len(r.cells) == width && !isProse(r.cells) && (!r.comment || !slices.ContainsFunc(below[:start], isRival))
}

func isUnit(cell string) bool {
	return strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") || strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]")
}

func isProse(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		return slices.Contains([]string{"the", "of", "and", "are", "is", "for", "from", "with", "this", "by", "="}, strings.ToLower(cell))
	})
}

func (r record) hasName(name string) bool { return len(r.columnsNamed(name)) > 0 }

// columnsNamed prefers exact matches, so that T and t can be told apart.
func (r record) columnsNamed(name string) []int {
	var exact, loose []int
	folded := fold(name)
	for i, cell := range r.cells {
		switch {
		case cell == "":
		case cell == name:
			exact = append(exact, i)
		case fold(cell) == folded:
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

func (t *table) noSuchColumn(name string) *Error {
	headings := t.header.filled()
	if len(headings) == 0 {
		return &Error{
			Message: fmt.Sprintf("there is no column %s, as the table has no header", quote(name)),
			Help:    "take the columns by position, from 0", needsPositions: true,
		}
	}
	return &Error{Message: fmt.Sprintf("row %d has no column %s", t.header.number, quote(name)), Help: "its columns are " + listed(headings)}
}

func listed(cells []string) string {
	const most = 12
	var quoted []string
	for _, cell := range cells[:min(most, len(cells))] {
		quoted = append(quoted, quote(cell))
	}
	if len(cells) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
