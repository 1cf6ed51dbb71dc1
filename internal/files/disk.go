package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// disk is the computer's own file system. Unlike other fs.FS, it takes any path that the system does.
type disk struct{}

func (disk) Open(path string) (fs.File, error)          { return os.Open(expandHome(path)) }
func (disk) Stat(path string) (fs.FileInfo, error)      { return os.Stat(expandHome(path)) }
func (disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(expandHome(path)) }

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return home + string(filepath.Separator) + filepath.FromSlash(rest)
		}
	}
	return path
}

// WriteFile writes all of a file or nothing. It keeps an old file's permissions, and a link to it.
func (disk) WriteFile(path string, contents []byte) error {
	path = expandHome(path)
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
	_, err = file.Write(contents)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return err
}
