package repl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/adrepl/adrepl/internal/syntax"
)

// A lineReader reads a pipe or a plain terminal. It reads only when asked, so
// that an editor can have the terminal in between.
type lineReader struct {
	in         *bufio.Reader
	interrupts <-chan os.Signal
	reading    chan lineResult // not nil while a read is under way
	ahead      []string        // read, but not yet taken
	taken      int             // how many lines have been
	err        error
	started    bool
	afterCR    bool
}

type lineResult struct {
	line string
	err  error
}

func newLineReader(in io.Reader, interrupts <-chan os.Signal) *lineReader {
	return &lineReader{in: bufio.NewReader(in), interrupts: interrupts}
}

// readLine takes any line end. What is past the limit on an input is dropped,
// and what is kept is still long enough to be refused.
func (r *lineReader) readLine() (string, error) {
	if !r.started {
		r.started = true
		if first, _ := r.in.Peek(1); len(first) == 1 && first[0] >= 0xfe {
			r.in = bufio.NewReader(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(r.in))
		}
	}
	var line []byte
	for {
		b, err := r.in.ReadByte()
		afterCR := r.afterCR
		r.afterCR = b == '\r'
		switch {
		case err != nil && len(line) == 0:
			return "", err
		case b == '\n' && afterCR:
		case err != nil, b == '\n', b == '\r':
			return string(line), nil
		case len(line) <= syntax.MaxInputBytes:
			line = append(line, b)
		}
	}
}

var errNoLineYet = errors.New("no line yet")

// fill adds a line to r.ahead, unless patience, which may be nil, runs out.
func (r *lineReader) fill(ctx context.Context, patience <-chan time.Time) error {
	if r.err != nil {
		return r.err
	}
	if r.reading == nil {
		reading := make(chan lineResult, 1)
		r.reading = reading
		go func() {
			line, err := r.readLine()
			reading <- lineResult{line, err}
		}()
	}
	select {
	case result := <-r.reading:
		if r.reading, r.err = nil, result.err; r.err == nil {
			r.ahead = append(r.ahead, result.line)
		}
		return r.err
	case <-patience:
		return errNoLineYet
	case <-r.interrupts:
		return errInterrupt
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *lineReader) take(ctx context.Context) (string, error) {
	if len(r.ahead) == 0 {
		if err := r.fill(ctx, nil); err != nil {
			return "", err
		}
	}
	line := r.ahead[0]
	r.ahead = r.ahead[1:]
	r.taken++
	return line, nil
}

// lookAhead is how long a complete entry waits for a line that continues it. A
// program at the other end of the pipe may be waiting for the answer.
const lookAhead = 100 * time.Millisecond

// peek gives the next line that holds code, or "" if none comes soon.
func (r *lineReader) peek(ctx context.Context) string {
	for i := 0; i < len(r.ahead) || r.fill(ctx, time.After(lookAhead)) == nil; i++ {
		if line := decoded(r.ahead[i]); holdsCode(line) {
			return line
		}
	}
	return ""
}

func decoded(line string) string { return syntax.NewSource("", []byte(line)).Text }

func holdsCode(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.HasPrefix(line, "//")
}

// entry gathers the lines of one entry, as a file would divide them. A wrong
// entry takes its indented lines with it, so that it gives one error.
func (r *lineReader) entry(ctx context.Context) (string, error) {
	const short = 4096 // a longer text is not parsed again for each line
	var text strings.Builder
	for depth := 0; text.Len() <= syntax.MaxInputBytes; {
		line, err := r.take(ctx)
		if errors.Is(err, io.EOF) && text.Len() > 0 {
			break
		} else if err != nil {
			return "", err
		}
		line = decoded(line)
		text.WriteString(line + "\n")
		depth += syntax.Depth(line)
		if !holdsCode(line) || text.Len() > short && (depth > 0 || syntax.Indent(line) != "") {
			continue
		}
		next := r.peek(ctx)
		if syntax.Continues(next) {
			continue
		}
		status, _ := syntax.Check(text.String())
		inside := strings.IndexAny(next, " \t") == 0 || depth > 0 && strings.IndexAny(next, ")]}") == 0
		if status == syntax.Complete || status == syntax.Invalid && !inside {
			break
		}
	}
	return strings.TrimLeft(text.String(), "\n"), nil
}
