package plot

import (
	"context"
	"math"
	"slices"
)

// newHistogram counts the values of each series in bins that all share.
func newHistogram(ctx context.Context, f Figure) (*Chart, error) {
	span, total, most := emptyExtent(), 0, 0
	var samples [][]float64
	for _, s := range f.Series {
		kept := slices.DeleteFunc(slices.Clone(s.Y), func(v float64) bool { return !finite(v) })
		for _, v := range kept {
			span.add(v)
		}
		samples, total, most = append(samples, kept), total+len(s.Y), max(most, len(kept))
	}
	if span.isEmpty() {
		return nil, nothingToDraw(total, 0)
	}
	edges := binEdges(span, most)
	for i, sample := range samples {
		counts := make([]float64, len(edges)-1)
		for _, v := range sample {
			after, onEdge := slices.BinarySearch(edges, v)
			if !onEdge {
				after--
			}
			counts[min(max(after, 0), len(counts)-1)]++
		}
		f.Series[i].X, f.Series[i].Y = outline(edges, counts)
		total -= len(sample)
	}
	f.YLabel = "count"
	c, err := layOut(ctx, f)
	if err != nil {
		return nil, err
	}
	c.y.whole = true
	if total > 0 {
		c.note("left out: %s", count(total, "NaN or infinite value"))
	}
	if s := f.Series[0]; len(f.Series) == 1 { // several would hide each other
		for corners := range slices.Chunk(c.place(nil, s, 0, len(s.Y)), 4) {
			c.layers[0].bars = append(c.layers[0].bars, [2]point{corners[0], corners[2]})
		}
		c.layers[0].fine = true
	}
	return c, nil
}

// binEdges are round numbers that give about the square root of n bins. The last bin holds its right edge.
func binEdges(span extent, n int) []float64 {
	const fewest, most = 5, 60
	if size := max(-span.lo, span.hi); span.half() <= size*1e-13 || span.half() < 1e-290 {
		half := max(size/1024, 0.5)
		return []float64{max(span.lo-half, -math.MaxFloat64), min(span.hi+half, math.MaxFloat64)}
	}
	width := roundStep(span.half() / min(max(math.Sqrt(float64(n)), fewest), most) * 2)
	first := math.Floor(span.lo / width)
	var edges []float64
	for len(edges) < 2 || edges[len(edges)-1] < span.hi && len(edges) < 2*most {
		edge := rounded((first+float64(len(edges)))*width, 15) // so that 0.3 is not below 3 × 0.1
		edges = append(edges, min(max(edge, -math.MaxFloat64), math.MaxFloat64))
	}
	return edges
}

// outline has the four corners of each bar.
func outline(edges, counts []float64) (xs, ys []float64) {
	for i, n := range counts {
		xs, ys = append(xs, edges[i], edges[i], edges[i+1], edges[i+1]), append(ys, 0, n, n, 0)
	}
	return xs, ys
}
