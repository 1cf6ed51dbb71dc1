package host

import (
	"fmt"
	"math"
	"strconv"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// The tolerances of assert_close, where the call gives none.
const (
	tolerance64 = 1e-6
	tolerance32 = 1e-4
)

// assertClose compares two values of one type. Floats are close if they differ
// by at most the tolerance times the larger of them and 1; a NaN is close to nothing.
// The variables of the loops around the call come last.
func assertClose(args []format.Value) error {
	tolerances := map[ir.Kind]float64{ir.F64: tolerance64, ir.F32: tolerance32}
	loops := args[2:]
	if len(args)%2 == 1 {
		loops = args[3:]
		given := args[2].Leaves[0].Float()
		if !(given >= 0) {
			return &ir.Error{Message: "the tolerance of assert_close must be 0 or more, not " + format.Float(given, 0)}
		}
		tolerances = map[ir.Kind]float64{ir.F64: given, ir.F32: given}
	}
	path, complaint := difference(args[0], args[1], tolerances)
	if complaint == "" {
		return nil
	}
	if path != "" {
		complaint = "at " + path + ", " + complaint
	}
	return &ir.Error{Message: "assertion failed: " + complaint + details(loops)}
}

// difference finds the first place where a and b are not close.
func difference(a, b format.Value, tolerances map[ir.Kind]float64) (path, complaint string) {
	switch a.Shape.Form {
	case ir.ScalarForm:
		return "", scalarDifference(a.Leaves[0], b.Leaves[0], tolerances)
	case ir.StringForm:
		if a.Text() != b.Text() {
			return "", fmt.Sprintf("%s is not %s", format.Quote(a.Text()), format.Quote(b.Text()))
		}
	case ir.EnumForm:
		if a, b = a.Variant(), b.Variant(); a.Shape.Name != b.Shape.Name {
			return "", fmt.Sprintf("%s is not %s", a.Shape.Name, b.Shape.Name)
		}
		return difference(a, b, tolerances)
	case ir.ArrayForm:
		if a.Len() != b.Len() {
			return "", fmt.Sprintf("the lengths differ: %d and %d", a.Len(), b.Len())
		}
		for i := range a.Len() {
			if path, complaint := difference(a.At(i), b.At(i), tolerances); complaint != "" {
				return fmt.Sprintf("[%d]%s", i, path), complaint
			}
		}
	default:
		others := b.Parts()
		for i, part := range a.Parts() {
			if path, complaint := difference(part, others[i], tolerances); complaint != "" {
				if a.Shape.Form == ir.StructForm {
					return "." + a.Shape.Fields[i] + path, complaint
				}
				return "." + strconv.Itoa(i) + path, complaint
			}
		}
	}
	return "", ""
}

func scalarDifference(a, b ir.Data, tolerances map[ir.Kind]float64) string {
	kind := a.Type.Kind
	relation := "is not"
	if kind.IsFloat() {
		x, y, tolerance := a.Float(), b.Float(), tolerances[kind]
		if gap := math.Abs(x - y); x == y || !math.IsInf(gap, 0) && gap <= tolerance*max(1, math.Abs(x), math.Abs(y)) {
			return ""
		}
		relation = "is not within " + format.Float(tolerance, 0) + " of"
	} else if a.Bits == b.Bits {
		return ""
	}
	return fmt.Sprintf("%s %s %s", format.Scalar(kind, a.Bits, 0), relation, format.Scalar(kind, b.Bits, 0))
}
