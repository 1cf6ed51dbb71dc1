//go:build !windows

package kernel

import (
	"context"
	"os"
	"time"
)

// watchParent calls died when the process that started the kernel has gone, and another has adopted it.
func watchParent(ctx context.Context, _ string, died func()) {
	for parent := os.Getppid(); os.Getppid() == parent; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	died()
}
