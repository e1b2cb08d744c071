package bridge_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge"
	"bezel/bridge/wire"
	"bezel/e2e/scratch"
)

// clock moves only when a test moves it.
type clock struct {
	mu     sync.Mutex
	now    time.Time
	timers map[*func()]time.Time
}

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *clock) After(d time.Duration, call func()) func() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timers[&call] = c.now.Add(d)
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.timers, &call)
		return true
	}
}

func (c *clock) advance(d time.Duration) {
	c.mu.Lock()
	var due []func()
	c.now = c.now.Add(d)
	for call, at := range c.timers {
		if !at.After(c.now) {
			due = append(due, *call)
			delete(c.timers, call)
		}
	}
	c.mu.Unlock()
	for _, call := range due {
		call()
	}
}

// rig is a bridge in this process.
type rig struct {
	*scratch.Home
	*bridge.Bridge
	clock *clock
}

func start(t *testing.T) rig {
	return prepare(t).started()
}

// prepare returns a rig whose bridge has yet to be started.
func prepare(t *testing.T) rig {
	t.Parallel()
	return rig{Home: scratch.New(t), clock: &clock{now: time.Now(), timers: map[*func()]time.Time{}}}
}

// restarted stops the bridge, and starts one that has only the files to go by.
func (r rig) restarted() rig {
	require.NoError(r.T, r.Close())
	return r.started()
}

func (r rig) started() rig {
	store := r.NewStore()
	store.Disk = r.Store.Disk
	var err error
	r.Store = store
	r.Bridge, err = bridge.StartWith(store, r.clock)
	require.NoError(r.T, err)
	r.T.Cleanup(func() { require.NoError(r.T, r.Close()) })
	return r
}

// sent is an event that has been answered, or else is held.
type sent struct {
	id     int // 0 unless it is held
	hangUp func()
	reply  func() adapter.Reply
}

type option func(*wire.Hook)

func from(session string) option { return func(h *wire.Hook) { h.Event.Session = session } }
func by(agent string) option     { return func(h *wire.Hook) { h.Agent = agent } }

// asWorker is from a session that s1 leads.
func asWorker(h *wire.Hook) {
	h.Event.Session, h.Env = "worker", map[string]string{wire.LeadVariable: "s1"}
}

func in(dir string) option {
	return func(h *wire.Hook) { h.Event.Dir, h.Event.Call.Dir = dir, dir }
}

func asPlan(h *wire.Hook) { h.Event.Call.Kind = approval.Proposal }

// send passes an event about a command over the socket.
func (r rig) send(stage adapter.Stage, command string, options ...option) sent {
	hook := wire.Hook{Agent: "claude", Event: adapter.Event{
		Stage: stage, Session: "s1", Dir: r.Gem, CanStop: true, ShowsNotice: true, TakesText: stage != adapter.Request && stage != adapter.Stop,
		Call: approval.Call{Tool: "Bash", Kind: approval.Shell, Dir: r.Gem, Text: command},
	}}
	for _, change := range options {
		change(&hook)
	}
	ctx, hangUp := context.WithCancel(r.T.Context())
	ids, replies := make(chan int, 2), make(chan adapter.Reply, 1)
	go func() {
		reply, err := r.Client().Hook(ctx, hook, func(held wire.Held) { ids <- held.ID })
		if err != nil && ctx.Err() == nil && !strings.Contains(err.Error(), "stopped before it answered") {
			r.T.Error(err)
		}
		replies <- reply
		ids <- 0
	}()
	return sent{<-ids, hangUp, sync.OnceValue(func() adapter.Reply {
		select {
		case reply := <-replies:
			return reply
		case <-time.After(scratch.Patience):
			r.T.Errorf("%s got no reply", command)
			return adapter.Reply{}
		}
	})}
}

// ask raises a request that must be held.
func (r rig) ask(command string, options ...option) sent {
	r.T.Helper()
	s := r.send(adapter.Request, command, options...)
	require.NotZero(r.T, s.id, command)
	return s
}

var allow, deny = wire.Answer{Decision: approval.Allow}, wire.Answer{Decision: approval.Deny}

func (r rig) answer(id int, answer wire.Answer) {
	r.T.Helper()
	_, err := r.Decide(id, answer)
	require.NoError(r.T, err)
}

func (r rig) setMode(mode approval.Mode) {
	require.NoError(r.T, r.Store.Set("mode", mode))
	r.Refresh()
}

// verdict returns what a request gets, and withdraws its card if it gets one.
func (r rig) verdict(command string, options ...option) approval.Decision {
	s := r.send(adapter.Request, command, options...)
	if s.id == 0 {
		return s.reply().Decision
	}
	r.answer(s.id, deny)
	return approval.Ask
}

func (r rig) addRule(action rules.Action, match string) {
	require.NoError(r.T, r.Store.AddRules("", "a test", rules.Rule{Action: action, Tool: "shell", Match: match}))
}

// mode returns the mode of the oldest session.
func (r rig) mode() approval.Mode { return r.State().Shards[0].Mode }

// view stands for a window that shows cards.
func (r rig) view() {
	_, cancel := r.Subscribe(true)
	r.T.Cleanup(cancel)
}
