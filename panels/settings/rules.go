//go:build darwin || gnustep

package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/gems"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// editor is the Rules tab.
type editor struct {
	*window
	draft gems.Draft
	order []int // the rule in each row

	table            kit.Table
	inspector        *inspector
	typed            kit.Field // the pattern of a rule that has yet to be added
	grouped          kit.Checkbox
	about, unsaved   kit.Label
	suggestions      kit.Popup
	needRow, needNew []appkit.Button // buttons that need a selection, and unsaved edits
}

func (w *window) rules(page kit.Canvas) func() {
	e := &editor{window: w}
	on := kit.Gestures{Selected: e.selected, Move: e.dragged, Open: func() { e.inspector.pattern.SelectText(nil) }}
	e.table = page.DraggableTable("rules", "Your rules, in the order checked", kit.At(left, 14, pageWidth, 210), on,
		kit.Column{Title: "#", Width: 28}, kit.Column{Title: "Action", Width: 54}, kit.Column{Title: "Tool", Width: 80}, kit.Column{Title: "Pattern", Width: 270},
		kit.Column{Title: "Gem", Width: 76}, kit.Column{Title: "Problem", Width: 275})
	e.about = page.Label("about", "", kit.Small, kit.At(left, 230, pageWidth, 16))
	e.toolbar(page, 248)
	e.inspector = e.newInspector(page, 298)
	e.adder(page, 336)
	redrawTester := e.tester(page, 374)
	e.unsaved, _ = page.Paragraph("unsaved", "", kit.Quiet, kit.At(left, pageHeight-21, pageWidth-190, 18))
	w.edits = edits{e.pending, e.save, e.revert}
	e.needNew = []appkit.Button{
		page.Button("revert", "Revert", "Drop the unsaved edits", kit.Row(left+pageWidth-170, pageHeight-24, 80), e.revert),
		page.Button("apply", "Apply", "Save the edits", kit.Row(left+pageWidth-80, pageHeight-24, 80), func() { w.change(e.save) }),
	}
	return func() {
		w.report(e.draft.Follow(w.owner.Store))
		e.redraw()
		redrawTester()
		go w.suggest(e.suggestions, e.add)
	}
}

// unfinished says what has been typed, and is not among the rules. Applying never takes it in unseen.
func (e *editor) unfinished() error {
	if err := e.inspector.commit(); err != nil {
		return fmt.Errorf("the selected rule is not finished: %w", err)
	}
	if pattern := e.typed.StringValue(); pattern != "" {
		return errors.New("a rule for " + visible.Code(pattern) + " was typed, and not added: click Add, or empty its box")
	}
	return nil
}

func (e *editor) pending() string {
	var parts []string
	if err := e.unfinished(); err != nil {
		parts = append(parts, err.Error())
	}
	if summary := e.draft.Unsaved(); summary != "" {
		parts = append(parts, "applying "+summary)
	}
	return strings.Join(parts, "; and ")
}

func (e *editor) save() error {
	if err := e.unfinished(); err != nil {
		return err
	}
	return e.draft.Save(e.owner.Store)
}

func (e *editor) revert() {
	e.typed.Set("")
	e.inspector.rule = nil
	e.draft.Revert()
	e.redraw()
}

func (e *editor) dragged(from, to int) {
	if e.grouped.On() {
		e.report(errors.New("rules can be dragged only in the order checked; turn Group by tool off"))
		return
	}
	e.edit(rules.Move(e.draft.Rules, from, to), to)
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
	button("clean", "Clean Up", "Remove the rules that can never match", 82, func() { e.edit(rules.Clean(e.draft.Rules), -1) })
	button("as-text", "Edit as Text…", "Edit the rule file as text", 110, e.owner.openText)
	e.suggestions = page.PullDown("suggestions", "Rules that would have saved the most cards", kit.Row(x, y+4, 150))
	e.suggestions.Set([]kit.Item{{Title: "Suggested Rules"}})
	e.grouped = page.Checkbox("group", "Group by tool", kit.At(left+pageWidth-120, y+6, 124, 20), func(bool) { e.redraw() })
}

// suggest reads the whole history, so it runs off the main thread.
func (w *window) suggest(menu kit.Popup, take func(rules.Rule)) {
	suggestions, _ := history.Suggestions(w.owner.Store) // the History tab says why it cannot be read
	items := []kit.Item{{Title: "Suggested Rules"}}
	for i, s := range suggestions {
		s.AddedBy, s.AddedAt = "suggestion", time.Now().UTC().Truncate(time.Second)
		title := fmt.Sprintf("%s in %s would have saved %d cards", card.Plain(s.String()), filepath.Base(s.Gem), s.Saves)
		items = append(items, kit.Item{ID: fmt.Sprintf("suggestion-%d", i+1), Title: title, Do: func() { take(s.Rule) }})
	}
	if len(items) == 1 {
		items = append(items, kit.Item{Title: "No rule would have saved more than one card"})
	}
	kit.OnMain(func() { menu.Set(items) })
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
	e.inspector.show()
	for _, button := range e.needRow {
		button.SetEnabled(e.current() >= 0)
	}
	if e.current() < 0 {
		e.about.Set("The first rule that matches decides. Select one to edit it, or drag it to another place.")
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
		rule, gem, problem := list[at], "all", card.Plain(problems[at].Text)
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
		summary = card.Sentence("applying " + visible.Short(summary, 76))
	}
	e.unsaved.SetProse(summary)
}

func pattern(rule rules.Rule) string {
	if rule.Exact {
		return rule.Match + "  (exact)"
	}
	return rule.Match
}
