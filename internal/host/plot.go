package host

import (
	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/plot"
	"github.com/adrepl/adrepl/ir"
)

// plot takes the title, the names of the two axes, and then the data with its own names.
func (c call) plot() ([]ir.Data, error) {
	data := &ir.Host{Name: c.Host.Name}
	var leaves []ir.Data
	for _, arg := range c.args[3:] {
		if arg.Shape.Form == ir.StringForm {
			arg = format.Value{Shape: &ir.Shape{Form: ir.TextForm, Name: arg.Text()}}
		}
		data.Args, leaves = append(data.Args, arg.Shape), append(leaves, arg.Leaves...)
	}
	chart, file, err := plot.ForCall(c.Context, data, leaves)
	if err != nil {
		return nil, err
	}
	chart.Label(c.args[0].Text(), c.args[1].Text(), c.args[2].Text())
	if file != "" {
		contents, _, err := abandon.Run(c.Context, func() ([]byte, error) { return chart.Encode(file) })
		if err != nil {
			return nil, err
		}
		if err := c.write(file, contents); err != nil || !c.Interactive {
			return nil, err
		}
	}
	figure := display.Raw{Text: chart.Text}
	if c.Notebook {
		figure.HTML = chart.HTML()
	}
	c.Show(display.Document{figure})
	if file != "" {
		c.Note("wrote " + file)
	}
	return nil, nil
}
