package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// sweep deletes all that the marker has not marked.
func (m *marker) sweep() {
	for _, f := range m.members {
		m.sweepBlock(f.Body)
	}
	// Signatures change last: the calls were swept by the old ones.
	for _, f := range m.members[1:] {
		f.Body.Params = keepLive(f.Params(), 0, m.liveness(f.Params()))
		f.Return(keepLive(f.Body.Yield, 0, f.liveResults)...)
	}
}

func (m *marker) sweepBlock(block *ir.Block) {
	block.Instrs = slices.DeleteFunc(block.Instrs, func(in *ir.Instr) bool { return !m.instrs[in] })
	for _, in := range block.Instrs {
		switch callee := m.callee(in); {
		case callee != nil:
			in.Args = keepLive(in.Args, 0, m.liveness(callee.Params()))
			in.Results = keepLive(in.Results, 0, callee.liveResults)
		case in.Op == ir.OpIf:
			live := m.liveness(in.Results)
			in.Results = keepLive(in.Results, 0, live)
			for _, arm := range in.Blocks {
				arm.Yield = keepLive(arm.Yield, 0, live)
			}
		case in.Op.IsLoop():
			body := in.Body()
			live := m.liveness(body.Carried())
			in.Args, body.Params = keepLive(in.Args, 2, live), keepLive(body.Params, 1, live)
			in.Results, body.Yield = keepLive(in.Results, 0, live), keepLive(body.Yield, 0, live)
		}
		for _, inner := range in.Blocks {
			m.sweepBlock(inner)
		}
	}
}

func (m *marker) liveness(values []*ir.Value) []bool {
	live := make([]bool, len(values))
	for i, v := range values {
		live[i] = m.values[v]
	}
	return live
}

// keepLive drops values[first+k] wherever live[k] is false, and keeps those around them.
func keepLive(values []*ir.Value, first int, live []bool) []*ir.Value {
	if !slices.Contains(live, false) {
		return values
	}
	var kept []*ir.Value
	for i, v := range values {
		if k := i - first; k < 0 || k >= len(live) || live[k] {
			kept = append(kept, v)
		}
	}
	return kept
}
