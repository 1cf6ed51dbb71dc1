package untrusted_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/adrepl/adrepl/internal/export/exporttest"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/session"
)

var (
	mutants   = flag.Int("mutants", 30, "how many changed files to import")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// Each of these is fn(x: f64, a: [f64], n: i64) -> f64.
var originals = []string{
	`fn f(x: f64, a: [f64], n: i64) -> f64 {
		let mut y = x;
		for i in 0..n { if y > a[i] { y = sin(y) * a[i]; } else { let k = y * y; y = k * k + 0.5; } }
		while y < 4.0 { y = y * y + 1.0; }
		y
	}`,
	`fn g(a: [f64], n: i64) -> [f64] { if n == 0 { a } else { let mut b = g(a, n - 1); b[n - 1] *= b[0]; b.push(b[1]); b } }
	fn f(x: f64, a: [f64], n: i64) -> f64 { let mut b = g(a, n); b.pop(); maximum(b) * x }`,
	`fn f(x: f64, a: [f64], n: i64) -> f64 {
		let mut m = [a, a * x];
		#[max_iters(4)] while m[0][0] < 3.0 { m[0] = m[0] + m[1] * m[1] + 1.0; }
		println!("{:n$} {:?}", x, [(x, n)]);
		sum(matmul(m, transpose(m))) + qr(m).1[0][0] * rand(n, 2)[1] + (x as f32 * 2.0) as f64 * (n >> 1) as f64
	}`,
	`fn g(x: f64) -> f64 { x * x }
	#[forward(g)] fn g_forward(x: f64) -> f64 { push([x]); x * x }
	#[reverse(g)] fn g_reverse(dy: f64) -> f64 { 2.0 * dy * pop::<[f64]>()[0] }
	#[checkpoint] fn h(x: f64) -> f64 { g(x) * sigmoid(x) }
	fn f(x: f64, a: [f64], n: i64) -> f64 { let mut y = x; #[checkpoint] for i in 0..n { y = h(y) * a[i]; } g(y) + grad(h)(x) }`,
}

// seedFiles are the originals at each stage that takes their own arguments.
func seedFiles(t testing.TB) (files []string) {
	t.Setenv("ADREPL_VERIFY", "1")
	path := t.TempDir() + "/f.json"
	for _, source := range originals {
		s := exporttest.NewSession(t)
		s.Must(source)
		for _, stage := range []string{"f", "f opt", "f tape", "f trim", "f lower --tape stack", "f lower", "|x: f64, a: [f64], n: i64| grad(f)(x, a, n).0 opt"} {
			s.Must(fmt.Sprintf(":ir %s --to %q", stage, path))
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, string(text))
		}
	}
	return files
}

// TestMutants changes valid files in ways that often leave them valid, so as to reach the code behind the verifier.
func TestMutants(t *testing.T) {
	files, imported := seedFiles(t), 0
	for seed := range uint64(*mutants) {
		random := rand.New(rand.NewPCG(*firstSeed+seed, 0))
		text := files[random.IntN(len(files))]
		// Most changes are refused at once, which is cheap, so try until one is not.
		for range 20 {
			changed := mutate(random, text)
			if _, err := ir.ReadJSON(&ir.Source{Name: "f.json", Text: changed}); err == nil {
				if text = changed; random.IntN(2) == 0 {
					break
				}
			} else if fault, ok := err.(*ir.Error); !ok || fault.Span.Source == nil {
				t.Fatalf("the error %v has no place", err)
			}
		}
		t.Run(fmt.Sprint(*firstSeed+seed), func(t *testing.T) {
			if exercise(t, text) {
				imported++
			}
		})
	}
	if t.Logf("%d of %d were imported and run", imported, *mutants); imported < *mutants/2 {
		t.Error("too few")
	}
}

func FuzzImport(f *testing.F) {
	for _, text := range seedFiles(f)[:4] {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { exercise(t, text) })
}

// exercise imports a file, and if that succeeds runs and differentiates it. Whatever goes wrong must
// be an ordinary error, and the engines must agree, which they would not if one read stray memory.
func exercise(t *testing.T, text string) (imported bool) {
	files := memory{fstest.MapFS{"f.json": {Data: []byte(text)}}}
	s := session.New(session.Options{Files: files})
	defer s.Close()
	ask := func(input string) (answer string, ended bool) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second) // a changed loop may never end
		defer cancel()
		_ = s.Eval(ctx, session.Input{Text: input}, func(out session.Output) {
			if strings.Contains(out.Text, "internal error") {
				t.Fatalf("%s\n%.3000s\n%s", input, out.Text, text)
			} else if out.Kind == session.Result {
				answer = out.Text
			} else if out.Kind == session.Error {
				answer = "error"
			}
		})
		return answer, ctx.Err() == nil
	}
	if answer, _ := ask(":set max-memory 8MiB\n:import f.json as g"); answer == "error" {
		return false
	}
	const point = "(0.7, [0.3, 1.1, 0.9], 3)"
	for _, call := range []string{"g" + point, "grad(|x: f64, a: [f64], n: i64| sum(flatten(g(x, a, n))))" + point} {
		first, ended := ask(":set engine interp\n:set opt off\n:set tape stack\n" + call)
		if !ended {
			break
		}
		second, ended := ask(":set engine jit\n:set opt on\n:set tape auto\n" + call)
		if ended && first != "error" && !strings.Contains(first, "NaN") && (second == "error" || !exporttest.Close(exporttest.Numbers(second), exporttest.Numbers(first), 1e-6)) {
			t.Fatalf("%s gives %s, and compiled %s\n%s", call, first, second, text)
		}
		ask(":set engine interp\n:set tape static\n" + call)
	}
	return true
}

// mutate changes one member of an object or one item of a list, often to what stands in a like place elsewhere.
func mutate(random *rand.Rand, text string) string {
	var root any
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&root) != nil {
		panic(text)
	}
	type place struct {
		object map[string]any
		key    string
	}
	var places []place
	var walk func(any)
	walk = func(x any) {
		list, _ := x.([]any)
		for _, item := range list {
			walk(item)
		}
		object, _ := x.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if key != "name" && key != "role" {
				places = append(places, place{object, key})
			}
			walk(object[key])
		}
	}
	walk(root)
	i := random.IntN(len(places))
	at := places[i]
	var others []any
	for _, p := range places[max(0, i-60):min(len(places), i+60)] {
		if p.key == at.key {
			others = append(others, p.object[p.key])
		}
	}
	other := clone(others[random.IntN(len(others))])
	list, _ := at.object[at.key].([]any)
	otherList, _ := other.([]any)
	switch choice := random.IntN(8); {
	case choice == 0:
		delete(at.object, at.key)
	case choice == 1 && at.key == "op":
		at.object[[]string{"reverse", "bounded", "frame", "flip_a"}[random.IntN(4)]] = random.IntN(2) == 0
	case len(list) > 0 && choice == 1:
		k := random.IntN(len(list))
		at.object[at.key] = slices.Delete(list, k, k+1)
	case len(list) > 0 && choice <= 3:
		j, k := random.IntN(len(list)), random.IntN(len(list))
		list[j], list[k] = list[k], list[j]
	case len(list) > 0 && choice == 4:
		list[random.IntN(len(list))] = map[string]any{"i64": []any{-1, 0, 2, 1 << 31, "9223372036854775807", "-9223372036854775808"}[random.IntN(6)]}
	case len(list) > 0 && len(otherList) > 0 && choice < 7:
		list[random.IntN(len(list))] = otherList[random.IntN(len(otherList))]
	case at.key == "i64":
		at.object[at.key] = random.IntN(9) - 3
	default:
		at.object[at.key] = other
	}
	changed, _ := json.Marshal(root)
	return strings.ReplaceAll(string(changed), `{"args"`, "\n"+`{"args"`)
}

func clone(x any) (copied any) {
	text, _ := json.Marshal(x)
	_ = json.Unmarshal(text, &copied)
	return copied
}

// memory is a file system that a session can read.
type memory struct{ fstest.MapFS }

func (memory) WriteFile(string, []byte) error { return fs.ErrPermission }
