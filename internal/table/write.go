package table

import (
	"bytes"
	"encoding/csv"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
)

// Write gives rows as CSV, under the names if there are any. Read gives the same numbers back.
func Write(names []string, rows [][]float64) []byte {
	var out bytes.Buffer
	if len(names) > 0 {
		header := make([]string, len(names))
		for i, name := range names {
			header[i] = AsText(name)
		}
		_ = csv.NewWriter(&out).WriteAll([][]string{header}) // a buffer never fails
	}
	for _, row := range rows {
		for i, x := range row {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(format.Float(x, 0))
		}
		out.WriteByte('\n')
	}
	return out.Bytes()
}

// AsText keeps a spreadsheet from taking a name for a formula or a number.
func AsText(name string) string {
	if bare := strings.TrimFunc(name, isBlank); isNumber(bare) || strings.IndexAny(bare, "=+-@#") == 0 {
		return "'" + name
	}
	return name
}
