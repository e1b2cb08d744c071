package machines

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"bezel/bridge/internal/backoff"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/internal/remote"
)

const (
	// A machine that floods its link gets no more of this one's time than these leave it.
	afterFrame    = time.Millisecond
	afterSnapshot = 25 * time.Millisecond
	perByte       = 50 * time.Nanosecond
)

// Machine is one of them.
type Machine struct {
	all   *Machines
	host  string
	stop  context.CancelFunc
	steer chan struct{} // the pause or the viewers may have changed
	retry chan struct{}

	mirror  mirror // these two belong to run's goroutine
	notices allowance

	mu      sync.Mutex
	link    *connection // nil unless it is attached
	seen    wire.State
	there   map[int]int // its ids, by those here
	problem string
}

func newMachine(all *Machines, host string, stop context.CancelFunc) *Machine {
	return &Machine{
		all: all, host: host, stop: stop, steer: make(chan struct{}, 1), retry: make(chan struct{}, 1),
		mirror: mirror{host: host, nextID: all.NextID},
	}
}

func (m *Machine) run(ctx context.Context) {
	backoff.Repeat(ctx, m.retry, func() {
		err := m.attach(ctx)
		m.mirror.forgetRequests()
		m.show(nil, wire.State{}, nil, err.Error())
	})
}

// attach returns why the link has ended.
func (m *Machine) attach(ctx context.Context) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	link, err := remote.Dial(ctx, m.all.Store.Dir, m.host)
	if err != nil {
		return err
	}
	defer link.Close()
	c := &connection{Link: link, ended: ctx.Done(), hangUp: hangUp, replies: map[int]chan remote.Reply{}}
	go m.steerBy(c)
	for err == nil {
		err = m.take(c)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (m *Machine) take(c *connection) error {
	frame, size, err := c.Next()
	switch {
	case err != nil:
	case frame.Request != nil:
		err = m.mirror.hold(*frame.Request, size)
	case frame.Snapshot != nil:
		seen, there := m.mirror.apply(*frame.Snapshot, m.all.Hub.Now())
		m.show(c, seen, there, "")
		time.Sleep(afterSnapshot)
	case frame.Event != nil:
		m.pass(*frame.Event)
	case frame.Reply != nil:
		c.deliver(*frame.Reply)
	}
	time.Sleep(afterFrame + time.Duration(size)*perByte)
	return err
}

// steerBy tells the far end of the pause and of viewers whenever they change, and hangs up on one that stops replying.
func (m *Machine) steerBy(c *connection) {
	machine, _ := os.Hostname() // the folder then has to do
	viewer := machine + ":" + m.all.Store.Dir
	var told [2]remote.Action
	beat := time.NewTicker(remote.Beat)
	defer beat.Stop()
	for {
		wanted := [2]remote.Action{remote.Resume, remote.Unview}
		if m.all.Store.Paused() {
			wanted[0] = remote.Pause
		}
		if m.all.Hub.Has(stream.Viewer) { // a relay takes none of that machine's cards further
			wanted[1] = remote.View
		}
		for i, action := range wanted {
			if told[i] == action {
				continue
			}
			if _, err := c.order(remote.Order{Do: action, Viewer: viewer}); err == nil {
				told[i] = action
			}
		}
		select {
		case <-m.steer:
		case <-beat.C:
			if _, err := c.order(remote.Order{Do: remote.Ping}); err != nil {
				c.hangUp(err)
			}
		case <-c.ended:
			return
		}
	}
}

func (m *Machine) renew() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.link != nil {
		m.link.hangUp(errors.New("this machine has been asleep"))
	}
	nudge(m.retry)
}

// Order has the machine do something.
func (m *Machine) Order(order remote.Order) (wire.Result, error) {
	m.mu.Lock()
	link := m.link
	m.mu.Unlock()
	if link == nil {
		return wire.Result{}, fmt.Errorf("%s is not attached, so nothing was done", m.host)
	}
	result, err := link.order(order)
	if err != nil {
		return result, fmt.Errorf("%s: %w", m.host, err)
	}
	if order.ID != 0 {
		m.awaitEnd(order.ID)
	}
	return result, nil
}

// awaitEnd gives the snapshot a moment, so that whoever has answered does not find the card still there.
func (m *Machine) awaitEnd(id int) {
	for range 100 {
		m.mu.Lock()
		listed := slices.Contains(slices.Collect(maps.Values(m.there)), id)
		m.mu.Unlock()
		if !listed {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
