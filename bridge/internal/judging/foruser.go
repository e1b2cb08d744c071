package judging

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/wire"
	"bezel/gems/checks"
)

// heldPlan is a plan that waits to be accepted.
type heldPlan struct{ *heldCall }

// Resolve takes the session out of plan mode, or leaves it there. Either way the model hears of checks that cannot run.
func (p heldPlan) Resolve(card board.Card, answer wire.Answer, by actor.Actor) (board.Ending, error) {
	ending, err := p.heldCall.Resolve(card, answer, by)
	if err != nil {
		return ending, err
	}
	unrunnable := gaps(card.Checks)
	if answer.Decision == approval.Deny {
		card.Session.DropPlan()
		ending.Reply.Reason = strings.TrimSpace(cmp.Or(answer.Reason, "The user rejected the plan.") + "\n" + unrunnable)
		return ending, nil
	}
	card.Session.OfferPlan() // the answer to another plan of its may have cleared that
	card.Session.AcceptPlan()
	if unrunnable != "" {
		card.Session.Post(sessions.Message{Text: unrunnable})
	}
	return ending, nil
}

func (p heldPlan) Ended(card board.Card, ending board.Ending) {
	p.heldCall.Ended(card, ending)
	if ending.Answer.Decision == approval.Allow {
		p.Refresh()
	}
}

func gaps(list []checks.Check) string {
	var lines []string
	for _, check := range list {
		if check.Gap != "" {
			lines = append(lines, fmt.Sprintf("Bezel: the plan's check `%s` could not run here: %s.", check.Command, check.Gap))
		}
	}
	return strings.Join(lines, "\n")
}

// heldQuestion is some questions that wait for their answers.
type heldQuestion struct{ *heldCall }

// Resolve refuses an allow that leaves a question open.
func (q heldQuestion) Resolve(card board.Card, answer wire.Answer, by actor.Actor) (board.Ending, error) {
	open := func(question approval.Question) bool { return answer.Answers[question.Text] == "" }
	if answer.Decision == approval.Allow && slices.ContainsFunc(card.Call.Questions, open) {
		return board.Ending{}, errors.New("each question needs an answer: give --answer LABEL for each, or answer in the agent's terminal")
	}
	return q.heldCall.Resolve(card, answer, by)
}
