package host

import (
	"fmt"

	"github.com/adrepl/adrepl/ir"
)

// A Journal lets a run that was stopped start again, with no output shown or written
// twice. Until the second run has caught up, it also reads each file as the first did.
type Journal struct {
	Perform func(*ir.Instr, []ir.Data) ([]ir.Data, error)

	outputs, done int // made by this run, and by the one before
	reads         map[read][]ir.Data
	words         int // in reads
}

// A read gives the same until the next output, which may write a file.
type read struct {
	outputs int
	call    string
}

var readsFile = map[string]bool{"read_csv": true, "read_text": true, "read_image": true}

// maxJournalWords bounds what is kept. A file past that is read again.
const maxJournalWords = 1 << 24

// Rewind gets ready for the second run.
func (j *Journal) Rewind() { j.outputs, j.done = 0, j.outputs }

// Call is Perform, unless the run before has made this call.
func (j *Journal) Call(in *ir.Instr, args []ir.Data) ([]ir.Data, error) {
	if in.Host.Effect == ir.Output {
		if j.outputs++; j.outputs <= j.done {
			return nil, nil
		}
	}
	if !readsFile[in.Host.Name] {
		return j.Perform(in, args)
	}
	key := read{j.outputs, fmt.Sprintf("%p %v", in.Host, args)}
	if results, known := j.reads[key]; known {
		return results, nil
	}
	results, err := j.Perform(in, args)
	if j.words += countWords(results); err == nil && j.words <= maxJournalWords {
		if j.reads == nil {
			j.reads = map[read][]ir.Data{}
		}
		j.reads[key] = results
	}
	return results, err
}

func countWords(data []ir.Data) int {
	const header = 10
	n := 0
	for _, d := range data {
		n += header + len(d.Words) + countWords(d.Rows)
	}
	return n
}
