//go:build ui

package ui

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/screen"
)

// atWork is an app whose gem has a commit, a changed file and an untracked one.
func atWork(t *testing.T) *screen.Screen {
	s := launch(t)
	s.Git("add . && git commit -qm start")
	s.Sh("echo more >> src/main.go; echo mine > notes.md")
	return s
}

// runUnasked has a command run with no card. It does what the script says.
func runUnasked(s *screen.Screen, line, script string) {
	send(s, "PreToolUse", line)
	s.Sh(script)
	send(s, "PostToolUse", line)
}

func lossPanel(s *screen.Screen) string {
	state, err := s.Client().State()
	require.NoError(s.T, err)
	require.Len(s.T, state.Losses, 1)
	return fmt.Sprintf("loss-%d", state.Losses[0].ID)
}

func TestATurnsLossIsUndoneFromItsPanel(t *testing.T) {
	s := atWork(t)
	runUnasked(s, "./tidy.sh", "rm notes.md")
	runUnasked(s, "./reset.sh", "git checkout -q .")
	panel := lossPanel(s)
	s.Reads(panel, "why", "notes.md, src/main.go")
	assert.False(t, s.Window(panel).Key)

	s.Click(panel, "undo")
	s.Reads("undo", "report", "+mine")
	s.Click("undo", "undo-close")
	s.Gone("undo")
	require.False(t, s.Exists("notes.md"))

	s.Click(panel, "undo")
	s.Click("undo", "undo-now")
	s.Reads("undo", "report", "Restored notes.md, src/main.go.")
	assert.Equal(t, []string{"mine\n", "package main\nmore\n"}, []string{s.Read("notes.md"), s.Read("src/main.go")})
	s.Gone(panel)
	assert.Contains(t, send(s, "PreToolUse", "ls").Text(), "notes.md")
}

func TestADismissedLossCanBeUndoneFromTheMenu(t *testing.T) {
	s := atWork(t)
	send(s, "PreToolUse", "ls")
	s.Choose("", "status", "gem-shop", "undo-last")
	s.Reads("undo", "undo-heading", "nothing to undo")
	assert.False(t, s.Find("undo", "undo-now").Enabled)

	runUnasked(s, "./tidy.sh", "rm notes.md")
	panel := lossPanel(s)
	s.Click(panel, "dismiss")
	s.Gone(panel)
	s.Choose("", "status", "gem-shop", "undo-last")
	s.Click("undo", "undo-now")
	s.Reads("undo", "undo-heading", "Undone")
	assert.Equal(t, "mine\n", s.Read("notes.md"))
}

func TestHistoryShowsWhatEachCallChanged(t *testing.T) {
	s := atWork(t)
	const line = "git reset --hard"
	send(s, "PreToolUse", line)
	hook, card := command(s, line)
	s.Reads(card, "stake", "It discards changes to 1 file (+1 −0): src/main.go. Bezel can undo this.")
	s.Click(card, "allow", "really-allow")
	hook.Wait()
	s.Sh(line)
	send(s, "PostToolUse", line)
	runUnasked(s, "make", "touch made")

	s.Choose("", "status", "settings")
	s.Click("settings", "History", "make")
	s.Reads("settings", "entry", "without asking")
	assert.Contains(t, s.Find("settings", "reset --hard").Text, "src/main.go")
	s.Click("settings", "reset --hard", "history-undo")
	s.Click("undo", "undo-now")
	s.Find("settings", "undone")
	assert.Equal(t, []any{"package main\nmore\n", true}, []any{s.Read("src/main.go"), s.Exists("made")})
}

func TestCheckpointsAreSwitchedOffInSettings(t *testing.T) {
	s := atWork(t)
	s.Choose("", "status", "settings")
	s.Click("settings", "checkpoints")
	s.Until("settings", "checkpoints", func(v screen.View) bool { return !v.On })
	runUnasked(s, "./tidy.sh", "rm notes.md")
	assert.Contains(t, s.Bezel("undo", "--list"), "no checkpoint")

	s.Choose("", "status", "gem-shop", "gem-settings")
	s.Choose("gem", "gem-checkpoints", "on")
	s.Reads("gem", "gem-checkpoints", "On")
	runUnasked(s, "./reset.sh", "git checkout -q .")
	assert.Contains(t, s.Bezel("undo", "--list"), "./reset.sh")
}
