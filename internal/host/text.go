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

// filled is the text of a macro, whose arguments are its template and its values. It gives any others too.
func (c call) filled() (text string, rest []format.Value, err error) {
	template, err := format.ParseTemplate(c.args[0].Text())
	if err != nil {
		return "", nil, err
	}
	end := 1 + template.Positional + len(template.Names)
	if end > len(c.args) { // as imported code may be
		return "", nil, &ir.Error{Message: "this format has more places than values"}
	}
	text, err = template.Fill(c.Context, c.args[1:end], c.Settings.Digits())
	return text, c.args[end:], err
}

// writing is a macro that hands its text to one of the world's outputs.
func writing(write func(w *World, text string)) func(call) ([]ir.Data, error) {
	return func(c call) ([]ir.Data, error) {
		text, _, err := c.filled()
		if err == nil {
			write(c.World, format.Tame(text))
		}
		return nil, err
	}
}

func (c call) format() ([]ir.Data, error) {
	text, _, err := c.filled()
	return []ir.Data{format.StringData(text)}, err
}

// panic takes a headline, a template with its values, and then the details: a text and a value for each.
func (c call) panic() ([]ir.Data, error) {
	headline := c.args[0].Text()
	c.args = c.args[1:]
	remark, rest, err := c.filled()
	if err != nil {
		return nil, err
	}
	return nil, &ir.Error{Message: headline + remark + details(rest)}
}

// details writes the values that go with a failure, each of which follows its text.
func details(args []format.Value) string {
	const columns = 200
	var texts []string
	for ; len(args) >= 2; args = args[2:] {
		texts = append(texts, args[0].Text()+" is "+strings.Join(strings.Fields(args[1].Short(0, columns)), " "))
	}
	if texts == nil {
		return ""
	}
	return " (" + strings.Join(texts, ", ") + ")"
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
