package syntax

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/adrepl/adrepl/internal/charset"
	"github.com/adrepl/adrepl/ir"
)

// NewSource decodes a file, cell or typed text. Signs pasted from slides stay
// as they are, so that errors quote what the user sees: the scanner reads them.
func NewSource(name string, data []byte) *ir.Source {
	if len(data) > 4*MaxInputBytes {
		data = data[:4*MaxInputBytes+8] // still too long in any encoding, for Parse to refuse
	}
	return &ir.Source{Name: name, Text: clean(charset.Decode(data))}
}

// clean removes the differences that cannot be seen.
func clean(text string) string {
	if strings.Contains(text, "\x1b[") { // colours, copied from a terminal's log
		text = regexp.MustCompile(`\x1b\[[\d;]*[mK]`).ReplaceAllString(text, "")
	}
	var previous rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		afterASCII := previous < utf8.RuneSelf
		previous = r
		switch {
		case r == '\v', r == '\u0085', r == '\u2028', r == '\u2029':
			return '\n'
		case r == '\f':
			return ' '
		case r < utf8.RuneSelf:
			return r
		case unicode.Is(unicode.Zs, r):
			return ' '
		case (r == '\u200c' || r == '\u200d') && !afterASCII:
			return r // joiners shape emoji and some scripts
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text))
}

// The prompts of the terminal, which StripPrompts knows.
const (
	Prompt             = "ad> "
	ContinuationPrompt = "..> "
)

// StripPrompts turns a transcript into what was typed: lines with a prompt lose
// it, and the output between them is dropped. Other text is returned as it is.
func StripPrompts(text string) string {
	if _, ok := cutPrompt(strings.TrimLeft(text, "\n \t"), Prompt); !ok {
		return text
	}
	var typed strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t")
		if rest, ok := cutPrompt(line, Prompt); ok {
			typed.WriteString(rest)
		} else if rest, ok := cutPrompt(line, ContinuationPrompt); ok {
			typed.WriteString(rest)
		}
	}
	return typed.String()
}

// cutPrompt also knows an empty line's prompt, whose space copying drops.
func cutPrompt(line, prompt string) (string, bool) {
	if rest, ok := strings.CutPrefix(line, prompt); ok {
		return rest, true
	}
	rest, ok := strings.CutPrefix(line, strings.TrimSpace(prompt))
	return rest, ok && (rest == "" || rest[0] == '\n')
}
