package repl

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// enableEscapes asks the console to act on escape sequences. An old one refuses.
func enableEscapes(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// watchSignals has nothing to watch: a new size is noticed at the next key.
func watchSignals(func(), func(int)) (stop func()) { return func() {} }

// suspend does nothing, as Windows has no job control.
func suspend() {}

func defaultEditor() string { return "notepad" }

// editorCommand goes through cmd, as %EDITOR% may hold arguments and quotes.
func editorCommand(editor, path string) *exec.Cmd {
	command := exec.Command("cmd")
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /s /c "` + editor + ` "` + path + `""`}
	return command
}
