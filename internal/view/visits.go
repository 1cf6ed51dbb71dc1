package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

// A visitTree indexes the calls and trips of an explanation, and chooses one of each loop and function to show.
type visitTree struct {
	all       []*inspect.Visit // in the order that they began
	outer     map[*inspect.Visit]*inspect.Visit
	places    []*ir.Block
	byPlace   map[*ir.Block][]*inspect.Visit
	sightings map[*inspect.Topic][]sighting
	chosen    map[*ir.Block]*inspect.Visit
}

// A sighting is a fact with the visit that it is from.
type sighting struct {
	fact  *inspect.Fact
	visit *inspect.Visit
}

func newVisitTree(root *inspect.Visit) *visitTree {
	t := &visitTree{
		outer: map[*inspect.Visit]*inspect.Visit{}, byPlace: map[*ir.Block][]*inspect.Visit{},
		sightings: map[*inspect.Topic][]sighting{}, chosen: map[*ir.Block]*inspect.Visit{},
	}
	for pending := slices.Clone(root.Inner); len(pending) > 0; {
		visit := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if t.byPlace[visit.Place] == nil {
			t.places = append(t.places, visit.Place)
		}
		t.all, t.byPlace[visit.Place] = append(t.all, visit), append(t.byPlace[visit.Place], visit)
		for _, fact := range visit.Facts {
			t.sightings[fact.Topic] = append(t.sightings[fact.Topic], sighting{fact, visit})
		}
		for _, inner := range slices.Backward(visit.Inner) {
			t.outer[inner], pending = visit, append(pending, inner)
		}
	}
	// The last trip of each loop and the last call of each function, but the outermost of a recursion. explain.js chooses so too.
	for level := root.Inner; len(level) > 0; {
		var next []*inspect.Visit
		for _, visit := range slices.Backward(level) {
			if t.chosen[visit.Place] == nil {
				t.chosen[visit.Place], next = visit, slices.Concat(visit.Inner, next)
			}
		}
		level = next
	}
	return t
}

// shown is a topic's fact in the chosen visit. If its line did not run there, it is that of the last visit in which it did.
func (t *visitTree) shown(topic *inspect.Topic) []sighting {
	all := t.sightings[topic]
	if i := slices.IndexFunc(all, func(s sighting) bool { return t.chosen[s.visit.Place] == s.visit }); i >= 0 {
		return all[i : i+1]
	}
	return all[max(0, len(all)-1):]
}

// when tells a visit from the others of its place: "trip 2 of 3, trip 1 of 4".
func (t *visitTree) when(visit *inspect.Visit) string {
	const most = 3
	var texts []string
	for ; visit != nil && len(texts) < most; visit = t.outer[visit] {
		if *visit.Total > 1 {
			texts = append(texts, ordinal(visit))
		}
		if visit.Func != nil {
			break
		}
	}
	slices.Reverse(texts)
	return strings.Join(texts, ", ")
}

// latest is the chosen visit of a place, or else its last.
func (t *visitTree) latest(place *ir.Block) *inspect.Visit {
	return cmp.Or(t.chosen[place], t.byPlace[place][len(t.byPlace[place])-1])
}
