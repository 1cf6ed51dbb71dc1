package kernel

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}

func greeting() []byte {
	g := make([]byte, greetingBytes)
	g[0], g[9], g[10] = 0xff, 0x7f, 3
	copy(g[12:], "NULL")
	return g
}

func frame(flags byte, body string) []byte { return append([]byte{flags, byte(len(body))}, body...) }

func longHeader(flags byte, length uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{flags | longFlag}, length)
}

func handshake() []byte {
	return append(greeting(), frame(commandFlag, "\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER")...)
}

func TestUnsignedMessagesRunNothing(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	cell := []byte(`{"code":"value 0"}`)
	_, wrongKey := compose("other", "execute_request", cell)
	_, unsigned := compose("", "execute_request", cell)
	_, altered := compose(testKey, "execute_request", []byte("{}"))
	altered[5] = cell
	_, whole := compose(testKey, "execute_request", cell)
	for _, frames := range [][][]byte{wrongKey, unsigned, altered, whole[:5], whole[1:], {nil}} {
		must(t, c.shell.SendMsg(zmq4.NewMsgFrom(frames...)))
	}
	_, shutdown := compose("other", "shutdown_request", []byte("{}"))
	must(t, c.control.SendMsg(zmq4.NewMsgFrom(shutdown...)))
	c.reply(c.control, c.send(c.control, "kernel_info_request", object{}))
	c.checkAlive(1)
}

func TestAReplayRunsOnce(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	id, frames := compose(testKey, "execute_request", []byte(`{"code":"value 0"}`))
	must(t, c.shell.SendMsg(zmq4.NewMsgFrom(frames...)))
	must(t, c.shell.SendMsg(zmq4.NewMsgFrom(frames...)))
	c.reply(c.shell, id)
	c.checkAlive(2)
}

func TestBrokenFramesCostOnlyTheirConnection(t *testing.T) {
	k := start(t, puppet{})
	c := k.connect(t)
	for name, sent := range map[string][]byte{
		"not ZMTP":        bytes.Repeat([]byte("GET / HTTP/1.1\r\n"), 4),
		"READY cut short": append(greeting(), frame(commandFlag, "\x05READY\x0bSock")...),
		"huge READY":      append(greeting(), longHeader(commandFlag, 1<<40)...),
		"huge frame":      append(handshake(), longHeader(0, 1<<62)...),
		"just too large":  slices.Concat(handshake(), frame(moreFlag, "x"), longHeader(0, maxRequestBytes)),
		"endless frames":  append(handshake(), bytes.Repeat(frame(moreFlag, ""), maxFrames+1)...),
	} {
		for _, s := range k.sockets() {
			conn := dial(t, s)
			_, err := conn.Write(sent)
			must(t, err)
			if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("%s: the connection was kept", name)
			}
		}
	}
	c.checkAlive(1)
}

func TestALargeCellRuns(t *testing.T) {
	text := strings.Repeat("1", 4<<20)
	_, outputs := start(t, puppet{}).connect(t).run("value " + text)
	if !slices.Equal(outputs, []string{"execute_result " + text}) {
		t.Errorf("got %.100q", outputs)
	}
}

func TestASilentConnectionBlocksNoOther(t *testing.T) {
	k := start(t, puppet{})
	for _, s := range k.sockets() {
		dial(t, s)
	}
	k.connect(t).checkAlive(1)
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	k := start(t, puppet{})
	k.connect(t) // and never read
	c := k.connect(t)
	cells := 0.0
	for ; len(k.iopub.clients()) == 2; cells++ {
		if cells == 10 {
			t.Fatal("its queue has no bound")
		}
		_, outputs := c.run("flood")
		equal(t, len(outputs), 400)
	}
	c.checkAlive(cells + 1)
}

func TestAPingGetsItsPong(t *testing.T) {
	c := start(t, puppet{}).connect(t)
	must(t, c.shell.SendCmd(zmq4.CmdPing, []byte("\x00\x00context")))
	pong, err := c.shell.RecvCmd()
	must(t, err)
	equal(t, pong, zmq4.Cmd{Name: zmq4.CmdPong, Body: []byte("context")})
	c.checkAlive(1)
}

// FuzzWire sends any bytes to a socket, which must neither crash nor hang, and never pass on too much.
func FuzzWire(f *testing.F) {
	f.Add(slices.Concat(handshake(), frame(moreFlag, delimiter), frame(0, "{}")))
	f.Add(slices.Concat(handshake(), frame(commandFlag, "\x04PING\x00\x00"), longHeader(0, 1<<40)))
	f.Add(append(greeting(), frame(commandFlag, "\x05READY\x0bSock")...))
	f.Fuzz(func(t *testing.T, sent []byte) {
		const limit = 100
		s := &socket{kind: zmq4.Router, limit: limit, peers: map[*peer]struct{}{}, receive: func(_ *peer, frames [][]byte) {
			if size := len(slices.Concat(frames...)); size > limit {
				t.Errorf("a message of %d bytes got through", size)
			}
		}}
		if err := s.converse(recording{Reader: bytes.NewReader(sent)}); err == nil {
			t.Error("the conversation ended without a cause")
		}
	})
}

type recording struct {
	net.Conn
	*bytes.Reader
}

func (r recording) Read(p []byte) (int, error) { return r.Reader.Read(p) }
func (recording) Write(p []byte) (int, error)  { return len(p), nil }
func (recording) Close() error                 { return nil }

// FuzzMessage sends signed requests of any content. Each must get one well-formed reply, and cause no internal error.
func FuzzMessage(f *testing.F) {
	kinds := []string{"execute", "complete", "inspect", "is_complete", "history", "comm_info", "kernel_info", "interrupt", "other"}
	for i := range kinds {
		f.Add(uint8(i), []byte(`{"code":"value θ","cursor_pos":-1,"hist_access_type":"search","pattern":"*[","n":-3,"user_expressions":{"a":"quit"}}`))
		f.Add(uint8(i), []byte(`[null`))
	}
	c := start(f, puppet{}).connect(f)
	f.Fuzz(func(t *testing.T, kind uint8, content []byte) {
		var q executeRequest
		if json.Unmarshal(content, &q) == nil && slices.ContainsFunc([]string{"wait", "panic", "flood"}, func(verb string) bool {
			return bytes.Contains(marshal(q), []byte(verb))
		}) {
			return // the puppet would do as it was told
		}
		c.t = t
		id, frames := compose(testKey, kinds[int(kind)%len(kinds)]+"_request", content)
		must(t, c.shell.SendMsg(zmq4.NewMsgFrom(frames...)))
		c.outputs(id)
		reply := c.reply(c.shell, id)
		if reason, _ := reply["evalue"].(string); reply["status"] == nil || strings.Contains(reason, "bug in adrepl") {
			t.Errorf("the reply is %v", reply)
		}
	})
}
