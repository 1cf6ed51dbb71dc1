package heap

import "runtime"

// keptBytes of memory stay with the process from one run to the next.
const keptBytes = 16 << 20

// A Space is a Memory, and also a LinearMemory for wazero. Where the system can
// reserve addresses it grows without moving; elsewhere it is a Go slice.
type Space struct {
	bytes    []byte
	reserved []byte // nil for a Go slice
	cleanup  runtime.Cleanup
}

// NewSpace returns an empty space.
func NewSpace() *Space {
	s := &Space{reserved: reserve()}
	if s.reserved != nil {
		s.cleanup = runtime.AddCleanup(s, unreserve, s.reserved)
	}
	return s
}

// Reallocate returns the first size bytes of the space, or nil if the system has no more.
func (s *Space) Reallocate(size uint64) []byte {
	switch {
	case size <= uint64(len(s.bytes)):
	case s.reserved == nil:
		s.bytes = append(make([]byte, 0, size), s.bytes...)[:size]
	case size <= uint64(len(s.reserved)) && commit(s.reserved[len(s.bytes):size]):
		s.bytes = s.reserved[:size]
	default:
		return nil
	}
	return s.bytes[:size]
}

// IsFixed reports whether the space grows without moving.
func (s *Space) IsFixed() bool { return s.reserved != nil }

// Trim lets the system take back all but the first few megabytes. They stay addressable.
func (s *Space) Trim() {
	if s.reserved != nil && len(s.bytes) > keptBytes {
		decommit(s.bytes[keptBytes:])
	}
}

// Free gives back the whole space, which must not be used again.
func (s *Space) Free() {
	if s.reserved != nil {
		s.cleanup.Stop()
		unreserve(s.reserved)
	}
	s.bytes, s.reserved = nil, nil
}
