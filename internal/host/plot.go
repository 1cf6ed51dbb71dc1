package host

import (
	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/plot"
	"github.com/adrepl/adrepl/ir"
)

func (c call) plot() ([]ir.Data, error) {
	chart, file, err := plot.ForCall(c.Context, c.Host, c.leaves)
	if err != nil {
		return nil, err
	}
	if file != "" {
		data, _, err := abandon.Run(c.Context, func() ([]byte, error) { return chart.Encode(file) })
		if err != nil {
			return nil, err
		}
		if err := c.Files.Write(file, data); err != nil {
			return nil, c.Files.Error(c.Span, "write", file, err)
		}
		if !c.Interactive {
			return nil, nil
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
