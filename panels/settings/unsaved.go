//go:build darwin || gnustep

package settings

import (
	"github.com/progrium/darwinkit/macos/foundation"

	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// edits is changes that a window holds until they are applied. The zero value has none.
type edits struct {
	summary func() string // of what applying would do; "" if nothing
	apply   func() error
	drop    func()
}

// unsavedWindow asks about edits that would otherwise be left behind.
type unsavedWindow struct {
	*window
	text   kit.Label
	editor *window // nil once it has been answered
	then   func()
}

// SettleEdits calls a function once no window has an edit that is neither applied nor dropped.
func (w *Windows) SettleEdits(then func()) {
	settleText := then
	if w.text != nil {
		settleText = func() { w.text.settle(then) }
	}
	if w.main == nil {
		settleText()
	} else {
		w.main.settle(settleText)
	}
}

// box adds a text box that saves at Enter, and also when its tab or window is left. It returns what shows the stored text.
func (w *window) box(page kit.Canvas, id, hint, says string, frame foundation.Rect, save func(string) error) func(stored string) {
	shown, tried := "", ""
	enter := func(text string) error {
		tried = text
		err := save(text)
		if err != nil && !w.open {
			w.show()
		}
		w.change(func() error { return err })
		return err
	}
	field := page.Field(id, hint, says, frame, func(text string) { _ = enter(text) }) // the window's foot shows it
	w.boxes = append(w.boxes, func() error {
		if text := field.StringValue(); text != shown && text != tried {
			return enter(text)
		}
		return nil
	})
	return func(stored string) {
		if stored != shown { // or it would wipe what is being typed
			shown, tried = stored, stored
			field.Set(stored)
		}
	}
}

// saveBoxes goes on only if each has been saved. Otherwise the window says why not.
func (w *window) saveBoxes(then func()) {
	// A window that is closing cannot be shown again until it has closed.
	kit.OnMain(func() {
		for _, save := range w.boxes {
			if save() != nil {
				return
			}
		}
		then()
	})
}

// HasEdits reports whether a window holds rules that have not been applied.
func (w *Windows) HasEdits() bool {
	return w.main != nil && w.main.hasEdits() || w.text != nil && w.text.hasEdits()
}

func (w *window) hasEdits() bool { return w.edits.summary != nil && w.edits.summary() != "" }

func (w *window) settle(then func()) {
	w.saveBoxes(func() {
		if !w.hasEdits() {
			then()
			return
		}
		if w.owner.unsaved == nil {
			w.owner.unsaved = w.owner.newUnsavedWindow()
		}
		u := w.owner.unsaved
		u.editor, u.then = w, then
		u.text.SetProse(card.Sentence(visible.Short("they are not in force yet: "+w.edits.summary(), 260)))
		u.show()
	})
}

func (w *Windows) newUnsavedWindow() *unsavedWindow {
	const width, height = 480, 200
	window, page := w.newWindow("unsaved", "Bezel", width, height)
	u := &unsavedWindow{window: window}
	page.Label("", "Apply your changes to the rules?", kit.Strong, kit.At(20, 18, width-40, 18))
	u.text, _ = page.Paragraph("unsaved-summary", "", kit.Body, kit.At(20, 44, width-40, 72))
	answer := func(act func() error) func() {
		return func() {
			err := act()
			u.report(err)
			w.Applied()
			if err == nil {
				u.editor = nil
				u.Close()
				u.then()
			}
		}
	}
	page.Button("drop", "Don’t Apply", "Drop the changes", kit.Row(20, height-66, 104), answer(func() error {
		u.editor.edits.drop()
		return nil
	}))
	page.Button("keep-editing", "Keep Editing", "Go back to the changes", kit.Row(width-220, height-66, 112), u.Close)
	page.Button("apply-now", "Apply", "Save the changes", kit.Row(width-100, height-66, 80), answer(func() error { return u.editor.edits.apply() }))
	u.refresh = func() {}
	u.OnClose(func() {
		if editor := u.editor; editor != nil {
			editor.open = true // so that it keeps its text
			kit.OnMain(editor.show)
		}
	})
	return u
}
