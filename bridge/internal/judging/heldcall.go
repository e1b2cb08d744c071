package judging

import (
	"cmp"
	"context"
	"iter"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/wire"
	"bezel/gems"
)

// heldCall is a tool call whose hook waits for its card.
type heldCall struct {
	*Judge
	attempt
	gate     bool               // the agent would not have asked
	reply    chan adapter.Reply // has room for the one reply
	released calls.Step         // set before the reply is sent
}

// holder is a heldCall, or a kind of request that is built on one.
type holder interface{ held() *heldCall }

func (c *heldCall) held() *heldCall { return c }

func isCall(card *board.Card) bool {
	_, holds := card.Resolver.(holder)
	return holds
}

// heldCalls yields a session's held calls with their ids, the oldest first.
func (j *Judge) heldCalls(s *sessions.Session) iter.Seq2[int, *heldCall] {
	return func(yield func(int, *heldCall) bool) {
		for _, card := range j.Board.Of(s) {
			if h, holds := card.Resolver.(holder); holds && !yield(card.ID, h.held()) {
				return
			}
		}
	}
}

func (c *heldCall) describe(card *board.Card, policy gems.Policy, j approval.Judgement) {
	card.Unconfined = policy.Sandboxed() && card.Kind == approval.Shell && (!j.Gate || !c.event.Confinement.Own)
	card.Did = history.DeedsOf(j.Verdict)
	card.Pinned = pinned(policy, j.Verdict)
	card.Reason, card.Source, card.Span, card.LosesWork, card.Guarded = j.Reason, j.Source, j.Span, j.LosesWork, j.Guarded
	card.Offer, card.Always, card.AlwaysDeny, card.ForRun = j.Offer, j.Offer.Always, j.Offer.AlwaysDeny, j.Offer.ForRun
	card.Risk, card.AlwaysInAgent = cmp.Or(j.Risk, approval.Routine), j.AgentSaves
	if j.AgentSaves {
		card.Always = c.event.Suggested
	}
}

func (c *heldCall) await(ctx context.Context, id int) adapter.Reply {
	select {
	case reply := <-c.reply:
		if reply.Decision == approval.Allow || reply.Decision != approval.Deny && !c.step.Prompted() {
			c.Keeper.Again(c.step.Call)
		}
		if reply.Decision != approval.Deny {
			c.released.Observed()
		}
		if reply.Decision == approval.Allow && c.gate {
			reply.Decision = approval.Pass
		}
		return reply
	case <-ctx.Done():
		c.Board.End(id, board.Ending{Outcome: history.Interrupted})
		return adapter.Reply{}
	}
}

// Resolve allows or denies the call. Saving a rule is all that can fail, so it comes before any other effect.
func (c *heldCall) Resolve(card board.Card, answer wire.Answer, by actor.Actor) (board.Ending, error) {
	note, err := card.Extend(answer, c.Store)
	if err != nil {
		return board.Ending{}, err
	}
	if answer.Decision == approval.Deny {
		return c.refusal(card, answer, by, note), nil
	}
	c.step.Allow(calls.Allowed)
	reply := adapter.Reply{Decision: approval.Allow, Always: answer.Always && card.AlwaysInAgent, Answers: answer.Answers}
	reply.Run = c.Sandbox.Release(c.step.Call, c.event, card.Pinned)
	return board.Ending{Outcome: history.Allowed, Reply: reply, Note: note}, nil
}

func (c *heldCall) refusal(card board.Card, answer wire.Answer, by actor.Actor, note string) board.Ending {
	reply := adapter.Reply{Decision: approval.Deny, Reason: answer.Reason, Stop: answer.Stop && card.CanStop}
	switch {
	case answer.Reason != "":
	case by.Role == actor.Lead:
		reply.Reason = "Your lead denied this call."
	case reply.Stop:
		reply.Reason = "The user stopped the session."
	default:
		reply.Reason = "The user denied this call."
	}
	ending := board.Ending{Outcome: history.Denied, Reason: answer.Reason, Reply: reply, Note: note}
	if reply.Stop {
		ending.Outcome = history.Stopped
	} else if answer.Stop {
		ending.Note = card.AgentTitle + " cannot be stopped from here, so only this call was denied"
	}
	return ending
}

// Ended replies to the hook, and applies to the other requests what the answer has changed.
func (c *heldCall) Ended(card board.Card, ending board.Ending) {
	if ending.Reply.Decision == approval.Deny {
		c.step.Refuse()
	}
	// What happened while the call could not be running is not its doing.
	c.released = c.step
	if ending.Reply.Decision == approval.Allow || !c.step.Prompted() {
		c.released = c.step.Again()
	}
	c.step.Release()
	answer := ending.Answer
	if answer.Stop && ending.Reply.Stop { // these need the denial too: with no decision, one held at the pre-tool event would run
		ending.Answer = wire.Answer{}
		for id := range c.heldCalls(card.Session) {
			c.Board.End(id, ending)
		}
	}
	c.reply <- ending.Reply
	if ending.Reply.Always {
		c.cover(card)
	}
	if answer.Always || answer.ForRun {
		c.Refresh()
	}
}
