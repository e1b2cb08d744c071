// Package front is this machine's cards and those of the attached ones as one desk. It sends each act to where its card is.
package front

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"bezel/approval"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/judging"
	"bezel/bridge/internal/machines"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/remote"
)

// Front checks the rights for an answer. Those for anything else are its caller's to check.
type Front struct {
	*judging.Judge
	Machines *machines.Machines
}

// State returns the bridge at this moment, without touching any gem's disk. The calls in it are shared, and never change.
func (f Front) State() wire.State {
	global := f.Store.Policy(gems.Shard{})
	state := wire.State{
		PID: os.Getpid(), Paused: global.Paused, Mode: global.Mode, Faults: slices.Concat(global.Faults, f.Hub.Faults()),
		Requests: []wire.Request{}, Denials: f.Denials.All(), Shards: []wire.Shard{}, Losses: f.Keeper.Losses(),
	}
	pending := map[*sessions.Session]int{}
	for _, card := range f.Board.All() {
		state.Requests = append(state.Requests, card.Request)
		pending[card.Session]++
	}
	for _, s := range f.Sessions.All() {
		if pending[s] > 0 || !s.Gone() {
			shard, own := s.Listing()
			shard.Pending = pending[s]
			state.Shards, state.Faults = append(state.Shards, shard), append(state.Faults, own...)
		}
	}
	f.Machines.AddTo(&state)
	slices.SortFunc(state.Requests, byID)
	slices.Sort(state.Faults)
	state.Faults = append([]string{}, slices.Compact(state.Faults)...)
	return state
}

func byID(a, b wire.Request) int { return a.ID - b.ID }

// Requests is those of State, for less.
func (f Front) Requests() []wire.Request {
	var state wire.State
	for _, card := range f.Board.All() {
		state.Requests = append(state.Requests, card.Request)
	}
	f.Machines.AddTo(&state)
	slices.SortFunc(state.Requests, byID)
	return state.Requests
}

// Request returns one that waits.
func (f Front) Request(id int) (wire.Request, error) {
	if card, waits := f.Board.Get(id); waits {
		return card.Request, nil
	}
	requests := f.Requests()
	if at := slices.IndexFunc(requests, func(r wire.Request) bool { return r.ID == id }); at >= 0 {
		return requests[at], nil
	}
	return wire.Request{}, board.NotWaiting(id)
}

// Answer answers a request. A lead here has no say over one on another machine.
func (f Front) Answer(id int, answer wire.Answer, by actor.Actor) (wire.Result, error) {
	by = by.Via(answer.Via)
	machine, there := f.Machines.Find(id)
	if machine == nil {
		return f.Board.Answer(id, answer, by)
	}
	if err := by.May(board.RightsFor(answer)); err != nil {
		return wire.Result{}, err
	}
	r, err := f.Request(id)
	if err != nil {
		return wire.Result{}, err
	}
	if answer.Revision != 0 && answer.Revision != r.Revision {
		return wire.Result{}, board.Changed(id)
	}
	answer.Revision, answer.Via = r.Revision, wire.ViaSSH
	if by.Channel == actor.Phone {
		answer.Via = wire.ViaPhone
	}
	return machine.Order(remote.Order{Do: remote.Decide, ID: there, Answer: answer})
}

// AllowAll allows the routine ones among exactly these requests. Each machine gets its answers at once, so that a slow one holds up no other.
func (f Front) AllowAll(ids []int, by actor.Actor) (batch wire.Batch) {
	var allowed atomic.Int64
	var sending sync.WaitGroup
	allow := func(r wire.Request) {
		_, err := f.Answer(r.ID, wire.Answer{Decision: approval.Allow, Revision: r.Revision}, by)
		if err == nil {
			allowed.Add(1)
		}
	}
	for _, id := range ids {
		switch r, err := f.Request(id); {
		case err != nil:
		case !r.Routine():
			batch.Left++
		case r.Host == "":
			allow(r)
		default:
			sending.Go(func() { allow(r) })
		}
	}
	sending.Wait()
	batch.Allowed = int(allowed.Load())
	return batch
}

func (f Front) route(id int, action remote.Action, here func(int) error) error {
	machine, there := f.Machines.Find(id)
	if machine == nil {
		return here(id)
	}
	_, err := machine.Order(remote.Order{Do: action, ID: there})
	return err
}

// Retry lets a denied call through once.
func (f Front) Retry(id int) error { return f.route(id, remote.Retry, f.Denials.Retry) }

// Dismiss clears a denial.
func (f Front) Dismiss(id int) error { return f.route(id, remote.Dismiss, f.Denials.Dismiss) }

// DismissLoss clears the panel about work that was lost.
func (f Front) DismissLoss(id int) error { return f.route(id, remote.DismissLoss, f.Keeper.Dismiss) }

// SetMode sets or removes a shard's override.
func (f Front) SetMode(shard string, mode approval.Mode) error {
	machine, there := f.Machines.FindShard(shard)
	if machine == nil {
		return f.Judge.SetMode(shard, mode)
	}
	_, err := machine.Order(remote.Order{Do: remote.SetMode, Shard: there, Mode: mode})
	return err
}

// Withdraw takes back something that was allowed for a shard's run.
func (f Front) Withdraw(shard, grant string) error {
	machine, there := f.Machines.FindShard(shard)
	if machine == nil {
		return f.Judge.Withdraw(shard, grant)
	}
	_, err := machine.Order(remote.Order{Do: remote.Withdraw, Shard: there, Grant: grant})
	return err
}
