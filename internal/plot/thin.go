package plot

import (
	"context"
	"math"
	"slices"
)

// Data is thinned to what can be seen, so that a picture of a million points
// is as small and as quick as one of a thousand.
const (
	resolution  = 600     // places told apart along an axis
	maxVertices = 6000    // in the lines of one series
	maxMarks    = 4000    // in one series
	crowdCell   = 7       // pixels along the side of a cell that stands for many marks
	batch       = 1 << 16 // points handled between checks for an interrupt
)

// trace turns a series into lines and marks within the axes. If ctx ends, it stops short.
func (c *Chart) trace(ctx context.Context, s Series) layer {
	l := layer{name: clean(s.Name)}
	marks := markSet{cells: resolution}
	var points []point
	for start := 0; start < len(s.Y) && ctx.Err() == nil; start += batch {
		// A batch begins with the last point of the one before, so that its line goes on.
		points = c.place(points[:0], s, max(start-1, 0), min(start+batch, len(s.Y)))
		if s.Style != Line {
			marks.add(points)
		}
		if s.Style == Points || vertices(l.lines) > maxVertices {
			continue
		}
		lines, alone := joinUp(points, s.sampled)
		marks.add(alone)
		if last := len(l.lines) - 1; last >= 0 && len(lines) > 0 && lines[0][0] == points[0] {
			l.lines[last], lines = byColumn(append(l.lines[last], lines[0]...)), lines[1:]
		}
		l.lines = append(l.lines, lines...)
	}
	if vertices(l.lines) > maxVertices {
		run := 1 + 4*len(s.Y)/maxVertices
		var alone []point
		l.lines, alone = joinUp(c.extremes(s, run), s.sampled)
		if s.Style == Line {
			marks = markSet{cells: resolution}
			marks.add(alone)
		}
		c.note("too dense to draw whole: each %d points show their extremes", run)
	}
	for i, line := range l.lines {
		l.lines[i] = simplify(line)
	}
	if l.marks = marks.kept; len(l.marks) > maxMarks {
		l.marks, l.crowds = nil, c.crowds(s)
		c.note("crowded points share one mark, which is darker for more")
	}
	return l
}

// place appends where the points from start up to end lie.
func (c *Chart) place(points []point, s Series, start, end int) []point {
	for i := start; i < end; i++ {
		points = append(points, point{c.x.place(s.x(i, c.x.log)), c.y.place(s.Y[i])})
	}
	return points
}

// extremes keeps the outermost points of each run, in their order, so no spike is lost.
// A run of nothing but gaps stays a gap.
func (c *Chart) extremes(s Series, run int) []point {
	var kept, points []point
	for start := 0; start < len(s.Y); start += run {
		points = slices.DeleteFunc(c.place(points[:0], s, start, min(start+run, len(s.Y))), point.isGap)
		if len(points) == 0 {
			kept = append(kept, point{math.NaN(), math.NaN()})
			continue
		}
		var outermost [4]int
		for i, p := range points {
			left, right, low, high := points[outermost[0]], points[outermost[1]], points[outermost[2]], points[outermost[3]]
			for side, beyond := range [4]bool{p.x < left.x, p.x > right.x, p.y < low.y, p.y > high.y} {
				if beyond {
					outermost[side] = i
				}
			}
		}
		slices.Sort(outermost[:])
		for _, i := range slices.Compact(outermost[:]) {
			kept = append(kept, points[i])
		}
	}
	return kept
}

// crowds counts the points in each cell of a grid, and sorts the cells that have any into steps of darkness.
func (c *Chart) crowds(s Series) [][]point {
	const columns, rows, steps = plotWidth / crowdCell, plotHeight / crowdCell, 8
	counts := make([]int, columns*rows)
	var points []point
	for start := 0; start < len(s.Y); start += batch {
		points = c.place(points[:0], s, start, min(start+batch, len(s.Y)))
		for _, p := range points {
			if p.inside() {
				counts[min(int(p.y*rows), rows-1)*columns+min(int(p.x*columns), columns-1)]++
			}
		}
	}
	crowds, most := make([][]point, steps), float64(slices.Max(counts))
	for cell, n := range counts {
		if n > 0 {
			step := int(math.Round(math.Sqrt(float64(n-1)/most) * (steps - 1)))
			crowds[step] = append(crowds[step], point{(float64(cell%columns) + 0.5) / columns, (float64(cell/columns) + 0.5) / rows})
		}
	}
	return crowds
}

func (p point) isGap() bool { return math.IsNaN(p.x) || math.IsNaN(p.y) }

func (p point) inside() bool { return p.x >= 0 && p.x <= 1 && p.y >= 0 && p.y <= 1 }

func vertices(lines [][]point) int {
	n := 0
	for _, line := range lines {
		n += len(line)
	}
	return n
}

// joinUp joins neighbours, except across a gap, and clips to the unit square.
// A point between two gaps would be invisible, so it is returned to be marked.
func joinUp(points []point, skipPoles bool) (lines [][]point, alone []point) {
	var line []point
	finish := func() {
		if len(line) > 0 {
			lines = append(lines, byColumn(line))
		}
		line = nil
	}
	for i, p := range points {
		if p.isGap() {
			continue
		}
		if i == 0 || points[i-1].isGap() {
			finish()
			if (i+1 == len(points) || points[i+1].isGap()) && p.inside() {
				alone = append(alone, p)
			}
			continue
		}
		previous := points[i-1]
		from, to, visible := clip(previous, p)
		if !visible || skipPoles && !previous.inside() && !p.inside() {
			finish()
			continue
		}
		if from != previous {
			finish()
		}
		if len(line) == 0 {
			line = append(line, from)
		}
		line = append(line, to)
	}
	finish()
	return lines, alone
}

// clip cuts a segment to the unit square, after Liang and Barsky.
func clip(a, b point) (from, to point, visible bool) {
	if a.inside() && b.inside() {
		return a, b, true
	}
	enter, leave := 0.0, 1.0
	for _, along := range [2][2]float64{{a.x, b.x - a.x}, {a.y, b.y - a.y}} {
		start, change := along[0], along[1]
		if change == 0 {
			if start < 0 || start > 1 {
				return a, b, false
			}
			continue
		}
		t0, t1 := -start/change, (1-start)/change
		enter, leave = max(enter, min(t0, t1)), min(leave, max(t0, t1))
	}
	return between(a, b, enter), between(a, b, leave), enter < leave
}

func between(a, b point, t float64) point { return point{a.x + t*(b.x-a.x), a.y + t*(b.y-a.y)} }

// byColumn keeps the first, lowest, highest and last of each run of points in one
// column of the picture, so no spike is lost.
func byColumn(line []point) []point {
	var kept []point
	for start := 0; start < len(line); {
		end, low, high := start, start, start
		for end+1 < len(line) && int(line[end+1].x*resolution) == int(line[start].x*resolution) {
			end++
			if line[end].y < line[low].y {
				low = end
			}
			if line[end].y > line[high].y {
				high = end
			}
		}
		for _, i := range slices.Compact([]int{start, min(low, high), max(low, high), end}) {
			kept = append(kept, line[i])
		}
		start = end + 1
	}
	return kept
}

// simplify drops the vertices that a line passes anyway, after Douglas and Peucker.
func simplify(line []point) []point {
	const tolerance = 0.25 / resolution
	const longest = 256 // the method is quadratic at worst
	if len(line) < 3 {
		return line
	}
	first, last := line[0], line[len(line)-1]
	split := len(line) / 2
	if len(line) <= longest {
		worst := 0.0
		for i, p := range line {
			if d := distanceToSegment(p, first, last); d > worst {
				split, worst = i, d
			}
		}
		if worst < tolerance {
			return []point{first, last}
		}
	}
	return slices.Concat(simplify(line[:split+1]), simplify(line[split:])[1:])
}

func distanceToSegment(p, a, b point) float64 {
	dx, dy := b.x-a.x, b.y-a.y
	t := 0.0
	if length := dx*dx + dy*dy; length > 0 {
		t = min(max(((p.x-a.x)*dx+(p.y-a.y)*dy)/length, 0), 1)
	}
	nearest := between(a, b, t)
	return math.Hypot(p.x-nearest.x, p.y-nearest.y)
}

// A markSet keeps one mark in each cell of a grid.
type markSet struct {
	cells int // along a side
	taken []bool
	kept  []point
}

func (m *markSet) add(marks []point) {
	for _, p := range marks {
		if !p.inside() {
			continue
		}
		if m.taken == nil {
			m.taken = make([]bool, (m.cells+1)*(m.cells+1))
		}
		if cell := &m.taken[int(p.x*float64(m.cells))*(m.cells+1)+int(p.y*float64(m.cells))]; !*cell {
			*cell, m.kept = true, append(m.kept, p)
		}
	}
}
