// Package queue holds what waits, in the order of its ids, and lets each item end once. It does no I/O.
package queue

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bezel/bridge/internal/bounded"
)

// Clock is time, which a test can move.
type Clock interface {
	Now() time.Time
	After(d time.Duration, call func()) (stop func() bool)
}

// Errors of Claim.
var (
	ErrEnded = errors.New("it has ended")
	ErrBusy  = errors.New("another answer to it is being carried out")
)

// Queue is the items that wait. The functions that its methods take run under its lock, and must only look at their item.
type Queue[T any] struct {
	clock  Clock
	nextID func() int
	length atomic.Int64

	mu      sync.Mutex
	entries map[int]*entry[T]
}

type entry[T any] struct {
	item    T
	timers  []func() bool
	claimed chan struct{} // closes when the claim on it ends; nil while there is none
}

// New returns an empty queue.
func New[T any](clock Clock, nextID func() int) *Queue[T] {
	return &Queue[T]{clock: clock, nextID: nextID, entries: map[int]*entry[T]{}}
}

// Len returns how many items wait.
func (q *Queue[T]) Len() int { return int(q.length.Load()) }

// Add makes an item for the next id, unless the queue holds so many already.
func (q *Queue[T]) Add(most int, build func(id int) T) (id int, added bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) >= most {
		return 0, false
	}
	id = q.nextID()
	q.entries[id] = &entry[T]{item: build(id)}
	q.length.Add(1)
	return id, true
}

// Get returns an item, if it still waits.
func (q *Queue[T]) Get(id int) (item T, waits bool) {
	q.Amend(id, func(held *T) { item, waits = *held, true })
	return item, waits
}

// Amend changes an item, if it still waits.
func (q *Queue[T]) Amend(id int, change func(*T)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.entries[id]; e != nil {
		change(&e.item)
	}
}

// List returns the items that pass a test, the oldest first.
func (q *Queue[T]) List(test func(*T) bool) []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	passed := map[int]*T{}
	for id, e := range q.entries {
		if test(&e.item) {
			passed[id] = &e.item
		}
	}
	var items []T
	for _, id := range slices.Sorted(maps.Keys(passed)) {
		items = append(items, *passed[id])
	}
	return items
}

// After calls a function later, unless the item has ended by then.
func (q *Queue[T]) After(id int, wait time.Duration, call func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.entries[id]; e != nil {
		e.timers = append(e.timers, q.clock.After(wait, call))
	}
}

// Claim is the sole right to end an item. Its holder may do slow work, and must then call End or Release.
type Claim[T any] struct {
	Item T // as it was when claimed

	queue *Queue[T]
	id    int
}

// Claim claims an item, after waiting up to a limit for another's claim to end.
func (q *Queue[T]) Claim(id int, limit time.Duration) (Claim[T], error) {
	for deadline := time.Now().Add(limit); ; {
		q.mu.Lock()
		e := q.entries[id]
		if e == nil {
			q.mu.Unlock()
			return Claim[T]{}, ErrEnded
		}
		other, claim := e.claimed, Claim[T]{e.item, q, id}
		if other == nil {
			e.claimed = make(chan struct{})
		}
		q.mu.Unlock()
		if other == nil {
			return claim, nil
		}
		if !bounded.Wait(other, time.Until(deadline)) {
			return Claim[T]{}, ErrBusy
		}
	}
}

// Release leaves the item waiting.
func (c Claim[T]) Release() {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	e := c.queue.entries[c.id]
	close(e.claimed)
	e.claimed = nil
}

// End takes the item out of the queue.
func (c Claim[T]) End() {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	e := c.queue.entries[c.id]
	delete(c.queue.entries, c.id)
	c.queue.length.Add(-1)
	for _, stop := range e.timers {
		stop()
	}
	close(e.claimed)
}
