package sandbox

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Where the kernel puts the parts of a call, on a little-endian processor.
const (
	callNumber     = 0
	callConvention = 4
	firstArgument  = 16
	secondArgument = 24
)

const (
	permitted = unix.SECCOMP_RET_ALLOW
	forbidden = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
)

type filter = []unix.SockFilter

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}
func give(result uint32) filter { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: result}} }

// when runs some steps if what was loaded is a value. They must end in a result.
func when(value uint32, steps ...filter) filter {
	body := slices.Concat(steps...)
	return append(filter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func among(values []uint32, result uint32) (steps filter) {
	for _, value := range values {
		steps = append(steps, when(value, give(result))...)
	}
	return steps
}

// filterCalls leaves the sockets of some families. It takes away the kernel's key rings, typing into the terminal,
// and io_uring, through which sockets could be made unseen.
func filterCalls(families []uint32) error {
	convention, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("there is no filter of system calls for %s", runtime.GOARCH)
	}
	const x32, kindOfSocket = 0x40000000, 0xf
	pairs := give(permitted)
	if !slices.Contains(families, unix.AF_UNIX) { // one of a pair of datagram sockets can send to any path
		kind := filter{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: kindOfSocket}}
		pairs = slices.Concat(load(secondArgument), kind, among([]uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, permitted), give(forbidden))
	}
	steps := slices.Concat(load(callConvention), when(convention,
		load(callNumber), filter{{Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: x32, Jf: 1}}, give(forbidden),
		among([]uint32{unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY}, forbidden),
		when(unix.SYS_SOCKET, load(firstArgument), among(families, permitted), give(forbidden)),
		when(unix.SYS_SOCKETPAIR, pairs),
		when(unix.SYS_IOCTL, load(secondArgument), among([]uint32{unix.TIOCSTI, unix.TIOCLINUX}, forbidden), give(permitted)),
		give(permitted),
	), give(unix.SECCOMP_RET_KILL_PROCESS))
	program := unix.SockFprog{Len: uint16(len(steps)), Filter: &steps[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	return failure(errno)
}
