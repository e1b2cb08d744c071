//go:build darwin || gnustep

package settings

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/internal/undo"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
	"bezel/panels/preview"
)

const (
	undoWidth, undoHeight = 720, 560
	undoInner             = undoWidth - 40
	maxUndoRows           = 1000 // what a window can lay out without a pause
)

// undoWindow shows what an undo will do, and then what it has done.
type undoWindow struct {
	*window
	undoer undo.Undoer

	page           kit.Canvas
	shown          *kit.Canvas
	heading        kit.Label
	cancel, button appkit.Button

	plan   *undo.Plan
	asking int // counts what has been asked for, so that a slow answer to an earlier choice is dropped
}

// OpenUndo previews the undoing of some checkpoints in a gem or, with none, of its latest.
func (w *Windows) OpenUndo(root string, checkpoints ...int) {
	if w.undo == nil {
		w.undo = w.newUndoWindow()
	}
	u, columns := w.undo, kit.Columns(undoInner)
	asked := u.wait("Looking at " + filepath.Base(root) + "…")
	u.show()
	go func() {
		ctx := context.Background()
		unsettled := u.undoer.Settle(ctx, root)
		plan, err := undo.Prepare(ctx, u.undoer.Store, undo.Choice{Gem: root, IDs: checkpoints})
		if err != nil {
			u.answer(asked, func() { u.heading.Set(card.Sentence(err.Error())) })
			return
		}
		shown := styled(plan.Preview(ctx), columns)
		u.answer(asked, func() {
			u.offer(plan, filepath.Base(root))
			u.draw(shown)
			u.report(unsettled)
		})
	}()
}

func (w *Windows) newUndoWindow() *undoWindow {
	window, page := w.newWindow("undo", "Undo", undoWidth, undoHeight)
	u := &undoWindow{window: window, undoer: undo.For(w.Store), page: page}
	u.refresh = func() {} // what the user has seen is what will be done
	u.heading = page.Label("undo-heading", "", kit.Strong, kit.At(20, 18, undoInner, 18))
	page.Plate(appkit.Color_TextBackgroundColor(), 6, kit.At(20, 46, undoInner, undoHeight-122))
	u.cancel = page.Button("undo-close", "Close", "Close this window", kit.Row(undoWidth-188, undoHeight-62, 80), u.Close)
	u.button = page.Button("undo-now", "Undo", "Restore and remove the files as shown", kit.Row(undoWidth-100, undoHeight-62, 80), u.apply)
	return u
}

// wait empties the window while the disk is used.
func (u *undoWindow) wait(says string) (asked int) {
	u.asking++
	u.heading.Set(says)
	u.cancel.SetTitle("Close")
	u.button.SetEnabled(false)
	u.draw(preview.Preview{})
	return u.asking
}

func (u *undoWindow) answer(asked int, show func()) {
	kit.OnMain(func() {
		if asked == u.asking {
			show()
		}
	})
}

func (u *undoWindow) offer(plan *undo.Plan, gem string) {
	u.plan = plan
	if !plan.Acts() {
		u.heading.Set("No file in " + gem + " would change.")
		return
	}
	u.heading.Set("Undo this in " + gem + "? Nothing else is touched.")
	u.cancel.SetTitle("Cancel")
	u.button.SetEnabled(true)
}

func (u *undoWindow) draw(shown preview.Preview) {
	if u.shown != nil {
		u.shown.RemoveFromSuperview()
	}
	u.shown = new(kit.NewCanvas())
	u.page.Place(*u.shown, "", kit.At(20, 46, undoInner, undoHeight-122))
	if len(shown.Lines) > 0 {
		u.shown.Report(shown, "What the undo does", kit.At(0, 0, undoInner, undoHeight-122))
	}
}

func (u *undoWindow) apply() {
	plan, columns := u.plan, kit.Columns(undoInner)
	asked := u.wait("Undoing…")
	go func() {
		id, err := u.undoer.Apply(context.Background(), plan)
		heading, outcome := "Undone.", styled(append(plan.Outcome(id), plan.GitCommands()...), columns)
		switch {
		case id == 0 && err != nil:
			heading, outcome = "The undo has failed.", preview.Preview{}
		case id == 0:
			heading = "Nothing was undone."
		case plan.Failed():
			heading = "Some files could not be restored."
		}
		u.answer(asked, func() {
			u.heading.Set(heading)
			u.draw(outcome)
			u.report(err)
			u.owner.Refresh()
		})
	}()
}

// styled wraps and colours the lines of an undo.
func styled(lines []undo.Line, columns int) (shown preview.Preview) {
	styles := map[undo.Style]preview.Style{undo.Heading: preview.Heading, undo.Warning: preview.Warning, undo.Faint: preview.Dim}
	changes := map[undo.Style]preview.Change{undo.Added: preview.Added, undo.Removed: preview.Removed}
	for _, line := range lines {
		if len(shown.Lines) > maxUndoRows {
			rest := preview.Run{Text: "There is more, which bezel undo --dry-run shows.", Style: preview.Warning}
			shown.Lines = append(shown.Lines, preview.Line{Runs: []preview.Run{rest}})
			break
		}
		rows := preview.Text(visible.Line(strings.ReplaceAll(line.Text, "\t", "    ")), columns).Lines
		if len(rows) == 0 {
			rows = []preview.Line{{}}
		}
		for _, row := range rows {
			row.Change = changes[line.Style]
			for i := range row.Runs {
				row.Runs[i].Style = styles[line.Style]
			}
			shown.Lines = append(shown.Lines, row)
		}
	}
	return shown
}
