//go:build darwin || gnustep

// Package panels draws the stack of cards, denials, losses and notices. It shows what the bridge holds, and sends back what is clicked.
package panels

import (
	"maps"
	"slices"
	"sync/atomic"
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
	"bezel/terminal"
)

const (
	screenMargin = 12
	noticeTime   = 20 * time.Second
	maxNotices   = 3
)

// The keys of Bezel's own panels are below zero, clear of the ids of requests. Those of notices go on from here.
const (
	sampleID = -1 - iota
	recapKey
	listKey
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

	typed    map[int]string // what each card's box holds, once it has been opened
	settings gems.Settings
	keys     hotkeys
	absence  absence
	recap    *recapModel

	wanted  atomic.Pointer[[]int] // the requests that need a preview
	refresh chan struct{}

	folding card.Folding
	stack   card.Stack
	sheets  map[int]*sheet
	screen  foundation.Rect // chosen when the first panel appears
	timer   *time.Timer
	lastKey int
}

// notice is a line from Bezel itself.
type notice struct {
	key  int
	text string
}

// Open starts showing a bridge's requests. Changed is called on the main thread with each new state.
func Open(b *bridge.Bridge, store *gems.Store, changed func(state wire.State, policyChanged bool)) *Desk {
	d := &Desk{
		bridge: backend.Local{Bridge: b}, store: store, columns: kit.Columns(inner), lastKey: listKey, refresh: make(chan struct{}, 1), typed: map[int]string{},
		keys:   hotkeys{reported: map[string]bool{}},
		sheets: map[int]*sheet{}, answered: map[int]bool{}, quizzes: map[int]*card.Quiz{},
	}
	d.settings, _ = store.Settings() // the menu shows a broken file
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

// ShowTerminal brings a shard's tab or pane forward.
func (d *Desk) ShowTerminal(ref terminal.Ref) {
	if !ref.Known() {
		d.Say("The terminal cannot be shown: Bezel does not know which it is.")
		return
	}
	go func() {
		if err := ref.Show(); err != nil {
			kit.OnMain(func() { d.Say(card.Sentence("the terminal cannot be shown: " + err.Error())) })
		}
	}()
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
	maps.DeleteFunc(d.typed, func(id int, _ string) bool { return id != sampleID && !next.IDs[id] })
	d.arrange()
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
