package host

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// filled is the text of a macro, whose arguments are its template and then the values.
func (c call) filled() (string, error) {
	template, err := format.ParseTemplate(c.args[0].Text())
	if err != nil {
		return "", err
	}
	return template.Fill(c.Context, c.args[1:], c.Settings.Digits())
}

// writing is a macro that hands its text to one of the world's outputs.
func writing(write func(w *World, text string)) func(call) ([]ir.Data, error) {
	return func(c call) ([]ir.Data, error) {
		text, err := c.filled()
		if err == nil {
			write(c.World, format.Tame(text))
		}
		return nil, err
	}
}

func (c call) format() ([]ir.Data, error) {
	text, err := c.filled()
	return []ir.Data{format.StringData(text)}, err
}

func (c call) panic() ([]ir.Data, error) {
	text, err := c.filled()
	if err != nil {
		return nil, err
	}
	return nil, &ir.Error{Message: text}
}

func (c call) lines() ([]ir.Data, error) {
	var lines []string
	for line := range strings.Lines(c.args[0].Text()) {
		if rest, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(rest, "\r")
		}
		lines = append(lines, line)
	}
	return []ir.Data{format.StringsData(lines)}, nil
}

func (c call) split() ([]ir.Data, error) {
	separator := c.args[1].Text()
	if separator == "" {
		return nil, &ir.Error{Message: "split needs a separator that is not empty", Help: "chars(s) gives the characters"}
	}
	return []ir.Data{format.StringsData(strings.Split(c.args[0].Text(), separator))}, nil
}

func (c call) parseFloat() ([]ir.Data, error) {
	text := strings.TrimSpace(c.args[0].Text())
	x, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "xX_") {
		return nil, &ir.Error{
			Message: fmt.Sprintf("%s is not a number", format.Clip(format.Quote(text), 60)),
			Help:    "parse_f64 reads one number, such as 2, -0.5 or 1e-3",
		}
	}
	return []ir.Data{{Type: ir.F64.Type(), Bits: math.Float64bits(x)}}, nil
}
