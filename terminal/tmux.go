package terminal

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"bezel/internal/visible"
	"bezel/terminal/process"
)

func (r Ref) tmux(args ...string) (string, error) {
	return r.run("tmux", append([]string{"-u", "-S", r.TmuxSocket}, args...)...)
}

// tmuxClient is a terminal that is attached to tmux.
type tmuxClient struct {
	tty, session, pane string
	pid, activity      int
	focused            bool // known only where its terminal reports the focus
}

// clients lists the attached terminals, the one last used first.
func (r Ref) clients() []tmuxClient {
	output, _ := r.tmux("list-clients", "-F", "#{client_tty} #{session_id} #{pane_id} #{client_pid} #{client_activity} #{focus-events},#{client_flags}")
	var clients []tmuxClient
	for line := range strings.Lines(output) {
		if fields := strings.Fields(line); len(fields) == 6 {
			c := tmuxClient{tty: fields[0], session: fields[1], pane: fields[2]}
			c.pid, _ = strconv.Atoi(fields[3])
			c.activity, _ = strconv.Atoi(fields[4])
			c.focused = strings.HasPrefix(fields[5], "1,") && slices.Contains(strings.Split(fields[5], ","), "focused")
			clients = append(clients, c)
		}
	}
	slices.SortStableFunc(clients, func(a, b tmuxClient) int { return b.activity - a.activity })
	return clients
}

// outer returns the terminal that a client runs in.
func (r Ref) outer(c tmuxClient) Ref {
	for _, ancestor := range process.Lineage(c.pid) {
		for bundle, h := range hosts() {
			if strings.HasPrefix(ancestor.Name, h.process) {
				return Ref{TTY: c.tty, Bundle: bundle, Tree: r.Tree}
			}
		}
	}
	return Ref{TTY: c.tty, Bundle: r.Bundle, Tree: r.Tree}
}

// showPane selects the pane in the client that shows its session, or else in the one last used, and returns that client's terminal.
func (r Ref) showPane() (Ref, error) {
	session, err := r.tmux("select-window", "-t", r.TmuxPane, ";", "select-pane", "-t", r.TmuxPane, ";", "display-message", "-p", "-t", r.TmuxPane, "#{session_id}")
	clients := r.clients()
	if err != nil || len(clients) == 0 {
		return Ref{}, err
	}
	client := clients[max(slices.IndexFunc(clients, func(c tmuxClient) bool { return c.session == session }), 0)]
	_, err = r.tmux("switch-client", "-c", client.tty, "-t", r.TmuxPane)
	return r.outer(client), err
}

func (r Ref) paneInFront(frontmost string) bool {
	return slices.ContainsFunc(r.clients(), func(c tmuxClient) bool {
		if c.pane != r.TmuxPane {
			return false
		}
		outer := r.outer(c)
		outer.Bundle = cmp.Or(outer.Bundle, frontmost)
		return outer.Bundle == frontmost && (c.focused || hosts()[frontmost].inFront(outer))
	})
}

// Type enters one line into a tmux pane, as its user would, but only at a prompt that is surely empty.
func (r Ref) Type(line string) error {
	const format = "#{pane_id} #{pane_in_mode}#{pane_dead} #{cursor_y}"
	output, err := r.tmux("display-message", "-p", "-t", r.TmuxPane, format, ";", "capture-pane", "-e", "-p", "-t", r.TmuxPane)
	state, screen, _ := strings.Cut(output, "\n")
	number, live := strings.CutPrefix(state, r.TmuxPane+" 00 ")
	row, unknown := strconv.Atoi(number)
	if err != nil || !live || unknown != nil {
		return errors.New("the pane is gone, or is not taking keys")
	}
	if !emptyPrompt(screen, row) {
		return errors.New("the pane's prompt may hold the user's own words")
	}
	// The space keeps a final ";" from being read as the end of tmux's command.
	if _, err := r.tmux("send-keys", "-t", r.TmuxPane, "-l", "--", visible.Line(line)+" "); err != nil {
		return err
	}
	time.Sleep(150 * time.Millisecond) // an Enter that comes with the text is taken for part of a paste
	_, err = r.tmux("send-keys", "-t", r.TmuxPane, "Enter")
	return err
}
