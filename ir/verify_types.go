package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// verifyTypes checks the operands, results, blocks and attributes of one instruction.
func verifyTypes(in *Instr) error {
	if err := verifyAttrs(in); err != nil {
		return err
	}
	args, results := TypesOf(in.Args), TypesOf(in.Results)
	var fits bool
	switch {
	case in.Op.IsScalar():
		fits = len(args) > 0 && len(results) == 1 && scalarOpFits(in, args, results[0])
	case in.Op.IsOnArrays():
		fits = arrayOpFits(in.Op, args, results)
	case len(in.Blocks) > 0:
		return verifyRegions(in, args, results)
	case in.Callee != nil:
		return verifyCall(in)
	default:
		fits = effectFits(in, args, results)
	}
	if !fits {
		return &Error{Message: fmt.Sprintf("it cannot take %s and give %s", typeList(args), typeList(results)), Help: opName(in) + " " + usage(in)}
	}
	return nil
}

// usage says in words what the checks below ask of an instruction without blocks or a callee.
func usage(in *Instr) string {
	switch {
	case in.Op.IsArithmetic():
		return "takes two numbers of one type, and gives that type"
	case in.Op.IsComparison():
		return "takes two scalars of one type, and gives a bool"
	case in.Op.IsBitwise():
		return "takes two integers of one type, and gives that type"
	case in.Op == OpMath && in.Math.isKnown() && in.Math.Arity() == 2:
		return "takes two floats of one type, and gives that type"
	}
	return usages[in.Op]
}

var usages = map[Op]string{
	OpCopy:      "takes any value but a tape, and gives the same type",
	OpNeg:       "takes one number, and gives the same type",
	OpNot:       "takes a bool, and gives a bool",
	OpAnd:       "takes two bools, and gives a bool",
	OpOr:        "takes two bools, and gives a bool",
	OpCast:      "takes one scalar, and gives one scalar",
	OpMath:      "takes one float, and gives the same type",
	OpSelect:    "takes a bool and two scalars of one type, and gives that type",
	OpDetach:    "takes a float or an array of floats, and gives the same type",
	OpArray:     "takes elements of one type, and gives an array of them",
	OpFill:      "takes an i64 and an element, and gives an array of such elements",
	OpLen:       "takes a plain array, and gives an i64",
	OpGet:       "takes a plain array and i64 indices, and gives an element",
	OpSet:       "takes a plain array, i64 indices and an element, and gives the changed array",
	OpAppend:    "takes a plain array and an element, and gives the longer array",
	OpDropLast:  "takes a plain array, and gives the shorter array",
	OpSameShape: "takes two plain arrays, and gives nothing",
	OpMatMul:    "takes two matrices of one float type and three i64 sizes, and gives a matrix, sparse if either is",
	OpPeek:      "takes a sparse array and i64 indices, and gives an element",
	OpPut:       "takes a sparse array, i64 indices and an element, and gives the changed array",
	OpAccum:     "takes a sparse array, any i64 indices and what to add there, and gives the changed array",
	OpSparse:    "takes a plain array, and gives a sparse one",
	OpFit:       "takes a sparse array and a plain one of the same depth, and gives a plain array",
	OpGlobal:    "takes nothing, and gives the type of its global",
	OpSetGlobal: "takes the type of its global, and gives nothing",
	OpAssert:    "takes a bool and then any scalars, and gives nothing",
	OpHost:      "takes the leaves of its shapes, and gives nothing if it is an output",
	OpRecall:    "takes nothing, and gives the type of what it recalls",
	OpTape:      "takes nothing, and gives a tape",
	OpPush:      "takes a tape and one value, and gives nothing",
	OpPop:       "takes a tape, and gives one value",
	OpStore:     "takes a tape and values, and gives nothing",
	OpLoad:      "takes a tape, and gives values",
}

func verifyAttrs(in *Instr) error {
	op, blocks := in.Op, in.Op.blocks()
	switch {
	case op.info().class == 0:
		return errors.New("there is no such operation")
	case len(in.Blocks) != blocks:
		return fmt.Errorf("it has %d blocks, not %d", len(in.Blocks), blocks)
	case (in.Callee != nil) != op.hasCallee():
		return errors.New("a callee is missing or out of place")
	case in.Slot == nil && (op == OpPush || op == OpPop):
		return errors.New("it has no slot")
	case in.Global == nil && (op == OpGlobal || op == OpSetGlobal):
		return errors.New("it has no global")
	case in.Host == nil && op == OpHost:
		return errors.New("it has no host call")
	case in.Recalled == nil && op == OpRecall:
		return errors.New("it recalls nothing")
	}
	return nil
}

func are(got []Type, want ...Type) bool { return slices.Equal(got, want) }

func allAre(types []Type, want Type) bool {
	return !slices.ContainsFunc(types, func(t Type) bool { return t != want })
}

func isScalar(t Type) bool { return !t.IsArray() && t.Kind != Tape }

func isPlainArray(t Type) bool { return t.Rank > t.Sparse }

func noTapes(types []Type) bool { return !slices.Contains(types, Tape.Type()) }

func scalarOpFits(in *Instr, args []Type, result Type) bool {
	x, boolean := args[0], Bool.Type()
	number := isScalar(x) && x != boolean
	switch in.Op {
	case OpCopy:
		return are(args, result) && noTapes(args)
	case OpDetach:
		return are(args, result) && x.HasFloats()
	case OpAdd, OpSub, OpMul, OpDiv, OpRem:
		return are(args, result, result) && number
	case OpNeg:
		return are(args, result) && number
	case OpNot:
		return are(args, boolean) && result == boolean
	case OpAnd, OpOr:
		return are(args, boolean, boolean) && result == boolean
	case OpBitAnd, OpBitOr, OpXor, OpShl, OpShr:
		return are(args, result, result) && number && x.Kind.IsInt()
	case OpEq, OpNe, OpLt, OpLe, OpGt, OpGe:
		return are(args, x, x) && isScalar(x) && result == boolean
	case OpCast:
		return len(args) == 1 && isScalar(x) && isScalar(result)
	case OpMath:
		return in.Math.isKnown() && len(args) == in.Math.Arity() && allAre(args, result) && number && x.HasFloats()
	case OpSelect:
		return are(args, boolean, result, result) && isScalar(result)
	}
	return false
}

func arrayOpFits(op Op, args, results []Type) bool {
	if op == OpSameShape {
		return len(args) == 2 && len(results) == 0 && isPlainArray(args[0]) && isPlainArray(args[1])
	}
	if len(results) != 1 || len(args) == 0 && op != OpArray {
		return false
	}
	result, index := results[0], I64.Type()
	if op == OpArray {
		return result.IsArray() && allAre(args, result.At(1))
	}
	a, last := args[0], args[len(args)-1]
	plainPath := func(path []Type) bool { return allAre(path, index) && len(path) > 0 && len(path) <= a.Rank-a.Sparse }
	sparsePath := func(path []Type) bool { return allAre(path, index) && a.IsSparse() && len(path) <= a.Rank }
	switch op {
	case OpFill:
		return result.IsArray() && are(args, index, result.At(1))
	case OpLen:
		return len(args) == 1 && isPlainArray(a) && result == index
	case OpGet:
		return plainPath(args[1:]) && result == a.At(len(args)-1)
	case OpPeek:
		return len(args) > 1 && sparsePath(args[1:]) && result == a.At(len(args)-1)
	case OpSet:
		return len(args) > 2 && plainPath(args[1:len(args)-1]) && result == a && last == a.At(len(args)-2)
	case OpPut, OpAccum:
		return (len(args) > 2 || len(args) == 2 && op == OpAccum) &&
			sparsePath(args[1:len(args)-1]) && result == a && last == a.At(len(args)-2)
	case OpAppend:
		return isPlainArray(a) && are(args, result, a.At(1))
	case OpDropLast:
		return isPlainArray(a) && are(args, result)
	case OpSparse:
		return result.IsSparse() && are(args, result.Plain())
	case OpFit:
		return len(args) == 2 && a.IsSparse() && isPlainArray(last) && last.Rank == a.Rank && result == a.Plain()
	case OpMatMul:
		return len(args) == 5 && matMulFits(args, result)
	}
	return false
}

func matMulFits(args []Type, result Type) bool {
	a, index := args[0], I64.Type()
	product := a.Plain()
	if a.IsSparse() || args[1].IsSparse() {
		product = a.Tangent()
	}
	return a.Rank == 2 && a.HasFloats() && args[1].Plain() == a.Plain() && allAre(args[2:], index) && result == product
}

func effectFits(in *Instr, args, results []Type) bool {
	tape := Tape.Type()
	switch in.Op {
	case OpGlobal:
		return len(args) == 0 && are(results, in.Global.Type)
	case OpSetGlobal:
		return len(results) == 0 && are(args, in.Global.Type)
	case OpAssert:
		return len(results) == 0 && len(args) > 0 && args[0] == Bool.Type() && !slices.ContainsFunc(args, Type.IsArray)
	case OpHost:
		var leaves []Type
		for _, shape := range in.Host.Args {
			leaves = append(leaves, shape.Leaves()...)
		}
		return are(args, leaves...) && (in.Host.Effect != Output || len(results) == 0)
	case OpRecall:
		return len(args) == 0 && are(results, in.Recalled.Type)
	case OpTape:
		return len(args) == 0 && are(results, tape)
	case OpPush:
		return len(results) == 0 && len(args) == 2 && args[0] == tape && args[1] != tape
	case OpPop:
		return len(results) == 1 && are(args, tape) && noTapes(results)
	case OpStore:
		return len(results) == 0 && len(args) > 0 && args[0] == tape && noTapes(args[1:])
	case OpLoad:
		return are(args, tape) && noTapes(results)
	}
	return false
}

func verifyRegions(in *Instr, args, results []Type) error {
	index, boolean := []Type{I64.Type()}, []Type{Bool.Type()}
	if in.Op == OpIf {
		return cmp.Or(
			sameTypes("it tests", in.Args, boolean),
			sameTypes("its arms take", slices.Concat(in.Blocks[0].Params, in.Blocks[1].Params), nil),
			sameTypes("its `then` arm yields", in.Blocks[0].Yield, results),
			sameTypes("its `else` arm yields", in.Blocks[1].Yield, results))
	}
	if len(args) < 2 {
		return errors.New("it needs two operands before the values that it carries")
	}
	carries := args[2:]
	head, yields, gives := slices.Concat(index, index), carries, carries
	if in.Op == OpLoop {
		head, yields, gives = slices.Concat(index, boolean), slices.Concat(carries, boolean), slices.Concat(carries, index)
	}
	return cmp.Or(
		sameTypes("it starts from", in.Args[:2], head),
		sameTypes("its body takes", in.Body().Params, slices.Concat(index, carries)),
		sameTypes("its body yields", in.Body().Yield, yields),
		sameTypes("it gives", in.Results, gives))
}

func verifyCall(in *Instr) error {
	takes, gives := TypesOf(in.Callee.Params()), in.Callee.Results
	if in.Op == OpLinear {
		return verifyLinear(in, takes, gives)
	}
	if in.Op.IsDerivative() {
		if len(in.Wrt) != len(takes) {
			return fmt.Errorf("its wrt has %d marks, but %s has %d parameters", len(in.Wrt), in.Callee.Name, len(takes))
		}
		var inputs []Type
		for i, t := range takes {
			if in.Wrt[i] && !t.HasFloats() {
				return fmt.Errorf("it differentiates by a %v", t)
			} else if in.Wrt[i] {
				inputs = append(inputs, t)
			}
		}
		outputs := slices.DeleteFunc(slices.Clone(gives), func(t Type) bool { return !t.HasFloats() })
		switch {
		case in.Op == OpJVP:
			takes, gives = slices.Concat(takes, inputs), slices.Concat(gives, outputs)
		case in.Op == OpJet:
			takes = slices.Concat(takes, []Type{I64.Type()}, inF64(inputs, 1))
			gives = slices.Concat(gives, inF64(outputs, 1))
		case in.Op == OpLinks:
			takes = slices.Concat(takes, inF64(inputs, 0))
			gives = slices.Concat(gives, inF64(outputs, 0), []Type{I64.Type().Array()})
		case in.Op == OpVJP:
			takes, gives = slices.Concat(takes, outputs), slices.Concat(gives, inputs)
		case len(gives) != 1 || len(outputs) != 1 || gives[0].IsArray():
			return fmt.Errorf("its callee gives %s, not one float", typeList(gives))
		case in.WithValue:
			gives = slices.Concat(gives, inputs)
		default:
			gives = inputs
		}
	}
	return cmp.Or(sameTypes("it passes", in.Args, takes), sameTypes("it gives", in.Results, gives))
}

// inF64 has a plain type of f64 for each of types, with some more levels of array.
func inF64(types []Type, levels int) []Type {
	changed := make([]Type, len(types))
	for i, t := range types {
		changed[i] = Type{Kind: F64, Rank: t.Rank + levels}
	}
	return changed
}

// verifyLinear ignores which arrays are sparse, since a user's transpose sees plain ones.
func verifyLinear(in *Instr, takes, gives []Type) error {
	if in.Primals < 0 || in.Primals > len(in.Args) {
		return fmt.Errorf("it has %d primals among %d operands", in.Primals, len(in.Args))
	}
	matches := func(v *Value, t Type) bool { return v.Type.Plain() == t.Plain() }
	if !slices.EqualFunc(slices.Concat(in.Args[:in.Primals], in.Results), takes, matches) ||
		!slices.EqualFunc(in.Args[in.Primals:], gives, matches) {
		return fmt.Errorf("a map from %v to %v is not its transpose", takes, gives)
	}
	return nil
}
