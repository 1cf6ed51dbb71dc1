package proof

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
	"github.com/adrepl/adrepl/session"
)

// Folded code assigns to its variables. Read in that way, each name must hold the very value that the instruction takes.
func TestFoldedCodeMeansWhatItsInstructionsDo(t *testing.T) {
	eachProgram(t, 4, func(t *rapid.T, p program, _ *session.Session) error {
		d, err := derivationOf(t, p.items)
		if err != nil {
			return err
		}
		for _, stage := range d.Stages {
			list := listing.Of(stage.Func)
			for _, f := range list.Funcs {
				r := &reader{Printed: list.Fold(f, listing.Folding{}), holds: map[string]*ir.Value{}}
				if r.read(); r.err != nil {
					return fmt.Errorf("in the %s stage, %w:\n%s\n%s", stage.Name, r.err, r.Printed, list.Print(f))
				}
			}
		}
		return nil
	})
}

func derivationOf(t *rapid.T, items string) (*ad.Derivation, error) {
	input, err := syntax.Parse(t.Context(), syntax.NewSource("input", []byte(items+"\ngrad(f)")))
	if err != nil {
		return nil, err
	}
	w, last := lang.NewWorkspace(), len(input.Entries)-1
	defer w.Declare(lang.Nodes(input.Entries))()
	for _, item := range input.Entries[:last] {
		entry, err := w.Compile(t.Context(), item)
		if err != nil {
			return nil, err
		}
		entry.Commit()
	}
	f, err := w.Function(t.Context(), input.Entries[last].(*syntax.ExprStmt).X)
	if err != nil {
		return nil, err
	}
	return ad.Explain(t.Context(), f.Derivative, ad.Options{})
}

// A reader goes through folded lines, and knows which value each name holds.
type reader struct {
	*listing.Printed
	next  int
	holds map[string]*ir.Value
	err   error
}

// original looks through copies.
func original(v *ir.Value) *ir.Value {
	for v.Def != nil && (v.Def.Op == ir.OpCopy || v.Def.Op == ir.OpSparse) && !v.Def.Args[0].IsConst() {
		v = v.Def.Args[0]
	}
	return v
}

func (r *reader) name(v *ir.Value) string { return r.List([]*ir.Value{v}).Code() }

func (r *reader) set(values ...*ir.Value) {
	for _, v := range values {
		r.holds[r.name(v)] = original(v)
	}
}

func (r *reader) expect(name string, values ...*ir.Value) {
	if !slices.ContainsFunc(values, func(v *ir.Value) bool { return v.Undef || r.holds[name] == original(v) }) && r.err == nil {
		r.err = fmt.Errorf("%s holds another value by line %d", name, r.next)
	}
}

// line checks what a line reads, and gives those of targets that it sets.
func (r *reader) line(line listing.Line, targets []*ir.Value) (sets []*ir.Value) {
	for i, token := range line.Tokens {
		switch {
		case token.Class == listing.OutOfScopeToken:
			return sets
		case token.Class != listing.ValueToken || token.Value.IsTape():
		case slices.Contains(targets, token.Value):
			sets = append(sets, token.Value)
		case givesOnlyShape(line.Tokens[:i]) && r.holds[token.Text] != nil && shapedLike(r.holds[token.Text]) == shapedLike(token.Value):
		default:
			r.expect(token.Text, token.Value)
		}
	}
	return sets
}

// givesOnlyShape reports whether the operand after some tokens is that of len, or the second of fit.
func givesOnlyShape(before []listing.Token) bool {
	n := len(before)
	return n >= 2 && (before[n-2].Text == "len" || before[n-1].Text == ", " && slices.ContainsFunc(before, func(t listing.Token) bool { return t.Text == "fit" }))
}

// shapedLike follows an array back, for as long as only its numbers have changed.
func shapedLike(v *ir.Value) *ir.Value {
	v = original(v)
	switch in := v.Def; {
	case !v.IsArray():
	case in == nil && v.Owner != nil && v.Owner.Parent != nil:
		return shapedLike(v.Owner.Parent.Starts()[slices.Index(v.Owner.Carried(), v)])
	case in == nil:
	case in.Op == ir.OpSet && !in.Last().IsArray():
		return shapedLike(in.Args[0])
	case len(in.Blocks) > 0:
		k := slices.Index(in.Results, v)
		other := in.Blocks[len(in.Blocks)-1].Yield[k]
		if in.Op.IsLoop() {
			other = in.Starts()[k]
		}
		if like := shapedLike(in.Blocks[0].Yield[k]); like == shapedLike(other) {
			return like
		}
	}
	return v
}

func (r *reader) read() {
	r.set(r.Func.Params()...)
	r.next = 1
	r.block(nil)
}

// block reads up to the line that closes it, and past that.
func (r *reader) block(results []*ir.Value) (end listing.Part) {
	for {
		line := r.Lines[r.next]
		r.next++
		switch in := line.Instr; {
		case line.Part == listing.EndLine || line.Part == listing.ElseLine:
			return line.Part
		case line.Part == listing.YieldLine:
			for _, target := range r.line(line, results) {
				r.holds[r.name(target)] = original(line.Block.Yield[slices.Index(results, target)])
			}
		case line.Part != listing.InstrLine:
		case in.Op == ir.OpIf:
			r.line(line, nil)
			r.branch(in, line.Block)
		case in.Op.IsLoop():
			r.loop(line)
		default:
			r.statement(line)
		}
	}
}

func (r *reader) statement(line listing.Line) {
	in := line.Instr
	r.line(line, in.Results)
	if len(in.Results) == 1 && len(in.Args) > 0 && r.name(in.Args[0]) == r.name(in.Result()) {
		r.expect(r.name(in.Args[0]), in.Args[0]) // x += y reads x
	}
	r.set(in.Results...)
	if slices.ContainsFunc(line.Tokens, func(t listing.Token) bool { return t.Class == listing.KeywordToken && t.Text == "take" }) {
		r.set(in.Parent.Instrs[slices.Index(in.Parent.Instrs, in)+1].Results...)
	}
}

func (r *reader) handedOn(b *ir.Block, results []*ir.Value) {
	for k, result := range results {
		r.expect(r.name(result), b.Yield[k])
	}
}

// merge forgets what a name holds if another path leaves something else in it, but for a shape that both have.
func (r *reader) merge(other map[string]*ir.Value) {
	for name, v := range r.holds {
		if other[name] == nil || shapedLike(other[name]) != shapedLike(v) {
			delete(r.holds, name)
		} else if other[name] != v {
			r.holds[name] = &ir.Value{Type: v.Type, Def: &ir.Instr{Op: ir.OpSet, Args: []*ir.Value{v, ir.Index(0)}}}
		}
	}
}

func (r *reader) branch(in *ir.Instr, first *ir.Block) {
	second := in.Blocks[1-slices.Index(in.Blocks, first)]
	before := maps.Clone(r.holds)
	hasElse := r.block(in.Results) == listing.ElseLine
	r.handedOn(first, in.Results)
	after := r.holds
	if r.holds = before; hasElse {
		r.block(in.Results)
	}
	r.handedOn(second, in.Results)
	r.merge(after)
	r.set(in.Results...)
}

// loop reads the body twice, since the second trip finds what the first has overwritten.
func (r *reader) loop(head listing.Line) {
	in, start := head.Instr, r.next
	anew := r.line(head, slices.Concat(in.Body().Params, in.Results))
	for k, carried := range in.Body().Carried() {
		if !slices.Contains(anew, carried) {
			r.expect(r.name(carried), in.Starts()[k])
		}
	}
	for range 2 {
		before := maps.Clone(r.holds)
		r.next = start
		r.set(in.Body().Params...)
		r.block(in.Results[:in.Carries()])
		r.handedOn(in.Body(), in.Results[:in.Carries()])
		r.merge(before)
	}
	r.set(in.Results...)
}
