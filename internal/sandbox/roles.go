package sandbox

import (
	"errors"
	"fmt"
	"os"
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
	code, err := 0, errors.New("this is for Bezel's own use; try bezel sandbox -- COMMAND")
	switch {
	case len(args) > 2 && args[0] == runnerRole:
		code, err = run(Ticket(args[1]), args[2:], wardenOf)
	case len(args) > 2 && args[0] == keeperRole:
		err = keep(args[1], args[2:])
	case len(args) == 2 && args[0] == relayRole:
		err = relay(Ticket(args[1]), wardenOf)
	case len(args) == 2 && args[0] == probeRole:
		err = attempt(args[1])
	}
	if err != nil {
		say(notRunBecause + err.Error())
		return NotRun
	}
	return code
}

const (
	signature     = "◆ Bezel's sandbox: "
	notRunBecause = "the command was not run, since it cannot be confined: "
)

// SaysNotRun reports whether a line of output is the runner's, about a sandbox that did not start.
func SaysNotRun(line string) bool { return strings.Contains(line, signature+notRunBecause) }

func say(text string) { fmt.Fprintln(os.Stderr, signature+visible.Line(text)) }

// HowToLeave tells an agent what to do about a refusal.
const HowToLeave = "If it must do that, run it again with the first line `" + approval.OutsideMark + "`, which asks the user."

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
