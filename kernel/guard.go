package kernel

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
)

const (
	maxRequestBytes = 64 << 20 // in one message on the shell or control channel
	maxSmallBytes   = 64 << 10 // in a handshake, a heartbeat or a subscription
	maxFrames       = 1024     // in one message

	greetingBytes = 64

	// The flags in the first byte of a ZMTP frame.
	moreFlag    = 1 // the message goes on
	longFlag    = 2 // the length takes eight bytes, not one
	commandFlag = 4
)

var errOversized = errors.New("message too large")

// A guardedConn stands between zmq4 and the network. zmq4 allocates whatever
// length a frame claims, before any signature is checked, so reads follow the
// frame headers and refuse too much. It writes in small pieces, so writes are buffered.
type guardedConn struct {
	net.Conn

	in      *bufio.Reader
	limit   uint64 // on the bytes of one message
	cleared uint64 // bytes that may be read before the next header is due
	size    uint64 // of the message so far
	frames  int    // likewise

	// onCommand, once set, gets the commands in zmq4's place. zmq4 would answer
	// a PING from the reading goroutine, in the middle of another message.
	onCommand func(body []byte)

	buffered bool // after the handshake
	out      *bufio.Writer
}

func guard(conn net.Conn) *guardedConn {
	return &guardedConn{Conn: conn, in: bufio.NewReader(conn), out: bufio.NewWriter(conn), limit: maxSmallBytes, cleared: greetingBytes}
}

func (g *guardedConn) Read(p []byte) (int, error) {
	for g.cleared == 0 {
		if err := g.clearFrame(); err != nil {
			return 0, err
		}
	}
	n, err := g.in.Read(p[:min(uint64(len(p)), g.cleared)])
	g.cleared -= uint64(n)
	return n, err
}

func (g *guardedConn) clearFrame() error {
	header, err := g.in.Peek(2)
	if err != nil {
		return err
	}
	flags, length := header[0], uint64(header[1])
	if flags&longFlag != 0 {
		if header, err = g.in.Peek(9); err != nil {
			return err
		}
		length = binary.BigEndian.Uint64(header[1:])
	}
	if g.frames++; length > g.limit-g.size || g.frames > maxFrames {
		return errOversized
	}
	g.size += length
	if flags&moreFlag == 0 {
		g.size, g.frames = 0, 0
	}
	if flags&commandFlag == 0 || g.onCommand == nil {
		g.cleared = uint64(len(header)) + length
		return nil
	}
	if length > maxSmallBytes {
		return errOversized
	}
	frame := make([]byte, len(header)+int(length))
	if _, err := io.ReadFull(g.in, frame); err != nil {
		return err
	}
	g.onCommand(frame[len(header):])
	return nil
}

func (g *guardedConn) Write(p []byte) (int, error) {
	if g.buffered {
		return g.out.Write(p)
	}
	return g.Conn.Write(p)
}
