//go:build !amd64 && !js

package maths

// kernels lists the kernels that this machine can run, fastest first.
func kernels() []kernel { return []kernel{portableKernel} }
