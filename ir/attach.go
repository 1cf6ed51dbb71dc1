package ir

// Attach keeps a T with a finished function, and frees it with that function. It is for what
// a pass knows of the function: an analysis, a rewritten copy, or its compiled code.
func Attach[T any](f *Func, value *T) {
	if f.attached == nil {
		f.attached = map[any]any{}
	}
	f.attached[(*T)(nil)] = value
}

// Attached is the T that was attached to f, or nil.
func Attached[T any](f *Func) *T {
	value, _ := f.attached[(*T)(nil)].(*T)
	return value
}
