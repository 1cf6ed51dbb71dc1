package inspect

import (
	"slices"
	"strconv"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// A Subject is what every report says of its call.
type Subject struct {
	Name string
	At   ir.Span
	// Mode is the role of the derivatives: Adjoint, Tangent, or Primal if the call has none.
	Mode ir.Role
	// Assumed is what was assumed to get a derivative, if anything.
	Assumed string
	// RunsAgain says that the steps are those of a first run, in which a derivative within the function gave a NaN.
	RunsAgain bool
	// Failure is the error that ended the run early, or that a check found.
	Failure *ir.Error
}

// Err is the failure, if there is one.
func (s Subject) Err() error {
	if s.Failure == nil {
		return nil
	}
	return s.Failure
}

// An Answer is the result of a run, or one of its derivatives, whole.
type Answer struct {
	Name string
	Role ir.Role
	format.Value
}

func (c *Call) subject() Subject {
	s := Subject{Name: c.name, At: c.span, Mode: ir.Adjoint, Assumed: c.note}
	if !c.varies() && !c.ownSweeps {
		s.Mode = ir.Primal
	} else if c.op == ir.OpJVP {
		s.Mode = ir.Tangent
	}
	return s
}

// followed is the subject of a report that follows the ordinary code step by step.
func (c *Call) followed() Subject {
	s := c.subject()
	s.RunsAgain = c.runsAgain(c.point)
	return s
}

// answers names the results of the call's derivative, which start with the function's own.
func (c *Call) answers(results []ir.Data) []Answer {
	values, derivatives := results[:len(c.f.Results)], results[len(c.f.Results):]
	answers := []Answer{{"result", ir.Primal, valueOf(c.result, values)}}
	if c.op == ir.OpJVP {
		return append(answers, Answer{"tangent", ir.Tangent, valueOf(c.result, derivatives)})
	}
	byLeaf := make([]*ir.Data, len(c.args))
	for i := range c.args {
		if c.wrt[i] && len(derivatives) > 0 {
			byLeaf[i], derivatives = &derivatives[0], derivatives[1:]
		}
	}
	for i := 0; i < len(c.args); i++ {
		k := slices.IndexFunc(c.params, func(p input) bool { return p.first == i && p.Leaves > 0 })
		if k >= 0 && slices.ContainsFunc(byLeaf[i:i+c.params[k].Leaves], func(d *ir.Data) bool { return d != nil }) {
			answers = append(answers, Answer{"∂" + c.params[k].Name, ir.Adjoint, c.adjointOf(c.params[k], byLeaf)})
			i += c.params[k].Leaves - 1
		} else if byLeaf[i] != nil {
			answers = append(answers, Answer{"∂" + c.inputs[i].Name(), ir.Adjoint, valueOf(nil, []ir.Data{*byLeaf[i]})})
		}
	}
	return answers
}

// adjointOf puts the adjoints of a parameter's leaves together as grad does: it keeps tags and text, and has zero for other integers.
func (c *Call) adjointOf(param input, byLeaf []*ir.Data) format.Value {
	leaves := slices.Clone(c.args[param.first : param.first+param.Leaves])
	for k := range leaves {
		if adjoint := byLeaf[param.first+k]; adjoint != nil {
			leaves[k] = *adjoint
		} else if c.inputs[param.first+k].LabelOf == nil {
			leaves[k] = filled(leaves[k:k+1], func(int) float64 { return 0 })[0]
		}
	}
	return valueOf(param.Shape, leaves)
}

// isAbsent reports whether parameter i holds a field of a variant that its enum is not.
func (c *Call) isAbsent(i int) bool { return i < len(c.inputs) && !c.inputs[i].IsPresent(c.args, nil) }

// labelled gives the value of parameter i its text, if it is a string or the tag of an enum.
func (c *Call) labelled(i int, v Value) Value {
	const longest = 40
	if i >= len(c.inputs) || c.inputs[i].LabelOf == nil {
		return v
	}
	switch shape := c.inputs[i].LabelOf; {
	case shape.Form == ir.StringForm && v.Type.Rank == 1:
		v.Text = strconv.Quote(format.Clip(format.Value{Shape: shape, Leaves: c.args[i : i+1]}.Text(), longest))
	case shape.Form == ir.EnumForm && v.Type.Rank == 0 && v.Bits < uint64(len(shape.Parts)-1):
		v.Text = shape.Parts[1+v.Bits].Name
	}
	return v
}

// valueOf gives leaves the shape, if they fit it, and else that of a tuple.
func valueOf(shape *ir.Shape, leaves []ir.Data) format.Value {
	if shape != nil && slices.EqualFunc(shape.Leaves(), leaves, func(t ir.Type, leaf ir.Data) bool { return t == leaf.Type }) {
		return format.Value{Shape: shape, Leaves: leaves}
	}
	shape = &ir.Shape{Form: ir.TupleForm}
	for _, leaf := range leaves {
		shape.Parts = append(shape.Parts, shapeOf(leaf.Type))
	}
	if len(leaves) == 1 {
		shape = shape.Parts[0]
	}
	return format.Value{Shape: shape, Leaves: leaves}
}

func shapeOf(t ir.Type) *ir.Shape {
	shape := &ir.Shape{Kind: t.Kind}
	for range t.Rank {
		shape = &ir.Shape{Form: ir.ArrayForm, Parts: []*ir.Shape{shape}}
	}
	return shape
}
