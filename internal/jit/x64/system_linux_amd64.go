package x64

import (
	"errors"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// Available reports whether this machine can run a [Program].
func Available() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI2 }

// HasWide reports whether it can also run one that uses the class [Wide].
func HasWide() bool { return cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ }

// mapCode never has memory writable and executable at once.
func mapCode(code []byte) ([]byte, error) {
	mapped, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(mapped, code)
	if err := unix.Mprotect(mapped, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return nil, errors.Join(err, unix.Munmap(mapped))
	}
	return mapped, nil
}

func unmapCode(code []byte) error { return unix.Munmap(code) }

//go:noescape
func enter(code *byte, frame *uint64) uint32
