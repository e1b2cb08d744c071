//go:build darwin || gnustep

package settings

import (
	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval/rules"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// textWindow edits the rule file as text.
type textWindow struct {
	*window
	base    []byte // the file when editing began
	settled string // the text when it was last loaded, saved or dropped
	text    kit.Text
	summary kit.Label
	apply   appkit.Button
}

func (w *Windows) openText() {
	if w.text == nil {
		const width, height = 640, 500
		window, canvas := w.newWindow("rules-text", "Rules as Text", width, height)
		t := &textWindow{window: window}
		t.text = canvas.Text("text", "The rule file", kit.At(20, 20, width-40, height-116), t.summarise)
		t.summary, _ = canvas.Paragraph("summary", "", kit.Quiet, kit.At(20, height-82, width-230, 36))
		canvas.Button("cancel-text", "Cancel", "Close, and change nothing", kit.Row(width-190, height-82, 80), func() {
			t.forget()
			t.Close()
		})
		t.apply = canvas.Button("apply-text", "Apply", "Save the text", kit.Row(width-100, height-82, 80), t.save)
		t.refresh, t.edits, w.text = t.summarise, edits{t.pending, t.write, t.forget}, t
	}
	var err error
	if t := w.text; !t.open && t.pending() == "" {
		t.base, err = w.Store.RulesText()
		t.text.Load(string(t.base))
		t.forget()
	}
	w.text.show()
	w.text.report(err)
}

func (t *textWindow) summarise() {
	before, _ := gems.ParseRules(t.base) // a broken file held no rules that can be compared
	after, err := gems.ParseRules([]byte(t.text.String()))
	t.apply.SetEnabled(err == nil)
	t.problem.Set("")
	t.summary.Set("")
	if err == nil {
		t.summary.SetProse(card.Sentence("applying " + rules.Changes(before, after)))
	}
	t.report(err)
}

func (t *textWindow) save() {
	t.change(func() error {
		err := t.write()
		if err == nil {
			t.Close()
		}
		return err
	})
}

func (t *textWindow) write() error {
	err := t.owner.Store.SaveRulesText(t.base, []byte(t.text.String()))
	if err == nil {
		t.forget()
	}
	return err
}

func (t *textWindow) forget() { t.settled = t.text.String() }

func (t *textWindow) pending() string {
	if t.text.String() == t.settled {
		return ""
	}
	return "the text of the rule file has been edited"
}
