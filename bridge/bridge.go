// Package bridge holds agents' requests until policy or a person answers them. It is a front for the parts in its internal folder.
package bridge

import (
	"context"
	"os"
	"slices"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/judging"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/gems"
)

// Bridge is a running bridge. Its methods act for the user, at a window.
type Bridge struct {
	judge *judging.Judge
	close func() error
}

// Close stops the bridge, once the writes that are under way have ended. Hooks that are waiting get no decision.
func (b *Bridge) Close() error { return b.close() }

// Handle answers one hook, whose process is pid. If its request must wait, held is called first.
// The request stays for as long as the context does.
func (b *Bridge) Handle(ctx context.Context, hook wire.Hook, pid int, held func(wire.Held)) (adapter.Reply, error) {
	return b.judge.Handle(ctx, hook, pid, held)
}

// Decide answers a request.
func (b *Bridge) Decide(id int, answer wire.Answer) (wire.Result, error) {
	return b.judge.Board.Answer(id, answer, actor.Someone(actor.Window))
}

// AllowAll allows the routine ones among exactly these requests.
func (b *Bridge) AllowAll(ids []int) wire.Batch {
	return b.judge.Board.AllowAll(ids, actor.Someone(actor.Window))
}

// Dismiss clears a denial. With retry, the same call passes once, the next time that its shard tries it.
func (b *Bridge) Dismiss(id int, retry bool) error {
	if retry {
		return b.judge.Denials.Retry(id)
	}
	return b.judge.Denials.Dismiss(id)
}

// DismissLoss clears the panel about work that was lost.
func (b *Bridge) DismissLoss(id int) error { return b.judge.Keeper.Dismiss(id) }

// SetShardMode sets a shard's session override or, with no mode, removes it.
func (b *Bridge) SetShardMode(id string, mode approval.Mode) error { return b.judge.SetMode(id, mode) }

// Withdraw takes back something that was allowed for a shard's run.
func (b *Bridge) Withdraw(shard, grant string) error { return b.judge.Withdraw(shard, grant) }

// Refresh applies the policy as it now stands to every shard and every held request.
func (b *Bridge) Refresh() { b.judge.Refresh() }

// Subscribe returns the events from now on. Nobody waits for a reader: one that falls too far behind has its channel closed.
// While a viewer is subscribed there is somebody to ask about trust and git hooks.
func (b *Bridge) Subscribe(viewer bool) (events <-chan wire.Event, cancel func()) {
	if viewer {
		return b.judge.Subscribe(stream.Viewer)
	}
	return b.judge.Subscribe(stream.Program)
}

// State returns the bridge at this moment, without touching any gem's disk. The calls in it are shared, and never change.
func (b *Bridge) State() wire.State {
	global := b.judge.Store.Policy(gems.Shard{})
	state := wire.State{
		PID: os.Getpid(), Paused: global.Paused, Mode: global.Mode,
		Requests: []wire.Request{}, Denials: b.judge.Denials.All(), Shards: []wire.Shard{}, Losses: b.judge.Keeper.Losses(),
	}
	faults, pending := slices.Concat(global.Faults, b.judge.Hub.Faults()), map[*sessions.Session]int{}
	for _, card := range b.judge.Board.All() {
		state.Requests = append(state.Requests, card.Request)
		pending[card.Session]++
	}
	for _, s := range b.judge.Sessions.All() {
		if pending[s] > 0 || !s.Gone() {
			shard, own := s.Listing()
			shard.Pending = pending[s]
			state.Shards, faults = append(state.Shards, shard), append(faults, own...)
		}
	}
	slices.Sort(faults)
	state.Faults = append([]string{}, slices.Compact(faults)...)
	return state
}
