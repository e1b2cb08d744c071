//go:build darwin || gnustep

package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// editor is the Rules tab.
type editor struct {
	*window
	draft gems.Draft
	order []int // the rule in each row

	table            kit.Table
	grouped          kit.Checkbox
	about, unsaved   kit.Label
	suggestions      kit.Popup
	needRow, needNew []appkit.Button // buttons that need a selection, and unsaved edits
}

func (w *window) rules(page kit.Canvas) func() {
	e := &editor{window: w}
	e.table = page.Table("rules", "Your rules, in the order checked", kit.At(left, 14, pageWidth, 236), e.selected,
		kit.Column{Title: "#", Width: 28}, kit.Column{Title: "Action", Width: 54}, kit.Column{Title: "Tool", Width: 80}, kit.Column{Title: "Pattern", Width: 205},
		kit.Column{Title: "Gem", Width: 76}, kit.Column{Title: "Problem", Width: 240})
	e.about = page.Label("about", "", kit.Small, kit.At(left, 256, pageWidth, 16))
	e.toolbar(page, 276)
	e.adder(page, 328)
	redrawTester := e.tester(page, 366)
	e.unsaved = page.Label("unsaved", "", kit.Quiet, kit.At(left, pageHeight-21, pageWidth-190, 18))
	e.needNew = []appkit.Button{
		page.Button("revert", "Revert", "Drop the unsaved edits", kit.Row(left+pageWidth-170, pageHeight-24, 80), func() { e.draft.Revert(); e.redraw() }),
		page.Button("apply", "Apply", "Save the edits", kit.Row(left+pageWidth-80, pageHeight-24, 80), func() {
			w.change(func() error { return e.draft.Save(w.owner.Store) })
		}),
	}
	return func() {
		w.report(e.draft.Follow(w.owner.Store))
		e.redraw()
		redrawTester()
		go e.suggest()
	}
}

func (e *editor) toolbar(page kit.Canvas, y float64) {
	x := float64(left)
	button := func(id, title, says string, wide float64, click func()) appkit.Button {
		frame := kit.Row(x, y+4, wide)
		x += wide + kit.ButtonGap
		return page.Button(id, title, says, frame, click)
	}
	move := func(by int) func() {
		return func() {
			at := e.current()
			to := min(max(at+by, 0), len(e.draft.Rules)-1)
			e.edit(rules.Move(e.draft.Rules, at, to), to)
		}
	}
	e.needRow = []appkit.Button{
		button("up", "Up", "Check the selected rule earlier", 46, move(-1)),
		button("down", "Down", "Check the selected rule later", 60, move(1)),
		button("remove", "Remove", "Remove the selected rule", 76, func() { e.edit(slices.Delete(e.draft.Rules, e.current(), e.current()+1), -1) }),
	}
	button("clean", "Clean up", "Remove the rules that can never match", 82, func() { e.edit(rules.Clean(e.draft.Rules), -1) })
	button("as-text", "Edit as text…", "Edit the rule file as text", 110, e.owner.openText)
	e.suggestions = page.PullDown("suggestions", "Rules that would have saved the most cards", kit.Row(x, y+4, 132))
	e.suggestions.Set([]kit.Item{{Title: "Suggestions"}})
	e.grouped = page.Checkbox("group", "Group by tool", kit.At(left+pageWidth-120, y+6, 124, 20), func(bool) { e.redraw() })
}

func (e *editor) adder(page kit.Canvas, y float64) {
	page.Label("", "Add a rule:", kit.Body, kit.At(left, y+7, 80, 18)).AlignRight()
	rule := rules.Rule{Action: rules.Allow, AddedBy: "settings"}
	var actions []kit.Item
	for _, action := range []rules.Action{rules.Allow, rules.Ask, rules.Deny} {
		actions = append(actions, kit.Item{ID: "action-" + string(action), Title: string(action), On: action == rule.Action, Do: func() { rule.Action = action }})
	}
	page.Choice("action", "The new rule's action", kit.Row(left+86, y+4, 88)).Set(actions)
	var tool, pattern kit.Field
	add := func() {
		rule.Tool, rule.Match, rule.AddedAt = tool.StringValue(), pattern.StringValue(), time.Now().UTC().Truncate(time.Second)
		if err := rule.Validate(); err != nil || rule.Match == "" {
			e.report(cmp.Or(err, errors.New("type a pattern: an empty one matches nothing")))
			return
		}
		pattern.Set("")
		e.add(rule)
	}
	tool = page.Field("tool", "tool", "A kind such as shell, read or write, or a tool's name", kit.At(left+182, y+5, 100, 22), func(string) { add() })
	tool.Set("shell")
	pattern = page.Field("pattern", "pattern, such as npm test", "The new rule's pattern", kit.At(left+290, y+5, 280, 22), func(string) { add() })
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
		result.Set(fmt.Sprintf("%s: %s", cmp.Or(verdict.Decision, approval.Ask), verdict.Reason))
	}
	target := page.Field("call", "command, path or URL", "The call to test", kit.At(left+182, y+5, 280, 22), test)
	gem := page.Choice("test-gem", "The gem to test in", kit.Row(left+470, y+4, 174))
	page.Button("test", "Test", "Say what the call would get, with the unsaved edits", kit.Row(left+pageWidth-80, y+4, 80), func() { test(target.StringValue()) })
	return func() { gem.Set(e.owner.gemItems(&root, func() {})) }
}

// suggest reads the whole history, so it runs off the main thread.
func (e *editor) suggest() {
	entries, _ := history.Read(e.owner.Store.Dir, 0) // the History tab says why it cannot be read
	items := []kit.Item{{Title: "Suggestions"}}
	for i, s := range history.Suggest(e.owner.Store, entries) {
		s.AddedBy, s.AddedAt = "suggestion", time.Now().UTC().Truncate(time.Second)
		title := fmt.Sprintf("%s in %s would have saved %d cards", s.Rule, filepath.Base(s.Gem), s.Saves)
		items = append(items, kit.Item{ID: fmt.Sprintf("suggestion-%d", i+1), Title: title, Do: func() { e.add(s.Rule) }})
	}
	if len(items) == 1 {
		items = append(items, kit.Item{Title: "No rule would have saved more than one card"})
	}
	kit.OnMain(func() { e.suggestions.Set(items) })
}

func (e *editor) add(rule rules.Rule) {
	list := rules.Add(e.draft.Rules, rule)
	e.edit(list, rules.Index(list, rule))
}

func (e *editor) edit(list []rules.Rule, selection int) {
	e.draft.Rules = list
	e.problem.Set("")
	e.redraw()
	if selection >= 0 {
		e.table.Select(slices.Index(e.order, selection))
	}
}

// current returns the place of the selected rule, or -1.
func (e *editor) current() int {
	if row := e.table.Selected(); row >= 0 && row < len(e.order) && e.order[row] < len(e.draft.Rules) {
		return e.order[row]
	}
	return -1
}

func (e *editor) selected() {
	for _, button := range e.needRow {
		button.SetEnabled(e.current() >= 0)
	}
	if e.current() < 0 {
		e.about.Set("The first rule that matches decides. Select one to see where it came from.")
		return
	}
	rule := e.draft.Rules[e.current()]
	day := func(t time.Time, never string) string {
		if t.IsZero() {
			return never
		}
		return t.Local().Format("2 Jan 2006")
	}
	e.about.Set(fmt.Sprintf("Added by %s on %s; last used: %s.", cmp.Or(rule.AddedBy, "editing the file"), day(rule.AddedAt, "an unknown day"), day(rule.LastUsedAt, "never")))
}

func (e *editor) redraw() {
	list := e.draft.Rules
	e.order = make([]int, len(list))
	for i := range list {
		e.order[i] = i
	}
	if e.grouped.On() {
		slices.SortStableFunc(e.order, func(a, b int) int {
			return cmp.Compare(cmp.Or(list[a].Kind(), list[a].Tool), cmp.Or(list[b].Kind(), list[b].Tool))
		})
	}
	problems := rules.Review(list)
	var rows [][]string
	for _, at := range e.order {
		rule, gem, problem := list[at], "all", problems[at].Text
		if rule.Gem != "" {
			gem = filepath.Base(rule.Gem)
		}
		rows = append(rows, []string{strconv.Itoa(at + 1), string(rule.Action), rule.Tool, pattern(rule), gem, problem})
	}
	e.table.Set(rows)
	e.selected()
	summary := e.draft.Unsaved()
	for _, button := range e.needNew {
		button.SetEnabled(summary != "")
	}
	if summary != "" {
		summary = card.Sentence("applying " + summary)
	}
	e.unsaved.Set(summary)
}

func pattern(rule rules.Rule) string {
	if rule.Exact {
		return rule.Match + "  (exact)"
	}
	return rule.Match
}
