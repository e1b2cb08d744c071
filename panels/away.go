//go:build darwin || gnustep

package panels

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/bridge/wire"
	"bezel/internal/recap"
	"bezel/panels/card"
	"bezel/panels/internal/input"
	"bezel/panels/kit"
	"bezel/panels/preview"
)

// absence follows whether the user is away. It keeps a timer only once something has happened that they may not have seen.
type absence struct {
	watching bool
	news     time.Time // of the latest thing
	since    time.Time // of their last input, once they count as away
	last     time.Time // when their last absence began
}

// hear takes an event that belongs in a recap.
func (d *Desk) hear(event wire.Event) {
	d.absence.news = time.Now().Round(0)
	if !d.absence.watching {
		d.absence.watching = true
		d.lookForUser()
	}
	if event.Type == wire.StateChanged && event.Kind == string(wire.Done) && d.settings.NotifyFinished {
		go d.announceFinish(event.Shard)
	}
}

func (d *Desk) lookForUser() {
	a, idle := &d.absence, input.Idle()
	enough, lastInput := time.Duration(d.settings.AwaySeconds)*time.Second, time.Now().Round(0).Add(-idle)
	wait := time.Second
	switch {
	case !a.since.IsZero() && idle < enough:
		a.last = a.since
		*a = absence{last: a.last}
		d.showRecap(a.last, "")
		return
	case idle >= enough:
		a.since = cmp.Or(a.since, lastInput)
	case lastInput.After(a.news):
		a.watching = false
		return
	default:
		wait = enough - idle
	}
	time.AfterFunc(wait, func() { kit.OnMain(d.lookForUser) })
}

// Presence says how long the user has been idle, and whether the screen is locked. It is for any thread but the main one.
// Windows that do not respond are no use to anyone, so then it is as if it were locked.
func Presence() (idle time.Duration, locked bool) {
	type reading struct {
		idle   time.Duration
		locked bool
	}
	read := make(chan reading, 1)
	kit.OnMain(func() { read <- reading{input.Idle(), kit.ScreenLocked(input.Session())} })
	select {
	case r := <-read:
		return r.idle, r.locked
	case <-time.After(5 * time.Second):
		return 0, true
	}
}

// announceFinish is quiet about a worker, whose lead is told, and about a terminal that the user is looking at.
func (d *Desk) announceFinish(id string) {
	state, _ := d.bridge.State() // with none there is nothing to say
	at := slices.IndexFunc(state.Shards, func(s wire.Shard) bool { return s.ID == id })
	if at < 0 || state.Shards[at].Lead != "" || state.Shards[at].Terminal.InFront(frontmostApp()) {
		return
	}
	shard := state.Shards[at]
	text := fmt.Sprintf("%s has finished in %s", shard.AgentTitle, filepath.Base(shard.Gem))
	if shard.Host != "" {
		text += " on " + shard.Host
	}
	if shard.Task != "" {
		text += ": " + card.Clipped(shard.Task, 80)
	}
	kit.OnMain(func() { kit.Notify(text) })
}

const recapTitle = "While you were away"

type recapModel struct {
	since    time.Time
	accounts []recap.Account
}

// ShowRecap gives an account of the user's last absence or, if there was none, of the last hour.
func (d *Desk) ShowRecap() {
	d.showRecap(cmp.Or(d.absence.last, time.Now().Add(-time.Hour)), "No agent has done anything lately.")
}

func (d *Desk) showRecap(since time.Time, ifNothing string) {
	go func() {
		state, _ := d.bridge.State() // the sessions then count as ended
		accounts, err := recap.Read(d.store, since, state)
		kit.OnMain(func() {
			if err != nil {
				d.Say(card.Sentence(err.Error()))
			}
			if len(accounts) == 0 {
				d.Say(ifNothing)
				return
			}
			d.recap = &recapModel{since, accounts}
			d.folding.Choose(recapKey)
			d.arrange()
		})
	}()
}

func (d *Desk) recapSheet(m *recapModel) *sheet {
	const tallest, padding = 420, 6
	s := newSheet("recap", m)
	s.title(recapTitle, preview.Preview{Summary: "since " + m.since.Local().Format("Mon 15:04")})
	// The accounts are laid out first, since only then is their height known.
	body := &sheet{Canvas: kit.NewCanvas()}
	for i, account := range m.accounts {
		d.addAccount(body, account, i+1)
	}
	shown := min(body.height, tallest)
	s.list = new(s.Scroller("accounts", kit.At(padding, s.height, width-2*padding, shown), body.height))
	s.list.Place(body.Canvas, "", kit.At(-padding, 0, width, body.height))
	s.height += shown + 4
	s.button(card.Button{ID: "dismiss", Title: "dismiss", Says: "clear this account; bezel recap gives it again"}, -buttonWidth, buttonWidth, func() {
		d.recap = nil
		d.arrange()
	})
	s.height += kit.ButtonHeight + 13
	return s
}

func (d *Desk) addAccount(body *sheet, a recap.Account, number int) {
	const scroller, undoWidth = 12, 70
	top := body.height
	body.heading(a.Origin, 0)
	body.Label(fmt.Sprint("state-", number), strings.TrimSuffix(card.Sentence(a.Status()), "."), kit.Strong, kit.At(margin+12, body.height-2, 200, 18))
	if len(a.Checkpoints) > 0 && d.OpenUndo != nil {
		frame := kit.Row(width-margin-scroller-undoWidth, body.height-6, undoWidth)
		body.Button(fmt.Sprint("undo-", number), "undo…", "preview taking back what this session changed", frame, func() { d.OpenUndo(a.Gem, a.Checkpoints...) })
	}
	body.height += 21
	_, height := body.Paragraph(fmt.Sprint("account-", number), strings.Join(a.Lines(), "\n"), kit.Small, kit.At(margin+12, body.height, inner-12-scroller, 0))
	body.height += height + 14
	if top > 0 {
		body.Plate(appkit.Color_WhiteColor().ColorWithAlphaComponent(0.12), 0, kit.At(margin, top-7, inner-scroller, 1))
	}
}
