package lang

import (
	"math"

	"github.com/adrepl/adrepl/ir"
)

// addLanguageBuiltins adds the built-ins of strings and records, and the constants that Rust has.
func addLanguageBuiltins(all map[string]*builtin) {
	addStringBuiltins(all)
	for _, b := range []*builtin{mapFloatsBuiltin(), dropLastBuiltin(), payloadBuiltin(), zeroBuiltin()} {
		all[b.name] = b
	}
	for name, x := range map[string]float64{
		"TAU": 2 * math.Pi, "SQRT_2": math.Sqrt2, "LN_2": math.Ln2, "LN_10": math.Ln10, "LOG2_E": math.Log2E, "LOG10_E": math.Log10E,
		"FRAC_PI_2": math.Pi / 2, "FRAC_PI_3": math.Pi / 3, "FRAC_PI_4": math.Pi / 4, "FRAC_PI_6": math.Pi / 6,
		"FRAC_1_PI": 1 / math.Pi, "FRAC_2_PI": 2 / math.Pi, "FRAC_1_SQRT_2": 1 / math.Sqrt2, "FRAC_2_SQRT_PI": 2 / math.SqrtPi,
	} {
		all[name] = &builtin{name: name, constant: func(k ir.Kind) *ir.Value { return ir.FloatConst(k, x) }}
	}
	all["MIN_POSITIVE"] = &builtin{name: "MIN_POSITIVE", qualified: true, constant: func(k ir.Kind) *ir.Value {
		return [...]*ir.Value{ir.FloatConst(ir.F64, 0x1p-1022), ir.FloatConst(ir.F32, 0x1p-126), ir.IntConst(ir.I64, 1), ir.IntConst(ir.I32, 1)}[k]
	}}
}
