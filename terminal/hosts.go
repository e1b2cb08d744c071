package terminal

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

const (
	appleTerminal = "com.apple.Terminal"
	iterm         = "com.googlecode.iterm2"
	ghostty       = "com.mitchellh.ghostty"
	wezterm       = "com.github.wez.wezterm"
	kitty         = "net.kovidgoyal.kitty"
)

// host is a terminal app.
type host struct {
	program                         string // its TERM_PROGRAM
	process                         string // how the name of its process starts
	surfaceVariable, socketVariable string

	show    func(Ref) error
	inFront func(Ref) bool
}

func hosts() map[string]host {
	scripted := func(program, process, variable, show, focused string) host {
		return host{
			program: program, process: process, surfaceVariable: variable,
			show: func(r Ref) error {
				_, err := r.script(consentWait, patiently(show), r.TTY, r.Surface)
				return err
			},
			inFront: func(r Ref) bool {
				if _, reached := consented.Load(r.Bundle); !reached {
					return false
				}
				current, _ := r.script(briefly, focused)
				return current != "" && current == r.TTY
			},
		}
	}
	return map[string]host{
		appleTerminal: scripted("Apple_Terminal", "Terminal", "", terminalShow, terminalFocused),
		iterm:         scripted("iTerm.app", "iTerm", "ITERM_SESSION_ID", itermShow, itermFocused),
		ghostty:       scripted("ghostty", "ghostty", "", ghosttyShow, ghosttyFocused),
		wezterm:       {"WezTerm", "wezterm", "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET", weztermShow, weztermInFront},
		kitty:         {"kitty", "kitty", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON", kittyShow, kittyInFront},
	}
}

// patiently makes a script of some lines, which waits for the user's consent for as long as its process may.
func patiently(lines string) string {
	return fmt.Sprintf("on run argv\nwith timeout of %.0f seconds%s\nend timeout\nend run", consentWait.Seconds(), lines)
}

const (
	terminalFocused = `tell application id "com.apple.Terminal" to return tty of selected tab of front window`
	terminalShow    = `
	tell application id "com.apple.Terminal"
		repeat with aWindow in windows
			repeat with aTab in tabs of aWindow
				if tty of aTab is item 1 of argv then
					set selected of aTab to true
					set frontmost of aWindow to true
					return
				end if
			end repeat
		end repeat
	end tell`

	itermFocused = `tell application id "com.googlecode.iterm2" to return tty of current session of current window`
	itermShow    = `
	tell application id "com.googlecode.iterm2"
		repeat with aWindow in windows
			repeat with aTab in tabs of aWindow
				repeat with aSession in sessions of aTab
					if tty of aSession is item 1 of argv or unique id of aSession is item 2 of argv then
						select aSession
						select aTab
						select aWindow
						return
					end if
				end repeat
			end repeat
		end repeat
	end tell`

	// Where Ghostty's dictionary has no tty, no card is hidden and only the app comes forward.
	ghosttyFocused = `tell application id "com.mitchellh.ghostty" to return tty of focused terminal of selected tab of front window`
	ghosttyShow    = `
	tell application id "com.mitchellh.ghostty"
		repeat with aTerminal in terminals
			try
				if tty of aTerminal is item 1 of argv then
					focus aTerminal
					return
				end if
			end try
		end repeat
	end tell`
)

// list runs a command that prints JSON. A failure leaves the list empty, which reads as "unsure".
func list[T any](r Ref, name string, args ...string) (items []T) {
	output, _ := r.run(name, args...)
	_ = json.Unmarshal([]byte(output), &items)
	return items
}

func weztermPane(r Ref) string {
	type pane struct {
		ID  int    `json:"pane_id"`
		TTY string `json:"tty_name"`
	}
	if r.Surface == "" && r.TTY != "" {
		for _, p := range list[pane](r, "wezterm", "cli", "list", "--format", "json") {
			if p.TTY == r.TTY {
				return strconv.Itoa(p.ID)
			}
		}
	}
	return r.Surface
}

func weztermShow(r Ref) error {
	_, err := r.run("wezterm", "cli", "activate-pane", "--pane-id="+weztermPane(r))
	return err
}

func weztermInFront(r Ref) bool {
	type client struct {
		Pane *int `json:"focused_pane_id"`
	}
	clients := list[client](r, "wezterm", "cli", "list-clients", "--format", "json")
	return len(clients) == 1 && clients[0].Pane != nil && strconv.Itoa(*clients[0].Pane) == weztermPane(r)
}

// kittyShow needs kitty's remote control. Without it, the app alone comes forward.
func kittyShow(r Ref) error {
	if r.Socket == "" {
		return nil
	}
	_, err := r.run("kitten", "@", "--to="+r.Socket, "focus-window", "--match=id:"+r.Surface)
	return err
}

func kittyInFront(r Ref) bool {
	type node struct {
		ID            int
		Focused       bool `json:"is_focused"`
		Tabs, Windows []node
	}
	var focused func(node) bool
	focused = func(n node) bool {
		within := slices.Concat(n.Tabs, n.Windows)
		return n.Focused && (len(within) == 0 && strconv.Itoa(n.ID) == r.Surface || slices.ContainsFunc(within, focused))
	}
	return r.Socket != "" && slices.ContainsFunc(list[node](r, "kitten", "@", "--to="+r.Socket, "ls"), focused)
}
