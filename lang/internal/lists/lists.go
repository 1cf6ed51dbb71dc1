// Package lists has the small generic containers and functions that the compiler's packages share.
package lists

// Map lists f of each element.
func Map[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}

// A Set holds each value at most once.
type Set[T comparable] map[T]struct{}

// A Relation maps each key to a set.
type Relation[K, V comparable] map[K]Set[V]

func (r Relation[K, V]) Add(key K, v V) {
	if r[key] == nil {
		r[key] = Set[V]{}
	}
	r[key][v] = struct{}{}
}

func (r Relation[K, V]) Remove(key K, v V) {
	if delete(r[key], v); len(r[key]) == 0 {
		delete(r, key)
	}
}
