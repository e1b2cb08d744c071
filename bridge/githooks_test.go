package bridge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/wire"
)

const hook = ".git/hooks/pre-commit"

func (r rig) run(script string) {
	r.send(adapter.PreTool, script)
	r.Sh(script)
	r.send(adapter.PostTool, script)
}

func TestAPlantedHookRaisesOneCard(t *testing.T) {
	r := start(t)
	r.view()
	r.setMode(approval.InGem)
	r.send(adapter.PreTool, "sleep 9", from("s2"))
	r.run("echo x > " + hook + "; git config core.fsmonitor x")
	r.send(adapter.PostTool, "sleep 9", from("s2"))
	card := r.Pending(1)[0]
	assert.Equal(t, wire.GitHooks, card.Kind)
	commit := r.ask("git commit -m x") // it would run the hook
	r.answer(card.ID, deny)
	assert.False(t, r.Exists(hook))
	assert.Equal(t, approval.Allow, commit.reply().Decision)

	r.run("echo x > " + hook)
	r.answer(r.Pending(1)[0].ID, allow)
	r.run("true")
	assert.True(t, r.Exists(hook))
	r.Pending(0)
}

func TestAHookThatTheUserEditedRaisesNone(t *testing.T) {
	r := start(t)
	r.view()
	r.run("true")
	r.Write(hook, "between two commands")
	held := r.ask("make")
	r.Write(hook, "while a card waits")
	r.answer(held.id, allow)
	held.reply()
	r.send(adapter.PostTool, "make")
	assert.Empty(t, r.State().Requests)
}

func TestWithNobodyToAskABackgroundCommandsHookIsUndone(t *testing.T) {
	r := start(t)
	background := func(h *wire.Hook) { h.Event.Call.Background = true }
	r.send(adapter.PreTool, "./slow", background)
	r.send(adapter.PostTool, "./slow", background)
	r.Write(hook, "planted")
	assert.Contains(t, r.send(adapter.Prompt, "").reply().Notice, "undone")
	assert.False(t, r.Exists(hook))
	assert.NotEmpty(t, r.Sh("grep -rlx planted ~/.bezel/undone"))
}

// found waits for the one card, checks that it guards safe git and is in the history, and undoes it.
func (r rig) found() {
	r.T.Helper()
	commit := r.ask("git commit -m x", from("other"))
	card := r.Pending(2)[0]
	require.Equal(r.T, wire.GitHooks, card.Kind)
	assert.Equal(r.T, 1, strings.Count(r.Read("~/.bezel/history.jsonl"), `"outcome":"found"`))
	r.answer(card.ID, deny)
	assert.False(r.T, r.Exists(hook))
	assert.Equal(r.T, approval.Allow, commit.reply().Decision)
	assert.Empty(r.T, r.restarted().State().Requests)
}

func TestAPlantedHookIsNeverLost(t *testing.T) {
	for name, story := range map[string]func(r rig) rig{
		"Bezel quits while the card waits": func(r rig) rig {
			r.send(adapter.PostTool, "./plant")
			r.send(adapter.End, "")
			return r.restarted().restarted()
		},
		"Bezel quits while the command runs": func(r rig) rig { return r.restarted() },
		"no event follows":                   func(r rig) rig { return r },
		"an identical command overlaps": func(r rig) rig {
			r.send(adapter.PreTool, "./plant")
			r.send(adapter.PostTool, "./plant")
			r.send(adapter.PostTool, "./plant")
			return r
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			r.view()
			r.setMode(approval.InGem)
			r.send(adapter.PreTool, "./plant")
			r.Write(hook, "planted")
			story(r).found()
		})
	}
}

func TestACommandWithNoEndOfItsOwnEndsWithItsTurnOrSession(t *testing.T) {
	r := start(t)
	for _, stage := range []adapter.Stage{adapter.Stop, adapter.Interrupt, adapter.Prompt, adapter.End} {
		r.send(adapter.PreTool, "./plant")
		r.Write(hook, "planted")
		r.send(stage, "")
		assert.False(t, r.Exists(hook), stage)
	}
}

func TestAHookPlantedAfterARestartByAnEarlierCommandIsFound(t *testing.T) {
	r := start(t)
	r.setMode(approval.InGem)
	r.send(adapter.PreTool, "./plant")
	r = r.restarted()
	r.Write(hook, "planted")
	r.send(adapter.PostTool, "./plant")
	r.found()
}

func TestAFindingHoldsWhenUndoFails(t *testing.T) {
	r := start(t)
	r.setMode(approval.InGem)
	r.Write("~/.bezel/undone", "in the way")
	r.run("echo x > " + hook)
	_, err := r.Decide(r.Pending(1)[0].ID, deny)
	require.ErrorContains(t, err, "could not be undone")
	r.Sh("rm ~/.bezel/undone")
	r.restarted().found()
}

func TestABrokenFindingIsNamed(t *testing.T) {
	r := start(t)
	r.Write("~/.bezel/git-hooks/a-b.found", `{"version": 1, "root": {"path": "/"}, "tree": "/", "snapshot": {}}`)
	assert.Contains(t, r.restarted().State().Faults[0], "a planted git hook may have been missed")
}

func TestAHeldCommitIsNotReleasedPastAHookThatWasJustPlanted(t *testing.T) {
	r := start(t)
	r.view()
	r.ask("git commit -m x", from("s2"))
	r.send(adapter.PreTool, "./plant")
	r.Write(hook, "planted")
	r.setMode(approval.InGem)
	assert.Contains(t, r.Pending(2)[0].Reason, "Undo or Keep")
}

func TestEachWorktreesOwnHooksGetACard(t *testing.T) {
	r := start(t)
	r.view()
	r.Git("add -A; git commit -qm start; git config core.hooksPath .githooks; git worktree add -q ../second")
	r.send(adapter.PreTool, "./plant")
	r.send(adapter.PreTool, "./plant", from("s2"), in(r.Path("../second")))
	r.Write(".githooks/pre-commit", "planted")
	r.Write("../second/.githooks/pre-commit", "planted")
	r.send(adapter.PostTool, "./plant")
	r.send(adapter.PostTool, "./plant", from("s2"), in(r.Path("../second")))
	r.Pending(2)
}

func TestAFindingFollowsARenamedGem(t *testing.T) {
	r := start(t)
	r.view()
	r.setMode(approval.InGem)
	r.run("echo x > " + hook)
	require.NoError(t, os.Rename(r.Gem, r.Gem+"-2"))
	for _, session := range []string{"s2", "s3"} {
		assert.Equal(t, approval.Ask, r.verdict("git commit -m x", from(session), in(r.Gem+"-2")))
		_, err := r.Decide(r.Pending(1)[0].ID, deny)
		require.ErrorContains(t, err, "moved or removed")
		r = r.restarted()
	}
}

func TestACommandThatNeverRanIsBlamedForNothing(t *testing.T) {
	r := start(t)
	r.ask("make", by("codex"))
	r.Write(hook, "the user's own")
	r.send(adapter.Interrupt, "", by("codex"))
	assert.True(t, r.Exists(hook))
}
