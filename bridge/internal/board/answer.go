package board

import (
	"errors"
	"fmt"
	"time"

	"bezel/approval"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/queue"
	"bezel/bridge/wire"
)

// answerWait is how long an answer waits for another to the same request.
const answerWait = 2 * time.Second

// NotWaiting is the error for an id that no waiting request has.
func NotWaiting(id int) error {
	return fmt.Errorf("%w: request %d is not waiting; see bezel pending", wire.ErrNotFound, id)
}

// Changed is the error for an answer to an earlier revision.
func Changed(id int) error {
	return fmt.Errorf("%w: request %d now offers something else than was shown; look at it again", wire.ErrChanged, id)
}

// Answer answers a request. With an error it has done nothing.
func (b *Board) Answer(id int, answer wire.Answer, by actor.Actor) (wire.Result, error) {
	if card, waits := b.Get(id); waits && card.ForLead {
		by = by.Toward(card.Session.Key)
	}
	if err := by.May(RightsFor(answer)); err != nil {
		return wire.Result{}, err
	}
	claim, err := b.queue.Claim(id, answerWait)
	if errors.Is(err, queue.ErrEnded) {
		return wire.Result{}, NotWaiting(id)
	} else if err != nil {
		return wire.Result{}, fmt.Errorf("request %d was not answered: %w", id, err)
	}
	ending, err := resolve(claim.Item, answer, by)
	if err != nil {
		claim.Release()
		return wire.Result{}, err
	}
	ending.By, ending.Channel, ending.Answer = by.Name(), by.Channel, answer
	b.finish(claim, ending)
	return wire.Result{Note: ending.Note}, nil
}

// RightsFor returns what an answer takes.
func RightsFor(answer wire.Answer) actor.Rights {
	if answer.Always || answer.ForRun || answer.Stop {
		return actor.AnswerOnce | actor.Extend
	}
	return actor.AnswerOnce
}

func resolve(card Card, answer wire.Answer, by actor.Actor) (Ending, error) {
	allows := answer.Decision == approval.Allow
	switch {
	case !allows && answer.Decision != approval.Deny:
		return Ending{}, fmt.Errorf(`the decision is %q, and must be "allow" or "deny"`, answer.Decision)
	case allows && answer.Stop || !allows && answer.ForRun:
		return Ending{}, errors.New("stop goes with deny, and for the run with allow")
	case answer.Revision != 0 && answer.Revision != card.Revision:
		return Ending{}, Changed(card.ID)
	}
	return card.Resolver.Resolve(card, answer, by)
}
