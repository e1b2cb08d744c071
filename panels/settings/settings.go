//go:build darwin || gnustep

// Package settings is the ordinary windows: Settings, each gem's settings, undo, and the first launch.
package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/agents/setup"
	"bezel/approval/disk"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/kit"
)

const (
	windowWidth, windowHeight = 900, 630
	// The room that every tab has, whatever its frame takes.
	left, pageWidth, pageHeight = 16, 830, 520
)

// Windows opens the windows, and keeps them true to the files. It lives on the main thread.
type Windows struct {
	Store      *gems.Store
	Setup      setup.Setup
	Applied    func() // policy on disk has changed
	ShowSample func()
	Shards     func() []wire.Shard // it may be left out, with Withdraw
	Withdraw   func(shard, grant string) error
	Remotes    func() []wire.Remote // it may be left out

	welcome *window
	main    *window
	gems    map[string]*window
	text    *textWindow
	undo    *undoWindow
	unsaved *unsavedWindow
	showTab func(int)
}

// window is one that redraws itself from the files, and says at its foot what went wrong.
type window struct {
	kit.Window
	owner   *Windows
	refresh func()
	problem kit.Label
	open    bool
	boxes   []func() error // each saves what was typed into a box, if Enter has not
	edits   edits          // that wait for Apply
}

func (w *Windows) newWindow(id, title string, width, height float64) (*window, kit.Canvas) {
	frame, canvas := kit.NewWindow(id, title, width, height)
	made := &window{Window: frame, owner: w}
	made.problem, _ = canvas.Paragraph("problem", "", kit.Caution, kit.At(20, height-36, width-40, 32))
	// Not all that a window shows announces its changes: the login item is one.
	made.Follow(func() { made.refresh() }, func() {
		made.open = false
		made.settle(func() {})
	})
	return made, canvas
}

func (w *window) show() {
	w.open = true
	w.problem.Set("")
	w.refresh()
	w.Show()
}

// change writes something, and shows the result or the reason why not.
func (w *window) change(write func() error) {
	err := write()
	w.problem.Set("")
	w.refresh()
	w.report(err)
	w.owner.Applied()
}

// slowly is change for what takes the network, and says what came of it. The buttons are dead meanwhile.
func (w *window) slowly(status kit.Label, doing string, buttons []appkit.Button, work func() (outcome string, err error)) {
	enable := func(enabled bool) {
		for _, button := range buttons {
			button.SetEnabled(enabled)
		}
	}
	status.Set(doing)
	enable(false)
	go func() {
		outcome, err := work()
		kit.OnMain(func() {
			enable(true)
			w.change(func() error { return nil })
			if err != nil {
				outcome = "✗ " + strings.TrimSuffix(err.Error(), ".") + "."
			}
			status.Set(outcome)
		})
	}()
}

func (w *window) report(err error) {
	if err != nil {
		w.problem.SetProse(card.Sentence(err.Error()))
	}
}

func (w *window) reportFaults(policy gems.Policy) {
	if policy.Fault != "" {
		w.problem.Set(card.Sentence(policy.Fault))
	}
}

// Refresh redraws the open windows.
func (w *Windows) Refresh() {
	if w.main != nil && w.main.open {
		w.main.refresh()
	}
	for _, gem := range w.gems {
		if gem.open {
			gem.refresh()
		}
	}
}

// Reopen shows a window, for a user who opens the app again: a notch may hide its icon.
func (w *Windows) Reopen() {
	if w.welcome != nil && w.welcome.open {
		w.welcome.show()
	} else {
		w.Open()
	}
}

var tabs = []string{"General", "Cards", "Agents", "Rules", "Sources", "Sandbox", "Trust", "Phone", "Machines", "History"}

// OpenHistory shows that tab of Settings.
func (w *Windows) OpenHistory() { w.openAt("History") }

// OpenMachines shows that tab of Settings.
func (w *Windows) OpenMachines() { w.openAt("Machines") }

func (w *Windows) openAt(tab string) {
	w.Open()
	w.showTab(slices.Index(tabs, tab))
}

// Open shows Settings.
func (w *Windows) Open() {
	if w.main == nil {
		main, canvas := w.newWindow("settings", "Bezel Settings", windowWidth, windowHeight)
		var refreshes []func()
		current := 0
		main.refresh = func() {
			refreshes[current]()
			main.reportFaults(w.Store.Policy(gems.Shard{}))
		}
		var pages []kit.Canvas
		pages, w.showTab = canvas.SelectableTabs(kit.At(14, 12, windowWidth-28, windowHeight-52), func(tab int) {
			current = tab
			main.show()
			main.saveBoxes(func() {})
		}, tabs...)
		for i, build := range []func(kit.Canvas) func(){
			main.general, main.cards, main.agents, main.rules, main.sources, main.sandbox, main.trust, main.phone, main.machines, main.history,
		} {
			refreshes = append(refreshes, build(pages[i]))
		}
		w.main = main
	}
	w.main.show()
}

func (w *Windows) tilde(path string) string {
	if relative, ok := disk.Below(w.Store.Home, path); ok {
		return filepath.Join("~", relative)
	}
	return path
}

// gemItems offers the known gems. If none is chosen yet, it chooses the most recent.
func (w *Windows) gemItems(chosen *string, changed func()) []kit.Item {
	records, _ := w.Store.Records() // a broken file is among the faults
	if *chosen == "" && len(records) > 0 {
		*chosen = records[0].Root
	}
	var items []kit.Item
	for _, record := range records {
		items = append(items, kit.Item{ID: "gem-" + filepath.Base(record.Root), Title: w.tilde(record.Root), On: record.Root == *chosen, Do: func() {
			*chosen = record.Root
			changed()
		}})
	}
	if len(items) == 0 {
		return []kit.Item{{Title: "no gem yet", On: true}}
	}
	return items
}
