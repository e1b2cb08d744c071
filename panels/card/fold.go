package card

import (
	"maps"
	"slices"
)

// MostOpen is how many cards are open at once. The others are one line each.
const MostOpen = 3

// Folding says which panels are open, and which one the hotkeys act on. Panels are known by their keys.
type Folding struct {
	aside  map[int]bool
	chosen int // opened by the user
	marked int
	open   []int
}

// Choose opens a panel, and marks it.
func (f *Folding) Choose(key int) {
	delete(f.aside, key)
	f.chosen, f.marked = key, key
}

// Chosen returns the panel that was last chosen.
func (f *Folding) Chosen() int { return f.chosen }

// PutAside closes a panel until it is chosen.
func (f *Folding) PutAside(key int) {
	if f.aside == nil {
		f.aside = map[int]bool{}
	}
	f.aside[key] = true
}

// Aside reports whether a panel has been put aside.
func (f *Folding) Aside(key int) bool { return f.aside[key] }

// Wanted returns the panels that should be open, the most wanted first.
func (f *Folding) Wanted(keys []int) []int {
	var wanted []int
	if slices.Contains(keys, f.chosen) && !f.aside[f.chosen] {
		wanted = []int{f.chosen}
	}
	for _, key := range keys {
		if len(wanted) < MostOpen && key != f.chosen && !f.aside[key] {
			wanted = append(wanted, key)
		}
	}
	return wanted
}

// Room is what the stack has to fit in.
type Room struct {
	Height float64
	List   func(lines int) float64       // what the closed panels need
	Panel  func(key int) (float64, bool) // what one needs when open, if it can be drawn yet
	Held   bool                          // the pointer is on the stack, so no line may turn into a card under it
}

// Fold opens as many as leave room for the others' lines. Both lists keep the panels' order, with those put aside last.
func (f *Folding) Fold(keys []int, room Room) (open, closed []int) {
	maps.DeleteFunc(f.aside, func(key int, _ bool) bool { return !slices.Contains(keys, key) })
	stillOpen := func(key int) bool { return slices.Contains(f.open, key) }
	frozen := room.Held && len(keys) > MostOpen && slices.ContainsFunc(keys, stillOpen)
	var fitting []int
	used := 0.0
	for _, key := range f.Wanted(keys) {
		if frozen && !stillOpen(key) && key != f.chosen {
			continue
		}
		height, ready := room.Panel(key)
		if !ready {
			continue
		}
		if len(fitting) > 0 && used+height+Gap+room.List(len(keys)-len(fitting)-1) > room.Height {
			break
		}
		fitting, used = append(fitting, key), used+height+Gap
	}
	var last []int
	for _, key := range keys {
		switch {
		case slices.Contains(fitting, key):
			open = append(open, key)
		case f.aside[key]:
			last = append(last, key)
		default:
			closed = append(closed, key)
		}
	}
	f.open = open
	return open, append(closed, last...)
}

// Mark returns the one of some open cards that the hotkeys act on: the same as before, or else the first.
func (f *Folding) Mark(cards []int) (key int, found bool) {
	if len(cards) == 0 {
		return 0, false
	}
	if !slices.Contains(cards, f.marked) {
		f.marked = cards[0]
	}
	return f.marked, true
}

// Step chooses the card that is some places on from the marked one, around the end.
func (f *Folding) Step(cards []int, by int) {
	if len(cards) > 0 {
		f.Choose(cards[(max(slices.Index(cards, f.marked), 0)+by+len(cards))%len(cards)])
	}
}
