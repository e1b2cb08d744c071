//go:build darwin || gnustep

// Package menubar is the status item and its menu.
package menubar

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
	"bezel/terminal"
)

const maxGems = 8

// Actions is what the menu can ask of the app.
type Actions struct {
	Change       func(write func() error) // alters stored policy
	OpenSettings func()
	OpenGem      func(root string)
	Quit         func()
	Say          func(note string) // from any thread; it may be left out
	UndoLast     func(root string) // it may be left out, as may those below
	OpenHistory  func()
	OpenMachines func()
	ShowRecap    func()
	ShowTerminal func(terminal.Ref)
}

// Bar is the status item.
type Bar struct {
	Actions
	store *gems.Store
	item  appkit.StatusItem
	state wire.State
}

// Open puts the item in the menu bar. Its menu is built from the files each time that it opens.
func Open(store *gems.Store, actions Actions) *Bar {
	b := &Bar{Actions: actions, store: store, item: appkit.StatusBar_SystemStatusBar().StatusItemWithLength(appkit.VariableStatusItemLength)}
	b.item.Retain()
	b.item.Button().SetImagePosition(appkit.ImageLeft)
	kit.Identify(b.item.Button(), "status")
	menu, delegate := appkit.NewMenuWithTitle(""), &appkit.MenuDelegate{}
	filling := false // changing a menu can itself ask for an update
	delegate.SetMenuNeedsUpdate(func(appkit.Menu) {
		if !filling {
			filling = true
			kit.Fill(menu, b.items())
			filling = false
		}
	})
	menu.SetDelegate(delegate)
	b.item.SetMenu(menu)
	b.Show(wire.State{})
	return b
}

// Show sets the count and the icon.
func (b *Bar) Show(state wire.State) {
	b.state = state
	waiting := len(slices.DeleteFunc(slices.Clone(state.Requests), func(r wire.Request) bool { return r.WithLead != "" }))
	symbol, says, count := "diamond.fill", fmt.Sprintf("Bezel: %d waiting", waiting), ""
	if state.Paused {
		symbol, says, count = "pause.circle.fill", says+", paused", "Paused "
	} else if len(state.Faults) > 0 {
		symbol, says = "exclamationmark.triangle", says+", with a fault"
	}
	if waiting > 0 {
		count += strconv.Itoa(waiting)
	}
	icon := appkit.Image_ImageWithSystemSymbolNameAccessibilityDescription(symbol, says)
	icon.SetTemplate(true)
	b.item.Button().SetImage(icon)
	b.item.Button().SetTitle(strings.TrimSpace(count))
	kit.Describe(b.item.Button(), says)
}

func (b *Bar) items() []kit.Item {
	global := b.store.Policy(gems.Shard{})
	pause := kit.Item{ID: "pause", Title: "Pause Auto-Approvals", Do: func() { b.Change(b.store.Pause) }}
	if global.Paused {
		pause = kit.Item{ID: "resume", Title: "Resume Auto-Approvals", Do: func() { b.Change(b.store.Resume) }}
	}
	items := []kit.Item{pause, {}}
	for _, fault := range b.state.Faults {
		items = append(items, kit.Item{ID: "fault", Title: "⚠ " + visible.Short(card.Plain(fault), 90), Do: b.OpenSettings}, kit.Item{})
	}
	records, _ := b.store.Records() // a broken file is among the faults
	records = slices.DeleteFunc(records, func(r gems.Record) bool { return !disk.IsDir(disk.OS{}, r.Root) })
	records = b.withShards(records[:min(len(records), maxGems)])
	for _, record := range records {
		name := filepath.Base(record.Root)
		if slices.ContainsFunc(records, func(r gems.Record) bool { return r.Root != record.Root && filepath.Base(r.Root) == name }) {
			name = filepath.Join(filepath.Base(filepath.Dir(record.Root)), name)
		}
		items = append(items, kit.Item{ID: "gem-" + name, Title: "◆ " + visible.Short(name, 40), Items: b.gemItems(record.Root)})
		items = append(items, b.shardItems(func(s wire.Shard) bool { return s.Gem == record.Root && s.Host == "" })...)
	}
	if len(records) == 0 {
		items = append(items, kit.Item{Title: "Projects appear here once an agent works in one"})
	}
	items = append(items, b.remoteItems()...)
	return append(items, kit.Item{},
		kit.Item{ID: "global", Title: "Global Mode", Items: kit.Under(global.Policy, kit.ModeItems(global.Mode, kit.ForAll, func(mode approval.Mode) {
			b.Change(func() error { return b.store.Set("mode", mode) })
		}))},
		kit.Item{ID: "recap", Title: "While You Were Away", Do: b.ShowRecap},
		kit.Item{ID: "history", Title: "History…", Do: b.OpenHistory},
		kit.Item{ID: "settings", Title: "Settings…", Do: b.OpenSettings},
		kit.Item{ID: "quit", Title: "Quit Bezel", Do: b.Quit})
}

func (b *Bar) gemItems(root string) []kit.Item {
	undo := kit.Item{ID: "undo-last", Title: "Undo Last Change…"}
	if b.UndoLast != nil {
		undo.Do = func() { b.UndoLast(root) }
	}
	policy := b.store.RootPolicy(root)
	return []kit.Item{
		{ID: "auto-approval", Title: "Auto-Approval", Items: kit.Under(policy.Policy, kit.ModeItems(policy.ProjectMode(), kit.ForGem, func(mode approval.Mode) {
			b.Change(func() error {
				note, err := b.store.WriteGemMode(root, mode)
				if note != "" && b.Say != nil {
					b.Say(note)
				}
				return err
			})
		}))},
		undo,
		{ID: "gem-settings", Title: "Settings…", Do: func() { b.OpenGem(root) }},
	}
}
