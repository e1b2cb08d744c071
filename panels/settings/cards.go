//go:build darwin || gnustep

package settings

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"bezel/gems"
	"bezel/internal/hotkey"
	"bezel/panels/kit"
)

func (w *window) cards(page kit.Canvas) func() {
	store := w.owner.Store
	toggle := func(key, title string, y float64) kit.Checkbox {
		return page.Checkbox(strings.ReplaceAll(key, "_", "-"), title, kit.At(formControl, y-1, 520, 20), func(on bool) {
			w.change(func() error { return store.Set(key, on) })
		})
	}
	caption(page, "Tell me:", 26)
	sound := toggle("sound", "Play a sound when a card appears", 26)
	finished := toggle("notify_finished", "Notify me when an agent finishes in a terminal that is not in front", 52)

	caption(page, "I am away after:", 96)
	away := w.box(page, "away-seconds", "120", "Seconds with no input after which you count as away", kit.At(formControl, 94, 60, 22), func(text string) error {
		seconds, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || seconds < 1 {
			return errors.New("give a whole number of seconds, from 1 up")
		}
		return store.Set("away_seconds", seconds)
	})
	page.Label("", "seconds with no key or pointer", kit.Body, kit.At(formControl+68, 96, 300, 18))
	page.Label("", "When you come back, Bezel says what each session has done.", kit.Small, kit.At(formControl, 122, 520, 16))

	caption(page, "Hotkeys:", 166)
	hotkeys := toggle("hotkeys", "Answer the marked card from any app", 166)
	const note = "They are held only while a card shows, and never allow a destructive call. Type keys such as ctrl+shift+cmd+y, or off."
	page.Paragraph("", note, kit.Small, kit.At(formControl+20, 187, 520, 0))
	titles := map[string]string{"allow": "Allow", "deny": "Deny", "show": "Show its terminal", "next": "Next card", "previous": "Previous card"}
	var boxes []func(string)
	var symbols []kit.Label
	for i, binding := range gems.DefaultSettings().Bindings() {
		y, title := 232+30*float64(i), titles[binding.Action]
		caption(page, title+":", y)
		boxes = append(boxes, w.box(page, "hotkey-"+binding.Action, hotkey.Off, "The hotkey for: "+title, kit.At(formControl, y-2, 180, 22), func(text string) error {
			if _, err := hotkey.Parse(text); err != nil {
				return err
			}
			return store.Set("hotkey_"+binding.Action, cmp.Or(strings.TrimSpace(text), hotkey.Off))
		}))
		symbols = append(symbols, page.Label("", "", kit.Quiet, kit.At(formControl+190, y, 140, 18)))
	}
	page.Button("show-sample", "Show a Sample Card", "Show a card that belongs to no agent", kit.Row(formControl, 396, 164), w.owner.ShowSample)
	return func() {
		settings, _ := store.Settings() // the window's foot shows a broken file
		sound.Set(settings.Sound)
		finished.Set(settings.NotifyFinished)
		hotkeys.Set(settings.Hotkeys)
		away(strconv.Itoa(settings.AwaySeconds))
		for i, binding := range settings.Bindings() {
			key, _ := hotkey.Parse(binding.Keys) // the settings have been checked
			boxes[i](binding.Keys)
			symbols[i].Set(key.String())
		}
	}
}
