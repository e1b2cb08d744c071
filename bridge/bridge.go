// Package bridge holds agents' requests until policy or a person answers them. It is a front for the parts in its internal folder.
package bridge

import (
	"context"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/front"
	"bezel/bridge/internal/pusher"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
)

// Bridge is a running bridge. Its methods act for the user, at a window.
type Bridge struct {
	front  front.Front
	pusher *pusher.Pusher
	close  func() error
}

// Close stops the bridge, once the writes that are under way have ended. Hooks that are waiting get no decision.
func (b *Bridge) Close() error { return b.close() }

// Handle answers one hook, whose process is pid. If its request must wait, held is called first.
// The request stays for as long as the context does.
func (b *Bridge) Handle(ctx context.Context, hook wire.Hook, pid int, held func(wire.Held)) (adapter.Reply, error) {
	return b.front.Handle(ctx, hook, pid, held)
}

// Decide answers a request.
func (b *Bridge) Decide(id int, answer wire.Answer) (wire.Result, error) {
	return b.front.Answer(id, answer, actor.Someone(actor.Window))
}

// AllowAll allows the routine ones among exactly these requests.
func (b *Bridge) AllowAll(ids []int) wire.Batch {
	return b.front.AllowAll(ids, actor.Someone(actor.Window))
}

// Dismiss clears a denial. With retry, the same call passes once, the next time that its shard tries it.
func (b *Bridge) Dismiss(id int, retry bool) error {
	if retry {
		return b.front.Retry(id)
	}
	return b.front.Dismiss(id)
}

// DismissLoss clears the panel about work that was lost.
func (b *Bridge) DismissLoss(id int) error { return b.front.DismissLoss(id) }

// SetShardMode sets a shard's session override or, with no mode, removes it.
func (b *Bridge) SetShardMode(id string, mode approval.Mode) error { return b.front.SetMode(id, mode) }

// Withdraw takes back something that was allowed for a shard's run.
func (b *Bridge) Withdraw(shard, grant string) error { return b.front.Withdraw(shard, grant) }

// Refresh applies the policy as it now stands to every shard and every held request.
func (b *Bridge) Refresh() { b.front.Refresh() }

// Subscribe returns the events from now on. Nobody waits for a reader: one that falls too far behind has its channel closed.
// While a viewer is subscribed there is somebody to ask about trust and git hooks.
func (b *Bridge) Subscribe(viewer bool) (events <-chan wire.Event, cancel func()) {
	if viewer {
		return b.front.Subscribe(stream.Viewer)
	}
	return b.front.Subscribe(stream.Program)
}

// State returns the bridge at this moment, without touching any gem's disk. The calls in it are shared, and never change.
func (b *Bridge) State() wire.State { return b.front.State() }

// WatchDesk gives the bridge a way to learn whether the user is away, for the phone. It is called from any goroutine.
func (b *Bridge) WatchDesk(presence func() (idle time.Duration, locked bool)) {
	b.pusher.Window.Store((*pusher.Presence)(&presence))
}
