// Package denials keeps the calls that policy denied, until the user dismisses or retries them.
package denials

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/team"
	"bezel/bridge/wire"
)

const (
	maxDenials = 20
	maxRetries = 256
)

// List is the latest denials, and the retries that have not been used yet.
type List struct {
	NextID func() int
	Team   team.Team

	mu      sync.Mutex
	denials []denial
	retries []attempt
}

type attempt struct {
	session *sessions.Session
	key     calls.Key
}

type denial struct {
	wire.Denial
	attempt
}

// Retriable reports whether the user can let a call through in spite of its verdict.
func Retriable(verdict approval.Verdict) bool {
	return verdict.Decision == approval.Deny && verdict.Source != approval.ByAdministrator
}

// Add notes a denial, and returns its id. Repeats share one entry.
func (l *List) Add(step calls.Step, event adapter.Event, verdict approval.Verdict) int {
	tried, origin := attempt{step.Session, step.Key}, step.Session.Origin(event)
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.denials, func(d denial) bool { return d.attempt == tried })
	if at < 0 {
		entry := wire.Denial{ID: l.NextID(), Origin: origin, Tool: event.Call.Tool, Target: event.Call.Target()}
		l.denials = append(slices.Delete(l.denials, 0, max(len(l.denials)-maxDenials+1, 0)), denial{entry, tried})
		at = len(l.denials) - 1
	}
	d := &l.denials[at]
	d.Count, d.Reason, d.CanRetry = d.Count+1, verdict.Reason, Retriable(verdict)
	l.changed(*d)
	return d.ID
}

func (l *List) changed(d denial) {
	l.Team.Hub.Publish(wire.Event{Type: wire.DenialsChanged, ID: d.ID, Shard: d.Shard})
}

// All lists the denials, the oldest first.
func (l *List) All() []wire.Denial {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := make([]wire.Denial, len(l.denials))
	for i, d := range l.denials {
		list[i] = d.Denial
	}
	return list
}

// UseRetry reports whether the user let this very call through, and uses that up.
func (l *List) UseRetry(step calls.Step) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := len(l.retries)
	l.retries = slices.DeleteFunc(l.retries, func(a attempt) bool { return a == attempt{step.Session, step.Key} })
	return len(l.retries) < before
}

// Dismiss clears a denial.
func (l *List) Dismiss(id int) error {
	_, err := l.take(id, func(denial) error { return nil })
	return err
}

// Retry clears a denial, and lets the same call pass once, the next time that its session tries it.
func (l *List) Retry(id int) error {
	d, err := l.take(id, func(d denial) error {
		if !d.CanRetry {
			return errors.New("the administrator's denials have no retry")
		}
		l.retries = append(l.retries[max(len(l.retries)-maxRetries+1, 0):], d.attempt)
		return nil
	})
	if err == nil {
		text := fmt.Sprintf("Bezel: the user has allowed one retry of the denied %s call %s", team.Inert(d.Tool), team.Inert(d.Target))
		l.Team.Send(d.session, sessions.Message{Text: text})
	}
	return err
}

// take removes a denial, if a function that runs under the lock agrees.
func (l *List) take(id int, agree func(denial) error) (denial, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.denials, func(d denial) bool { return d.ID == id })
	if at < 0 {
		return denial{}, fmt.Errorf("%w: there is no denial %d; see bezel status", wire.ErrNotFound, id)
	}
	d := l.denials[at]
	if err := agree(d); err != nil {
		return denial{}, err
	}
	l.denials = slices.Delete(l.denials, at, at+1)
	l.changed(d)
	return d, nil
}
