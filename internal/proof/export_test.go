//go:build tools

package proof

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/internal/export/exporttest"
)

var exports = flag.Int("exports", 12, "how many programs to export as C")

// TestGeneratedProgramsInC exports the derivatives of each program, under changing settings,
// and compares what gcc makes of them with what the session gives.
func TestGeneratedProgramsInC(t *testing.T) {
	const batchSize = 20
	generator := rapid.Custom(func(t *rapid.T) program { return generate(t, *size) })
	batch, batches := exporttest.NewBatch(t), 0
	for n, done := 0, 0; done < *exports && !t.Failed(); n++ {
		p := generator.Example(int(*seed)<<20 + n)
		if p.verdict == unfit {
			continue
		}
		done++
		s := exporttest.NewSession(t)
		s.Must(p.items)
		for k, q := range p.queries {
			s.Must([]string{":set opt on\n:set save min", ":set opt off", ":set opt on\n:set save all"}[(n+k)%3])
			if refusal := batch.Add(s, q.text, p.items+"\n"+q.text, p.tolerance); refusal.Report != "" {
				t.Errorf("%s\n%s\n%s", p.items, q.text, refusal.Report)
			}
		}
		if s.Close(); batch.Len() >= batchSize || done == *exports {
			// Some warnings come only from gcc's optimiser, which is slow.
			if batch.Flags, batches = nil, batches+1; batches%8 == 2 {
				batch.Flags = []string{"-O2"}
			}
			batch.Check()
		}
	}
	t.Logf("compared %d derivatives of %d programs", batch.Compared, *exports)
}
