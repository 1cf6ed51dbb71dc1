package ir

import "slices"

// A File is a function and all that it reaches, in the JSON format that
// docs/ir-format.md defines. See [ReadJSON] and [File.JSON].
type File struct {
	Main *Func

	// Signature says how source code calls Main, such as "(p: Point, no_diff k: f64) -> f64".
	// If it is empty, each leaf is a parameter of its own.
	Signature string
	// Types has the source of each type that Signature needs.
	Types []string

	// Global gives the value to write for a global that has no Constant.
	Global func(*Global) Data
}

const (
	jsonFormat  = "adrepl-ir"
	jsonVersion = 1
	// powi is an operation in a file, as the primitives are, though here it is a call of a built-in.
	powi = "powi"
)

var (
	roleNames   = []string{Primal: "primal", Tangent: "tangent", Adjoint: "adjoint"}
	formNames   = []string{ScalarForm: "scalar", TupleForm: "tuple", StructForm: "struct", ArrayForm: "array", TextForm: "text", StringForm: "string", EnumForm: "enum"}
	effectNames = []string{Fallible: "fallible", Output: "output"}
)

// An attribute is a key of an instruction's object, beside those that all have.
type attribute struct {
	key string
	ops []Op
	// write gives the JSON of the value, or "" to leave the key out.
	write func(*jsonWriter, *Instr) string
	read  func(*jsonReader, *node, *Instr)
}

// attributes lists all that a file says of an instruction's Attrs. The promises
// InRange, Fresh and Sweeps are not among them, since nobody could hold a file to those.
var attributes []attribute

// init, because writing a callee leads back to this table.
func init() {
	loops, derivatives := []Op{OpFor, OpLoop}, slices.DeleteFunc(slices.Collect(Ops()), func(op Op) bool { return !op.IsDerivative() })
	attributes = []attribute{
		{"callee", slices.Concat(derivatives, []Op{OpCall, OpLinear}),
			func(w *jsonWriter, in *Instr) string { return quoted(w.funcName(in.Callee, w.ruleDepth)) },
			func(r *jsonReader, n *node, in *Instr) { in.Callee = r.funcNamed(n) }},
		{"wrt", derivatives,
			func(_ *jsonWriter, in *Instr) string { return marksJSON(in.Wrt) },
			func(_ *jsonReader, n *node, in *Instr) { in.Wrt = n.marks() }},
		flagAttribute("with_value", []Op{OpGrad}, func(in *Instr) *bool { return &in.WithValue }),
		flagAttribute("quiet", derivatives, func(in *Instr) *bool { return &in.Quiet }),
		flagAttribute("reverse", []Op{OpFor}, func(in *Instr) *bool { return &in.Reverse }),
		{"bounded", slices.Concat(loops, []Op{OpCall}),
			func(w *jsonWriter, in *Instr) string { return flagJSON(in.Bounded || w.f.Builtin && in.Op.IsLoop()) },
			func(_ *jsonReader, n *node, in *Instr) { in.Bounded = n.boolean() }},
		{"snapshots", loops,
			func(_ *jsonWriter, in *Instr) string { return countJSON(in.Snapshots) },
			func(_ *jsonReader, n *node, in *Instr) { in.Snapshots = n.count(AutoSnapshots) }},
		flagAttribute("flip_a", []Op{OpMatMul}, func(in *Instr) *bool { return &in.Flip[0] }),
		flagAttribute("flip_b", []Op{OpMatMul}, func(in *Instr) *bool { return &in.Flip[1] }),
		textAttribute("message", func(in *Instr) *string { return &in.Text }),
		textAttribute("help", func(in *Instr) *string { return &in.Help }),
		{"slot", []Op{OpPush, OpPop},
			func(_ *jsonWriter, in *Instr) string { return countJSON(in.Slot.Number) },
			func(_ *jsonReader, n *node, in *Instr) { in.Slot.Number = n.count(1) }},
		flagAttribute("frame", []Op{OpPush, OpPop}, func(in *Instr) *bool { return &in.Slot.InFrame }),
		{"global", []Op{OpGlobal},
			func(w *jsonWriter, in *Instr) string { return quoted(w.globalName(in.Global)) },
			func(r *jsonReader, n *node, in *Instr) { in.Global = r.globalNamed(n) }},
		{"host", []Op{OpHost},
			func(_ *jsonWriter, in *Instr) string { return hostJSON(in.Host) },
			func(_ *jsonReader, n *node, in *Instr) { in.Host = n.host() }},

		// These are only written: see unreadable.
		{"primals", []Op{OpLinear}, func(_ *jsonWriter, in *Instr) string { return countJSON(in.Primals) }, nil},
		{"value", []Op{OpRecall}, func(w *jsonWriter, in *Instr) string { return w.operand(in.Recalled) }, nil},
	}
}

func flagAttribute(key string, ops []Op, field func(*Instr) *bool) attribute {
	return attribute{key, ops,
		func(_ *jsonWriter, in *Instr) string { return flagJSON(*field(in)) },
		func(_ *jsonReader, n *node, in *Instr) { *field(in) = n.boolean() }}
}

func textAttribute(key string, field func(*Instr) *string) attribute {
	return attribute{key, []Op{OpAssert, OpSameShape},
		func(_ *jsonWriter, in *Instr) string { return textJSON(*field(in)) },
		func(_ *jsonReader, n *node, in *Instr) { *field(in) = n.text() }}
}

// unreadable has the operations that cannot run, or not from a file.
var unreadable = map[Op]Error{
	OpRecall: {
		Message: "a recall cannot run: it names a value of the forward sweep that is out of scope here",
		Help:    "carry the value with a push and a pop, as the tape stage does",
	},
	OpLinear: {
		Message: "a linear instruction cannot run: it stands for a reverse rule until it is transposed",
		Help:    "take a later stage, such as tape",
	},
	OpSetGlobal: {Message: "a function cannot write a global"},
}
