// Package session is adrepl's evaluator. A front end gives it text and a
// context, and gets a stream of outputs:
//
//	s := session.New(session.Options{})
//	defer s.Close()
//	err := s.Eval(ctx, session.Input{Text: "grad(|x| x * x)(3.0)"}, func(out session.Output) {
//		fmt.Println(out.Text) // 6.0
//	})
//
// Definitions last from one input to the next. Each entry of an input is a
// transaction: one that fails or is interrupted changes nothing.
//
// All offsets into text count bytes.
package session

import (
	"cmp"
	"context"
	"io/fs"

	"github.com/adrepl/adrepl/internal/command"
)

// A Frontend is the kind of place where outputs are shown.
type Frontend int

// The front ends.
const (
	// Script runs files: values print whole on one line, and main is called.
	Script Frontend = iota
	// Pipe is the prompt without a terminal: like Script, but main is not called.
	Pipe
	// Terminal shortens long values, aligns matrices, gives hints and shows progress.
	Terminal
	// Notebook is like Terminal, and its outputs have HTML, SVG and LaTeX too.
	Notebook
)

// Options say what a front end can do. The zero value suits a script.
type Options struct {
	Frontend Frontend
	// Progress asks for Progress outputs, which a Terminal and a Notebook always get.
	Progress bool
	// Color and ErrorColor say whether the setting "color auto" means colour: the
	// first for results and displays, the second for errors, warnings and progress.
	Color, ErrorColor bool
	// Width gives the columns available now. Nil, or a result of 0, means 100.
	Width func() int

	// Edit lets the user change a file, and returns when they are done. If it is
	// nil, :edit is refused.
	Edit func(ctx context.Context, path string) error
	// ReadKey waits for a key, for :step and :tour. It gives the character typed,
	// or "enter", "escape", "backspace", "left", "right", "up", "down", "home" or
	// "end". Ctrl-C and Ctrl-D give an error. If it is nil, nothing waits.
	ReadKey func(ctx context.Context) (string, error)

	// Files holds what the session reads and writes. Nil means the computer's own files.
	Files FileSystem
	// Args are what args() gives a program.
	Args []string
}

// A FileSystem keeps files for a session. The names that it is given are valid
// for [fs.FS]: the working directory is its root, and no path leads out of it.
type FileSystem interface {
	fs.FS
	// WriteFile replaces or makes a file, whole or not at all.
	WriteFile(name string, data []byte) error
}

// An Input is a file, a cell or what was typed at one prompt.
type Input struct {
	// Name stands before the line number in errors. It defaults to "input".
	Name string
	// Text may be in any encoding and have any line ends that the language accepts.
	Text string
	// Path is the file that Text came from, if any. Files that it reads are
	// looked for in the working directory, and then beside it.
	Path string
	// LinesBefore is added to line numbers, when Text is a part of a longer stream.
	LinesBefore int
	// Aside leaves _ as it was.
	Aside bool
}

// A Kind says what an Output is.
type Kind int

// The kinds of output. Result, Print and Display belong on standard output.
const (
	Result  Kind = iota // the value of an entry
	Print               // a line from print
	Display             // what a command or a plot shows
	Warning             // also notes and hints
	Error
	// Progress is one line that replaces the previous Progress. One with no text
	// erases it, and comes before any other output and before Eval returns.
	Progress
	// Frame is a screen of :step, which replaces the Frame just before it. It
	// comes only if Options.ReadKey is set.
	Frame
)

// An Output is one thing to show, in each form that it has. Text is always
// there. No form ends in a line break.
type Output struct {
	Kind Kind
	Text string
	ANSI string // if colour is on, and the output has any

	HTML, SVG, LaTeX string // only for a Notebook

	Problem *Problem // only for a Warning or an Error
	// Entry is the entry of the input that made the output. It is zero for what comes before the first.
	Entry Range
}

// String is the output as a terminal shows it: ANSI if there is any, else Text.
func (o Output) String() string { return cmp.Or(o.ANSI, o.Text) }

// ErrQuit is what Eval returns for :quit.
var ErrQuit = command.ErrQuit

// A Completion offers Candidates to replace the bytes Start..End of the text.
type Completion struct {
	Start, End int
	Candidates []Candidate
}

// A Candidate is one way to complete a word.
type Candidate struct {
	Text string
	// Kind is "function", "variable", "struct", "field", "keyword", "command",
	// "setting", "value", "path" or "symbol".
	Kind string
	// Detail is a signature or a summary on one line, or empty.
	Detail string
}

// A Token is the bytes Start..End of a text, which take one colour.
type Token struct {
	Start, End int
	Class      Class
}

// A Class is what a Token is, for syntax colour.
type Class int

// The classes.
const (
	Keyword Class = iota
	TypeName
	Number
	String
	Comment
	Attribute
	Command
	Builtin
)

// A Setting is a flag of the command line, and a name for :set.
type Setting struct {
	Name    string
	Values  []string // the first is the default; digits and max-memory take others too
	Summary string
}
