// Package farend is "bezel remote attach": it shows this machine's bridge to another machine's, and carries out what the user answers there.
package farend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/folder"
	"bezel/internal/remote"
)

const (
	gather    = 50 * time.Millisecond // changes within it share a snapshot
	startWait = 20 * time.Second
)

type end struct {
	store  *gems.Store
	bridge client.Client

	writing sync.Mutex
	out     io.Writer

	viewing sync.Mutex
	unview  context.CancelFunc
}

// Serve runs until the other machine or the bridge goes. The greeting needs its version and its count of agents.
func Serve(ctx context.Context, store *gems.Store, hello remote.Hello, in io.Reader, out io.Writer) (err error) {
	e := &end{store: store, bridge: client.Client{Dir: store.Dir}, out: out, unview: func() {}}
	hello.Started, err = e.ensureBridge()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	events, err := e.bridge.Listen(ctx)
	if err != nil {
		return err
	}
	hello.Protocol, hello.Bridge = remote.Protocol, remote.Identity(store.Dir)
	fmt.Fprintln(out) // a start-up file may have left a line open
	e.send(remote.Frame{Hello: &hello})
	go e.obey(ctx, in, stop)
	failed := make(chan error, 1)
	go func() { failed <- e.follow(ctx, events) }() // it may be stuck in a write to a link that is dead
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// ensureBridge also refuses a process that descends from an agent.
func (e *end) ensureBridge() (started bool, err error) {
	if _, err := e.bridge.State(); !errors.Is(err, client.ErrDown) {
		return false, e.bridge.RequirePerson()
	}
	self, err := os.Executable()
	if err != nil {
		return false, err
	}
	serve := exec.Command(self, "serve")
	serve.Dir, serve.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if err := serve.Start(); err != nil {
		return false, err
	}
	go func() { _ = serve.Wait() }() // if it fails, no bridge answers
	for deadline := time.Now().Add(startWait); time.Now().Before(deadline); time.Sleep(gather) {
		if _, err := e.bridge.State(); err == nil {
			return true, e.bridge.RequirePerson()
		}
	}
	return false, fmt.Errorf("its bridge does not start; run bezel serve there, or read %s", folder.Log(e.store.Dir))
}

func (e *end) send(frame remote.Frame) (size int) {
	encoded, _ := json.Marshal(frame) // it holds only what has come as JSON
	e.writing.Lock()
	defer e.writing.Unlock()
	_, _ = e.out.Write(append(encoded, '\n')) // a link that has gone also ends the orders
	return len(encoded)
}

func (e *end) follow(ctx context.Context, events <-chan wire.Event) error {
	shown := &shown{end: e}
	var news []wire.Event // they follow the snapshot that they speak of
	for due := time.After(0); ; {
		select {
		case event, open := <-events:
			if !open {
				return errors.New("its bridge has stopped")
			}
			if event.Type == wire.Noticed || event.Type == wire.StateChanged {
				news = append(news, event)
			}
			if due == nil && event.Type != wire.Decided && event.Type != wire.Checkpointed {
				due = time.After(gather)
			}
		case <-due:
			if err := shown.update(news); err != nil {
				return err
			}
			due, news = nil, nil
		case <-ctx.Done():
			return nil
		}
	}
}

// obey stops once the other machine has been silent for long, since it must not count as a viewer while it sleeps.
func (e *end) obey(ctx context.Context, in io.Reader, stop func()) {
	defer stop()
	const silence = 3 * remote.Beat
	silent := time.AfterFunc(silence, stop)
	defer silent.Stop()
	for orders := json.NewDecoder(in); ; {
		var order remote.Order
		if err := orders.Decode(&order); err != nil {
			return
		}
		silent.Reset(silence)
		go func() {
			note, err := e.carryOut(ctx, order)
			reply := remote.Reply{Number: order.Number, Note: note}
			if err != nil {
				reply.Error = err.Error()
			}
			e.send(remote.Frame{Reply: &reply})
		}()
	}
}

func (e *end) carryOut(ctx context.Context, order remote.Order) (note string, err error) {
	switch order.Do {
	case remote.Ping:
		return "", e.bridge.RequirePerson()
	case remote.Pause:
		return "", errors.Join(e.store.PauseFor(order.Viewer), e.bridge.Refresh())
	case remote.Resume:
		return "", errors.Join(e.store.ResumeFor(order.Viewer), e.bridge.Refresh())
	case remote.View, remote.Unview:
		return "", e.view(ctx, order.Do)
	case remote.Decide:
		result, err := e.bridge.Decide(order.ID, order.Answer)
		return result.Note, err
	case remote.Retry:
		return "", e.bridge.Retry(order.ID)
	case remote.Dismiss:
		return "", e.bridge.Dismiss(order.ID)
	case remote.DismissLoss:
		return "", e.bridge.DismissLoss(order.ID)
	case remote.SetMode:
		return "", e.bridge.SetShardMode(order.Shard, wire.ShardMode{Mode: order.Mode})
	case remote.Withdraw:
		return "", e.bridge.Withdraw(order.Shard, order.Grant)
	}
	return "", fmt.Errorf("its bezel is too old for %q; update it", order.Do)
}

func (e *end) view(ctx context.Context, action remote.Action) error {
	e.viewing.Lock()
	defer e.viewing.Unlock()
	e.unview()
	if action == remote.Unview {
		return nil
	}
	ctx, e.unview = context.WithCancel(ctx)
	events, err := e.bridge.Relay(ctx)
	if err == nil {
		go func() {
			for range events { // the other subscription has them too
			}
		}()
	}
	return err
}
