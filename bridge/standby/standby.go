// Package standby answers an agent when no bridge does. Deny rules and plan mode hold. Ask rules and the guard on
// every call hold where the agent can be told to ask. All else is left to the agent.
package standby

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/saved"
	"bezel/bridge/internal/tickets"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/folder"
	"bezel/internal/visible"
)

// Hook is one run of the hook.
type Hook struct {
	Dir   string // Bezel's folder
	Env   adapter.Env
	Agent adapter.Adapter
	Event adapter.Event
	Held  bool // the event had a card when the bridge went
}

// Answer judges the event from the files alone. Cause is why the bridge did not.
func (h Hook) Answer(cause error) adapter.Reply {
	if h.Event.Stage == adapter.End || h.Event.Stage == adapter.Start && h.relaunched() {
		_ = saved.Remove(h.Dir, h.key()) // otherwise it stays as it would had this event been missed
	}
	if !h.Event.Asks() && h.Event.Stage != adapter.Start {
		return adapter.Reply{}
	}
	policy := h.policy()
	if len(policy.Faults) > 0 {
		cause = fmt.Errorf("%w; and only the last good deny and ask rules hold, since %s", cause, policy.Faults[0])
	}
	reply := h.StepAside(cause)
	if !h.Event.Asks() {
		return reply
	}
	// With nobody to answer cards, only what the user wrote down, and the guard on every call, stop one.
	policy.WatchEveryCall, policy.Paused = false, false
	verdict := policy.Decide(h.Agent.Name, approval.Case{Call: h.Event.Call}).Verdict
	asks, why := verdict.Decision == approval.Ask || h.Held, cmp.Or(verdict.Reason, "its card was waiting")
	run, unconfined := h.confine(policy)
	if unconfined != "" && !asks {
		asks, why = true, unconfined
	}
	reply.Run = run
	switch {
	case verdict.Decision == approval.Deny:
		reply.Decision, reply.Reason = approval.Deny, adapter.Denial(verdict).Reason
	case asks && h.Event.Stage == adapter.PreTool && h.Agent.CanAsk:
		reply.Decision, reply.Reason = approval.Ask, "Bezel is not there to ask you: "+visible.Line(why)+"."
	case asks && (h.Event.Stage == adapter.PreTool || h.Agent.OptIn != ""):
		// This call may run in spite of a rule or a card, which the user must hear of every time.
		reply.Notice = fmt.Sprintf("◆ Bezel stopped watching, and %s cannot be told to ask although %s: %v", h.Agent.Title, why, cause)
		reply.Alert = true
	}
	return reply
}

// confine keeps in the sandbox a command that would have run there, where that takes no approval. Otherwise it says why one must ask.
func (h Hook) confine(policy gems.Policy) (run *adapter.Run, why string) {
	if !policy.Sandboxed() || h.Event.Stage != adapter.PreTool || h.Event.Confinement.Unasked == approval.OutOfReach {
		return nil, ""
	}
	const unconfined = "it would run outside the sandbox"
	judgement := policy.Decide(h.Agent.Name, h.Event.Case())
	switch {
	case judgement.Summon || judgement.Decision == approval.Ask && !h.Event.Confinement.Possible:
		return nil, unconfined
	case !judgement.Confined && judgement.Decision != approval.Ask:
		return nil, ""
	}
	h.Event.Confinement.Mute = true // no bridge will hear of it
	_, run, err := tickets.Issue(h.key(), h.Event, policy, judgement.Verdict)
	if err != nil {
		return nil, unconfined + ", since " + err.Error()
	}
	return run, ""
}

func (h Hook) key() string { return saved.Key(h.Agent.Name, saved.ID(h.Event)) }

// relaunched reports whether a session starts again with a mode of its own, where no process tells this run from the stored one.
func (h Hook) relaunched() bool {
	session, found, _ := saved.Read(h.Dir, h.key())
	return found && session.Process.PID == 0 && h.Env.Get(wire.OverrideVariable) != ""
}

func (h Hook) policy() gems.Policy {
	store := gems.At(h.Dir, h.Env.Home)
	store.KeepLastGood(func(err error) { fmt.Fprintln(os.Stderr, "◆ Bezel:", visible.Line(err.Error())) })
	session, found, unreadable := saved.Read(h.Dir, h.key())
	if !found {
		session = saved.New(store, h.Agent.Name, h.Event)
	}
	if !found || session.Gone() { // the bridge has not seen this run of the agent
		override, _ := approval.ParseMode(h.Env.Get(wire.OverrideVariable))
		session.Default, _ = approval.ParseMode(h.Env.Get(wire.DefaultVariable))
		session.Override, session.Plan.Accepted = cmp.Or(override, session.Override), nil
	}
	policy := store.PolicyAfterPlan(session.Follow(h.Event.Dir).Shard(h.Event.Dir), session.Plan.Accepted)
	policy.AddFault(unreadable)
	return policy
}

// quietFor is how long the user is spared a second notice that Bezel has stepped aside.
const quietFor = 10 * time.Minute

// StepAside gives no decision and says so: always on standard error, and once in a while where the user is sure to see it.
func (h Hook) StepAside(cause error) adapter.Reply {
	notice := fmt.Sprintf("◆ Bezel stopped watching, so %s goes by its own rules: %v", h.Agent.Title, cause)
	stamp := filepath.Join(h.Dir, "stepped-aside")
	if h.Dir == "" || toldLately(stamp) {
		fmt.Fprintln(os.Stderr, visible.Line(notice))
		return adapter.Reply{}
	}
	if folder.Make(h.Dir) == nil {
		_ = os.WriteFile(stamp, []byte("\n"), 0o600) // without it the user is only told more often
	}
	return adapter.Reply{Notice: notice, Alert: true}
}

// toldLately does not believe a stamp from the future, which a clock that was set back leaves.
func toldLately(stamp string) bool {
	info, err := os.Stat(stamp)
	if err != nil {
		return false
	}
	age := time.Since(info.ModTime())
	return age > -time.Second && age < quietFor
}
