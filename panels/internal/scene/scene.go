// Package scene works out what is to be on screen from a bridge's state, with no toolkit involved.
package scene

import (
	"sync/atomic"
	"time"

	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/panels/preview"
	"bezel/terminal"
)

// mostDrawn is how many of the first requests get a preview unasked: those that are open, and those that will be next.
const mostDrawn = 6

// Scene is the panels at one moment. It never changes.
type Scene struct {
	State    wire.State
	Requests []Request
	Denials  []Denial
	Losses   []Loss
	IDs      map[int]bool // of all requests, denials and losses, shown or not
	Arrived  bool         // a card is new

	// Again says that the scene may change with no event: a preview is late, or a terminal may leave the front.
	Again bool
}

// Request is a request with its preview, if that has been made.
type Request struct {
	wire.Request
	Preview *preview.Preview
}

// Denial is a denial with its preview.
type Denial struct {
	wire.Denial
	Preview *preview.Preview
}

// Loss is lost work, with the preview of the call that lost it.
type Loss struct {
	wire.Loss
	Preview *preview.Preview
}

// Composer makes one scene after another.
type Composer struct {
	Fetch     func(id int) (wire.Request, error) // with its call
	Preview   func(wire.Request) preview.Preview // it may read the gem's disk
	Columns   int
	Frontmost func() string // the app that the user is looking at

	Wanted  func(id int) bool // a further request is to be opened; it may be left out
	Changed func()            // the last scene is out of date; called from any goroutine

	glances  map[terminal.Ref]*glance
	previews map[previewKey]*drawing
	newest   int
	foreign  atomic.Bool // a preview of another machine's call is being made
}

type previewKey struct {
	id   int
	span shell.Span
}

// drawing is a preview that is being made, or has been.
type drawing struct {
	request wire.Request
	preview preview.Preview
	done    chan struct{} // nil if it has not been begun
	due     time.Time     // after which its card shows without it
}

// previewWait is how long a slow disk may hold the other cards up.
const previewWait = 500 * time.Millisecond

// Compose returns the scene for a state.
func (c *Composer) Compose(state wire.State) Scene {
	s := Scene{State: state, IDs: map[int]bool{}}
	for _, r := range state.Requests {
		s.IDs[r.ID] = true
	}
	var requests []wire.Request
	requests, s.Again = c.outOfSight(state.Requests)
	earlier := c.previews
	c.previews = map[previewKey]*drawing{}
	for i, r := range requests {
		if i >= mostDrawn && (c.Wanted == nil || !c.Wanted(r.ID)) {
			s.Requests = append(s.Requests, Request{Request: r})
			continue
		}
		key := previewKey{r.ID, r.Span}
		d := earlier[key]
		if d == nil || d.done == nil {
			d = c.draw(r)
		}
		if d == nil { // it has just ended
			continue
		}
		c.previews[key], r.Call = d, d.request.Call
		shown, ready := d.await(c.Columns)
		s.Requests, s.Again = append(s.Requests, Request{r, shown}), s.Again || !ready
	}
	for _, denial := range state.Denials {
		s.IDs[denial.ID] = true
		key := previewKey{id: denial.ID}
		c.previews[key] = earlier[key]
		if earlier[key] == nil {
			c.previews[key] = &drawing{preview: preview.Text(denial.Target, c.Columns)}
		}
		s.Denials = append(s.Denials, Denial{denial, &c.previews[key].preview})
	}
	for _, loss := range state.Losses {
		s.IDs[loss.ID] = true
		s.Losses = append(s.Losses, Loss{loss, new(preview.Text(loss.Target, c.Columns))})
	}
	if last := len(requests) - 1; last >= 0 && requests[last].ID > c.newest {
		s.Arrived, c.newest = true, requests[last].ID
	}
	return s
}

func (c *Composer) draw(r wire.Request) *drawing {
	var err error
	if r.Call == nil {
		r, err = c.Fetch(r.ID)
	}
	if err != nil {
		return nil
	}
	// Other machines get one at a time, so that none can swamp this one with calls that are slow to draw.
	free := r.Host == "" || c.foreign.CompareAndSwap(false, true)
	if !free {
		return &drawing{request: r}
	}
	d := &drawing{request: r, done: make(chan struct{}), due: time.Now().Add(previewWait)}
	go func() {
		defer close(d.done)
		if r.Host != "" {
			defer c.foreign.Store(false)
		}
		d.preview = c.Preview(r)
	}()
	return d
}

// await returns the preview or, once that is overdue, the bare target.
func (d *drawing) await(columns int) (shown *preview.Preview, ready bool) {
	select {
	case <-d.done:
	case <-time.After(time.Until(d.due)):
	}
	select {
	case <-d.done:
		return &d.preview, true
	default:
		return new(preview.Text(d.request.Target, columns)), false
	}
}
