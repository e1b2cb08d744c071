// Package pusher sends cards to a phone while nobody is at the desk, and takes its answers. Nothing else waits for it.
package pusher

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/phone"
)

// Cards is the requests of this machine and of those attached.
type Cards interface {
	Requests() []wire.Request
	State() wire.State
	Answer(id int, answer wire.Answer, by actor.Actor) (wire.Result, error)
}

// Presence says how long the user has given no input, and whether the screen is locked.
type Presence func() (idle time.Duration, locked bool)

// Pusher follows the stored pairing.
type Pusher struct {
	Store  *gems.Store
	Hub    *stream.Hub
	Cards  Cards
	Window atomic.Pointer[Presence] // nil with no app

	mu      sync.Mutex
	pairing phone.Pairing
	stop    context.CancelFunc
	done    chan struct{} // closed when the latest session has ended
	closed  bool
}

// The topics of its faults.
const (
	fileFault  = "phone file"
	sendFault  = "phone"
	replyFault = "phone replies"
)

// Reload takes up a changed pairing. When it returns, no button of the old one works.
func (p *Pusher) Reload() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		pairing, err := phone.Load(p.Store.Dir)
		p.Hub.SetFault(fileFault, err)
		p.use(pairing)
	}
}

func (p *Pusher) use(pairing phone.Pairing) {
	if pairing == p.pairing {
		return
	}
	if p.stop != nil {
		p.stop()
	}
	p.pairing = pairing
	if !pairing.On() {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	earlier, done := p.done, make(chan struct{})
	p.stop, p.done = stop, done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier // they share the ledger
		}
		newSession(p, pairing).run(ctx)
	}()
}

// Close stops pushing, and briefly tries to clear the phone.
func (p *Pusher) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.use(phone.Pairing{})
	if p.done != nil {
		<-p.done
	}
}

// patience returns how long a card waits for somebody at the desk, and false if somebody is surely there.
// A terminal cannot tell whether anyone is looking, so there a card's own wait stands for the time with no input.
func (p *Pusher) patience(settings gems.Settings) (wait time.Duration, away bool) {
	enough := time.Duration(settings.AwaySeconds) * time.Second
	if window := p.Window.Load(); window != nil {
		idle, locked := (*window)()
		return 0, locked || idle >= enough
	}
	if p.Hub.Viewed() {
		return enough, true
	}
	return 0, true
}
