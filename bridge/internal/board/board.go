// Package board is the requests that wait for an answer. It shows them, lets those who may answer them, and records how each ends.
package board

import (
	"cmp"
	"math"
	"reflect"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/journal"
	"bezel/bridge/internal/queue"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
)

// Resolver is what one kind of request does. Its methods are called under no lock.
type Resolver interface {
	// Resolve does what an answer asks, and says how the request ends. With an error it has done nothing.
	Resolve(card Card, answer wire.Answer, by actor.Actor) (Ending, error)
	// Ended is called once, however the request ended, when it has left the board and is in the history.
	Ended(card Card, ending Ending)
}

// Card is a request as it stands.
type Card struct {
	wire.Request
	Resolver Resolver
	Session  *sessions.Session // whose it is, and ends with; nil for one that outlives all sessions
	ForLead  bool              // its session's lead may answer it
	Guarded  bool
	Token    string // of its call
	Did      history.Deeds
	Pinned   string         // the repository that its command is held to
	Offer    approval.Offer // what Bezel itself would save or grant
}

// Ending is how a request ends.
type Ending struct {
	Outcome history.Outcome
	By      string
	Channel actor.Channel
	Source  approval.Source // with Reason, where it is not the card's
	Reason  string
	Denial  int           // the id that the history gives it instead, if policy denied it
	Reply   adapter.Reply // with none, its agent gets no decision
	Answer  wire.Answer   // if one ended it
	Note    string        // for whoever answered

	Confined bool
}

// MostCalls is how many requests may wait before further calls go back to their agents.
const MostCalls = 1000

// Board is the requests that wait.
type Board struct {
	queue   *queue.Queue[Card]
	journal *journal.Journal
	hub     *stream.Hub
}

// New returns an empty board.
func New(clock queue.Clock, nextID func() int, journal *journal.Journal, hub *stream.Hub) *Board {
	return &Board{queue.New[Card](clock, nextID), journal, hub}
}

// Len returns how many requests wait.
func (b *Board) Len() int { return b.queue.Len() }

// Add puts up a card of Bezel's own, for which there is always room.
func (b *Board) Add(card Card) int {
	id, _ := b.AddUpTo(math.MaxInt, card)
	return id
}

// AddUpTo puts up a card, unless so many wait already.
func (b *Board) AddUpTo(most int, card Card) (id int, added bool) {
	id, added = b.queue.Add(most, func(id int) Card {
		card.ID, card.Revision, card.Since = id, 1, b.hub.Now().Round(0) // by the wall clock, which goes on during sleep
		return card
	})
	if added {
		card.holdUp(1)
		b.changed(card)
	}
	return id, added
}

// holdUp counts the card among those that its session waits for.
func (card Card) holdUp(count int) {
	if card.Session != nil && card.Kind != wire.Trust {
		card.Session.CountCards(count)
	}
}

func (b *Board) changed(card Card) {
	b.hub.Publish(wire.Event{Type: wire.PendingChanged, ID: card.ID, Shard: card.Shard})
}

// Get returns a card, if it still waits.
func (b *Board) Get(id int) (Card, bool) { return b.queue.Get(id) }

// List returns the cards that pass a test, the oldest first. The test must only look at its card.
func (b *Board) List(test func(*Card) bool) []Card { return b.queue.List(test) }

// All returns every card.
func (b *Board) All() []Card { return b.List(func(*Card) bool { return true }) }

// Of returns a session's cards.
func (b *Board) Of(s *sessions.Session) []Card {
	return b.List(func(c *Card) bool { return c.Session == s })
}

// After calls a function later, unless the request has ended by then.
func (b *Board) After(id int, wait time.Duration, call func()) { b.queue.After(id, wait, call) }

// Amend changes a card. If an answer to it would now save, grant or risk something else, it gets a new revision.
func (b *Board) Amend(id int, change func(*Card)) {
	var before, after Card
	b.queue.Amend(id, func(card *Card) {
		before = *card
		change(card)
		if !reflect.DeepEqual(terms(before), terms(*card)) {
			card.Revision++
		}
		after = *card
	})
	if before.Revision != after.Revision || before.WithLead != after.WithLead {
		b.changed(after)
	}
}

func terms(c Card) []any {
	return []any{c.Always, c.AlwaysInAgent, c.AlwaysDeny, c.Offer.Grants, c.Pinned, c.Risk, c.LosesWork, c.Unconfined}
}

// longestAnswer is more than an answer to a call can take, since its waits are bounded.
const longestAnswer = time.Minute

// End ends a request, if nothing else has. An answer that is being carried out comes first.
func (b *Board) End(id int, ending Ending) {
	b.EndWith(id, func() Ending { return ending })
}

// EndWith is End for an ending that has effects, which must happen only if it is the one.
func (b *Board) EndWith(id int, ending func() Ending) {
	if claim, err := b.queue.Claim(id, longestAnswer); err == nil {
		b.finish(claim, ending())
	}
}

// Withdraw takes a card down, unless it is being answered.
func (b *Board) Withdraw(id int) {
	if claim, err := b.queue.Claim(id, 0); err == nil {
		b.finish(claim, Ending{Outcome: history.Interrupted})
	}
}

func (b *Board) finish(claim queue.Claim[Card], e Ending) {
	card := claim.Item
	entry := history.Entry{
		ID: cmp.Or(e.Denial, card.ID), Outcome: e.Outcome, By: e.By, Channel: string(e.Channel),
		Source: cmp.Or(e.Source, card.Source), Reason: cmp.Or(e.Reason, card.Reason), Guarded: card.Guarded, Call: card.Token,
	}
	entry.Deeds = card.Did
	if e.Answer.Always {
		entry.Answer = history.Always
	} else if e.Answer.ForRun {
		entry.Answer = history.ForTheRun
	}
	if e.Confined || card.Unconfined && (e.Outcome == history.Allowed || e.Outcome == history.Answered) {
		entry.Confined = &e.Confined
	}
	if !e.Reply.Always {
		entry.Always = card.Offer.Always
	}
	b.Write(card.Session, card.Origin, *card.Call, entry)
	claim.End()
	card.holdUp(-1)
	b.decided(card.Origin, entry)
	b.changed(card)
	card.Resolver.Ended(card, e)
}

// Record puts in the history what came of a call that had no card. The session may be nil.
func (b *Board) Record(s *sessions.Session, origin wire.Origin, call approval.Call, entry history.Entry) {
	b.Write(s, origin, call, entry)
	b.decided(origin, entry)
}

// Write is Record for what nobody decided.
func (b *Board) Write(s *sessions.Session, origin wire.Origin, call approval.Call, entry history.Entry) {
	entry.Time, entry.Agent, entry.Shard, entry.Gem = b.hub.Now(), origin.Agent, origin.Shard, origin.Gem
	entry.Branch, entry.Task = origin.Branch, origin.Task
	entry.Kind, entry.Tool, entry.Target = call.Kind, call.Tool, call.Target()
	err := b.journal.Record(entry)
	if s == nil {
		b.hub.SetFault("history", err)
	} else {
		s.SetFault("history", err)
	}
}

func (b *Board) decided(origin wire.Origin, entry history.Entry) {
	b.hub.Publish(wire.Event{Type: wire.Decided, ID: entry.ID, Shard: origin.Shard, Kind: string(entry.Outcome), Text: entry.By})
}
