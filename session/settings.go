package session

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/memlimit"
	"github.com/adrepl/adrepl/ir"
)

const (
	maxDigits = 17 // every f64 reads back from this many

	minMemory = 64 << 10
	// maxMemory is the most that WebAssembly can address: 65,535 pages of 64 KiB.
	maxMemory = 65535 << 16
)

// Settings lists the settings.
func Settings() []Setting {
	return []Setting{
		{"engine", []string{"auto", "interp", "jit"}, "interpret, compile, or choose by the work to do"},
		{"tape", []string{"auto", "stack", "static"}, "how the tape is kept in memory"},
		{"save", []string{"min", "all"}, "recompute what is cheaper than saving, or save all"},
		{"opt", []string{"on", "off"}, "optimise the final code"},
		{"digits", []string{"all"}, "significant digits to print: all, or 1 to 17"},
		{"color", []string{"auto", "always", "never"}, "colour the output"},
		{"max-memory", []string{"2GiB"}, "memory for arrays and tape together, below 4GiB"},
	}
}

// settings holds a checked value for each name. It never changes.
type settings map[string]string

func defaultSettings() settings {
	defaults := settings{}
	for _, setting := range Settings() {
		defaults[setting.Name] = setting.Values[0]
	}
	return defaults
}

func settingNames() []string {
	var names []string
	for _, setting := range Settings() {
		names = append(names, setting.Name)
	}
	return names
}

// settingName reads the ways in which people write a setting's name.
func settingName(written string) string {
	name := strings.ReplaceAll(strings.TrimPrefix(written, "--"), "_", "-")
	if name == "colour" {
		return "color"
	}
	return name
}

// with gives settings that differ in one value. Its error has no span.
func (s settings) with(name, value string) (settings, *ir.Error) {
	name = settingName(name)
	i := slices.Index(settingNames(), name)
	if i < 0 {
		return nil, &ir.Error{
			Message: fmt.Sprintf("there is no setting named %s", name),
			Help:    didYouMean(name, settingNames(), "the settings are "+list(settingNames(), "and")),
		}
	}
	values := Settings()[i].Values
	valid, wanted := slices.Contains(values, value), list(values, "or")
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
	changed := settings{name: value}
	for other, kept := range s {
		if other != name {
			changed[other] = kept
		}
	}
	return changed, nil
}

// digits is the number of significant digits to print, or 0 for all.
func (s settings) digits() int {
	n, _ := strconv.Atoi(s["digits"])
	return n
}

// maxMemory is the setting, or less where the system caps memory.
func (s settings) maxMemory() int64 {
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

// list joins words as prose does: "a, b or c".
func list(words []string, conjunction string) string {
	last := len(words) - 1
	if last <= 0 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// colours says whether to colour a stream, given what "auto" means for it.
func (s settings) colours(auto bool) bool {
	return s["color"] == "always" || s["color"] == "auto" && auto
}
