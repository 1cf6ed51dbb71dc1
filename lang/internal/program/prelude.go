package program

import (
	"sync"

	"github.com/adrepl/adrepl/lang/internal/prelude"
)

// A functions is the prelude. A function of it is parsed, checked and lowered only when it is used.
type functions struct {
	Heads map[string]*Definition // without their bodies
	whole map[string]func() *Definition
	rules map[string]string // the name of each function's #[jvp] rule
}

// Prelude is read when it is first needed.
var Prelude = sync.OnceValue(func() *functions {
	lib := &functions{Heads: map[string]*Definition{}, whole: map[string]func() *Definition{}, rules: map[string]string{}}
	for _, entry := range prelude.Heads() {
		head := itemDefinition(entry)
		lib.Heads[head.Name] = head
		lib.whole[head.Name] = sync.OnceValue(func() *Definition { return itemDefinition(prelude.Whole(head.Func)) })
		for _, attr := range head.Func.Attrs {
			lib.rules[TargetOf(attr).Name] = head.Name
		}
	}
	return lib
})

// Function is nil if there is none of that name.
func (lib *functions) Function(name string) *Definition {
	if lib.whole[name] == nil {
		return nil
	}
	return lib.whole[name]()
}

func (lib *functions) Rules(name string) []Rule {
	def := lib.Function(lib.rules[name])
	if def == nil {
		return nil
	}
	return []Rule{{Attribute: def.Func.Attrs[0].Name, Def: def}}
}

// A standardLibrary is the types and methods of the prelude. They see none of the user's names.
type standardLibrary struct {
	Types     map[string]*Definition
	Functions map[string]*Definition // written std::…::name
	Methods   map[string][]*Definition
}

var Standard = sync.OnceValue(func() *standardLibrary {
	lib := &standardLibrary{Types: map[string]*Definition{}, Functions: map[string]*Definition{}, Methods: map[string][]*Definition{}}
	for _, entry := range prelude.Methods() {
		for _, def := range ItemDefinitions(entry) {
			lib.add(def)
		}
	}
	return lib
})

func (lib *standardLibrary) add(def *Definition) {
	switch {
	case def.Kind == TypeKind:
		lib.Types[def.Name] = def
	case def.Impl == nil:
		lib.Functions[def.Name] = def
	default:
		lib.Methods[def.Func.Name.Name] = append(lib.Methods[def.Func.Name.Name], def)
	}
}

func (def *Definition) IsStandard() bool { return def.Span.Source != nil && def.Span.Source.Prelude }
