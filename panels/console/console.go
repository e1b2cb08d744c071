// Package console shows cards in a terminal, one at a time.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"bezel/approval"
	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/internal/backend"
)

// stepDelay lets Shift-Tab pass through plan and all without their deciding the requests that wait.
const stepDelay = 900 * time.Millisecond

// Console is a terminal in raw mode.
type Console struct {
	bridge backend.Backend
	store  *gems.Store
	screen *term.Terminal
	pen    Pen

	state   wire.State
	current wire.Request // the zero request while none shows
	quiz    card.Quiz
	since   time.Time // what was typed before this was not meant for the current card

	stepped      approval.Mode
	steppedShard string
}

// Open takes over the terminal, until restore is called.
func Open(store *gems.Store) (c *Console, restore func(), err error) {
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return nil, nil, errors.New("this needs a terminal; in a script, use bezel pending and bezel approve")
	}
	c = &Console{bridge: client.Client{Dir: store.Dir}, store: store, pen: Pen{Colour: os.Getenv("NO_COLOR") == ""}}
	c.screen = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard{os.Stdin}, os.Stdout}, "")
	return c, func() {
		_ = term.Restore(int(os.Stdin.Fd()), before) // the terminal has gone
		fmt.Println()
	}, nil
}

// Write prints above the line being typed.
func (c *Console) Write(text []byte) (int, error) { return c.screen.Write(text) }

func (c *Console) say(text string) { fmt.Fprintln(c, c.pen.ink("2", visible.Line(text))) }

// Run shows cards until the user leaves or the context ends.
func (c *Console) Run(ctx context.Context) error {
	events, err := c.bridge.View(ctx)
	if err != nil {
		return err
	}
	c.say("Type a key, then Enter. Shift-Tab steps the mode; Ctrl-C leaves.")
	entries, steps := make(chan entry), make(chan struct{}, 16)
	err = c.update() // first, since the line editor never redraws an empty prompt
	go c.read(entries, steps)
	var settled <-chan time.Time
	for err == nil {
		select {
		case event, open := <-events:
			switch {
			case !open:
				return unlessDone(ctx, errors.New("the bridge has stopped"))
			case event.Type == wire.Noticed || event.Type == wire.LossesChanged && event.Text != "":
				c.say(event.Text)
			case event.Type != wire.Decided:
				err = c.update()
			}
		case typed, open := <-entries:
			if !open {
				return nil
			}
			c.answer(typed)
			err = c.update()
		case <-steps:
			c.step()
			settled = time.After(stepDelay)
		case <-settled:
			c.applyStep()
			err = c.update()
		}
	}
	return unlessDone(ctx, err)
}

func unlessDone(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}

func (c *Console) update() error {
	state, err := c.bridge.State()
	if err != nil {
		return err
	}
	for _, d := range state.Denials {
		if !slices.ContainsFunc(c.state.Denials, func(old wire.Denial) bool { return old.ID == d.ID }) {
			verb := "denied"
			if d.Host != "" {
				verb += " on " + d.Host + ":"
			}
			line := fmt.Sprintf("%s %s %s: %s", verb, d.Tool, visible.Short(d.Target, 200), d.Reason)
			if d.CanRetry {
				line += fmt.Sprintf(" (bezel retry %d)", d.ID)
			}
			c.say(line)
		}
	}
	state.Requests = slices.DeleteFunc(state.Requests, func(r wire.Request) bool { return r.WithLead != "" })
	c.state = state
	at := slices.IndexFunc(state.Requests, func(r wire.Request) bool { return r.ID == c.current.ID })
	if at < 0 || state.Requests[at].Revision != c.current.Revision {
		c.next(max(at, 0))
	}
	c.prompt()
	return nil
}

func (c *Console) next(at int) {
	// A key meant for a card that has just gone must not land on the one that takes its place.
	if c.current.ID != 0 {
		c.say(fmt.Sprintf("#%d has ended or changed elsewhere", c.current.ID))
		c.since = time.Now().Add(card.Guard)
	}
	c.current = (wire.Request{})
	if at == len(c.state.Requests) {
		return
	}
	request, err := c.bridge.Request(c.state.Requests[at].ID)
	if err != nil { // it has ended, and the event that says so is on its way
		return
	}
	columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || columns < 20 {
		columns, rows = 80, 24
	}
	_ = c.screen.SetSize(columns, rows) // the next write says the same
	drawn := c.pen.Card(request, columns)
	c.current, c.quiz = request, (card.Quiz{Questions: request.Call.Questions})
	if time.Now().After(c.since) {
		c.since = time.Now()
	}
	fmt.Fprint(c, "\n"+drawn)
}

func (c *Console) answer(typed entry) {
	if typed.text == "" || c.current.ID == 0 {
		return
	}
	if typed.began.Before(c.since) {
		c.say("that was typed before this card appeared, so it decides nothing")
		return
	}
	answer, hint := interpret(typed.text, c.current, &c.quiz)
	if hint != "" {
		c.say(hint)
		return
	}
	answer.Revision = c.current.Revision
	result, err := c.bridge.Decide(c.current.ID, answer)
	if err != nil {
		c.say(err.Error())
		return
	}
	if result.Note != "" && c.current.Kind != wire.GitHooks { // that one comes as a notice
		c.say(result.Note)
	}
	c.current = wire.Request{}
}

// mode returns the mode that Shift-Tab steps: that of the card's shard, or else the global one.
func (c *Console) mode() (mode approval.Mode, shard string) {
	if c.stepped != "" {
		return c.stepped, c.steppedShard
	}
	for _, s := range c.state.Shards {
		if s.ID == c.current.Shard {
			return s.Mode, s.ID
		}
	}
	return c.state.Mode, ""
}

func (c *Console) step() {
	mode, shard := c.mode()
	modes := approval.Modes()
	c.stepped, c.steppedShard = modes[(slices.Index(modes, mode)+1)%len(modes)], shard
	c.prompt()
}

func (c *Console) applyStep() {
	var err error
	whose := "this shard's mode"
	if c.steppedShard != "" {
		err = c.bridge.SetShardMode(c.steppedShard, wire.ShardMode{Mode: c.stepped})
	} else {
		whose, err = "the global mode", errors.Join(c.store.Set("mode", c.stepped), c.bridge.Refresh())
	}
	if err != nil {
		c.say(err.Error())
	} else {
		c.say(fmt.Sprintf("%s is %s: it %s", whose, c.stepped, c.stepped.Summary()))
	}
	c.stepped = ""
}

func (c *Console) prompt() {
	mode, _ := c.mode()
	status := fmt.Sprintf("%s · %d waiting", mode, len(c.state.Requests))
	if c.state.Paused {
		status = "paused · " + status
	}
	c.screen.SetPrompt(c.pen.ink("2", status) + " › ")
	_, _ = c.screen.Write(nil) // redraws the line
}
