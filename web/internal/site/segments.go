package site

import (
	"encoding/binary"
	"errors"
	"slices"
)

// joinSegments gives a WebAssembly module its initial data in one piece. Go's linker
// cuts that into 100,000 to leave out the zeros, whose addresses gzip far worse than zeros do.
func joinSegments(module []byte) ([]byte, error) {
	const headerSize, dataSection = 8, 11
	r := reader{rest: module}
	joined := slices.Clone(r.bytes(headerSize))
	for len(r.rest) > 0 && !r.failed {
		id, section := r.number(), r.bytes(r.number())
		if id == dataSection {
			segments := reader{rest: section}
			memory := segments.memory()
			r.failed = r.failed || segments.failed
			section = append(binary.AppendUvarint([]byte("\x01"+atConstant+"\x00"+endOfAddress), uint64(len(memory))), memory...)
		}
		joined = append(binary.AppendUvarint(append(joined, byte(id)), uint64(len(section))), section...)
	}
	if r.failed {
		return nil, errors.New("this version of Go wrote the evaluator in a form that the site's build does not know")
	}
	return joined, nil
}

// A segment that is copied to a fixed address has these bytes around that address.
const atConstant, endOfAddress = "\x00\x41", "\x0b"

type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) number() int {
	n, size := binary.Uvarint(r.rest)
	r.failed = r.failed || size <= 0
	r.rest = r.rest[max(size, 0):]
	return int(n)
}

func (r *reader) bytes(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.failed = true
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) expect(text string) {
	if string(r.bytes(len(text))) != text {
		r.failed = true
	}
}

// memory reads a data section, and gives what it leaves in memory from address 0.
func (r *reader) memory() (memory []byte) {
	for count := r.number(); count > 0; count-- {
		r.expect(atConstant)
		address := r.number()
		r.expect(endOfAddress)
		data := r.bytes(r.number())
		if r.failed {
			return nil
		}
		memory = append(memory, make([]byte, max(address+len(data)-len(memory), 0))...)
		copy(memory[address:], data)
	}
	return memory
}
