package memlimit

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// cgroupLimit is the least memory that this process's control group, or one above
// it, may use: that of a container, an account or a service.
func cgroupLimit(root fs.FS) int64 {
	limit := int64(Unlimited)
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup") // without it, a container still shows its limit at the top
	for line := range strings.Lines("0::/\n" + string(memberships)) {
		var mount, file string
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(fields) < 3:
			continue
		case fields[1] == "": // version 2
			mount, file = "sys/fs/cgroup", "memory.max"
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		default:
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			const none = 1 << 60 // version 1 writes a huge number for no limit
			data, _ := fs.ReadFile(root, path.Join(mount, group, file))
			if n, err := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64); err == nil && n < none {
				limit = min(limit, n)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}
