package card_test

import (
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
	assert.Equal(t, "always allows `go test …` in this gem", card.For(wire.Request{Always: rule}).Saves)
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
	assert.Equal(t, map[int]float64{2: 100, 3: 200}, arrange(true, 2, 3, 4))
	assert.Equal(t, map[int]float64{2: 0, 3: 100, 4: 200}, arrange(false, 2, 3, 4, 5))
}

func TestTheBarCountsWhatItWillAllow(t *testing.T) {
	shown := []wire.Request{{ID: 1}, {ID: 2, LosesWork: true}, {ID: 3}}
	assert.Equal(t, card.Offer{IDs: []int{1, 2, 3}, Button: "allow all (2)", Note: "leaves 1 for you · 4 more"}, card.OfferAll(shown, 4))
	assert.Empty(t, card.OfferAll(shown[:1], 0).Button)
}
