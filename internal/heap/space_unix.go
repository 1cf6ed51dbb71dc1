//go:build unix

package heap

import (
	"math"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/adrepl/adrepl/internal/memlimit"
)

// reserve takes this space's share of the process's addresses, or as much of it as it can get.
func reserve() []byte {
	size := int(min(MaxSize, math.MaxInt&^(PageSize-1), memlimit.Here().Reserved))
	bytes := mapAddresses(size)
	for bytes == nil && size > keptBytes {
		size = size / 2 &^ (PageSize - 1)
		bytes = mapAddresses(size)
	}
	return bytes
}

func mapAddresses(size int) []byte {
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	return bytes
}

func commit(bytes []byte) bool { return unix.Mprotect(bytes, unix.PROT_READ|unix.PROT_WRITE) == nil }

// decommit maps fresh pages over the old. MADV_DONTNEED would do on Linux, but macOS takes it only as advice.
// A failure leaves the memory usable, so there is nothing to report.
func decommit(bytes []byte) {
	_, _ = unix.MmapPtr(-1, 0, unsafe.Pointer(&bytes[0]), uintptr(len(bytes)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_FIXED)
}

func unreserve(bytes []byte) { _ = unix.Munmap(bytes) }
