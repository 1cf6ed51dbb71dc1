package view

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

//go:embed explain.js
var explainScript string

// A scriptVisit is a visit as explain.js takes it.
type scriptVisit struct {
	Outer int    `json:"outer"` // or -1
	Place int    `json:"place"`
	Label string `json:"label"`
	// Rows has, by the key of a row, the HTML of its value and its derivative.
	Rows map[string][2]string `json:"rows"`
}

func topicKey(i int) string { return "topic" + strconv.Itoa(i) }
func placeKey(i int) string { return "place" + strconv.Itoa(i) }

// table is the form for a notebook: a row for each topic, which a script fills for the trip that is chosen.
func (x *explainer) table() display.NotebookOnly {
	word, _ := derivativeWords(x.Mode)
	table := display.Table{Header: []string{"", "source", "value", word}, Right: []bool{true}, Code: 2}
	if len(x.Tape.Items) > 0 {
		table.Header = append(table.Header, "tape")
	}
	keys := map[*inspect.Topic]string{}
	for _, line := range x.lines {
		if line == nil {
			table.Rows = append(table.Rows, display.NewRow(display.Faint.Of("⋮")))
			continue
		}
		rows := x.topicRows(line, keys)
		for i := range max(1, len(rows), len(line.items)) {
			if i == len(rows) {
				rows = append(rows, display.Row{Cells: make([]display.Cell, 4)})
			}
			if rows[i].At, rows[i].Continues = line.at, i > 0; i < len(line.items) {
				rows[i].Cells = append(rows[i].Cells, itemCell(line.items[i])[1:])
			}
		}
		rows[0].Cells[0], rows[0].Cells[1] = display.Cell{display.Faint.Of(fmt.Sprint(line.at.Line()))}, line.source()
		table.Rows = append(table.Rows, rows...)
	}
	if x.Whole {
		return display.NotebookOnly{table}
	}
	return display.NotebookOnly{table, display.Script(explainScript, "explain", x.scriptVisits(keys))}
}

func (x *explainer) topicRows(line *explainedLine, keys map[*inspect.Topic]string) (rows []display.Row) {
	add := func(value, derivative display.Cell, is ...string) {
		rows = append(rows, display.Row{Cells: []display.Cell{nil, nil, value, derivative}, Links: display.Links{Is: is}})
	}
	if x.Whole {
		for _, r := range x.remarks(&explainedLine{topics: line.topics}, cellValueWidth) {
			add(r.first, r.second)
		}
		return rows
	}
	slider := func(place *ir.Block) string { return placeKey(slices.Index(x.tree.places, place)) }
	for _, place := range line.calls {
		add(display.Cell{display.Faint.Of(ordinal(x.tree.latest(place)))}, nil, slider(place))
	}
	for _, topic := range line.topics {
		for _, s := range x.tree.shown(topic) {
			keys[topic] = topicKey(len(keys))
			value, derivative := x.cells(s.fact, s.visit, cellValueWidth)
			if x.tree.chosen[s.visit.Place] != s.visit {
				derivative = append(derivative, display.Faint.Of(" ("+x.tree.when(s.visit)+")"))
			}
			if add(value, derivative, keys[topic]); topic.Kind == inspect.CounterTopic {
				rows[len(rows)-1].Is = append(rows[len(rows)-1].Is, slider(s.visit.Place))
			}
		}
	}
	return rows
}

func (x *explainer) scriptVisits(keys map[*inspect.Topic]string) []scriptVisit {
	visits, index := []scriptVisit{}, map[*inspect.Visit]int{nil: -1}
	for i, visit := range x.tree.all {
		index[visit] = i
		v := scriptVisit{index[x.tree.outer[visit]], slices.Index(x.tree.places, visit.Place), ordinal(visit), map[string][2]string{}}
		if visit.Func != nil {
			v.Rows[placeKey(v.Place)] = [2]string{display.Cell{display.Faint.Of(v.Label)}.HTML()}
		}
		for _, fact := range visit.Facts {
			if key := keys[fact.Topic]; key != "" {
				value, derivative := x.cells(fact, visit, cellValueWidth)
				v.Rows[key] = [2]string{value.HTML(), derivative.HTML()}
			}
		}
		visits = append(visits, v)
	}
	return visits
}
