// Package files reads and writes a session's files, on the disk or wherever its caller keeps them.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A Store is session.FileSystem.
type Store interface {
	fs.FS
	WriteFile(name string, data []byte) error
}

// A System finds files by the paths that users write. The zero value is the disk.
type System struct{ Store Store }

func (s System) resolve(written string) (Store, string) {
	if s.Store == nil {
		return disk{}, written
	}
	rooted := path.Clean("/" + strings.TrimPrefix(filepath.ToSlash(written), "~/"))
	return s.Store, path.Clean(rooted[1:])
}

// Stat describes a file.
func (s System) Stat(path string) (fs.FileInfo, error) {
	store, name := s.resolve(path)
	return fs.Stat(store, name)
}

// List gives what a folder holds, or nothing if it cannot be read.
func (s System) List(folder string) []fs.DirEntry {
	if folder == "" {
		folder = "."
	}
	store, name := s.resolve(folder)
	entries, _ := fs.ReadDir(store, name)
	return entries
}

// Locate finds a file to read: in the working directory, else beside the code
// that names it, else beside the file that is running.
func (s System) Locate(path string, at ir.Span, running string) string {
	candidates := []string{path}
	if !filepath.IsAbs(path) && at.IsUsers() {
		candidates = append(candidates, filepath.Join(filepath.Dir(at.Source.Name), path), filepath.Join(filepath.Dir(running), path))
	}
	for _, candidate := range candidates {
		if _, err := s.Stat(candidate); err == nil {
			return candidate
		}
	}
	return path
}

// AreSame reports whether two paths lead to one file.
func (s System) AreSame(a, b string) bool {
	first, err := s.Stat(a)
	if err != nil {
		return false
	}
	second, err := s.Stat(b)
	_, a = s.resolve(a)
	_, b = s.resolve(b)
	return err == nil && (a == b || os.SameFile(first, second))
}

// Read reads a regular file, since a device or a pipe could block past an interrupt.
func (s System) Read(path string, limit int64) ([]byte, error) {
	switch info, err := s.Stat(path); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	store, name := s.resolve(path)
	file, err := store.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return data, errors.Join(err, file.Close())
}

// Write writes all of a file or nothing.
func (s System) Write(path string, data []byte) error {
	store, name := s.resolve(path)
	return store.WriteFile(name, data)
}

// Error says why a file could not be read or written, as verb has it.
func (s System) Error(at ir.Span, verb, path string, err error) *ir.Error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	failure := &ir.Error{Span: at, Message: fmt.Sprintf("cannot %s %s: %v", verb, path, err)}
	if !errors.Is(err, fs.ErrNotExist) {
		return failure
	}
	folder, name := filepath.Split(path)
	var names []string
	for _, entry := range s.List(folder) {
		names = append(names, entry.Name())
	}
	if closest := syntax.Nearest(name, names); closest != "" {
		failure.Help = "did you mean " + folder + closest + "?"
	} else if verb == "write" {
		failure.Help = "make its folder first"
	} else if dir, err := os.Getwd(); err == nil && s.Store == nil && !filepath.IsAbs(path) {
		failure.Help = "the working directory is " + dir
	}
	return failure
}
