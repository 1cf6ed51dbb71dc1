package syntax

import "strings"

// Nearest gives the candidate that word most likely misspells, or "" if none is
// close. Of equally close ones it takes one that starts with word, and else the first in alphabetical order.
func Nearest(word string, candidates []string) string {
	const longestWord = 64
	typed := []rune(strings.ToLower(word))
	if len(typed) > longestWord {
		return ""
	}
	best, bestDistance := "", (len(typed)+1)/3
	if len(typed) < 3 {
		bestDistance = 0
	}
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if candidate == word || max(len(known)-len(typed), len(typed)-len(known)) > bestDistance {
			continue
		}
		extends, bestExtends := strings.HasPrefix(candidate, word), strings.HasPrefix(best, word)
		preferred := best == "" || extends && !bestExtends || extends == bestExtends && candidate < best
		if d := editDistance(typed, known); d < bestDistance || d == bestDistance && preferred {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range b {
			change := 1
			if a[i] == b[j] {
				change = 0
			}
			row[j+1] = min(above[j+1]+1, row[j]+1, above[j]+change)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
