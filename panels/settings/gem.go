//go:build darwin || gnustep

package settings

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/gems"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

const gemWidth, gemHeight = 660, 782

// OpenGem shows one gem's settings.
func (w *Windows) OpenGem(root string) {
	if w.gems == nil {
		w.gems = map[string]*window{}
	}
	if w.gems[root] == nil {
		window, page := w.newWindow("gem", "◆ "+filepath.Base(root), gemWidth, gemHeight)
		page.Label("root", w.tilde(root), kit.Quiet, kit.At(20, 16, gemWidth-40, 18))
		parts := []func(gems.Policy){window.gemSwitches(page, root), window.gemRules(page, root), window.gemTrust(page, root)}
		window.refresh = func() {
			policy := w.Store.RootPolicy(root)
			for _, redraw := range parts {
				redraw(policy)
			}
			window.reportFaults(policy)
		}
		w.gems[root] = window
	}
	w.gems[root].show()
}

func (w *window) gemSwitches(page kit.Canvas, root string) func(gems.Policy) {
	store := w.owner.Store
	row := func(id, title, note string, y float64) (kit.Popup, kit.Label) {
		caption(page, title+":", y)
		label, _ := page.Paragraph(id+"-note", note, kit.Small, kit.At(formControl, y+26, gemWidth-formControl-20, 30))
		return page.Choice(id, title, kit.Row(formControl, y-3, 242)), label
	}
	mode, summary := row("gem-mode", "Auto-approval", "", 54)
	readOnly, _ := row("gem-read-only", "Read-only shell", readOnlyNote, 124)
	guard, _ := row("gem-guard", "Guard every call", guardNote, 194)
	watch, _ := row("gem-watch", "Watch every call", watchNote, 264)
	checkpoints, _ := row("gem-checkpoints", "Checkpoints", undoNote, 320)
	sandbox, _ := row("gem-sandbox", "Sandbox", sandboxNote, 376)
	choices := func(global bool, field func(*gems.Record) **bool) (items []kit.Item) {
		record, _ := store.Record(root) // a broken file is among the faults
		current := *field(&record)
		names := map[bool]string{true: "On", false: "Off"}
		for _, value := range []*bool{nil, new(true), new(false)} {
			item := kit.Item{ID: "default", Title: "Default (Global: " + strings.ToLower(names[global]) + ")", On: current == nil}
			if value != nil {
				item = kit.Item{ID: strings.ToLower(names[*value]), Title: names[*value], On: current != nil && *current == *value}
			}
			item.Do = func() {
				w.change(func() error { return store.EditRecord(root, func(r *gems.Record) { *field(r) = value }) })
			}
			items = append(items, item)
		}
		return items
	}
	return func(policy gems.Policy) {
		mode.Set(kit.Under(policy.Policy, kit.ModeItems(policy.ProjectMode(), kit.ForGem, func(mode approval.Mode) { w.setGemMode(root, mode) })))
		summary.Set(fmt.Sprintf("Now %s, by the %s: it %s.", policy.Mode, policy.Link, policy.Summary()))
		readOnly.Set(choices(policy.Settings.ReadOnlyShell, func(r *gems.Record) **bool { return &r.ReadOnlyShell }))
		guard.Set(choices(policy.Settings.GuardEveryCall, func(r *gems.Record) **bool { return &r.GuardEveryCall }))
		watch.Set(choices(policy.Settings.WatchEveryCall, func(r *gems.Record) **bool { return &r.WatchEveryCall }))
		checkpoints.Set(choices(policy.Settings.Checkpoints, func(r *gems.Record) **bool { return &r.Checkpoints }))
		sandbox.Set(choices(policy.Settings.Sandbox, func(r *gems.Record) **bool { return &r.Sandbox }))
	}
}

func (w *window) setGemMode(root string, mode approval.Mode) {
	note := ""
	w.change(func() (err error) {
		note, err = w.owner.Store.WriteGemMode(root, mode)
		return err
	})
	if note != "" {
		w.problem.Set(card.Sentence(note))
	}
}

func (w *window) gemRules(page kit.Canvas, root string) func(gems.Policy) {
	const top = 438
	page.Label("", "Rules that hold here", kit.Strong, kit.At(20, top, 300, 18))
	var removers []func() error // by row; only for the user's own rules for this gem, and those that an agent keeps for it
	var table kit.Table
	remove := page.Button("gem-remove", "Remove", "Remove the selected rule, if it is yours and for this gem", kit.Row(gemWidth-100, top-4, 80), func() {
		w.change(removers[table.Selected()])
	})
	remover := func(rule rules.Rule) func() error {
		return func() error {
			return w.owner.Store.EditRules(func(list []rules.Rule) ([]rules.Rule, error) {
				return slices.DeleteFunc(list, func(other rules.Rule) bool { return other.Meaning() == rule.Meaning() }), nil
			})
		}
	}
	selected := func() {
		row := table.Selected()
		remove.SetEnabled(row >= 0 && row < len(removers) && removers[row] != nil)
	}
	table = page.Table("gem-rules", "The rules that hold in "+filepath.Base(root), kit.At(20, top+28, gemWidth-40, 150), selected,
		kit.Column{Title: "Source", Width: 96}, kit.Column{Title: "Action", Width: 54}, kit.Column{Title: "Tool", Width: 70},
		kit.Column{Title: "Pattern", Width: 200}, kit.Column{Title: "From", Width: 160})
	return func(policy gems.Policy) {
		rows := w.owner.sourceRows(policy)
		removers = make([]func() error, len(rows))
		row := 0
		for _, tier := range policy.Tiers {
			for _, m := range tier.Rules {
				if tier.Source == approval.ByUser && m.Gem != "" {
					removers[row] = remover(m.Rule)
				}
				row++
			}
		}
		for _, kept := range w.owner.Setup.KeptIn(root) {
			rows = append(rows, []string{kept.Agent.Title, string(kept.Action), kept.Tool, pattern(kept.Rule), kept.Agent.LocalSettings})
			removers = append(removers, kept.Revoke)
		}
		table.Set(rows)
		selected()
	}
}

func (w *window) gemTrust(page kit.Canvas, root string) func(gems.Policy) {
	const top = 638
	store := w.owner.Store
	page.Label("", "Trust", kit.Strong, kit.At(20, top, 300, 18))
	state := page.Text("gem-trust", "What this gem's own files would approve", kit.At(20, top+28, gemWidth-40, 76), nil)
	var shown []gems.Claim
	trust := page.Button("gem-trust-now", "Trust", "Trust what is listed, until it changes", kit.Row(gemWidth-188, top-4, 80), func() {
		w.change(func() error { return store.Trust(root, shown) })
	})
	forget := page.Button("gem-forget", "Forget", "Forget your answer for this gem", kit.Row(gemWidth-100, top-4, 80), func() {
		w.change(func() error { return store.ForgetTrust(root) })
	})
	return func(policy gems.Policy) {
		var lines []string
		shown = policy.Claims
		for _, claim := range shown {
			status := "not trusted  "
			if claim.Trusted {
				status = "trusted      "
			}
			for _, line := range claim.Lines() {
				lines = append(lines, status+visible.Unmarked(line))
			}
		}
		if len(lines) == 0 {
			lines = []string{card.Sentence("this gem's own files set no mode and no allow rules")}
		}
		state.Set(strings.Join(lines, "\n"))
		record, _ := store.Record(root) // a broken file is among the faults
		trust.SetEnabled(slices.ContainsFunc(shown, func(c gems.Claim) bool { return !c.Trusted }))
		forget.SetEnabled(record.Trust() != "")
	}
}
