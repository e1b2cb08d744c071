//go:build darwin || gnustep

package panels

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/panels/card"
	"bezel/panels/highlight"
	"bezel/panels/kit"
	"bezel/panels/preview"
	"bezel/terminal"
)

// maxSheets is more than the tallest screen holds. The rest are only counted.
const maxSheets = 10

// scene is what is to be on screen. It is made off the main thread, and never changes.
type scene struct {
	requests []shownRequest
	denials  []shownDenial
	more     int
	ids      map[int]bool
	chime    bool
}

type shownRequest struct {
	wire.Request
	preview *preview.Preview
}

type shownDenial struct {
	wire.Denial
	preview *preview.Preview
}

type previewKey struct {
	id   int
	span shell.Span
}

// feed turns each change of the bridge into a scene. Changes that come while one is being made share the next.
func (d *Desk) feed(changed func(wire.State, bool)) {
	wake := make(chan struct{}, 1)
	var policyChanged atomic.Bool
	go d.listen(wake, &policyChanged)
	previews, seen := map[previewKey]*preview.Preview{}, 0
	var again <-chan time.Time
	for {
		select {
		case <-wake:
		case <-again:
		}
		state := d.bridge.State()
		requests, watching := notInSight(state.Requests)
		// Nothing announces a change of tab, so while a card could be hidden its terminal is looked at again.
		if again = nil; watching {
			again = time.After(time.Second)
		}
		var next scene
		next, previews = d.compose(requests, state.Denials, previews)
		for _, r := range state.Requests {
			next.ids[r.ID] = true
		}
		if last := len(requests) - 1; last >= 0 && requests[last].ID > seen {
			settings, _ := d.store.Settings() // the menu shows a broken file
			next.chime, seen = settings.Sound, requests[last].ID
		}
		drawn := make(chan struct{})
		kit.OnMain(func() {
			defer close(drawn)
			d.show(next)
			changed(state, policyChanged.Swap(false))
		})
		<-drawn
	}
}

func (d *Desk) listen(wake chan<- struct{}, policyChanged *atomic.Bool) {
	nudge := func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	for { // a reader that falls behind is dropped, and starts again
		events, _ := d.bridge.Subscribe(true)
		nudge()
		for event := range events {
			switch event.Type {
			case wire.Noticed:
				kit.OnMain(func() { d.Say(card.Sentence(event.Text)) })
			case wire.PolicyChanged:
				policyChanged.Store(true)
			}
			if event.Type != wire.Decided && event.Type != wire.Reported {
				nudge()
			}
		}
	}
}

// notInSight leaves out the requests that are with a lead, and those whose own prompt the user is looking at.
func notInSight(all []wire.Request) (requests []wire.Request, watching bool) {
	prompts := func(r wire.Request) bool { return r.OwnPrompt && r.Terminal.Known() }
	requests = slices.DeleteFunc(slices.Clone(all), func(r wire.Request) bool { return r.WithLead != "" })
	if !slices.ContainsFunc(requests, prompts) {
		return requests, false
	}
	frontmost := make(chan string, 1)
	kit.OnMain(func() {
		defer close(frontmost)
		if app := appkit.Workspace_SharedWorkspace().FrontmostApplication(); !app.IsNil() {
			frontmost <- app.BundleIdentifier()
		}
	})
	bundle, inFront := <-frontmost, map[terminal.Ref]bool{}
	return slices.DeleteFunc(requests, func(r wire.Request) bool {
		if _, asked := inFront[r.Terminal]; !asked && prompts(r) {
			inFront[r.Terminal] = r.Terminal.InFront(bundle)
		}
		return prompts(r) && inFront[r.Terminal]
	}), true
}

func (d *Desk) compose(requests []wire.Request, denials []wire.Denial, old map[previewKey]*preview.Preview) (scene, map[previewKey]*preview.Preview) {
	next, previews := scene{ids: map[int]bool{}}, map[previewKey]*preview.Preview{}
	cached := func(key previewKey, build func() preview.Preview) *preview.Preview {
		if previews[key] = old[key]; previews[key] == nil {
			previews[key] = new(build())
		}
		return previews[key]
	}
	for _, r := range requests[:min(len(requests), maxSheets)] {
		built := cached(previewKey{r.ID, r.Span}, func() preview.Preview { return preview.Build(r, d.columns, highlight.Colour) })
		next.requests = append(next.requests, shownRequest{r, built})
	}
	for _, denial := range denials {
		if next.ids[denial.ID] = true; len(previews) < maxSheets {
			built := cached(previewKey{id: denial.ID}, func() preview.Preview { return preview.Text(denial.Target, d.columns) })
			next.denials = append(next.denials, shownDenial{denial, built})
		}
	}
	next.more = len(requests) + len(denials) - len(previews)
	return next, previews
}
