package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// A savedEntry is the source of one definition.
type savedEntry struct {
	lang.Definition
	text    string
	uses    []string
	omitted string // why it cannot be restored
	placed  bool
}

// workspaceSource is source that makes the workspace again. It is tried out, and
// put right until it loads from top to bottom.
func (c *call) workspaceSource() (body string, notes []*ir.Error, err error) {
	entries, err := c.savedEntries()
	if err != nil {
		return "", nil, err
	}
	entries = inOrderOfUse(entries)
	for range len(entries) + 2 { // each round but the first and the last leaves something out
		omitDependants(entries)
		if body, notes, err = savedText(entries); err != nil {
			return "", nil, err
		}
		steps, err := c.Rehearse(&ir.Source{Name: "the saved workspace", Text: body})
		if err != nil {
			return "", nil, err
		}
		mended, changed := asRehearsed(entries, steps)
		if !changed {
			return body, notes, nil
		}
		entries = mended
	}
	return "", nil, errors.New("the saved workspace would not load")
}

// asRehearsed puts the entries in the order that worked, and marks those that did not.
func asRehearsed(entries []*savedEntry, steps []Step) (mended []*savedEntry, changed bool) {
	isOmitted := func(entry *savedEntry) bool { return entry.omitted != "" }
	written := slices.DeleteFunc(slices.Clone(entries), isOmitted)
	for i, step := range steps {
		entry := written[step.Entry]
		switch {
		case step.StandIn != "":
			entry = &savedEntry{text: step.StandIn + "  // for now, since what it calls needs it"}
		case step.Failure != nil:
			entry.omitted = step.Failure.Message
		}
		mended, changed = append(mended, entry), changed || step != Step{Entry: i}
	}
	for _, entry := range entries {
		if isOmitted(entry) && !slices.Contains(mended, entry) {
			mended = append(mended, entry)
		}
	}
	return mended, changed
}

// inOrderOfUse puts every definition after those it uses, since an entry is checked
// when it is entered, and the rules last, since defining a function drops its rules.
func inOrderOfUse(entries []*savedEntry) []*savedEntry {
	byName := map[string]*savedEntry{}
	for _, entry := range entries {
		byName[entry.Name] = entry
	}
	var definitions, rules []*savedEntry
	var place func(*savedEntry)
	place = func(entry *savedEntry) {
		if entry == nil || entry.placed {
			return
		}
		entry.placed = true
		for _, name := range entry.uses {
			place(byName[name])
		}
		if entry.RuleFor == "" {
			definitions = append(definitions, entry)
		}
	}
	for _, entry := range entries {
		if place(entry); entry.RuleFor != "" {
			rules = append(rules, entry)
		}
	}
	return append(definitions, rules...)
}

// savedText keeps what is left out as a comment, with a note.
func savedText(entries []*savedEntry) (body string, notes []*ir.Error, err error) {
	var text strings.Builder
	for _, entry := range entries {
		source := entry.text
		if entry.omitted != "" {
			note := fmt.Sprintf("%s is left out: %s", entry.Name, entry.omitted)
			notes, source = append(notes, &ir.Error{Message: note}), prefixLines("// ", strings.TrimSpace(note+"\n"+source))
		}
		text.WriteString("\n" + source + "\n")
	}
	if len(withHeader(""))+text.Len() > syntax.MaxInputBytes {
		return "", nil, tooLargeToSave(slices.MaxFunc(entries, func(a, b *savedEntry) int { return len(a.text) - len(b.text) }).Name)
	}
	return text.String(), notes, nil
}

func tooLargeToSave(name string) *ir.Error {
	return &ir.Error{
		Message: fmt.Sprintf("the workspace is larger than the %d MiB that :load can read, so nothing was saved", syntax.MaxInputBytes>>20),
		Help:    fmt.Sprintf("make %s smaller first, with `let %[1]s = ();` say", name),
	}
}

func (c *call) savedEntries() ([]*savedEntry, error) {
	var entries []*savedEntry
	definitions := c.workspace.Definitions()
	taken := map[string]bool{}
	for _, d := range definitions {
		taken[d.Name] = true
	}
	for _, d := range definitions {
		entry := &savedEntry{Definition: d}
		entries = append(entries, entry)
		var err error
		if entry.text, entry.omitted, err = c.sourceOf(d); err != nil {
			return nil, err
		}
		if d.Broken != nil {
			entry.omitted = d.Broken.Message
		}
		if len(entry.text) > syntax.MaxInputBytes {
			return nil, tooLargeToSave(d.Name)
		}
		if entry.text == "" {
			continue
		}
		stmt, err := c.parseEntry(entry.text)
		if err != nil {
			return nil, err
		}
		entry.uses = syntax.FreeNames(stmt)
		if d.Shadowed { // a rule in force, whose name now means something else
			for taken[entry.Name] {
				entry.Name += "_rule"
			}
			taken[entry.Name] = true
			entry.text = replaced(entry.text, stmt.(*syntax.Func).Name.Span(), entry.Name)
		}
	}
	return entries, nil
}

// parseEntry parses source that we wrote, so a syntax error in it is our bug.
func (c *call) parseEntry(text string) (syntax.Stmt, error) {
	input, err := syntax.Parse(c.ctx, &ir.Source{Text: text})
	if err != nil {
		return nil, cmp.Or(c.ctx.Err(), fmt.Errorf("a definition's source does not parse: %s", reason(err)))
	}
	return input.Entries[0], nil
}

func replaced(text string, part ir.Span, with string) string {
	return text[:part.Start] + with + text[part.End:]
}

// functionSource is the text of a function, with its rule attributes as they hold
// now. Entering one that has been dropped or outdone would bring it back.
func (c *call) functionSource(d lang.Definition) (string, error) {
	text := d.Span.Text()
	stmt, err := c.parseEntry(text)
	if err != nil {
		return "", err
	}
	fn, isSource := stmt.(*syntax.Func)
	if !isSource { // an :import
		return text, nil
	}
	for _, attr := range slices.Backward(fn.Attrs) {
		target, isRule := attr.Arg.(*syntax.Name)
		isThis := func(r lang.Rule) bool { return r.Span == d.Span && r.Attribute == attr.Name }
		switch {
		case !isRule || slices.ContainsFunc(c.workspace.Rules(target.Name), isThis):
		case d.RuleFor == target.Name && slices.Contains(lang.Builtins(), target.Name): // the user has since taken the name
			text = replaced(text, target.Span(), "f64::"+target.Name)
		default:
			text = strings.TrimSpace(replaced(text, attr.Span(), ""))
		}
	}
	return text, nil
}

// sourceOf is an entry that makes d again, or the reason why there is none.
func (c *call) sourceOf(d lang.Definition) (text, whyNot string, err error) {
	switch d.Kind {
	case lang.StructKind:
		text = d.Span.Text()
	case lang.FunctionKind:
		if d.Method != "" {
			return d.Source, "", nil
		}
		text, err = c.functionSource(d)
	case lang.GlobalKind:
		var refusal error
		text, refusal = c.workspace.Restore(d.Name, func(shape *ir.Shape, globals []*ir.Global) (literal string) {
			const leastBytes = len("1, ")
			if value := c.value(shape, globals); value.Exceeds(syntax.MaxInputBytes / leastBytes) {
				err = tooLargeToSave(d.Name)
			} else if err == nil {
				literal, err = value.Literal(c.ctx)
			}
			return literal
		})
		if refusal != nil {
			return "", reason(refusal), err
		}
	}
	if d.Doc != "" {
		text = prefixLines("/// ", d.Doc) + "\n" + text
	}
	return text, "", err
}

// omitDependants leaves out all that uses what is left out, or loading would stop there.
func omitDependants(entries []*savedEntry) {
	users := map[string][]*savedEntry{}
	var queue []*savedEntry
	for _, entry := range entries {
		for _, name := range entry.uses {
			users[name] = append(users[name], entry)
		}
		if entry.omitted != "" {
			queue = append(queue, entry)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0].Name] {
			if user.omitted == "" {
				user.omitted = "it uses " + queue[0].Name
				queue = append(queue, user)
			}
		}
	}
}

func prefixLines(prefix, text string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(prefix+line, " ")
	}
	return strings.Join(lines, "\n")
}
