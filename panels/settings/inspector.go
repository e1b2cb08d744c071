//go:build darwin || gnustep

package settings

import (
	"errors"
	"path/filepath"
	"slices"

	"bezel/approval/rules"
	"bezel/internal/visible"
	"bezel/panels/kit"
)

// inspector edits the selected rule where it stands in the list.
type inspector struct {
	*editor
	rule          *rules.Rule // as it was shown
	action, gem   kit.Popup
	tool, pattern kit.Field
	exact         kit.Checkbox
}

func (e *editor) newInspector(page kit.Canvas, y float64) *inspector {
	i := &inspector{editor: e}
	page.Label("", "Selected:", kit.Body, kit.At(left, y+7, 80, 18)).AlignRight()
	i.action = page.Choice("edit-action", "The selected rule's action", kit.Row(left+86, y+4, 88))
	i.tool = page.Field("edit-tool", "", "The selected rule's tool", kit.At(left+182, y+5, 100, 22), func(string) { i.report(i.commit()) })
	i.pattern = page.Field("edit-pattern", "", "The selected rule's pattern", kit.At(left+290, y+5, 280, 22), func(string) { i.report(i.commit()) })
	i.exact = page.Checkbox("edit-exact", "Exact", kit.At(left+580, y+6, 66, 20), func(on bool) { i.alter(func(r *rules.Rule) { r.Exact = on }) })
	i.gem = page.Choice("edit-gem", "Where the selected rule holds", kit.Row(left+654, y+4, pageWidth-654))
	return i
}

// typedInto returns the rule with what the boxes hold. A box shows hidden characters as escapes, so one that is untouched changes nothing.
func (i *inspector) typedInto(rule rules.Rule) rules.Rule {
	if text := i.tool.StringValue(); text != visible.Line(rule.Tool) {
		rule.Tool = text
	}
	if text := i.pattern.StringValue(); text != visible.Line(rule.Match) {
		rule.Match = text
	}
	return rule
}

// commit takes in what has been typed.
func (i *inspector) commit() error { return i.try(func(*rules.Rule) {}) }

func (i *inspector) alter(change func(*rules.Rule)) { i.report(i.try(change)) }

func (i *inspector) try(change func(*rules.Rule)) error {
	if i.rule == nil {
		return nil
	}
	at, rule := rules.Index(i.draft.Rules, *i.rule), i.typedInto(*i.rule)
	change(&rule)
	if at < 0 || rule == *i.rule {
		return nil
	}
	if err := validate(&rule); err != nil {
		return err
	}
	selection := i.current()
	i.rule = nil
	i.edit(slices.Replace(slices.Clone(i.draft.Rules), at, at+1, rule), selection)
	return nil
}

func validate(rule *rules.Rule) error {
	if rule.Match == "" {
		return errors.New("type a pattern: an empty one matches nothing")
	}
	return rule.Validate()
}

// show follows the selection, once what was typed for the last has been taken in.
func (i *inspector) show() {
	if at := i.current(); at >= 0 && i.rule != nil && i.draft.Rules[at].Meaning() == i.rule.Meaning() {
		return
	}
	i.report(i.commit())
	rule := rules.Rule{Action: rules.Allow}
	i.rule = nil
	if at := i.current(); at >= 0 {
		rule = i.draft.Rules[at]
		i.rule = &rule
	}
	i.tool.Set(rule.Tool)
	i.pattern.Set(rule.Match)
	i.exact.Set(rule.Exact)
	i.action.Set(actionItems(rule.Action, func(action rules.Action) { i.alter(func(r *rules.Rule) { r.Action = action }) }))
	i.gem.Set(i.gemChoices(rule.Gem))
	for _, control := range []interface{ SetEnabled(bool) }{i.action, i.tool, i.pattern, i.exact, i.gem} {
		control.SetEnabled(i.rule != nil)
	}
}

func actionItems(current rules.Action, choose func(rules.Action)) (items []kit.Item) {
	for _, action := range []rules.Action{rules.Allow, rules.Ask, rules.Deny} {
		items = append(items, kit.Item{ID: "action-" + string(action), Title: string(action), On: action == current, Do: func() { choose(action) }})
	}
	return items
}

func (i *inspector) gemChoices(current string) (items []kit.Item) {
	records, _ := i.owner.Store.Records() // a broken file is among the faults
	roots := []string{""}
	for _, record := range records {
		roots = append(roots, record.Root)
	}
	isCurrent := func(root string) bool { return root == current || i.owner.tilde(root) == current }
	if !slices.ContainsFunc(roots, isCurrent) {
		roots = append(roots, current)
	}
	for _, root := range roots {
		item := kit.Item{ID: "only-" + filepath.Base(root), Title: "in " + i.owner.tilde(root), On: isCurrent(root)}
		if root == "" {
			item.ID, item.Title = "everywhere", "in all gems"
		}
		item.Do = func() { i.alter(func(r *rules.Rule) { r.Gem = root }) }
		items = append(items, item)
	}
	return items
}
