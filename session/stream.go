package session

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/adrepl/adrepl/internal/engine"
)

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	progressBarWidth = 24
)

// A stream hands outputs to a front end, one at a time. Progress comes from a
// timer, so that it goes on while the evaluator is busy compiling.
type stream struct {
	mutex    sync.Mutex
	emit     func(Output)
	wanted   bool        // the front end shows progress
	timer    *time.Timer // nil while no work is being timed
	started  time.Time
	fraction float64
	showing  bool
	entry    Range           // the one that is running
	begun    strings.Builder // the line that print! has not ended
}

func (s *stream) send(out Output) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.erase()
	if out.Kind == Print {
		out.Text = s.begun.String() + out.Text
	} else if s.begun.Len() > 0 {
		s.emit(Output{Kind: Print, Text: s.begun.String(), Entry: s.entry})
	}
	s.begun.Reset()
	out.Entry = s.entry
	s.emit(out)
}

// write sends the lines that text ends, and keeps the rest for the next output.
func (s *stream) write(text string) {
	const longestLine = 1 << 20
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		s.send(Output{Kind: Print, Text: text[:end]})
		text = text[end+1:]
	}
	if s.begun.WriteString(text); s.begun.Len() > longestLine {
		s.endLine()
	}
}

func (s *stream) endLine() {
	if s.begun.Len() > 0 {
		s.send(Output{Kind: Print})
	}
}

func (s *stream) erase() {
	if s.showing {
		s.showing = false
		s.emit(Output{Kind: Progress})
	}
}

// startProgress shows progress from half a second on, until stopProgress.
func (s *stream) startProgress() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.wanted && s.timer == nil {
		s.started, s.fraction = time.Now(), engine.NoFraction
		s.timer = time.AfterFunc(progressDelay, s.tick)
	}
}

func (s *stream) stopProgress() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	s.erase()
}

func (s *stream) setFraction(fraction float64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fraction = fraction
}

func (s *stream) tick() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.timer != nil {
		s.showing = true
		s.emit(Output{Kind: Progress, Text: progressLine(s.fraction, time.Since(s.started))})
		s.timer.Reset(progressInterval)
	}
}

func progressLine(fraction float64, elapsed time.Duration) string {
	if fraction < 0 {
		return fmt.Sprintf("working: %.1f s", elapsed.Seconds())
	}
	fraction = min(fraction, 1)
	done := int(fraction * progressBarWidth)
	bar := strings.Repeat("█", done) + strings.Repeat("░", progressBarWidth-done)
	return fmt.Sprintf("%s %3d%%  %.1f s", bar, int(100*fraction), elapsed.Seconds())
}
