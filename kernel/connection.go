package kernel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
)

// A connection is the file in which Jupyter says where to listen and how to sign.
type connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	IOPubPort       int    `json:"iopub_port"`
	StdinPort       int    `json:"stdin_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	CurvePublicKey  string `json:"curve_publickey"`
	CurveSecretKey  string `json:"curve_secretkey"`
}

func readConnection(path string) (connection, error) {
	var c connection
	data, err := os.ReadFile(path)
	if err != nil {
		return c, fmt.Errorf("cannot read the connection file: %w", err)
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	}
	if min(c.ShellPort, c.ControlPort, c.IOPubPort, c.StdinPort, c.HeartbeatPort) <= 0 {
		return c, fmt.Errorf("%s is not a Jupyter connection file: it must give shell_port, control_port, iopub_port, stdin_port and hb_port", path)
	}
	if c.CurvePublicKey != "" || c.CurveSecretKey != "" {
		return c, fmt.Errorf("%s asks for CurveZMQ encryption, which adrepl does not have, and it will not send plain text in its place; "+
			"to keep a kernel's traffic from other accounts, start Jupyter with --KernelManager.transport=ipc", path)
	}
	return c, nil
}

func (c connection) listen(port int) (net.Listener, error) {
	switch c.Transport {
	case "tcp", "":
		host := strings.Trim(cmp.Or(c.IP, "127.0.0.1"), "[]")
		if host == "*" {
			host = ""
		}
		return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	case "ipc":
		path := fmt.Sprintf("%s-%d", c.IP, port)
		// A kernel that was killed leaves its sockets behind, and a restart uses the same names.
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket != 0 {
			if err := os.Remove(path); err != nil {
				return nil, err
			}
		}
		return net.Listen("unix", path)
	}
	return nil, fmt.Errorf("the transport is %q, but only tcp and ipc are supported", c.Transport)
}
