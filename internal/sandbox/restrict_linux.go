package sandbox

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// restrict closes, for this thread's children, what mounts and namespaces leave open: above all, unix sockets outside some folders.
func restrict(sockets []string) (kin, error) {
	err := errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), // its other threads stay unrestricted, and must not be traced
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
	)
	if err != nil {
		return kin{}, err
	}
	families := []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
	if landlock(sockets) == nil { // an older kernel cannot tell one unix socket from another
		families = append(families, unix.AF_UNIX)
	}
	return kin{await: func() { reapUntil(0) }}, filterCalls(families)
}

// landlock leaves the unix sockets within some folders, and those that the command makes itself.
func landlock(folders []string) error {
	const connect, move = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX, unix.LANDLOCK_ACCESS_FS_REFER // any ruleset forbids moving by default
	handled := unix.LandlockRulesetAttr{Handled_access_fs: connect | move}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled.Handled_access_fs), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	err := allowBelow(ruleset, "/", move)
	for _, folder := range folders {
		err = errors.Join(err, allowBelow(ruleset, folder, connect))
	}
	if err != nil {
		return err
	}
	_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	return failure(errno)
}

func allowBelow(ruleset uintptr, folder string, access uint64) error {
	fd, err := unix.Open(folder, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return failure(errno)
}

func failure(errno unix.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}
