//go:build darwin || gnustep

// Package panels draws the stack of cards, denials, losses and notices. It shows what the bridge holds, and sends back what is clicked.
package panels

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"

	"bezel/bridge"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/internal/backend"
	"bezel/panels/internal/scene"
	"bezel/panels/kit"
)

const (
	screenMargin = 12
	noticeTime   = 20 * time.Second
	maxNotices   = 3
)

// Desk is the stack of panels. It lives on the main thread.
type Desk struct {
	// OpenUndo previews the undoing of some checkpoints in a gem. Without it, no panel offers that.
	OpenUndo func(root string, checkpoints ...int)

	bridge  backend.Backend
	store   *gems.Store
	columns int

	scene    scene.Scene
	sample   *scene.Request
	notices  []notice
	answered map[int]bool // gone from here before the next scene says so
	quizzes  map[int]*card.Quiz

	stack   card.Stack
	sheets  map[int]*sheet
	screen  foundation.Rect // chosen when the first panel appears
	timer   *time.Timer
	lastKey int
}

// notice is a line from Bezel itself. Its key is below zero, clear of the ids of requests.
type notice struct {
	key  int
	text string
}

// Open starts showing a bridge's requests. Changed is called on the main thread with each new state.
func Open(b *bridge.Bridge, store *gems.Store, changed func(state wire.State, policyChanged bool)) *Desk {
	d := &Desk{
		bridge: backend.Local{Bridge: b}, store: store, columns: kit.Columns(inner), lastKey: sampleID,
		sheets: map[int]*sheet{}, answered: map[int]bool{}, quizzes: map[int]*card.Quiz{},
	}
	go d.feed(changed)
	return d
}

// Say shows a notice for a while, if there is one.
func (d *Desk) Say(text string) {
	if text != "" && !slices.ContainsFunc(d.notices, func(n notice) bool { return n.text == text }) {
		d.lastKey--
		n := notice{d.lastKey, text}
		d.notices = append(d.notices[max(len(d.notices)-maxNotices+1, 0):], n)
		time.AfterFunc(noticeTime, func() { kit.OnMain(func() { d.unsay(n) }) })
	}
	d.arrange()
}

func (d *Desk) unsay(n notice) {
	d.notices = slices.DeleteFunc(d.notices, func(other notice) bool { return other == n })
	d.arrange()
}

// ScreensChanged places the panels again.
func (d *Desk) ScreensChanged() {
	d.screen, d.stack = foundation.Rect{}, card.Stack{}
	d.arrange()
}

func (d *Desk) show(next scene.Scene) {
	d.scene = next
	maps.DeleteFunc(d.answered, func(id int, _ bool) bool { return id != sampleID && !next.IDs[id] })
	maps.DeleteFunc(d.quizzes, func(id int, _ *card.Quiz) bool { return !next.IDs[id] })
	d.arrange()
}

// arrange makes the panels on screen match the scene.
func (d *Desk) arrange() {
	before := d.sheets
	d.sheets = map[int]*sheet{}
	var items []card.Item
	use := func(key int, model any, build func() *sheet) *sheet {
		s := before[key]
		if s == nil || !reflect.DeepEqual(s.model, model) {
			fresh := build()
			if s != nil && s.box != nil && fresh.box != nil && d.quizzes[key] == nil {
				fresh.box.Set(s.box.StringValue())
			}
			s = fresh
		}
		d.sheets[key] = s
		return s
	}
	stack := func(key int, model any, build func() *sheet) {
		if !d.answered[key] {
			items = append(items, card.Item{Key: key, Height: use(key, model, build).height})
		}
	}
	requests := d.scene.Requests
	if d.sample != nil {
		requests = append(slices.Clone(requests), *d.sample)
	}
	for _, r := range requests {
		model := d.requestModel(r)
		stack(r.ID, model, func() *sheet { return d.requestSheet(r, model) })
	}
	for _, denial := range d.scene.Denials {
		stack(denial.ID, denial.ID, func() *sheet { return d.denialSheet(denial) })
	}
	for _, loss := range d.scene.Losses {
		stack(loss.ID, loss.Loss, func() *sheet { return d.lossSheet(loss) })
	}
	for _, n := range d.notices {
		stack(n.key, n, func() *sheet { return d.noticeSheet(n) })
	}

	held := d.pointerOver()
	slots := d.stack.Arrange(items, barHeight, d.room(), held)
	var visible []wire.Request
	for _, r := range d.scene.Requests {
		if _, placed := slots[r.ID]; placed {
			visible = append(visible, r.Request)
		}
	}
	if offer := card.OfferAll(visible, d.scene.More+len(items)-len(slots)); offer.Button != "" || offer.Note != "" {
		slots[card.Bar] = d.stack.PlaceBar(barHeight)
		use(card.Bar, offer, func() *sheet { return d.barSheet(offer) })
	}
	for key, s := range before {
		if d.sheets[key] != s {
			s.discard()
		}
	}
	d.place(slots)
	d.wake(held)
}

func (d *Desk) place(slots map[int]card.Slot) {
	for key, s := range d.sheets {
		if s.tick != nil {
			s.tick()
		}
		if slot, placed := slots[key]; placed {
			s.place(d.frame(slot.Top, s.height))
		} else {
			s.hide()
		}
	}
	if len(slots) == 0 {
		d.screen = foundation.Rect{}
	}
}

// wake sets the one timer: soon while the pointer holds the stack, now and then for the cards' ages, and never with no cards.
func (d *Desk) wake(held bool) {
	if d.timer != nil {
		d.timer.Stop()
	}
	wait := 30 * time.Second
	if held {
		wait = 250 * time.Millisecond
	}
	if len(d.sheets) > 0 {
		d.timer = time.AfterFunc(wait, func() { kit.OnMain(d.arrange) })
	}
}

func (d *Desk) room() float64 {
	if screen := appkit.Screen_MainScreen(); d.screen.Size.Height == 0 && !screen.IsNil() {
		d.screen = screen.VisibleFrame()
	}
	return d.screen.Size.Height - 2*screenMargin
}

func (d *Desk) frame(top, height float64) foundation.Rect {
	return kit.At(d.screen.Origin.X+d.screen.Size.Width-width-screenMargin, d.screen.Origin.Y+d.screen.Size.Height-screenMargin-top-height, width, height)
}

func (d *Desk) pointerOver() bool {
	area, at := d.frame(0, d.stack.Extent()), appkit.Event_MouseLocation()
	return at.X >= area.Origin.X && at.X <= area.Origin.X+width && at.Y > area.Origin.Y && at.Y <= area.Origin.Y+area.Size.Height
}
