package bridge_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/bridge/wire"
)

func (r rig) override(mode approval.Mode) { require.NoError(r.T, r.SetShardMode("s1", mode)) }

func (r rig) acceptPlan() { r.answer(r.ask("the plan", asPlan).id, allow) }

func TestOverridesAndLeadsOutliveARestart(t *testing.T) {
	r := start(t)
	r.setMode(approval.All)
	r.send(adapter.Start, "")
	r.send(adapter.Start, "", asWorker)
	for mode, want := range map[approval.Mode]approval.Decision{approval.Plan: approval.Deny, approval.Off: approval.Ask, "": approval.Allow} {
		r.override(mode)
		r = r.restarted()
		assert.Equal(t, want, r.verdict("make"), mode)
		assert.Equal(t, "s1", r.State().Shards[1].Lead)
	}
	r.override(approval.Plan)
	r.send(adapter.End, "")
	assert.Equal(t, approval.Allow, r.restarted().verdict("make"), "an override ends with its session")
}

func TestABrokenSessionFileStopsApprovalUntilTheModeIsSetAgain(t *testing.T) {
	r := start(t)
	r.setMode(approval.All)
	r.send(adapter.Start, "")
	r.override(approval.Plan)
	r.Sh("for f in ~/.bezel/sessions/*; do echo '{' > $f; done")
	for range 2 {
		r = r.restarted()
		assert.Equal(t, approval.Ask, r.verdict("make"))
		assert.Contains(t, r.State().Faults[0], "bezel mode --shard s1")
	}
	r.override("")
	assert.Equal(t, approval.Allow, r.verdict("make"))
}

func TestAnAcceptedPlanFollowsTheChainAsItNowStands(t *testing.T) {
	project := func(r rig, mode approval.Mode) {
		require.NoError(r.T, r.Store.SetGemMode(r.Gem, mode))
		r.Refresh()
	}
	for name, c := range map[string]struct {
		before func(rig)
		want   approval.Mode
	}{
		"an override, and then a narrower global mode": {func(r rig) { r.override(approval.Plan); r.setMode(approval.Off) }, approval.Off},
		"an override in place of another":              {func(r rig) { r.override(approval.InGem); r.override(approval.Plan) }, approval.InGem},
		"a project file that set nothing":              {func(r rig) { project(r, approval.Plan); r.setMode(approval.InGem) }, approval.InGem},
		"a project file that was narrow":               {func(r rig) { project(r, approval.Off); project(r, approval.Plan) }, approval.Off},
		"an untrusted project file that agreed": {func(r rig) {
			r.Write(".crystl/project.json", `{"autoApproveMode": "all"}`)
			r.Refresh()
			project(r, approval.Plan)
			r.setMode(approval.Off)
		}, approval.Off},
		"two links": {func(r rig) { r.override(approval.Plan); r.setMode(approval.InGem); r.setMode(approval.Plan) }, approval.InGem},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			r.setMode(approval.All)
			r.send(adapter.Start, "")
			c.before(r)
			r = r.restarted()
			r.acceptPlan()
			assert.Equal(t, c.want, r.mode())
			assert.Equal(t, c.want, r.restarted().mode())
		})
	}
}

func TestAnAcceptanceDoesNotOutlastLaterChanges(t *testing.T) {
	r := start(t)
	r.setMode(approval.All)
	r.send(adapter.Start, "")
	r.override(approval.Plan)
	r.acceptPlan()
	for _, mode := range []approval.Mode{approval.Off, approval.InGem, approval.Plan} {
		r.setMode(mode)
		assert.Equal(t, mode, r.mode())
	}
}

func TestAFailedPlanCallIsNoAcceptance(t *testing.T) {
	r := start(t)
	r.setMode(approval.Plan)
	r.ask("the plan", asPlan)
	r.send(adapter.PostTool, "the plan", asPlan, func(h *wire.Hook) { h.Event.Failed = true })
	r.send(adapter.PostTool, "the plan", asPlan)
	assert.Equal(t, approval.Plan, r.mode())

	r.ask("the plan", asPlan)
	r.send(adapter.PostTool, "the plan", asPlan)
	assert.Equal(t, approval.Off, r.mode())
}

func TestAnIDIsNeverUsedTwice(t *testing.T) {
	r := start(t)
	r.setMode(approval.InGem)
	last := 0
	for _, damage := range []string{"true", "rm ~/.bezel/last-id", "echo x > ~/.bezel/last-id", "rm ~/.bezel/last-id; mkdir ~/.bezel/last-id", "true"} {
		held := r.ask("make")
		assert.Greater(t, held.id, last, damage)
		last = held.id
		r.answer(held.id, allow)
		for range 250 {
			require.NoError(t, (&history.Log{Dir: r.Store.Dir}).Append(history.Entry{Outcome: history.Allowed}))
		}
		require.NoError(t, r.Close())
		r.Sh(damage)
		r = r.started()
	}
	assert.Greater(t, r.ask("make").id, last)
}

func TestARenamedGemKeepsItsRules(t *testing.T) {
	r := start(t)
	r.setMode(approval.All)
	r.Write(".houston/settings.json", `{"permissionRules": [{"action": "deny", "tool": "write", "match": "src/**"}]}`)
	require.NoError(t, r.Store.AddRules(r.Gem, "a test", rules.Rule{Action: rules.Deny, Tool: "shell", Match: "nc"}))
	r.send(adapter.Start, "")
	renamed := r.Gem + "-2"
	require.NoError(t, os.Rename(r.Gem, renamed))

	assert.Equal(t, approval.Deny, r.verdict("touch src/a"), "the agent still names the old folder")
	assert.Contains(t, r.State().Faults[0], "moved or removed")
	for command, want := range map[string]approval.Decision{"touch src/a": approval.Deny, "nc": approval.Deny, "touch a": approval.Allow} {
		assert.Equal(t, want, r.verdict(command, in(renamed)), command)
	}
	assert.Equal(t, renamed, r.State().Shards[0].Gem)
}
