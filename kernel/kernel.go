// Package kernel is the Jupyter front end. It turns Jupyter's messages into
// calls of package session, and registers itself with Jupyter.
//
// One goroutine owns the session and takes the shell channel's requests in turn.
// Control requests and heartbeats are answered on their own connections'
// goroutines, so they get through while a cell runs.
package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/adrepl/adrepl/session"
)

const (
	maxQueuedRequests = 4096 // after which clients wait
	// subscriberTimeout is how long the first request waits for someone to hear its
	// output. A client may well connect to the shell channel before IOPub.
	subscriberTimeout = time.Second
)

// Config is what a kernel needs to start.
type Config struct {
	ConnectionFile string
	// NewSession makes the session, given what a notebook can do.
	NewSession func(session.Options) *session.Session
	// Log gets a line for each message or client that is refused.
	Log io.Writer
}

// Run serves Jupyter until it asks for a shutdown, it dies, or ctx ends. SIGINT stops only the running cell.
func Run(ctx context.Context, config Config) error {
	c, err := readConnection(config.ConnectionFile)
	if err != nil {
		return err
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()

	s := config.NewSession(session.Options{Frontend: session.Notebook})
	k, err := listen(ctx, c, s, config.Log)
	if err != nil {
		s.Close()
		return err
	}
	if parent := os.Getenv("JPY_PARENT_PID"); parent != "" { // unset for a kernel meant to outlive it
		go watchParent(k.life, parent, k.end)
	}
	k.serve(interrupts)
	return nil
}

// An evaluator is what the kernel uses of a session.
type evaluator interface {
	Eval(ctx context.Context, input session.Input, emit func(session.Output)) error
	Complete(text string, cursor int) session.Completion
	Inspect(text string, cursor int) (session.Output, bool)
	Close()
}

type kernel struct {
	life  context.Context
	end   context.CancelFunc
	codec *codec
	log   *log.Logger

	shell, control, iopub, stdin, heartbeat *socket

	queue      chan *request
	subscribed chan struct{} // closed at the first subscription
	subscribe  sync.Once

	mutex    sync.Mutex
	stopCell context.CancelFunc

	// These belong to the shell goroutine.
	session evaluator
	count   int
	history history
	toAbort int // queued requests that were sent before a failed cell's reply
}

func listen(ctx context.Context, c connection, s evaluator, logTo io.Writer) (*kernel, error) {
	codec, err := newCodec(c.Key, c.SignatureScheme)
	if err != nil {
		return nil, err
	}
	k := &kernel{
		codec: codec, session: s, log: log.New(logTo, "adrepl kernel: ", 0),
		queue: make(chan *request, maxQueuedRequests), subscribed: make(chan struct{}), stopCell: func() {},
	}
	open := func(port int, kind zmq4.SocketType, limit uint64, receive func(*peer, [][]byte)) *socket {
		s := &socket{kind: kind, limit: limit, receive: receive, log: k.log, peers: map[*peer]struct{}{}}
		if err == nil {
			s.listener, err = c.listen(port)
		}
		return s
	}
	k.shell = open(c.ShellPort, zmq4.Router, maxRequestBytes, k.verified(k.enqueue))
	k.control = open(c.ControlPort, zmq4.Router, maxRequestBytes, k.verified(k.handleControl))
	k.iopub = open(c.IOPubPort, zmq4.XPub, maxSmallBytes, k.handleSubscription)
	k.stdin = open(c.StdinPort, zmq4.Router, maxSmallBytes, func(*peer, [][]byte) {}) // the language reads no input
	k.heartbeat = open(c.HeartbeatPort, zmq4.Router, maxSmallBytes, (*peer).send)
	if err != nil {
		k.closeSockets()
		return nil, fmt.Errorf("cannot listen for Jupyter: %w", err)
	}
	k.life, k.end = context.WithCancel(ctx)
	return k, nil
}

func (k *kernel) sockets() []*socket {
	return []*socket{k.shell, k.control, k.iopub, k.stdin, k.heartbeat}
}

func (k *kernel) closeSockets() {
	var closing sync.WaitGroup
	for _, s := range k.sockets() {
		if s.listener != nil {
			closing.Go(s.close)
		}
	}
	closing.Wait()
}

func (k *kernel) serve(interrupts <-chan os.Signal) {
	for _, s := range k.sockets() {
		go s.serve()
	}
	shellDone := make(chan struct{})
	go func() {
		defer close(shellDone)
		defer k.session.Close()
		k.serveShell()
	}()
	for k.life.Err() == nil {
		select {
		case <-interrupts:
			k.interrupt()
		case <-k.life.Done():
		}
	}
	select {
	case <-shellDone:
	case <-time.After(lingerTimeout):
	}
	k.closeSockets()
}

func (k *kernel) serveShell() {
	awaitSubscriber := sync.OnceFunc(func() {
		select {
		case <-k.subscribed:
		case <-time.After(subscriberTimeout):
		}
		k.publish(nil, "status", status{"starting"})
	})
	for k.life.Err() == nil {
		select {
		case r := <-k.queue:
			awaitSubscriber()
			k.handleShell(r)
		case <-k.life.Done():
		}
	}
}

// verified passes on the messages that are well formed and signed.
func (k *kernel) verified(handle func(*request)) func(*peer, [][]byte) {
	return func(p *peer, frames [][]byte) {
		r, err := k.codec.decode(frames)
		if err != nil {
			k.log.Printf("ignored a message: %v", err)
			return
		}
		r.from = p
		handle(r)
	}
}

func (k *kernel) enqueue(r *request) {
	select {
	case k.queue <- r:
	case <-k.life.Done():
	}
}

func (k *kernel) handleShell(r *request) {
	// An interrupt counts from before the client can see that we are busy, and no earlier one lingers.
	ctx, stop := context.WithCancel(k.life)
	defer stop()
	k.mutex.Lock()
	k.stopCell = stop
	k.mutex.Unlock()
	aborted := k.toAbort > 0
	k.toAbort = max(k.toAbort-1, 0)

	k.whileBusy(r, func() {
		switch r.kind {
		case "execute_request":
			if aborted {
				k.reply(r, outcome{Status: "aborted"}) // with a count, JupyterLab would number the cell as run
			} else {
				k.execute(ctx, r)
			}
		case "complete_request":
			answer(k, r, k.complete)
		case "inspect_request":
			answer(k, r, k.inspect)
		case "is_complete_request":
			answer(k, r, isComplete)
		case "history_request":
			answer(k, r, k.history.find)
		case "comm_info_request":
			k.reply(r, commInfoReply{outcome: succeeded()})
		case "comm_open": // we have no comm targets
			if c := (comm{}); k.read(r, &c) {
				k.publish(r, "comm_close", c)
			}
		default:
			k.handleAnywhere(r)
		}
	})
}

func (k *kernel) handleControl(r *request) {
	if r.kind == "interrupt_request" {
		k.interrupt() // first, since publishing may wait for a slow client
	}
	k.whileBusy(r, func() { k.handleAnywhere(r) })
}

// handleAnywhere answers the requests that may come on either channel.
func (k *kernel) handleAnywhere(r *request) {
	switch r.kind {
	case "kernel_info_request":
		k.reply(r, kernelInfo())
	case "interrupt_request":
		k.reply(r, succeeded())
	case "shutdown_request":
		answer(k, r, func(q shutdownRequest) shutdownReply {
			reply := shutdownReply{succeeded(), q}
			k.publish(r, "shutdown_reply", reply)
			return reply
		})
	default:
		k.refuse(r, "adrepl does not support this request on this channel")
	}
}

func (k *kernel) whileBusy(r *request, handle func()) {
	k.publish(r, "status", status{"busy"})
	defer func() {
		if cause := recover(); cause != nil {
			k.refuse(r, fmt.Sprintf("internal error, which is a bug in adrepl: %v", cause))
		}
		k.publish(r, "status", status{"idle"})
		if r.kind == "shutdown_request" { // a restart is Jupyter starting another process
			k.end()
		}
	}()
	handle()
}

func (k *kernel) interrupt() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.stopCell()
}

func (k *kernel) handleSubscription(p *peer, frames [][]byte) {
	if len(frames) != 1 || len(frames[0]) == 0 || frames[0][0] > 1 {
		return
	}
	on, topic := frames[0][0] == 1, frames[0][1:]
	p.setSubscribed(topic, on)
	if on {
		p.send(k.codec.encode([][]byte{topic}, nil, "iopub_welcome", welcome{string(topic)}))
		k.subscribe.Do(func() { close(k.subscribed) })
	}
}

func (k *kernel) publish(parent *request, kind string, content any) {
	k.iopub.publish(k.codec.encode([][]byte{[]byte(kind)}, parent, kind, content))
}

func (k *kernel) reply(r *request, content any) {
	if name, ok := strings.CutSuffix(r.kind, "_request"); ok {
		r.from.successor().send(k.codec.encode(r.routing, r, name+"_reply", content))
	}
}

// refuse answers with an error, so that the client is not left waiting.
func (k *kernel) refuse(r *request, reason string) {
	k.log.Printf("refused %.40q: %s", r.kind, reason)
	k.reply(r, failed(&failure{Name: "Error", Value: reason, Traceback: []string{reason}}))
}

// read decodes the content of r into a struct of protocol.go, or refuses r.
func (k *kernel) read(r *request, content any) bool {
	err := json.Unmarshal(r.content, content)
	if err != nil {
		k.refuse(r, "the request is malformed: "+err.Error())
	}
	return err == nil
}

func answer[Request, Reply any](k *kernel, r *request, handle func(Request) Reply) {
	var content Request
	if k.read(r, &content) {
		k.reply(r, handle(content))
	}
}
