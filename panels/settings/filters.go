//go:build darwin || gnustep

package settings

import (
	"path/filepath"
	"strings"
	"time"

	"bezel/agents"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// filters is the row above the history. It has what bezel log's flags have.
type filters struct {
	*window
	changed func()
	menus   map[string]kit.Popup
	chosen  map[string]string
	search  kit.Field
}

type option struct{ value, title string }

func (w *window) newFilters(page kit.Canvas, changed func()) *filters {
	f := &filters{window: w, changed: changed, menus: map[string]kit.Popup{}, chosen: map[string]string{}}
	const wide = 124
	x := float64(left)
	for _, name := range []string{"gem", "agent", "shard", "since", "outcome"} {
		f.menus[name] = page.Choice("filter-"+name, "Filter by: "+name, kit.Row(x, 14, wide))
		x += wide + kit.ButtonGap
	}
	f.search = page.Field("search", "Search", "Text to look for; Enter searches", kit.At(x, 15, left+pageWidth-x, 22), func(string) { changed() })
	f.offer(nil)
	return f
}

func (f *filters) current() history.Filter {
	since, _ := history.ParseSince(f.chosen["since"], time.Now()) // with none chosen it is the zero time
	return history.Filter{
		Gem: f.chosen["gem"], Agent: f.chosen["agent"], Shard: f.chosen["shard"], Since: since,
		Outcome: history.Outcome(f.chosen["outcome"]), Search: strings.TrimSpace(f.search.StringValue()),
	}
}

func (f *filters) offer(shards []wire.Origin) {
	const mostShards = 30
	options := map[string][]option{
		"gem": {{"", "All Gems"}}, "agent": {{"", "All Agents"}}, "shard": {{"", "All Shards"}}, "outcome": {{"", "Any Outcome"}},
		"since": {{"", "Any Time"}, {"1h", "Last Hour"}, {"today", "Today"}, {"7d", "This Week"}},
	}
	records, _ := f.owner.Store.Records() // a broken file is among the faults
	for _, record := range records {
		options["gem"] = append(options["gem"], option{record.Root, f.owner.tilde(record.Root)})
	}
	for _, agent := range agents.All() {
		options["agent"] = append(options["agent"], option{agent.Name, agent.Title})
	}
	for _, shard := range shards[:min(len(shards), mostShards)] {
		options["shard"] = append(options["shard"], option{shard.Shard, card.Tag(shard.Shard) + " " + card.Clipped(shard.Task, 40)})
	}
	for _, outcome := range history.Outcomes() {
		options["outcome"] = append(options["outcome"], option{string(outcome), outcome.Words()})
	}
	for name, menu := range f.menus {
		var items []kit.Item
		for _, o := range options[name] {
			items = append(items, kit.Item{ID: name + "=" + filepath.Base(o.value), Title: o.title, On: o.value == f.chosen[name], Do: func() {
				f.chosen[name] = o.value
				f.changed()
			}})
		}
		menu.Set(items)
	}
}
