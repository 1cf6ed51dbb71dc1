package program

import (
	"sync"

	"github.com/adrepl/adrepl/lang/internal/prelude"
)

// A functions is the parsed prelude. A function of it is checked and lowered only when it is used.
type functions struct {
	Functions map[string]*Definition
	Rules     map[string][]Rule
}

// Prelude is parsed when it is first needed.
var Prelude = sync.OnceValue(func() *functions {
	lib := &functions{Functions: map[string]*Definition{}, Rules: map[string][]Rule{}}
	for _, entry := range prelude.Builtins() {
		def := itemDefinition(entry)
		lib.Functions[def.Name] = def
		for _, attr := range def.Func.Attrs {
			lib.Rules[TargetOf(attr).Name] = []Rule{{Attribute: attr.Name, Def: def}}
		}
	}
	return lib
})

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
