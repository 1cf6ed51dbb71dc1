package inspect

// What :explain has to say about a line is chosen before the run: the variables that
// it sets, the elements that it writes, its condition, and what it gives.

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// A Topic is one thing that a line of the user's computes.
type Topic struct {
	At   ir.Span
	Name string
	Kind TopicKind
	site
}

// A TopicKind is what a Topic is about.
type TopicKind uint8

// The kinds.
const (
	VariableTopic  TopicKind = iota // a variable, a parameter, or a value that the line gives
	ElementTopic                    // an element that is written; Name is the array's
	ConditionTopic                  // of an if
	CounterTopic                    // of a loop; Name may be empty
)

// maxTopicName is the length of the longest expression that names a value.
const maxTopicName = 24

// topics has those of the user's functions, by their sites.
type topics struct {
	list   *listing.Listing
	bySite map[site]*Topic
	all    []*Topic
}

func topicsOf(root *ir.Func) *topics {
	t := &topics{list: listing.Of(root), bySite: map[site]*Topic{}}
	for _, f := range t.list.Funcs {
		if !f.Builtin && f.Span.IsUsers() {
			t.function(f)
		}
	}
	return t
}

func (t *topics) add(at ir.Span, name string, kind TopicKind, where site) {
	if at.IsUsers() && (name != "" || kind == CounterTopic) {
		t.bySite[where] = &Topic{at, name, kind, where}
		t.all = append(t.all, t.bySite[where])
	}
}

func (t *topics) function(f *ir.Func) {
	for _, param := range f.Params() {
		if !param.IsTape() {
			t.add(f.Span, listing.Variable(param), VariableTopic, site{value: param})
		}
	}
	usedOnItsLine, branches := map[*ir.Value]bool{}, map[ir.Span]bool{}
	for in := range f.Body.All() {
		for _, arg := range in.Args {
			if arg.Def != nil && arg.Def.Span.Line() == in.Span.Line() {
				usedOnItsLine[arg] = true
			}
		}
	}
	for in := range f.Body.All() {
		switch {
		case in.Op == ir.OpIf && !in.Args[0].IsConst() && !branches[in.Span] && strings.HasPrefix(in.Span.Text(), "if"):
			branches[in.Span] = true // the others are those that lowering adds for a break or a return
			t.add(in.Span, t.brief(in.Args[0], "the condition"), ConditionTopic, site{in.Args[0], in})
		case in.Op.IsLoop():
			counter := in.Body().Counter()
			t.add(in.Span, mentioned(listing.Variable(counter), in.Span), CounterTopic, site{value: counter})
		case isWrite(in):
			t.add(in.Span, listing.Variable(in.Result()), ElementTopic, site{in.Last(), in})
			continue
		}
		for k, v := range in.Results {
			name := listing.Variable(v)
			switch {
			case v.IsTape() || len(in.Blocks) > 0 && (mentioned(name, in.Span) == "" || onlyMerges(in, k)):
				continue
			case name == "" && v.Type.HasFloats() && !usedOnItsLine[v] && in.Op != ir.OpGlobal:
				name = t.brief(v, "value")
			}
			t.add(in.Span, name, VariableTopic, site{value: v})
		}
	}
}

// brief names a value that is no variable's.
func (t *topics) brief(v *ir.Value, otherwise string) string {
	for given := v; given.Def != nil; {
		block := given.Def.Parent
		if name := listing.VariableOrResult(given); name != "" && (given == v || listing.Variable(given) == "") {
			return name
		}
		k := slices.Index(block.Yield, given)
		if k < 0 || block.Parent == nil || block.Parent.Op != ir.OpIf {
			break
		}
		given = block.Parent.Results[k]
	}
	if source, whole := t.list.Source(v); whole && len([]rune(source)) <= maxTopicName {
		return source
	}
	return otherwise
}

// mentioned is name if the line has it as a word. Lowering has variables of its own, for jumps and counters.
func mentioned(name string, at ir.Span) string {
	if !at.IsUsers() {
		return ""
	}
	stem, _, _ := strings.Cut(name, ".")
	isBreak := func(r rune) bool { return strings.ContainsRune(" \t()[]{}<>,;:.=+-*/%!&|", r) }
	if slices.Contains(strings.FieldsFunc(at.Source.Line(at.Line()), isBreak), stem) {
		return name
	}
	return ""
}

// onlyMerges reports whether result k of a branch or a loop is a variable that was set within it, and is shown there.
func onlyMerges(in *ir.Instr, k int) bool {
	return slices.ContainsFunc(in.Blocks, func(b *ir.Block) bool {
		return k >= len(b.Yield) || listing.Variable(b.Yield[k]) == listing.Variable(in.Results[k])
	})
}
