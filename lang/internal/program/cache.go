package program

import (
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// DependOnCode ties the instance to whatever owns the code in t, so that it is freed with it.
func (inst *Instance) DependOnCode(t *typing.Type) {
	EachCode(t, func(t *typing.Type) {
		if CodeOf(t).Kind == NamedCode {
			inst.DependOn(Topic{Name: CodeOf(t).Name})
		}
		if CodeOf(t).Kind != NamedCode && CodeOf(t).Kind != BuiltinCode || CodeOf(t).Pinned != nil {
			inst.DependOn(Topic{Def: CodeOf(t).Owner})
		}
	})
}

// A Topic is something that compiled code depends on: whatever a name means, or
// one definition. The zero topic is the entry being compiled.
type Topic struct {
	Name string
	Def  *Definition
}

// An Instance is a function lowered for one list of argument types.
type Instance struct {
	World    *World
	Key      string
	Func     *ir.Func
	Result   *typing.Type // nil while the code of a function within it is not known yet
	Topics   lists.Set[Topic]
	Callers  lists.Set[*Instance]
	Callees  lists.Set[*Instance]
	Finished bool
	dropped  bool
}

// DependOn and calls do nothing for the nil instance, which stands for an entry.
func (inst *Instance) DependOn(t Topic) {
	if inst != nil && !inst.dropped && !inst.World.IsPrelude() {
		inst.Topics[t] = struct{}{}
		inst.World.Dependents.Add(t, inst)
	}
}

func (inst *Instance) Calls(callee *Instance) {
	if inst != nil && !inst.dropped && callee.World == inst.World {
		inst.Callees[callee] = struct{}{}
		callee.Callers[inst] = struct{}{}
	}
}

// Drop takes the instance, and all that reaches it, out of the cache.
func (inst *Instance) Drop() {
	if inst.dropped {
		return
	}
	inst.dropped = true
	delete(inst.World.Instances, inst.Key)
	for t := range inst.Topics {
		inst.World.Dependents.Remove(t, inst)
	}
	for callee := range inst.Callees {
		delete(callee.Callers, inst)
	}
	for caller := range inst.Callers {
		caller.Drop()
	}
}
