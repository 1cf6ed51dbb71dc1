package inspect

// The graph has a node for each float that a run computes from the inputs. If that is
// too many, a node is a whole statement; and if that is, a whole trip or call.

import (
	"errors"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

const (
	// The most nodes that a graph has with one for each operation, with one for each statement or trip, and with nothing left out.
	maxOperationNodes = 16
	maxNodes          = 24
	maxWholeNodes     = 400
	// maxOpenDepth is that of the deepest trip or call that is opened in a graph of statements.
	maxOpenDepth = 4
	// maxOpenTrips is how often one loop or call is opened in such a graph.
	maxOpenTrips = 4
	// A loop of more than maxTripNodes trips, or any in a large graph, keeps endTrips at each end.
	maxTripNodes = 12
	endTrips     = 2
	// maxOperandElements is the most that an operation may take and still have its partials computed.
	maxOperandElements = 10_000
)

// A Graph is what depends on what in one run.
type Graph struct {
	Subject
	Nodes []*Node // each after all that it depends on
	// ByStatement says that temporaries have no nodes of their own.
	ByStatement bool
}

// A NodeKind is what a node stands for.
type NodeKind uint8

// The kinds.
const (
	OperationNode NodeKind = iota
	InputNode
	GroupNode // a trip or a call
	GapNode   // several nodes
)

// A Node is an input, or something that ran.
type Node struct {
	Kind     NodeKind
	IsOutput bool
	// Title is "v3 = v1 + v2", "i = 4" or "call of g". Its names are those of other nodes' results, or of what does not vary.
	Title string
	Where string // the trip or the call that it is within
	At    ir.Span
	// Trips and Others count the nodes that a gap stands for.
	Trips, Others int
	Results       []*Result
	Edges         []Edge

	term   *term
	isTrip bool
	gap    *Node // that it has become a part of
}

// A Result is a value that a node gives.
type Result struct {
	Name       string
	Value      Value
	Derivative Derivative

	node     *Node
	variable string
	moment   moment
}

// An Edge leads into a node.
type Edge struct {
	From *Node
	// Partial is the derivative of the node by the result called By, if it has one that is not a matrix.
	By      string
	Partial *Value
}

// A term is a value that varies: a node's result, or a temporary on its way into a statement.
type term struct {
	result *Result // nil for a temporary

	in       *ir.Instr
	value    *ir.Value
	operands []*term   // nil for one that does not vary
	data     []ir.Data // of the operands, unless they are large
}

// A grain says how coarse a graph is.
type grain struct {
	byStatement bool
	depth       int // of the deepest trip or call that is opened
	trips       int // nodes for one loop
	most        int // nodes; with 0, the middle of a large graph becomes a gap
}

var errTooManyNodes = errors.New("too many nodes")

// Graph runs the call for :graph, at the finest grain that leaves it readable.
func (c *Call) Graph() (*Graph, error) {
	if err := c.needsDerivative(); err != nil {
		return nil, err
	}
	derivation, err := c.explain(true)
	if err != nil {
		return nil, err
	}
	grains := []grain{{false, engine.MaxDepth, maxTripNodes, maxOperationNodes}}
	for depth := maxOpenDepth; depth >= 0; depth-- {
		grains = append(grains, grain{true, depth, maxTripNodes, maxNodes})
	}
	if grains = append(grains, grain{true, 0, 2*endTrips + 1, 0}); c.Whole {
		grains = []grain{{false, engine.MaxDepth, 0, maxWholeNodes}}
	}
	root := derivation.Primal
	list, merged := listing.Of(root), temporariesOf(root)
	for _, grain := range grains {
		g := &grapher{Call: c, grain: grain, position: position{opaque: purity{}.isAtom}, list: list, runs: runs{}, opened: map[*ir.Instr][]*scope{}}
		if grain.byStatement {
			g.merged = merged
		}
		if _, err := c.watch(root, c.args, engine.Probe{Tracer: g}); err == nil {
			return g.finish(root)
		} else if !errors.Is(err, errTooManyNodes) {
			return nil, err
		}
	}
	return nil, tooLong(c.span, maxWholeNodes, "nodes")
}

// temporariesOf has the values that go back into the one expression that uses them.
func temporariesOf(root *ir.Func) map[*ir.Value]bool {
	const most = 12 // operations in one statement
	uses, merged, size := map[*ir.Value]int{}, map[*ir.Value]bool{}, map[*ir.Value]int{}
	builtins := purity{}
	for _, f := range ir.Reachable(root) {
		count := func(values []*ir.Value) {
			for _, v := range values {
				uses[v]++
			}
		}
		count(f.Body.Yield)
		for in := range f.Body.All() {
			count(in.Args)
			for _, inner := range in.Blocks {
				count(inner.Yield)
			}
		}
		for in := range f.Body.All() {
			if len(in.Results) != 1 || !isOperation(in, builtins.isAtom) {
				continue
			}
			size[in.Result()] = 1
			for _, arg := range in.Args {
				if size[arg] > 0 && size[in.Result()]+size[arg] <= most && uses[arg] == 1 && arg.Def.Parent == in.Parent && listing.Variable(arg) == "" {
					merged[arg], size[in.Result()] = true, size[in.Result()]+size[arg]
				}
			}
		}
	}
	return merged
}

// isOperation reports whether in computes its results, and does not just pass them on.
func isOperation(in *ir.Instr, isAtom func(*ir.Func) bool) bool {
	switch in.Op {
	case ir.OpCall:
		return isAtom(in.Callee)
	case ir.OpCopy, ir.OpSparse, ir.OpIf, ir.OpFor, ir.OpLoop, ir.OpPush, ir.OpPop:
		return false
	}
	return true
}
