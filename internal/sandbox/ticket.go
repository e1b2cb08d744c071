// Package sandbox runs one command confined. The bridge issues a ticket for it, which bezel-hook redeems in three roles:
// the runner stands in for the command, the keeper is its parent inside, and the relay is its only way to the network.
package sandbox

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/shell"
	"bezel/internal/sandbox/profile"
)

// Job is what a ticket is for.
type Job struct {
	Command string        `json:"command"`
	Session string        `json:"session,omitempty"` // the bridge's key for it
	Scope   profile.Scope `json:"scope"`
	Explain bool          `json:"explain,omitempty"` // nothing will read its output for refusals, so any failure gets a hint
}

// ScopeOf returns where a command under a policy works, in a folder and perhaps in further worktrees.
func ScopeOf(policy approval.Policy, dir string, worktrees ...string) profile.Scope {
	place := policy.Place
	scope := profile.Scope{
		Home: place.Home, Bezel: place.Bezel, Gem: place.Gem, Dir: disk.Real(disk.OS{}, dir),
		Temp: place.Temp, Writable: policy.SandboxWritable, GitFiles: place.GitFiles,
	}
	if place.Tree != "" {
		// A worktree elsewhere is outside the tree, like any other folder.
		inside := slices.DeleteFunc(slices.Clone(worktrees), func(worktree string) bool { return !disk.Within(place.Tree, worktree) })
		scope.Trees = append([]string{place.Tree}, inside...)
	}
	return scope
}

// Ticket is the folder of one run, where no confined command can write. It can be redeemed once.
type Ticket string

// The job's file has a name for each stage.
const (
	issued   = "issued"
	redeemed = "redeemed"
	finished = "finished"
)

// TicketVariable gives a ticket to a shell that Wrap has wrapped.
const TicketVariable = "BEZEL_TICKET"

// Runner returns the program that redeems the tickets of one of Bezel's folders: the agents' copy of the hook.
func Runner(bezel string) string { return filepath.Join(bezel, "bin/bezel-hook") }

func tickets(bezel string) string { return filepath.Join(bezel, "sandbox") }

func (t Ticket) file(name string) string { return filepath.Join(string(t), name) }

// Issue writes a ticket.
func Issue(job Job) (Ticket, error) {
	t := Ticket(filepath.Join(tickets(job.Scope.Bezel), rand.Text()[:16]))
	data, err := json.Marshal(job)
	if err == nil {
		err = os.MkdirAll(string(t), 0o700)
	}
	if err == nil {
		err = errors.Join(os.WriteFile(t.file("run"), []byte(t.script(job)), 0o600), os.WriteFile(t.file(issued), data, 0o600))
	}
	if err != nil {
		_ = os.RemoveAll(string(t)) // or else Sweep does
		return "", fmt.Errorf("its ticket cannot be written: %w", err)
	}
	return t, nil
}

// Line returns what an agent's own shell runs in the command's place.
func (t Ticket) Line() string { return ". " + shell.Quote(t.file("run")) }

// args returns the runner's arguments for a program.
func (t Ticket) args(program ...string) []string {
	return append([]string{Flag, runnerRole, string(t)}, program...)
}

func (t Ticket) redeem() (job Job, err error) {
	err = os.Rename(t.file(issued), t.file(redeemed))
	if errors.Is(err, fs.ErrNotExist) {
		return job, errors.New("its ticket has been used or removed")
	} else if err != nil {
		return job, err
	}
	data, err := os.ReadFile(t.file(redeemed))
	if err == nil {
		err = json.Unmarshal(data, &job)
	}
	if err == nil && !filepath.IsAbs(job.Scope.Home) {
		err = errors.New("its ticket names no home")
	}
	return job, err
}

// Unused reports whether no runner has taken the ticket.
func (t Ticket) Unused() bool {
	_, err := os.Lstat(t.file(issued))
	return err == nil
}

// Discard removes the ticket of a command that has finished. Any other may yet be needed, by a command in the background.
func (t Ticket) Discard() {
	if _, err := os.Lstat(t.file(finished)); err == nil {
		_ = os.RemoveAll(string(t)) // or else Sweep does
	}
}

// Sweep removes what is more than a day old among the tickets.
func Sweep(bezel string) {
	entries, _ := os.ReadDir(tickets(bezel)) // there may be none
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(tickets(bezel), entry.Name())) // the next sweep tries again
		}
	}
}
