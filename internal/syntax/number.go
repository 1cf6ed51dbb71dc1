package syntax

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

func (p *parser) number() Expr {
	span := p.spanOf(p.tok)
	digits, suffix := strings.ReplaceAll(p.tok.text, "_", ""), ""
	base := 10
	if len(digits) > 2 && digits[0] == '0' && strings.ContainsRune("xob", rune(digits[1])) {
		base = 0
	}
	for _, name := range append([]string{"i64", "i32", "f64", "f32"}, otherIntegers...) {
		if rest, ok := strings.CutSuffix(digits, name); ok && (base == 10 || name[0] != 'f') {
			digits, suffix = rest, CanonicalType(name)
			break
		}
	}
	tooLarge := func(typ string) {
		p.fail(span, fmt.Sprintf("%s is too large for an %s", excerpt(span.Text()), typ), "")
	}

	whole, wholeErr := strconv.ParseInt(digits, base, 64)
	isWhole := !errors.Is(wholeErr, strconv.ErrSyntax) && (base == 0 || !strings.ContainsAny(digits, ".eE"))
	if isWhole && !strings.HasPrefix(suffix, "f") {
		// 2147483648i32 is allowed for the sake of its negative.
		fitsI32 := whole <= math.MaxInt32 || whole == -math.MinInt32 && p.prev.is("-")
		switch {
		case wholeErr == nil && (suffix != "i32" || fitsI32):
			p.advance()
			return &Int{Value: whole, Suffix: suffix}
		case suffix != "":
			tooLarge(suffix)
		}
	}

	value, err := strconv.ParseFloat(digits, 64)
	if errors.Is(err, strconv.ErrSyntax) || base == 0 {
		p.failUnlessHabit(span, fmt.Sprintf("`%s` is not a number", excerpt(span.Text())), "numbers look like 1, 1.0, 1e-3 or 2.0f32")
	}
	value32, err32 := strconv.ParseFloat(digits, 32)
	switch {
	case strings.HasPrefix(suffix, "i"):
		p.fail(span, fmt.Sprintf("an %s is written with digits only", suffix), fmt.Sprintf("write `%s as %s`", excerpt(digits), suffix))
	case err != nil:
		tooLarge("f64")
	case err32 != nil && suffix == "f32":
		tooLarge("f32")
	}
	p.advance()
	return &Float{Value: value, Value32: float32(value32), Suffix: suffix, Whole: isWhole && suffix == ""}
}

func (p *parser) tuplePosition() int {
	position, err := strconv.ParseInt(p.tok.text, 10, 32)
	if err != nil {
		p.expected("a tuple's position, like the 0 of t.0")
	}
	p.advance()
	return int(position)
}
