package pusher

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bezel/approval"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/backoff"
	"bezel/bridge/wire"
	"bezel/internal/ntfy"
	"bezel/internal/phone"
)

// push is one revision of one card, whose buttons work. Only memory holds them, so none outlives the bridge.
type push struct {
	id, revision int
	made         time.Time
	folded       bool // other cards wait behind it
	message      ntfy.Message
	replies      map[approval.Decision]string // each button has a nonce of its own, so that a Deny cannot be made into an Allow
	sent         bool
}

func (s *session) add(r wire.Request, in setting) {
	words := compose(r, in)
	p := &push{id: r.ID, revision: r.Revision, made: s.Hub.Now(), folded: in.more > 0, replies: map[approval.Decision]string{}}
	p.message = ntfy.Message{Topic: s.pairing.Topic, Title: words.title, Text: words.text, Priority: ntfy.Urgent, Sequence: fmt.Sprint("card-", r.ID)}
	for _, decision := range words.answers {
		p.replies[decision] = fmt.Sprintf("%s %d %s", decision, r.ID, rand.Text())
		label := map[approval.Decision]string{approval.Allow: "Allow", approval.Deny: "Deny"}[decision]
		p.message.Actions = append(p.message.Actions, s.pairing.Button(label, p.replies[decision]))
	}
	s.ledger.show(p.message.Sequence) // before it is sent, since one whose sending fails may still arrive
	s.pushesMu.Lock()
	defer s.pushesMu.Unlock()
	s.pushes[r.ID] = p
}

// live returns the pushes, the oldest card's first.
func (s *session) live() []*push {
	s.pushesMu.Lock()
	defer s.pushesMu.Unlock()
	return slices.SortedFunc(maps.Values(s.pushes), func(a, b *push) int { return a.id - b.id })
}

// dropStale ends the pushes whose card has ended or changed.
func (s *session) dropStale(cards []wire.Request) {
	s.pushesMu.Lock()
	defer s.pushesMu.Unlock()
	maps.DeleteFunc(s.pushes, func(id int, p *push) bool {
		return !slices.ContainsFunc(cards, func(r wire.Request) bool { return r.ID == id && r.Revision == p.revision })
	})
}

// spend ends the push that a reply is from, if there is one.
func (s *session) spend(reply string) (*push, approval.Decision) {
	s.pushesMu.Lock()
	defer s.pushesMu.Unlock()
	for id, p := range s.pushes {
		for decision, expected := range p.replies {
			if subtle.ConstantTimeCompare([]byte(strings.TrimSpace(reply)), []byte(expected)) == 1 {
				delete(s.pushes, id)
				return p, decision
			}
		}
	}
	return nil, ""
}

// take carries out a reply. If that fails the card still waits, and so is pushed again with new buttons.
func (s *session) take(ctx context.Context, reply string) {
	p, decision := s.spend(reply)
	if p == nil || ctx.Err() != nil {
		return
	}
	s.ledger.count(s.Hub.Now()) // the phone may share this machine's address or account
	_, err := s.Cards.Answer(p.id, wire.Answer{Decision: decision, Revision: p.revision}, actor.OnPhone())
	if err != nil {
		s.Hub.Log.Info("an answer from the phone did nothing", "id", p.id, "error", err)
	}
}

// listen follows the replies, unless it does so already.
func (s *session) listen(ctx context.Context) {
	if s.deafen != nil {
		return
	}
	listening, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	s.deafen = func() {
		stop()
		<-done
	}
	s.listener.Server, s.listener.Topic = s.pairing.Ntfy(), s.pairing.Replies
	s.listener.Opened = func() { s.Hub.SetFault(replyFault, nil) }
	s.listener.Heard = func(text string) { s.take(ctx, text) }
	go func() {
		defer close(done)
		defer s.Hub.SetFault(replyFault, nil)
		backoff.Repeat(listening, nil, func() {
			err := s.listener.Listen(listening)
			if listening.Err() == nil {
				s.Hub.SetFault(replyFault, fmt.Errorf("%s: %w", phone.NotHearing, err))
			}
		})
	}()
}

func (s *session) stopListening() {
	if s.deafen != nil {
		s.deafen()
		s.deafen = nil
	}
}
