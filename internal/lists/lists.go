// Package lists has the few operations on slices, masks and sets that the compiler shares.
package lists

import "slices"

// Map lists f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Filter lists the items that pass the test.
func Filter[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// Pick lists the items at the places where mask is true.
func Pick[T any](items []T, mask []bool) []T {
	var picked []T
	for i, wanted := range mask {
		if wanted {
			picked = append(picked, items[i])
		}
	}
	return picked
}

// Places lists the indices where mask is true.
func Places(mask []bool) []int {
	var indices []int
	for i, wanted := range mask {
		if wanted {
			indices = append(indices, i)
		}
	}
	return indices
}

// Of lists its arguments.
func Of[T any](items ...T) []T { return items }

// Repeat lists item n times.
func Repeat[T any](item T, n int) []T { return slices.Repeat([]T{item}, n) }

// Key turns a mask into something that a map can have as its key.
func Key(mask []bool) string {
	return string(Map(mask, func(set bool) byte {
		if set {
			return '1'
		}
		return '0'
	}))
}
