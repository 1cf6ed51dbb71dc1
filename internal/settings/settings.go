// Package settings holds the flags of the command line, which :set changes too.
package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/memlimit"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

const (
	maxDigits = 17 // every f64 reads back from this many

	minMemory = 64 << 10
	// maxMemory is the most that WebAssembly can address: 65,535 pages of 64 KiB.
	maxMemory = 65535 << 16
)

// A Setting describes one setting.
type Setting struct {
	Name    string
	Values  []string // the first is the default; digits and max-memory take others too
	Summary string
}

// All lists the settings.
func All() []Setting {
	return []Setting{
		{"engine", []string{"auto", "interp", "jit"}, "interpret, compile, or choose by the work to do"},
		{"tape", []string{"auto", "stack", "static"}, "how the tape is kept in memory"},
		{"save", []string{"min", "all"}, "recompute what is cheaper than saving, or save all"},
		{"opt", []string{"on", "off"}, "optimise the final code"},
		{"digits", []string{"all"}, "significant digits to print: all, or 1 to 17"},
		{"detail", []string{"brief", "all"}, "fold a view into your own terms, or show every instruction"},
		{"color", []string{"auto", "always", "never"}, "colour the output"},
		{"max-memory", []string{"2GiB"}, "memory for arrays and tape together, below 4GiB"},
	}
}

// Values holds a checked value for each name. It never changes.
type Values map[string]string

// Defaults gives each setting its first value.
func Defaults() Values {
	defaults := Values{}
	for _, setting := range All() {
		defaults[setting.Name] = setting.Values[0]
	}
	return defaults
}

// Names lists the names of the settings.
func Names() []string {
	var names []string
	for _, setting := range All() {
		names = append(names, setting.Name)
	}
	return names
}

// Canonical reads the ways in which people write a setting's name.
func Canonical(written string) string {
	name := strings.ReplaceAll(strings.TrimPrefix(written, "--"), "_", "-")
	if name == "colour" {
		return "color"
	}
	return name
}

// With gives settings that differ in one value. Its error has no span.
func (s Values) With(name, value string) (Values, *ir.Error) {
	name = Canonical(name)
	i := slices.Index(Names(), name)
	if i < 0 {
		return nil, &ir.Error{
			Message: fmt.Sprintf("there is no setting named %s", name),
			Help:    syntax.DidYouMean(name, Names(), "the settings are "+format.List(Names(), "and")),
		}
	}
	values := All()[i].Values
	valid, wanted := slices.Contains(values, value), format.List(values, "or")
	switch name {
	case "digits":
		n, err := strconv.Atoi(value)
		valid, wanted = valid || err == nil && n >= 1 && n <= maxDigits, fmt.Sprintf("all or a number from 1 to %d", maxDigits)
	case "max-memory":
		_, valid = parseSize(value)
		wanted = "a size from 64KiB to below 4GiB, such as 512MiB"
	}
	if value == "" {
		return nil, &ir.Error{Message: fmt.Sprintf("%s needs a value: %s", name, wanted)}
	}
	if !valid {
		return nil, &ir.Error{Message: fmt.Sprintf("%s must be %s, not %q", name, wanted, value)}
	}
	changed := Values{name: value}
	for other, kept := range s {
		if other != name {
			changed[other] = kept
		}
	}
	return changed, nil
}

// Digits is the number of significant digits to print, or 0 for all.
func (s Values) Digits() int {
	n, _ := strconv.Atoi(s["digits"])
	return n
}

// MaxMemory is the setting, or less where the system caps memory.
func (s Values) MaxMemory() int64 {
	size, _ := parseSize(s["max-memory"])
	return min(size, memlimit.Here().Arrays)
}

func parseSize(text string) (bytes int64, ok bool) {
	number := strings.TrimRight(text, "KMGiBkmgIb ")
	unit := map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9,
		"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	}[strings.ToLower(strings.TrimSpace(text[len(number):]))]
	x, err := strconv.ParseFloat(number, 64)
	if x *= unit; err != nil || !(x >= minMemory && x < 4<<30) {
		return 0, false
	}
	return min(int64(x), maxMemory), true
}

// Colours says whether to colour a stream, given what "auto" means for it.
func (s Values) Colours(auto bool) bool {
	return s["color"] == "always" || s["color"] == "auto" && auto
}

// Derivatives are the settings as ad takes them.
func (s Values) Derivatives() ad.Options {
	return ad.Options{
		SaveAll: s["save"] == "all",
		Tape:    map[string]ad.TapeMode{"auto": ad.TapeAuto, "stack": ad.TapeStack, "static": ad.TapeStatic}[s["tape"]],
	}
}
