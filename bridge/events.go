package bridge

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
)

// Handle answers one hook, whose process is pid. If its request must wait, held is called first.
// The request stays for as long as the context does.
func (b *Bridge) Handle(ctx context.Context, hook wire.Hook, pid int, held func(wire.Held)) (adapter.Reply, error) {
	agent, err := agents.Find(hook.Agent)
	event := hook.Event
	if err != nil || event.Stage == adapter.Ignored {
		return adapter.Reply{}, err
	}
	if strings.HasPrefix(event.Session, wire.ProbeSession) {
		return adapter.Reply{Decision: approval.Deny, Reason: event.Session}, nil
	}
	b.mu.Lock()
	s := b.shardFor(agent, hook, pid)
	b.withdraw(s, event)
	b.mu.Unlock()
	b.checkGitHooks(s, event)

	var reply adapter.Reply
	switch {
	case event.Stage == adapter.End:
		b.mu.Lock()
		defer b.mu.Unlock()
		b.remove(s)
		b.watchFiles()
		return reply, nil
	case event.Asks():
		reply = b.answer(ctx, s, event, held)
	default:
		b.policy(s)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if ctx.Err() == nil {
		b.deliver(s, event, &reply)
	}
	return reply, nil
}

// withdraw ends the requests that an event shows to be over. None of them gets a decision.
func (b *Bridge) withdraw(s *shard, event adapter.Event) {
	// With no decision, a call held at the pre-tool event runs. Only a request that had a prompt can have been answered.
	prompted := func(r *request) bool { return s.agent.OwnPrompt && r.event.Stage == adapter.Request }
	requests := b.requests(func(r *request) bool { return r.shard == s && r.reply != nil && r.event.Subagent == event.Subagent })
	outcome := history.Answered
	switch event.Stage {
	case adapter.PostTool:
		if event.Call.Kind == approval.Proposal && s.planOffered {
			s.acceptPlan()
		}
		key := fingerprint(event.Call)
		requests = slices.DeleteFunc(requests, func(r *request) bool { return !prompted(r) || r.fingerprint != key })
		if len(requests) > 0 && requests[0].twins > 0 {
			for _, r := range requests {
				r.twins = max(r.twins-1, 0)
			}
			return
		}
		requests = requests[:min(len(requests), 1)]
	case adapter.Answered:
		requests = slices.DeleteFunc(requests, func(r *request) bool { return cmp.Or(r.event.RequestID, strconv.Itoa(r.ID)) != event.RequestID })
	case adapter.Stop, adapter.SubagentStop:
		requests = slices.DeleteFunc(requests, func(r *request) bool { return r.event.Stage != adapter.Request || s.agent.OptIn != "" })
	case adapter.Interrupt:
		outcome = history.Interrupted
	default:
		return
	}
	for _, r := range requests {
		b.end(r, ending{outcome: outcome})
	}
}

// deliver adds to a reply what waits to be said, as far as the event can carry it.
func (b *Bridge) deliver(s *shard, event adapter.Event, reply *adapter.Reply) {
	if event.ShowsNotice || event.Asks() {
		reply.Notice, s.notices = strings.TrimSpace(strings.Join(append(s.notices, reply.Notice), "\n")), nil
	}
	if event.Subagent != "" {
		return
	}
	if event.TakesText {
		var lines []string
		for _, m := range b.drain(s) {
			lines = append(lines, m.text)
		}
		reply.Context = strings.Join(lines, "\n")
	} else if event.Stage == adapter.Stop {
		b.reachIdle(s)
	}
}

// drain empties a shard's inbox, and returns the messages that still matter.
func (b *Bridge) drain(s *shard) []message {
	messages := slices.DeleteFunc(s.inbox, func(m message) bool { return m.request != nil && b.held[m.request.ID] == nil })
	s.inbox = nil
	return messages
}
