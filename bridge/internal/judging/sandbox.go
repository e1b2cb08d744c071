package judging

import (
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/calls"
	"bezel/gems"
)

// confine issues the ticket of a call that is approved as confined. If that fails, it judges the call as one that cannot be.
func (j *Judge) confine(a *attempt, policy gems.Policy, judgement approval.Judgement) (*adapter.Run, approval.Judgement) {
	if !judgement.Confined || a.step.Consent != calls.Unanswered {
		return nil, judgement
	}
	run, err := j.Sandbox.Confine(a.step.Call, a.event, policy, judgement.Verdict)
	if err != nil {
		a.unticketed = err.Error()
		judgement = a.judge(policy)
	}
	return run, judgement
}

// withRun says how a command that is let through must run.
func (j *Judge) withRun(reply adapter.Reply, a attempt, confined *adapter.Run, repository string) adapter.Reply {
	carries := a.event.Stage == adapter.Request || a.event.Confinement.Unasked == approval.AtOnce
	switch {
	case confined != nil:
		reply.Run = confined
	case carries && reply.Decision != approval.Deny:
		reply.Run = j.Sandbox.Release(a.step.Call, a.event, repository)
	}
	return reply
}

func pinned(policy gems.Policy, verdict approval.Verdict) string {
	if !policy.Sandboxed() {
		return ""
	}
	return verdict.Repository
}

// summons has an agent ask about a command that it would run unasked, where that is how the command gets confined.
func summons(judgement approval.Judgement) adapter.Reply {
	if !judgement.Summon {
		return adapter.Reply{}
	}
	return adapter.Reply{Decision: approval.Ask, Reason: "Bezel runs commands in its sandbox."}
}

// confinedMark is what the history says of a command while the sandbox is on. Of an agent's own sandbox it says nothing.
func confinedMark(a attempt, policy gems.Policy, judgement approval.Judgement) *bool {
	if !policy.Sandbox || a.event.Call.Kind != approval.Shell || judgement.Gate && a.event.Confinement.Own {
		return nil
	}
	return &judgement.Confined
}
