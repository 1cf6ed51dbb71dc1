package command

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A saved workspace is ordinary source under a header. The checksum tells a file
// that is safe to replace from one that someone has edited since.
const (
	savedFormat = 1
	savedPrefix = "// adrepl workspace, format "
)

func withHeader(body string) string {
	return fmt.Sprintf("%s%d, checksum %08x\n%s", savedPrefix, savedFormat, crc32.ChecksumIEEE([]byte(body)), body)
}

// IsAsSaved reports whether :save wrote source, and nobody has changed it since.
func IsAsSaved(source *ir.Source) bool {
	_, body, _ := strings.Cut(source.Text, "\n")
	return strings.HasPrefix(source.Text, savedPrefix) && source.Text == withHeader(body)
}

// CheckSavedFormat refuses a workspace that a later version wrote in a form of its own.
func CheckSavedFormat(source *ir.Source, version string) error {
	rest, saved := strings.CutPrefix(source.Line(source.LinesBefore+1), savedPrefix)
	number, _, _ := strings.Cut(rest, ",")
	if n, err := strconv.Atoi(number); !saved || err != nil || n <= savedFormat {
		return nil
	}
	return &ir.Error{
		Span:    ir.Span{Source: source, End: len(savedPrefix + number)},
		Message: fmt.Sprintf("this workspace has format %s, and adrepl %s reads format %d", number, version, savedFormat),
		Help:    "load it with a newer adrepl",
	}
}

func (c *call) save() error {
	path := pathIn(c.arg())
	if err := c.checkReplaceable(path); err != nil {
		return err
	}
	body, notes, err := c.workspaceSource()
	if err != nil {
		return err
	}
	if err := c.files.Write(path, []byte(withHeader(body))); err != nil {
		return c.files.Error(c.arg(), "write", path, err)
	}
	c.Report(format.Note, notes...)
	if c.front.Interactive {
		c.note("wrote %s", path)
	}
	return nil
}

func (c *call) checkReplaceable(path string) error {
	if info, err := c.files.Stat(path); c.name == "save!" || err != nil || !info.Mode().IsRegular() {
		return nil // if it cannot be written, writing will say why
	}
	data, _ := c.files.Read(path, syntax.MaxInputBytes)
	old := syntax.NewSource(path, data)
	if IsAsSaved(old) {
		return nil
	}
	reason := "exists, and :save did not write it"
	if strings.HasPrefix(old.Text, savedPrefix) {
		reason = "has been changed since :save wrote it"
	}
	return &ir.Error{Span: c.arg(), Message: path + " " + reason, Help: fmt.Sprintf("`:save! %s` replaces it", c.arg().Text())}
}
