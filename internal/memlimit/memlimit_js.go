package memlimit

func freeAddresses() int64 { return Unlimited }

// A browser gives Go 4 GiB at most. Arrays get much less, since their memory grows by being copied.
func containerLimit() int64 { return 3 << 29 }
