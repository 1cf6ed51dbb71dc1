package memlimit

import (
	"testing"
	"testing/fstest"
)

func TestTheLeastLimitAboveAProcessHolds(t *testing.T) {
	const v2, v1 = "sys/fs/cgroup/", "sys/fs/cgroup/memory/"
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"none":        {map[string]string{"proc/self/cgroup": "0::/a\n", v2 + "a/memory.max": "max\n"}, Unlimited},
		"a container": {map[string]string{v2 + "memory.max": "900\n"}, 900},
		"an account": {map[string]string{
			"proc/self/cgroup": "0::/user.slice/ada.slice/1.scope\n", v2 + "user.slice/memory.max": "800\n",
			v2 + "user.slice/ada.slice/memory.max": "500\n", v2 + "user.slice/ada.slice/1.scope/memory.max": "max\n", v2 + "user.slice/bob.slice/memory.max": "1\n",
		}, 500},
		"version 1": {map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/hub/ada\n", v1 + "hub/memory.limit_in_bytes": "700\n", v1 + "memory.limit_in_bytes": "9223372036854771712\n",
		}, 700},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
