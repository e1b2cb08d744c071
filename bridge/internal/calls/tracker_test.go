package calls

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/sessions"
)

// witness counts what it hears, and hangs on one session.
type witness struct {
	slow  *sessions.Session
	hung  chan struct{}
	freed chan struct{}

	mu     sync.Mutex
	afters map[*Call]int
}

func (w *witness) Before(c *Call) {
	if c.Session == w.slow {
		close(w.hung)
		<-w.freed
	}
}

func (w *witness) After(c *Call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.afters[c]++
}

func observed() (*Tracker, *witness) {
	w := &witness{slow: &sessions.Session{}, hung: make(chan struct{}), freed: make(chan struct{}), afters: map[*Call]int{}}
	t := NewTracker(&bounded.Chores{})
	t.Observe(w)
	return t, w
}

func edit(stage adapter.Stage, dir string, paths ...string) adapter.Event {
	call := approval.Call{Tool: "edit", Kind: approval.Write, Dir: dir}
	for _, path := range paths {
		call.Files = append(call.Files, approval.File{Path: path})
	}
	return adapter.Event{Stage: stage, Call: call}
}

func TestAnAnswerCoversEachFileOfItsCallOnce(t *testing.T) {
	tracker, _ := observed()
	s := &sessions.Session{}
	tracker.Reach(s, edit(adapter.PreTool, "/gem", "a", "b")).Allow(Allowed)
	for _, c := range []struct {
		path string
		want Consent
	}{{"/gem/a", Allowed}, {"/gem/a", Unanswered}, {"/gem/c", Unanswered}, {"/gem/b", Allowed}} {
		assert.Equal(t, c.want, tracker.Reach(s, edit(adapter.Request, "/gem", c.path)).Consent, c.path)
	}
}

func TestARequestWithNoFolderTakesItsCallsUnlessTwoCouldBeMeant(t *testing.T) {
	tracker, _ := observed()
	s := &sessions.Session{}
	tracker.Reach(s, edit(adapter.PreTool, "/one", "a"))
	assert.Equal(t, "/one", tracker.Reach(s, edit(adapter.Request, "", "a")).Dir)
	tracker.Reach(s, edit(adapter.PreTool, "/one", "a"))
	tracker.Reach(s, edit(adapter.PreTool, "/two", "a"))
	for range 2 {
		assert.Empty(t, tracker.Reach(s, edit(adapter.Request, "", "a")).Dir)
	}
}

func TestAfterComesOnceAndASlowObserverHoldsOnlyItsSession(t *testing.T) {
	tracker, w := observed()
	step := tracker.Reach(w.slow, edit(adapter.PreTool, "/", "a"))
	<-w.hung

	s := &sessions.Session{}
	for range maxOpen + 10 {
		assert.True(t, tracker.Reach(s, edit(adapter.PreTool, "/", "a")).Observed())
	}
	tracker.Finish(s, edit(adapter.PostTool, "/", "a"), func(*Call) {})
	tracker.Reach(s, edit(adapter.Request, "/", "a")).Refuse()
	tracker.EndTurn(s, "")
	tracker.EndAll(s)

	assert.False(t, step.Observed())
	step.Refuse()
	close(w.freed)
	require.True(t, tracker.chores.Close(time.Minute))
	assert.Len(t, w.afters, maxOpen+11)
	for _, count := range w.afters {
		assert.Equal(t, 1, count)
	}
}

func TestCallsWhoseEndsNeverComeDoNotPileUp(t *testing.T) {
	tracker, _ := observed()
	lone := tracker.Reach(&sessions.Session{}, edit(adapter.PreTool, "/", "a"))
	for range 50 {
		s := &sessions.Session{}
		for range 100 {
			tracker.Reach(s, edit(adapter.PreTool, "/", "a"))
		}
	}
	assert.LessOrEqual(t, tracker.total, maxInAll)
	assert.False(t, lone.ended)
}
