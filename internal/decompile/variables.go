package decompile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A variable of the source holds one SSA value after another.
type variable struct {
	name      string
	t         ir.Type
	first     *ir.Value // the value that it is declared with
	isMutable bool      // known to be, when it is declared
	holder    *ir.Value // nil if it holds nothing of use
	// loop is the loop whose body declares or carries it. It is assigned nowhere
	// deeper, since the next trip may read it again.
	loop *ir.Instr
}

// stem is the name of a value without the marks that tell versions apart: k for k.1′.
func stem(name string) string {
	name = strings.ReplaceAll(name, "′", "")
	if short := strings.TrimRight(name, "0123456789"); strings.HasSuffix(short, ".") {
		return strings.TrimSuffix(short, ".")
	}
	return name
}

// isTemporary reports whether the compiler made up a value's name.
func isTemporary(v *ir.Value) bool { return temporaryName().MatchString(stem(v.Name)) }

var temporaryName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(∂?v[0-9]+)?$`) })

// Identifier is a name like that of a value, which a parameter can have.
func Identifier(name string) string {
	if name = identifier(name); slices.Contains(syntax.Keywords(), name) {
		return name + "_"
	}
	return name
}

// identifier is a name that the language accepts: dx for ∂x, p_x for p.x.
func identifier(name string) string {
	prefix := ""
	for strings.HasPrefix(name, "∂") {
		prefix, name = prefix+"d", strings.TrimPrefix(name, "∂")
	}
	name = strings.Trim(strings.Map(func(r rune) rune {
		if syntax.IsNamePart(r) {
			return r
		}
		return '_'
	}, name), "_")
	if prefix != "" && len([]rune(strings.TrimRight(name, "0123456789"))) > 1 {
		prefix += "_"
	}
	if name = prefix + name; name == "" || !syntax.IsNameStart([]rune(name)[0]) {
		name = "t" + name
	}
	return name
}

// fresh is a name like want that hides nothing. It is free again after the present block.
func (b *body) fresh(want string) string {
	name := want
	for b.visible[name] || b.language.isReserved(name) {
		b.suffixes[want]++
		if name = want + strconv.Itoa(b.suffixes[want]); strings.TrimRight(want, "0123456789") != want {
			name = want + "_" + strconv.Itoa(b.suffixes[want])
		}
	}
	b.visible[name] = true
	b.undo = append(b.undo, func() { delete(b.visible, name) })
	return name
}

// declare makes a variable for v.
func (b *body) declare(v *ir.Value) *variable {
	return b.declareAs(v, b.fresh(b.language.identifier(stem(v.Name))))
}

func (b *body) declareAs(v *ir.Value, name string) *variable {
	x := &variable{name: name, t: v.Type.Plain(), first: v, loop: b.loop}
	b.hold(x, v)
	return x
}

func (b *body) declareMutable(v *ir.Value, want string) *variable {
	x := b.declareAs(v, b.fresh(want))
	x.isMutable = true
	return x
}

// declareConstant makes text stand for v. Nothing assigns to it, since it belongs to no loop of the function.
func (b *body) declareConstant(v *ir.Value, text string) { b.declareAs(v, text).loop = &ir.Instr{} }

// hold notes that x has the value v, until the present block ends.
func (b *body) hold(x *variable, v *ir.Value) {
	name := stem(v.Name)
	holder, latest := x.holder, b.latest[name]
	b.undo = append(b.undo, func() { x.holder, b.latest[name] = holder, latest })
	x.holder, b.latest[name], b.homes[v] = v, x, x
}

// assign is hold for a variable that was declared earlier.
func (b *body) assign(x *variable, v *ir.Value) {
	b.assigned[x.first] = true
	b.hold(x, v)
}

// canTake reports whether x may be given the value v after a position.
func (b *body) canTake(x *variable, v *ir.Value, after int) bool {
	return x != nil && x.loop == b.loop && x.t == v.Type.Plain() && (x.holder == nil || b.isDead(x.holder, after, b.elses))
}

// reuse finds a variable for v among those in scope: the one that its block
// yields it to, or that of the earlier value of the same name.
func (b *body) reuse(v *ir.Value, after int, taken ...*variable) *variable {
	candidates := []*variable{b.destinations[v]}
	if v.Name != "" && v.Def.Op != ir.OpPop {
		candidates = append(candidates, b.latest[stem(v.Name)])
	}
	for _, x := range candidates {
		if b.canTake(x, v, after) && !slices.Contains(taken, x) {
			return x
		}
	}
	return nil
}

// scope runs write, then forgets the variables that it declared and assigned.
func (b *body) scope(write func()) {
	mark := len(b.undo)
	b.depth++
	write()
	b.depth--
	for _, undo := range slices.Backward(b.undo[mark:]) {
		undo()
	}
	b.undo = b.undo[:mark]
}
