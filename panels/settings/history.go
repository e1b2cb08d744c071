//go:build darwin || gnustep

package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"bezel/panels/internal/past"
	"bezel/panels/kit"
)

func (w *window) history(page kit.Canvas) func() {
	var events []past.Event
	var table kit.Table
	about := page.Text("entry", "The selected row in full", kit.At(left, pageHeight-120, pageWidth-92, 120), nil)
	current := func() (event past.Event, found bool) {
		row := table.Selected()
		if row < 0 || row >= len(events) {
			return event, false
		}
		return events[row], true
	}
	undo := page.Button("history-undo", "Undo…", "Preview taking back what the selected call changed", kit.Row(left+pageWidth-80, pageHeight-120, 80), func() {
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
	table = page.Table("history", "Recent decisions and changes, the newest first", kit.At(left, 14, pageWidth, pageHeight-144), selected,
		kit.Column{Title: "Time", Width: 98}, kit.Column{Title: "Gem", Width: 70}, kit.Column{Title: "Outcome", Width: 76}, kit.Column{Title: "By", Width: 50},
		kit.Column{Title: "Tool", Width: 80}, kit.Column{Title: "Call", Width: 190}, kit.Column{Title: "Changed", Width: 120})
	show := func(fresh []past.Event) {
		chosen, found := current()
		events = fresh
		var rows [][]string
		for _, e := range events {
			rows = append(rows, []string{
				e.Time.Local().Format("2 Jan 15:04"), filepath.Base(e.Gem), string(e.Outcome), e.By, e.Tool, strings.TrimPrefix(e.Target, e.Gem+"/"), e.Changed(),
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
	return func() {
		go func() { // one checkpoint may name a hundred thousand files
			fresh, err := past.Read(w.owner.Store, 500)
			kit.OnMain(func() {
				show(fresh)
				w.report(err)
			})
		}()
	}
}
