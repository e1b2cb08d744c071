package bridge

import "bezel/bridge/wire"

// subscriber is one reader of events.
type subscriber struct {
	events chan wire.Event
	viewer bool // it shows cards to a person
}

// Subscribe returns the events from now on. Nobody waits for a reader: one that falls too far behind has its channel closed.
// While a viewer is subscribed there is somebody to ask about trust and git hooks.
func (b *Bridge) Subscribe(viewer bool) (events <-chan wire.Event, cancel func()) {
	sub := &subscriber{make(chan wire.Event, 4*maxHeld), viewer}
	b.mu.Lock()
	b.subscribers[sub] = true
	b.mu.Unlock()
	if viewer {
		b.Refresh()
	}
	return sub.events, func() {
		b.mu.Lock()
		b.unsubscribe(sub)
		b.mu.Unlock()
		if viewer {
			b.Refresh()
		}
	}
}

func (b *Bridge) unsubscribe(sub *subscriber) {
	if b.subscribers[sub] {
		delete(b.subscribers, sub)
		close(sub.events)
	}
}

// publish sends an event to every reader. The caller holds the lock.
func (b *Bridge) publish(event wire.Event) {
	event.Time, event.Pending = b.clock.Now(), len(b.held)
	for sub := range b.subscribers {
		select {
		case sub.events <- event:
		default:
			b.unsubscribe(sub)
		}
	}
}

func (b *Bridge) somebodyToAsk() bool {
	for sub := range b.subscribers {
		if sub.viewer {
			return true
		}
	}
	return false
}

// alert tells the user something in the shard's terminal, and in the event stream. The caller holds the lock.
func (b *Bridge) alert(s *shard, text string) {
	s.tell("◆ Bezel: " + text)
	b.publish(wire.Event{Type: wire.Noticed, Shard: s.id, Text: text})
}
