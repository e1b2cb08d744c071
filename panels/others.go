//go:build darwin || gnustep

package panels

import (
	"fmt"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/bridge/wire"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/internal/scene"
	"bezel/panels/kit"
	"bezel/panels/preview"
)

func (d *Desk) denialSheet(denial scene.Denial) *sheet {
	s := newSheet(fmt.Sprintf("denial-%d", denial.ID), denial.ID)
	tint := s.tinted()
	count := s.Label("count", "", kit.Small, kit.At(width-margin-70, s.height, 72, 16)).AlignRight()
	s.tick = func() { count.Set(d.repeats(denial.ID)) } // a repeat must not move the panel
	s.heading(denial.Origin, 70)
	s.title("⊘ Denied "+visible.Short(denial.Tool, 40), preview.Preview{})
	s.preview(*denial.Preview)
	s.paragraph("why", card.Sentence(visible.Short(denial.Reason, 240)), kit.Body)
	s.height += 7
	sending := func(act func(denial int) error) func() {
		return func() { d.send(s, denial.ID, func() (string, error) { return "", act(denial.ID) }) }
	}
	if denial.CanRetry {
		const says = "let this same call through once, the next time that the agent tries it"
		s.button(card.Button{ID: "retry", Title: "retry", Says: says}, 0, buttonWidth, sending(d.bridge.Retry))
	}
	s.button(card.Button{ID: "dismiss", Title: "dismiss", Says: "clear this denial"}, -buttonWidth, buttonWidth, sending(d.bridge.Dismiss))
	s.height += kit.ButtonHeight + 13
	tint(appkit.Color_SystemPurpleColor()) // amber and red are for risk
	return s
}

const lossTitle = "Uncommitted work is gone"

func (d *Desk) lossSheet(loss scene.Loss) *sheet {
	s := newSheet(fmt.Sprintf("loss-%d", loss.ID), loss.Loss)
	tint := s.tinted()
	s.heading(loss.Origin, 0)
	s.title("✖ "+lossTitle, preview.Preview{})
	s.preview(*loss.Preview)
	s.paragraph("why", card.Lost(loss.Loss), kit.Body)
	s.height += 7
	if d.OpenUndo != nil && loss.Host == "" {
		undo := card.Button{ID: "undo", Title: "undo…", Says: "preview taking it back"}
		s.filled(undo, appkit.Color_ControlAccentColor(), 0, buttonWidth, func() { d.OpenUndo(loss.Gem, loss.Checkpoints...) })
	}
	s.button(card.Button{ID: "dismiss", Title: "dismiss", Says: "clear this panel; the checkpoint stays"}, -buttonWidth, buttonWidth, func() {
		d.send(s, loss.ID, func() (string, error) { return "", d.bridge.DismissLoss(loss.ID) })
	})
	s.height += kit.ButtonHeight + 13
	tint(appkit.Color_SystemRedColor())
	return s
}

func (d *Desk) repeats(id int) string {
	for _, denial := range d.scene.Denials {
		if denial.ID == id && denial.Count > 1 {
			return fmt.Sprintf("%d times", denial.Count)
		}
	}
	return ""
}

func (d *Desk) noticeSheet(n notice) *sheet {
	s := newSheet("notice", n)
	_, height := s.Paragraph("notice", visible.Short(n.text, 400), kit.Body, kit.At(margin-2, s.height+2, inner-70, 0))
	total := max(height+30, barHeight)
	s.height = (total - kit.ButtonHeight) / 2
	s.button(card.Button{ID: "ok", Title: "OK", Says: "clear this notice"}, -60, 60, func() { d.unsay(n) })
	s.height = total
	return s
}

const barHeight = 46

func (d *Desk) barSheet(offer card.Offer) *sheet {
	s := newSheet("allow-all", offer)
	s.height = (barHeight - kit.ButtonHeight) / 2
	says := "allow the routine cards that are open"
	s.button(card.Button{ID: "allow-all", Title: offer.Button, Says: says}, 0, 128, func() {
		s.sent = true
		s.enable()
		go func() {
			batch, err := d.bridge.AllowAll(offer.IDs)
			left := card.Left(batch)
			if err != nil {
				left = card.Sentence(err.Error())
			}
			kit.OnMain(func() { d.Say(left) })
		}()
	})
	s.Label("more", offer.Note, kit.Quiet, kit.At(width/2-76, s.height+3, width/2+78-margin, 18)).AlignRight()
	s.height = barHeight
	return s
}

// decide sends an answer. The bridge writes files for it, so it goes from another thread.
func (d *Desk) decide(s *sheet, r wire.Request, answer wire.Answer) {
	d.send(s, r.ID, func() (string, error) {
		if r.ID == sampleID {
			return "", nil
		}
		answer.Revision = r.Revision
		result, err := d.bridge.Decide(r.ID, answer)
		if !answer.Stop { // otherwise the card itself said what would happen
			result.Note = ""
		}
		return result.Note, err
	})
}

func (d *Desk) send(s *sheet, id int, work func() (note string, err error)) {
	s.sent = true
	s.enable()
	go func() {
		note, err := work()
		kit.OnMain(func() {
			if err == nil {
				d.answered[id] = true
			} else {
				note = err.Error()
			}
			if err != nil && d.sheets[id] == s {
				s.sent = false
				s.enable()
			}
			d.Say(note)
		})
	}()
}
