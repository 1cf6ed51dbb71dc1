package session

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// globals holds the values of the top-level variables between runs.
type globals struct {
	values  map[*ir.Global]stored
	bytes   int64
	patches map[*ir.Global]patched // of the latest run, which stand for its writes to those globals
}

type stored struct {
	ir.Data
	bytes int64
}

func (g *globals) get(global *ir.Global) ir.Data {
	if global.Constant != nil {
		return *global.Constant
	}
	if value, ok := g.values[global]; ok {
		return value.Data
	}
	return ir.Data{Type: global.Type}
}

func (g *globals) release(global *ir.Global) {
	g.bytes -= g.values[global].bytes
	delete(g.values, global)
}

// stage prepares the writes of a run. A run counts only the globals that it
// touches, so this is where all of them together are held to max-memory.
func (g *globals) stage(writes []interp.Write, set settings.Values) (commit func(), err error) {
	staged, total := make([]stored, len(writes)), g.bytes
	for i, write := range writes {
		staged[i].Data = write.Value
		if patch, ok := g.patches[write.Global]; ok {
			staged[i].bytes = patch.size()
		} else if name, _, _ := strings.Cut(write.Global.Name, "."); name != "_" { // looking at a value never fails
			staged[i].bytes = sizeOf(write.Value, &sharing{})
		}
		total += staged[i].bytes - g.values[write.Global].bytes
	}
	if total > set.MaxMemory() && total > g.bytes {
		return nil, &ir.Error{
			Message: fmt.Sprintf("out of memory: the globals together need more than %s MiB", format.Float(float64(set.MaxMemory())/(1<<20), 4)),
			Help:    "free one that you no longer need with `let name = ();`, or raise --max-memory",
		}
	}
	return func() {
		for i, write := range writes {
			if patch, ok := g.patches[write.Global]; ok {
				staged[i].Data = patch.commit()
			}
			g.values[write.Global] = staged[i]
		}
		g.bytes, g.patches = total, nil
	}, nil
}

// sharing remembers the row before, which is how `[row; n]` shares its storage.
type sharing struct {
	words *uint64
	rows  map[*ir.Data]bool
}

func elementSize(array ir.Type) int64 {
	if array.Rank > 1 {
		return heap.RowBytes
	}
	return heap.WordSize
}

// sizeOf estimates the bytes that a value takes.
func sizeOf(d ir.Data, seen *sharing) int64 {
	switch {
	case d.Len() == 0 || len(d.Words) > 0 && seen.words == &d.Words[0] || len(d.Rows) > 0 && seen.rows[&d.Rows[0]]:
		return 0
	case len(d.Words) > 0:
		seen.words = &d.Words[0]
	case seen.rows == nil:
		seen.rows = map[*ir.Data]bool{&d.Rows[0]: true}
	default:
		seen.rows[&d.Rows[0]] = true
	}
	size := elementSize(d.Type) * int64(d.Len())
	for _, row := range d.Rows {
		size += sizeOf(row, seen)
	}
	return size
}
