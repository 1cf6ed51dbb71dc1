package lang

// addLanguageBuiltins adds the built-ins that belong to a type of the language, and not to its numbers.
func addLanguageBuiltins(all map[string]*builtin) {
	addStringBuiltins(all)
}
