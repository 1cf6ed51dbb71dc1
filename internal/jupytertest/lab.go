//go:build tools

package jupytertest

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

//go:embed lab.js
var script string

// A Lab is a JupyterLab on loopback, open in a browser. It shows one notebook at a time.
type Lab struct {
	*Jupyter
	// Tab is for chromedp's actions.
	Tab context.Context
	// Width is the window's, in CSS pixels. It takes effect at the next Open.
	Width int64
	// Height, if it is not 0, is the window's. Otherwise that is as tall as the notebook.
	Height int64

	stopServer, stopBrowser func()
}

// StartLab starts the server and the browser. Close stops them.
func (j *Jupyter) StartLab(ctx context.Context) (*Lab, error) {
	l := &Lab{Jupyter: j, Width: 1200, stopServer: func() {}, stopBrowser: func() {}}
	if err := l.start(ctx); err != nil {
		l.Close()
		log, _ := os.ReadFile(l.logPath()) // it only adds to the message
		return nil, fmt.Errorf("starting JupyterLab: %w\n%s", err, log)
	}
	return l, nil
}

// Close stops the browser, the server and its kernels.
func (l *Lab) Close() {
	l.stopBrowser()
	l.stopServer()
}

func (l *Lab) logPath() string { return filepath.Join(l.Folder, ".lab.log") }

func (l *Lab) start(ctx context.Context) error {
	if err := l.writeSettings(); err != nil {
		return err
	}
	address, err := freeAddress()
	if err != nil {
		return err
	}
	log, err := os.Create(l.logPath())
	if err != nil {
		return err
	}
	token := rand.Text()
	serving, stop := context.WithCancel(ctx)
	server := l.Command(serving, "jupyter", "lab", "--no-browser", "--allow-root", "--expose-app-in-browser",
		"--ip=127.0.0.1", fmt.Sprint("--port=", address.Port), "--ServerApp.port_retries=0",
		"--LabApp.extension_manager=readonly", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
		"--ServerApp.jpserver_extensions=jupyter_lsp=False")
	server.Env = append(server.Env, "JUPYTER_TOKEN="+token)
	server.Stdout, server.Stderr, server.WaitDelay = log, log, 10*time.Second
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		ended <- errors.Join(errors.New("the server has ended"), server.Run(), log.Close())
	}()
	l.stopServer = func() { stop(); <-ended }

	tab, stopBrowser, err := StartBrowser(ctx)
	if err != nil {
		return err
	}
	l.Tab, l.stopBrowser = tab, stopBrowser
	for !isListening(address) {
		select {
		case err := <-ended:
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
	err = chromedp.Do(tab,
		chromedp.Navigate(fmt.Sprintf("http://%s/lab?token=%s", address, token)),
		chromedp.WaitReady(chromedp.CSS("#main")),
		chromedp.Evaluate[chromedp.Void](script))
	if err != nil {
		return err
	}
	return l.do("ready")
}

// writeSettings turns off the offer of news, and has cells drawn even when out of view.
func (l *Lab) writeSettings() error {
	for name, settings := range map[string]string{
		"apputils-extension/notification": `{"fetchNews": "false", "checkForUpdates": false}`,
		"notebook-extension/tracker":      `{"windowingMode": "none", "scrollPastEnd": false}`,
		"docmanager-extension/plugin":     `{"autosave": false}`,
	} {
		path := filepath.Join(l.Folder, ".config", "lab", "user-settings", "@jupyterlab", name+".jupyterlab-settings")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(settings), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func isListening(address *net.TCPAddr) bool {
	conn, err := net.DialTCP("tcp", nil, address)
	return err == nil && conn.Close() == nil
}

// Call calls a function of lab.js, and waits for its result.
func Call[T any](l *Lab, function string, args ...any) (T, error) {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = string(toJSON(arg))
	}
	call := fmt.Sprintf("harness.%s(%s)", function, strings.Join(texts, ", "))
	result, err := chromedp.Run(l.Tab, chromedp.Evaluate[T](call, chromedp.EvalAwaitPromise))
	if err != nil {
		err = fmt.Errorf("%.200s: %w", call, err)
	}
	return result, err
}

func (l *Lab) do(function string, args ...any) error {
	_, err := Call[chromedp.Void](l, function, args...)
	return err
}

// Open shows a notebook in the Jupyter's folder, in place of the last. It is untrusted until it is run.
func (l *Lab) Open(name string) error {
	if err := l.do("open", name); err != nil {
		return err
	}
	return l.fit()
}

// Run opens a new notebook of these cells, and runs each, whether or not the one before failed.
func (l *Lab) Run(name string, cells ...string) error {
	if err := l.WriteNotebook(name, cells...); err != nil {
		return err
	}
	if err := l.Open(name); err != nil {
		return err
	}
	return l.RunCells()
}

// RunCells runs each cell of the open notebook.
func (l *Lab) RunCells() error {
	if err := l.do("runCells"); err != nil {
		return err
	}
	return l.fit()
}

// Distrust opens a copy of the notebook and its outputs, as if it had been run by someone else.
func (l *Lab) Distrust() error {
	notebook, err := Call[string](l, "contents")
	if err != nil {
		return err
	}
	name := "untrusted-" + rand.Text()[:6] + ".ipynb"
	if err := os.WriteFile(filepath.Join(l.Folder, name), []byte(notebook), 0o644); err != nil {
		return err
	}
	return l.Open(name)
}

// SetDark chooses the dark theme or the light one.
func (l *Lab) SetDark(dark bool) error { return l.do("setDark", dark) }

// PointAt moves the mouse to the innermost visible element of a cell's output that holds text.
func (l *Lab) PointAt(cell int, text string) error {
	at, err := Call[[2]float64](l, "centreOf", cell, text)
	if err != nil {
		return err
	}
	return chromedp.Do(l.Tab, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))
}

// Click clicks on what PointAt would point at.
func (l *Lab) Click(cell int, text string) error {
	at, err := Call[[2]float64](l, "centreOf", cell, text)
	if err != nil {
		return err
	}
	return chromedp.Do(l.Tab, chromedp.MouseClickXY(at[0], at[1]))
}

// Resize gives the window another width.
func (l *Lab) Resize(width int64) error {
	l.Width = width
	return l.fit()
}

// fit gives the window its size.
func (l *Lab) fit() error {
	const tallest = 16000
	if l.Height > 0 {
		return errors.Join(chromedp.Do(l.Tab, chromedp.EmulateViewport(l.Width, l.Height)), l.do("settle"))
	}
	if err := chromedp.Do(l.Tab, chromedp.EmulateViewport(l.Width, 300)); err != nil {
		return err
	}
	height, err := Call[float64](l, "heightNeeded")
	if err != nil {
		return err
	}
	if err := chromedp.Do(l.Tab, chromedp.EmulateViewport(l.Width, min(int64(height), tallest))); err != nil {
		return err
	}
	return l.do("settle")
}

// Screenshot is a PNG of the whole notebook, with scale pixels to each of CSS.
func (l *Lab) Screenshot(scale float64) ([]byte, error) {
	if err := l.do("settle"); err != nil {
		return nil, err
	}
	return chromedp.Run(l.Tab, chromedp.ScreenshotScale(chromedp.CSS(".jp-NotebookPanel"), scale))
}

// ScreenshotOf is a PNG of one cell, which it scrolls to.
func (l *Lab) ScreenshotOf(cell int) ([]byte, error) {
	if err := l.do("reveal", cell); err != nil {
		return nil, err
	}
	return chromedp.Run(l.Tab, chromedp.ScreenshotScale(chromedp.CSS(fmt.Sprintf(`.jp-Cell[data-windowed-list-index="%d"]`, cell)), 1))
}
