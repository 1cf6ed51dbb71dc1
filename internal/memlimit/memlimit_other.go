//go:build !linux && !js

package memlimit

func freeAddresses() int64 { return Unlimited }

func containerLimit() int64 { return Unlimited }
