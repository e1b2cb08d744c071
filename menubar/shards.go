//go:build darwin || gnustep

package menubar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// withShards adds the gems that have a session, however long ago they were first seen.
func (b *Bar) withShards(records []gems.Record) []gems.Record {
	for _, shard := range b.state.Shards {
		if shard.Gem != "" && !slices.ContainsFunc(records, func(r gems.Record) bool { return r.Root == shard.Gem }) {
			records = append(records, gems.Record{Root: shard.Gem})
		}
	}
	return records
}

// shardItems lists a gem's sessions: those that wait first, and then the newest.
func (b *Bar) shardItems(root string) (items []kit.Item) {
	const most = 8
	shards := slices.DeleteFunc(slices.Clone(b.state.Shards), func(s wire.Shard) bool { return s.Gem != root })
	slices.Reverse(shards)
	order := []wire.Activity{wire.Waiting, wire.Working, wire.Done, wire.Idle}
	slices.SortStableFunc(shards, func(a, b wire.Shard) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	for _, shard := range shards[:min(len(shards), most)] {
		item := kit.Item{ID: "shard-" + shard.ID, Title: shardTitle(shard), Indent: 1}
		if b.ShowTerminal != nil {
			item.Do = func() { b.ShowTerminal(shard.Terminal) }
		}
		items = append(items, item)
	}
	if len(shards) > most {
		items = append(items, kit.Item{Title: fmt.Sprintf("and %d more; see bezel shards", len(shards)-most), Indent: 1})
	}
	return items
}

func shardTitle(shard wire.Shard) string {
	sign := map[wire.Activity]string{wire.Waiting: "●", wire.Working: "◐", wire.Done: "✓", wire.Idle: "○"}[shard.State]
	state := string(shard.State)
	if shard.Pending > 0 {
		state = fmt.Sprintf("%d waiting", shard.Pending)
	}
	who := strings.TrimSpace(shard.AgentTitle + " " + card.Tag(shard.ID))
	return fmt.Sprintf("%s %s — %s", sign, card.Clipped(cmp.Or(shard.Task, shard.Branch, "No task yet"), 44), strings.Join([]string{state, string(shard.Mode), who}, " · "))
}
