package kernel

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"time"
)

const (
	protocolVersion = "5.4"
	delimiter       = "<IDS|MSG>"
	// rememberedSignatures is how far back a replayed message is recognised.
	rememberedSignatures = 1 << 16
)

type header struct {
	ID       string `json:"msg_id"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Type     string `json:"msg_type"`
	Version  string `json:"version"`
}

// A request is a message from a client, whose signature was good.
type request struct {
	kind    string
	routing [][]byte // the frames before the delimiter, which the reply repeats
	header  []byte   // as it came, to be the parent of what it causes
	content []byte
	// inNotebook says that the request names its cell, as a notebook does and a console does not.
	inNotebook bool
	from       *peer
}

// A codec turns messages into signed frames, and back.
type codec struct {
	session string
	key     []byte
	hash    func() hash.Hash

	mutex       sync.Mutex
	seen, older map[string]bool // signatures
}

func newCodec(key, scheme string) (*codec, error) {
	c := &codec{session: rand.Text(), key: []byte(key), seen: map[string]bool{}}
	switch {
	case scheme == "hmac-sha256" || scheme == "" || key == "":
		c.hash = sha256.New
	case scheme == "hmac-sha512":
		c.hash = sha512.New
	default:
		return nil, fmt.Errorf("the signature scheme is %q, but only hmac-sha256 and hmac-sha512 are supported", scheme)
	}
	return c, nil
}

func (c *codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) decode(frames [][]byte) (*request, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+6 {
		return nil, errors.New("it is not a Jupyter message")
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(parts)) {
			return nil, errors.New("its signature is wrong")
		}
		if c.isReplay(string(signature)) {
			return nil, errors.New("it has been received before")
		}
	}
	var h struct {
		Type string `json:"msg_type"`
	}
	if err := json.Unmarshal(parts[0], &h); err != nil || h.Type == "" {
		return nil, errors.New("its header has no msg_type")
	}
	var metadata struct{ CellID string }
	_ = json.Unmarshal(parts[2], &metadata) // it is optional
	return &request{kind: h.Type, routing: frames[:at], header: parts[0], content: parts[3], inNotebook: metadata.CellID != ""}, nil
}

func (c *codec) isReplay(signature string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.seen[signature] || c.older[signature] {
		return true
	}
	if len(c.seen) == rememberedSignatures {
		c.older, c.seen = c.seen, map[string]bool{}
	}
	c.seen[signature] = true
	return false
}

// encode makes a message. Its content is one of the structs of protocol.go; parent may be nil.
func (c *codec) encode(routing [][]byte, parent *request, kind string, content any) [][]byte {
	h := header{
		ID: rand.Text(), Session: c.session, Username: "kernel", Type: kind, Version: protocolVersion,
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), // Python parses no more digits
	}
	parts := [][]byte{marshal(h), []byte("{}"), []byte("{}"), marshal(content)}
	if parent != nil {
		parts[1] = parent.header
	}
	return slices.Concat(routing, [][]byte{[]byte(delimiter), c.sign(parts)}, parts)
}

func marshal(content any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(content); err != nil {
		panic(err) // our own structs of strings and integers
	}
	return bytes.TrimSpace(text.Bytes())
}
