package kernel

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	handshakeTimeout = 10 * time.Second
	peerQueue        = 256             // messages waiting for one client
	stallTimeout     = 2 * time.Second // a client whose queue stays full this long is dropped
	lingerTimeout    = time.Second     // for the last messages, on closing
)

// A socket is one of the kernel's five ports. zmq4 speaks the wire protocol on
// each connection, but its own sockets let one bad client stall or crash all the
// others, so here each has its own goroutines, deadline and queue.
type socket struct {
	listener net.Listener
	kind     zmq4.SocketType
	limit    uint64                         // on the bytes of one message
	receive  func(p *peer, frames [][]byte) // called on p's goroutine
	log      *log.Logger

	mutex  sync.Mutex
	peers  map[*peer]struct{}
	closed bool
}

// A peer is one client's connection to a socket.
type peer struct {
	conn     *guardedConn
	socket   *socket
	identity string // as the client gave it, if it did
	queue    chan zmq4.Msg
	gone     chan struct{}
	leaving  sync.Once

	mutex  sync.Mutex
	topics [][]byte // what it subscribes to
}

func (s *socket) serve() {
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of file descriptors, until some connection ends
			time.Sleep(50 * time.Millisecond)
			continue
		}
		go func() {
			if err := s.converse(conn); errors.Is(err, errOversized) {
				s.log.Printf("dropped a client of %s: %v", s.listener.Addr(), errOversized)
			}
		}()
	}
}

// converse serves one connection until it ends.
func (s *socket) converse(conn net.Conn) (err error) {
	p := &peer{conn: guard(conn), socket: s, queue: make(chan zmq4.Msg, peerQueue), gone: make(chan struct{})}
	defer p.drop()
	defer func() {
		if cause := recover(); cause != nil { // zmq4 panics on a handshake that is cut short
			err = fmt.Errorf("%v", cause)
		}
	}()
	tooSlow := time.AfterFunc(handshakeTimeout, p.drop)
	defer tooSlow.Stop()
	wire, err := zmq4.Open(p.conn, null.Security(), s.kind, nil, true, nil)
	if err != nil || !tooSlow.Stop() {
		return err
	}
	if p.identity = wire.Peer.Meta["Identity"]; !s.join(p) {
		return nil
	}
	defer s.leave(p)
	p.conn.limit, p.conn.buffered, p.conn.onCommand = s.limit, true, p.answerPing
	go p.write(wire)
	for {
		msg, err := wire.RecvMsg()
		if err != nil {
			return err
		}
		s.receive(p, msg.Frames)
	}
}

func (s *socket) join(p *peer) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.peers[p] = struct{}{}
	return !s.closed
}

func (s *socket) leave(p *peer) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.peers, p)
}

func (s *socket) clients() []*peer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Keys(s.peers))
}

// publish sends a message to each client that subscribes to its first frame.
func (s *socket) publish(frames [][]byte) {
	var waiting sync.WaitGroup
	for _, p := range s.clients() {
		switch {
		case !p.subscribes(frames[0]):
		case len(p.queue) < peerQueue/2:
			p.send(frames)
		default: // the others need not wait for this one
			waiting.Go(func() { p.send(frames) })
		}
	}
	waiting.Wait()
}

// close stops listening, and gives what is queued a moment to go out.
func (s *socket) close() {
	s.mutex.Lock()
	s.closed = true
	s.mutex.Unlock()
	_ = s.listener.Close() // nothing is left to do about a failure
	var waiting sync.WaitGroup
	for _, p := range s.clients() {
		waiting.Go(func() {
			defer time.AfterFunc(lingerTimeout, p.drop).Stop()
			p.enqueue(zmq4.Msg{})
			<-p.gone
		})
	}
	waiting.Wait()
}

// successor is p or, once that has gone, the connection that its client has made since.
func (p *peer) successor() *peer {
	if p.identity != "" && p.isGone() {
		for _, other := range p.socket.clients() {
			if other.identity == p.identity && !other.isGone() {
				return other
			}
		}
	}
	return p
}

func (p *peer) isGone() bool {
	select {
	case <-p.gone:
		return true
	default:
		return false
	}
}

func (p *peer) send(frames [][]byte) { p.enqueue(zmq4.NewMsgFrom(frames...)) }

func (p *peer) enqueue(msg zmq4.Msg) {
	select {
	case p.queue <- msg:
	case <-p.gone:
	case <-time.After(stallTimeout):
		p.drop()
	}
}

func (p *peer) answerPing(command []byte) {
	const timeToLiveBytes = 2
	if rest, ok := bytes.CutPrefix(command, []byte("\x04"+zmq4.CmdPing)); ok && len(rest) >= timeToLiveBytes {
		p.enqueue(zmq4.Msg{Type: zmq4.CmdMsg, Frames: [][]byte{rest[timeToLiveBytes:]}})
	}
}

// write sends what is queued, up to a message with no frames.
func (p *peer) write(wire *zmq4.Conn) {
	defer p.drop()
	for {
		select {
		case <-p.gone:
			return
		case msg := <-p.queue:
			var err error
			switch {
			case len(msg.Frames) == 0:
				return
			case msg.Type == zmq4.CmdMsg:
				err = wire.SendCmd(zmq4.CmdPong, msg.Frames[0])
			default:
				err = wire.SendMsg(msg)
			}
			if err != nil || p.conn.out.Flush() != nil {
				return
			}
		}
	}
}

func (p *peer) drop() {
	p.leaving.Do(func() {
		_ = p.conn.Close() // it may be closed already
		close(p.gone)
	})
}

func (p *peer) subscribes(topic []byte) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.ContainsFunc(p.topics, func(prefix []byte) bool { return bytes.HasPrefix(topic, prefix) })
}

func (p *peer) setSubscribed(topic []byte, on bool) {
	const maxTopics = 64
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.topics = slices.DeleteFunc(p.topics, func(old []byte) bool { return bytes.Equal(old, topic) })
	if on && len(p.topics) < maxTopics {
		p.topics = append(p.topics, topic)
	}
}
