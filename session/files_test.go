package session_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/adrepl/adrepl/session"
)

func TestImagesAndTextsAreReadOrRefused(t *testing.T) {
	var photo, clear bytes.Buffer
	white := image.NewGray(image.Rect(0, 0, 3, 2))
	copy(white.Pix, bytes.Repeat([]byte{255}, 6))
	glass := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	glass.Set(0, 0, color.NRGBA{51, 0, 255, 255})
	if jpeg.Encode(&photo, white, nil) != nil || png.Encode(&clear, glass) != nil {
		t.Fatal("cannot encode")
	}
	// Only its header claims a size, so decoding it would not be refused for that.
	huge := bytes.Clone(clear.Bytes())
	binary.BigEndian.PutUint64(huge[16:], 50_000<<32|50_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	b := newBench(t, session.Options{Args: []string{"2.5", "é"}, Files: memoryFiles{fstest.MapFS{
		"photo.jpg": {Data: photo.Bytes()}, "clear.png": {Data: clear.Bytes()}, "huge.png": {Data: huge}, "cut.png": {Data: clear.Bytes()[:45]},
		"windows.txt": {Data: []byte("\xff\xfea\x00\r\x00\n\x00b\x00")}, "long.txt": {Data: make([]byte, 17<<20)},
	}}})
	b.gives(`let p = read_image("photo.jpg"); (len(p), len(p[0]), p[1][2])`, "(2, 3, [1.0, 1.0, 1.0])")
	b.gives(`read_image("clear" + ".png")`, "[[[0.2, 0.0, 1.0], [1.0, 1.0, 1.0]]]")
	b.gives(`(chars(read_text("windows.txt")), parse_f64(args()[0]), chars(args()[1]))`, "([97, 10, 98], 2.5, [233])")
	b.fails(`read_image("huge.png")`, "50000 × 50000")
	b.fails(`read_image("cut.png")`, "damaged")
	b.fails(`read_image("windows.txt")`, "not a PNG or JPEG")
	b.fails(`read_text("long.txt")`, "larger than 16 MiB")
	b.fails(`read_text("clear.png")`, "not a text file")
	b.fails(`image([[[1.0, 0.0]]])`, "[0][0] has 2 values")
	b.fails(`write_csv("t.csv", [[1.0], [2.0, 3.0]])`, "row 1 has 2")
	b.fails(`write_csv("t.csv", [[1.0, 2.0]], "x")`, "a name for each column")
	b.fails(`read_csv("t.csv", missing = "drop")`, `"skip" or "nan"`)
	b.fails(`read_csv("t.csv", 1.5)`, "its name or its position")
}

// countedFiles counts the writes.
type countedFiles struct {
	memoryFiles
	writes *int
}

func (c countedFiles) WriteFile(name string, data []byte) error {
	*c.writes++
	return c.memoryFiles.WriteFile(name, data)
}

func TestAFileIsWrittenOnce(t *testing.T) {
	for _, engine := range []string{"auto", "interp", "jit"} {
		writes := 0
		b := newBench(t, session.Options{Files: countedFiles{memoryFiles{fstest.MapFS{}}, &writes}})
		b.ok(":set engine " + engine + `
#[checkpoint] fn step(x: f64) -> f64 { write_csv("x.csv", [x]); x * x }
fn f(x: f64) -> f64 { let mut s = step(x); for i in 0..200_000 { s += x * i as f64; } let r = sqrt(x - 2.0); if x < 5.0 { s } else { r } }
grad(f)(2.0)
:cost f(2.0)`)
		if writes != 1 {
			t.Errorf("%s wrote %d times", engine, writes)
		}
	}
}

func TestEveryPlotTakesLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	b := newBench(t, session.Options{})
	for _, call := range []string{
		"plot(sin, 0.0, 1.0", "scatter([1.0], [2.0]", "loglog([1.0, 2.0]", "semilogy([1.0, 2.0]", "hist([1, 2, 2]", "heatmap(eye(2)", "image(eye(2)",
		"contour(|x, y| x * y, (0.0, 1.0), (0.0, 1.0)",
	} {
		const labels = `, title = format!("run {}", 7), xlabel = "across", ylabel = "upwards")`
		text := b.ok(call + labels + "\n" + call + `, "a" + ".svg"` + labels)
		svg, _ := os.ReadFile("a.svg")
		for _, want := range []string{"run 7", "across", "upwards"} {
			if !strings.Contains(text, want) || !bytes.Contains(svg, []byte(want)) {
				t.Errorf("%s lacks %q:\n%s", call, want, text)
			}
		}
	}
}
