package terminal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"bezel/internal/program"
)

const (
	briefly = 3 * time.Second
	// consentWait is for a script that may raise macOS's Automation prompt, which goes away when the script is killed.
	consentWait = 5 * time.Minute
)

// consented holds the apps that a script has reached in this run. Only those are asked anything that the user did not click for.
var consented sync.Map

var errNoConsent = errors.New("macOS does not let Bezel control that terminal; " +
	"allow it in System Settings › Privacy & Security › Automation")

// script runs AppleScript on the terminal's app. Values go in as arguments, never into its text.
func (r Ref) script(limit time.Duration, source string, args ...string) (string, error) {
	output, err := r.runFor(limit, "osascript", append([]string{"-e", source, "--"}, args...)...)
	if err == nil {
		consented.Store(r.Bundle, true)
	}
	failure, ran := errors.AsType[*exec.ExitError](err)
	if ran && !failure.Exited() { // it was killed, perhaps behind a new prompt, which must not be raised again and again
		consented.Delete(r.Bundle)
	}
	if ran && bytes.Contains(failure.Stderr, []byte("(-1743)")) {
		consented.Delete(r.Bundle)
		return "", errNoConsent
	}
	return output, err
}

func (r Ref) run(name string, args ...string) (string, error) {
	return r.runFor(briefly, name, args...)
}

func (r Ref) runFor(limit time.Duration, name string, args ...string) (string, error) {
	path, err := program.Find(name, r.Tree)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	command := exec.CommandContext(ctx, path, args...)
	command.WaitDelay = time.Second
	if name == "wezterm" && r.Socket != "" {
		command.Env = append(os.Environ(), "WEZTERM_UNIX_SOCKET="+r.Socket)
	}
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed: %w", name, err)
	}
	return strings.TrimSpace(string(output)), nil
}
