package card_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/wire"
	"bezel/panels/card"
)

func TestACardOffersOnlyWhatWillWork(t *testing.T) {
	rule := []rules.Rule{{Tool: "shell", Match: "go test"}}
	for _, c := range []struct {
		request wire.Request
		want    []string
	}{
		{wire.Request{}, []string{"allow", "deny"}},
		{wire.Request{Always: rule, AlwaysDeny: rule, ForRun: []string{"reads"}}, []string{"allow", "always", "deny", "for-run", "always-deny"}},
		{wire.Request{Kind: approval.Proposal, Always: rule}, []string{"accept", "request-changes", "reject"}},
		{wire.Request{Kind: wire.GitHooks}, []string{"undo", "keep"}},
	} {
		var ids []string
		for _, button := range card.For(c.request).Buttons() {
			ids = append(ids, button.ID)
		}
		assert.Equal(t, c.want, ids)
	}
	assert.Equal(t, "“always” will allow `go test …` in this gem", card.For(wire.Request{Always: rule}).Saves)
}

func TestTheHeadingTellsShardsApart(t *testing.T) {
	assert.Equal(t, `◆ shop · fix\u202e · Codex · explorer`, card.Heading(wire.Origin{Gem: "/code/shop", Branch: "fix\u202e", AgentTitle: "Codex", Subagent: "explorer"}))
}

func TestCardsHoldTheirPlacesUnderThePointer(t *testing.T) {
	var stack card.Stack
	arrange := func(held bool, keys ...int) map[int]float64 {
		var items []card.Item
		for _, key := range keys {
			items = append(items, card.Item{Key: key, Height: 90})
		}
		tops := map[int]float64{}
		for key, slot := range stack.Arrange(items, 40, 400, held) {
			tops[key] = slot.Top
		}
		return tops
	}
	assert.Equal(t, map[int]float64{1: 0, 2: 100}, arrange(false, 1, 2))
	assert.Equal(t, map[int]float64{2: 100, 3: 200}, arrange(true, 2, 3))
	assert.Equal(t, map[int]float64{2: 0, 3: 100, 4: 200}, arrange(false, 2, 3, 4, 5))
}

func TestTheBarCountsWhatItWillAllow(t *testing.T) {
	shown := []wire.Request{{ID: 1}, {ID: 2, LosesWork: true}, {ID: 3}}
	assert.Equal(t, card.Offer{IDs: []int{1, 2, 3}, Button: "allow all (2)", Note: "5 others will still be waiting"}, card.OfferAll(shown, 4))
	assert.Empty(t, card.OfferAll(shown[:1], 0).Button)
}

func TestAReasonSaysOnlyWhatTheCardDoesNot(t *testing.T) {
	worktree := wire.Request{Kind: approval.Write, Origin: wire.Origin{Gem: "/shop"}, Tree: "/fix", Target: "/shop/a.go"}
	for _, c := range []struct {
		r            wire.Request
		source       approval.Source
		reason, want string
	}{
		{wire.Request{}, approval.ByMode, "in-gem does not approve `npm test`", ""},
		{wire.Request{}, approval.ByMode, "auto-approval is off", ""},
		{wire.Request{}, approval.ByPause, "auto-approvals are paused", "Auto-approvals are paused."},
		{wire.Request{}, approval.ByMode, "nothing can be confined, since it failed; and in-gem does not approve `x`", "Nothing can be confined, since it failed."},
		{wire.Request{Kind: approval.Shell, Target: "dropdb a"}, approval.ByGuardrail, "`dropdb a` deletes data", "It deletes data."},
		{worktree, approval.ByGuardrail, "it changes `/shop/a.go`, outside the gem's tree", "This file is outside this worktree."},
	} {
		c.r.Source, c.r.Reason = c.source, c.reason
		assert.Equal(t, c.want, card.For(c.r).Why)
	}
	assert.Equal(t, "issues › create_issue", card.ToolTitle(approval.MCP, "mcp__issues__create_issue"))
}

func TestFolding(t *testing.T) {
	var f card.Folding
	room := card.Room{Height: 700, List: func(lines int) float64 { return 20 * float64(lines) }, Panel: func(key int) (float64, bool) { return 100 * float64(key), true }}
	fold := func(keys ...int) string { return fmt.Sprint(f.Fold(keys, room)) }
	assert.Equal(t, "[1 2 3] [4 5]", fold(1, 2, 3, 4, 5))
	f.Choose(5)
	assert.Equal(t, "[1 5] [2 3 4]", fold(1, 2, 3, 4, 5), "as many as fit")
	f.PutAside(5)
	f.PutAside(1)
	assert.Equal(t, "[2 3] [4 1 5]", fold(1, 2, 3, 4, 5))
	room.Held = true
	assert.Equal(t, "[2] [4 1 5]", fold(1, 2, 4, 5), "nothing opens under the pointer")
}

func TestConsentIsNeverAReason(t *testing.T) {
	for _, text := range []string{"ok", "Yes, please!", "go ahead", "LGTM", "looks good to me", "do it", "ok thanks", "x"} {
		assert.NotEmpty(t, card.NoReason(text), text)
	}
	for _, text := range []string{"no", "do not", "go test first", "ok, but use staging"} {
		assert.Empty(t, card.NoReason(text), text)
	}
}

func TestAStackThatHoldsStillHidesNoCard(t *testing.T) {
	const held = true
	var stack card.Stack
	for key := 2; key < 12; key++ {
		assert.Len(t, stack.Arrange([]card.Item{{Key: 1, Height: 100}, {Key: key, Height: 200}}, 40, 900, held), 2)
	}
}
