package site

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
)

// fragment is that of a link which opens a program in the playground. web/src/playground/link.ts reads it.
func fragment(program string) string {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write([]byte(program)) // a buffer takes everything
	_ = packer.Close()
	return "#v=1&code=" + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}
