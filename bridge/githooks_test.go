package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
