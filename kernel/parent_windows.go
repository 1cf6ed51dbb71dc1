package kernel

import (
	"context"
	"strconv"
	"syscall"
)

// watchParent calls died when Jupyter has gone. On Windows it gives a handle to itself, not a process ID.
func watchParent(ctx context.Context, parent string, died func()) {
	handle, err := strconv.ParseUint(parent, 10, 64)
	for err == nil && ctx.Err() == nil {
		const milliseconds = 1000
		var event uint32
		if event, err = syscall.WaitForSingleObject(syscall.Handle(handle), milliseconds); event == syscall.WAIT_OBJECT_0 {
			died()
			return
		}
	}
}
