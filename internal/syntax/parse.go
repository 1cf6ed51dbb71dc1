package syntax

import (
	"context"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/preempt"
	"github.com/adrepl/adrepl/ir"
)

// The limits on what is parsed. Later passes recurse over the tree, and rely on them.
const (
	MaxInputBytes = 16 << 20
	MaxNesting    = 1_000  // brackets, closures and prefix operators inside one another
	MaxDepth      = 50_000 // of the tree, to which each term of a sum and each `else if` adds one
)

// Parse parses a whole input. Its error is an *ir.Error, which leads to any others, or that of ctx.
func Parse(ctx context.Context, source *ir.Source) (*Input, error) {
	p := newParser(ctx, ir.Span{Source: source, End: len(source.Text)})
	p.recovers = true
	input := &Input{Source: source}
	if err := p.run(func() { input.Entries = p.entries() }); err != nil {
		return nil, err
	}
	input.Warnings = p.warnings
	return input, nil
}

// ParseHeads parses a library of functions, and leaves their bodies empty, for ParseEntry to
// read when one is needed. A body must end with its line, or at the next line that starts with }.
func ParseHeads(source *ir.Source) (entries []Stmt, err error) {
	p := newParser(context.Background(), ir.Span{Source: source, End: len(source.Text)})
	p.skipsBodies = true
	err = p.run(func() { entries = p.entries() })
	return entries, err
}

// ParseExpr parses part of a source, such as a command's argument, as one expression.
func ParseExpr(ctx context.Context, span ir.Span) (Expr, error) {
	p := newParser(ctx, span)
	var x Expr
	err := p.run(func() {
		x = p.expr()
		p.accept(";")
		if p.tok.kind != tEOF {
			p.expected("the end of the expression")
		}
		p.checkDepth(x, 0)
	})
	if err != nil {
		return nil, err
	}
	return x, nil
}

// ParseEntry parses part of a source as one entry.
func ParseEntry(ctx context.Context, span ir.Span) (Stmt, error) {
	p := newParser(ctx, span)
	var entries []Stmt
	if err := p.run(func() { entries = p.entries() }); err != nil {
		return nil, err
	} else if len(entries) != 1 {
		return nil, &ir.Error{Span: span, Message: fmt.Sprintf("expected one entry, but found %d", len(entries))}
	}
	return entries[0], nil
}

// A parser descends recursively, and leaves a faulty statement by a panic.
type parser struct {
	ctx     context.Context
	source  *ir.Source
	scanner scanner
	tok     token // the next token
	prev    token
	count   int // of tokens so far
	mode
	open        []token // the brackets not yet closed
	nesting     int
	entryStart  int
	warnings    []*ir.Error
	errors      []*ir.Error // those that it has gone on from
	recovers    bool
	skipsBodies bool
	names       map[string]bool // those bound so far, to judge `n // k`
	fn          *Func           // whose parameters are being parsed
	inImpl      bool            // so self needs no type
	unfinished  bool            // the fault is that the text ended
}

// A mode is the rules that hold outside brackets.
type mode struct {
	lineEnds bool // a line break may end the expression
	noStruct bool // a { starts a body, not a struct literal
}

type failure struct{ err error }

func newParser(ctx context.Context, span ir.Span) *parser {
	p := &parser{ctx: ctx, source: span.Source, names: map[string]bool{}}
	p.scanner = scanner{text: span.Source.Text[:span.End], pos: span.Start}
	p.tok = token{start: span.Start, end: span.Start}
	return p
}

func (p *parser) run(parse func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
		if last, isFault := err.(*ir.Error); isFault {
			err = Chain(append(p.errors, last))
		} else if err == nil && len(p.errors) > 0 {
			err = Chain(p.errors)
		}
	}()
	if len(p.scanner.text) > MaxInputBytes {
		p.fail(p.span(0, 0), fmt.Sprintf("this input is over the limit of %d MiB", MaxInputBytes>>20),
			"split it, or keep data in a file for read_csv")
	}
	p.advance()
	parse()
	return nil
}

// advance moves on by one token, and returns the one it passed.
func (p *parser) advance() token {
	if p.count%4096 == 0 && p.ctx.Err() != nil {
		panic(failure{p.ctx.Err()})
	}
	p.count++
	p.prev, p.tok = p.tok, p.scanner.next()
	return p.prev
}

// peek gives the token n places after the next one.
func (p *parser) peek(n int) token {
	ahead, t := p.scanner, p.tok
	for range n {
		t = ahead.next()
	}
	return t
}

func (p *parser) accept(text string) bool {
	if !p.tok.is(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) acceptWord(word string) bool {
	if !p.tok.isWord(word) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected("`" + text + "`")
	}
}

func (p *parser) span(start, end int) ir.Span {
	return ir.Span{Source: p.source, Start: start, End: end}
}
func (p *parser) spanOf(t token) ir.Span { return p.span(t.start, t.end) }

// from is the span from start to the last token passed.
func (p *parser) from(start int) ir.Span { return p.span(start, p.prev.end) }

// goesOn reports whether the next token may belong to an expression that could end here.
func (p *parser) goesOn() bool {
	if !p.lineEnds || !p.tok.startsLine {
		return true
	}
	if !p.tok.joins() {
		return false
	}
	// A sign that could start an entry must be indented further than this entry.
	least := 0
	if p.tok.isPrefix() || p.tok.is("%") {
		least = p.indentAt(p.entryStart)
	}
	return p.indentAt(p.tok.start) > least
}

// at reports whether the next token is text, and goes on with the expression.
func (p *parser) at(text string) bool { return p.tok.is(text) && p.goesOn() }

func (p *parser) indentAt(pos int) int {
	text := p.source.Text
	line := text[strings.LastIndexByte(text[:pos], '\n')+1:]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(indent) + 3*strings.Count(indent, "\t")
}

// spaceFollows tells the binary `a - b` from the prefix `-b`.
func (p *parser) spaceFollows() bool { return p.peek(1).start > p.tok.end }

func (p *parser) nest() {
	preempt.Descend()
	if p.nesting++; p.nesting > MaxNesting {
		p.recovers = false
		p.fail(p.spanOf(p.tok), fmt.Sprintf("this is nested more than %d deep", MaxNesting), "name some inner parts with `let`")
	}
}

func (p *parser) unnest() { p.nesting-- }

// enter passes an opening bracket. It returns the mode for leave to restore.
func (p *parser) enter(opener string) mode {
	p.nest()
	p.expect(opener)
	p.open = append(p.open, p.prev)
	outer := p.mode
	p.mode = mode{}
	return outer
}

func (p *parser) leave(outer mode) {
	p.expect(p.closer())
	p.open = p.open[:len(p.open)-1]
	p.mode = outer
	p.unnest()
}

// closer is the bracket that closes the innermost open one.
func (p *parser) closer() string { return closerOf(p.open[len(p.open)-1]) }

func closerOf(opener token) string {
	i := strings.Index("([{", opener.text)
	return ")]}"[i : i+1]
}

// list parses bracketed items with commas between, and reports whether it met a comma.
func (p *parser) list(opener string, item func()) (commas bool) {
	outer := p.enter(opener)
	for closer := p.closer(); !p.tok.is(closer); {
		item()
		if p.accept(",") {
			commas = true
		} else if !p.tok.is(closer) {
			p.expected("`,` or `" + closer + "`")
		}
	}
	p.leave(outer)
	return commas
}

func (p *parser) checkDepth(n Node, depth int) {
	if depth > MaxDepth {
		p.tooDeep(n.Span().Start)
	}
	Children(n, func(child Node) { p.checkDepth(child, depth+1) })
}

func (p *parser) tooDeep(pos int) {
	p.fail(p.span(pos, pos), fmt.Sprintf("this expression chains more than %d operations", MaxDepth),
		"split it with `let`, or use a loop over an array")
}

func (p *parser) entries() []Stmt {
	var entries []Stmt
	for {
		for p.accept(";") {
		}
		if p.tok.kind == tEOF {
			return entries
		}
		p.mode, p.entryStart = mode{lineEnds: true}, p.tok.start
		before := p.count
		var entry Stmt
		if p.recovering(func() { entry = p.entry() }, p.nextEntry); entry == nil {
			continue
		}
		if p.count-before > MaxDepth/4 {
			p.checkDepth(entry, 0)
		}
		entries = append(entries, entry)
	}
}

func (p *parser) entry() Stmt {
	if command := p.command(); command != nil {
		return command
	}
	if p.tok.joins() && (!p.tok.isPrefix() || p.tok.is("*") && p.spaceFollows()) {
		p.failUnlessHabit(p.spanOf(p.tok), fmt.Sprintf("`%s` has nothing on its left", p.spanOf(p.tok).Text()),
			"to continue the line above, indent this one or end that one with the operator; `_` is the last value")
	}
	s, closed := p.statement()
	if !p.semicolon(s) && !closed && !p.tok.startsLine && p.tok.kind != tEOF {
		p.expected("an operator, `;` or a new line")
	}
	return s
}
