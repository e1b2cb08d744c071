// Package bridge holds agents' requests until policy or a person answers them.
package bridge

import (
	"errors"
	"net/http"

	"github.com/gofrs/flock"

	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/gems/githooks"
	"bezel/gems/watch"
	"bezel/terminal/process"
)

// Clock is time, which a test can move.
type Clock interface {
	Now() time.Time
	After(d time.Duration, call func()) (stop func() bool)
}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }
func (systemClock) After(d time.Duration, call func()) func() bool {
	return time.AfterFunc(d, call).Stop
}

// Bridge is the state of all shards.
type Bridge struct {
	clock   Clock
	server  *http.Server
	lock    *flock.Flock
	store   *gems.Store
	history *history.Log
	watcher *watch.Watcher
	chores  sync.WaitGroup // work that a hook does not wait for

	handling   sync.RWMutex // read-locked by each call of a route, so that Close can wait for them
	refreshing sync.Mutex   // one Refresh at a time, so that an older policy never lands after a newer one
	deciding   sync.Mutex   // one answer at a time, since what it saves must go with the request that it ends

	mu           sync.Mutex // guards all below, and every shard and request
	shards       map[string]*shard
	agents       map[int]process.Process // outlive their shards, so that ending a session frees nobody
	held         map[int]*request
	denials      []*denial
	snapshots    map[string]*githooks.Snapshot // by tree
	notNow       map[string]bool               // fingerprints of claims
	subscribers  map[*subscriber]bool
	lastID       int
	generation   int // counts refreshes
	historyFault string
}

// Start runs a bridge on its socket, unless one is running already.
func Start(store *gems.Store) (*Bridge, error) { return StartWith(store, systemClock{}) }

// StartWith is Start with another clock.
func StartWith(store *gems.Store, clock Clock) (*Bridge, error) {
	b := &Bridge{
		clock: clock, store: store, history: &history.Log{Dir: store.Dir},
		shards: map[string]*shard{}, agents: map[int]process.Process{}, held: map[int]*request{},
		snapshots: map[string]*githooks.Snapshot{}, notNow: map[string]bool{}, subscribers: map[*subscriber]bool{},
	}
	// Ids go on from the last run's, so that an old "bezel approve 3" does not land on a new request.
	past, _ := history.Read(store.Dir, 200)
	for _, entry := range past {
		b.lastID = max(b.lastID, entry.ID)
	}
	var err error
	if b.watcher, err = watch.New(b.Refresh); err != nil {
		return nil, err
	}
	b.mu.Lock() // no event is handled before the files are watched
	defer b.mu.Unlock()
	if err := b.listen(); err != nil {
		return nil, errors.Join(err, b.watcher.Close())
	}
	b.watchFiles()
	return b, nil
}

// Close stops the bridge, once the writes that are under way have ended. Hooks that are waiting get no decision.
func (b *Bridge) Close() error {
	err := errors.Join(b.server.Close(), b.watcher.Close())
	b.handling.Lock()
	defer b.handling.Unlock()
	b.chores.Wait()
	return errors.Join(err, b.lock.Close())
}

// State returns the bridge at this moment. The calls in it are shared, and never change.
func (b *Bridge) State() wire.State {
	global := b.store.Policy(gems.Shard{})
	state := wire.State{Paused: global.Paused, Mode: global.Mode, Faults: append([]string{}, global.Faults...)}
	b.mu.Lock()
	defer b.mu.Unlock()
	state.Requests, state.Denials, state.Shards = []wire.Request{}, []wire.Denial{}, []wire.Shard{}
	pending := map[*shard]int{}
	for _, r := range b.requests(nil) {
		state.Requests = append(state.Requests, r.Request)
		pending[r.shard]++
	}
	for _, d := range b.denials {
		state.Denials = append(state.Denials, d.Denial)
	}
	for _, s := range slices.SortedFunc(maps.Values(b.shards), func(a, b *shard) int { return cmp.Or(a.started.Compare(b.started), cmp.Compare(a.id, b.id)) }) {
		if pending[s] == 0 && s.gone() {
			continue
		}
		state.Shards = append(state.Shards, wire.Shard{
			ID: s.id, Agent: s.agent.Name, Gem: s.Root, Branch: s.Branch(), Lead: s.lead, Mode: s.mode, Link: s.link, PID: s.process.PID, Pending: pending[s],
		})
		state.Faults = append(state.Faults, s.faults...)
	}
	if b.historyFault != "" {
		state.Faults = append(state.Faults, b.historyFault)
	}
	slices.Sort(state.Faults)
	state.Faults = slices.Compact(state.Faults)
	return state
}

// requests lists, in arrival order, the held requests that pass a test. The caller holds the lock.
func (b *Bridge) requests(test func(*request) bool) []*request {
	var list []*request
	for _, r := range b.held {
		if test == nil || test(r) {
			list = append(list, r)
		}
	}
	slices.SortFunc(list, func(a, b *request) int { return a.ID - b.ID })
	return list
}

// Refresh applies the policy as it now stands to every shard and every held request.
func (b *Bridge) Refresh() {
	b.refreshing.Lock()
	defer b.refreshing.Unlock()
	b.mu.Lock()
	b.generation++
	shards, requests := slices.Collect(maps.Values(b.shards)), b.requests(nil)
	b.mu.Unlock()

	policies := map[*shard]gems.Policy{}
	for _, s := range shards {
		policies[s] = b.policy(s)
	}
	for _, r := range requests {
		if policy, ok := policies[r.shard]; ok {
			b.rejudge(r, policy)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.publish(wire.Event{Type: wire.PolicyChanged})
}

// record writes an entry to the history. The caller holds the lock.
func (b *Bridge) record(s *shard, call approval.Call, entry history.Entry) {
	entry.Time, entry.Agent, entry.Shard, entry.Gem = b.clock.Now(), s.agent.Name, s.id, s.Root
	entry.Kind, entry.Tool, entry.Target = call.Kind, call.Tool, call.Target()
	if err := b.history.Append(entry); err == nil {
		b.historyFault = ""
	} else if b.historyFault == "" {
		b.historyFault = err.Error()
		b.alert(s, b.historyFault)
	}
	b.publish(wire.Event{Type: wire.Decided, ID: entry.ID, Shard: s.id, Kind: string(entry.Outcome), Text: entry.By})
}

// chore does in the background a write that no answer depends on.
func (b *Bridge) chore(work func() error) {
	b.chores.Go(func() {
		if err := work(); err != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.publish(wire.Event{Type: wire.Noticed, Text: err.Error()})
		}
	})
}
