//go:build unix

package repl

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

func enableEscapes(*os.File) bool { return true }

// watchSignals calls resized when the window changes, and exit when the process
// is told to end, so that the terminal is not left raw.
func watchSignals(resized func(), exit func(status int)) (stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTERM)
	go func() {
		for s := range signals {
			if s == syscall.SIGTERM {
				exit(128 + int(syscall.SIGTERM))
			}
			resized()
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// suspend stops the job until the shell continues it. With no shell to do so the
// signal is ignored, so the wait has an end.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-continued:
		case <-time.After(300 * time.Millisecond):
		}
	}
}

func defaultEditor() string {
	if _, err := exec.LookPath("nano"); err == nil {
		return "nano"
	}
	return "vi"
}

// editorCommand goes through the shell, as $EDITOR may hold arguments and quotes.
func editorCommand(editor, path string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", path)
}
