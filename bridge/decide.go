package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems/checks"
)

var errNotFound = errors.New("not found")

func notWaiting(id int) error {
	return fmt.Errorf("%w: request %d is not waiting; see bezel pending", errNotFound, id)
}

// Decide answers a request for the user.
func (b *Bridge) Decide(id int, answer wire.Answer) (wire.Result, error) {
	return b.decide(id, answer, history.ByUser)
}

// AllowAll allows the routine ones among exactly these requests.
func (b *Bridge) AllowAll(ids []int) (batch wire.Batch) {
	b.deciding.Lock()
	defer b.deciding.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range ids {
		if r, waiting := b.held[id]; waiting && r.Routine() {
			b.allow(r, wire.Answer{}, history.ByUser)
			batch.Allowed++
		} else if waiting {
			batch.Left++
		}
	}
	return batch
}

func (b *Bridge) decide(id int, answer wire.Answer, by string) (wire.Result, error) {
	b.deciding.Lock()
	defer b.deciding.Unlock()
	b.mu.Lock()
	r, waiting := b.held[id]
	if !waiting {
		b.mu.Unlock()
		return wire.Result{}, notWaiting(id)
	}
	shown := r.Request
	b.mu.Unlock()
	if err := check(shown, answer); err != nil {
		return wire.Result{}, err
	}
	if r.reply == nil || answer.Always || answer.ForRun || shown.Kind == approval.Proposal {
		defer b.Refresh() // what the answer changes may settle other requests
	}
	switch shown.Kind {
	case wire.Trust:
		return b.decideTrust(r, answer)
	case wire.GitHooks:
		return b.decideGitHooks(r, answer)
	}
	// A refresh that saw the new rule first would end the request in the policy's name, and show a denial panel for it.
	b.refreshing.Lock()
	defer b.refreshing.Unlock()
	result, err := b.save(r.shard, shown, answer)
	if err != nil {
		return result, err
	}
	b.mu.Lock()
	ended := b.held[id] != r
	switch {
	case ended:
	case answer.Decision == approval.Allow:
		b.allow(r, answer, by)
	default:
		result.Note = cmp.Or(b.refuse(r, answer, by), result.Note)
	}
	b.mu.Unlock()
	if ended {
		return result, notWaiting(id)
	}
	if answer.Always && answer.Decision == approval.Allow && shown.AlwaysInAgent {
		b.coverOthers(r.shard, shown.Always)
	}
	return result, nil
}

func check(r wire.Request, answer wire.Answer) error {
	allows := answer.Decision == approval.Allow
	switch {
	case !allows && answer.Decision != approval.Deny:
		return fmt.Errorf(`the decision is %q, and must be "allow" or "deny"`, answer.Decision)
	case allows && answer.Stop || !allows && answer.ForRun:
		return errors.New("stop goes with deny, and for the run with allow")
	case r.Kind == wire.Trust || r.Kind == wire.GitHooks:
	case answer.Always && (allows && len(r.Always) == 0 || !allows && len(r.AlwaysDeny) == 0):
		return errors.New("no rule can be saved for this call: it would hold a secret, or would not settle the call; answer it once instead")
	case answer.ForRun && len(r.ForRun) == 0:
		return errors.New("this call cannot be allowed for the run: " + r.Reason)
	case allows && r.Kind == approval.Inquiry && slices.ContainsFunc(r.Call.Questions, func(q approval.Question) bool { return answer.Answers[q.Text] == "" }):
		return errors.New("each question needs an answer: give --answer LABEL for each, or answer in the agent's terminal")
	}
	return nil
}

// save stores the rules of an "always", unless the agent is to store them.
func (b *Bridge) save(s *shard, shown wire.Request, answer wire.Answer) (wire.Result, error) {
	if !answer.Always {
		return wire.Result{}, nil
	}
	list := shown.Always
	if answer.Decision == approval.Deny {
		list = shown.AlwaysDeny
	}
	names := make([]string, len(list))
	for i, rule := range list {
		names[i] = rule.String()
	}
	if answer.Decision == approval.Allow && shown.AlwaysInAgent {
		return wire.Result{Note: s.agent.Title + " saves " + strings.Join(names, ", ")}, nil
	}
	return wire.Result{Note: "saved " + strings.Join(names, ", ")}, b.store.AddRules(s.Root, "always", list...)
}

// coverOthers settles the requests that an agent had raised before it got new rules of its own.
func (b *Bridge) coverOthers(s *shard, saved []rules.Rule) {
	b.mu.Lock()
	others := b.requests(func(r *request) bool { return r.shard.agent.Name == s.agent.Name && r.shard.Gem == s.Gem })
	b.mu.Unlock()
	for _, r := range others {
		policy := b.policy(r.shard)
		policy.Policy = policy.WithUserRules(saved...)
		b.rejudge(r, policy)
	}
}

// allow ends a call with a person's or a lead's allow. The caller holds the lock.
func (b *Bridge) allow(r *request, answer wire.Answer, by string) {
	s := r.shard
	if answer.ForRun {
		s.grants = slices.Concat(s.grants, r.ForRun)
	}
	if r.Kind == approval.Proposal {
		if s.acceptPlan(); gaps(r.Checks) != "" {
			s.post(message{text: gaps(r.Checks)})
		}
	}
	s.calls.allow(r.event)
	reply := adapter.Reply{Decision: approval.Allow, Always: answer.Always && r.AlwaysInAgent, Answers: answer.Answers}
	b.end(r, ending{outcome: history.Allowed, by: by, reply: reply})
}

// refuse ends a call with a denial, and returns what the user should know of it. The caller holds the lock.
func (b *Bridge) refuse(r *request, answer wire.Answer, by string) (note string) {
	end := ending{outcome: history.Denied, by: by, reason: answer.Reason, reply: adapter.Reply{Decision: approval.Deny, Reason: answer.Reason}}
	switch {
	case r.Kind == approval.Proposal:
		r.shard.planOffered = false
		end.reply.Reason = strings.TrimSpace(cmp.Or(answer.Reason, "The user rejected the plan.") + "\n" + gaps(r.Checks))
	case answer.Reason != "":
	case by != history.ByUser:
		end.reply.Reason = "Your lead denied this call."
	case answer.Stop && r.CanStop:
		end.reply.Reason = "The user stopped the session."
	default:
		end.reply.Reason = "The user denied this call."
	}
	if answer.Stop && !r.CanStop {
		note = r.shard.agent.Title + " cannot be stopped from here, so only this call was denied"
	} else if answer.Stop {
		end.outcome, end.reply.Stop = history.Stopped, true
	}
	b.end(r, end)
	// These need the denial too: with no decision, one held at the pre-tool event would run.
	for _, other := range b.requests(func(other *request) bool { return end.reply.Stop && other.shard == r.shard && other.reply != nil }) {
		b.end(other, end)
	}
	return note
}

func gaps(list []checks.Check) string {
	var lines []string
	for _, check := range list {
		if check.Gap != "" {
			lines = append(lines, fmt.Sprintf("Bezel: the plan's check `%s` could not run here: %s.", check.Command, check.Gap))
		}
	}
	return strings.Join(lines, "\n")
}
