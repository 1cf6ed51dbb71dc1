package kernel

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	maxHistoryBytes = 4 << 20 // the oldest cells are forgotten first
	// historySession is the number of the only session that the history knows.
	historySession = 1
)

type cell struct {
	count         int
	input, result string
}

func (c cell) size() int {
	const overhead = 64
	return overhead + len(c.input) + len(c.result)
}

// A history is the cells that this kernel has run, oldest first.
type history struct {
	cells []cell
	bytes int
}

func (h *history) add(c cell) {
	h.cells = append(h.cells, c)
	for h.bytes += c.size(); h.bytes > maxHistoryBytes; h.cells = h.cells[1:] {
		h.bytes -= h.cells[0].size()
		h.cells[0] = cell{}
	}
}

func (h *history) find(q historyRequest) historyReply {
	wanted := func(cell) bool { return true }
	switch q.Access {
	case "range":
		q.N = nil
		wanted = func(c cell) bool {
			return (q.Session == 0 || q.Session == historySession) && c.count >= q.Start && (q.Stop <= 0 || c.count < q.Stop)
		}
	case "search":
		glob := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(cmp.Or(q.Pattern, "*")))
		pattern, err := regexp.Compile("(?s)^" + glob + "$") // fails only if it is huge
		wanted = func(c cell) bool { return err == nil && pattern.MatchString(c.input) }
	}
	reply := historyReply{succeeded(), [][3]any{}}
	seen := map[string]bool{}
	for _, c := range slices.Backward(h.cells) {
		if q.N != nil && len(reply.History) >= *q.N {
			break
		}
		if !wanted(c) || q.Unique && seen[c.input] {
			continue
		}
		seen[c.input] = true
		row := [3]any{historySession, c.count, c.input}
		if q.Output {
			row[2] = [2]string{c.input, c.result}
		}
		reply.History = append(reply.History, row)
	}
	slices.Reverse(reply.History)
	return reply
}
