package machines

import (
	"reflect"
	"slices"
	"time"

	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// show replaces what is seen of the machine, and tells the readers what has changed.
func (m *Machine) show(link *connection, seen wire.State, there map[int]int, problem string) {
	_, standing := m.view()
	m.mu.Lock()
	earlier := m.seen
	m.link, m.seen, m.there, m.problem = link, seen, there, problem
	m.mu.Unlock()
	m.all.waiting.Add(int64(len(seen.Requests) - len(earlier.Requests)))

	publish := func(event wire.Event) {
		event.Host = m.host
		m.all.Hub.Publish(event)
	}
	for _, r := range differing(earlier.Requests, seen.Requests) {
		publish(wire.Event{Type: wire.PendingChanged, ID: r.ID, Shard: r.Shard})
	}
	if !reflect.DeepEqual(earlier.Denials, seen.Denials) {
		publish(wire.Event{Type: wire.DenialsChanged})
	}
	if !reflect.DeepEqual(earlier.Losses, seen.Losses) {
		event := wire.Event{Type: wire.LossesChanged}
		if len(seen.Losses) > len(earlier.Losses) {
			event.Text = "on " + m.host + ": uncommitted work is gone; bezel status says how to take it back"
		}
		publish(event)
	}
	_, now := m.view()
	if now != standing || !slices.Equal(earlier.Faults, seen.Faults) || !reflect.DeepEqual(earlier.Shards, seen.Shards) {
		publish(wire.Event{Type: wire.RemotesChanged})
	}
	if now.Attached != standing.Attached {
		m.all.Hub.Log.Info("a link has changed", "host", m.host, "attached", now.Attached, "problem", problem)
	}
}

// differing returns some of the requests that have come, gone or changed: enough to wake a reader, and too few to swamp one.
func differing(before, after []wire.Request) (changed []wire.Request) {
	const most = 50
	earlier := map[int]wire.Request{}
	for _, r := range before {
		earlier[r.ID] = r
	}
	for _, r := range after {
		if earlier[r.ID].Call != r.Call { // each sending has a call of its own
			changed = append(changed, r)
		}
		delete(earlier, r.ID)
	}
	for _, r := range earlier {
		changed = append(changed, r)
	}
	return changed[:min(len(changed), most)]
}

func (m *Machine) view() (wire.State, wire.Remote) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seen, wire.Remote{Host: m.host, Attached: m.link != nil, Problem: m.problem, Paused: m.seen.Paused}
}

func (m *Machine) idThere(id int) (there int, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	there, found = m.there[id]
	return there, found
}

// pass publishes a notice or a shard's new state, under the machine's name.
func (m *Machine) pass(event wire.Event) {
	passed := wire.Event{Type: event.Type, Host: m.host, Shard: shardHere(m.host, event.Shard), Kind: visible.Short(event.Kind, 20)}
	loud := event.Type == wire.Noticed || event.Kind == string(wire.Done)
	if event.Type == wire.Noticed {
		passed.Text = "on " + m.host + ": " + visible.Short(event.Text, mostText)
	}
	if (event.Type == wire.Noticed || event.Type == wire.StateChanged) && (!loud || m.notices.take(m.all.Hub.Now())) {
		m.all.Hub.Publish(passed)
	}
}

// allowance bounds the notifications that one machine can cause.
type allowance struct {
	since time.Time
	used  int
}

func (a *allowance) take(now time.Time) bool {
	const perMinute = 20
	if now.Sub(a.since) > time.Minute {
		*a = allowance{since: now}
	}
	a.used++
	return a.used <= perMinute
}
