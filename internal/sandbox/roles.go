package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"bezel/approval"
	"bezel/internal/sandbox/proxy"
	"bezel/internal/visible"
)

// Flag is the hook's first argument for a role in the sandbox.
const Flag = "--sandbox"

const (
	runnerRole = "run"
	keeperRole = "keep"
	relayRole  = "relay"
	probeRole  = "probe"
)

// NotRun is the exit code for a command that could not be confined, and so did not run.
const NotRun = 125

// Warden speaks for the user about one job.
type Warden interface {
	proxy.Judge
	Alert(text string)
	Spares(control string) bool // which has appeared, and can do no harm
}

// Main plays the role that its arguments name, and returns the exit code.
func Main(args []string, wardenOf func(Job) Warden) int {
	self, err := os.Executable()
	switch {
	case err != nil:
	case len(args) > 2 && args[0] == runnerRole:
		return Ticket(args[1]).Run(self, args[2:], wardenOf)
	case len(args) > 2 && args[0] == keeperRole:
		err = keep(args[1], args[2:])
	case len(args) == 2 && args[0] == relayRole:
		err = relay(Ticket(args[1]), wardenOf)
	case len(args) == 2 && args[0] == probeRole:
		err = attempt(args[1])
	default:
		err = errors.New("this is for Bezel's own use; try bezel sandbox -- COMMAND")
	}
	if err != nil {
		return notRun(err)
	}
	return 0
}

func notRun(cause error) int {
	say(notRunBecause + cause.Error())
	return NotRun
}

const (
	signature     = "◆ Bezel's sandbox: "
	notRunBecause = "the command was not run, since it cannot be confined: "
)

// SaysNotRun reports whether a line of output is the runner's, about a sandbox that did not start.
func SaysNotRun(line string) bool { return strings.Contains(line, signature+notRunBecause) }

func say(text string) { fmt.Fprintln(os.Stderr, signature+visible.Line(text)) }

// What an agent is told about a refusal.
const (
	Explanation = "ran in a sandbox, which refuses writes outside the project, changes to agents' settings and hooks, credentials, " +
		"unix sockets and direct connections"
	HowToLeave = "If it cannot do without, run it again with the first line `" + approval.OutsideMark + "`, which asks the user."
)

// pair returns the ends of a connection between two roles.
func pair() (a, b *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	return inherited(fds[0]), inherited(fds[1]), nil
}

// inherited takes up a descriptor, which no program that this one starts will get.
func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "")
}

// start runs a program with some files as its descriptors; a nil one is /dev/null.
// Package os would first try out the kernel with a process of its own, which costs a millisecond each time.
func start(line []string, how syscall.ProcAttr, files ...*os.File) (pid int, err error) {
	path, err := exec.LookPath(line[0])
	if err != nil {
		return 0, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer null.Close()
	for _, file := range files {
		how.Files = append(how.Files, cmp.Or(file, null).Fd())
	}
	pid, err = syscall.ForkExec(path, line, &how)
	runtime.KeepAlive(files)
	return pid, err
}
