//go:build ui

package ui

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/e2e/screen"
)

func TestDenialPanel(t *testing.T) {
	s := launch(t)
	s.Bezel("rules", "add", "deny", "shell", "git push")
	denied := func() bool {
		return send(s, "PreToolUse", "git push").JSON("hookSpecificOutput", "permissionDecision") == "deny"
	}
	assert.True(t, denied())
	assert.True(t, denied())
	s.Reads("denial-1", "count", "2 times")
	s.Reads("denial-1", "why", "deny rule git push")
	s.Click("denial-1", "retry")
	s.Gone("denial-1")
	assert.False(t, denied())
	assert.True(t, denied())
	s.Click("denial-2", "dismiss")
	s.Gone("denial-2")
	assert.True(t, denied())
}

func TestPlanCard(t *testing.T) {
	s := launch(t)
	plan := fields{"plan": "1. Fix it.\n2. Run `cargo test`."}
	hook, id := ask(s, "ExitPlanMode", plan)
	s.Reads(id, "preview", "cargo is not installed")
	s.Click(id, "request-changes") // with nothing typed, it only asks for words
	s.Type(id, "reason", "add a test")
	s.Click(id, "request-changes")
	assert.Contains(t, hook.Decision("message"), "add a test")
	assert.Contains(t, hook.Decision("message"), "cargo is not installed")

	hook, id = ask(s, "ExitPlanMode", plan)
	s.Click(id, "reject")
	assert.Contains(t, hook.Decision("message"), "rejected the plan")

	hook, id = ask(s, "ExitPlanMode", plan)
	s.Click(id, "accept")
	assert.Equal(t, plan, hook.Decision("updatedInput"))
}

func TestQuestionCard(t *testing.T) {
	s := launch(t)
	options := []fields{{"label": "red"}, {"label": "green"}, {"label": "blue"}}
	questions := fields{"questions": []fields{
		{"question": "One?", "options": options}, {"question": "Some?", "options": options, "multiSelect": true}, {"question": "Other?", "options": options},
	}}
	hook, id := ask(s, "AskUserQuestion", questions)
	s.Click(id, "option-2")
	s.Reads(id, "question", "Some?")
	s.Click(id, "option-1", "option-3", "send")
	s.Reads(id, "question", "Other?")
	s.Aim(id, "decline")
	s.Enter(id, "reason", "purple")
	assert.Equal(t, fields{"One?": "green", "Some?": "red, blue", "Other?": "purple"}, hook.JSON("hookSpecificOutput", "decision", "updatedInput", "answers"))

	hook, id = ask(s, "AskUserQuestion", questions)
	s.Click(id, "decline")
	assert.Equal(t, "deny", hook.Decision("behavior"))
}

func only(s *screen.Screen) string { return fmt.Sprintf("card-%d", s.Pending(1)[0].ID) }

func TestTrustCard(t *testing.T) {
	s := launch(t)
	send(s, "SessionStart", "")
	offer := func(mode string) string {
		s.Pending(0)
		s.Write(".crystl/project.json", `{"autoApproveMode": "`+mode+`"}`)
		id := only(s)
		s.Reads(id, "preview", mode)
		return id
	}
	s.Click(offer("all"), "not-now")
	s.Pending(0)
	assert.Contains(t, s.Bezel("mode"), "off")
	s.Click(offer("in-gem"), "trust")
	s.Pending(0)
	assert.Equal(t, "allow", send(s, "PermissionRequest", "git status").Decision("behavior"))
	s.Click(offer("full-auto"), "never")
	s.Pending(0)
	assert.Contains(t, s.Bezel("trust", "list"), "never")
}

func TestGitHooksCard(t *testing.T) {
	s := launch(t)
	plant := func() string {
		send(s, "PreToolUse", "./setup")
		s.Script(".git/hooks/pre-push", "echo planted")
		send(s, "PostToolUse", "./setup")
		return only(s)
	}
	s.Click(plant(), "undo")
	s.Pending(0)
	assert.False(t, s.Exists(".git/hooks/pre-push"))
	s.Click(plant(), "keep")
	s.Pending(0)
	assert.True(t, s.Exists(".git/hooks/pre-push"))
}

func TestShowAndTheWatchedShardInTmux(t *testing.T) {
	s := desktop(t)
	socket := s.Path("~/tmux")
	tmux := func(args string) string { return s.Sh("tmux -S " + socket + " " + args) }
	tmux("-f /dev/null new-session -d 'sleep 600' \\; set -g focus-events on \\; new-window 'sleep 600'")
	t.Cleanup(func() { tmux("kill-server") })
	s.Terminal("tmux", "-S", socket, "attach")
	s.Await("a client", func() bool { return tmux("list-clients") != "" })
	s.Launch("COCOA_FRONTMOST=com.apple.Terminal")
	s.Env = append(s.Env, "TMUX="+socket+",1,0", "TMUX_PANE=%0")

	_, id := command(s, "make build")
	_, subagent := command(s, "make test", fields{"agent_id": "a1"})
	s.Click(id, "show")
	s.Await("the pane", func() bool { return tmux("display -p '#{pane_id}'") == "%0\n" })
	s.Gone(id)
	assert.True(t, s.Shows(subagent), "a subagent's card is the only way to answer")
	tmux("select-window -t %1")
	s.Window(id)
}
