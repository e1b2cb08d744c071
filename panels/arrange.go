//go:build darwin || gnustep

package panels

import (
	"cmp"
	"reflect"
	"slices"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/panels/card"
	"bezel/panels/internal/scene"
)

// entry is something that can stand open as a panel, or closed as a line.
type entry struct {
	line
	model   func() any
	build   func() *sheet // nil until its preview has been made
	request *scene.Request
}

func (d *Desk) entries() (keys []int, byKey map[int]entry) {
	byKey = map[int]entry{}
	add := func(e entry) {
		if !d.answered[e.Key] {
			e.Aside = d.folding.Aside(e.Key)
			keys, byKey[e.Key] = append(keys, e.Key), e
		}
	}
	if m := d.recap; m != nil {
		add(entry{line: line{Key: recapKey, Text: recapTitle}, model: func() any { return m }, build: func() *sheet { return d.recapSheet(m) }})
	}
	requests := d.scene.Requests
	if d.sample != nil {
		requests = append(slices.Clone(requests), *d.sample)
	}
	for _, r := range requests {
		e := entry{line: line{Key: r.ID, Origin: r.Origin, Risk: r.Risk}, request: &r, model: func() any { return d.requestModel(r) }}
		if len(keys) < mostLines+card.MostOpen {
			e.Text = card.Gist(r.Request)
		}
		if r.Preview != nil {
			e.build = func() *sheet { return d.requestSheet(r, d.requestModel(r)) }
		}
		add(e)
	}
	for _, loss := range d.scene.Losses {
		gone := line{Key: loss.ID, Origin: loss.Origin, Risk: approval.Destructive, Text: lossTitle}
		add(entry{line: gone, model: func() any { return loss.Loss }, build: func() *sheet { return d.lossSheet(loss) }})
	}
	for _, denial := range d.scene.Denials {
		denied := line{Key: denial.ID, Origin: denial.Origin, Text: "Denied: " + card.Gist(wire.Request{Kind: approval.Shell, Target: denial.Target})}
		add(entry{line: denied, model: func() any { return denial.ID }, build: func() *sheet { return d.denialSheet(denial) }})
	}
	return keys, byKey
}

// layout is one pass of arranging.
type layout struct {
	*Desk
	before map[int]*sheet
	items  []card.Item
	used   float64
}

// use returns the sheet for a model: the one that there is, or else a new one.
func (l *layout) use(key int, model any, build func() *sheet) *sheet {
	s := cmp.Or(l.sheets[key], l.before[key])
	if s == nil || !reflect.DeepEqual(s.model, model) {
		fresh := build()
		if fresh.box != nil && l.quizzes[key] == nil {
			fresh.box.Set(l.typed[key])
		}
		if s != nil && s.list != nil {
			fresh.list.ScrollTo(s.list.Offset())
		}
		s = fresh
	}
	l.sheets[key] = s
	return s
}

func (l *layout) add(key int, s *sheet) {
	l.items, l.used = append(l.items, card.Item{Key: key, Height: s.height}), l.used+s.height+card.Gap
}

// arrange makes the panels on screen match the scene.
func (d *Desk) arrange() {
	l := &layout{Desk: d, before: d.sheets}
	for key, s := range d.sheets {
		if s.box != nil {
			d.typed[key] = s.box.StringValue()
		}
	}
	d.sheets = map[int]*sheet{}
	keys, entries := d.entries()
	held, room := d.pointerOver(), d.room()-barHeight-card.Gap
	for _, n := range d.notices {
		room -= l.use(n.key, n, func() *sheet { return d.noticeSheet(n) }).height + card.Gap
	}
	open, closed := d.folding.Fold(keys, card.Room{Height: room, Held: held, List: leastListHeight, Panel: func(key int) (float64, bool) {
		if entries[key].build == nil {
			return 0, false
		}
		return l.use(key, entries[key].model(), entries[key].build).height, true
	}})
	d.want(d.folding.Wanted(keys), entries)
	var cards []wire.Request
	for _, key := range open {
		l.add(key, d.sheets[key])
		if r := entries[key].request; r != nil && key != sampleID {
			cards = append(cards, r.Request)
		}
	}
	if len(closed) > 0 {
		list := listOf(closed, entries, room-l.used)
		l.add(listKey, l.use(listKey, list, func() *sheet { return d.listSheet(list) }))
	}
	for _, n := range d.notices {
		l.add(n.key, d.sheets[n.key])
	}
	if chosen := d.folding.Chosen(); slices.Contains(open, chosen) && l.before[chosen] == nil {
		d.stack = card.Stack{} // its preview has come, and a stack that holds still would put it below the list
	}
	slots := d.stack.Arrange(l.items, barHeight, d.room(), held)
	cards = slices.DeleteFunc(cards, func(r wire.Request) bool { return slots[r.ID].Height == 0 })
	if offer := card.OfferAll(cards, len(d.scene.Requests)-len(cards)); offer.Button != "" {
		slots[card.Bar] = d.stack.PlaceBar(barHeight)
		l.use(card.Bar, offer, func() *sheet { return d.barSheet(offer) })
	}
	for key, s := range l.before {
		if d.sheets[key] != s {
			s.discard()
		}
	}
	d.place(slots)
	d.mark(keys, entries)
	d.wake(held)
}

// want asks for the previews that are missing.
func (d *Desk) want(keys []int, entries map[int]entry) {
	d.wanted.Store(&keys)
	if slices.ContainsFunc(keys, func(key int) bool { return entries[key].build == nil }) {
		select {
		case d.refresh <- struct{}{}:
		default:
		}
	}
}

// rearrange is for a change that the user has asked for, which may move what is under the pointer.
func (d *Desk) rearrange() {
	d.stack = card.Stack{}
	d.arrange()
}
