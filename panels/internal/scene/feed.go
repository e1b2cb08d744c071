package scene

import (
	"context"
	"sync/atomic"
	"time"

	"bezel/bridge/wire"
	"bezel/panels/internal/backend"
)

// Feed turns each change of a bridge into a scene. Changes that come while one is being shown share the next.
type Feed struct {
	Composer
	Backend backend.Backend
	Show    func(next Scene, policyChanged bool) // returns once the scene is on screen
	Notice  func(wire.Event)
	Hear    func(wire.Event) // every event
	Wake    chan struct{}    // with room for one: asks for a new scene
}

// Run feeds scenes until the context ends.
func (f *Feed) Run(ctx context.Context) {
	f.Fetch = f.Backend.Request
	f.Changed = func() {
		select {
		case f.Wake <- struct{}{}:
		default:
		}
	}
	var policyChanged atomic.Bool
	go f.listen(ctx, &policyChanged)
	var again <-chan time.Time
	for {
		select {
		case <-f.Wake:
		case <-again:
		case <-ctx.Done():
			return
		}
		state, err := f.Backend.State()
		next := f.Compose(state)
		again = nil
		if next.Again || err != nil {
			again = time.After(time.Second)
		}
		f.Show(next, policyChanged.Swap(false))
	}
}

// listen starts again whenever the bridge drops it, as it does a reader that falls behind.
func (f *Feed) listen(ctx context.Context, policyChanged *atomic.Bool) {
	for ctx.Err() == nil {
		events, err := f.Backend.View(ctx)
		f.Changed()
		if err != nil {
			time.Sleep(time.Second)
			continue
		}
		for event := range events {
			f.Hear(event)
			switch event.Type {
			case wire.Noticed:
				f.Notice(event)
			case wire.PolicyChanged:
				policyChanged.Store(true)
			}
			if event.Type != wire.Decided && event.Type != wire.Reported {
				f.Changed()
			}
		}
	}
}
