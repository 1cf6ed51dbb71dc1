package inspect

// Trim inlines the built-ins, so the final code pushes values that the user never
// saw. This file says what each push is in the user's terms, and which built-in wants it.

import (
	"cmp"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// A Saving is what one push leaves on the tape.
type Saving struct {
	Push *ir.Instr
	In   *ir.Func
	// What is the value in the user's terms, or else its kind: exp(-z), h, "slopes".
	What string
	// Name is the one that the value has in the code.
	Name string
	// Named says that What is a variable or an expression.
	Named bool
	// For is the built-in that needs it, if one does.
	For string
	// At is the call of that built-in, or the text that makes the value. In a built-in that was not inlined, it is the prelude's.
	At ir.Span
	// Within says that the built-in needs it for its own insides, which the views do not open.
	Within bool
}

// Savings knows each push of a derivative's code.
type Savings struct {
	All      []Saving
	words    vocabulary
	byPush   map[*ir.Instr]int
	builtins map[ir.Span]*ir.Func // the built-in that the user calls at each place
}

// SavingsOf describes the pushes of code, which is a stage of the derivative of primal.
func SavingsOf(code, primal *ir.Func) *Savings {
	s := &Savings{words: vocabulary{}, byPush: map[*ir.Instr]int{}, builtins: map[ir.Span]*ir.Func{}}
	for _, f := range ir.Reachable(primal) {
		for in := range f.Body.All() {
			if in.Op == ir.OpCall && in.Callee.Builtin && in.Span.IsUsers() {
				s.builtins[in.Span] = in.Callee
			}
		}
	}
	list, needers, guards := listing.Of(code), map[*ir.Slot]*ir.Instr{}, map[*ir.Instr]bool{}
	for _, f := range list.Funcs {
		addGuards(guards, f)
		for in := range f.Body.All() {
			for _, arg := range in.Args {
				if arg.Def != nil && arg.Def.Op == ir.OpPop && needers[arg.Def.Slot] == nil {
					needers[arg.Def.Slot] = in
				}
			}
		}
	}
	for _, f := range list.Funcs {
		for in := range f.Body.All() {
			if in.Op != ir.OpPush {
				continue
			}
			saving := Saving{Push: in, In: f, At: in.Span, What: "tags for the rule's frame"}
			if !guards[in] {
				s.describe(&saving, list, needers[in.Slot])
			}
			s.byPush[in], s.All = len(s.All), append(s.All, saving)
		}
	}
	return s
}

func (s *Savings) describe(saving *Saving, list *listing.Listing, needer *ir.Instr) {
	v := saving.Push.Last()
	saving.Name = list.Name(v)
	if needer != nil && needer.Origin != nil && !saving.Push.Slot.InFrame {
		saving.Within = !needer.Origin.Span.IsUsers()
		if callee := s.builtins[needer.Span]; callee != nil && (saving.Within || needer.Origin.Callee == callee) {
			saving.For = operationAt(needer.Span, callee)
		}
		if saving.Within {
			saving.At = needer.Span.Or(saving.At)
		}
	}
	saving.Within = saving.Within || saving.In.Builtin
	source, whole := list.Source(v)
	if saving.Named = !saving.In.Builtin && (whole || !saving.Within && source != "…") && s.isWritten(source, saving); saving.Named {
		saving.What = source
	} else {
		saving.What = kindOf(v)
	}
}

// isWritten reports whether the user wrote the variables of an expression, where it is made or where it is pushed.
func (s *Savings) isWritten(expression string, saving *Saving) bool {
	made := listing.Place(saving.Push.Last())
	return s.words.covers(wholeOf(made.Or(saving.In.Span)), expression) || s.words.covers(wholeOf(saving.In.Span), expression)
}

// operationAt is what the user calls a built-in where they use it. One that lowering chose for them, as for a slice, goes by their text.
func operationAt(at ir.Span, builtin *ir.Func) string {
	const width = 24
	name, text := listing.Operation(builtin), at.Text()
	if strings.Contains(text, name) || name == "**" {
		return name
	}
	return format.Clip(strings.Join(strings.Fields(text[:min(len(text), 4*width)]), " "), width)
}

func kindOf(v *ir.Value) string {
	switch {
	case v.IsArray():
		return "working arrays"
	case v.Type.Kind == ir.Bool:
		return "conditions"
	case v.Def != nil && v.Def.Op == ir.OpLen:
		return "lengths"
	case v.Type.Kind.IsInt():
		return "indices"
	case v.Origin == nil: // a rule computed it
		return "slopes"
	}
	return "working numbers"
}

// Of describes a push that runs within the call at site.
func (s *Savings) Of(push *ir.Instr, site ir.Span) Saving {
	saving := s.All[s.byPush[push]]
	if !saving.At.IsUsers() {
		if saving.At = site; s.builtins[site] != nil {
			saving.For = cmp.Or(saving.For, operationAt(site, s.builtins[site]))
		}
	}
	return saving
}

// RecomputedIntegers has the origins of the counters and indices that the final code of
// no derivation saves, and that have a source to stand for them. list is of the first one's tape stage.
func RecomputedIntegers(list *listing.Listing, derivations ...*ad.Derivation) map[*ir.Value]bool {
	origins := map[*ir.Value]bool{}
	for _, slot := range derivations[0].Slots {
		if v := slot.Value; v.Type.Kind.IsInt() && !v.IsArray() && v.Origin != nil && !slot.In.Builtin {
			_, origins[v.Origin] = list.Source(v)
		}
	}
	for _, d := range derivations {
		for _, slot := range d.Slots {
			if slot.Saved {
				delete(origins, slot.Value.Origin)
			}
		}
	}
	return origins
}
