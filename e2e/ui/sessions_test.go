//go:build ui

package ui

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bezel/e2e/screen"
)

func TestTheMenuListsSessionsAndAFinishIsAnnounced(t *testing.T) {
	s := desktop(t)
	s.Launch(installed(s)...)
	prompt(s, "s1", "Fix the cart")
	prompt(s, "s2", "Write the changelog")
	command(s, "make")
	s.Hook("claude", s.Payload("Stop", "", nil, fields{"session_id": "s2"})).Wait()
	records(s, "Claude Code has finished in shop: Write the changelog", 1)
	s.Click("", "status")
	s.Reads("", "shard-s1", "1 waiting: Fix the cart  (Claude Code #s1 · off)")
	s.Reads("", "shard-s2", "done: Write the changelog")
	s.Click("", "shard-s2")
	s.Reads("notice", "notice", "terminal cannot be shown")

	s.Choose("", "status", "settings")
	s.Click("settings", "Cards", "notify-finished")
	holds(s, s.Store.SettingsFile(), "notify_finished = false")
	s.Bezel("deny", s.Pending(1)[0].ID)
	s.Hook("claude", s.Payload("Stop", "", nil)).Wait()
	s.Click("", "status")
	s.Reads("", "shard-s1", "done")
	assert.NotContains(t, s.Recorded(), "Fix the cart")
}

func TestComingBackShowsWhatHappenedWithUndoAtHand(t *testing.T) {
	s := atWork(t)
	s.Bezel("config", "away_seconds", "2")
	s.Bezel("rules", "add", "deny", "shell", "git push")
	s.Away()
	prompt(s, "s1", "Write a report")
	runUnasked(s, "make report", "echo done > report.txt")
	send(s, "PreToolUse", "git push")
	s.Hook("claude", s.Payload("Stop", "", nil)).Wait()
	time.Sleep(4 * time.Second) // the absence
	assert.False(t, s.Shows("recap"))
	s.Do("mousemove", "40", "40")
	s.Reads("recap", "state-1", "Finished")
	s.Reads("recap", "account-1", "report.txt")
	s.Reads("recap", "account-1", "git push")
	s.Bezel("config", "away_seconds", "600")
	s.Click("recap", "undo-1")
	s.Click("undo", "undo-now")
	s.Reads("undo", "undo-heading", "Undone")
	assert.False(t, s.Exists("report.txt"))
	s.Click("recap", "dismiss")
	s.Gone("recap")
	s.Choose("", "status", "recap")
	s.Window("recap")
}

func rows(s *screen.Screen, count int) (texts []string) {
	s.T.Helper()
	s.Await("the rows", func() bool {
		texts = nil
		for _, view := range s.Window("settings").Views {
			if view.Class == "TableRow" {
				texts = append(texts, view.Text)
			}
		}
		return len(texts) == count
	})
	return texts
}

func TestHistoryFiltersCountsAndSuggests(t *testing.T) {
	s := launch(t)
	for range 2 {
		hook, _ := command(s, "cargo build")
		s.Bezel("approve", "--all")
		hook.Wait()
	}
	s.Hook("codex", s.Payload("PermissionRequest", "Bash", fields{"command": "make one\nmake two"}, fields{"session_id": "s2"}))
	s.Bezel("deny", s.Pending(1)[0].ID)
	runUnasked(s, "./tidy.sh", "true")
	s.Choose("", "status", "history")
	assert.NotContains(t, strings.Join(rows(s, 4), ""), `\n`)
	s.Reads("settings", "week", "1 of 4")
	s.Choose("settings", "filter-agent", "agent=codex")
	assert.Contains(t, rows(s, 1)[0], "main\tcodex\tdenied")
	s.Choose("settings", "filter-agent", "agent=.")
	s.Choose("settings", "filter-shard", "shard=s1")
	rows(s, 3)
	s.Choose("settings", "filter-gem", "gem=shop")
	s.Choose("settings", "filter-since", "since=1h")
	s.Choose("settings", "filter-outcome", "outcome=allowed")
	rows(s, 2)
	s.Enter("settings", "search", "tidy")
	rows(s, 0)
	s.Choose("settings", "history-suggestions", "suggestion-1")
	holds(s, s.Store.RulesFile, "cargo build")
}

func TestAGrantForTheRunIsListedAndWithdrawn(t *testing.T) {
	s := settings(t, "Sources", func(s *screen.Screen) {
		hook, id := command(s, "cargo build")
		s.Choose(id, "more", "for-run")
		hook.Wait()
	})
	s.Reads("settings", "administrator", "no rules")
	s.Click("settings", "cargo build", "withdraw")
	s.Reads("settings", "for the run", "nothing")
	_, id := command(s, "cargo build")
	s.Window(id)
}
