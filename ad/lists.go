package ad

import "slices"

// apply lists f of each item.
func apply[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// filter lists the items that pass the test.
func filter[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// pick lists the items at the places where mask is true.
func pick[T any](items []T, mask []bool) []T {
	var picked []T
	for i, wanted := range mask {
		if wanted {
			picked = append(picked, items[i])
		}
	}
	return picked
}

// places lists the indices where mask is true.
func places(mask []bool) []int {
	var indices []int
	for i, wanted := range mask {
		if wanted {
			indices = append(indices, i)
		}
	}
	return indices
}

// maskKey turns a mask into something that a map can have as its key.
func maskKey(mask []bool) string {
	return string(apply(mask, func(set bool) byte {
		if set {
			return '1'
		}
		return '0'
	}))
}
