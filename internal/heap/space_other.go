//go:build !unix && !windows

package heap

// This system cannot reserve addresses, so a Space is a Go slice.

func reserve() []byte    { return nil }
func commit([]byte) bool { return false }
func decommit([]byte)    {}
func unreserve([]byte)   {}
