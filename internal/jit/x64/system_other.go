//go:build !(linux && amd64)

package x64

import "errors"

// Available reports whether this machine can run a [Program].
func Available() bool { return false }

func mapCode([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }
func unmapCode([]byte) error         { return errors.ErrUnsupported }
func enter(*byte, *uint64) uint32    { panic(errors.ErrUnsupported) }

// HasWide reports whether it can also run one that uses the class [Wide].
func HasWide() bool { return false }
