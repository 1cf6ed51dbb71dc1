package kernel

import "github.com/adrepl/adrepl/internal/cells"

// The contents of the messages of Jupyter's protocol. Clients reject null for a
// list or a dictionary, so no slice or map here may be sent nil.

// empty goes out as {}.
type empty struct{}

type (
	failure     = cells.Failure
	displayData = cells.DisplayData
)

// An outcome starts each reply.
type outcome struct {
	Status string `json:"status"`
	*failure
}

func succeeded() outcome { return outcome{Status: "ok"} }

func failed(f *failure) outcome { return outcome{"error", f} }

type status struct {
	State string `json:"execution_state"`
}

type welcome struct {
	Subscription string `json:"subscription"`
}

type kernelInfoReply struct {
	outcome
	ProtocolVersion string       `json:"protocol_version"`
	Implementation  string       `json:"implementation"`
	Version         string       `json:"implementation_version"`
	Language        languageInfo `json:"language_info"`
	Banner          string       `json:"banner"`
	HelpLinks       []empty      `json:"help_links"`
	Debugger        bool         `json:"debugger"`
}

type languageInfo struct {
	Name           string `json:"name"`
	Version        string `json:"version"`
	MIMEType       string `json:"mimetype"`
	FileExtension  string `json:"file_extension"`
	PygmentsLexer  string `json:"pygments_lexer"`
	CodeMirrorMode string `json:"codemirror_mode"`
}

type executeRequest struct {
	Code            string            `json:"code"`
	Silent          bool              `json:"silent"`
	StoreHistory    bool              `json:"store_history"`
	UserExpressions map[string]string `json:"user_expressions"`
	StopOnError     bool              `json:"stop_on_error"`
}

type executeReply struct {
	outcome
	Count           int                   `json:"execution_count"`
	Payload         []payload             `json:"payload,omitzero"`
	UserExpressions map[string]expression `json:"user_expressions,omitzero"`
}

type payload struct {
	Source     string `json:"source"`
	KeepKernel bool   `json:"keepkernel"`
}

type expression struct {
	outcome
	*displayData
}

type executeInput struct {
	Code  string `json:"code"`
	Count int    `json:"execution_count"`
}

// A codeRequest asks to complete or inspect code, or whether it is complete.
type codeRequest struct {
	Code   string `json:"code"`
	Cursor *int   `json:"cursor_pos"` // in code points
}

type completeReply struct {
	outcome
	Matches  []string `json:"matches"`
	Start    int      `json:"cursor_start"`
	End      int      `json:"cursor_end"`
	Metadata struct {
		Types []matchType `json:"_jupyter_types_experimental"`
	} `json:"metadata"`
}

type matchType struct {
	Start     int    `json:"start"`
	End       int    `json:"end"`
	Text      string `json:"text"`
	Type      string `json:"type"`
	Signature string `json:"signature"`
}

type inspectReply struct {
	outcome
	displayData
	Found bool `json:"found"`
}

type isCompleteReply struct {
	Status string  `json:"status"`
	Indent *string `json:"indent,omitempty"`
}

type historyRequest struct {
	Access  string `json:"hist_access_type"`
	Output  bool   `json:"output"`
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	N       *int   `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

type historyReply struct {
	outcome
	History [][3]any `json:"history"` // session, line, and the input or [input, output]
}

type commInfoReply struct {
	outcome
	Comms empty `json:"comms"`
}

type comm struct {
	ID   string `json:"comm_id"`
	Data empty  `json:"data"`
}

type shutdownRequest struct {
	Restart bool `json:"restart"`
}

type shutdownReply struct {
	outcome
	shutdownRequest
}
