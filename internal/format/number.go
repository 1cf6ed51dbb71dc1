// Package format writes numbers, values and errors as the user reads them.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/adrepl/adrepl/ir"
)

// Scalar writes a scalar as it is typed. A float has at most the given number of
// significant digits, or if that is 0, the fewest that read back the same.
func Scalar(kind ir.Kind, bits uint64, digits int) string {
	switch kind {
	case ir.Bool:
		return strconv.FormatBool(bits != 0)
	case ir.I32:
		return strconv.FormatInt(int64(int32(bits)), 10)
	case ir.I64:
		return strconv.FormatInt(int64(bits), 10)
	case ir.F32:
		return float(kind.Float(bits), 32, digits)
	}
	return float(kind.Float(bits), 64, digits)
}

// Float is Scalar for an f64.
func Float(x float64, digits int) string { return float(x, 64, digits) }

func float(x float64, size, digits int) string {
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	}
	sign := ""
	if math.Signbit(x) {
		sign, x = "-", -x
	}
	figures, exponent := decimal(x, -1, size)
	if digits > 0 && len(figures) > digits {
		figures, exponent = decimal(x, digits-1, size)
	}
	whole := exponent + 1
	switch {
	case exponent < -4 || exponent >= 16:
		if len(figures) > 1 {
			figures = figures[:1] + "." + figures[1:]
		}
		return sign + figures + "e" + strconv.Itoa(exponent)
	case whole <= 0:
		return sign + "0." + strings.Repeat("0", -whole) + figures
	case whole >= len(figures):
		return sign + figures + strings.Repeat("0", whole-len(figures)) + ".0"
	}
	return sign + figures[:whole] + "." + figures[whole:]
}

// decimal gives x as d.ddd × 10^exponent, without the point or trailing zeros.
func decimal(x float64, precision, size int) (figures string, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, size), "e")
	exponent, _ = strconv.Atoi(power)
	return mantissa[:1] + strings.TrimRight(mantissa[min(2, len(mantissa)):], "0"), exponent
}

// Duration writes nanoseconds with three figures, in ns, µs, ms or s.
func Duration[T time.Duration | float64](nanoseconds T) string {
	x, units := float64(nanoseconds), []string{"ns", "µs", "ms", "s"}
	for x >= 999.5 && len(units) > 1 {
		x, units = x/1000, units[1:]
	}
	decimals := 0
	if x < 9.995 {
		decimals = 2
	} else if x < 99.95 {
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, x, units[0])
}

// Count writes n with commas between the thousands.
func Count[T int | int64](n T) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
