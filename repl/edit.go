package repl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
)

// edit is session.Options.Edit. An interrupt does not kill the editor, which
// may hold unsaved work, and gets the terminal's Ctrl-C itself.
func (r *repl) edit(_ context.Context, path string) error { return r.runEditor(path, r.In) }

// editApart is edit for piped input, which the editor must not read.
func (r *repl) editApart(_ context.Context, path string) error { return r.runEditor(path, nil) }

func chosenEditor() string { return cmp.Or(os.Getenv("EDITOR"), os.Getenv("VISUAL")) }

func (r *repl) runEditor(path string, input io.Reader) error {
	editor := cmp.Or(chosenEditor(), defaultEditor())
	command := editorCommand(editor, path)
	command.Stdin, command.Stdout, command.Stderr = input, r.Out, r.Err
	if err := command.Run(); err != nil {
		return fmt.Errorf("the editor `%s` failed (%w); set EDITOR to choose another", editor, err)
	}
	return nil
}
