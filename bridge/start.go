package bridge

import (
	"errors"
	"os"
	"sync"
	"time"

	"bezel/bridge/internal/api"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/confine"
	"bezel/bridge/internal/denials"
	"bezel/bridge/internal/front"
	"bezel/bridge/internal/hookcheck"
	"bezel/bridge/internal/ids"
	"bezel/bridge/internal/journal"
	"bezel/bridge/internal/judging"
	"bezel/bridge/internal/keeper"
	"bezel/bridge/internal/machines"
	"bezel/bridge/internal/pusher"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/internal/team"
	"bezel/bridge/internal/trust"
	"bezel/bridge/internal/unasked"
	"bezel/gems"
	"bezel/gems/watch"
	"bezel/internal/undo/checkpoint"
)

const (
	tendEvery   = time.Second
	tendAtRest  = 6 * time.Second  // less than a hook waits for a socket that was deleted
	restoreWait = 2 * time.Second  // for the cards that an earlier run left; what they guard holds meanwhile
	closeWait   = 10 * time.Second // for work that is under way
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

// Start runs a bridge on its socket, unless one is running already.
func Start(store *gems.Store) (*Bridge, error) { return StartWith(store, systemClock{}) }

// StartWith is Start with another clock.
func StartWith(store *gems.Store, clock Clock) (*Bridge, error) {
	listener, err := api.Take(store.Dir)
	if err != nil {
		return nil, err
	}
	j := &judging.Judge{Store: store, Chores: &bounded.Chores{}}
	j.Watcher, err = watch.New(func() { j.Chores.Go(j.Refresh) })
	if err != nil {
		return nil, errors.Join(err, listener.Close(), listener.Release())
	}
	store.Sweep()
	writer, counter := journal.Open(store.Dir), ids.Open(store.Dir, j.Chores)
	b := assemble(j, clock, writer, counter)
	j.Hub.Log.Info("the bridge has started", "pid", os.Getpid(), "sessions", len(j.Sessions.All()))
	j.Watcher.Set(store.Files())
	recovered := j.Keeper.Start(j.Calls)
	restored := j.GitHooks.Restore(j.Sessions, j.Calls, j.Chores)
	j.Refresh()
	bounded.WaitAll(append(restored, recovered), restoreWait)

	listener.Serve(api.API{Front: b.front}.Handler())
	stop := make(chan struct{})
	tended := j.Chores.Go(func() { tend(b.front, listener, stop) })
	b.close = sync.OnceValue(func() error {
		close(stop)
		<-tended
		err := errors.Join(listener.Close(), j.Watcher.Close())
		b.pusher.Close()
		b.front.Machines.Close()
		idle := j.Chores.Close(closeWait)
		if idle {
			counter.Close()
		}
		j.Hub.Log.Info("the bridge has stopped", "idle", idle)
		writer.Close()
		return errors.Join(err, listener.Release())
	})
	return b, nil
}

// assemble makes the parts, and connects them.
func assemble(j *judging.Judge, clock Clock, writer *journal.Journal, counter *ids.Counter) *Bridge {
	j.Hub = &stream.Hub{Now: clock.Now, Log: writer.Log}
	j.Board = board.New(clock, counter.Next, writer, j.Hub)
	others := &machines.Machines{Store: j.Store, Hub: j.Hub, NextID: counter.Next}
	j.Hub.Pending = func() int { return j.Board.Len() + others.Waiting() }
	j.Store.KeepLastGood(func(err error) { j.Hub.Notice("", err.Error()) })
	j.Sessions = sessions.Open(j.Store, j.Hub)
	j.Team = team.Team{Store: j.Store, Sessions: j.Sessions, Board: j.Board, Hub: j.Hub, Chores: j.Chores}
	j.Denials = &denials.List{NextID: counter.Next, Team: j.Team}
	j.Trust = trust.New(j.Store, j.Board, j.Hub, j.Refresh)
	j.GitHooks = hookcheck.New(j.Store, j.Board, j.Hub, j.Refresh)
	j.Keeper = &keeper.Keeper{Store: checkpoint.In(j.Store), Sessions: j.Sessions, Hub: j.Hub, Chores: j.Chores, NextID: counter.Next}
	j.Calls = calls.NewTracker(j.Chores)
	j.Sandbox = &confine.Sandbox{Store: j.Store, Sessions: j.Sessions, Hub: j.Hub}
	j.Hosts = &confine.Hosts{Store: j.Store, Sessions: j.Sessions, Board: j.Board, Changed: j.Refresh}
	j.Unasked = &unasked.Ledger{Board: j.Board}
	j.Calls.Observe(j.GitHooks)
	j.Calls.Observe(j.Sandbox)
	j.Calls.Observe(j.Unasked)
	b := &Bridge{front: front.Front{Judge: j, Machines: others}}
	b.pusher = &pusher.Pusher{Store: j.Store, Hub: j.Hub, Cards: b.front}
	j.Refreshing = func() {
		b.pusher.Reload()
		others.Reload()
	}
	return b
}

// tend looks after what nothing announces: a socket that is deleted, an agent that is killed.
func tend(j front.Front, listener *api.Listener, stop <-chan struct{}) {
	for !bounded.Wait(stop, untilTending(j)) {
		renewed, err := listener.Tend()
		j.Hub.SetFault("socket", err)
		if renewed {
			j.Hub.Log.Warn("the socket was deleted, and is back")
		}
		j.Tend()
		j.Machines.Tend()
	}
}

func untilTending(j front.Front) time.Duration {
	const recently = 5 * time.Second
	if j.Board.Len() > 0 || j.Hub.Quiet() < recently {
		return tendEvery
	}
	return tendAtRest
}
