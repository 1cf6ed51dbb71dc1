package kernel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const kernelName = "adrepl"

// InstallOptions says where to register the kernel. The zero value is the user's own folder.
type InstallOptions struct {
	SysPrefix bool   // in the active Python environment
	Prefix    string // under PREFIX/share/jupyter
}

type kernelSpec struct {
	Argv          []string `json:"argv"`
	DisplayName   string   `json:"display_name"`
	Language      string   `json:"language"`
	InterruptMode string   `json:"interrupt_mode"` // Windows has no SIGINT to send
}

// Install registers the running program with Jupyter, and reports to out what it wrote.
func Install(o InstallOptions, out io.Writer) error {
	data, err := o.dataFolder(runtime.GOOS, os.Getenv)
	if err != nil {
		return err
	}
	folder, err := filepath.Abs(filepath.Join(data, "kernels", kernelName))
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot find this program's own file: %w", err)
	}
	if err := writeSpec(folder, program); err != nil {
		return fmt.Errorf("cannot install the kernel: %w", err)
	}
	report := fmt.Sprintf("Installed the Jupyter kernel %s in %s\n", kernelName, folder)
	if isTemporary(program) {
		report += "It runs a copy of this program, since go run does not keep its own. Install again to update it.\n"
	}
	_, err = io.WriteString(out, report+"Start Jupyter (jupyter lab) and choose "+kernelName+".\n")
	return err
}

// dataFolder is where Jupyter looks for kernels on the given system.
func (o InstallOptions) dataFolder(system string, getenv func(string) string) (string, error) {
	prefix := o.Prefix
	if o.SysPrefix {
		if prefix = cmp.Or(getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX")); prefix == "" {
			prefix = pythonPrefix()
		}
		if prefix == "" {
			return "", errors.New("--sys-prefix found no Python: activate Jupyter's environment, or name it with --prefix DIR")
		}
	}
	home := getenv("HOME")
	switch {
	case prefix != "":
		return filepath.Join(prefix, "share", "jupyter"), nil
	case getenv("JUPYTER_DATA_DIR") != "":
		return getenv("JUPYTER_DATA_DIR"), nil
	case usesPlatformDirs(getenv) && system == "windows":
		if local := getenv("LOCALAPPDATA"); local != "" {
			return filepath.Join(local, "Jupyter"), nil
		}
	case usesPlatformDirs(getenv) && system == "darwin":
		if home != "" {
			return filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, "Library", "Application Support")), "Jupyter"), nil
		}
	case system == "windows":
		if roaming := getenv("APPDATA"); roaming != "" {
			return filepath.Join(roaming, "jupyter"), nil
		}
	case system == "darwin":
		if home != "" {
			return filepath.Join(home, "Library", "Jupyter"), nil
		}
	case getenv("XDG_DATA_HOME") != "":
		return filepath.Join(getenv("XDG_DATA_HOME"), "jupyter"), nil
	case home != "":
		return filepath.Join(home, ".local", "share", "jupyter"), nil
	}
	return "", errors.New("cannot find your home folder: set JUPYTER_DATA_DIR, or use --prefix DIR")
}

// usesPlatformDirs reports whether Jupyter keeps its files where the system recommends. On Linux that changes nothing.
func usesPlatformDirs(getenv func(string) string) bool {
	return !slices.Contains([]string{"", "no", "n", "false", "off", "0", "0.0"}, strings.ToLower(getenv("JUPYTER_PLATFORM_DIRS")))
}

func pythonPrefix() string {
	for _, python := range []string{"python3", "python"} {
		if out, err := exec.Command(python, "-c", "import sys; print(sys.prefix)").Output(); err == nil {
			return strings.TrimSpace(string(out))
		}
	}
	return ""
}

// isTemporary reports whether go run built the program: in its work folder, or in the cache that it trims.
func isTemporary(program string) bool {
	return regexp.MustCompile(`/go-build\d+/|/[0-9a-f]{64}-d/[^/]+$`).MatchString(filepath.ToSlash(program))
}

func writeSpec(folder, program string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if isTemporary(program) {
		binary, err := os.ReadFile(program)
		if err != nil {
			return err
		}
		program = filepath.Join(folder, kernelName+filepath.Ext(program))
		if err := replaceFile(program, binary, 0o755); err != nil {
			return err
		}
	}
	for _, size := range []int{32, 64} {
		logo, err := logoPNG(size)
		if err != nil {
			return err
		}
		if err := replaceFile(filepath.Join(folder, fmt.Sprintf("logo-%dx%[1]d.png", size)), logo, 0o644); err != nil {
			return err
		}
	}
	if err := replaceFile(filepath.Join(folder, "logo-svg.svg"), logoSVG(), 0o644); err != nil {
		return err
	}
	spec, err := json.MarshalIndent(kernelSpec{[]string{program, "kernel", "{connection_file}"}, kernelName, kernelName, "message"}, "", "  ")
	if err != nil {
		return err
	}
	return replaceFile(filepath.Join(folder, "kernel.json"), append(spec, '\n'), 0o644)
}

// replaceFile renames a new file over the old, which a running kernel may be using.
func replaceFile(path string, data []byte, mode os.FileMode) error {
	draft := path + ".new"
	err := os.WriteFile(draft, data, mode)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // it may never have been made
	}
	return err
}
