package repl

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
)

var escapeSequence = regexp.MustCompile(`^\x1b\[([?\d;]*)([A-Za-z])`)

// emulate gives what a terminal shows after output, scrollback included, with ▮
// before the character that the cursor is on.
func emulate(output string, s size) string {
	rows := [][]string{nil}
	y, x := 0, 0
	put := func(cell string) {
		for len(rows[y]) <= x {
			rows[y] = append(rows[y], " ")
		}
		rows[y][x] = cell
	}
	lowest := 0
	down := func() {
		if y++; y == len(rows) {
			rows = append(rows, nil)
		}
		lowest = max(lowest, y)
	}
	for output != "" {
		if match := escapeSequence.FindStringSubmatch(output); match != nil {
			output = output[len(match[0]):]
			n, _ := strconv.Atoi(match[1])
			switch match[2] {
			case "A":
				y = max(0, y-n, lowest-s.height+1)
			case "C":
				x = min(x+n, s.width-1)
			case "H":
				rows, y, x, lowest = [][]string{nil}, 0, 0, 0
			case "J":
				rows = rows[:y+1]
				fallthrough
			case "K":
				rows[y] = rows[y][:min(x, len(rows[y]))]
			}
			continue
		}
		cluster, rest, width, _ := uniseg.FirstGraphemeClusterInString(output, -1)
		switch output = rest; cluster {
		case "\r\n":
			x = 0
			down()
		case "\r":
			x = 0
		case "\n":
			down()
		default:
			if x+width > s.width {
				x = 0
				down()
			}
			for range width {
				put(cluster)
				cluster = ""
				x++
			}
		}
	}
	if x >= len(rows[y]) {
		put(" ")
	}
	rows[y][x] = "▮" + rows[y][x]
	lines := make([]string, len(rows))
	for i, cells := range rows {
		lines[i] = strings.TrimRight(strings.Join(cells, ""), " ")
	}
	return strings.Join(lines, "\n")
}
