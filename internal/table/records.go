package table

import (
	"slices"
	"strings"
	"unicode"
)

// noDelimiter splits nothing: the table has one column.
const noDelimiter = '\n'

// A record is a row of the file that is not empty.
type record struct {
	number     int // from 1, as a spreadsheet counts
	cells      []string
	comment    bool // it started with "# ", which is not in its cells
	afterBlank bool
}

func (r record) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// extent counts the cells up to the last that holds something.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r record) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
}

func (r record) hasNumber() bool { return !r.comment && slices.ContainsFunc(r.cells, isNumber) }

// split cuts text into records. encoding/csv will not do: it refuses a space
// after a closing quote or, if told to be lenient, lets a stray quote swallow rows.
func split(text string, delimiter rune) []record {
	var records []record
	afterBlank := false
	for number := 1; text != ""; number++ {
		r := record{number: number, afterBlank: afterBlank}
		if r.comment = strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##") || strings.HasPrefix(text, "#\n"); r.comment {
			text = strings.TrimLeft(text, "#")
		}
		for more := true; more; {
			var cell string
			cell, text, more = cutCell(text, delimiter)
			if isEmpty(cell) {
				cell = ""
			}
			r.cells = append(r.cells, strings.TrimFunc(cell, isBlank))
		}
		if afterBlank = r.extent() == 0; !afterBlank {
			records = append(records, r)
		}
	}
	return records
}

// isEmpty reports whether text has nothing but separators, as a file does that was saved with two kinds.
func isEmpty(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isBlank(r) && r != ',' && r != ';' && r != '|' })
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r > 0x7f && unicode.Is(unicode.Cf, r) }

// cutCell takes one cell off text, and reports whether its record has more.
func cutCell(text string, delimiter rune) (cell, rest string, more bool) {
	padding := " \t"
	if delimiter == '\t' {
		padding = " "
	}
	ends := func(r rune) bool { return r == '\n' || r == delimiter || delimiter == ' ' && r == '\t' }
	text = strings.TrimLeft(text, padding)
	cell, rest, quoted := cutQuoted(text)
	if delimiter != ' ' {
		rest = strings.TrimLeft(rest, padding)
	}
	if !quoted || rest != "" && !ends(rune(rest[0])) {
		end := strings.IndexFunc(text, ends)
		if end < 0 {
			return text, "", false
		}
		cell, rest = text[:end], text[end:]
	}
	if rest == "" {
		return cell, "", false
	}
	return cell, rest[1:], rest[0] != '\n'
}

func cutQuoted(text string) (cell, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	for end := 1; ; end += 2 {
		n := strings.IndexByte(text[end:], '"')
		if n < 0 {
			return "", "", false
		}
		if end += n; !strings.HasPrefix(text[end:], `""`) {
			return strings.ReplaceAll(text[1:end], `""`, `"`), text[end+1:], true
		}
	}
}

// findDelimiter takes the one that puts most digits in cells that are numbers,
// of those that split at least half the rows that have any.
func findDelimiter(text string) rune {
	sample := text[:min(len(text), 64<<10)]
	best, bestDigits := rune(noDelimiter), -1
	for _, delimiter := range "\t;,| " {
		digits, numeric, parted := 0, 0, 0
		records := split(sample, delimiter)
		for _, r := range records {
			if !r.hasNumber() {
				continue
			}
			numeric++
			if len(r.cells) > 1 && (delimiter != ' ' || r.extent() > 1) {
				parted++
			}
			for _, cell := range r.cells {
				if isNumber(cell) {
					digits += countDigits(cell)
				}
			}
		}
		// Spaces part columns only if nothing else does, as text has them too.
		fits := numeric > 0 && 2*parted >= numeric && (delimiter != ' ' || spacesPart(withoutComments(records), bestDigits > 0))
		if numeric == 0 && delimiter != ' ' {
			fits = len(records) > 0 && len(records[len(records)-1].cells) > 1
		}
		if fits && digits > bestDigits {
			best, bestDigits = delimiter, digits
		}
	}
	return best
}

// spacesPart reports whether most of the records with numbers are nothing else,
// or no other delimiter fits and they are as wide as the first record.
func spacesPart(records []record, otherFits bool) bool {
	numeric, plain, aligned := 0, 0, 0
	for _, r := range records {
		if !r.hasNumber() {
			continue
		}
		numeric++
		if !slices.ContainsFunc(r.filled(), isText) {
			plain++
		}
		if r.extent() == records[0].extent() {
			aligned++
		}
	}
	return 2*plain >= numeric || !otherFits && aligned == numeric
}

func countDigits(text string) int {
	n := 0
	for _, r := range text {
		if isDigit(r) {
			n++
		}
	}
	return n
}
