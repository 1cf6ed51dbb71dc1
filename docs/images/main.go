//go:build tools

// This program makes the README's pictures from real output. It needs tmux,
// JupyterLab and Chromium. From the top of the repository:
//
//	go run -tags tools ./docs/images
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/adrepl/adrepl/internal/jupytertest"
)

const definition = "fn f(x: f32) -> f32 { if x < 0.5 { let k = 2 * x; k * x } else { let k = 3 * x; k * x } }"

// scale keeps the pictures sharp on a dense screen.
const scale = 1.5

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	folder, err := os.MkdirTemp("", "adrepl-images")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	jupyter, err := jupytertest.Install(ctx, folder)
	if err != nil {
		return err
	}
	lab, err := jupyter.StartLab(ctx)
	if err != nil {
		return err
	}
	defer lab.Close()

	notebook, err := notebookPicture(lab)
	if err != nil {
		return err
	}
	screen, err := typeAtPrompt(ctx, jupyter, definition, "grad(f)(2.0)", ":tape f")
	if err != nil {
		return err
	}
	terminal, err := terminalPicture(lab.Tab, screen)
	if err != nil {
		return err
	}
	return errors.Join(save("notebook.png", notebook), save("tape.png", terminal))
}

func notebookPicture(lab *jupytertest.Lab) ([]byte, error) {
	lab.Width = 1100
	err := lab.Run("gradients.ipynb",
		"fn f(x: f64) -> f64 {\n    let mut y = x;\n    for i in 0..3 {\n        y = sin(y) * x;\n    }\n    y\n}",
		":explain f(2.0)", ":tape f")
	if err != nil {
		return nil, err
	}
	if err := lab.PointAt(2, "push #1"); err != nil {
		return nil, err
	}
	return lab.Screenshot(scale)
}

func save(name string, picture []byte) error {
	small, err := shrink(picture)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("docs", "images", name), small, 0o644)
}
