//go:build darwin || gnustep

package panels

import (
	"fmt"
	"strings"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/panels/card"
	"bezel/panels/internal/scene"
	"bezel/panels/kit"
	"bezel/panels/preview"
)

// requestModel is all that a card's looks depend on.
type requestModel struct {
	card.Card
	Revision int
	Preview  *preview.Preview
	Question string
	Typing   bool
	Hints    bool // there is a line for the hotkeys
}

func (d *Desk) requestModel(r scene.Request) requestModel {
	_, typing := d.typed[r.ID]
	model := requestModel{Card: card.For(r.Request), Revision: r.Revision, Preview: r.Preview, Typing: typing && r.Kind != approval.Inquiry, Hints: d.settings.Hotkeys}
	if r.Kind == approval.Inquiry && d.quizzes[r.ID] == nil {
		d.quizzes[r.ID] = &card.Quiz{Questions: r.Call.Questions}
	}
	if quiz := d.quizzes[r.ID]; quiz != nil {
		question, _ := quiz.Current()
		model.Question = question.Text
	}
	return model
}

func (d *Desk) requestSheet(r scene.Request, model requestModel) *sheet {
	s := newSheet(fmt.Sprintf("card-%d", r.ID), model)
	tint := s.tinted()
	row := &answers{sheet: s, Card: model.Card, answer: func(answer wire.Answer) { d.decide(s, r.Request, answer) }, openBox: func() { d.openBox(r.ID) }}
	s.onTint = card.RiskName(model.Risk) != ""
	d.requestHeading(s, r.Request)
	if risk := card.RiskName(model.Risk); risk != "" {
		s.Label("risk", risk, kit.Strong, kit.At(margin-2, s.height, inner, 18)).Tint(riskColour(model.Risk))
		s.height += 23
	}
	if shown := *r.Preview; r.Kind != approval.Shell || shown.Subject+shown.Summary != "" { // a command speaks for itself
		s.title(model.Title, shown)
	}
	s.quote(model.Intent)
	typed, quiz := row.denyWith, d.quizzes[r.ID]
	if quiz != nil {
		typed = d.question(s, quiz, row.answer)
	} else {
		s.preview(*r.Preview)
	}
	s.paragraph("why", model.Why, kit.Body)
	s.paragraph("stake", model.Stake, kit.Body)
	s.paragraph("saves", model.Saves, kit.Small)
	s.height += 6
	row.add()
	s.height += kit.ButtonHeight + kit.ButtonGap
	if model.Typing || quiz != nil {
		s.box = new(s.Field("reason", model.Hint, model.Hint, kit.At(margin, s.height, inner, 22), func(text string) {
			if !s.sent { // what was typed is no stray click
				typed(text)
			}
		}))
		s.height += 26
	}
	s.footer(model)
	if s.onTint {
		tint(map[approval.Risk]appkit.Color{approval.Sensitive: appkit.Color_SystemOrangeColor(), approval.Destructive: appkit.Color_SystemRedColor()}[model.Risk])
	}
	return s
}

// quote adds an agent's words, of which nothing is set as code.
func (s *sheet) quote(text string) {
	if text != "" {
		s.paragraph("intent", strings.ReplaceAll(text, "`", "ˋ"), kit.Quiet)
		s.height += 4
	}
}

// footer ends a card with a line for hints, and gives it the bar that marks it for the hotkeys.
func (s *sheet) footer(model requestModel) {
	s.hint = s.Label("keys", "", kit.Small, kit.At(margin-6, s.height-3, inner+8, 16))
	s.height += 5
	if model.Hints || model.Typing {
		s.height += 14
	}
	bar := kit.NewCanvas()
	s.Place(bar, "marked", kit.At(4, kit.Radius, 3, s.height-2*kit.Radius))
	bar.Plate(appkit.Color_ControlAccentColor(), 1.5, kit.At(0, 0, 3, s.height-2*kit.Radius))
	bar.SetHidden(true)
	shown := ""
	s.mark = func(hint string) {
		if hint != shown {
			shown = hint
			s.hint.Set(hint)
			bar.SetHidden(hint == "")
		}
	}
}

// openBox adds a card's text box, and puts the caret there.
func (d *Desk) openBox(id int) {
	d.typed[id] = ""     // arranging takes what a box that is open already holds
	d.folding.Choose(id) // it grows, and must stay open
	d.arrange()
	if s := d.sheets[id]; s != nil && s.panel != nil {
		s.box.TakeKeyboard()
	}
}

func (d *Desk) requestHeading(s *sheet, r wire.Request) {
	room := -4.0
	link := func(id, title, says string, wide float64, click func()) {
		room += wide
		s.Plain(id, title, says, kit.At(width-margin-room, s.height-3, wide-4, 19), click).SetFont(appkit.Font_SystemFontOfSize(11))
	}
	if r.Terminal.Known() {
		link("show", "show ›", "bring this shard's terminal forward", 54, func() { d.ShowTerminal(r.Terminal) })
	}
	link("aside", "later", "put this card aside, as a line below the others", 44, func() {
		d.folding.PutAside(r.ID)
		d.rearrange()
	})
	age := s.Label("waited", "", kit.Small, kit.At(width-margin-room-48, s.height, 46, 16)).AlignRight()
	s.tick = func() {
		if waited := time.Since(r.Since); waited >= time.Minute {
			age.Set(card.Waited(waited))
		}
	}
	s.heading(r.Origin, room+42)
}
