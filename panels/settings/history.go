//go:build darwin || gnustep

package settings

import (
	"path/filepath"
	"slices"

	"bezel/approval/rules"
	"bezel/panels/internal/past"
	"bezel/panels/kit"
)

func (w *window) history(page kit.Canvas) func() {
	var events []past.Event
	var table kit.Table
	var load func()
	filters := w.newFilters(page, func() { load() })
	about := page.Text("entry", "The selected row in full", kit.At(left, pageHeight-132, pageWidth-92, 96), nil)
	current := func() (event past.Event, found bool) {
		row := table.Selected()
		if row < 0 || row >= len(events) {
			return event, false
		}
		return events[row], true
	}
	undo := page.Button("history-undo", "Undo…", "Preview taking back what the selected call changed", kit.Row(left+pageWidth-80, pageHeight-132, 80), func() {
		event, _ := current()
		w.owner.OpenUndo(event.Gem, event.Checkpoints...)
	})
	selected := func() {
		event, found := current()
		about.Set("Select a row to see it in full.")
		if found {
			about.Set(event.Describe())
		}
		undo.SetEnabled(len(event.Checkpoints) > 0)
	}
	table = page.Table("history", "Recent calls and decisions, the newest first", kit.At(left, 48, pageWidth, pageHeight-190), selected,
		kit.Column{Title: "Time", Width: 96}, kit.Column{Title: "Gem", Width: 60}, kit.Column{Title: "Branch", Width: 70}, kit.Column{Title: "Agent", Width: 64},
		kit.Column{Title: "Outcome", Width: 124}, kit.Column{Title: "Call", Width: 270}, kit.Column{Title: "Changed", Width: 100})
	week := page.Label("week", "", kit.Body, kit.At(left, pageHeight-21, pageWidth-170, 18))
	suggestions := page.PullDown("history-suggestions", "Add a rule that would have saved cards", kit.Row(left+pageWidth-150, pageHeight-24, 150))
	suggestions.Set([]kit.Item{{Title: "Suggested Rules"}})
	show := func(fresh []past.Event) {
		chosen, found := current()
		events = fresh
		var rows [][]string
		for _, e := range events {
			rows = append(rows, []string{
				e.Time.Local().Format("2 Jan 15:04"), filepath.Base(e.Gem), e.Branch, e.Agent, e.Ending(), e.Call(), e.Changed(),
			})
		}
		table.Set(rows)
		at := slices.IndexFunc(events, func(e past.Event) bool { return e.Time.Equal(chosen.Time) })
		if found && at >= 0 {
			table.Select(at)
		}
		selected()
	}
	selected()
	latest := 0
	load = func() {
		latest++
		asked, filter := latest, filters.current()
		go func() { // one checkpoint may name a hundred thousand files
			fresh, err := past.Read(w.owner.Store, filter, 500)
			kit.OnMain(func() {
				if asked == latest {
					show(fresh)
					w.report(err)
				}
			})
		}()
	}
	return func() {
		load()
		go func() {
			counted := past.ReadWeek(w.owner.Store)
			kit.OnMain(func() {
				week.Set(counted.String())
				filters.offer(counted.Shards)
			})
			w.suggest(suggestions, func(rule rules.Rule) {
				w.change(func() error { return w.owner.Store.AddRules(rule.Gem, rule.AddedBy, rule) })
			})
		}()
	}
}
