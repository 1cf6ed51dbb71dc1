package ir

// A MemoKey names a function derived from another: the pass, and what else it depended on.
type MemoKey struct{ Pass, Variant string }

// Memo is what was remembered under key, or nil. A redefinition makes new Funcs
// for all that reaches it, so a memo is never stale, and is freed with its Func.
func (f *Func) Memo(key MemoKey) *Func { return f.memo[key] }

// Remember keeps a finished function derived from f. A pass that can fail or be
// interrupted remembers nothing until all that derived calls is finished too.
func (f *Func) Remember(key MemoKey, derived *Func) {
	if f.memo == nil {
		f.memo = map[MemoKey]*Func{}
	}
	f.memo[key] = derived
}

// Attach keeps a T with a finished function, as Remember keeps a Func. It is for
// what other packages know of the function: an analysis, or its compiled code.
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
