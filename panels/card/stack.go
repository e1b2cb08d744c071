package card

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"bezel/bridge/wire"
)

const (
	// Gap is the space between two panels.
	Gap = 10
	// Guard is how long a panel's buttons are dead after it appears, moves or changes.
	Guard = 500 * time.Millisecond
	// Bar is the key of the allow-all bar among the items.
	Bar = 0
)

// Item is a panel to be placed.
type Item struct {
	Key    int
	Height float64
}

// Slot is a panel's place, measured down from the top of the stack.
type Slot struct{ Top, Height float64 }

// Stack places panels, and remembers where they stood.
type Stack struct {
	slots  map[int]Slot
	bar    *Slot
	bottom float64 // of all that has stood since the stack last closed up
}

// Extent returns the height that the stack covers, gaps included.
func (s *Stack) Extent() float64 { return s.bottom }

// Arrange gives a place to as many items as fit, in order, and leaves room for the bar below them.
// While held, whatever has a place keeps it, and what is new goes below all that was, as long as it fits.
func (s *Stack) Arrange(items []Item, bar, room float64, held bool) map[int]Slot {
	held = held && len(items) > 0 && !slices.ContainsFunc(items, func(item Item) bool {
		slot, placed := s.slots[item.Key]
		return placed && item.Height > slot.Height
	})
	if !held {
		*s = Stack{}
	}
	slots, full := map[int]Slot{}, false
	for _, item := range items {
		slot, placed := s.slots[item.Key]
		if !placed {
			full = full || s.bottom > 0 && s.bottom+item.Height > room-bar-Gap
			if full && held { // moving is better than hiding a card
				*s = Stack{}
				return s.Arrange(items, bar, room, !held)
			}
			if full {
				continue
			}
			slot, s.bottom = Slot{s.bottom, item.Height}, s.bottom+item.Height+Gap
		}
		slots[item.Key] = slot
	}
	s.slots = maps.Clone(slots)
	return slots
}

// PlaceBar returns the bar's place: where it stood while the stack is held, and else below all.
func (s *Stack) PlaceBar(height float64) Slot {
	if s.bar == nil {
		s.bar, s.bottom = &Slot{s.bottom, height}, s.bottom+height+Gap
	}
	return *s.bar
}

// Offer is what the allow-all bar says, and exactly which requests it acts on.
type Offer struct {
	IDs    []int
	Button string // empty where fewer than two routine cards show
	Note   string
}

// OfferAll returns the bar for the cards that are visible, with some more panels out of sight.
func OfferAll(shown []wire.Request, more int) Offer {
	var offer Offer
	routine := 0
	for _, r := range shown {
		offer.IDs = append(offer.IDs, r.ID)
		if r.Routine() {
			routine++
		}
	}
	if routine < 2 {
		return offer
	}
	offer.Button = fmt.Sprintf("allow all (%d)", routine)
	switch left := len(shown) - routine + more; {
	case left == 1:
		offer.Note = "1 other will still be waiting"
	case left > 1:
		offer.Note = fmt.Sprintf("%d others will still be waiting", left)
	}
	return offer
}

// Left says what allow all passed over, if anything.
func Left(batch wire.Batch) string {
	if batch.Left == 0 {
		return ""
	}
	return fmt.Sprintf("Allowed %d, and left %d: plans, questions, and sensitive or destructive requests each need an answer.", batch.Allowed, batch.Left)
}
