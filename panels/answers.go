//go:build darwin || gnustep

package panels

import (
	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// answers is a card's row of buttons.
type answers struct {
	*sheet
	card.Card
	answer  func(wire.Answer)
	openBox func()

	row []appkit.IView
	x   float64
}

func (a *answers) next(b card.Button) (at, wide float64) {
	at, wide = a.x, max(buttonWidth-8, 7.5*float64(len(b.Title))+22)
	a.x += wide + kit.ButtonGap
	return at, wide
}

// add lays the row out. On a destructive card the prominent button is deny, and each way to allow takes a second click.
func (a *answers) add() {
	var confirmAllow, confirmStop func(wire.Answer)
	destructive := a.Risk == approval.Destructive
	give := func(b card.Button) func() {
		return func() {
			if destructive && b.Answer.Decision == approval.Allow {
				confirmAllow(b.Answer)
			} else {
				a.answer(b.Answer)
			}
		}
	}
	at, wide := a.next(a.Yes)
	if destructive {
		a.Yes.Title, a.Middle.Title = a.Yes.Title+"…", a.Middle.Title+"…"
		a.row = append(a.row, a.button(a.Yes, at, wide, give(a.Yes)))
	} else if a.Yes.ID != "" {
		a.row = append(a.row, a.filled(a.Yes, appkit.Color_ControlAccentColor(), at, wide, give(a.Yes)))
	}
	a.addMiddle(give)
	refuse := func() {
		if a.CanStop && kit.OptionHeld() {
			confirmStop(wire.Answer{Decision: approval.Deny, Stop: true})
		} else {
			a.answer(a.refusal(a.Card))
		}
	}
	if destructive {
		a.row = append(a.row, a.filled(a.No, appkit.Color_ControlAccentColor(), -buttonWidth, buttonWidth, refuse))
		confirmAllow = a.confirmation(allowing)
	} else {
		a.row = append(a.row, a.button(a.No, -buttonWidth, buttonWidth, refuse))
	}
	if a.CanStop {
		confirmStop = a.confirmation(stopping)
	}
}

func (a *answers) addMiddle(give func(card.Button) func()) {
	if a.Middle.ID != "" {
		at, wide := a.next(a.Middle)
		act := give(a.Middle)
		if a.Middle.Key == "" { // it needs words
			act = a.sendOrOpen
		}
		a.row = append(a.row, a.button(a.Middle, at, wide, act))
	}
	if len(a.Menu) > 0 {
		more := a.PullDown("more", "more ways to answer", a.slot(a.x, 76))
		items := []kit.Item{{Title: "more"}}
		for _, b := range a.Menu {
			items = append(items, kit.Item{ID: b.ID, Title: b.Says, Do: a.guarded(give(b))})
		}
		more.Set(items)
		a.row, a.controls = append(a.row, more), append(a.controls, more)
	}
	if a.Yes.ID == "allow" {
		reason := a.Plain("add-reason", "reason…", "deny with a reason", a.slot(-buttonWidth-kit.ButtonGap-64, 64), a.openBox)
		reason.SetFont(appkit.Font_SystemFontOfSize(11))
		a.row = append(a.row, reason)
	}
}

func (a *answers) sendOrOpen() {
	if a.box == nil || a.box.StringValue() == "" {
		a.openBox()
	} else {
		a.denyWith(a.box.StringValue())
	}
}

// denyWith denies for a reason, if the text is one.
func (a *answers) denyWith(text string) {
	answer, typed := card.Typed(text)
	if doubt := card.NoReason(text); typed && doubt != "" {
		a.hint.Set(" " + card.Sentence(doubt+", so nothing was denied"))
	} else if typed {
		a.answer(answer)
	}
}

// refusal takes along a reason that has been typed.
func (s *sheet) refusal(c card.Card) wire.Answer {
	if s.box == nil || c.Yes.ID == "" || card.NoReason(s.box.StringValue()) != "" { // a question's box holds an answer
		return c.No.Answer
	}
	answer, _ := card.Typed(s.box.StringValue())
	return answer
}

// secondStep is a row that takes the buttons' place. Cancel stands where the first click was, so that a double click does nothing.
type secondStep struct {
	id, question          string
	yes, cancel           card.Button
	textAt, yesAt, backAt float64
}

var (
	stopping = secondStep{
		"confirm", "stop the whole session?",
		card.Button{ID: "stop", Title: "stop", Says: "deny this call and interrupt the agent"}, card.Button{ID: "cancel", Title: "cancel", Says: "go back"},
		0, -2*buttonWidth - kit.ButtonGap, -buttonWidth,
	}
	allowing = secondStep{
		"really", "really allow it?",
		card.Button{ID: "really-allow", Title: "allow", Says: "allow this destructive call"}, card.Button{ID: "go-back", Title: "cancel", Says: "go back"},
		buttonWidth + 24, -2*buttonWidth - kit.ButtonGap, 0,
	}
)

// confirmation adds such a row, hidden, and returns what shows it for an answer.
func (a *answers) confirmation(step secondStep) func(wire.Answer) {
	question := kit.NewCanvas()
	a.Place(question, "", kit.At(margin-2+step.textAt, a.height+3, 220-step.textAt+28, 18))
	asks := question.Label(step.id, step.question, kit.Strong, kit.At(0, 0, 220-step.textAt+28, 18))
	var second []appkit.IView
	var pending wire.Answer
	swap := func(hide, show []appkit.IView) {
		for _, view := range hide {
			view.SetHidden(true)
		}
		for _, view := range show {
			view.SetHidden(false)
		}
		a.guard()
	}
	second = []appkit.IView{
		question, a.filled(step.yes, appkit.Color_SystemRedColor(), step.yesAt, buttonWidth, func() { a.answer(pending) }),
		a.button(step.cancel, step.backAt, buttonWidth, func() { swap(second, a.row) }),
	}
	swap(second, nil)
	return func(answer wire.Answer) {
		pending = answer
		switch {
		case answer.Always:
			asks.Set("allow it always?")
		case answer.ForRun:
			asks.Set("for the whole run?")
		default:
			asks.Set(step.question)
		}
		swap(a.row, second)
	}
}
