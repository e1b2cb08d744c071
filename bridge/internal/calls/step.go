package calls

import (
	"cmp"

	"bezel/agents/adapter"
)

// Step is one event at which a call can be stopped: its pre-tool event, or a request about it.
type Step struct {
	*Call
	Dir     string  // where it runs; empty if that cannot be told
	Key     Key     // of this event
	Intent  string  // a request may leave out what its pre-tool event said
	Consent Consent // given at an earlier step

	whole    bool // an answer here is for all of the call
	prompted bool
	before   <-chan struct{}
}

func (c *Call) step(event adapter.Event, i identity, dir string) Step {
	return Step{
		Call: c, Dir: dir, Key: Key{i.content, dir}, Intent: cmp.Or(event.Call.Intent, c.intent), Consent: c.consent, before: c.observed,
		whole:    event.Stage == adapter.PreTool || i.id != "" || c.Session.Agent.AsksFirst,
		prompted: event.Stage == adapter.Request && c.Session.Agent.OwnPrompt,
	}
}

// Observed waits for the observers to have heard of the call, and reports whether they were in time.
func (s Step) Observed() bool { return await(s.before) }

// Hold notes that a card holds the call up, until Release.
func (s Step) Hold() {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	s.cards++
	s.Call.prompted = s.prompted
}

// Release notes that its card has gone. Unless it is refused, the call may now be running.
func (s Step) Release() {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	s.cards--
}

// Prompted reports whether the agent's own prompt is up beside the card, so that the call may have been allowed there.
func (s Step) Prompted() bool { return s.prompted }

// Allow notes the user's answer, so that one call never gets two cards.
func (s Step) Allow(consent Consent) {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	if s.whole {
		s.consent = consent
	}
}

// Again tells the observers that a call which was held up may be about to run, and returns the step that waits for them.
func (s Step) Again() Step {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	if !s.ended {
		s.before = s.notify(Observer.Before)
	}
	return s
}

// Refuse ends a call that was denied. It does not wait for the observers.
func (s Step) Refuse() {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	s.refused = true
	s.tracker.end(s.Call)
}
