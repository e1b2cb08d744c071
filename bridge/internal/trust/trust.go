// Package trust keeps one card up for what a project's own files would widen.
package trust

import (
	"strings"
	"sync"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/gems"
)

// Offers is the trust cards.
type Offers struct {
	store   *gems.Store
	board   *board.Board
	hub     *stream.Hub
	changed func() // policy has

	mu     sync.Mutex
	up     map[question]bool
	notNow map[question]bool
	told   map[*sessions.Session]question // with nobody to ask, what each was last told is ignored
}

// question is some claims of one gem.
type question struct{ root, fingerprints string }

// New returns offers with no card up. Changed is called after an answer.
func New(store *gems.Store, board *board.Board, hub *stream.Hub, changed func()) *Offers {
	return &Offers{
		store: store, board: board, hub: hub, changed: changed,
		up: map[question]bool{}, notNow: map[question]bool{}, told: map[*sessions.Session]question{},
	}
}

// Review puts up or takes down a session's trust card, as its policy now calls for.
func (o *Offers) Review(s *sessions.Session, policy gems.Policy) {
	claims, q := policy.Untrusted(), question{root: policy.Place.Gem}
	for _, claim := range claims {
		q.fingerprints += claim.Fingerprint
	}
	o.mu.Lock()
	wanted := len(claims) > 0 && !policy.Never && !o.notNow[q]
	o.mu.Unlock()
	viewed := o.hub.Viewed()
	for _, card := range o.board.Of(s) {
		if shown, ok := card.Resolver.(*offer); ok && (shown.question != q || !wanted || !viewed) {
			o.board.Withdraw(card.ID)
		}
	}
	switch {
	case wanted && viewed:
		o.putUp(s, &offer{o, q, claims}, describe(claims, policy))
	case wanted && o.isNews(s, q):
		s.Alert("what " + policy.Place.Show(claims[0].File) + " would approve is ignored, since this gem is not trusted; see bezel trust")
	}
}

func describe(claims []gems.Claim, policy gems.Policy) string {
	var lines []string
	for i, claim := range claims {
		if i == 0 || claims[i-1].File != claim.File {
			lines = append(lines, policy.Place.Show(claim.File))
		}
		for _, line := range claim.Lines() {
			lines = append(lines, "  "+line)
		}
	}
	return strings.Join(lines, "\n")
}

func (o *Offers) putUp(s *sessions.Session, r *offer, text string) {
	call := &approval.Call{Tool: "trust", Kind: wire.Trust, Text: text}
	card := board.Card{Resolver: r, Session: s, Request: wire.Request{
		Risk:   approval.Sensitive,
		Origin: s.Origin(adapter.Event{}), Kind: wire.Trust, Tool: call.Tool, Target: call.Text, Call: call,
		Reason: "this project's own files would approve more, and are ignored until you trust them",
	}}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.up[r.question] && !o.notNow[r.question] {
		o.up[r.question] = true
		o.board.Add(card)
	}
}

func (o *Offers) isNews(s *sessions.Session, q question) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	before := o.told[s]
	o.told[s] = q
	return before != q
}

// Forget drops what is known of a session that has ended.
func (o *Offers) Forget(s *sessions.Session) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.told, s)
}

// offer is one trust card.
type offer struct {
	*Offers
	question question
	claims   []gems.Claim
}

// Resolve takes allow for Trust, deny for Not now, and always deny for Never.
func (r *offer) Resolve(_ board.Card, answer wire.Answer, _ actor.Actor) (board.Ending, error) {
	switch {
	case answer.Decision == approval.Allow:
		return board.Ending{Outcome: history.Allowed, Reason: "trusted"}, r.store.Trust(r.question.root, r.claims)
	case answer.Always:
		return board.Ending{Outcome: history.Denied, Reason: "never"}, r.store.NeverTrust(r.question.root)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notNow[r.question] = true
	return board.Ending{Outcome: history.Denied, Reason: "not now"}, nil
}

func (r *offer) Ended(_ board.Card, ending board.Ending) {
	r.mu.Lock()
	delete(r.up, r.question)
	r.mu.Unlock()
	if ending.By != "" {
		r.changed()
	}
}
