package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/secrets"
	"bezel/bridge/history"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/sandbox/proxy"
	"bezel/internal/visible"
)

// mostQuestions is how many cards for hosts one session can have up. A crawler must not bury the others.
const mostQuestions = 8

// Hosts decides confined commands' connections. Its exported fields must be set before it is used.
type Hosts struct {
	Store    *gems.Store
	Sessions *sessions.Registry
	Board    *board.Board
	Changed  func() // policy has

	mu    sync.Mutex // never held while the disk is used
	open  map[subject]*question
	again map[wire.Connection]time.Time // allowed after its command had given up, for the next try
}

// subject is what one card is about.
type subject struct{ owner, host string }

// question is a card for a host, which any number of connections may wait for.
type question struct {
	*Hosts
	subject
	first   wire.Connection
	session *sessions.Session // nil for "bezel sandbox", and once the session has ended
	ended   chan struct{}
	permit  wire.Permit // set before ended closes

	waiting int // guarded by the lock
}

func (h *Hosts) policy(s *sessions.Session, dir string) gems.Policy {
	if s == nil {
		return h.Store.Policy(gems.Shard{Gem: h.Store.Find(dir), Dir: dir})
	}
	return s.Policy(dir)
}

// Permit decides a connection. If it must wait for a card, held is called first.
func (h *Hosts) Permit(ctx context.Context, c wire.Connection, held func()) (wire.Permit, error) {
	if !proxy.IsHost(c.Host) || c.For != "" && !proxy.IsHost(c.For) {
		return wire.Permit{}, errors.New("that is not a host's name")
	}
	s := h.Sessions.Get(c.Session)
	policy := h.policy(s, c.Dir)
	card := cardFor(c, s, policy)
	if judgement := policy.Reaching(c.Host); judgement.Decision != approval.Ask {
		h.Board.Record(s, card.Origin, *card.Call, byPolicy(judgement.Verdict))
		return wire.Permit{Decision: judgement.Decision, Reason: judgement.Reason}, nil
	}
	q, permit := h.join(c, card)
	if q == nil {
		return permit, nil
	}
	held()
	select {
	case <-q.ended:
		return q.permit, nil
	case <-ctx.Done():
		q.leave()
		return wire.Permit{}, nil
	}
}

func byPolicy(verdict approval.Verdict) history.Entry {
	entry := history.Entry{Outcome: history.Denied, By: history.ByPolicy, Source: verdict.Source, Reason: verdict.Reason}
	if verdict.Decision == approval.Allow {
		entry.Outcome = history.Allowed
	}
	return entry
}

func cardFor(c wire.Connection, s *sessions.Session, policy gems.Policy) board.Card {
	origin := wire.Origin{Gem: policy.Place.Gem, AgentTitle: "bezel sandbox"}
	if s != nil {
		origin = s.Origin(adapter.Event{})
	}
	call := &approval.Call{Tool: "connection", Kind: wire.Host, Dir: c.Dir, Text: c.Host}
	card := board.Card{Session: s, Request: wire.Request{Origin: origin, Kind: call.Kind, Tool: call.Tool, Target: c.Host, Call: call, Command: c.Command}}
	if s != nil {
		card.Terminal = s.Terminal()
	}
	describe(&card, c, policy.Reaching(c.Host))
	return card
}

func describe(card *board.Card, c wire.Connection, j approval.Judgement) {
	command := "`" + visible.Short(secrets.Redact(c.Command), 80) + "`"
	card.Reason = fmt.Sprintf("%s wants to connect, and %s", command, j.Reason)
	if c.For != "" {
		card.Reason = fmt.Sprintf("%s wants to connect to `%s`, which resolves to this private address", command, c.For)
	}
	if card.Session == nil {
		j.Offer.Grants, j.Offer.ForRun = nil, nil
	}
	card.Source, card.Risk, card.Offer = j.Source, j.Risk, j.Offer
	card.Always, card.AlwaysDeny, card.ForRun = j.Offer.Always, j.Offer.AlwaysDeny, j.Offer.ForRun
}

// join returns the question that a connection must wait for, or else its answer.
func (h *Hosts) join(c wire.Connection, card board.Card) (*question, wire.Permit) {
	about := subject{cmp.Or(c.Session, card.Gem), c.Host}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open == nil {
		h.open, h.again = map[subject]*question{}, map[wire.Connection]time.Time{}
	}
	maps.DeleteFunc(h.again, func(_ wire.Connection, since time.Time) bool { return time.Since(since) > time.Hour })
	if _, allowed := h.again[c]; allowed {
		delete(h.again, c)
		return nil, wire.Permit{Decision: approval.Allow}
	}
	q := h.open[about]
	if q == nil && h.count(about.owner) >= mostQuestions {
		return nil, wire.Permit{Reason: fmt.Sprintf("the user has yet to answer for %d other hosts", mostQuestions)}
	}
	if q == nil {
		q = &question{Hosts: h, subject: about, first: c, session: card.Session, ended: make(chan struct{})}
		h.open[about], card.Resolver = q, q
		h.Board.Add(card)
	}
	q.waiting++
	return q, wire.Permit{}
}

func (h *Hosts) count(owner string) (count int) {
	for about := range h.open {
		if about.owner == owner {
			count++
		}
	}
	return count
}

// leave keeps a session's card up, for the agent's next try.
func (q *question) leave() {
	q.mu.Lock()
	q.waiting--
	abandoned := q.waiting == 0 && q.session == nil
	q.mu.Unlock()
	for _, card := range q.Board.List(func(card *board.Card) bool { return abandoned && card.Resolver == board.Resolver(q) }) {
		q.Board.Withdraw(card.ID)
	}
}

// Review applies the policy as it now stands to the cards that are up.
func (h *Hosts) Review() {
	for _, card := range h.Board.List(func(card *board.Card) bool { return card.Kind == wire.Host }) {
		q := card.Resolver.(*question)
		judgement := h.policy(q.session, q.first.Dir).Reaching(q.host)
		if judgement.Decision == approval.Ask {
			h.Board.Amend(card.ID, func(card *board.Card) { describe(card, q.first, judgement) })
			continue
		}
		entry := byPolicy(judgement.Verdict)
		reply := adapter.Reply{Decision: judgement.Decision, Reason: judgement.Reason}
		h.Board.End(card.ID, board.Ending{Outcome: entry.Outcome, By: entry.By, Source: entry.Source, Reason: entry.Reason, Reply: reply})
	}
}

// Resolve allows or denies the host, for the commands that wait for it or for longer.
func (q *question) Resolve(card board.Card, answer wire.Answer, _ actor.Actor) (board.Ending, error) {
	note, err := card.Extend(answer, q.Store)
	ending := board.Ending{Outcome: history.Allowed, Note: note, Reply: adapter.Reply{Decision: answer.Decision}}
	if answer.Decision == approval.Deny {
		ending.Outcome, ending.Reason, ending.Reply.Reason = history.Denied, answer.Reason, "the user denied it"
	}
	if answer.Reason != "" {
		ending.Reply.Reason += ": " + answer.Reason
	}
	return ending, err
}

// Ended answers the connections.
func (q *question) Ended(card board.Card, ending board.Ending) {
	once := ending.Answer.Decision == approval.Allow && !ending.Answer.Always && !ending.Answer.ForRun
	q.mu.Lock()
	delete(q.open, q.subject)
	late := q.waiting == 0 || time.Since(card.Since) > proxy.Hold
	if once && late {
		q.again[q.first] = time.Now()
	}
	q.mu.Unlock()
	q.permit = wire.Permit{Decision: ending.Reply.Decision, Reason: cmp.Or(ending.Reply.Reason, "its card was withdrawn")}
	close(q.ended)
	if late && ending.Reply.Decision == approval.Allow && q.session != nil {
		q.session.Post(sessions.Message{Text: "Bezel: the user has now allowed " + q.host + ". Run again what failed for want of it."})
	}
	if ending.Answer.Always || ending.Answer.ForRun {
		q.Changed()
	}
}
