package memlimit

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// freeAddresses is what `ulimit -v` and `ulimit -d` leave.
func freeAddresses() int64 {
	free := int64(Unlimited)
	for resource, field := range map[int]int{syscall.RLIMIT_AS: 0, syscall.RLIMIT_DATA: 5} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur < Unlimited {
			pages, _ := numberIn("/proc/self/statm", field)
			free = min(free, int64(limit.Cur)-pages*int64(os.Getpagesize()))
		}
	}
	return free
}

func containerLimit() int64 { return cgroupLimit(os.DirFS("/")) }

func numberIn(path string, field int) (n int64, ok bool) {
	data, err := os.ReadFile(path)
	if fields := strings.Fields(string(data)); err == nil && field < len(fields) {
		n, err = strconv.ParseInt(fields[field], 10, 64)
		return n, err == nil
	}
	return 0, false
}
