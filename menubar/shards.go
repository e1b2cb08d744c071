//go:build darwin || gnustep

package menubar

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// withShards adds the gems that have a session, however long ago they were first seen.
func (b *Bar) withShards(records []gems.Record) []gems.Record {
	for _, shard := range b.state.Shards {
		if shard.Gem != "" && shard.Host == "" && !slices.ContainsFunc(records, func(r gems.Record) bool { return r.Root == shard.Gem }) {
			records = append(records, gems.Record{Root: shard.Gem})
		}
	}
	return records
}

// remoteItems lists each other machine with its sessions. Their gems are not on this disk, so none has a menu.
func (b *Bar) remoteItems() (items []kit.Item) {
	for _, r := range b.state.Remotes {
		standing, _, _ := strings.Cut(r.Standing(), ":") // the cause is among the faults
		items = append(items, kit.Item{}, kit.Item{ID: "remote-" + r.Host, Title: r.Host + " — " + standing, Do: b.OpenMachines})
		items = append(items, b.shardItems(func(s wire.Shard) bool { return s.Host == r.Host })...)
	}
	return items
}

// shardItems lists some sessions: those that wait first, and then the newest.
func (b *Bar) shardItems(belongs func(wire.Shard) bool) (items []kit.Item) {
	const most = 8
	shards := slices.DeleteFunc(slices.Clone(b.state.Shards), func(s wire.Shard) bool { return !belongs(s) })
	slices.Reverse(shards)
	order := []wire.Activity{wire.Waiting, wire.Working, wire.Done, wire.Idle}
	slices.SortStableFunc(shards, func(a, b wire.Shard) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	for _, shard := range shards[:min(len(shards), most)] {
		item := kit.Item{ID: "shard-" + shard.ID, Title: shardTitle(shard), Indent: 1}
		if shard.Host != "" {
			item.Do = b.OpenMachines
		} else if b.ShowTerminal != nil {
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
	if shard.Host != "" {
		who = visible.Short(filepath.Base(shard.Gem), 24) + " · " + visible.Short(who, 30)
	}
	task := card.Clipped(cmp.Or(shard.Task, shard.Branch, "no task yet"), 44)
	return fmt.Sprintf("%s %s: %s  (%s · %s)", sign, visible.Short(state, 14), task, who, visible.Short(string(shard.Mode), 14))
}
