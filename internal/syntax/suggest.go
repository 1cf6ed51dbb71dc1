package syntax

import "golang.org/x/text/unicode/norm"

// DidYouMean offers the closest of names, or if none is close, the fallback.
func DidYouMean(name string, names []string, fallback string) string {
	if closest := Nearest(name, names); closest != "" {
		return "did you mean " + closest + "?"
	}
	return fallback
}

// Composed is a name as the scanner gives it, however its accents were typed.
func Composed(name string) string { return norm.NFC.String(name) }
