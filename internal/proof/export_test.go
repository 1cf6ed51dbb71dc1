//go:build tools

package proof

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/internal/export/exporttest"
)

var exports = flag.Int("exports", 20, "how many programs to export as C")

// TestGeneratedProgramsInC exports a derivative of each program, under changing settings,
// and compares what gcc makes of them with what the session gives.
func TestGeneratedProgramsInC(t *testing.T) {
	const batchSize = 20
	generator := rapid.Custom(func(t *rapid.T) program { return generate(t, *size) })
	batch, batches := exporttest.NewBatch(t), 0
	for n, done := 0, 0; done < *exports; n++ {
		p := generator.Example(int(*seed)<<20 + n)
		if p.verdict == unfit {
			continue
		}
		done++
		s := exporttest.NewSession(t)
		s.Must(p.items)
		s.Must([]string{":set opt on", ":set opt off", ":set opt on", ":set save all", ":set opt on"}[done%5])
		q := p.queries[[]int{0, 1, 0, len(p.queries) - 1}[done%4]]
		if refusal := batch.Add(s, q.text, p.items+"\n"+q.text, p.tolerance); refusal.Report != "" {
			t.Errorf("%s\n%s\n%s", p.items, q.text, refusal.Report)
		}
		if s.Close(); batch.Len() >= batchSize || done == *exports {
			// Some warnings come only from gcc's optimiser, which is slow.
			if batch.Flags, batches = nil, batches+1; batches%20 == 2 {
				batch.Flags = []string{"-O2"}
			}
			batch.Check()
		}
	}
	t.Logf("compared %d programs", batch.Compared)
}
