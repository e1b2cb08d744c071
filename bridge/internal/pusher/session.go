package pusher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"bezel/bridge/internal/backoff"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/internal/ntfy"
	"bezel/internal/phone"
)

const (
	tick      = 500 * time.Millisecond
	lastWords = 2 * time.Second // for clearing the phone at the end
	afterMany = 5 * time.Second // the server then takes one request in so long
)

// session is the pushing for one pairing.
type session struct {
	*Pusher
	pairing phone.Pairing
	ledger  *ledger
	pace    pace

	finished  []string // the shards that have done so, and are yet to be announced
	delay     backoff.Delay
	notBefore time.Time
	deafen    func() // nil unless it is listening
	listener  ntfy.Listener

	pushesMu sync.Mutex
	pushes   map[int]*push // by request
}

func newSession(p *Pusher, pairing phone.Pairing) *session {
	return &session{Pusher: p, pairing: pairing, ledger: openLedger(p.Store.Dir, pairing), pushes: map[int]*push{}}
}

// run keeps a timer only while there is something to do.
func (s *session) run(ctx context.Context) {
	events, cancel := s.Hub.Subscribe(stream.Program)
	next := time.After(0)
	for ctx.Err() == nil {
		select {
		case event, open := <-events:
			if !open {
				events, cancel = s.Hub.Subscribe(stream.Program)
			}
			if (s.hear(event) || !open) && next == nil {
				next = time.After(tick)
			}
		case <-next:
			next = nil
			if s.step(ctx) {
				next = time.After(tick)
			}
		case <-ctx.Done():
		}
	}
	cancel()
	s.end()
}

func (s *session) hear(event wire.Event) (matters bool) {
	const most = 50
	done := event.Type == wire.StateChanged && event.Kind == string(wire.Done)
	if done && len(s.finished) < most && !slices.Contains(s.finished, event.Shard) {
		s.finished = append(s.finished, event.Shard)
	}
	return done || event.Type == wire.PendingChanged
}

func (s *session) end() {
	s.dropStale(nil)
	s.stopListening()
	ctx, cancel := context.WithTimeout(context.Background(), lastWords)
	defer cancel()
	_ = s.clear(ctx) // the ledger keeps what is left, for the next start
	s.Hub.SetFault(sendFault, nil)
}

// step brings the phone up to date, and reports whether to look again.
func (s *session) step(ctx context.Context) (again bool) {
	cards := slices.DeleteFunc(s.Cards.Requests(), func(r wire.Request) bool { return r.WithLead != "" || r.Kind == wire.Trust })
	s.dropStale(cards)
	if time.Now().Before(s.notBefore) {
		return true
	}
	err := s.send(ctx, cards)
	if ctx.Err() != nil {
		return false
	}
	if err == nil {
		s.delay = backoff.Delay{}
	} else {
		wait := s.delay.Next()
		if errors.Is(err, ntfy.ErrTooMany) {
			wait += afterMany
		}
		s.notBefore, err = time.Now().Add(wait), fmt.Errorf("%s: %w", phone.NotSending, err)
	}
	s.Hub.SetFault(sendFault, err)
	return len(cards) > 0 || err != nil
}

func (s *session) send(ctx context.Context, cards []wire.Request) error {
	settings, _ := s.Store.Settings() // the last good ones hold
	wait, away := time.Duration(0), false
	if len(cards)+len(s.finished) > 0 {
		wait, away = s.patience(settings)
	}
	if !away || wait > 0 || !settings.PhoneFinished {
		s.finished = nil
	}
	var err error
	if away {
		err = s.prepare(ctx, slices.DeleteFunc(slices.Clone(cards), func(r wire.Request) bool { return s.Hub.Now().Sub(r.Since) < wait && wait > 0 }))
	}
	live := s.live()
	if len(live) > 0 {
		s.listen(ctx)
	} else {
		s.stopListening()
	}
	for _, p := range live {
		if failure := s.publish(ctx, p); failure != nil {
			return failure
		}
	}
	if failure := s.clear(ctx); failure != nil || err != nil {
		return errors.Join(err, failure)
	}
	return s.announce(ctx)
}

// prepare makes the pushes that are due.
func (s *session) prepare(ctx context.Context, cards []wire.Request) error {
	live := s.live()
	cards = slices.DeleteFunc(cards, func(r wire.Request) bool {
		return slices.ContainsFunc(live, func(p *push) bool { return p.id == r.ID })
	})
	chosen, more := s.pace.choose(cards, live, s.Hub.Now())
	for _, r := range chosen {
		if err := s.ledger.room(s.Hub.Now()); err != nil {
			return err
		}
		private, err := false, error(nil)
		if risky(r) { // asked each time, since a server's settings can change
			private, err = s.pairing.Private(ctx)
		}
		if err != nil {
			return err
		}
		s.add(r, setting{more: more, private: private})
	}
	return nil
}

func (s *session) publish(ctx context.Context, p *push) error {
	if p.sent {
		return nil
	}
	err := s.pairing.Ntfy().Publish(ctx, p.message)
	if err == nil {
		p.sent = true
		s.ledger.count(s.Hub.Now())
	}
	return err
}

// clear takes off the phone whatever has no live push, that of an earlier run too.
func (s *session) clear(ctx context.Context) error {
	live := s.live()
	for _, sequence := range s.ledger.showing() {
		if slices.ContainsFunc(live, func(p *push) bool { return p.message.Sequence == sequence }) {
			continue
		}
		if err := s.pairing.Ntfy().Clear(ctx, s.pairing.Topic, sequence); err != nil {
			return err
		}
		s.ledger.cleared(sequence, s.Hub.Now())
	}
	return nil
}

func (s *session) announce(ctx context.Context) error {
	if len(s.finished) == 0 {
		return nil
	}
	shards := slices.DeleteFunc(s.Cards.State().Shards, func(shard wire.Shard) bool {
		return !slices.Contains(s.finished, shard.ID) || shard.Lead != "" || shard.State != wire.Done
	})
	if len(shards) > 0 && s.ledger.room(s.Hub.Now()) == nil {
		if err := s.pairing.Ntfy().Publish(ctx, finishMessage(s.pairing, shards)); err != nil {
			return err
		}
		s.ledger.count(s.Hub.Now())
	}
	s.finished = nil
	return nil
}
