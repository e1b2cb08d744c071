// Package terminal finds the terminal that an agent runs in: it jumps there, and tells whether the user is looking at it.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"bezel/internal/program"
)

// Ref says where a shard's terminal is.
type Ref struct {
	TTY     string
	Bundle  string // the terminal app
	Path    string // the agent's PATH, on which Bezel looks but from which it runs nothing
	Tree    string // the agent's
	Surface string // the app's own name for the tab or pane
	Socket  string // through which that app is asked

	TmuxSocket, TmuxPane string
}

// Variables lists the environment variables that Find reads.
func Variables() []string {
	return strings.Fields("PATH TERM_PROGRAM __CFBundleIdentifier ITERM_SESSION_ID TMUX TMUX_PANE WEZTERM_PANE WEZTERM_UNIX_SOCKET KITTY_WINDOW_ID KITTY_LISTEN_ON")
}

// Find works out a terminal from an agent's environment and its terminal device.
func Find(env map[string]string, tty string) Ref {
	ref := Ref{TTY: tty, Path: env["PATH"], Bundle: env["__CFBundleIdentifier"]}
	for bundle, h := range hosts() {
		isKitty := bundle == kitty && env["KITTY_WINDOW_ID"] != "" && env["TERM_PROGRAM"] == ""
		if ref.Bundle == "" && (h.program == env["TERM_PROGRAM"] || isKitty) {
			ref.Bundle = bundle
		}
	}
	// Within tmux the other variables are those of whichever tab started its server.
	if socket, _, _ := strings.Cut(env["TMUX"], ","); socket != "" && env["TMUX_PANE"] != "" {
		ref.TmuxSocket, ref.TmuxPane = socket, env["TMUX_PANE"]
		return ref
	}
	h := hosts()[ref.Bundle]
	ref.Surface, ref.Socket = env[h.surfaceVariable], env[h.socketVariable]
	if _, id, ok := strings.Cut(ref.Surface, ":"); ok { // iTerm2's "w0t1p0:ID"
		ref.Surface = id
	}
	return ref
}

// Known reports whether there is anywhere to jump to.
func (r Ref) Known() bool { return r.Bundle != "" || r.TmuxPane != "" }

// Show brings the terminal's tab or pane forward.
func (r Ref) Show() error {
	if r.TmuxPane != "" {
		outer, err := r.showPane()
		r = outer
		if err != nil || r.Bundle == "" {
			return err
		}
	}
	var err error
	if h, ok := hosts()[r.Bundle]; ok {
		err = h.show(r)
	}
	_, opening := r.run("open", "-b", r.Bundle)
	return errors.Join(err, opening)
}

// InFront reports whether the user is surely looking at the terminal, given the app that is frontmost.
func (r Ref) InFront(frontmost string) bool {
	h, known := hosts()[frontmost]
	if r.TmuxPane != "" {
		return known && r.paneInFront(frontmost)
	}
	return known && r.Bundle == frontmost && h.inFront(r)
}

// Noted returns the terminal with what can be learnt only while it has the focus, as it has when a session starts.
func (r Ref) Noted() Ref {
	if r.Bundle == ghostty && r.TmuxPane == "" {
		r.Surface, _ = r.script(ghosttyFocused)
	}
	return r
}

// Notify shows a system notification, where the system has them, without waiting for it.
func Notify(text string) {
	name, args := "notify-send", []string{"--", "Bezel", text}
	if runtime.GOOS == "darwin" {
		const display = `display notification (item 1 of argv) with title "Bezel"`
		name, args = "osascript", []string{"-e", "on run argv", "-e", display, "-e", "end run", "--", text}
	}
	here, _ := os.Getwd() // a hook has its agent's PATH, and runs in its tree
	path, err := program.Find(name, here)
	if err != nil {
		return
	}
	command := exec.Command(path, args...)
	err = command.Start()
	if err == nil {
		go func() { _ = command.Wait() }() // nothing more can be done for a notification that fails
	}
}

// script runs AppleScript. Values go in as arguments, never into its text.
func (r Ref) script(source string, args ...string) (string, error) {
	return r.run("osascript", append([]string{"-e", source, "--"}, args...)...)
}

func (r Ref) run(name string, args ...string) (string, error) {
	path, err := program.Find(name, r.Tree)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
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
