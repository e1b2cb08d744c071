// Package terminal finds the terminal that an agent runs in: it jumps there, and tells whether the user is looking at it.
package terminal

import (
	"errors"
	"strings"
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
// An app that needs AppleScript is asked only once Show has reached it.
func (r Ref) InFront(frontmost string) bool {
	h, known := hosts()[frontmost]
	if r.TmuxPane != "" {
		return known && r.paneInFront(frontmost)
	}
	return known && r.Bundle == frontmost && h.inFront(r)
}

// Noted returns the terminal as it is.
//
// Deprecated: a terminal is known by its device, so there is nothing to note while it has the focus.
func (r Ref) Noted() Ref { return r }
