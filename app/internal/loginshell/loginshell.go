// Package loginshell gives an app that Finder started the variables that its user's terminals have, such as where agents keep their settings.
package loginshell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"bezel/internal/program"
)

// marker sets the variables apart from whatever a profile prints.
const marker = "--bezel--"

// Adopt sets PATH, and the variables that this process lacks, as a login shell has them. It does nothing if a terminal started the process.
func Adopt(limit time.Duration) error {
	shell := os.Getenv("SHELL")
	if os.Getenv("TERM") != "" || shell == "" {
		return nil
	}
	variables, err := read(shell, limit)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		_, set := os.LookupEnv(name)
		ofThatShell := slices.Contains([]string{"", "_", "PWD", "OLDPWD", "SHLVL"}, name)
		if name == "PATH" || !set && !ofThatShell {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	if err != nil {
		return fmt.Errorf("your shell's variables could not be read, so Settings may look for agents in the wrong folders; "+
			"bezel doctor in a terminal is exact (%s: %w)", shell, err)
	}
	return nil
}

func read(shell string, limit time.Duration) ([]string, error) {
	if !program.Safe(shell) {
		return nil, errors.New("it lies in a project or in temp")
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	// Interactive too, since most people set variables in .zshrc.
	command := exec.CommandContext(ctx, shell, "-l", "-i", "-c", "/bin/echo "+marker+"; /usr/bin/env -0; /bin/echo "+marker)
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 200*time.Millisecond
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, err := command.Output()
	_, rest, _ := strings.Cut(string(output), marker+"\n")
	variables, _, whole := strings.Cut(rest, "\x00"+marker)
	switch {
	case whole: // even if something that the profile started still holds the pipe
		return strings.Split(variables, "\x00"), nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("it took more than %v", limit)
	case err == nil:
		err = errors.New("it printed none")
	}
	return nil, err
}
