package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

// TestBuiltinsAtTheirEdges holds each built-in, by every way to its first and second
// derivatives, to the values that testdata/edges/generate.py found in high precision.
func TestBuiltinsAtTheirEdges(t *testing.T) {
	data, err := os.ReadFile("testdata/edges/values.txt")
	if err != nil {
		t.Fatal(err)
	}
	tables := strings.Split(strings.ReplaceAll(string(data), "\r", ""), "\nf")[1:]
	if len(tables) == 0 {
		t.Fatal("there are no tables")
	}
	for _, table := range tables {
		lines := strings.Split("f"+strings.TrimSpace(table), "\n\t")
		t.Run(lines[0], func(t *testing.T) {
			t.Parallel()
			kind, function, _ := strings.Cut(lines[0], " ")
			checkEdges(t, kind, function, lines[1:])
		})
	}
}

func checkEdges(t *testing.T, kind, function string, rows []string) {
	var points []string
	var wants [][]float64
	for _, row := range rows {
		point, want, _ := strings.Cut(row, " => ")
		points, wants = append(points, strings.ReplaceAll(point, " ", ", ")), append(wants, numbersIn(t, want))
	}
	n := strings.Count(points[0], ",") + 1
	ways := []struct {
		function string
		from, to int // among the wanted values
	}{
		{"f", 0, 1},
		{"grad(f)", 1, 1 + n},
		{"jacfwd(f)", 1, 1 + n},
		{"hessian(f)", 1 + n, 1 + n + n*n},
		{"jacrev(grad(f))", 1 + n, 1 + n + n*n},
		{"jacfwd(jacfwd(f))", 1 + n, 1 + n + n*n},
	}
	names := strings.Join([]string{"x", "y", "z"}[:n], ", ")
	program := fmt.Sprintf("fn f(%s: %s) -> %[2]s { (%s)(%s) }\n", strings.ReplaceAll(names, ",", ": "+kind+","), kind, function, names)
	program += fmt.Sprintf("for [%s] in [[%s]] {\n", names, strings.Join(points, "], ["))
	for _, way := range ways {
		program += fmt.Sprintf("print(%s(%s));\n", way.function, names)
	}
	settings := "engine=interp"
	if strings.Contains(function, "[[") {
		settings += ",opt=off" // which would take most of this test's time
	}
	lines, failure := runCase(t, session.Input{Text: program + "}"}, settings)
	if failure != "" || len(lines) != len(points)*len(ways) {
		t.Fatalf("%d lines, and %s", len(lines), failure)
	}

	// Below the floor a float has lost digits anyway.
	tolerance, floor, largest := 2e-13, 0x1p-1022, math.MaxFloat64
	if kind == "f32" {
		tolerance, floor, largest = 1e-5, 0x1p-126, math.MaxFloat32
	}
	for i, line := range lines {
		way := ways[i%len(ways)]
		got, want := numbersIn(t, line), wants[i/len(ways)][way.from:way.to]
		least := floor
		if strings.Contains(function, "norm") && way.from > 1 {
			least += tolerance * slices.Max(want) // its Hessian is right as a matrix, not in each tiny element
		}
		if !slices.EqualFunc(got, want, func(got, want float64) bool {
			if math.Abs(want) > largest { // a second derivative may then subtract two infinities
				return got == math.Inf(1)*want || way.from > 1 && math.IsNaN(got)
			}
			return math.Abs(got-want) <= tolerance*math.Abs(want)+least
		}) {
			t.Errorf("%s(%s) is %v, want %v", way.function, points[i/len(ways)], got, want)
		}
	}
}

func numbersIn(t *testing.T, text string) []float64 {
	var numbers []float64
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[](), ", r) }) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil {
			t.Fatal(err)
		}
		numbers = append(numbers, x)
	}
	return numbers
}
