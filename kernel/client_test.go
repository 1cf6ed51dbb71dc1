package kernel

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/session"
)

const (
	testKey = "secret"
	// patience only turns a hang into a failure.
	patience = time.Minute
)

// A puppet stands in for the session, and does what each line of a cell says.
type puppet struct{}

func (puppet) Eval(ctx context.Context, input session.Input, emit func(session.Output)) error {
	kinds := map[string]session.Kind{
		"print": session.Print, "value": session.Result, "show": session.Display, "warn": session.Warning, "progress": session.Progress,
	}
	for line := range strings.SplitSeq(input.Text, "\n") {
		switch verb, text, _ := strings.Cut(line, " "); verb {
		case "fail":
			emit(session.Output{Kind: session.Error, Text: input.Name + ": " + text + "\n  ^"})
			return errors.New(text)
		case "wait":
			<-ctx.Done()
			return ctx.Err()
		case "flood":
			for range 400 {
				emit(session.Output{Kind: session.Display, Text: strings.Repeat("x", 64<<10)})
			}
		case "panic":
			panic(text)
		case "quit":
			return session.ErrQuit
		default:
			emit(session.Output{Kind: kinds[verb], Text: text})
		}
	}
	return nil
}

func (puppet) Complete(text string, cursor int) session.Completion {
	start := strings.LastIndex(text[:cursor], " ") + 1
	return session.Completion{Start: start, End: cursor, Candidates: []session.Candidate{{Text: text[start:cursor] + "!", Kind: "function"}}}
}

func (puppet) Inspect(text string, cursor int) (session.Output, bool) {
	return session.Output{Text: text[cursor:], HTML: "<b>"}, cursor < len(text)
}

func (puppet) Close() {}

type testKernel struct {
	*kernel
	interrupts chan os.Signal
	ended      chan struct{}
}

// start runs a kernel on free ports of loopback.
func start(t testing.TB, s evaluator) *testKernel {
	return startAt(t, s, connection{IP: "127.0.0.1", Key: testKey})
}

func startAt(t testing.TB, s evaluator, c connection) *testKernel {
	t.Helper()
	k, err := listen(t.Context(), c, s, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	running := &testKernel{k, make(chan os.Signal), make(chan struct{})}
	go func() {
		defer close(running.ended)
		k.serve(running.interrupts)
	}()
	t.Cleanup(func() { <-running.ended })
	return running
}

func dial(t testing.TB, s *socket) net.Conn {
	t.Helper()
	address := s.listener.Addr()
	conn, err := net.Dial(address.Network(), address.String())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

func shake(t testing.TB, s *socket, kind zmq4.SocketType) *zmq4.Conn {
	t.Helper()
	wire, err := zmq4.Open(dial(t, s), null.Security(), kind, nil, false, nil)
	must(t, err)
	return wire
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// A client shares no code with the kernel's codec.
type client struct {
	t                     testing.TB
	key                   string
	shell, control, iopub *zmq4.Conn
}

type object = map[string]any

type message struct {
	kind, parent string
	content      object
}

func (k *testKernel) connect(t testing.TB) *client {
	c := &client{t: t, key: string(k.codec.key), shell: shake(t, k.shell, zmq4.Dealer), control: shake(t, k.control, zmq4.Dealer)}
	c.subscribe(k)
	return c
}

func (c *client) subscribe(k *testKernel) {
	c.iopub = shake(c.t, k.iopub, zmq4.Sub)
	must(c.t, c.iopub.SendMsg(zmq4.NewMsg([]byte{1})))
	equal(c.t, c.receive(c.iopub).kind, "iopub_welcome")
}

func signature(key string, parts [][]byte) []byte {
	if key == "" {
		return nil
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(slices.Concat(parts...))
	return []byte(hex.EncodeToString(mac.Sum(nil)))
}

func compose(key, kind string, content []byte) (id string, frames [][]byte) {
	id = rand.Text()
	parts := [][]byte{fmt.Appendf(nil, `{"msg_id":%q,"msg_type":%q,"version":"5.2"}`, id, kind), []byte("{}"), []byte("{}"), content}
	return id, append([][]byte{[]byte("<IDS|MSG>"), signature(key, parts)}, parts...)
}

func (c *client) send(wire *zmq4.Conn, kind string, content object) string {
	text, err := json.Marshal(content)
	must(c.t, err)
	id, frames := compose(c.key, kind, text)
	must(c.t, wire.SendMsg(zmq4.NewMsgFrom(frames...)))
	return id
}

func (c *client) receive(wire *zmq4.Conn) message {
	c.t.Helper()
	msg, err := wire.RecvMsg()
	must(c.t, err)
	parts := msg.Frames[len(msg.Frames)-4:]
	equal(c.t, string(msg.Frames[len(msg.Frames)-5]), string(signature(c.key, parts)))
	var header, parent, content object
	must(c.t, errors.Join(json.Unmarshal(parts[0], &header), json.Unmarshal(parts[1], &parent), json.Unmarshal(parts[3], &content)))
	if _, err := time.Parse("2006-01-02T15:04:05.000000Z", header["date"].(string)); err != nil || parent == nil || content == nil {
		c.t.Fatalf("malformed: %q", parts)
	}
	id, _ := parent["msg_id"].(string)
	return message{header["msg_type"].(string), id, content}
}

func (c *client) reply(wire *zmq4.Conn, id string) object {
	c.t.Helper()
	m := c.receive(wire)
	equal(c.t, m.parent, id)
	return m.content
}

func (c *client) ask(kind string, content object) object {
	c.t.Helper()
	id := c.send(c.shell, kind, content)
	c.outputs(id)
	return c.reply(c.shell, id)
}

// await reads IOPub up to a message of this kind for a request.
func (c *client) await(id, kind string) message {
	c.t.Helper()
	for {
		if m := c.receive(c.iopub); m.parent == id && m.kind == kind {
			return m
		}
	}
}

// outputs is what a request publishes until the kernel is idle, a line each. Runs of one stream are joined.
func (c *client) outputs(id string) []string {
	c.t.Helper()
	lines := []string{}
	for {
		m := c.receive(c.iopub)
		line := m.kind
		switch {
		case m.parent != id || m.content["execution_state"] == "busy":
			continue
		case m.kind == "status":
			return lines
		case m.kind == "stream":
			line = m.content["name"].(string) + " "
			if last := len(lines) - 1; last >= 0 && strings.HasPrefix(lines[last], line) {
				lines, line = lines[:last], lines[last]
			}
			line += m.content["text"].(string)
		case m.kind == "error":
			line += fmt.Sprint(" ", m.content["ename"], " ", m.content["traceback"])
		case m.content["data"] != nil:
			line += fmt.Sprint(" ", m.content["data"].(object)["text/plain"])
		}
		lines = append(lines, line)
	}
}

func (c *client) submit(code string) string {
	return c.send(c.shell, "execute_request", object{"code": code})
}

// run executes a cell, and gives its reply and what it showed.
func (c *client) run(code string) (object, []string) {
	c.t.Helper()
	id := c.submit(code)
	outputs := c.outputs(id)
	equal(c.t, outputs[0], "execute_input")
	return c.reply(c.shell, id), outputs[1:]
}

// checkAlive also checks how many cells have run, this one included.
func (c *client) checkAlive(count float64) {
	c.t.Helper()
	reply, outputs := c.run("value 1")
	equal(c.t, outputs, []string{"execute_result 1"})
	equal(c.t, reply["execution_count"], any(count))
}
