//go:build !js && !((amd64 || arm64) && (linux || darwin || freebsd || netbsd || windows))

package jit

import (
	"context"

	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// An Engine has no compiler on this system.
type Engine struct{}

// Available reports whether an [Engine] can run here.
func Available() bool { return false }

// Run is that of [engine.Engine].
func (*Engine) Run(context.Context, *ir.Func, []ir.Data, interp.Env) (interp.Result, error) {
	return interp.Result{}, ErrUnavailable
}

// Close is that of [engine.Engine].
func (*Engine) Close() {}
