package heap

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

func reserve() []byte {
	const size = min(MaxSize, math.MaxInt&^(PageSize-1))
	start, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size)
}

func address(bytes []byte) uintptr { return uintptr(unsafe.Pointer(&bytes[0])) }

func commit(bytes []byte) bool {
	_, err := windows.VirtualAlloc(address(bytes), uintptr(len(bytes)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err == nil
}

// decommit tells the system that the contents are not wanted. That alone leaves the pages in the
// working set, and unlocking pages that are not locked is the documented way to take them out.
// A failure leaves the memory usable, so there is nothing to report.
func decommit(bytes []byte) {
	_, _ = windows.VirtualAlloc(address(bytes), uintptr(len(bytes)), windows.MEM_RESET, windows.PAGE_READWRITE)
	_ = windows.VirtualUnlock(address(bytes), uintptr(len(bytes)))
}

func unreserve(bytes []byte) { _ = windows.VirtualFree(address(bytes), 0, windows.MEM_RELEASE) }
