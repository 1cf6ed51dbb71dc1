package inspect

// Only a few inputs can have a row of :check, but a fault may hide in any. So the
// others are compared too, each alone if the budget allows and else in groups. A
// group has slopes of like size, so that none is lost beside a greater one.

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxCheckRows is how many inputs are shown when nothing is wrong.
	maxCheckRows = 16
	// checkBudget is about how many instructions the rows may take, at runsPerRow runs each.
	checkBudget = 200_000_000
	runsPerRow  = 25
	// The inputs without a row have a budget of their own.
	groupBudget = checkBudget / 4
	maxGroups   = 1024
	maxSuspects = 4
)

func (c *comparison) isSuspect() bool {
	_, _, kinked := c.sides()
	return kinked || !c.isConfirmed()
}

// survey compares up to most inputs one by one, spread evenly, and the others in
// up to groups groups. Halving a group that fails finds an input to blame.
func (e *experiment) survey(most, groups int) (rows []*comparison, err error) {
	n := len(e.movable)
	for i := range min(n, most) {
		row, err := e.compare(e.movable[i*(n-1)/max(1, min(n, most)-1)])
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	floats := slices.DeleteFunc(slices.Clone(e.movable), func(k int) bool { return !isFinite(e.x[k]) })
	if n <= most || len(floats) == 0 {
		return rows, nil
	}
	all, err := e.compare(floats...)
	if err != nil || slices.ContainsFunc(rows, func(row *comparison) bool { return !row.isConfirmed() }) {
		return append(rows, all), err
	}
	others := slices.DeleteFunc(slices.Clone(floats), func(k int) bool {
		return slices.ContainsFunc(rows, func(row *comparison) bool { return row.floats[0] == k })
	})
	suspects, err := e.search(others, groups)
	return slices.Concat(rows, suspects, []*comparison{all}), err
}

// search gives a few of the floats whose slopes are suspect.
func (e *experiment) search(floats []int, groups int) (suspects []*comparison, err error) {
	size := func(k int) float64 { return math.Abs(e.gradient[k]) * max(1, math.Abs(e.x[k])) }
	slices.SortStableFunc(floats, func(j, k int) int { return cmp.Compare(size(j), size(k)) })
	tries := 0
	for group := range slices.Chunk(floats, max(1, (len(floats)+groups-1)/groups)) {
		suspect, err := e.compare(group...)
		if err != nil {
			return nil, err
		} else if !suspect.isSuspect() {
			continue
		}
		if suspect, err = e.narrow(suspect); err != nil {
			return nil, err
		} else if suspect != nil {
			suspect.searched, suspects = true, append(suspects, suspect)
		}
		if tries++; tries == min(maxSuspects, groups) {
			break
		}
	}
	return suspects, nil
}

// narrow halves a suspect group down to one float. It gives nil if both halves pass.
func (e *experiment) narrow(suspect *comparison) (_ *comparison, err error) {
	for len(suspect.floats) > 1 {
		floats, half := suspect.floats, len(suspect.floats)/2
		if suspect, err = e.compare(floats[:half]...); err == nil && !suspect.isSuspect() {
			suspect, err = e.compare(floats[half:]...)
		}
		if err != nil || !suspect.isSuspect() {
			return nil, err
		}
	}
	return suspect, nil
}

// affordable is how many comparisons a budget pays for, from one to most.
func (e *experiment) affordable(budget int64, most int) int {
	return int(max(1, min(int64(most), budget/runsPerRow/e.cost)))
}
