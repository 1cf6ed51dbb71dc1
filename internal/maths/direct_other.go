//go:build !amd64

package maths

import "context"

func (*Product) multiplyDirect(context.Context) (done bool, err error) { return false, nil }
