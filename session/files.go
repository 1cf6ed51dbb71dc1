package session

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// pathIn reads a command's argument as a path. Quotes around it are dropped, and
// a backslash is only a backslash, as Windows needs.
func pathIn(arg ir.Span) string {
	return expandHome(strings.Trim(arg.Text(), `"'“”‘’`))
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return home + string(filepath.Separator) + filepath.FromSlash(rest)
		}
	}
	return path
}

// locate finds a file to read: in the working directory, else beside the code
// that names it, else beside the file that is running.
func (e *evaluation) locate(path string, at ir.Span) string {
	candidates := []string{path}
	if !filepath.IsAbs(path) && at.IsUsers() {
		candidates = append(candidates, filepath.Join(filepath.Dir(at.Source.Name), path), filepath.Join(filepath.Dir(e.path), path))
	}
	for _, candidate := range candidates {
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	return path
}

// readFile reads a regular file, since a device or a pipe could block past an interrupt.
func readFile(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return data, errors.Join(err, file.Close())
}

// replaceFile writes all of a file or nothing. It keeps an old file's permissions, and a link to it.
func replaceFile(path, contents string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if exists && old.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	temporary := filepath.Join(filepath.Dir(path), ".adrepl-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if exists {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	_, err = file.WriteString(contents)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return err
}

// fileError says why a file could not be read or written.
func fileError(at ir.Span, verb, path string, err error) *ir.Error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	failure := &ir.Error{Span: at, Message: fmt.Sprintf("cannot %s %s: %v", verb, path, err)}
	if !errors.Is(err, fs.ErrNotExist) {
		return failure
	}
	folder, name := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(folder))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if closest := syntax.Nearest(name, names); closest != "" {
		failure.Help = "did you mean " + folder + closest + "?"
	} else if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		failure.Help = "the working directory is " + dir
	}
	return failure
}
