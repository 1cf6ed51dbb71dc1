package session

import (
	"context"
	"fmt"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/adrepl/adrepl/internal/memlimit"
	"github.com/adrepl/adrepl/ir"
)

const (
	// maxCompilerBytes is what checking, differentiating and optimising one entry may take.
	maxCompilerBytes = 2 << 30
	watchInterval    = 20 * time.Millisecond
)

// A watchdog stops an input whose compilation outgrows its memory. The passes have
// limits of their own; this is for what none of them foresaw.
type watchdog struct {
	mutex    sync.Mutex
	timer    *time.Timer // nil while paused
	baseline int64       // the heap at the first look; 0 before
	stop     context.CancelCauseFunc
}

func (w *watchdog) resume() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.baseline, w.timer = 0, time.AfterFunc(watchInterval, w.look)
}

// pause is for runs, whose memory the engines count.
func (w *watchdog) pause() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
}

func (w *watchdog) look() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.timer == nil {
		return
	}
	w.timer.Reset(watchInterval)
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	withGarbage, live, stacks := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()), int64(samples[2].Value.Uint64())
	if w.baseline == 0 {
		w.baseline = withGarbage
	}
	shares := memlimit.Here()
	if limit := min(maxCompilerBytes, shares.Compiler); live+stacks-w.baseline > limit || withGarbage+stacks-shares.Go > shares.Go/4 {
		w.stop(&ir.Error{
			Message: fmt.Sprintf("out of memory: compiling this needs more than %d MiB", limit>>20),
			Help:    "make it smaller: use loops for repeated code, and fewer nested derivatives",
		})
	}
}
