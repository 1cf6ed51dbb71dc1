package kernel

import (
	"unicode/utf8"

	"github.com/adrepl/adrepl/internal/cells"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

// kernelInfo borrows Rust's syntax colouring, which every front end has.
func kernelInfo() kernelInfoReply {
	version := session.Version()
	return kernelInfoReply{
		outcome:         succeeded(),
		ProtocolVersion: protocolVersion,
		Implementation:  kernelName,
		Version:         version,
		Language: languageInfo{
			Name: kernelName, Version: version, FileExtension: ".ad",
			MIMEType: "text/x-rustsrc", PygmentsLexer: "rust", CodeMirrorMode: "rust",
		},
		Banner:    "adrepl " + version + ": automatic differentiation. Type :help for help.",
		HelpLinks: []empty{},
	}
}

// offset is the cursor in bytes, as the session counts.
func (q codeRequest) offset() int {
	if q.Cursor == nil {
		return len(q.Code)
	}
	remaining := *q.Cursor
	for offset := range q.Code {
		if remaining <= 0 {
			return offset
		}
		remaining--
	}
	return len(q.Code)
}

func (k *kernel) complete(q codeRequest) completeReply {
	found := k.session.Complete(q.Code, q.offset())
	reply := completeReply{
		outcome: succeeded(),
		Matches: []string{},
		Start:   utf8.RuneCountInString(q.Code[:found.Start]),
		End:     utf8.RuneCountInString(q.Code[:found.End]),
	}
	reply.Metadata.Types = []matchType{}
	for _, c := range found.Candidates {
		reply.Matches = append(reply.Matches, c.Text)
		reply.Metadata.Types = append(reply.Metadata.Types, matchType{reply.Start, reply.End, c.Text, c.Kind, c.Detail})
	}
	return reply
}

func (k *kernel) inspect(q codeRequest) inspectReply {
	help, found := k.session.Inspect(q.Code, q.offset())
	if !found {
		return inspectReply{succeeded(), displayData{Data: cells.Bundle{}}, false}
	}
	return inspectReply{succeeded(), displayData{Data: cells.BundleOf(help)}, true}
}

func isComplete(q codeRequest) isCompleteReply {
	switch status, indent := syntax.Check(q.Code); status {
	case syntax.Unfinished:
		return isCompleteReply{"incomplete", &indent}
	case syntax.Invalid:
		return isCompleteReply{Status: "invalid"}
	}
	return isCompleteReply{Status: "complete"}
}
