package bridge

import (
	"context"
	"slices"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/gems/checks"
)

// judge returns an event's verdict, and whether it is only a gate: one that the agent would not have raised, so that Bezel must not allow.
func judge(s *shard, event adapter.Event, policy gems.Policy) (verdict approval.Verdict, gate bool) {
	policy.Own = event.Own
	if event.Stage == adapter.Request && !event.AllowsAll && !policy.Unasked(event.Call, event.Unasked) &&
		!slices.Contains(policy.Settings.LeaveRequests, s.agent.Name) {
		return policy.Judge(event.Call), false
	}
	return policy.Gate(event.Call), true
}

// answer judges a call, and waits for a person where it asks.
func (b *Bridge) answer(ctx context.Context, s *shard, event adapter.Event, held func(wire.Held)) adapter.Reply {
	key := fingerprint(event.Call)
	b.mu.Lock()
	if event.Stage == adapter.PreTool {
		s.calls.begin(event, key)
		s.retried = s.retried && len(s.calls.allowed) > 0
	} else if event.Call.Dir == "" {
		event.Call.Dir = s.calls.folders[key]
		delete(s.calls.folders, key)
	}
	answered, generation := event.Stage == adapter.Request && s.calls.answered(event), b.generation
	b.mu.Unlock()

	policy := b.policy(s)
	verdict, gate := judge(s, event, policy)
	r := &request{shard: s, event: event, fingerprint: key, gate: gate}
	if verdict.Decision != approval.Ask || answered {
		reply := b.settle(r, verdict, answered)
		if reply.Decision != approval.Deny {
			b.takeBaseline(r)
		}
		return reply
	}
	b.takeBaseline(r) // it may be allowed in the terminal, and run before Bezel hears of it

	r.Request = wire.Request{
		Origin: s.origin(event), Kind: event.Call.Kind, Tool: event.Call.Tool, Target: event.Call.Target(), Call: &r.event.Call, Tree: s.Tree,
		CanStop: event.CanStop, OwnPrompt: s.agent.OwnPrompt && event.Stage == adapter.Request && event.Subagent == "",
	}
	r.reply = make(chan adapter.Reply, 1)
	r.describe(verdict, offer(r, verdict, policy))
	b.mu.Lock()
	r.Terminal = s.terminal
	b.mu.Unlock()
	if r.Kind == approval.Proposal {
		r.Checks = checks.Find(event.Call.Text, event.Dir, r.Terminal.Path, policy.Place)
	}
	b.mu.Lock()
	b.hold(r, policy.Paused)
	stale, waiting := generation != b.generation, wire.Held{ID: r.ID, Agent: s.process}
	b.mu.Unlock()
	if stale { // the policy changed while the call was being judged
		b.refreshing.Lock()
		b.rejudge(r, b.policy(s))
		b.refreshing.Unlock()
	}
	held(waiting)
	return b.await(ctx, r)
}

func (b *Bridge) await(ctx context.Context, r *request) adapter.Reply {
	select {
	case reply := <-r.reply:
		if reply.Decision == approval.Allow { // what the user did to the hooks meanwhile is not this command's doing
			b.takeBaseline(r)
		}
		if r.gate && reply.Decision == approval.Allow {
			reply.Decision = approval.Pass
		}
		return reply
	case <-ctx.Done():
		b.mu.Lock()
		defer b.mu.Unlock()
		b.end(r, ending{outcome: history.Interrupted})
		return adapter.Reply{}
	}
}

// settle gives a verdict that needs no card.
func (b *Bridge) settle(r *request, verdict approval.Verdict, answered bool) adapter.Reply {
	b.noteUse(verdict)
	b.mu.Lock()
	defer b.mu.Unlock()
	entry := history.Entry{By: history.ByPolicy, Source: verdict.Source, Reason: verdict.Reason, Guarded: verdict.Guarded}
	reply := adapter.Reply{Decision: approval.Allow}
	retriable := verdict.Decision == approval.Deny && verdict.Source != approval.ByAdministrator
	switch {
	case verdict.Source == approval.ByLimit:
		entry.Outcome, reply = history.HandedBack, steppedAside(verdict.Reason)
	case verdict.Decision == approval.Pass && verdict.Source == "":
		return adapter.Reply{}
	case verdict.Decision == approval.Pass:
		entry.Outcome, reply = history.HandedBack, adapter.Reply{}
	case answered && (verdict.Decision != approval.Deny || retriable && r.shard.retried):
	case retriable && b.useRetry(r):
		entry.Outcome, entry.By, entry.Reason = history.Allowed, history.ByUser, "retried, although "+verdict.Reason
	case verdict.Decision == approval.Deny:
		entry.Outcome, reply = history.Denied, b.deny(r, verdict)
		entry.ID = r.denial
	default:
		entry.Outcome = history.Allowed
	}
	if entry.Outcome != "" {
		b.record(r.shard, r.event.Call, entry)
	}
	// Where the agent's own settings refuse the call, even the user's retry leaves it to them.
	if reply.Decision == approval.Allow && (r.gate || verdict.Decision == approval.Deny && len(r.event.Own) > 0) {
		reply.Decision = approval.Pass
	}
	return reply
}

func steppedAside(why string) adapter.Reply {
	return adapter.Reply{Notice: "◆ Bezel stopped watching this call, so the agent goes by its own rules: " + why, Alert: true}
}

func (b *Bridge) noteUse(verdict approval.Verdict) {
	if len(verdict.Used) > 0 && verdict.Decision != approval.Pass {
		b.chore(func() error { return b.store.NoteUse(verdict.Used, b.clock.Now()) })
	}
}

// choices is what a card offers beyond this one call.
type choices struct {
	approval.Offer
	inAgent bool
}

// offer prefers the agent's own suggestions where it is only the mode that asks: a rule in the agent gets past nothing else.
func offer(r *request, verdict approval.Verdict, policy gems.Policy) choices {
	inAgent := !r.gate && !policy.WatchEveryCall && verdict.Source == approval.ByMode && policy.Sound(r.event.Call, r.event.Suggested)
	return choices{policy.Offer(r.event.Call), inAgent}
}

// rejudge ends a held request that the policy now settles, and brings the card of any other up to date.
func (b *Bridge) rejudge(r *request, policy gems.Policy) {
	if r.reply == nil {
		return
	}
	verdict, _ := judge(r.shard, r.event, policy)
	var offered choices
	if verdict.Decision == approval.Ask {
		offered = offer(r, verdict, policy)
	}
	b.noteUse(verdict)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held[r.ID] != r {
		return
	}
	end := ending{outcome: history.HandedBack, by: history.ByPolicy, source: verdict.Source, reason: verdict.Reason}
	switch verdict.Decision {
	case approval.Ask:
		if r.describe(verdict, offered); policy.Paused {
			b.surface(r)
		}
		return
	case approval.Allow:
		end.outcome, end.reply.Decision = history.Allowed, approval.Allow
	case approval.Deny:
		end.outcome, end.reply = history.Denied, b.deny(r, verdict)
	}
	b.end(r, end)
}
