package bridge

import (
	"cmp"
	"fmt"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/gems/githooks"
)

const maxHeld = 1000

// request is something that waits for an answer.
type request struct {
	wire.Request
	shard *shard

	// For a tool call.
	event       adapter.Event
	fingerprint string
	gate        bool
	reply       chan adapter.Reply // has room for the one reply
	guarded     bool
	ownRules    []rules.Rule // what Bezel itself would save
	twins       int          // calls just like it that were allowed while it waited, and whose ends are not its own
	timers      []func() bool
	denial      int // the id of its automatic denial

	claims []gems.Claim    // for a trust card
	hooks  githooks.Report // for a git-hooks card
}

func (r *request) describe(verdict approval.Verdict, offered choices) {
	r.Reason, r.Source, r.Span, r.LosesWork, r.guarded = verdict.Reason, verdict.Source, verdict.Span, verdict.LosesWork, verdict.Guarded
	r.Always, r.AlwaysInAgent, r.AlwaysDeny, r.ForRun = offered.Always, offered.inAgent, offered.AlwaysDeny, offered.ForRun
	if r.ownRules = offered.Always; offered.inAgent {
		r.Always = r.event.Suggested
	}
}

// add puts a request among those that wait. The caller holds the lock.
func (b *Bridge) add(r *request) {
	b.lastID++
	r.ID, r.Since = b.lastID, b.clock.Now()
	b.held[r.ID] = r
	b.publish(wire.Event{Type: wire.PendingChanged, ID: r.ID, Shard: r.shard.id})
}

// hold makes a call wait, until shortly before its agent would give up. The caller holds the lock.
func (b *Bridge) hold(r *request, paused bool) {
	if len(b.held) >= maxHeld {
		const full = "1,000 requests are waiting already"
		b.record(r.shard, r.event.Call, history.Entry{Outcome: history.HandedBack, By: history.ByPolicy, Source: approval.ByLimit, Reason: full})
		r.reply <- steppedAside(full)
		return
	}
	b.add(r)
	r.shard.planOffered = r.shard.planOffered || r.Kind == approval.Proposal
	b.after(r, r.shard.agent.Wait, func() {
		b.end(r, ending{outcome: history.Expired, reply: steppedAside(fmt.Sprintf("nobody answered within %s's time limit", r.shard.agent.Title))})
	})
	if !paused {
		b.askLead(r)
	}
}

// after calls a function with the lock held, unless the request has ended by then.
func (b *Bridge) after(r *request, wait time.Duration, call func()) {
	r.timers = append(r.timers, b.clock.After(wait, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.held[r.ID] == r {
			call()
		}
	}))
}

// ending is how a request ends. With no reply, its agent gets no decision.
type ending struct {
	outcome history.Outcome
	by      string
	source  approval.Source
	reason  string
	reply   adapter.Reply
}

// end ends a request, if nothing else has. The caller holds the lock.
func (b *Bridge) end(r *request, e ending) {
	if b.held[r.ID] != r {
		return
	}
	delete(b.held, r.ID)
	for _, stop := range r.timers {
		stop()
	}
	if e.reply.Decision == approval.Deny {
		delete(r.shard.baselines, r.fingerprint)
	}
	for _, other := range b.held {
		if e.outcome == history.Allowed && other.shard == r.shard && other.fingerprint == r.fingerprint {
			other.twins++
		}
	}
	entry := history.Entry{ID: cmp.Or(r.denial, r.ID), Outcome: e.outcome, By: e.by, Source: cmp.Or(e.source, r.Source), Reason: cmp.Or(e.reason, r.Reason), Guarded: r.guarded}
	if !e.reply.Always {
		entry.Always = r.ownRules
	}
	b.record(r.shard, *r.Call, entry)
	b.publish(wire.Event{Type: wire.PendingChanged, ID: r.ID, Shard: r.shard.id})
	if r.reply != nil {
		r.reply <- e.reply
	}
}
