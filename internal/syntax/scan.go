package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scanner cuts text into tokens. It never fails, and copying it looks ahead.
type scanner struct {
	text string // up to the end of what is scanned
	pos  int
	last token // tells the .1 of t.1 from a number
}

const unclosedComment = "this comment is never closed"

// next gives the next token that is not a comment.
func (s *scanner) next() token {
	var doc []string
	startsLine := false
	for {
		t := s.scan()
		startsLine = startsLine || t.startsLine
		if t.kind != tComment {
			t.startsLine, t.doc = startsLine, strings.Join(doc, "\n")
			return t
		}
		comment := s.text[t.start:t.end]
		startsLine = startsLine || strings.Contains(comment, "\n")
		if line, ok := strings.CutPrefix(comment, "///"); ok && t.startsLine && !strings.HasPrefix(line, "/") {
			doc = append(doc, strings.TrimPrefix(strings.TrimRight(line, " \t"), " "))
		}
	}
}

// scan gives the next token, comments included.
func (s *scanner) scan() token {
	t := token{startsLine: s.pos == 0}
	for s.pos < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[s.pos:])
		if !unicode.IsSpace(r) && !isJoiner(r) {
			break
		}
		t.startsLine = t.startsLine || r == '\n'
		s.pos += size
	}
	t.start = s.pos
	t.kind, t.text = s.token()
	t.end = s.pos
	s.last = t
	return t
}

func (s *scanner) token() (kind, string) {
	rest := s.text[s.pos:]
	r, size := utf8.DecodeRuneInString(rest)
	touchesLast := s.last.end == s.pos
	switch {
	case rest == "":
		return tEOF, ""
	case strings.HasPrefix(rest, "//"), s.pos == 0 && strings.HasPrefix(rest, "#!/"):
		s.pos = lineEnd(s.text, s.pos)
		return tComment, ""
	case strings.HasPrefix(rest, "/*"):
		return s.blockComment()
	case IsNameStart(r):
		name := s.name()
		if slices.Contains(keywords, name) {
			return tKeyword, name
		}
		return tName, name
	case isDigit(r) && touchesLast && s.last.is("."):
		return tNumber, s.take(isDigit)
	case isDigit(r), r == '.' && isDigit(s.runeAt(s.pos+1)) && (!touchesLast || !s.last.endsOperand() && !s.last.is("..")):
		return tNumber, s.number()
	case isDoubleQuote(r):
		return s.stringLiteral()
	case isSingleQuote(r) && IsNameStart(s.runeAt(s.pos+size)):
		s.pos += size
		return tLabel, s.name()
	}
	if sign := s.sign(); sign != "" {
		return tSign, sign
	}
	s.pos += size
	return tIllegal, ""
}

func lineEnd(text string, pos int) int {
	if n := strings.IndexByte(text[pos:], '\n'); n >= 0 {
		return pos + n
	}
	return len(text)
}

func (s *scanner) runeAt(pos int) rune {
	r, _ := utf8.DecodeRuneInString(s.text[min(pos, len(s.text)):])
	return r
}

func (s *scanner) take(belongs func(rune) bool) string {
	start := s.pos
	for s.pos < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[s.pos:])
		if !belongs(r) {
			break
		}
		s.pos += size
	}
	return s.text[start:s.pos]
}

// IsNameStart reports whether a name can start with r. Beside letters there are
// the signs that the displays put in names.
func IsNameStart(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '∂' || r == '∇' }

// IsNamePart reports whether r can follow the start of a name.
func IsNamePart(r rune) bool {
	return IsNameStart(r) || unicode.IsDigit(r) ||
		r >= utf8.RuneSelf && (unicode.IsMark(r) || '₀' <= r && r <= '₎' || r == '′' || r == '″' || isJoiner(r))
}

func isDigit(r rune) bool       { return '0' <= r && r <= '9' }
func isJoiner(r rune) bool      { return r == '\u200c' || r == '\u200d' }
func isDoubleQuote(r rune) bool { return r == '"' || r == '“' || r == '”' || r == '„' }
func isSingleQuote(r rune) bool { return r == '\'' || r == '‘' || r == '’' }

func (s *scanner) name() string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u00b5': // the micro sign of many keyboards looks the same as mu
			return 'μ'
		case isJoiner(r):
			return -1
		}
		return r
	}, s.take(IsNamePart))
}

func (s *scanner) blockComment() (kind, string) {
	for depth := 0; s.pos < len(s.text); {
		switch rest := s.text[s.pos:]; {
		case strings.HasPrefix(rest, "/*"):
			depth++
			s.pos += 2
		case strings.HasPrefix(rest, "*/"):
			s.pos += 2
			if depth--; depth == 0 {
				return tComment, ""
			}
		default:
			s.pos++
		}
	}
	return tIllegal, unclosedComment
}

// number takes a literal with all the letters that touch it. The parser reads it.
func (s *scanner) number() string {
	start := s.pos
	digits := func() { s.take(func(r rune) bool { return isDigit(r) || r == '_' }) }
	digits()
	if after := s.runeAt(s.pos + 1); s.runeAt(s.pos) == '.' && after != '.' && !IsNameStart(after) {
		s.pos++
		digits()
	}
	if r := s.runeAt(s.pos); r == 'e' || r == 'E' {
		end := s.pos + 1
		if sign := s.runeAt(end); sign == '+' || plainSign(sign) == '-' {
			end += utf8.RuneLen(sign)
		}
		if isDigit(s.runeAt(end)) {
			s.pos = end
		}
	}
	s.take(IsNamePart)
	return strings.Map(plainSign, s.text[start:s.pos])
}

func (s *scanner) stringLiteral() (kind, string) {
	opener, size := utf8.DecodeRuneInString(s.text[s.pos:])
	s.pos += size
	start := s.pos
	closes := isDoubleQuote
	if opener == '"' {
		// Curly quotes are text here, unless nothing else closes the string.
		closes = func(r rune) bool { return r == '"' }
		if value, ok := s.stringBody(closes); ok {
			return tString, value
		}
		s.pos, closes = start, isDoubleQuote
	}
	if value, ok := s.stringBody(closes); ok {
		return tString, value
	}
	return tIllegal, "this string is not closed on its line"
}

func (s *scanner) stringBody(closes func(rune) bool) (string, bool) {
	var value strings.Builder
	for s.pos < len(s.text) && s.text[s.pos] != '\n' {
		r, size := utf8.DecodeRuneInString(s.text[s.pos:])
		s.pos += size
		if closes(r) {
			return value.String(), true
		}
		if r == '\\' {
			r = s.escape()
		}
		value.WriteRune(r)
	}
	return "", false
}

// escape reads what follows a backslash. One that starts no escape stands for
// itself, as in a Windows path or a formula.
func (s *scanner) escape() rune {
	if i := strings.IndexRune(`nt\"'`, s.runeAt(s.pos)); i >= 0 {
		s.pos++
		return rune("\n\t\\\"'"[i])
	}
	rest := s.text[s.pos:min(len(s.text), s.pos+len("u{10ffff}"))]
	if hex, _, ok := strings.Cut(rest, "}"); ok && strings.HasPrefix(hex, "u{") {
		if code, err := strconv.ParseUint(hex[2:], 16, 31); err == nil {
			s.pos += len(hex) + 1
			return rune(code)
		}
	}
	return '\\'
}

// plainSign gives the ASCII sign for one pasted from a slide.
func plainSign(r rune) rune {
	switch r {
	case '−', '–', '‐', '‑':
		return '-'
	case '×', '∗':
		return '*'
	case '÷', '∕':
		return '/'
	}
	return r
}

func (s *scanner) sign() string {
	const singles = "+-*/%=<>!&|.,;:()[]{}#?@"
	first, size := utf8.DecodeRuneInString(s.text[s.pos:])
	second, secondSize := utf8.DecodeRuneInString(s.text[s.pos+size:])
	took := func(bytes int, sign string) string {
		s.pos += bytes
		return sign
	}
	switch first {
	case '≤', '⩽':
		return took(size, "<=")
	case '≥', '⩾':
		return took(size, ">=")
	case '≠':
		return took(size, "!=")
	case '→', '⟶':
		return took(size, "->")
	case '^':
		return took(size, "**")
	}
	for _, triple := range [...]string{"..=", "<<=", ">>="} {
		if strings.HasPrefix(s.text[s.pos:], triple) {
			return took(3, triple)
		}
	}
	first, second = plainSign(first), plainSign(second)
	for _, pair := range [...]string{"**", "->", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "..", "::", "=>", "<<", ">>", "&=", "|="} {
		if rune(pair[0]) == first && rune(pair[1]) == second {
			return took(size+secondSize, pair)
		}
	}
	if i := strings.IndexRune(singles, first); i >= 0 {
		return took(size, singles[i:i+1])
	}
	return ""
}
