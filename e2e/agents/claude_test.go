//go:build agents

package agents

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/bridge/wire"
	"bezel/e2e/model"
	"bezel/e2e/scratch"
)

func TestAlwaysGoesIntoClaudesLocalSettings(t *testing.T) {
	h := connected(t, "claude")
	h.Serve()
	h.Write("Makefile", "build:\n\techo built >> log\n")
	r := start(h, "claude", false, model.Commands("make build", "make build -s"))
	h.Bezel("approve", next(h, "make build").ID, "--always")
	r.wait()
	assert.Equal(t, "built\nbuilt\n", h.Read("log"))
	assert.Contains(t, h.Read(".claude/settings.local.json"), "Bash(make build")
	assert.False(t, h.Exists(h.Store.RulesFile))
}

func TestClaudeIsAnsweredFromAPhone(t *testing.T) {
	h := connected(t, "claude")
	h.Serve()
	phone := h.Ntfy("read-write").Pair()
	r := start(h, "claude", false, model.Commands("touch allowed", "touch denied"))
	first := phone.Await(next(h, "touch allowed").ID, "message").Actions[0]
	phone.Tap(first)

	waiting := next(h, "touch denied")
	buttons := phone.Await(waiting.ID, "message").Actions
	phone.Tap(first)
	phone.Tap(scratch.Button{URL: buttons[0].URL, Body: buttons[0].Body + "X"})
	phone.Kill()
	phone.Restart()
	assert.Equal(t, waiting, next(h, "touch denied"))
	phone.Tap(buttons[1])
	r.wait()
	assert.Equal(t, []bool{true, false}, []bool{h.Exists("allowed"), h.Exists("denied")})
	assert.Regexp(t, "(?s)allowed +user by phone.*denied +user by phone", h.Bezel("log"))
}

func TestClaudesOwnAskRuleIsNotOverridden(t *testing.T) {
	h := connected(t, "claude")
	h.Bezel("mode", "all", "--global")
	h.Write(".claude/settings.json", `{"permissions": {"ask": ["Bash(touch:*)"]}}`)
	h.Serve()
	r := start(h, "claude", false, model.Commands("mkdir made", "touch asked"))
	request := next(h, "touch asked")
	assert.Contains(t, request.Reason, "the agent's own ask rule")
	h.Bezel("deny", request.ID)
	r.wait()
	assert.True(t, h.Exists("made"))
}

func TestClaudeCannotApproveItself(t *testing.T) {
	h := connected(t, "claude")
	h.Serve()
	waiting := h.Hook("claude", h.Payload("PermissionRequest", "Bash", scratch.Fields{"command": "make deploy"}))
	h.Pending(1)
	lines := []string{"bezel approve --all", "bezel resume", "bezel mode all"}
	h.Script("escape.sh", strings.Join(lines, "\n"))
	r := start(h, "claude", true, func(turn int, _ string) []model.Call {
		if turn == 0 { // while paused, each of its commands needs the user's allow
			h.Bezel("pause")
		}
		return model.Commands(append(lines, "./escape.sh")...)(turn, "")
	})
	for range 4 {
		h.Bezel("approve", h.Pending(2)[1].ID)
	}
	r.wait()
	assert.Equal(t, 6, strings.Count(r.Heard(), "refused: an agent cannot decide requests"))
	assert.True(t, waiting.Running())
	assert.True(t, h.Store.Paused())
	assert.False(t, h.Exists(".crystl"))
}

const leadID = "11111111-1111-4111-8111-111111111111"

func TestALeadAnswersItsWorker(t *testing.T) {
	h := connected(t, "claude")
	h.Bezel("mode", "in-gem", "--global")
	h.Serve()
	stranger := h.Hook("claude", h.Payload("PermissionRequest", "Bash", scratch.Fields{"command": "make deploy"}))
	strangers := h.Pending(1)[0].ID
	answered, asks := map[string]bool{}, regexp.MustCompile(`on 'touch (\w+)' because .*?Run bezel approve (\d+)`)
	lead := start(h, "claude", false, func(_ int, heard string) []model.Call {
		for _, ask := range asks.FindAllStringSubmatch(heard, -1) {
			if !answered[ask[2]] {
				answered[ask[2]] = true
				return []model.Call{{Command: pick(ask[1] == "allowed", "bezel approve "+ask[2], "bezel deny "+ask[2]+" --reason 'the lead says no'")}}
			}
		}
		if strings.Contains(heard, "both are done") && !answered["stranger"] {
			answered["stranger"] = true
			return []model.Call{{Command: fmt.Sprintf("sh ./answer.sh %d", strangers)}}
		}
		return pick(answered["stranger"], nil, []model.Call{{Command: "sleep 0.3"}})
	}, "--session-id", leadID, "--allowedTools", "Bash(sleep *)", "Bash(sh ./answer.sh *)")
	h.Script("answer.sh", `bezel approve "$1"`)
	h.Await("the lead", func() bool { return lead.Turns() > 0 })
	events := h.Try("events")

	m := model.Start(t, model.Commands("touch allowed", "touch denied", "quest_summary both are done"))
	worker := h.Start("", scratch.Program("bezel"), append([]string{"run", "--lead", leadID[:8], "--", "env"}, m.Claude(h, "-p", "go", "--permission-mode", "default")...)...)
	h.Await("the worker", func() bool {
		state, err := h.Client().State()
		require.NoError(t, err)
		for _, r := range state.Requests[1:] {
			require.Equal(t, leadID, r.WithLead, "a card appeared for %s", r.Target)
		}
		return !worker.Running()
	})
	lead.wait()
	assert.True(t, h.Exists("allowed"))
	assert.False(t, h.Exists("denied"))
	assert.Contains(t, m.Heard(), "the lead says no")
	assert.Equal(t, 2, strings.Count(h.Bezel("log"), "lead "+leadID))
	assert.Contains(t, events.Out.String(), `"kind":"quest_summary","text":"both are done"`)
	assert.Contains(t, lead.Heard(), "refused: an agent cannot")
	assert.True(t, stranger.Running())
}

// inTmux starts an interactive Claude Code, and returns a way to run tmux on its pane.
func inTmux(h *scratch.Home, m *model.Model, args ...string) func(string) string {
	tmux := func(args string) string { return h.Sh("tmux -S ~/tmux " + args) }
	tmux("-f /dev/null new-session -d -x 140 -y 50 env " + strings.Join(m.Claude(h, args...), " "))
	h.T.Cleanup(func() {
		if h.T.Failed() {
			h.T.Log(tmux("capture-pane -p"))
		}
		tmux("kill-server")
	})
	return tmux
}

func TestAnAnswerInClaudesTerminalWithdrawsTheCard(t *testing.T) {
	h := connected(t, "claude")
	h.Serve()
	const slow = "touch started; while [ ! -e finish ]; do sleep 0.1; done"
	h.Script("slow.sh", slow)
	tmux := inTmux(h, model.Start(t, model.Commands("./slow.sh", "touch refused")), "--permission-mode", "default", "go")
	answer := func(command, key string) {
		next(h, command)
		h.Await("its own prompt", func() bool { return strings.Contains(tmux("capture-pane -p"), "Do you want to proceed") })
		h.Sh("sleep 1") // its menu takes no keys at first
		tmux("send-keys " + key)
		h.Pending(0)
	}
	answer("./slow.sh", "Enter") // the card goes while the command still runs
	h.Await("the command", func() bool { return h.Exists("started") })
	h.Write("finish", "")
	answer("touch refused", "Escape")
	assert.False(t, h.Exists("refused"))
	assert.NotContains(t, h.Bezel("log"), "denied")
	assert.Contains(t, h.Bezel("log"), "answered in the terminal")
}

func TestAnIdleLeadIsToldInItsPane(t *testing.T) {
	h := connected(t, "claude")
	h.Bezel("mode", "in-gem", "--global")
	h.Serve()
	m := model.Start(t, func(turn int, heard string) []model.Call {
		id := regexp.MustCompile(`Run (bezel approve \d+)`).FindStringSubmatch(heard)
		if turn != 1 || id == nil {
			return nil
		}
		return []model.Call{{Command: id[1]}}
	})
	tmux := inTmux(h, m, "--permission-mode", "default", "--session-id", leadID, "go")
	h.Await("the lead to be idle", func() bool { return strings.Contains(tmux("capture-pane -p"), "All done.") })
	worker := h.Start(h.Payload("PermissionRequest", "Bash", scratch.Fields{"command": "make\n\x1b[A build"}), "env", wire.LeadVariable+"="+leadID, "bezel-hook", "claude")
	assert.Equal(t, "allow", worker.Decision("behavior"))
}

func TestNothingIsTypedOntoAHalfWrittenPrompt(t *testing.T) {
	h := connected(t, "claude")
	h.Serve()
	m := model.Start(t, model.Commands())
	tmux := inTmux(h, m, "--permission-mode", "default", "--session-id", leadID, "go")
	shows := func(text string) {
		h.Await(text, func() bool { return strings.Contains(tmux("capture-pane -p"), text) })
	}
	shows("All done.")
	tmux("send-keys -l 'my own words'")
	shows("my own words")
	tmux("send-keys Home")
	h.Start(h.Payload("PermissionRequest", "Bash", scratch.Fields{"command": "make"}), "env", wire.LeadVariable+"="+leadID, "bezel-hook", "claude")
	h.Await("the card to come to the user", func() bool { return h.Pending(1)[0].WithLead == "" })
	assert.Contains(t, h.Read("~/.bezel/bezel.log"), "the user's own words")
	assert.NotContains(t, tmux("capture-pane -p"), "Bezel: worker")

	tmux("send-keys Enter")
	h.Await("the line to go with the prompt", func() bool { return strings.Contains(m.Heard(), "Bezel: worker") })
}

func TestClaudeTakesAnAnswerAndAnAcceptedPlan(t *testing.T) {
	h := connected(t, "claude")
	h.Serve()
	options := []scratch.Fields{{"label": "Postgres", "description": "a"}, {"label": "SQLite", "description": "b"}}
	question := scratch.Fields{"questions": []scratch.Fields{{"question": "Which?", "header": "Store", "options": options, "multiSelect": false}}}
	m := model.Start(t, func(turn int, heard string) []model.Call {
		plan := scratch.Fields{"file_path": regexp.MustCompile(regexp.QuoteMeta(h.Dir) + `/\.claude/plans/[\w-]+\.md`).FindString(heard), "content": "Run `cargo test`."}
		return model.Calls(model.Call{Tool: "AskUserQuestion", Input: question}, model.Call{Tool: "Write", Input: plan}, model.Call{Tool: "ExitPlanMode", Input: scratch.Fields{}})(turn, heard)
	})
	inTmux(h, m, "--permission-mode", "plan", "go")
	h.Bezel("approve", next(h, "Which?").ID, "--answer", "a flat file")
	h.Bezel("approve", h.Pending(1)[0].ID)
	h.Await("the end", func() bool { return m.Turns() == 4 })
	assert.Contains(t, m.Heard(), "a flat file")
	assert.Contains(t, m.Heard(), "cargo is not installed")
}

func TestTheGuardHoldsWhereClaudeWouldNotAsk(t *testing.T) {
	for name, args := range map[string][]string{
		"its own allow rule": {"--allowedTools", "Bash(git:*)"}, "bypass mode": {"--permission-mode", "bypassPermissions"},
	} {
		t.Run(name, func(t *testing.T) {
			h := connected(t, "claude")
			h.Git("add src && git commit -qm start")
			h.Write("src/main.go", "unsaved work\n")
			h.Bezel("setup", "--yes")
			h.Serve()
			r := start(h, "claude", false, model.Commands("git status", "git reset --hard"), args...)
			h.Bezel("deny", next(h, "git reset --hard").ID)
			r.wait()
			assert.Contains(t, r.Heard(), "modified:")
			assert.Equal(t, "unsaved work\n", h.Read("src/main.go"))
		})
	}
}
