package builtins

import (
	"math"

	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/program"
)

func constants() []*builtin {
	float := func(name string, x float64) *builtin {
		return &builtin{Builtin: program.Builtin{Name: name, Constant: func(k ir.Kind) *ir.Value { return ir.FloatConst(k, x) }}}
	}
	// One value per kind: f64, f32, i64, i32.
	qualified := func(name string, f64, f32 float64, i64, i32 int64) *builtin {
		return &builtin{Builtin: program.Builtin{Name: name, Qualified: true, Constant: func(k ir.Kind) *ir.Value {
			return [...]*ir.Value{ir.FloatConst(ir.F64, f64), ir.FloatConst(ir.F32, f32), ir.IntConst(ir.I64, i64), ir.IntConst(ir.I32, i32)}[k]
		}}}
	}
	list := []*builtin{
		float("PI", math.Pi), float("E", math.E), float("INF", math.Inf(1)), float("NAN", math.NaN()),
		qualified("MAX", math.MaxFloat64, math.MaxFloat32, math.MaxInt64, math.MaxInt32),
		qualified("MIN", -math.MaxFloat64, -math.MaxFloat32, math.MinInt64, math.MinInt32),
	}
	for _, b := range []*builtin{float("INFINITY", math.Inf(1)), float("NEG_INFINITY", math.Inf(-1)), qualified("EPSILON", 0x1p-52, 0x1p-23, 1, 1)} {
		b.Qualified, list = true, append(list, b)
	}
	return list
}

// addLanguageBuiltins adds the built-ins of strings and records, and the constants that Rust has.
func addLanguageBuiltins(all map[string]*builtin) {
	addStringBuiltins(all)
	for _, b := range []*builtin{mapFloatsBuiltin(), dropLastBuiltin(), payloadBuiltin(), zeroBuiltin()} {
		all[b.Name] = b
	}
	for name, x := range map[string]float64{
		"TAU": 2 * math.Pi, "SQRT_2": math.Sqrt2, "LN_2": math.Ln2, "LN_10": math.Ln10, "LOG2_E": math.Log2E, "LOG10_E": math.Log10E,
		"FRAC_PI_2": math.Pi / 2, "FRAC_PI_3": math.Pi / 3, "FRAC_PI_4": math.Pi / 4, "FRAC_PI_6": math.Pi / 6,
		"FRAC_1_PI": 1 / math.Pi, "FRAC_2_PI": 2 / math.Pi, "FRAC_1_SQRT_2": 1 / math.Sqrt2, "FRAC_2_SQRT_PI": 2 / math.SqrtPi,
	} {
		all[name] = &builtin{Builtin: program.Builtin{Name: name, Constant: func(k ir.Kind) *ir.Value { return ir.FloatConst(k, x) }}}
	}
	all["MIN_POSITIVE"] = &builtin{Builtin: program.Builtin{Name: "MIN_POSITIVE", Qualified: true, Constant: func(k ir.Kind) *ir.Value {
		return [...]*ir.Value{ir.FloatConst(ir.F64, 0x1p-1022), ir.FloatConst(ir.F32, 0x1p-126), ir.IntConst(ir.I64, 1), ir.IntConst(ir.I32, 1)}[k]
	}}}
}
