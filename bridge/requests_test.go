package bridge_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge"
	"bezel/bridge/wire"
	"bezel/internal/folder"
)

func TestOneBridgeAtATimeInAPrivateFolder(t *testing.T) {
	r := start(t)
	_, err := bridge.Start(r.Store)
	require.ErrorContains(t, err, "already running")
	info, err := os.Stat(r.Store.Dir)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	assert.Less(t, len(folder.Socket(r.Path("~/"+string(make([]byte, 200))))), 104)
	assert.Empty(t, r.Pending(0))
}

func TestAnEndThatTheUserDidNotMakeIsNoDecision(t *testing.T) {
	r := start(t)
	other := r.ask("make", from("s2"))
	for _, stage := range []adapter.Stage{adapter.PostTool, adapter.Stop, adapter.Interrupt, adapter.End} {
		held := r.ask("make")
		r.send(stage, "make")
		assert.Equal(t, adapter.Reply{}, held.reply(), stage)
	}
	r.ask("make").hangUp()
	assert.Equal(t, other.id, r.Pending(1)[0].ID)
}

func TestTwinsEndOneByOne(t *testing.T) {
	r := start(t)
	first, second := r.ask("make"), r.ask("make")
	r.answer(first.id, allow)
	r.send(adapter.PostTool, "make")
	assert.Equal(t, second.id, r.Pending(1)[0].ID)
	_, err := r.Decide(first.id, deny)
	require.ErrorContains(t, err, "is not waiting")
}

func TestACardLeavesBeforeItsAgentGivesUp(t *testing.T) {
	r := start(t)
	held := r.ask("make", by("kimi"))
	r.clock.advance(9 * time.Minute)
	r.Pending(1)
	r.clock.advance(59 * time.Second)
	assert.Equal(t, approval.Pass, held.reply().Decision)
	assert.Contains(t, held.reply().Notice, "stopped watching")
}

func TestStopEndsOnlyItsOwnShard(t *testing.T) {
	r := start(t)
	first, second, other := r.ask("a"), r.ask("b"), r.ask("c", from("s2"))
	r.answer(first.id, wire.Answer{Decision: approval.Deny, Stop: true})
	assert.True(t, first.reply().Stop && second.reply().Stop)
	assert.Equal(t, other.id, r.Pending(1)[0].ID)
}

func TestAChangeOnDiskSettlesWhatWaits(t *testing.T) {
	r := start(t)
	status, push := r.ask("git status"), r.ask("git push")
	require.NoError(t, os.Rename(r.Write("~/.bezel/config.toml~", `mode = "in-gem"`), r.Store.SettingsFile()))
	assert.Equal(t, approval.Allow, status.reply().Decision)
	assert.Equal(t, "◆ Auto-approval changed from off to in-gem", status.reply().Notice)
	require.NoError(t, os.Rename(r.Write(".crystl/project.json~", `{"autoApproveMode": "plan"}`), r.Path(".crystl/project.json")))
	assert.Equal(t, approval.Deny, push.reply().Decision)
	assert.Contains(t, r.send(adapter.Prompt, "").reply().Context, "plan mode has begun")
}

func TestAcceptingAPlanRestoresOnlyThatShard(t *testing.T) {
	r := start(t)
	r.setMode(approval.InGem)
	r.send(adapter.Start, "")
	r.setMode(approval.Plan)
	r.answer(r.ask("the plan", asPlan).id, allow)
	assert.Equal(t, approval.Allow, r.send(adapter.Request, "git status").reply().Decision)
	assert.Equal(t, approval.Deny, r.send(adapter.Request, "git status", from("s2")).reply().Decision)
}

func TestAlwaysSettlesOthersAndAGrantStaysInItsShard(t *testing.T) {
	r := start(t)
	first, second := r.ask("go test ./a"), r.ask("go test ./b", from("s2"))
	r.answer(first.id, wire.Answer{Decision: approval.Allow, Always: true})
	assert.Equal(t, approval.Allow, second.reply().Decision)

	r.answer(r.ask("go vet ./a").id, wire.Answer{Decision: approval.Allow, ForRun: true})
	assert.Equal(t, approval.Allow, r.send(adapter.Request, "go vet ./b").reply().Decision)
	r.ask("go vet ./b", from("s2"))
}

func TestOneCallGetsOneCard(t *testing.T) {
	r := start(t)
	require.NoError(t, r.Store.SetPaused(true))
	gate := r.send(adapter.PreTool, "make")
	r.answer(gate.id, allow)
	assert.Equal(t, approval.Pass, gate.reply().Decision, "an allow here would override the agent's own settings")
	assert.Equal(t, approval.Allow, r.send(adapter.Request, "make").reply().Decision)
	r.ask("make")
}

func TestRetryLetsTheSameCallThroughOnce(t *testing.T) {
	r := start(t)
	require.NoError(t, r.Store.AddRules("", "a test", rules.Rule{Action: rules.Deny, Tool: "shell", Match: "git push"}))
	r.Write(r.Store.Managed, `{"permissionRules": [{"action": "deny", "tool": "shell", "match": "nc"}]}`)
	try := func(command string) approval.Decision { return r.send(adapter.PreTool, command).reply().Decision }
	for _, command := range []string{"git push", "git push", "nc; git push"} {
		assert.Equal(t, approval.Deny, try(command))
	}
	denials := r.State().Denials
	require.Len(t, denials, 2)
	require.ErrorContains(t, r.Dismiss(denials[1].ID, true), "administrator")
	require.NoError(t, r.Dismiss(denials[0].ID, true))
	assert.Equal(t, approval.Deny, try("git push --force"))
	assert.Equal(t, approval.Pass, try("git push"))
	assert.Equal(t, approval.Allow, r.send(adapter.Request, "git push").reply().Decision)
	assert.Equal(t, approval.Deny, try("git push"))
}

func TestAllowAllTakesOnlyRoutineRequestsThatItWasGiven(t *testing.T) {
	r := start(t)
	ids := []int{r.ask("make").id, r.ask("git reset --hard").id, r.ask("the plan", asPlan).id}
	r.ask("make late")
	assert.Equal(t, wire.Batch{Allowed: 1, Left: 2}, r.AllowAll(ids))
	r.Pending(3)
}

func TestTrustIsAskedOnlyWhereSomebodyLooks(t *testing.T) {
	r := start(t)
	r.Write(".crystl/project.json", `{"autoApproveMode": "all"}`)
	assert.Contains(t, r.send(adapter.Start, "").reply().Notice, "not trusted")
	held := r.ask("make")
	r.view()
	trust := r.Pending(2)[1]
	assert.Contains(t, trust.Target, "mode all")
	r.answer(trust.ID, allow)
	assert.Equal(t, approval.Allow, held.reply().Decision)
}
