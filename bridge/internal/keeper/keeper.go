// Package keeper takes a checkpoint before each call that may change a tree, and finishes it afterwards.
package keeper

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/secrets"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/internal/undo/checkpoint"
	"bezel/internal/visible"
)

const (
	takeWait  = 2 * time.Second        // for which a call is held up
	saveTime  = 200 * time.Millisecond // of that, to store what there is
	finishFor = 2 * time.Minute
	pruneWait = time.Second
)

// Keeper is an observer of calls. Its exported fields must be set before Start.
type Keeper struct {
	Store    *checkpoint.Store
	Sessions *sessions.Registry
	Hub      *stream.Hub
	Chores   *bounded.Chores
	NextID   func() int

	prune *bounded.Job

	mu     sync.Mutex // never held while the disk is used
	taken  map[*calls.Call]*taken
	turns  map[*sessions.Session]*turn
	losses []loss
	pruned time.Time
}

// taken is one call's checkpoint.
type taken struct {
	header    checkpoint.Call
	origin    wire.Origin
	footprint approval.Footprint
	adopted   bool // an earlier bridge saw the call begin

	carded, prompted atomic.Bool

	work sync.Mutex       // guards open; held while this call's disk is used
	open *checkpoint.Open // nil once it is over
}

// Start finishes the checkpoints that an earlier bridge left, and goes on watching the calls that may still be running.
func (k *Keeper) Start(tracker *calls.Tracker) (recovered <-chan struct{}) {
	k.taken, k.turns, k.pruned = map[*calls.Call]*taken{}, map[*sessions.Session]*turn{}, k.Hub.Now()
	k.prune = k.Chores.Job(func() { k.Hub.SetFault("pruning", k.Store.Prune()) })
	tracker.Observe(k)
	left, err := k.Store.Left()
	if err != nil {
		k.Hub.Alert("", "a call from before Bezel restarted cannot be undone: "+err.Error())
	}
	return k.Chores.Go(func() {
		for _, open := range left {
			t := &taken{header: open.Call, footprint: approval.Footprint{Anywhere: true}, adopted: true}
			k.finish(nil, t, open, checkpoint.Inferred)
			if s, err := k.Sessions.Find(open.Shard); err == nil && open.Shard != "" && !s.Gone() && !open.Exact {
				k.begin(tracker.Adopt(s), t)
			}
		}
		k.prune.Start()
	})
}

// Take keeps what a call may change, in place of any earlier checkpoint of it.
func (k *Keeper) Take(step calls.Step, event adapter.Event, footprint approval.Footprint) {
	s, shard := step.Session, step.Session.Shard()
	if shard.Tree == "" && len(footprint.Changes) == 0 {
		return
	}
	const longest = 2000
	target := event.Call.Target()
	t := &taken{origin: s.Origin(event), footprint: footprint, header: checkpoint.Call{
		Gem: checkpoint.Name(shard.Root), Tree: checkpoint.Name(shard.Tree), Agent: s.Agent.Name, Shard: s.ID, Turn: k.turnOf(s), Token: step.Token,
		Tool: event.Call.Tool, Target: visible.Short(secrets.Redact(target[:min(len(target), 8*longest)]), longest),
	}}
	k.begin(step.Call, t)
}

// Has reports whether a call has a checkpoint.
func (k *Keeper) Has(call *calls.Call) bool { return k.of(call) != nil }

func (k *Keeper) of(call *calls.Call) *taken {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.taken[call]
}

// begin gives a call a checkpoint, unless it has one, and takes that afresh. It waits no longer than a call may be held up.
func (k *Keeper) begin(call *calls.Call, fresh *taken) {
	k.mu.Lock()
	t := cmp.Or(k.taken[call], fresh)
	k.taken[call] = t
	k.mu.Unlock()
	t.prompted.Store(false)
	ctx, cancel := context.WithTimeout(context.Background(), takeWait-saveTime)
	done := k.Chores.Go(func() {
		defer cancel()
		t.work.Lock()
		defer t.work.Unlock()
		if call.Ended() { // After may have come and gone
			k.forget(call, t)
			return
		}
		earlier := t.open
		t.open = k.Store.Begin(ctx, t.header, t.footprint)
		if earlier != nil {
			earlier.Drop()
		}
		k.warn(call.Session, t.open.Trouble())
	})
	if !bounded.Wait(done, takeWait) {
		k.warn(call.Session, checkpoint.Late)
	}
}

// forget takes out a call that has ended, unless After still has its checkpoint to finish.
func (k *Keeper) forget(call *calls.Call, t *taken) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if t.open == nil {
		delete(k.taken, call)
	}
}

// Again takes afresh the checkpoint of a call that a card has held up, since what happened meanwhile is not its doing.
func (k *Keeper) Again(call *calls.Call) {
	if t := k.of(call); t != nil {
		k.begin(call, t)
	}
}

// Hold notes that a call has a card.
func (k *Keeper) Hold(step calls.Step) {
	if t := k.of(step.Call); t != nil {
		t.carded.Store(true)
		t.prompted.Store(step.Prompted())
	}
}

// Before follows what a command leaves running. Other checkpoints wait for the call's verdict.
func (k *Keeper) Before(call *calls.Call) {
	if t := k.of(call.Of); t != nil {
		k.begin(call, &taken{header: t.header, origin: t.origin, footprint: approval.Footprint{Anywhere: true}})
	}
}

// After notes what a call has changed.
func (k *Keeper) After(call *calls.Call) {
	k.mu.Lock()
	t := k.taken[call]
	k.mu.Unlock()
	if t != nil {
		k.end(call, t)
	}
	if t != nil || !call.Reported() {
		return
	}
	// This may be the end of a call whose start an earlier bridge saw.
	for other, t := range k.where(func(t *taken) bool { return t.adopted && t.header.Shard == call.Session.ID }) {
		k.end(other, t)
	}
}

func (k *Keeper) where(test func(*taken) bool) map[*calls.Call]*taken {
	k.mu.Lock()
	defer k.mu.Unlock()
	found := maps.Clone(k.taken)
	maps.DeleteFunc(found, func(_ *calls.Call, t *taken) bool { return !test(t) })
	return found
}

func (k *Keeper) end(call *calls.Call, t *taken) {
	t.work.Lock()
	defer t.work.Unlock()
	open := t.open
	t.open = nil
	k.forget(call, t)
	switch {
	case open == nil:
	case call.Refused():
		open.Drop()
	case !call.Reported():
		k.finish(call.Session, t, open, checkpoint.Inferred)
	case t.prompted.Load():
		k.finish(call.Session, t, open, checkpoint.Prompted)
	default:
		k.finish(call.Session, t, open, checkpoint.Reported)
	}
}

func (k *Keeper) finish(s *sessions.Session, t *taken, open *checkpoint.Open, ending checkpoint.Ending) {
	ctx, cancel := context.WithTimeout(context.Background(), finishFor)
	defer cancel()
	record, err := open.Finish(ctx, ending)
	switch {
	case err == nil && record.ID == 0:
	case s == nil:
		k.Hub.SetFault("checkpoints", err)
	default:
		s.SetFault("checkpoints", err)
	}
	if record.ID != 0 {
		k.Hub.Publish(wire.Event{Type: wire.Checkpointed, ID: record.ID, Shard: record.Shard})
	}
	if ending == checkpoint.Reported && !t.carded.Load() {
		k.noteLoss(s, t.origin, record)
	}
	if k.Store.Due() {
		bounded.Wait(k.prune.Start(), pruneWait)
	}
}

// Settle records what the calls that are open in a gem have changed so far, for a user who is about to undo.
// An agent that is interrupted may never report the end of its call.
func (k *Keeper) Settle(gem string) {
	var settled []<-chan struct{}
	for call, t := range k.where(func(t *taken) bool { return string(t.header.Gem) == gem }) {
		settled = append(settled, k.Chores.Go(func() {
			t.work.Lock()
			defer t.work.Unlock()
			if t.open == nil || call.Waiting() {
				return
			}
			ctx, cancel := context.WithTimeout(context.Background(), takeWait)
			defer cancel()
			sofar := t.open
			t.open = k.Store.Begin(ctx, t.header, t.footprint)
			k.finish(call.Session, t, sofar, checkpoint.Inferred)
		}))
	}
	bounded.WaitAll(settled, 2*takeWait)
}

// Tend prunes now and then, for the checkpoints that are past their age.
func (k *Keeper) Tend() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if now := k.Hub.Now(); now.Sub(k.pruned) > time.Hour {
		k.pruned = now
		k.prune.Start()
	}
}
