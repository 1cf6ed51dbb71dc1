package lists

func Map[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}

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
