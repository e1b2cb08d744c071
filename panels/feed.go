//go:build darwin || gnustep

package panels

import (
	"context"
	"slices"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/bridge/wire"
	"bezel/panels/card"
	"bezel/panels/highlight"
	"bezel/panels/internal/scene"
	"bezel/panels/kit"
	"bezel/panels/preview"
)

// feed takes scenes, which are made off the main thread, onto it.
func (d *Desk) feed(changed func(wire.State, bool)) {
	feed := scene.Feed{
		Backend: d.bridge,
		Composer: scene.Composer{
			Columns: d.columns, Frontmost: frontmostApp,
			Wanted: func(id int) bool {
				wanted := d.wanted.Load()
				return wanted != nil && slices.Contains(*wanted, id)
			},
			Preview: func(r wire.Request) preview.Preview { return preview.Build(r, d.columns, highlight.Colour) },
		},
		Wake: d.refresh,
		Hear: func(event wire.Event) {
			if slices.Contains([]string{wire.Decided, wire.StateChanged, wire.Checkpointed}, event.Type) {
				kit.OnMain(func() { d.hear(event) })
			}
		},
		Notice: func(event wire.Event) { kit.OnMain(func() { d.notice(event) }) },
		Show: func(next scene.Scene, policyChanged bool) {
			settings, _ := d.store.Settings() // the menu shows a broken file
			drawn := make(chan struct{})
			kit.OnMain(func() {
				defer close(drawn)
				if next.Arrived && settings.Sound {
					kit.Chime()
				}
				d.settings = settings
				d.show(next)
				changed(next.State, policyChanged)
			})
			<-drawn
		},
	}
	feed.Run(context.Background())
}

// notice shows a line from the bridge. A notice goes by itself, so one that must not be missed is also left as a notification.
func (d *Desk) notice(event wire.Event) {
	d.Say(card.Sentence(event.Text))
	if event.Kind == wire.Alert {
		kit.Notify(card.Plain(card.Sentence(event.Text)))
	}
}

func frontmostApp() string {
	bundle := make(chan string, 1)
	kit.OnMain(func() {
		defer close(bundle)
		if app := appkit.Workspace_SharedWorkspace().FrontmostApplication(); !app.IsNil() {
			bundle <- app.BundleIdentifier()
		}
	})
	return <-bundle
}
