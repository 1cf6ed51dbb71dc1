package lists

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
