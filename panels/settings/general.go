//go:build darwin || gnustep

package settings

import (
	"cmp"

	"bezel/approval"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// A form has its labels right-aligned in one column, and its controls in the next.
const (
	formLabel, formControl = 150, 180

	readOnlyNote = "Under In gem, also approve lines in which every command only reads, such as ls, grep and git log."
	guardNote    = "Ask before a call that would lose work, destroy data, deploy or touch credentials, even one that the agent would run unasked."
	undoNote     = "Keep what it takes to undo each call that changes files."
	sandboxNote  = "Confine the commands that Full auto approves."
	watchNote    = "Also judge the calls that an agent would run without asking. Expect more cards."
)

func caption(page kit.Canvas, text string, y float64) {
	page.Label("", text, kit.Body, kit.At(left, y, formLabel, 18)).AlignRight()
}

func (w *window) general(page kit.Canvas) func() {
	store, y := w.owner.Store, 26.0
	caption(page, "Global mode:", y)
	mode := page.Choice("global-mode", "The mode of gems that set none", kit.Row(formControl, y-3, 242))
	summary := page.Label("mode-summary", "", kit.Small, kit.At(formControl, y+28, 540, 16))
	y += 66

	var redraws []func(gems.Settings)
	toggle := func(id, title, note string, get func(gems.Settings) bool, set func(bool) error) {
		box := page.Checkbox(id, title, kit.At(formControl, y-1, 400, 20), func(on bool) { w.change(func() error { return set(on) }) })
		redraws = append(redraws, func(s gems.Settings) { box.Set(get(s)) })
		y += 26
		if note != "" {
			_, height := page.Paragraph("", note, kit.Small, kit.At(formControl+20, y-5, 520, 0))
			y += height + 8
		}
	}
	setting := func(key string) func(bool) error { return func(on bool) error { return store.Set(key, on) } }
	caption(page, "Approve:", y)
	toggle("read-only-shell", "Read-only shell", readOnlyNote, func(s gems.Settings) bool { return s.ReadOnlyShell }, setting("read_only_shell"))
	toggle("web-reads", "Web reads", "Under Full auto, let fetches and searches pass without asking once for each host.",
		func(s gems.Settings) bool { return s.WebReads }, setting("web_reads"))
	y += 10
	caption(page, "Unasked calls:", y)
	toggle("guard-every-call", "Guard every call", guardNote, func(s gems.Settings) bool { return s.GuardEveryCall }, setting("guard_every_call"))
	toggle("watch-every-call", "Watch every call", watchNote, func(s gems.Settings) bool { return s.WatchEveryCall }, setting("watch_every_call"))
	y += 10
	caption(page, "Undo:", y)
	toggle("checkpoints", "Checkpoints", undoNote, func(s gems.Settings) bool { return s.Checkpoints }, setting("checkpoints"))
	y += 10
	caption(page, "App:", y)
	toggle("login", "Start at login", "", func(gems.Settings) bool { return w.owner.startsAtLogin() }, func(on bool) error {
		if on {
			return w.owner.startAtLogin()
		}
		return w.owner.ForgetLogin()
	})

	return func() {
		settings, _ := store.Settings() // the window's foot shows a broken file
		current := cmp.Or(settings.Mode, approval.Off)
		global := approval.Policy{Mode: current, Sandbox: settings.Sandbox}
		mode.Set(kit.Under(global, kit.ModeItems(current, kit.ForAll, func(mode approval.Mode) { w.change(func() error { return store.Set("mode", mode) }) })))
		summary.Set(card.Sentence(global.Summary()) + " A gem can set its own.")
		for _, redraw := range redraws {
			redraw(settings)
		}
	}
}
