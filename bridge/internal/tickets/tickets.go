// Package tickets makes a sandbox's ticket of an approved call, for the bridge and for the hook with no bridge.
package tickets

import (
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/gems"
	"bezel/internal/sandbox"
)

// Issue writes the ticket, and says how its agent is to use it.
func Issue(session string, event adapter.Event, policy gems.Policy, verdict approval.Verdict) (sandbox.Ticket, *adapter.Run, error) {
	policy.Place.GitFiles = event.GitSettings
	scope := sandbox.ScopeOf(policy.Policy, event.Call.Dir, verdict.Footprint.Worktrees...)
	ticket, err := sandbox.Issue(sandbox.Job{Command: event.Call.Text, Session: session, Scope: scope, Explain: event.Confinement.Mute})
	return ticket, &adapter.Run{Line: ticket.Line(), Env: map[string]string{sandbox.TicketVariable: string(ticket)}}, err
}
