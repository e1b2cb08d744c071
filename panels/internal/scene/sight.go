package scene

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"bezel/bridge/wire"
	"bezel/terminal"
)

const (
	glanceEvery = 900 * time.Millisecond
	firstGlance = 400 * time.Millisecond // how long a new card waits to learn whether it is needed
	staleGlance = 3 * time.Second        // past this an answer hides no card
)

// glance is whether the user is looking at a terminal. Asking may take seconds, so no scene waits for it.
type glance struct {
	began time.Time

	mu       sync.Mutex
	asking   bool
	app      string // that was in front
	inFront  bool
	answered time.Time
}

// outOfSight leaves out the requests that are with a lead, and those whose own prompt the user is looking at.
// Nothing announces a change of tab, so it also reports whether any terminal is worth another look.
func (c *Composer) outOfSight(all []wire.Request) (requests []wire.Request, watching bool) {
	prompts := func(r wire.Request) bool { return r.OwnPrompt && r.Terminal.Known() }
	requests = slices.DeleteFunc(slices.Clone(all), func(r wire.Request) bool { return r.WithLead != "" })
	earlier := c.glances
	c.glances = map[terminal.Ref]*glance{}
	if !slices.ContainsFunc(requests, prompts) {
		return requests, false
	}
	app := c.Frontmost()
	return slices.DeleteFunc(requests, func(r wire.Request) bool {
		if !prompts(r) {
			return false
		}
		g := cmp.Or(c.glances[r.Terminal], earlier[r.Terminal])
		if g == nil {
			g = &glance{began: time.Now()}
			time.AfterFunc(firstGlance, c.Changed)
		}
		c.glances[r.Terminal] = g
		return g.hides(r.Terminal, app, c.Changed)
	}), true
}

// hides answers from what is known, and asks again if that is due.
func (g *glance) hides(ref terminal.Ref, app string, changed func()) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.asking && (g.app != app || time.Since(g.answered) > glanceEvery) {
		g.asking = true
		go g.ask(ref, app, changed)
	}
	if g.answered.IsZero() {
		return time.Since(g.began) < firstGlance
	}
	return g.inFront && g.app == app && time.Since(g.answered) < staleGlance
}

func (g *glance) ask(ref terminal.Ref, app string, changed func()) {
	inFront := ref.InFront(app)
	g.mu.Lock()
	differs := g.answered.IsZero() || g.inFront != inFront || g.app != app
	g.asking, g.app, g.inFront, g.answered = false, app, inFront, time.Now()
	g.mu.Unlock()
	if differs {
		changed()
	}
}
