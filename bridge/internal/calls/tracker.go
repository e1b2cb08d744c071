package calls

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/sessions"
)

// How many calls may be open, for agents that report no ends. Past a limit, the busiest session's oldest counts as ended.
const (
	maxOpen  = 64 // in one session
	maxInAll = 512
)

// Tracker is the calls that have begun and not ended.
type Tracker struct {
	chores    *bounded.Chores
	observers []Observer

	mu    sync.Mutex                    // never held while an observer runs
	open  map[*sessions.Session][]*Call // the oldest first
	total int
}

// NewTracker returns a tracker that knows no call.
func NewTracker(chores *bounded.Chores) *Tracker {
	return &Tracker{chores: chores, open: map[*sessions.Session][]*Call{}}
}

// Observe adds an observer, before the first event.
func (t *Tracker) Observe(observer Observer) { t.observers = append(t.observers, observer) }

// add opens a call. The caller holds the lock.
func (t *Tracker) add(c *Call) *Call {
	if len(t.open[c.Session]) >= maxOpen {
		t.endOldest(c.Session)
	} else if t.total >= maxInAll {
		t.endOldest(t.busiest())
	}
	t.total++
	c.Token = rand.Text()[:16]
	c.tracker, t.open[c.Session] = t, append(t.open[c.Session], c)
	return c
}

func (t *Tracker) endOldest(s *sessions.Session) {
	if oldest := slices.IndexFunc(t.open[s], notHeld); oldest >= 0 {
		t.end(t.open[s][oldest])
	}
}

// busiest passes over sessions with one call, which may well be running.
func (t *Tracker) busiest() (busiest *sessions.Session) {
	most := 1
	for s, open := range t.open {
		if len(open) > most && notHeld(open[0]) {
			busiest, most = s, len(open)
		}
	}
	return busiest
}

func notHeld(c *Call) bool { return c.cards == 0 }

// end ends a call, if nothing else has. The caller holds the lock.
func (t *Tracker) end(c *Call) <-chan struct{} {
	if c.ended {
		return c.observed
	}
	c.ended = true
	t.total--
	t.open[c.Session] = slices.DeleteFunc(t.open[c.Session], func(other *Call) bool { return other == c })
	if len(t.open[c.Session]) == 0 {
		delete(t.open, c.Session)
	}
	return c.notify(Observer.After)
}

// Reach returns the step that a pre-tool event or a request is. A pre-tool event begins a call, unless its agent
// asks first. The observers may still be at work on it.
func (t *Tracker) Reach(s *sessions.Session, event adapter.Event) Step {
	i := identify(event)
	t.mu.Lock()
	defer t.mu.Unlock()
	var call *Call
	dir := event.Call.Dir
	switch {
	case event.Stage == adapter.Request && !s.Agent.AsksFirst:
		call, dir = t.announced(s, i, dir)
	case event.Stage == adapter.PreTool && s.Agent.AsksFirst:
		call = t.granted(s, i)
	}
	if call == nil {
		call = t.add(&Call{Session: s, Kind: event.Call.Kind, dir: dir, intent: event.Call.Intent, identity: i, asked: event.Stage == adapter.Request})
		call.notify(Observer.Before)
	}
	if event.Stage == adapter.Request {
		call.identity.subjects = remaining(call.identity, i)
	}
	return call.step(event, i, dir)
}

// granted finds the call whose request came before this pre-tool event. To have got this far, somebody allowed it.
func (t *Tracker) granted(s *sessions.Session, i identity) *Call {
	for _, c := range slices.Backward(t.open[s]) {
		if c.asked && notHeld(c) && c.identity.same(i) {
			c.asked, c.consent = false, max(c.consent, Allowed)
			c.notify(Observer.Before)
			return c
		}
	}
	return nil
}

func remaining(call, request identity) []digest {
	if call.same(request) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(call.subjects), func(subject digest) bool { return slices.Contains(request.subjects, subject) })
}

// announced finds the latest call that a request may be about. If the request has no folder, it takes the call's.
func (t *Tracker) announced(s *sessions.Session, request identity, dir string) (*Call, string) {
	var same, covering []*Call
	for _, c := range slices.Backward(t.open[s]) {
		expected := notHeld(c) && len(c.identity.subjects) > 0
		if c.identity.same(request) && (expected || request.id != "") {
			same = append(same, c)
		} else if expected && c.identity.covers(request) {
			covering = append(covering, c)
		}
	}
	if dir == "" && len(same) > 0 && !slices.ContainsFunc(same, func(c *Call) bool { return c.dir != same[0].dir }) {
		dir = same[0].dir
	} else if dir == "" { // which of them asks cannot be told, now or when the next does
		for _, c := range same {
			c.dir = ""
		}
	}
	if candidates := slices.Concat(same, covering); len(candidates) > 0 {
		return candidates[0], dir
	}
	return nil, dir
}

// Finish ends the call that a post-tool event is about. Answered is called first, to withdraw any card that is still up for it.
func (t *Tracker) Finish(s *sessions.Session, event adapter.Event, answered func(*Call)) {
	i := identify(event)
	t.mu.Lock()
	call := t.running(s, i)
	if call == nil { // its start was missed
		call = t.add(&Call{Session: s, Kind: event.Call.Kind})
		call.notify(Observer.Before)
	}
	call.identity = identity{subagent: i.subagent} // a twin's event must not find it too
	call.reported = true
	var rest []<-chan struct{}
	if event.Call.Background {
		rest = append(rest, t.add(&Call{Session: s, Kind: call.Kind, Background: true, Of: call, identity: call.identity}).notify(Observer.Before))
	}
	t.mu.Unlock()
	answered(call)
	await(rest...)

	t.mu.Lock()
	observed := t.end(call)
	t.mu.Unlock()
	await(observed)
}

// running finds the call that has run. Of identical ones, one that was let through ends before one whose card is up.
func (t *Tracker) running(s *sessions.Session, i identity) (held *Call) {
	for _, c := range t.open[s] {
		switch {
		case !c.identity.same(i):
		case notHeld(c):
			return c
		case c.prompted && held == nil:
			held = c
		}
	}
	return held
}

// Adopt opens a command that was running when an earlier bridge stopped. It ends with its session's turn.
func (t *Tracker) Adopt(s *sessions.Session) *Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.add(&Call{Session: s, Kind: approval.Shell})
}

// EndTurn ends the calls of a session's main agent, or of one subagent, that no card holds.
func (t *Tracker) EndTurn(s *sessions.Session, subagent string) {
	t.endWhere(s, func(c *Call) bool { return notHeld(c) && c.identity.subagent == subagent })
}

// EndAll ends every call of a session.
func (t *Tracker) EndAll(s *sessions.Session) { t.endWhere(s, func(*Call) bool { return true }) }

func (t *Tracker) endWhere(s *sessions.Session, over func(*Call) bool) {
	var observed []<-chan struct{}
	t.mu.Lock()
	for _, c := range slices.Clone(t.open[s]) {
		if over(c) {
			observed = append(observed, t.end(c))
		}
	}
	t.mu.Unlock()
	await(observed...)
}

// EndOrphans ends the calls of agents that have exited without a word.
func (t *Tracker) EndOrphans() {
	t.mu.Lock()
	busy := slices.Collect(maps.Keys(t.open))
	t.mu.Unlock()
	for _, s := range busy {
		if s.Gone() {
			t.chores.Go(func() { t.endWhere(s, notHeld) })
		}
	}
}
