//go:build tools

package main

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/adrepl/adrepl/web/internal/evaluator"
	"github.com/adrepl/adrepl/web/internal/site"
)

var (
	built    = flag.String("site", "", "test the site in this folder, and build none")
	thorough = flag.Bool("thorough", false, "run every lesson, and every case under both settings of the engine, in both browsers")
)

func run(t *testing.T, env []string, tool string, args ...string) {
	t.Helper()
	ctx := t.Context()
	if deadline, ok := t.Deadline(); ok { // stop in time to show how far the tool got
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-20*time.Second))
		defer cancel()
	}
	command := exec.CommandContext(ctx, tool, args...)
	command.WaitDelay = 5 * time.Second
	command.Env = append(os.Environ(), env...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s %s: %v\n%s", tool, strings.Join(args, " "), err, output)
	} else if testing.Verbose() {
		t.Logf("%s", output)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestScriptsAreTypedAndLinted(t *testing.T) {
	must(t, site.Install(t.Context(), "..", true))
	run(t, nil, "npm", "run", "check")
}

// TestSiteInBrowsers builds the site, and has the files in test/ drive it.
func TestSiteInBrowsers(t *testing.T) {
	must(t, site.Install(t.Context(), "..", true))
	folder, scratch := *built, t.TempDir()
	if folder == "" {
		folder = filepath.Join(scratch, "site")
		must(t, site.Build(t.Context(), folder, site.Options{Log: func(step string) { t.Log(step) }}))
	}
	t.Run("size", func(t *testing.T) {
		info, err := os.Stat(filepath.Join(folder, "assets", "evaluator.bin"))
		must(t, err)
		if info.Size() > 5_000_000 {
			t.Errorf("the evaluator is a download of %d bytes, which is over 5 MB", info.Size())
		}
	})

	native := filepath.Join(scratch, "adrepl")
	if runtime.GOOS == "windows" {
		native += ".exe"
	}
	run(t, nil, "go", "build", "-o", native, "..")
	transcripts := filepath.Join(scratch, "cases.json")
	env := []string{"ADREPL_SITE=" + folder, "ADREPL_CASES=" + transcripts, "PATH=" + scratch + string(os.PathListSeparator) + os.Getenv("PATH")}
	if *thorough {
		env = append(env, "ADREPL_ALL_LESSONS=1")
	}
	for i, browser := range []string{"chromium", "firefox"} {
		engines, oneIn := []string{"auto", "jit"}, 1
		if !*thorough { // every case in Chromium, and a third of them compiled in Firefox
			engines, oneIn = engines[i:i+1], 1+2*i
		}
		must(t, os.WriteFile(transcripts, nativeTranscripts(t, engines, oneIn), 0o666))
		for _, part := range []string{"evaluator", "playground", "manual", "course"} {
			t.Run(browser+"/"+part, func(t *testing.T) {
				run(t, append(env, "ADREPL_BROWSER="+browser), "node", "--test-reporter=spec", "test/"+part+".test.js")
			})
		}
	}
}

// A transcript is what a case shows natively, which it must show in a browser too.
type transcript struct {
	Name    string             `json:"name"`
	Program evaluator.Program  `json:"program"`
	Outputs []evaluator.Output `json:"outputs"`
	Files   map[string][]byte  `json:"files"`
}

func nativeTranscripts(t *testing.T, engines []string, oneIn int) []byte {
	paths, _ := filepath.Glob("../testdata/cases/*/*.ad")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	var all []transcript
	for k := 0; k < len(paths); k += oneIn {
		path := paths[k]
		text, err := os.ReadFile(path)
		must(t, err)
		e, files := evaluator.New(), map[string][]byte{}
		neighbours, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
		for _, neighbour := range neighbours {
			if name := filepath.Base(neighbour); strings.Contains(string(text), name) {
				files[name], err = os.ReadFile(neighbour)
				must(t, err)
				e.Files.Put(name, files[name])
			}
		}
		for _, engine := range engines {
			// A browser has less memory to give, and an error says how much.
			program := evaluator.Program{Text: ":set max-memory 500MiB\n:set engine " + engine + "\n" + string(text), Width: 100_000}
			one := transcript{path + " under " + engine, program, []evaluator.Output{}, files}
			e.Play(t.Context(), one.Program, func(out evaluator.Output) {
				if out.Kind != "progress" {
					one.Outputs = append(one.Outputs, out)
				}
			})
			all = append(all, one)
		}
	}
	encoded, err := json.Marshal(all)
	must(t, err)
	return encoded
}
