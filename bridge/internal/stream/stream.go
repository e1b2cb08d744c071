// Package stream tells readers what happens in the bridge, and keeps the faults that last.
package stream

import (
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"bezel/bridge/wire"
)

// backlog is how far a reader may fall behind. Nobody waits for one: past this, its channel is closed.
const backlog = 4000

// Audience says who is behind a reader.
type Audience int

const (
	Program Audience = iota
	Viewer           // it shows cards to a person
	Relay            // it shows this machine's own cards to a person on another
)

// Hub is the event stream. Its functions must be set before it is used.
type Hub struct {
	Now     func() time.Time
	Pending func() int
	Log     *slog.Logger

	mu      sync.Mutex
	readers map[chan wire.Event]Audience
	faults  map[string]string // by topic
	latest  time.Time         // of any event
}

// Subscribe returns the events from now on.
func (h *Hub) Subscribe(audience Audience) (events <-chan wire.Event, cancel func()) {
	reader := make(chan wire.Event, backlog)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.readers == nil {
		h.readers = map[chan wire.Event]Audience{}
	}
	h.readers[reader] = audience
	return reader, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.drop(reader)
	}
}

func (h *Hub) drop(reader chan wire.Event) {
	if _, subscribed := h.readers[reader]; subscribed {
		delete(h.readers, reader)
		close(reader)
	}
}

// Viewed reports whether there is somebody to ask.
func (h *Hub) Viewed() bool { return h.Has(Viewer) || h.Has(Relay) }

// Has reports whether there is a reader of one kind.
func (h *Hub) Has(audience Audience) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(h.readers)), audience)
}

// Publish sends an event to every reader.
func (h *Hub) Publish(event wire.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	event.Time, event.Pending, h.latest = h.Now(), h.Pending(), time.Now()
	for reader := range h.readers {
		select {
		case reader <- event:
		default:
			h.drop(reader)
		}
	}
}

// Quiet returns how long nothing has happened.
func (h *Hub) Quiet() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Since(h.latest)
}

// Notice tells the user something, about a shard or about none.
func (h *Hub) Notice(shard, text string) {
	h.Log.Warn(text, "shard", shard)
	h.Publish(wire.Event{Type: wire.Noticed, Shard: shard, Text: text})
}

// Alert is Notice for a protection that has lapsed.
func (h *Hub) Alert(shard, text string) {
	h.Log.Error(text, "shard", shard)
	h.Publish(wire.Event{Type: wire.Noticed, Kind: wire.Alert, Shard: shard, Text: text})
}

// SetFault records the latest outcome of something that can keep failing, and gives notice when it starts to.
func (h *Hub) SetFault(topic string, err error) (began bool) {
	h.mu.Lock()
	_, failing := h.faults[topic]
	if h.faults == nil {
		h.faults = map[string]string{}
	}
	if err == nil {
		delete(h.faults, topic)
	} else {
		h.faults[topic] = err.Error()
	}
	h.mu.Unlock()
	began = err != nil && !failing
	if began {
		h.Alert("", err.Error())
	}
	return began
}

// Faults lists what is failing.
func (h *Hub) Faults() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.faults))
}
