//go:build darwin || gnustep

package panels

import (
	"fmt"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/visible"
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
}

func (d *Desk) requestModel(r scene.Request) requestModel {
	model := requestModel{Card: card.For(r.Request), Revision: r.Revision, Preview: r.Preview}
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
	answer := func(answer wire.Answer) { d.decide(s, r.Request, answer) }
	d.requestHeading(s, r.Request, model.Heading)
	s.title(model.Title, *r.Preview)
	typed := func(text string) {
		if reason, ok := card.Typed(text); ok {
			answer(reason)
		}
	}
	if quiz := d.quizzes[r.ID]; quiz != nil {
		typed = d.question(s, quiz, answer)
	} else {
		s.preview(*r.Preview)
	}
	s.paragraph("why", model.Why, kit.Caution)
	s.paragraph("stake", model.Stake, kit.Body)
	s.paragraph("saves", model.Saves, kit.Small)
	s.height += 6
	requestButtons(s, model.Card, answer)
	s.height += kit.ButtonHeight + kit.ButtonGap
	if model.Hint != "" {
		s.box = new(s.Field("reason", model.Hint, model.Hint, kit.At(margin, s.height, inner, 22), func(text string) {
			s.guarded(func() { typed(text) })()
		}))
		s.height += 32
	}
	s.height += 5
	return s
}

func (d *Desk) requestHeading(s *sheet, r wire.Request, heading string) {
	room := 0.0
	if r.Terminal.Known() {
		room = 54
		show := s.Plain("show", "show ›", "bring this shard's terminal forward", kit.At(width-margin-room+4, s.height-3, room, 19), func() {
			go func() {
				if err := r.Terminal.Show(); err != nil {
					kit.OnMain(func() { d.Say(card.Sentence("the terminal cannot be shown: " + err.Error())) })
				}
			}()
		})
		show.SetFont(appkit.Font_SystemFontOfSize(11))
	}
	age := s.Label("waited", "", kit.Small, kit.At(width-margin-room-46, s.height, 48, 16)).AlignRight()
	s.tick = func() { age.Set(card.Waited(time.Since(r.Since))) }
	s.heading(heading, room+44)
}

func requestButtons(s *sheet, c card.Card, answer func(wire.Answer)) {
	var row []appkit.IView
	x := 0.0
	next := func(b card.Button) (at, wide float64) {
		at, wide = x, max(buttonWidth, 7.5*float64(len(b.Title))+22)
		x += wide + kit.ButtonGap
		return at, wide
	}
	if c.Yes.ID != "" {
		at, wide := next(c.Yes)
		row = append(row, s.filled(c.Yes, appkit.Color_ControlAccentColor(), at, wide, func() { answer(c.Yes.Answer) }))
	}
	if c.Middle.ID != "" {
		at, wide := next(c.Middle)
		row = append(row, s.button(c.Middle, at, wide, func() {
			if c.Middle.Key != "" {
				answer(c.Middle.Answer)
			} else if changes, ok := card.Typed(s.box.StringValue()); ok {
				answer(changes)
			} else { // it needs words first
				s.box.TakeKeyboard()
			}
		}))
	}
	if len(c.Menu) > 0 {
		more := s.PullDown("more", "more ways to answer", s.slot(x, 76))
		items := []kit.Item{{Title: "more"}}
		for _, b := range c.Menu {
			items = append(items, kit.Item{ID: b.ID, Title: b.Says, Do: s.guarded(func() { answer(b.Answer) })})
		}
		more.Set(items)
		row, s.controls = append(row, more), append(s.controls, more)
	}
	var confirm func()
	row = append(row, s.button(c.No, -buttonWidth, buttonWidth, func() {
		refusal := c.No.Answer
		if c.CanStop && kit.OptionHeld() {
			confirm()
			return
		} else if c.CanStop { // a reason that is typed goes with the click
			refusal, _ = card.Typed(s.box.StringValue())
		}
		answer(refusal)
	}))
	if c.CanStop {
		confirm = stopConfirmation(s, row, answer)
	}
}

// stopConfirmation adds the row that takes the buttons' place after an Option-click, and returns what shows it.
func stopConfirmation(s *sheet, buttons []appkit.IView, answer func(wire.Answer)) func() {
	question := kit.NewCanvas()
	s.Place(question, "", kit.At(margin-2, s.height+3, 220, 18))
	question.Label("confirm", "stop the whole session?", kit.Strong, kit.At(0, 0, 220, 18))
	row := []appkit.IView{question}
	const asking, usual = true, false
	swap := func(confirming bool) {
		for _, view := range buttons {
			view.SetHidden(confirming)
		}
		for _, view := range row {
			view.SetHidden(!confirming)
		}
		s.guard()
	}
	// Cancel stands where deny did, so that a double click stops nothing.
	stop := card.Button{ID: "stop", Title: "stop", Says: "deny this call and interrupt the agent"}
	cancel := card.Button{ID: "cancel", Title: "cancel", Says: "go back"}
	row = append(row,
		s.filled(stop, appkit.Color_SystemRedColor(), -2*buttonWidth-kit.ButtonGap, buttonWidth, func() {
			answer(wire.Answer{Decision: approval.Deny, Stop: true})
		}),
		s.button(cancel, -buttonWidth, buttonWidth, func() { swap(usual) }))
	swap(usual)
	return func() { swap(asking) }
}

// question adds the current question with its options, and returns what answers it in the user's own words.
func (d *Desk) question(s *sheet, quiz *card.Quiz, answer func(wire.Answer)) func(string) {
	give := func(labels ...string) {
		if all, done := quiz.Give(labels...); done {
			answer(all)
		} else {
			d.arrange()
		}
	}
	question, _ := quiz.Current()
	s.paragraph("question", visible.Short(question.Text, 600), kit.Body)
	s.height += 4
	var boxes []kit.Checkbox
	for i, option := range question.Options[:min(len(question.Options), 6)] {
		b := card.Button{ID: fmt.Sprintf("option-%d", i+1), Title: visible.Short(option.Label, 50), Says: "answer " + visible.Short(option.Label, 200)}
		if question.Multiple {
			boxes = append(boxes, s.Checkbox(b.ID, b.Title, kit.At(margin, s.height, inner, 20), func(bool) {}))
			s.height += 22
		} else {
			s.button(b, 0, inner, func() { give(option.Label) })
			s.height += kit.ButtonHeight + 3
		}
		s.paragraph("", visible.Short(option.Description, 200), kit.Small)
		s.height += 6
	}
	if question.Multiple {
		s.height += 6
		send := card.Button{ID: "send", Title: "send", Says: "answer with the ticked options"}
		s.filled(send, appkit.Color_ControlAccentColor(), 0, buttonWidth, func() {
			var labels []string
			for i, box := range boxes {
				if box.On() {
					labels = append(labels, question.Options[i].Label)
				}
			}
			if len(labels) > 0 {
				give(labels...)
			}
		})
		s.height -= 6 // decline shares this row
	}
	return func(text string) {
		if words, ok := card.Typed(text); ok {
			give(words.Reason)
		}
	}
}
