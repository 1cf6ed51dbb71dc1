package evaluator

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"strings"
	"testing/fstest"
)

// Files are copies of the page's files, with what programs have written laid over them.
type Files struct {
	given, written fstest.MapFS
	unsent         map[string][]byte
}

// Put takes a file from the page. A name that ends in a slash is a folder.
func (f *Files) Put(name string, data []byte) {
	if f.given == nil {
		f.given = fstest.MapFS{}
	}
	file := &fstest.MapFile{Data: data}
	name, isFolder := strings.CutSuffix(name, "/")
	if isFolder {
		file.Mode = fs.ModeDir
	}
	f.given[name] = file
}

// Remove undoes Put.
func (f *Files) Remove(name string) { delete(f.given, strings.TrimSuffix(name, "/")) }

// Open is that of [fs.FS].
func (f *Files) Open(name string) (fs.File, error) {
	all := fstest.MapFS{}
	maps.Copy(all, f.given)
	maps.Copy(all, f.written)
	return all.Open(name)
}

// WriteFile is that of [session.FileSystem]. The page's own file of that name stays as it is.
func (f *Files) WriteFile(name string, data []byte) error {
	if folder, err := fs.Stat(f, path.Dir(name)); err != nil || !folder.IsDir() {
		return fs.ErrNotExist
	}
	if old, err := fs.Stat(f, name); err == nil && old.IsDir() {
		return errors.New("it is a folder")
	}
	if f.written == nil {
		f.written = fstest.MapFS{}
	}
	if f.unsent == nil {
		f.unsent = map[string][]byte{}
	}
	f.written[name], f.unsent[name] = &fstest.MapFile{Data: data}, data
	return nil
}

// TakeWritten gives the files that were written since it was last called.
func (f *Files) TakeWritten() map[string][]byte {
	taken := f.unsent
	f.unsent = nil
	return taken
}

func (f *Files) forgetWritten() { f.written = nil }
