package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func find(pid int) (Process, bool) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	text := string(data)
	open, end := strings.Index(text, "("), strings.LastIndex(text, ")")
	fields := strings.Fields(text[end+1:])
	if open < 0 || len(fields) < 20 || fields[0] == "Z" {
		return Process{}, false
	}
	p := Process{PID: pid, Name: text[open+1 : end]}
	p.Parent, _ = strconv.Atoi(fields[1])
	p.Start, _ = strconv.ParseInt(fields[19], 10, 64)
	const pseudoTerminals = 136
	if device, _ := strconv.ParseUint(fields[4], 10, 64); unix.Major(device) == pseudoTerminals {
		p.TTY = fmt.Sprintf("/dev/pts/%d", unix.Minor(device))
	}
	return p, true
}

func args(pid int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
}

// Peer returns the process and the user at the other end of a Unix socket.
func Peer(socket uintptr) (pid, uid int, err error) {
	peer, err := unix.GetsockoptUcred(int(socket), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	return int(peer.Pid), int(peer.Uid), nil
}
