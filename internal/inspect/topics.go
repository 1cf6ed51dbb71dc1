package inspect

// What :explain has to say about a line is chosen before the run: the variables that
// it sets, the elements that it writes, its condition, and what it gives.

import (
	"regexp"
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
	words  vocabulary
	bySite map[site]*Topic
	all    []*Topic
}

func topicsOf(root *ir.Func) *topics {
	t := &topics{list: listing.Of(root), words: vocabulary{}, bySite: map[site]*Topic{}}
	for _, f := range t.list.Funcs {
		if !f.Builtin && f.Span.IsUsers() {
			t.function(f)
		}
	}
	t.dropIdleLoops()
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
			t.add(in.Span, t.mentioned(listing.Variable(counter), loopHead(in.Span)), CounterTopic, site{value: counter})
		case isWrite(in):
			t.add(in.Span, t.mentioned(listing.Variable(in.Result()), in.Span), ElementTopic, site{in.Last(), in})
			continue
		}
		for k, v := range in.Results {
			name := listing.Variable(v)
			switch {
			case v.IsTape() || !t.words.covers(f.Span, name):
				continue
			case len(in.Blocks) > 0 && (t.mentioned(name, in.Span) == "" || onlyMerges(in, k)):
				continue
			case name == "" && len(in.Results) == 1 && v.Type.HasFloats() && !usedOnItsLine[v] && in.Op != ir.OpGlobal:
				name = t.brief(v, "")
				if name == "" && isGiven(v) {
					name = "value"
				}
			}
			t.add(in.Span, name, VariableTopic, site{value: v})
		}
	}
}

// isGiven reports whether v is what its block gives.
func isGiven(v *ir.Value) bool { return slices.Contains(v.Def.Parent.Yield, v) }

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
	if source, whole := t.list.Source(v); whole && len([]rune(source)) <= maxTopicName && t.words.covers(wholeOf(listing.Place(v)), source) {
		return source
	}
	return otherwise
}

// mentioned is name if the user wrote it, in the statement that has a span. Otherwise it is "".
func (t *topics) mentioned(name string, at ir.Span) string {
	if !at.IsUsers() {
		return ""
	}
	at.Start = strings.LastIndex(at.Source.Text[:at.Start], ";") + 1
	if !t.words.covers(at, name) {
		return ""
	}
	return name
}

// loopHead is a loop without its body.
func loopHead(at ir.Span) ir.Span {
	head, _, _ := strings.Cut(at.Text(), "{")
	at.End = at.Start + len(head)
	return at
}

// dropIdleLoops forgets the loops that the user did not write as such, and that run nothing of theirs.
func (t *topics) dropIdleLoops() {
	busy := map[*ir.Block]bool{}
	for _, topic := range t.all {
		block := topic.value.Block()
		if topic.in != nil {
			block = topic.in.Parent
		}
		isWritten := topic.Kind != CounterTopic || loopPattern.MatchString(topic.At.Text())
		for ; isWritten && block != nil && !busy[block]; block = block.Outer() {
			busy[block] = true
		}
	}
	t.all = slices.DeleteFunc(t.all, func(topic *Topic) bool {
		if topic.Kind != CounterTopic || busy[topic.value.Block()] {
			return false
		}
		delete(t.bySite, topic.site)
		return true
	})
}

var loopPattern = regexp.MustCompile(`^(for|while|loop|#|')`)

// onlyMerges reports whether result k of a branch or a loop is a variable that was set within it, and is shown there.
func onlyMerges(in *ir.Instr, k int) bool {
	if in.Op.IsLoop() && k < in.Carries() && !in.Starts()[k].Undef {
		return true // it had a value before the loop, so it is not what a break gives
	}
	return slices.ContainsFunc(in.Blocks, func(b *ir.Block) bool {
		return k >= len(b.Yield) || listing.Variable(b.Yield[k]) == listing.Variable(in.Results[k])
	})
}
