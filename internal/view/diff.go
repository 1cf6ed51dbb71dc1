package view

// maxDiffCells bounds the table of a longest common subsequence.
const maxDiffCells = 1 << 20

// A pairing is an index into the old lines and one into the next. Either is -1 if that side has no such line.
type pairing struct{ old, next int }

// align pairs equal lines, in order. Where that would take too long, it takes the next that fits.
func align(old, next []string) []pairing {
	prefersOld := greedyChoice(next)
	if len(old)*len(next) <= maxDiffCells {
		prefersOld = bestChoice(old, next)
	}
	var pairs []pairing
	for i, j := 0, 0; i < len(old) || j < len(next); {
		switch {
		case i < len(old) && j < len(next) && old[i] == next[j]:
			pairs = append(pairs, pairing{i, j})
			i, j = i+1, j+1
		case j == len(next) || i < len(old) && prefersOld(old[i], i, j):
			pairs = append(pairs, pairing{i, -1})
			i++
		default:
			pairs = append(pairs, pairing{-1, j})
			j++
		}
	}
	return pairs
}

// A choice says whether to pass over the old line i, whose text is given, rather than the new line j.
type choice func(text string, i, j int) bool

func bestChoice(old, next []string) choice {
	width := len(next) + 1
	common := make([]int32, (len(old)+1)*width)
	for i := len(old) - 1; i >= 0; i-- {
		for j := len(next) - 1; j >= 0; j-- {
			at := i*width + j
			if old[i] == next[j] {
				common[at] = common[at+width+1] + 1
			} else {
				common[at] = max(common[at+width], common[at+1])
			}
		}
	}
	return func(_ string, i, j int) bool { return common[(i+1)*width+j] >= common[i*width+j+1] }
}

// greedyChoice passes over an old line that is not among the next few new ones.
func greedyChoice(next []string) choice {
	const lookahead = 64
	return func(text string, _, j int) bool {
		for _, later := range next[j:min(len(next), j+lookahead)] {
			if later == text {
				return false
			}
		}
		return true
	}
}
