package jit

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// forbidExecutableMemory does what systemd's MemoryDenyWriteExecute does: it sets
// PR_SET_MDWE, or on a kernel without that, filters mprotect on this thread.
func forbidExecutableMemory() error {
	if unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0) == nil {
		return nil
	}
	const number, thirdArgument = 0, 32 // offsets in seccomp_data
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: number},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_MPROTECT, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: thirdArgument},
		{Code: unix.BPF_JMP | unix.BPF_JSET, K: unix.PROT_EXEC, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}

func TestALongRunIsInterpretedWhereExecutableMemoryIsForbidden(t *testing.T) {
	// The ban cannot be lifted, so the test runs itself in a process of its own.
	const inChild = "ADREPL_TEST_FORBID"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	if err := forbidExecutableMemory(); err != nil {
		t.Fatal(err)
	}
	const n = 1_000_000
	f := build(func(b *ir.Builder, _ values) values {
		return b.For(ir.Index(0), ir.Index(n), values{ir.Index(0)}, func(b *ir.Builder, i *ir.Value, sum values) values {
			return values{b.Binary(ir.OpAdd, sum[0], i)}
		}).Results
	})
	auto := Auto{Interpreter: new(interp.Machine), Compiler: new(Engine)}
	defer auto.Close()
	if _, err := auto.Compiler.Run(t.Context(), f, nil, interp.Env{}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("the JIT gave the error %v, want ErrUnavailable", err)
	}
	if got, err := auto.Run(t.Context(), f, nil, interp.Env{}); err != nil || got.Values[0].Bits != n*(n-1)/2 {
		t.Errorf("the run gave %v and the error %v", got.Values, err)
	}
}
