package kernel

import (
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDataFolder(t *testing.T) {
	for _, test := range []struct {
		options           InstallOptions
		system, env, want string
	}{
		{InstallOptions{}, "linux", "HOME=/h", "/h/.local/share/jupyter"},
		{InstallOptions{}, "linux", "HOME=/h XDG_DATA_HOME=/x", "/x/jupyter"},
		{InstallOptions{}, "darwin", "HOME=/h XDG_DATA_HOME=/x", "/h/Library/Jupyter"},
		{InstallOptions{}, "windows", "HOME=/h APPDATA=/a", "/a/jupyter"},
		{InstallOptions{}, "windows", "APPDATA=/a JUPYTER_DATA_DIR=/j", "/j"},
		{InstallOptions{}, "windows", "APPDATA=/a LOCALAPPDATA=/l JUPYTER_PLATFORM_DIRS=1", "/l/Jupyter"},
		{InstallOptions{}, "darwin", "HOME=/h JUPYTER_PLATFORM_DIRS=yes", "/h/Library/Application Support/Jupyter"},
		{InstallOptions{}, "darwin", "HOME=/h JUPYTER_PLATFORM_DIRS=Off", "/h/Library/Jupyter"},
		{InstallOptions{}, "linux", "", ""},
		{InstallOptions{Prefix: "/p"}, "linux", "JUPYTER_DATA_DIR=/j", "/p/share/jupyter"},
		{InstallOptions{SysPrefix: true}, "linux", "CONDA_PREFIX=/c", "/c/share/jupyter"},
		{InstallOptions{SysPrefix: true}, "linux", "CONDA_PREFIX=/c VIRTUAL_ENV=/v", "/v/share/jupyter"},
	} {
		env := map[string]string{}
		for pair := range strings.FieldsSeq(test.env) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		got, err := test.options.dataFolder(test.system, func(name string) string { return env[name] })
		if filepath.ToSlash(got) != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}

func TestOnlyAProgramOfGoRunIsCopied(t *testing.T) {
	for place, copied := range map[string]bool{
		"bin/adrepl":                     false,
		"go-build-tools/adrepl":          false,
		"go-build123456/b001/exe/adrepl": true,
		"cache/ab/" + strings.Repeat("ab", 32) + "-d/adrepl": true,
	} {
		program, folder := filepath.Join(t.TempDir(), place), filepath.Join(t.TempDir(), "kernels", "adrepl")
		must(t, os.MkdirAll(filepath.Dir(program), 0o755))
		must(t, os.WriteFile(program, []byte("program"), 0o755))
		must(t, writeSpec(folder, program))
		must(t, writeSpec(folder, program)) // over an earlier one
		if copied {
			must(t, os.Remove(program))
			program = filepath.Join(folder, "adrepl")
		}
		text, err := os.ReadFile(filepath.Join(folder, "kernel.json"))
		must(t, err)
		var spec object
		must(t, json.Unmarshal(text, &spec))
		equal(t, spec, object{"argv": []any{program, "kernel", "{connection_file}"}, "display_name": "adrepl", "language": "adrepl", "interrupt_mode": "message"})
		binary, err := os.ReadFile(program)
		must(t, err)
		equal(t, string(binary), "program")

		logo, err := os.ReadFile(filepath.Join(folder, "logo-64x64.png"))
		must(t, err)
		size, err := png.DecodeConfig(strings.NewReader(string(logo)))
		must(t, err)
		equal(t, size.Width, 64)
	}
}
