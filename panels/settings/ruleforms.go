//go:build darwin || gnustep

package settings

import (
	"cmp"
	"fmt"
	"time"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/panels/kit"
)

func (e *editor) adder(page kit.Canvas, y float64) {
	page.Label("", "Add a rule:", kit.Body, kit.At(left, y+7, 80, 18)).AlignRight()
	rule := rules.Rule{Action: rules.Allow, AddedBy: "settings"}
	actions := actionItems(rule.Action, func(action rules.Action) { rule.Action = action })
	page.Choice("action", "The new rule's action", kit.Row(left+86, y+4, 88)).Set(actions)
	var tool kit.Field
	addTyped := func() error {
		rule.Tool, rule.Match, rule.AddedAt = tool.StringValue(), e.typed.StringValue(), time.Now().UTC().Truncate(time.Second)
		if err := validate(&rule); err != nil {
			return err
		}
		e.typed.Set("")
		e.add(rule)
		return nil
	}
	add := func() { e.report(addTyped()) }
	tool = page.Field("tool", "tool", "A kind such as shell, read or write, or a tool's name", kit.At(left+182, y+5, 100, 22), func(string) { add() })
	tool.Set("shell")
	e.typed = page.Field("pattern", "pattern, such as npm test", "The new rule's pattern", kit.At(left+290, y+5, 280, 22), func(string) { add() })
	page.Checkbox("exact", "Exact", kit.At(left+580, y+6, 66, 20), func(on bool) { rule.Exact = on })
	page.Button("add", "Add", "Add the rule", kit.Row(left+pageWidth-80, y+4, 80), add)
}

// tester adds "test a call", which judges with the unsaved edits.
func (e *editor) tester(page kit.Canvas, y float64) func() {
	page.Label("", "Test a call:", kit.Body, kit.At(left, y+7, 80, 18)).AlignRight()
	kind, root := approval.TrialKinds()[0], ""
	var kinds []kit.Item
	for _, name := range approval.TrialKinds() {
		kinds = append(kinds, kit.Item{ID: "kind-" + name, Title: name, On: name == kind, Do: func() { kind = name }})
	}
	page.Choice("kind", "The kind of call to test", kit.Row(left+86, y+4, 88)).Set(kinds)
	result, _ := page.Paragraph("verdict", "", kit.Body, kit.At(left+86, y+36, pageWidth-86, 52))
	test := func(target string) {
		call, _ := approval.Trial(kind, target, root) // the kind is one of its own
		verdict := e.draft.Policy(e.owner.Store, root).Judge(call)
		text := fmt.Sprintf("%s: %s", cmp.Or(verdict.Decision, approval.Ask), verdict.Reason)
		if e.draft.Unsaved() != "" {
			text += "\nThat is with your edits, which are not in force until you click Apply."
		}
		result.SetProse(text)
	}
	target := page.Field("call", "command, path or URL", "The call to test", kit.At(left+182, y+5, 388, 22), test)
	gem := page.Choice("test-gem", "The gem to test in", kit.Row(left+580, y+4, 160))
	page.Button("test", "Test", "Say what the call would get, with the unsaved edits", kit.Row(left+pageWidth-80, y+4, 80), func() { test(target.StringValue()) })
	return func() { gem.Set(e.owner.gemItems(&root, func() {})) }
}
