package site

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// liteVersion is the release of JupyterLite that the extension is written for, and tested with.
const liteVersion = "0.7"

const (
	labURL    = "course/lab/index.html"
	courseURL = labURL + "?path=01-finite-differences.ipynb"
)

// ErrNoLite is the error of a build that lacks JupyterLite's builder.
var ErrNoLite = errors.New("the course needs JupyterLite's builder")

func (b *builder) checkLite() error {
	if b.NoCourse {
		return nil
	}
	output, err := exec.CommandContext(b.ctx, "jupyter-lite", "--version").Output()
	found := "jupyter-lite is not on PATH"
	if version := strings.TrimSpace(string(output)); strings.HasPrefix(version, liteVersion+".") {
		return nil
	} else if err == nil {
		found = "jupyter-lite is at version " + version
	} else if !errors.Is(err, exec.ErrNotFound) {
		found = fmt.Sprintf("jupyter-lite failed (%v)", err)
	}
	return fmt.Errorf("%w, and %s.\nInstall it with: pip install 'jupyterlite-core==%s.*'\nor build without the course, with --no-course",
		ErrNoLite, found, liteVersion)
}

// course has JupyterLite's builder make a site of the lessons, with our kernel as its only extension.
func (b *builder) course() error {
	if b.NoCourse {
		return nil
	}
	b.Log("Building the course")
	lite, course := filepath.Join(b.scratch, "lite"), filepath.Join(b.out, "course")
	settings, _ := fs.Sub(pages, "pages/lite") // the name is valid
	if err := os.CopyFS(lite, settings); err != nil {
		return err
	}
	err := run(b.ctx, lite, nil, "jupyter-lite", "build", "--apps", "lab", "--no-sourcemaps", "--no-unused-shared-packages",
		"--ignore-sys-prefix", "--output-dir", course)
	if err != nil {
		return err
	}
	return errors.Join(
		b.bundle("--outfile="+filepath.Join(course, "extensions", "adrepl", "remoteEntry.js"), "src/course/extension.ts"),
		b.lessons(""),
	)
}

// An entry describes a file or a folder, as Jupyter's contents service does.
type entry struct {
	Name     string    `json:"name"`
	Path     string    `json:"path"`
	Type     string    `json:"type"`
	Size     int64     `json:"size,omitempty"`
	Created  time.Time `json:"created"`
	Modified time.Time `json:"last_modified"`
	Writable bool      `json:"writable"`
	Content  []entry   `json:"content"`
}

// lessons copies a folder of notebooks/ and lists it. JupyterLite's builder would need all of Jupyter's server for that.
func (b *builder) lessons(folder string) error {
	files, err := os.ReadDir(b.source("notebooks/" + folder))
	if err != nil {
		return err
	}
	listing := entry{Name: folder, Path: folder, Type: "directory", Writable: true}
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			return err
		}
		e := entry{Name: file.Name(), Path: path.Join(folder, file.Name()), Created: info.ModTime(), Modified: info.ModTime(), Writable: true}
		switch {
		case e.Path == "solutions" && !b.NoSolutions:
			e.Type, err = "directory", b.lessons(e.Path)
		case path.Ext(e.Name) == ".ipynb":
			e.Type, e.Size = "notebook", info.Size()
			err = copyFile(filepath.Join(b.out, "course", "files", e.Path), b.source("notebooks/"+e.Path))
		default:
			continue
		}
		if err != nil {
			return err
		}
		listing.Content = append(listing.Content, e)
	}
	encoded, err := json.Marshal(listing)
	if err != nil {
		return err
	}
	return b.write(path.Join("course/api/contents", folder, "all.json"), encoded)
}
