package process

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

func find(pid int) (Process, bool) {
	const zombie, pseudoTerminals = 5, 16
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return Process{}, false
	}
	p := Process{PID: pid, Parent: int(info.Eproc.Ppid), Start: info.Proc.P_starttime.Nano(), Name: unix.ByteSliceToString(info.Proc.P_comm[:])}
	if device := uint64(uint32(info.Eproc.Tdev)); unix.Major(device) == pseudoTerminals {
		p.TTY = fmt.Sprintf("/dev/ttys%03d", unix.Minor(device))
	}
	return p, true
}

// args reads a count, the program's path, padding, and then that many arguments.
func args(pid int) []string {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	line := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return line[:min(len(line), int(binary.NativeEndian.Uint32(data)))]
}

// Peer returns the process and the user at the other end of a Unix socket.
func Peer(socket uintptr) (pid, uid int, err error) {
	peer, err := unix.GetsockoptXucred(int(socket), unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, err = unix.GetsockoptInt(int(socket), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid, int(peer.Uid), err
}
