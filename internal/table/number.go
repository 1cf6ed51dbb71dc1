package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isMissing(cell string) bool {
	return slices.Contains([]string{
		"", "-", "--", "–", "—", "?", ".", "na", "n/a", "nan", "null", "none", "nil", "missing", "***", "****",
		"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!",
	}, strings.ToLower(cell))
}

func isNumber(cell string) bool {
	_, withPoint := parse(cell, '.')
	if withPoint {
		return true
	}
	_, withComma := parse(cell, ',')
	return withComma
}

func isText(cell string) bool { return !isNumber(cell) }

// A numeral is a number's text in Go's form.
type numeral struct {
	text    string
	grouped bool // it had points or commas between thousands
}

// parse reads a cell as a number with the given decimal mark.
func parse(cell string, mark rune) (n numeral, ok bool) {
	cell = strings.ReplaceAll(cell, "−", "-")
	if bare := withoutSign(cell); strings.EqualFold(bare, "inf") || strings.EqualFold(bare, "infinity") {
		return numeral{text: cell}, true
	}
	digits, exponent := cell, ""
	if i := strings.IndexAny(cell, "eE"); i >= 0 {
		if digits, exponent = cell[:i], cell[i:]; !allDigits(withoutSign(exponent[1:])) {
			return n, false
		}
	}
	unsigned := withoutSign(digits)
	whole, fraction, marked := strings.Cut(unsigned, string(mark))
	if fraction != "" && !allDigits(fraction) || fraction == "" && (whole == "" || marked && mark == ',') {
		return n, false
	}
	if whole == "" || allDigits(whole) {
		return numeral{text: strings.Replace(cell, ",", ".", 1)}, true
	}
	for _, separator := range [...]string{",", ".", " ", "\u00a0", "\u202f", "\u2009", "'", "’"} {
		if strings.Contains(whole, separator) && exponent == "" && inThousands(strings.Split(whole, separator)) {
			sign := digits[:len(digits)-len(unsigned)]
			return numeral{sign + strings.ReplaceAll(whole, separator, "") + "." + fraction, separator == "," || separator == "."}, true
		}
	}
	return n, false
}

func withoutSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func allDigits(text string) bool { return text != "" && countDigits(text) == len(text) }

func inThousands(groups []string) bool {
	return allDigits(groups[0]) && len(groups[0]) <= 3 && groups[0][0] != '0' &&
		!slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 || !allDigits(group) })
}

// Evidence is what the cells that can be read in only one way say about the rest.
type evidence struct {
	point, comma string // the first cell that needs each as its decimal mark
	grouped      bool   // some cell surely has points or commas between thousands
}

func (e *evidence) add(other evidence) {
	if e.point == "" {
		e.point = other.point
	}
	if e.comma == "" {
		e.comma = other.comma
	}
	e.grouped = e.grouped || other.grouped
}

// A notation is all that decides how a column's numbers are read.
type notation struct {
	column, table evidence
	delimiter     rune
}

func (t *table) notations() []notation {
	notations := make([]notation, t.width)
	var all evidence
	for _, row := range t.rows {
		for column, cell := range row.cells[:min(len(row.cells), t.width)] {
			var found evidence
			withPoint, pointOK := parse(cell, '.')
			withComma, commaOK := parse(cell, ',')
			if pointOK && !commaOK {
				found = evidence{point: cell, grouped: withPoint.grouped}
			} else if commaOK && !pointOK {
				found = evidence{comma: cell, grouped: withComma.grouped}
			}
			notations[column].column.add(found)
			all.add(found)
		}
	}
	for i := range notations {
		notations[i].table, notations[i].delimiter = all, t.delimiter
	}
	return notations
}

const fillItIn = `fill it in, or say what to do with such cells: missing = "skip" or missing = "nan"`

func refusal(message, help string) *Error { return &Error{Message: message, Help: help} }

func (n notation) read(cell string) (float64, *Error) {
	withPoint, pointOK := parse(cell, '.')
	withComma, commaOK := parse(cell, ',')
	chosen := withPoint
	switch {
	case cell == "":
		return 0, refusal("the value is missing", fillItIn)
	case !pointOK && !commaOK && isMissing(cell):
		return 0, refusal(quote(cell)+" is not a number", fillItIn)
	case !pointOK && !commaOK:
		return 0, refusal(quote(cell)+" is not a number", "correct it, or leave out its column")
	case !pointOK && n.column.point != "":
		return 0, refusal(fmt.Sprintf("%s has a decimal comma, but %s in the same column has a point", quote(cell), quote(n.column.point)),
			"use one decimal mark throughout")
	case !pointOK:
		chosen = withComma
	case commaOK && withPoint.grouped != withComma.grouped:
		var sure bool
		if chosen, sure = n.choose(withPoint, withComma); !sure {
			return 0, refusal(fmt.Sprintf("%s is ambiguous: it could be %s or %s", quote(cell),
				strings.TrimSuffix(withPoint.text, "."), strings.TrimSuffix(withComma.text, ".")),
				"save the table without thousands separators, or with another number of decimals")
		}
	}
	value, err := strconv.ParseFloat(chosen.text, 64)
	if err != nil {
		return 0, refusal(quote(cell)+" is too large for an f64", "correct it, or remove the row")
	}
	return value, nil
}

// choose decides between the readings of a cell like 1.234 or 1,234. The other
// cells say which the decimal mark is, or else the delimiter does. The reading as
// thousands is a thousand times off if wrong, so it needs more.
func (n notation) choose(withPoint, withComma numeral) (chosen numeral, sure bool) {
	e := n.column
	if e.point == "" && e.comma == "" {
		e = n.table
	}
	switch {
	case e.point != "" && e.comma != "":
		return chosen, false
	case e.point != "":
		return withPoint, !withPoint.grouped || n.table.grouped || n.delimiter == ','
	case e.comma != "":
		return withComma, !withComma.grouped || n.table.grouped
	case n.delimiter == ';':
		return withComma, !withComma.grouped
	}
	return withPoint, !withPoint.grouped
}
