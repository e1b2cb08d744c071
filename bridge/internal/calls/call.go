// Package calls follows each tool call through its events, from the first to its end, and tells observers.
package calls

import (
	"time"

	"bezel/approval"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/sessions"
)

// Observer hears of every call. It is called under no lock, so it may use the disk; the calls of one Call come in order.
type Observer interface {
	// Before comes before the call is answered, and again if a card held it up and it is now about to run.
	Before(*Call)
	// After always comes, once: at the call's end, or else at the turn's or the session's.
	After(*Call)
}

// Consent is the user's answer for a call, which holds for its later events.
type Consent int

const (
	Unanswered Consent = iota
	Allowed
	Retried // allowed in spite of a denial
)

// Call is one use of a tool.
type Call struct {
	Session    *sessions.Session
	Kind       approval.Kind
	Background bool   // it is what a command left running after its own end
	Of         *Call  // that command
	Token      string // by which the history and a checkpoint name it

	tracker *Tracker
	dir     string
	intent  string

	// Guarded by the tracker's lock.
	identity identity // its subjects are those that no request has been about yet
	consent  Consent
	cards    int  // how many wait for it
	prompted bool // the agent's own prompt is up too, so it may have been allowed there
	asked    bool // it began with a request, and has had no pre-tool event
	refused  bool
	reported bool // its agent said when it ended
	ended    bool
	observed <-chan struct{} // closes when the observers have heard all so far
}

// Waiting reports whether a card is holding the call up.
func (c *Call) Waiting() bool {
	c.tracker.mu.Lock()
	defer c.tracker.mu.Unlock()
	return c.cards > 0
}

// Ended reports whether the observers have been told of the call's end, or are about to be.
func (c *Call) Ended() bool {
	c.tracker.mu.Lock()
	defer c.tracker.mu.Unlock()
	return c.ended
}

// Reported reports whether the call's agent has said that it is over.
func (c *Call) Reported() bool {
	c.tracker.mu.Lock()
	defer c.tracker.mu.Unlock()
	return c.reported
}

// Refused reports whether the call was denied, and so never ran.
func (c *Call) Refused() bool {
	c.tracker.mu.Lock()
	defer c.tracker.mu.Unlock()
	return c.refused
}

// observerWait is how long a session waits for the observers. They go on without it.
const observerWait = 5 * time.Second

// notify has the observers told, after all that they were told before. The caller holds the tracker's lock.
func (c *Call) notify(tell func(Observer, *Call)) <-chan struct{} {
	earlier, observers := c.observed, c.tracker.observers
	c.observed = c.tracker.chores.Go(func() {
		if earlier != nil {
			<-earlier
		}
		for _, observer := range observers {
			tell(observer, c)
		}
	})
	return c.observed
}

// await waits for observers, and reports whether they were in time.
func await(observed ...<-chan struct{}) bool { return bounded.WaitAll(observed, observerWait) }
