// Package judging takes agents' events: it judges their calls, holds those that ask, and judges those again when policy changes.
package judging

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/confine"
	"bezel/bridge/internal/denials"
	"bezel/bridge/internal/hookcheck"
	"bezel/bridge/internal/keeper"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/internal/team"
	"bezel/bridge/internal/trust"
	"bezel/bridge/internal/unasked"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/gems/watch"
	"bezel/internal/visible"
)

// Judge handles the events of all sessions. Its exported fields must be set before it is used.
type Judge struct {
	Store    *gems.Store
	Sessions *sessions.Registry
	Calls    *calls.Tracker
	Board    *board.Board
	Denials  *denials.List
	Team     team.Team
	Trust    *trust.Offers
	GitHooks *hookcheck.Check
	Keeper   *keeper.Keeper
	Sandbox  *confine.Sandbox
	Hosts    *confine.Hosts
	Unasked  *unasked.Ledger
	Watcher  *watch.Watcher
	Hub      *stream.Hub
	Chores   *bounded.Chores

	Refreshing func() // for the parts beyond it that follow files too

	refreshes atomic.Int64
	passing   atomic.Bool // some policy has a fault that ends by itself

	mu        sync.Mutex
	followers map[*sessions.Session]*follower
}

// Handle answers one hook, whose process is pid. If its request must wait, held is called first.
// The request stays for as long as the context does.
func (j *Judge) Handle(ctx context.Context, hook wire.Hook, pid int, held func(wire.Held)) (adapter.Reply, error) {
	agent, err := agents.Find(hook.Agent)
	event := hook.Event
	if err != nil || event.Stage == adapter.Ignored {
		return adapter.Reply{}, err
	}
	if strings.HasPrefix(event.Session, wire.ProbeSession) {
		return adapter.Reply{Decision: approval.Deny, Reason: event.Session}, nil
	}
	s, isNew := j.Sessions.Meet(agent, hook, pid)
	if isNew {
		j.welcome(s)
	}
	var reply adapter.Reply
	switch {
	case event.Stage == adapter.End:
		j.end(s)
		return reply, nil
	case event.Asks():
		reply = j.answer(ctx, s, event, held)
		if reply.Alert && (reply.Decision == approval.Ask || event.Stage == adapter.Request && agent.OptIn == "") {
			s.AsksInTerminal()
		}
	default:
		j.progress(s, event)
	}
	if reply.Alert {
		j.Hub.Alert(s.ID, strings.TrimPrefix(reply.Notice, "◆ "))
		reply.Alert = !j.Hub.Viewed() // otherwise the hook would raise a second one
	}
	if ctx.Err() == nil {
		j.deliver(s, event, &reply)
	}
	reply.Reason, reply.Context = visible.Lines(reply.Reason), visible.Lines(reply.Context)
	return reply, nil
}

// welcome makes room for a new session, and puts its gem among the recent ones.
func (j *Judge) welcome(s *sessions.Session) {
	busy := map[*sessions.Session]bool{s: true}
	for _, card := range j.Board.List(isCall) {
		busy[card.Session] = true
	}
	for _, old := range j.Sessions.Surplus(func(s *sessions.Session) bool { return busy[s] }) {
		j.Sessions.Remove(old)
		j.Chores.Go(func() { j.end(old) })
	}
	if shard := s.Shard(); shard.Tree != "" {
		j.chore(func() error { return j.Store.Seen(shard.Root) })
	}
}

// chore does in the background a write that no answer depends on.
func (j *Judge) chore(work func() error) {
	j.Chores.Go(func() {
		if err := work(); err != nil {
			j.Hub.Notice("", err.Error())
		}
	})
}

func (j *Judge) end(s *sessions.Session) {
	j.Sessions.Remove(s)
	for _, card := range j.Board.Of(s) {
		ending := board.Ending{Outcome: history.Interrupted}
		if h, holds := card.Resolver.(holder); holds { // in case its agent goes on after all
			ending.Reply = h.held().backToAgent("its session ended")
		}
		j.Board.End(card.ID, ending)
	}
	j.Team.Unreachable(s)
	j.Trust.Forget(s)
	j.unfollow(s)
	j.Calls.EndAll(s)
	j.Keeper.Forget(s)
	j.Hub.Publish(wire.Event{Type: wire.ShardEnded, Shard: s.ID})
}

// progress ends the requests and the calls that an event shows to be over. None of them gets a decision.
func (j *Judge) progress(s *sessions.Session, event adapter.Event) {
	withdraw := func(outcome history.Outcome, over func(id int, held *heldCall) bool) {
		for id, held := range j.heldCalls(s) {
			if held.event.Subagent == event.Subagent && over(id, held) {
				j.Board.End(id, board.Ending{Outcome: outcome})
			}
		}
	}
	switch event.Stage {
	case adapter.PostTool:
		original := event
		original.Call.Text = j.Sandbox.Original(s, event.Call.Text)
		j.Calls.Finish(s, original, func(call *calls.Call) {
			j.Sandbox.Finish(call, event)
			withdraw(history.Answered, func(_ int, held *heldCall) bool { return held.step.Call == call })
		})
		if event.Call.Kind == approval.Proposal {
			j.finishPlan(s, event)
		}
	case adapter.Answered:
		withdraw(history.Answered, func(id int, held *heldCall) bool {
			return cmp.Or(held.event.RequestID, strconv.Itoa(id)) == event.RequestID
		})
	case adapter.Stop, adapter.SubagentStop:
		// With no decision, a call that only Bezel holds would run.
		withdraw(history.Answered, func(_ int, held *heldCall) bool { return held.event.Stage == adapter.Request && s.Agent.OptIn == "" })
		j.Calls.EndTurn(s, event.Subagent)
	case adapter.Interrupt:
		withdraw(history.Interrupted, func(int, *heldCall) bool { return true })
		j.Calls.EndTurn(s, event.Subagent)
	case adapter.Prompt: // not every agent says when a turn ends
		j.Calls.EndTurn(s, event.Subagent)
	}
	j.Keeper.Follow(s, event)
	j.policy(s, event.Dir)
}

// finishPlan takes a plan's call that has run for an acceptance in the terminal.
func (j *Judge) finishPlan(s *sessions.Session, event adapter.Event) {
	if event.Failed {
		s.DropPlan()
		return
	}
	s.Policy(event.Dir)
	s.AcceptPlan()
}

// deliver adds to a reply what waits to be said, as far as the event can carry it.
func (j *Judge) deliver(s *sessions.Session, event adapter.Event, reply *adapter.Reply) {
	if event.ShowsNotice || event.Asks() {
		reply.Notice = strings.TrimSpace(strings.Join(append(s.TakeNotices(), reply.Notice), "\n"))
	}
	switch {
	case event.Subagent != "":
	case event.TakesText:
		reply.Context = j.Team.Deliver(s)
	case event.Stage == adapter.Stop:
		j.Team.Wake(s)
	}
}
