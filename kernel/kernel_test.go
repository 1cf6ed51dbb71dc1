package kernel

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"github.com/adrepl/adrepl/session"
)

func TestARealSession(t *testing.T) {
	c := start(t, session.New(session.Options{Frontend: session.Notebook})).connect(t)
	_, outputs := c.run("fn cube(x: f64) -> f64 { print(x); x * x * x }\ngrad(cube)(2.0)")
	equal(t, outputs, []string{"stdout 2.0\n", "execute_result 12.0"})
	if page := c.await(c.submit("%tape cube"), "display_data").content["data"].(object)["text/html"]; !strings.Contains(fmt.Sprint(page), "tape") {
		t.Errorf("the tape is shown as %v", page)
	}
	c.receive(c.shell)
	equal(t, c.ask("complete_request", object{"code": "grad(cub", "cursor_pos": 8})["matches"], any([]any{"cube"}))
	equal(t, c.ask("is_complete_request", object{"code": "fn f() {"}), object{"status": "incomplete", "indent": "    "})
	equal(t, c.ask("is_complete_request", object{"code": "1"}), object{"status": "complete"})
	equal(t, c.ask("is_complete_request", object{"code": "1 + )"}), object{"status": "invalid"})
}

func TestOutputsComeInOrder(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	reply, outputs := c.run("print a\nprint b\nwarn w\nvalue 1\nshow d\nprint c")
	equal(t, outputs, []string{"stdout a\nb\n", "stderr w\n", "execute_result 1", "display_data d", "stdout c\n"})
	equal(t, reply, object{"status": "ok", "execution_count": 1.0, "payload": []any{}, "user_expressions": object{}})

	reply, outputs = c.run("print a\nfail no")
	equal(t, outputs, []string{"stdout a\n", "error Error [In[2]: no   ^]"})
	equal(t, reply, object{"status": "error", "execution_count": 2.0, "ename": "Error", "evalue": "no", "traceback": []any{"In[2]: no", "  ^"}})
}

func TestSilentAndUnstoredCells(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	id := c.send(c.shell, "execute_request", object{"code": "print a\nvalue 1", "silent": true, "user_expressions": object{"x": "value 2", "y": "fail no"}})
	equal(t, c.outputs(id), []string{})
	equal(t, c.reply(c.shell, id)["user_expressions"], any(object{
		"x": object{"status": "ok", "data": object{"text/plain": "2"}, "metadata": object{}},
		"y": object{"status": "error", "ename": "Error", "evalue": "no", "traceback": []any{": no", "  ^"}},
	}))
	id = c.send(c.shell, "execute_request", object{"code": "value 1", "store_history": false})
	equal(t, c.outputs(id), []string{"execute_input", "execute_result 1"})
	equal(t, c.reply(c.shell, id)["execution_count"], any(0.0))
	equal(t, c.ask("history_request", object{"hist_access_type": "tail", "n": 5})["history"], any([]any{}))
}

func TestAnErrorAbortsTheQueuedCells(t *testing.T) {
	for stop, want := range map[bool]string{true: "aborted", false: "ok"} {
		k := start(t, puppet{})
		c := k.connect(t)
		failing := c.send(c.shell, "execute_request", object{"code": "wait", "stop_on_error": stop})
		c.await(failing, "execute_input")
		queued, info := c.submit("value 1"), c.send(c.shell, "kernel_info_request", object{})
		eventually(t, func() bool { return len(k.queue) == 2 })
		k.interrupts <- os.Interrupt
		equal(t, c.reply(c.shell, failing)["status"], "error")
		later := c.submit("value 2")
		equal(t, c.reply(c.shell, queued)["status"], any(want))
		equal(t, c.reply(c.shell, info)["status"], "ok")
		equal(t, c.reply(c.shell, later)["status"], "ok")
	}
}

func TestARunningCellStreamsAndCanBeInterrupted(t *testing.T) {
	k := start(t, puppet{})
	c := k.connect(t)
	id := c.submit("print early\nwait")
	equal(t, c.await(id, "stream").content["text"], "early\n")

	heart := shake(t, k.heartbeat, zmq4.Req)
	must(t, heart.SendMsg(zmq4.NewMsgFrom(nil, []byte("ping"))))
	echo, err := heart.RecvMsg()
	must(t, err)
	equal(t, echo.Frames, [][]byte{{}, []byte("ping")})
	equal(t, c.reply(c.control, c.send(c.control, "kernel_info_request", object{}))["implementation"], "adrepl")

	equal(t, c.reply(c.control, c.send(c.control, "interrupt_request", object{})), object{"status": "ok"})
	equal(t, c.reply(c.shell, id)["ename"], "Interrupted")
	c.checkAlive(2)
}

func TestAnInterruptWhileIdleIsForgotten(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	c.checkAlive(1)
	c.reply(c.control, c.send(c.control, "interrupt_request", object{}))
	id := c.submit("print waiting\nwait")
	c.await(id, "stream")
	c.reply(c.control, c.send(c.control, "kernel_info_request", object{}))
	if m := c.receive(c.iopub); m.parent == id {
		t.Errorf("the cell ended by itself: %v", m)
	}
}

func TestShutdownEndsARunningCell(t *testing.T) {
	k := start(t, puppet{})
	c := k.connect(t)
	c.await(c.submit("wait"), "execute_input")
	id := c.send(c.control, "shutdown_request", object{"restart": true})
	<-k.ended
	equal(t, c.reply(c.control, id), object{"status": "ok", "restart": true})
	equal(t, c.outputs(id), []string{"shutdown_reply"})
}

func TestQuitAsksTheConsoleToLeave(t *testing.T) {
	reply, _ := start(t, puppet{}).connect(t).run("quit")
	equal(t, reply["payload"], any([]any{object{"source": "ask_exit", "keepkernel": false}}))
}

func TestProgressLeavesNothingBehind(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	_, outputs := c.run("progress 1%\nprogress 2%\nprogress\nvalue 1")
	equal(t, outputs, []string{"display_data 1%", "update_display_data 2%", "update_display_data ", "clear_output", "execute_result 1"})
	_, outputs = c.run("print a\nprogress 1%\nprogress\nvalue 1")
	equal(t, outputs, []string{"stdout a\n", "execute_result 1"}) // a console could not take it back
}

func TestAReplyFollowsAClientThatReconnects(t *testing.T) {
	k := start(t, puppet{})
	c := k.connect(t)
	open := func() *zmq4.Conn {
		wire, err := zmq4.Open(dial(t, k.shell), null.Security(), zmq4.Dealer, zmq4.SocketIdentity("ada"), false, nil)
		must(t, err)
		return wire
	}
	awaitAda := func(connections int) {
		isOther := func(p *peer) bool { return p.identity != "ada" }
		for len(slices.DeleteFunc(k.shell.clients(), isOther)) != connections {
			time.Sleep(time.Millisecond)
		}
	}
	first := open()
	_, frames := compose(testKey, "execute_request", []byte(`{"code": "wait"}`))
	must(t, first.SendMsg(zmq4.NewMsgFrom(frames...)))
	for c.receive(c.iopub).kind != "execute_input" {
	}
	must(t, first.Close())
	awaitAda(0)
	second := open()
	awaitAda(1)
	k.interrupt()
	equal(t, c.receive(second).kind, "execute_reply")
}

func TestEncryptionIsRefusedAndNotIgnored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kernel.json")
	const ports = `"shell_port": 1, "control_port": 2, "iopub_port": 3, "stdin_port": 4, "hb_port": 5`
	must(t, os.WriteFile(path, []byte(`{`+ports+`, "curve_publickey": "a", "curve_secretkey": "b"}`), 0o600))
	if _, err := readConnection(path); err == nil || !strings.Contains(err.Error(), "CurveZMQ") {
		t.Errorf("got %v", err)
	}
}

func TestCursorsCountCodePoints(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	reply := c.ask("complete_request", object{"code": "𝑥θ αβγ", "cursor_pos": 5})
	equal(t, []any{reply["matches"], reply["cursor_start"], reply["cursor_end"]}, []any{[]any{"αβ!"}, 3.0, 5.0})
	equal(t, c.ask("inspect_request", object{"code": "𝑥θy", "cursor_pos": 2}),
		object{"status": "ok", "found": true, "data": object{"text/plain": "y", "text/html": "<b>"}, "metadata": object{}})
	equal(t, c.ask("inspect_request", object{"code": "x", "cursor_pos": 99}), object{"status": "ok", "found": false, "data": object{}, "metadata": object{}})
}

func TestHistory(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	for _, code := range []string{"value a", "print [b]", "value a"} {
		c.run(code)
	}
	for want, request := range map[string]object{
		"[[1 2 print [b]] [1 3 value a]]": {"hist_access_type": "tail", "n": 2},
		"[[1 3 [value a a]]]":             {"hist_access_type": "tail", "n": 1, "output": true},
		"[[1 1 value a]]":                 {"hist_access_type": "range", "session": 1, "start": 1, "stop": 2},
		"[]":                              {"hist_access_type": "range", "session": -1},
		"[[1 1 value a] [1 3 value a]]":   {"hist_access_type": "search", "pattern": "val*"},
		"[[1 3 value a]]":                 {"hist_access_type": "search", "pattern": "val?e a", "unique": true},
		"[[1 2 print [b]]]":               {"hist_access_type": "search", "pattern": "*[b]"},
	} {
		equal(t, fmt.Sprint(c.ask("history_request", request)["history"]), want)
	}
}

func TestCommsAreDeclined(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	equal(t, c.ask("comm_info_request", object{}), object{"status": "ok", "comms": object{}})
	id := c.send(c.shell, "comm_open", object{"comm_id": "7", "target_name": "widgets", "data": object{"x": 1}})
	equal(t, c.await(id, "comm_close").content["comm_id"], "7")
}

func TestBadRequestsAreAnswered(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	equal(t, c.ask("execute_request", object{"code": 1})["status"], "error")
	equal(t, c.ask("debug_request", object{})["status"], "error")
	equal(t, c.ask("execute_request", object{"code": "panic oops"})["evalue"], "internal error, which is a bug in adrepl: oops")
	c.checkAlive(2)
}

func TestEachClientHearsAllOutputButOnlyItsOwnReplies(t *testing.T) {
	k := start(t, puppet{})
	a, b := k.connect(t), k.connect(t)
	id := a.submit("print hello")
	equal(t, a.outputs(id), []string{"execute_input", "stdout hello\n"})
	equal(t, b.outputs(id), []string{"execute_input", "stdout hello\n"})
	b.checkAlive(2)
	equal(t, a.reply(a.shell, id)["execution_count"], any(1.0))
}

func TestTheFirstRequestWaitsForASubscriber(t *testing.T) {
	k := start(t, puppet{})
	c := &client{t: t, key: testKey, shell: shake(t, k.shell, zmq4.Dealer)}
	id := c.submit("print hello")
	c.subscribe(k)
	equal(t, c.outputs(id), []string{"execute_input", "stdout hello\n"})
}

func TestIPCOverAStaleSocketWithNoKey(t *testing.T) {
	folder, err := os.MkdirTemp("", "ipc") // shorter than t.TempDir, as a socket's path must be
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(folder)) })
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(folder, "k-1")})
	must(t, err)
	stale.SetUnlinkOnClose(false)
	must(t, stale.Close())
	c := connection{Transport: "ipc", IP: filepath.Join(folder, "k"), ShellPort: 1, ControlPort: 2, IOPubPort: 3, StdinPort: 4, HeartbeatPort: 5}
	startAt(t, puppet{}, c).connect(t).checkAlive(1)
}

func TestBadConnectionFiles(t *testing.T) {
	const ports = `"shell_port":1,"control_port":2,"iopub_port":3,"stdin_port":4,"hb_port":5`
	for text, want := range map[string]string{
		"fn f() {}":                         "is not a Jupyter connection file",
		"{}":                                "must give shell_port",
		`{"transport":"udp",` + ports + "}": "only tcp and ipc",
		`{"key":"k","signature_scheme":"rot13",` + ports + "}": "only hmac-sha256",
	} {
		path := filepath.Join(t.TempDir(), "kernel.json")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if err := Run(t.Context(), Config{path, session.New, io.Discard}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
