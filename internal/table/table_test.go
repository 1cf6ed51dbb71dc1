package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// In these tables, columns are names, positions and options, with commas between.
type example struct{ text, columns, want string }

func (e example) read() ([][]float64, error) {
	var request Request
	for _, word := range strings.FieldsFunc(e.columns, func(r rune) bool { return r == ',' }) {
		option, value, _ := strings.Cut(word, "=")
		switch position, err := strconv.Atoi(word); {
		case err == nil:
			request.Columns = append(request.Columns, Column{Position: position, ByPosition: true})
		case option == "skip":
			request.Skip, _ = strconv.Atoi(value)
			request.Skip = max(request.Skip, 0)
		case option == "missing":
			request.Missing = Missing(value)
		default:
			request.Columns = append(request.Columns, Column{Name: word})
		}
	}
	return Read([]byte(e.text), request)
}

// report has the shape of a certified regression problem: pages of prose, with numbers in them, above a few rows.
const report = `Kiln trial of 1998, run 4

Format:   ASCII
          Starting values (lines 9 to 10)
Data:     1 response  (y = hardness)
          2 observations
Model:    y = b1 * x + e

  b1 =   500    250    2.38E+02
  b2 =   0.1    0.5    5.50E-04
Residual sum of squares:   1.24E-01
Degrees of freedom:   12

Data:   y       x
      2.0E0    1.5E0
      4.25E0   -3E0
`

const usual = "[[1.5 2] [-3 4.25]]"

var readable = []example{
	{"x,y\n1.5,2\n-3,4.25\n", "", usual},
	{"1.5,2\r\n-3,4.25", "", usual},
	{"\ufeffx;y\r1,5;2\r−3;4,25\r", "x,y", usual},
	{"1,5;2\n-3;4,25\n", "", usual},
	{"x\ty\n1,5\t2\n-3\t425E-2\n", "", usual},
	{"x,\ty\n1.5,\t2\n-3,\t4.25\n", "", usual},
	{"x | y\n1.5 | 2\n-3 | 4.25\n", "", usual},
	{"# x y\n  1.5   2 \n -3\t4.25\n", "x,y", usual},
	{"name x y\na 1.5 2\nb -3 4.25\n", "x,y", usual},
	{"\"x\" , \"y\"\n\"1,5\" , \"2\"\n\"-3\",\"4,25\"\n", "x,y", usual},
	{"Run 3,,\n\n,,\nx,y,\n1.5,2,\n,,\n\n-3,+4.25,\n\n", "", usual},
	{"Pendulum, long\nDate:,2024\n\nx,y\n1.5,2\n-3,4.25\n", "", usual},
	{"Pendulum, long\nx,y\n1.5,2\n-3,4.25\n", "x,y", usual},
	{"Pendulum\n1.5,2\n-3,4.25\n", "", usual},
	{",x,y\n,1.5,2\n# a remark\n,-3,4.25\n", "", usual},
	{"sep=;\nx;y\n1,5;2\n-3;4,25\n", "", usual},
	{"note,Y , Größe  m\n\"a, \"\"b\"\"\nc\",2,1.5\n5\" nail,4.25,-3\n", "GRÖSSE M,y", usual},
	{"note,x,y\n\"open,1.5,2\nshut,-3,4.25\n", "x,y", usual},
	{"x,y,note\n1.5,2\n-3,4.25,run 7\n", "x,y", usual},
	{"T,t\n2,1.5\n4.25,-3\n", "t,T", usual},
	{"\xff\xfex\x00\t\x00y\x00\n\x001\x00\t\x002\x00", "y", "[[2]]"},
	{"L\xe4nge;y\n1,5;2\n", "länge", "[[1.5]]"},
	{"y\nx,y\n1,2\n", "y", "[[2]]"},
	{"my value\n1.5\n2\n", "", "[[1.5] [2]]"},
	{"x\n1,5\n2,25\n", "x", "[[1.5] [2.25]]"},
	{"x,y\n1,5\n2,25\n", "", "[[1 5] [2 25]]"},
	{"1,5\n2,25\n", "", "[[1 5] [2 25]]"},
	{"x,y\n1.234,2\n", "", "[[1.234 2]]"},
	{"x;y\n1,234;2\n", "", "[[1.234 2]]"},
	{"x;y\n1.234;2.5\n", "", "[[1.234 2.5]]"},
	{"x;y\n1.234;2.000,5\n", "", "[[1234 2000.5]]"},
	{"x;y\n1 234,5;1'000\n", "", "[[1234.5 1000]]"},
	{"x,y\n\"1,234\",2.5\n", "", "[[1234 2.5]]"},
	{report, "x,y", usual},
	{report, "y", "[[2] [4.25]]"},
	{report, "1,0,skip=14", usual},
	{"# y is the height, x the time\n# y, or x\nx,y\n1.5,2\n-3,4.25\n", "x,y", usual},
	{"# y x\n# x y\n# ---\n1.5 2\n-3 4.25\n", "x,y", usual},
	{"# x y\n# m s\n1.5 2\n-3 4.25\n", "x,y", usual},
	{"x (m) y (s)\n1.5 2\n-3 4.25\n", "x,y", usual},
	{"2,1.5,north\n4.25,-3,south\n", "1,0", usual},
	{"a,1.5,2\nb,NA,NA\nc,-3,4.25\n", "1,2,missing=skip", usual},
	{"b,NA,NA\na,1.5,2\n", "1,2,missing=nan", "[[NaN NaN] [1.5 2]]"},
	{"kind,x,y\nb,,?\na,1.5,2\n", "x,2,missing=nan", "[[NaN NaN] [1.5 2]]"},
	{"1.5   2\t\"a b\"\n-3    4.25\t\"c\"\n", "0,1", usual},
	{"x;y;;,,\n1,5;2;;\n-3;4,25;;\n;;;,,\n", "", usual},
	{"x,y\ninf,-Infinity\n", "", "[[+Inf -Inf]]"},
}

var refused = []example{
	{"", "", "empty"},
	{"x,y\n", "", "no rows"},
	{"x,y\n", "x", "no rows"},
	{"PK\x03\x04", "", "not a text file"},
	{"x,y\n1,2\n\n3,abc\n", "", `row 4, column 2 ("y"): "abc" is not a number`},
	{"1,abc\n3,4\n", "", `row 1, column 2: "abc" is not a number`},
	{"abc,1\n3,4\n", "", `row 1, column 1: "abc" is not a number`},
	{"NA,NA\n3,4\n", "", `row 1, column 1: "NA"`},
	{"x,y\nfoo,bar\n3,4\n", "", `row 2, column 1 ("x"): "foo"`},
	{"x,y\n#N/A,1\n3,4\n", "", `row 2, column 1 ("x"): "#N/A"`},
	{"1.2.3\n4\n", "", `row 1, column 1: "1.2.3"`},
	{"x\n5 kg\n6 kg\n", "", `row 2, column 1 ("x"): "5 kg"`},
	{"x,y\n1,50%\n", "", `"50%" is not a number`},
	{"x,y\n1,NaN\n", "", `"NaN" is not a number`},
	{"x,y\n1,0x10\n", "", `"0x10" is not a number`},
	{"x,y\n1,1e999\n", "", "too large"},
	{"x,y\n1,\n3,4\n", "", `row 2, column 2 ("y"): the value is missing`},
	{"x\ty\tz\n1\t\t3\n", "", `row 2, column 2 ("y"): the value is missing`},
	{"x,y,z\n1,2,3\n4,6\n", "x,y", `row 3, column 3 ("z"): the value is missing`},
	{"x,y\n1,5,2,5\n", "", `row 2, column 4: "5" lies beyond`},
	{"x,y\n1,5,2,5\n", "x", `row 2, column 4: "5" lies beyond`},
	{"1,2\n3,4,5\n", "", `row 2, column 3: "5" lies beyond`},
	{"x\n1,5\n2,25\n", "", `row 2, column 1: "1,5" is ambiguous`},
	{"1,5\n2,05\n", "", `row 2, column 1: "2,05" is ambiguous`},
	{"\"x,y\"\n\"1,5\"\n", "", `"1,5" is ambiguous`},
	{"x;y\n1.234;2\n", "", `"1.234" is ambiguous: it could be 1.234 or 1234`},
	{"x;y\n1.234;2,5\n", "", `"1.234" is ambiguous`},
	{"x\ty\n1,234\t2\n", "", `"1,234" is ambiguous`},
	{"x;y\n1.5;2\n2,5;3\n", "", `row 3, column 1 ("x"): "2,5" has a decimal comma`},
	{"name,x\na,1\nb,2\nTotal,3\n", "x", `row 4, column 1 ("name"): "Total" marks a summary`},
	{"x,y\n1,2\nx,y\n3,4\n", "", `row 3, column 1 ("x"): "x" is not a number`},
	{"x,y\n1,2\n", "z", `row 1 has no column "z"`},
	{"x,y\n1,2\n", "x,z", `row 1 has no column "z"`},
	{"1,2\n", "x", "no header"},
	{"x,x\n1,2\n", "x", `column 1 is called "x" too`},
	{"# The \"level\" is a mean.\n#  decimal level\n2001 3 41.5\n", "level", "not certain"},
	{"# level of the lake\n2001 3 41.5 7\n", "level", "not certain"},
	{"# mean level here\n# year flow\n2001 3 41.5\n", "level", "not certain"},
	{"decimal date level\n2001.5 41.5\n", "date", "not certain"},
	{"x y\n7 1.5 2\n", "x", "not certain"},
	{"Data: x y\n1 1.5 2\n", "x", "not certain"},
	{"t (s) h (m)\n1 2\n", "h (m)", `row 1 has no column "h (m)"`},
	{"1,2\n", "2", "no column at position 2"},
	{"1,2\n", "skip=5", "nothing is left"},
}

// mended are refused, with the call that reads them.
var mended = []example{
	{report, "", "read_csv(path, skip = 14)"},
	{"x,y\n1,NA\n3,4\n", "y", `read_csv(path, "y", missing = "skip")`},
	{"6.5,2.25,north\n7,3.5,south\n", "", "read_csv(path, 0, 1)"},
	{"6.5,2.25,north\n7,3.5,south\n", "x", "read_csv(path, 0, 1)"},
	{"kind,x\na,1\nb,\nc,2\n", "", `read_csv(path, 1, missing = "skip")`},
	{"#  decimal level\n2001 3 41.5\n", "level", "read_csv(path, 0, 1, 2)"},
	{"x,y\nm,s\n1,2\n", "", "read_csv(path, skip = 2)"},
	{"x,y\nm,s\n1,2\n", "y", "read_csv(path, 1, skip = 2)"},
	{"x,y\n1,abc\n3,4\n5,6\n", "", "correct it"},
	{"x,y\n1,2\n3,abc\n5,6\n", "", "correct it"},
}

func TestMended(t *testing.T) {
	for _, e := range mended {
		_, err := e.read()
		if fault, _ := errors.AsType[*Error](err); fault == nil || !strings.HasPrefix(fault.Help, e.want) {
			t.Errorf("%q: got %#v, want the help %s", e.text, err, e.want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{1.234, 1234, 5, math.Copysign(0, -1), math.Inf(-1), 5e-324}))
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 3).Draw(t, "width")
		rows := rapid.SliceOfN(rapid.SliceOfN(number, width, width), 1, 4).Draw(t, "rows")
		names := rapid.Permutation([]string{"t", "a, b", `"q"`, "=1+1", "2001", "my value", "x;y", "# n"}).Draw(t, "names")[:width]
		var request Request
		if rapid.Bool().Draw(t, "bare") {
			names = nil
		}
		for _, name := range names {
			request.Columns = append(request.Columns, Column{Name: name})
		}
		data := Write(names, rows)
		if got, err := Read(data, request); fmt.Sprintf("%x", got) != fmt.Sprintf("%x", rows) || strings.HasPrefix(string(data), "=") {
			t.Fatalf("%s\ngave %v, %v", data, got, err)
		}
	})
}

func TestReadable(t *testing.T) {
	for _, e := range readable {
		if rows, err := e.read(); err != nil || fmt.Sprint(rows) != e.want {
			t.Errorf("%q: got %v, %v; want %s", e.text, rows, err, e.want)
		}
	}
}

func TestRefused(t *testing.T) {
	for _, e := range refused {
		if rows, err := e.read(); err == nil || !strings.Contains(err.Error(), e.want) {
			t.Errorf("%q: got %v, %v; want %s", e.text, rows, err, e.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range append(readable, refused...) {
		f.Add(e.text, e.columns)
	}
	f.Fuzz(func(t *testing.T, text, columns string) {
		rows, err := example{text: text, columns: columns}.read()
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok {
				t.Fatalf("an error of type %T", err)
			}
			return
		}
		for _, row := range rows {
			if len(row) == 0 || len(row) != len(rows[0]) {
				t.Fatalf("ragged: %v", rows)
			}
			for _, value := range row {
				if math.IsNaN(value) && !strings.Contains(columns, "missing") {
					t.Fatalf("a NaN: %v", rows)
				}
			}
		}
	})
}
