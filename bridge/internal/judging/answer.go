package judging

import (
	"cmp"
	"context"
	"fmt"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/denials"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/gems/checks"
)

// attempt is a call at one of the events that can stop it.
type attempt struct {
	step   calls.Step
	event  adapter.Event
	unkept map[string]string // what its checkpoint lacks

	unticketed string // why it could not be confined after all
}

func (a attempt) judge(policy gems.Policy) approval.Judgement {
	policy.Unkept, policy.Unconfinable = a.unkept, cmp.Or(policy.Unconfinable, a.unticketed)
	return policy.Decide(a.step.Session.Agent.Name, a.event.Case())
}

// backToAgent gives no decision, but tells an agent that would run the call to ask, where it can be told.
func (a attempt) backToAgent(why string) adapter.Reply {
	if a.event.Stage == adapter.PreTool && a.step.Session.Agent.CanAsk {
		return adapter.Reply{Decision: approval.Ask, Reason: "Bezel could not ask you about this call: " + why + "."}
	}
	return adapter.Reply{}
}

// steppedAside is backToAgent with a notice.
func (a attempt) steppedAside(why string) adapter.Reply {
	reply := a.backToAgent(why)
	reply.Notice, reply.Alert = "◆ Bezel stopped watching this call, so the agent goes by its own rules: "+why, true
	return reply
}

// confirm waits for the observers, and judges again in the rare case that they have found something since the policy was read.
func (j *Judge) confirm(a attempt, policy gems.Policy, judgement approval.Judgement) approval.Judgement {
	suspect := "this gem's disk was too slow for Bezel to check its git hooks"
	if a.step.Observed() {
		suspect = j.GitHooks.Suspect(a.step.Session.Shard())
	} else {
		a.step.Session.Alert(suspect)
	}
	if suspect == policy.Suspect {
		return judgement
	}
	policy.Suspect = suspect
	return a.judge(policy)
}

// keep takes the checkpoint of a call that may run, and returns the files at risk that it lacks.
// A request goes by the checkpoint of its pre-tool event, which saw all of the call.
func (j *Judge) keep(a attempt, policy gems.Policy, judgement approval.Judgement) map[string]string {
	refused := judgement.Decision == approval.Deny && a.step.Consent != calls.Retried
	if refused || !policy.Checkpoints || !judgement.Footprint.Acts() {
		return nil
	}
	if a.event.Stage == adapter.PreTool || !j.Keeper.Has(a.step.Call) {
		j.Keeper.Take(a.step, a.event, judgement.Footprint)
	}
	return j.Keeper.Unkept(a.step.Call, judgement.Footprint)
}

// answer judges a call, and waits for a person where it asks.
func (j *Judge) answer(ctx context.Context, s *sessions.Session, event adapter.Event, held func(wire.Held)) adapter.Reply {
	a := attempt{step: j.Calls.Reach(s, event), event: event}
	a.event.Call.Dir = a.step.Dir
	refreshes := j.refreshes.Load()
	policy := j.policy(s, event.Dir)
	judgement := a.judge(policy)
	a.unkept = j.keep(a, policy, judgement)
	if len(a.unkept) > 0 {
		judgement = a.judge(policy)
	}
	judgement = j.confirm(a, policy, judgement)
	if ctx.Err() != nil { // its hook has given up, and has told the agent so
		return adapter.Reply{}
	}
	confined, judgement := j.confine(&a, policy, judgement)
	if judgement.Decision != approval.Ask || a.step.Consent != calls.Unanswered {
		return j.withRun(j.answerAtOnce(a, policy, judgement), a, confined, pinned(policy, judgement.Verdict))
	}
	j.Unasked.Settle(a.step.Call)
	call := &heldCall{Judge: j, attempt: a, gate: judgement.Gate, reply: make(chan adapter.Reply, 1)}
	id, added := j.hold(call, judgement, policy)
	if !added {
		const full = "1,000 requests are waiting already"
		j.record(a, history.Entry{Outcome: history.HandedBack, By: history.ByPolicy, Source: approval.ByLimit, Reason: full})
		return a.steppedAside(full)
	}
	if j.refreshes.Load() != refreshes { // the policy changed while the call was being judged
		j.review(s)
	}
	held(wire.Held{ID: id, Agent: s.Process()})
	return call.await(ctx, id)
}

func (j *Judge) record(a attempt, entry history.Entry) {
	entry.Call = a.step.Token
	j.Unasked.Settle(a.step.Call)
	j.Board.Record(a.step.Session, a.step.Session.Origin(a.event), a.event.Call, entry)
}

// answerAtOnce gives a verdict that needs no card.
func (j *Judge) answerAtOnce(a attempt, policy gems.Policy, judgement approval.Judgement) adapter.Reply {
	verdict := judgement.Verdict
	j.noteUse(verdict)
	entry := history.Entry{By: history.ByPolicy, Source: verdict.Source, Reason: verdict.Reason, Guarded: verdict.Guarded, Deeds: history.DeedsOf(verdict)}
	reply := adapter.Reply{Decision: approval.Allow}
	denied, retriable := verdict.Decision == approval.Deny, denials.Retriable(verdict)
	switch {
	case verdict.Source == approval.ByLimit:
		entry.Outcome, reply = history.HandedBack, a.steppedAside(verdict.Reason)
		reply.Decision, reply.Reason = approval.Pass, "" // no rule is known to hold it
	case verdict.Decision == approval.Pass && verdict.Source == "" || verdict.Confined && judgement.Gate:
		return j.leaveToAgent(a, policy, judgement)
	case verdict.Decision == approval.Pass:
		entry.Outcome, reply = history.HandedBack, adapter.Reply{}
	case a.step.Consent == calls.Allowed && !denied:
	case a.step.Consent == calls.Retried && (!denied || retriable):
	case retriable && j.Denials.UseRetry(a.step):
		a.step.Allow(calls.Retried)
		a.step.Consent = calls.Retried
		j.keep(a, policy, judgement)
		entry.Outcome, entry.By, entry.Reason = history.Allowed, history.ByUser, "retried, although "+verdict.Reason
	case denied:
		a.step.Refuse()
		entry.Outcome, entry.ID, reply = history.Denied, j.Denials.Add(a.step, a.event, verdict), adapter.Denial(verdict)
	default:
		entry.Outcome = history.Allowed
	}
	if entry.Outcome == history.Allowed {
		entry.Confined = confinedMark(a, policy, judgement)
	}
	if entry.Outcome != "" {
		j.record(a, entry)
	}
	// Where the agent's own settings refuse the call, even the user's retry leaves it to them.
	if reply.Decision == approval.Allow && (judgement.Gate || denied && len(a.event.Own) > 0) {
		reply.Decision = approval.Pass
	}
	return reply
}

// leaveToAgent gives no decision on a call that its agent has not asked about.
func (j *Judge) leaveToAgent(a attempt, policy gems.Policy, judgement approval.Judgement) adapter.Reply {
	if a.step.Consent != calls.Unanswered {
		return adapter.Reply{}
	}
	entry := history.Entry{Call: a.step.Token, Confined: confinedMark(a, policy, judgement), Guarded: len(judgement.Found.Guardrails) > 0}
	entry.Deeds = history.DeedsOf(judgement.Verdict)
	if judgement.Confined {
		entry.Outcome, entry.By, entry.Source, entry.Reason = history.Allowed, history.ByPolicy, judgement.Source, judgement.Reason
	}
	if judgement.Footprint.Acts() || entry.Confined != nil {
		j.Unasked.Expect(a.step.Call, a.event, entry)
	}
	return summons(judgement)
}

func (j *Judge) noteUse(verdict approval.Verdict) {
	if len(verdict.Used) > 0 && verdict.Decision != approval.Pass {
		j.chore(func() error { return j.Store.NoteUse(verdict.Used, j.Hub.Now()) })
	}
}

// hold puts up a call's card, until shortly before its agent would give up.
func (j *Judge) hold(call *heldCall, judgement approval.Judgement, policy gems.Policy) (id int, added bool) {
	s, event := call.step.Session, call.event
	card := board.Card{Resolver: call, Session: s, ForLead: policy.Worker && !event.Call.Kind.ForUser(), Request: wire.Request{
		Origin: s.Origin(event), Kind: event.Call.Kind, Tool: event.Call.Tool, Target: event.Call.Target(),
		Intent: sessions.Brief(call.step.Intent), Call: &call.event.Call, Tree: policy.Place.Tree, Terminal: s.Terminal(), CanStop: event.CanStop,
		OwnPrompt: s.Agent.OwnPrompt && event.Stage == adapter.Request && event.Subagent == "",
	}}
	call.describe(&card, policy, judgement)
	card.Token = call.step.Token
	if judgement.LosesWork {
		card.Stake = j.Keeper.Stake(call.step.Call, judgement.Footprint)
	}
	switch card.Kind {
	case approval.Proposal:
		card.Resolver, card.Checks = heldPlan{call}, checks.Find(event.Call.Text, event.Dir, card.Terminal.Path, policy.Place)
		s.OfferPlan()
	case approval.Inquiry:
		card.Resolver = heldQuestion{call}
	}
	var lead *sessions.Session
	if card.ForLead && !policy.Paused {
		lead = j.Team.FirstToAsk(s)
	}
	if lead != nil {
		card.WithLead = lead.ID
	}
	call.step.Hold()
	j.Keeper.Hold(call.step)
	card.ID, added = j.Board.AddUpTo(board.MostCalls, card)
	if !added {
		call.step.Release()
		return 0, false
	}
	j.Board.After(card.ID, s.Agent.Wait, func() {
		why := fmt.Sprintf("nobody answered within %s's time limit", s.Agent.Title)
		j.Board.End(card.ID, board.Ending{Outcome: history.Expired, Reply: call.steppedAside(why)})
	})
	if lead != nil {
		j.Team.Ask(lead, card.Request)
	}
	return card.ID, true
}
