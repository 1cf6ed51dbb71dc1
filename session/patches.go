package session

// An engine copies a global into its heap when it first reads it, and out again if it has
// changed. For an entry such as a[0][0] += 1.0 that would be nearly all the work. So if an
// entry only measures, indexes and appends to a large array, and not in a loop, the array
// stays here. The entry holds the number of a version of it, and asks the host for the rest.

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// largeGlobal is the size in bytes from which copying a global takes longer than a few host calls.
const largeGlobal = 1 << 14

// A patched array is a global, with some of its elements replaced or added.
type patched struct {
	stored
	length  int
	changes map[int]ir.Data
}

func (p patched) at(i int) ir.Data {
	if changed, ok := p.changes[i]; ok {
		return changed
	}
	return p.At(i)
}

func (p patched) with(i int, element ir.Data) patched {
	changes := map[int]ir.Data{}
	maps.Copy(changes, p.changes)
	changes[i] = element
	return patched{p.stored, max(p.length, i+1), changes}
}

// size estimates the bytes of the array with its changes.
func (p patched) size() int64 {
	bytes := p.bytes
	for i, element := range p.changes {
		if bytes += sizeOf(element, &sharing{}); i < p.Len() {
			bytes -= sizeOf(p.At(i), &sharing{})
		} else {
			bytes += elementSize(p.Type)
		}
	}
	return bytes
}

// commit makes the changes in place. No other value has the outermost slice of a global.
func (p patched) commit() ir.Data {
	for _, i := range slices.Sorted(maps.Keys(p.changes)) {
		p.Data = setElement(p.Data, i, p.changes[i])
	}
	return p.Data
}

// setElement overwrites element i of an array, or appends it.
func setElement(array ir.Data, i int, element ir.Data) ir.Data {
	switch {
	case array.Type.Rank > 1 && i == array.Len():
		array.Rows = append(array.Rows, element)
	case array.Type.Rank > 1:
		array.Rows[i] = element
	case i == array.Len():
		array.Words = append(array.Words, element.Bits)
	default:
		array.Words[i] = element.Bits
	}
	return array
}

// A patcher is the host of one run, for the globals that stay here.
type patcher struct {
	*globals
	replaced map[*ir.Host]*ir.Instr
	versions []patched
	written  map[*ir.Global]int // the latest version of each
}

// keepLarge gives f with host calls in place of what it does to large globals, where that is little.
func (g *globals) keepLarge(f *ir.Func) (*ir.Func, *patcher) {
	p := &patcher{globals: g, replaced: map[*ir.Host]*ir.Instr{}, written: map[*ir.Global]int{}}
	sources := g.lightlyUsed(f)
	if len(sources) == 0 {
		return f, p
	}
	kept := map[*ir.Global]bool{}
	for _, global := range sources {
		kept[global] = true
	}
	c, out := ir.NewCopier(), f.Shell()
	c.Rewrite = func(b *ir.Builder, in *ir.Instr) bool {
		if !kept[in.Global] && (len(in.Args) == 0 || sources[in.Args[0]] == nil) {
			return false
		}
		call := b.Emit(ir.OpHost, c.List(in.Args))
		call.Host = &ir.Host{Name: in.Op.String()}
		for _, v := range in.Results {
			if c.Values[v] = call.AddResult(v.Type); sources[v] != nil {
				c.Values[v].Type = ir.I64.Type()
			}
		}
		p.replaced[call.Host] = in
		return true
	}
	c.Block(out.Body, f.Body)
	return out, p
}

// lightlyUsed finds the versions of the large globals that can stay here, each with its global.
func (g *globals) lightlyUsed(f *ir.Func) map[*ir.Value]*ir.Global {
	const mostUses = 1000
	sources, refused, uses := map[*ir.Value]*ir.Global{}, map[*ir.Global]bool{}, 0
	var visit func(block *ir.Block, inLoop bool)
	visit = func(block *ir.Block, inLoop bool) {
		for _, in := range block.Instrs {
			if in.Op == ir.OpGlobal && g.values[in.Global].bytes >= largeGlobal {
				sources[in.Result()] = in.Global
				refused[in.Global] = refused[in.Global] || inLoop
			} else if in.Op == ir.OpSetGlobal && sources[in.Args[0]] != in.Global && (inLoop || !in.Args[0].IsConst()) {
				refused[in.Global], refused[sources[in.Args[0]]] = true, true
			}
			for i, v := range in.Args {
				if sources[v] == nil {
					continue
				}
				changes := in.Op == ir.OpSet || in.Op == ir.OpAppend || in.Op == ir.OpCopy
				if uses++; i > 0 || inLoop || uses > mostUses || !changes && in.Op != ir.OpLen && in.Op != ir.OpGet && in.Op != ir.OpSetGlobal {
					refused[sources[v]] = true
				} else if changes {
					sources[in.Result()] = sources[v]
				}
			}
			for _, inner := range in.Blocks {
				visit(inner, inLoop || in.Op.IsLoop())
			}
		}
		for _, v := range block.Yield {
			refused[sources[v]] = true
		}
	}
	if visit(f.Body, false); len(sources) > 0 {
		for _, callee := range ir.Reachable(f)[1:] {
			for in := range callee.Body.All() {
				refused[in.Global] = true
			}
		}
	}
	maps.DeleteFunc(sources, func(_ *ir.Value, global *ir.Global) bool { return refused[global] })
	return sources
}

// answering is a host that carries out the replaced instructions, and leaves all else to next.
func (p *patcher) answering(next hostFunc) hostFunc {
	return func(call *ir.Instr, args []ir.Data) ([]ir.Data, error) {
		in := p.replaced[call.Host]
		if in == nil {
			return next(call, args)
		}
		result, err := p.perform(in, args)
		return []ir.Data{result}, err
	}
}

type hostFunc = func(*ir.Instr, []ir.Data) ([]ir.Data, error)

func integer(n int) ir.Data { return ir.Data{Type: ir.I64.Type(), Bits: uint64(n)} }

func (p *patcher) add(version patched) ir.Data {
	p.versions = append(p.versions, version)
	return integer(len(p.versions) - 1)
}

func (p *patcher) perform(in *ir.Instr, args []ir.Data) (ir.Data, error) {
	if in.Op == ir.OpGlobal {
		if latest, ok := p.written[in.Global]; ok {
			return integer(latest), nil
		}
		value := p.values[in.Global]
		return p.add(patched{stored: value, length: value.Len()}), nil
	}
	if in.Args[0].IsConst() { // a global is emptied while its array is written
		args = []ir.Data{p.add(patched{stored: stored{Data: args[0]}})}
	}
	array, last := p.versions[args[0].Bits], args[len(args)-1]
	switch in.Op {
	case ir.OpLen:
		return integer(array.length), nil
	case ir.OpAppend:
		return p.add(array.with(array.length, last)), nil
	case ir.OpSetGlobal:
		p.written[in.Global] = int(args[0].Bits)
	case ir.OpGet, ir.OpSet:
		path := args[1 : 1+len(in.Path())]
		reached, err := follow(in, array, path)
		if err != nil || in.Op == ir.OpGet {
			return reached, err
		}
		i := int(path[0].Bits)
		return p.add(array.with(i, replaced(array.at(i), path[1:], last))), nil
	}
	return args[0], nil
}

func follow(in *ir.Instr, array patched, path []ir.Data) (ir.Data, error) {
	for _, i := range path {
		if i.Bits >= uint64(array.length) {
			return ir.Data{}, engine.IndexError(in, int64(i.Bits), int64(array.length))
		}
		element := array.at(int(i.Bits))
		array = patched{stored: stored{Data: element}, length: element.Len()}
	}
	return array.Data, nil
}

// replaced is a copy of d that has element at path.
func replaced(d ir.Data, path []ir.Data, element ir.Data) ir.Data {
	if len(path) == 0 {
		return element
	}
	i := int(path[0].Bits)
	d.Words, d.Rows = slices.Clone(d.Words), slices.Clone(d.Rows)
	return setElement(d, i, replaced(d.At(i), path[1:], element))
}

// writes lists the globals that the run has patched, each with an empty value, and
// leaves the patches for [globals.stage].
func (p *patcher) writes() (writes []engine.Write) {
	p.patches = map[*ir.Global]patched{}
	for global, latest := range p.written {
		p.patches[global] = p.versions[latest]
		writes = append(writes, engine.Write{Global: global, Value: ir.Data{Type: global.Type}})
	}
	return writes
}
