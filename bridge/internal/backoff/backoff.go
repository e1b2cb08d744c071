// Package backoff spaces out the tries of something that keeps failing.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

const first, longest = time.Second, 40 * time.Second

// Delay is the wait before the next try. The zero value has seen no failure.
type Delay struct{ last time.Duration }

// Next returns a longer wait than the last, with some scatter so that many links do not try at once.
func (d *Delay) Next() time.Duration {
	d.last = min(max(2*d.last, first), longest)
	return d.last - rand.N(d.last/4)
}

// Repeat calls a connection's function again whenever it ends, until the context does. A value on now cuts a wait short.
func Repeat(ctx context.Context, now <-chan struct{}, connect func()) {
	const steady = 5 * time.Second
	var delay Delay
	for ctx.Err() == nil {
		began := time.Now()
		connect()
		if time.Since(began) > steady {
			delay = Delay{}
		}
		select {
		case <-time.After(delay.Next()):
		case <-now:
			delay = Delay{}
		case <-ctx.Done():
		}
	}
}
