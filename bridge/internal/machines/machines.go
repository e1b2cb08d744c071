// Package machines keeps this bridge attached to those of other machines. What they send is shown, and nothing else.
package machines

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/remote"
)

// Machines is all of them.
type Machines struct {
	Store  *gems.Store
	Hub    *stream.Hub
	NextID func() int

	waiting   atomic.Int64
	reloading sync.Mutex
	running   sync.WaitGroup
	tended    time.Time

	mu     sync.Mutex
	byHost map[string]*Machine
	closed bool
}

// Waiting returns how many requests wait on them. It takes no lock.
func (all *Machines) Waiting() int { return int(all.waiting.Load()) }

func (all *Machines) list() []*Machine {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.SortedFunc(maps.Values(all.byHost), func(a, b *Machine) int { return strings.Compare(a.host, b.host) })
}

// Reload follows the stored list, and passes on a pause or a new viewer. While the list is broken, the links stay as they are.
func (all *Machines) Reload() {
	all.reloading.Lock()
	defer all.reloading.Unlock()
	hosts, err := remote.Hosts(all.Store.Dir)
	if err != nil {
		err = fmt.Errorf("the list of other machines cannot be read: %w", err)
	} else {
		all.keep(hosts)
	}
	all.Hub.SetFault("remotes", err)
	for _, m := range all.list() {
		nudge(m.steer)
	}
}

func (all *Machines) keep(hosts []string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	earlier := all.byHost
	all.byHost = map[string]*Machine{}
	for host, m := range earlier {
		if slices.Contains(hosts, host) {
			all.byHost[host] = m
		} else {
			m.stop()
		}
	}
	for _, host := range hosts {
		if all.byHost[host] == nil && !all.closed {
			ctx, stop := context.WithCancel(context.Background())
			m := newMachine(all, host, stop)
			all.byHost[host] = m
			all.running.Go(func() { m.run(ctx) })
		}
	}
}

// Tend connects afresh after sleep, which shows as a jump of the wall clock between two calls.
func (all *Machines) Tend() {
	now := all.Hub.Now().Round(0)
	if !all.tended.IsZero() && now.Sub(all.tended) > remote.Beat {
		for _, m := range all.list() {
			m.renew()
		}
	}
	all.tended = now
}

// Close ends every link.
func (all *Machines) Close() {
	all.mu.Lock()
	all.closed = true
	all.mu.Unlock()
	all.keep(nil)
	all.running.Wait()
}

// AddTo adds what they show to a state, which must say whether this machine is paused.
func (all *Machines) AddTo(state *wire.State) {
	for _, m := range all.list() {
		seen, standing := m.view()
		state.Requests = append(state.Requests, seen.Requests...)
		state.Denials = append(state.Denials, seen.Denials...)
		state.Losses = append(state.Losses, seen.Losses...)
		state.Shards = append(state.Shards, seen.Shards...)
		state.Remotes = append(state.Remotes, standing)
		faults := slices.Clone(seen.Faults)
		if standing.Problem != "" {
			faults = append(faults, "not attached, so its cards do not show: "+standing.Problem)
		}
		if state.Paused && !standing.Paused {
			faults = append(faults, "the pause has not reached it")
		}
		for _, fault := range faults {
			state.Faults = append(state.Faults, m.host+": "+fault)
		}
	}
}

// Find returns the machine that a request, denial or loss is on, or nil, and the id that it has there.
func (all *Machines) Find(id int) (*Machine, int) {
	for _, m := range all.list() {
		if there, found := m.idThere(id); found {
			return m, there
		}
	}
	return nil, 0
}

// FindShard is Find for a shard.
func (all *Machines) FindShard(id string) (*Machine, string) {
	for _, m := range all.list() {
		seen, _ := m.view()
		if slices.ContainsFunc(seen.Shards, func(s wire.Shard) bool { return s.ID == id }) {
			return m, strings.TrimPrefix(id, m.host+":")
		}
	}
	return nil, ""
}

func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
