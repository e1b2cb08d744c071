//go:build darwin || gnustep

package panels

import (
	"slices"
	"strings"
	"time"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/hotkey"
	"bezel/panels/card"
	"bezel/panels/internal/input"
	"bezel/panels/internal/scene"
	"bezel/panels/kit"
)

// hotkeys is the keys that are held now, and the card that they act on.
type hotkeys struct {
	bindings []gems.Binding
	releases []func()
	names    map[string]string // by action, of those that could be had
	reported map[string]bool   // failures

	cards   []int // that can be stepped through
	request *scene.Request
	since   time.Time // it has been the marked one
}

// mark moves the mark to an open card, and holds the keys only while there is one.
func (d *Desk) mark(keys []int, entries map[int]entry) {
	k := &d.keys
	k.cards = slices.DeleteFunc(slices.Clone(keys), func(key int) bool { return entries[key].request == nil })
	showing := slices.DeleteFunc(slices.Clone(k.cards), func(key int) bool { return d.sheets[key] == nil || d.sheets[key].panel == nil })
	if chosen := entries[d.folding.Chosen()]; chosen.request != nil && chosen.build == nil && !chosen.Aside {
		k.request = nil // it opens in a moment, and no key may land on another meanwhile
		return
	}
	marked, found := d.folding.Mark(showing)
	if !found || k.request == nil || k.request.ID != marked {
		k.since = time.Now()
	}
	k.request = nil
	var bindings []gems.Binding
	if found && d.settings.Hotkeys {
		k.request, bindings = entries[marked].request, d.settings.Bindings()
	}
	d.hold(bindings)
	for _, key := range showing {
		hint := ""
		if k.request != nil && key == marked {
			hint = k.hint()
		}
		d.sheets[key].mark(hint)
	}
}

func (d *Desk) hold(bindings []gems.Binding) {
	k := &d.keys
	if slices.Equal(bindings, k.bindings) {
		return
	}
	for _, release := range k.releases {
		release()
	}
	k.bindings, k.releases, k.names = bindings, nil, map[string]string{}
	for _, b := range bindings {
		key, _ := hotkey.Parse(b.Keys) // the settings have been checked
		if key == (hotkey.Key{}) {
			continue
		}
		release, err := input.Hold(key, func(pressed time.Time) { kit.OnMain(func() { d.press(b.Action, pressed) }) })
		if err == nil {
			k.releases, k.names[b.Action] = append(k.releases, release), key.String()
		} else if !k.reported[b.Keys] {
			k.reported[b.Keys] = true
			kit.OnMain(func() { d.Say(card.Sentence(err.Error())) })
		}
	}
}

// answers reports whether a key may give the marked card's first or last answer. Trust, hooks and questions take a look and a click.
func (k *hotkeys) answers(action string) bool {
	c := card.For(k.request.Request)
	plain := c.Yes.ID == "allow" || c.Yes.ID == "accept"
	return plain && (action == "deny" || c.Risk != approval.Destructive)
}

func (k *hotkeys) hint() string {
	var parts []string
	c := card.For(k.request.Request)
	titles := map[string]string{"allow": c.Yes.Title, "deny": c.No.Title, "next": "next"}
	for _, action := range []string{"allow", "deny", "next"} {
		if k.names[action] != "" && (action == "next" && len(k.cards) > 1 || action != "next" && k.answers(action)) {
			parts = append(parts, k.names[action]+" "+titles[action])
		}
	}
	return " " + strings.Join(parts, "    ")
}

func (d *Desk) press(action string, pressed time.Time) {
	k := &d.keys
	if k.request == nil {
		return
	}
	r := k.request.Request
	s, c := d.sheets[r.ID], card.For(r)
	live := s.ready() && !pressed.Before(s.live) && pressed.Sub(k.since) >= card.Guard
	switch action {
	case "next", "previous":
		d.folding.Step(k.cards, map[string]int{"next": 1, "previous": -1}[action])
		d.rearrange()
	case "show":
		d.ShowTerminal(r.Terminal)
	case "allow", "deny":
		if live && k.answers(action) {
			d.decide(s, r, map[string]wire.Answer{"allow": c.Yes.Answer, "deny": s.refusal(c)}[action])
		}
	}
}
