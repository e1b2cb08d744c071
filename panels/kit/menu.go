//go:build darwin || gnustep

package kit

import (
	"cmp"
	"slices"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"

	"bezel/approval"
	"bezel/internal/visible"
	"bezel/panels/card"
)

// Item is one row of a menu. The zero item is a separator, and one with nothing to do is dimmed.
type Item struct {
	ID, Title string
	On        bool
	Indent    int
	Do        func()
	Items     []Item
}

// Fill replaces a menu's rows.
func Fill(menu appkit.Menu, items []Item) {
	menu.RemoveAllItems()
	menu.SetAutoenablesItems(false)
	for _, item := range items {
		if item.Title == "" {
			menu.AddItem(appkit.MenuItem_SeparatorItem())
			continue
		}
		row := appkit.NewMenuItemWithAction(visible.Line(item.Title), "", func(sender objc.Object) {
			// The action may fill this menu again, while its row is still at work.
			sender.Retain().Autorelease()
			if item.Do != nil {
				item.Do()
			}
		})
		if item.Items != nil {
			submenu := appkit.NewMenuWithTitle("")
			Fill(submenu, item.Items)
			row.SetSubmenu(submenu)
		}
		row.SetState(state(item.On))
		row.SetIndentationLevel(item.Indent)
		row.SetEnabled(item.Do != nil || item.Items != nil)
		Identify(row, item.ID)
		menu.AddItem(row)
	}
}

// Popup is a button with a menu.
type Popup struct {
	appkit.PopUpButton
	shown *[]Item
}

// Set replaces the rows, and shows the one that is on. In a pull-down, the first is the button's title.
func (p Popup) Set(items []Item) {
	// The menu may be open, so it is left alone unless it differs.
	if !slices.EqualFunc(items, *p.shown, func(a, b Item) bool { return a.Title == b.Title && a.On == b.On }) {
		*p.shown = items
		Fill(p.Menu(), items)
	}
	for i, item := range items {
		if item.On {
			p.SelectItemAtIndex(i)
		}
	}
	p.SynchronizeTitleAndSelectedItem()
}

// Choice adds a button that shows one of several rows.
func (c Canvas) Choice(id, says string, frame foundation.Rect) Popup {
	const pullsDown = false
	return c.popup(id, says, frame, pullsDown)
}

// PullDown adds a button that keeps its title and offers actions.
func (c Canvas) PullDown(id, says string, frame foundation.Rect) Popup {
	const pullsDown = true
	return c.popup(id, says, frame, pullsDown)
}

func (c Canvas) popup(id, says string, frame foundation.Rect, pullsDown bool) Popup {
	popup := Popup{appkit.NewPopUpButtonWithFramePullsDown(frame, pullsDown), new([]Item)}
	c.control(popup, id, says, frame, nil)
	return popup
}

// What ModeItems offers modes for.
const (
	ForGem = true
	ForAll = false
)

// ModeItems returns a row for each mode, with the current one on. For a gem, the first row follows the global mode.
func ModeItems(current approval.Mode, gem bool, choose func(approval.Mode)) (items []Item) {
	modes := approval.Modes()
	if gem {
		modes = append([]approval.Mode{""}, modes...)
	}
	for _, mode := range modes {
		items = append(items, Item{ID: "mode-" + cmp.Or(string(mode), "default"), Title: card.ModeTitle(mode), On: mode == current, Do: func() { choose(mode) }})
	}
	return items
}

// Under names full-auto for what it is under a policy.
func Under(policy approval.Policy, modes []Item) []Item {
	for i, item := range modes {
		if item.Title == card.ModeTitle(approval.FullAuto) && policy.Sandbox {
			modes[i].Title = card.Confined
		}
	}
	return modes
}
