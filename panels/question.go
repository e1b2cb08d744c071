//go:build darwin || gnustep

package panels

import (
	"fmt"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/bridge/wire"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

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
