package sessions

import (
	"fmt"
	"slices"

	"bezel/approval"
	"bezel/bridge/internal/saved"
	"bezel/bridge/wire"
	"bezel/gems"
)

// view is the session's policy as it was last read.
type view struct {
	begun, latest int // readings are counted, so that one which was overtaken changes nothing
	mode          approval.Mode
	link          gems.Link
	faults        []string
}

// outdate overtakes the readings that are under way.
func (v *view) outdate() { v.latest = v.begun }

// Policy reads the session's policy in a folder from its files. If the session works there now, it is told what has changed.
func (s *Session) Policy(dir string) gems.Policy {
	s.mu.Lock()
	s.view.begun++
	order, kept, grants, unreadable := s.view.begun, s.kept, s.grants, s.unreadable
	s.mu.Unlock()

	kept = kept.Follow(dir)
	shard := kept.Shard(dir)
	policy, branch := s.registry.store.PolicyAfterPlan(shard, kept.Plan.Accepted), shard.Branch()
	policy.Granted, policy.Worker = grants, kept.Lead != ""
	if unreadable != nil {
		policy.AddFault(fmt.Errorf("%w; set it again with bezel mode --shard %s", unreadable, s.ID))
	}
	s.change(func(now *saved.Session) {
		if order <= s.view.latest || dir != s.dir {
			return
		}
		s.view.latest, s.branch = order, branch
		now.Root, now.Tree, now.FormerRoot = kept.Root, kept.Tree, kept.FormerRoot
		now.Plan = now.Plan.Follow(policy.Chain)
		s.announce(policy)
	})
	return policy
}

// announce tells the user and the model how a policy differs from the last. The caller holds the lock.
func (s *Session) announce(policy gems.Policy) {
	before, hub := s.view.mode, s.registry.hub
	if before != "" && before != policy.Mode {
		s.mail.tell(fmt.Sprintf("◆ Auto-approval changed from %s to %s", before, policy.Mode))
		hub.Publish(wire.Event{Type: wire.ModeChanged, Shard: s.ID, Kind: string(policy.Mode)})
	}
	switch {
	case policy.Mode == approval.Plan && before != approval.Plan:
		s.mail.post(Message{Text: "Bezel: plan mode has begun. Writes and shell commands are denied " +
			"until the user accepts a plan or changes the mode. Read, and propose a plan."})
	case policy.Mode != approval.Plan && before == approval.Plan:
		s.mail.post(Message{Text: "Bezel: plan mode has ended. Writes and shell commands are no longer denied."})
	}
	for _, fault := range policy.Faults {
		if !slices.Contains(s.view.faults, fault) {
			text := "automatic approval has stopped: " + fault
			s.mail.tell(signature + text)
			hub.Notice(s.ID, text)
		}
	}
	s.view.mode, s.view.link, s.view.faults = policy.Mode, policy.Link, policy.Faults
}

// OfferPlan notes that a plan waits for the user.
func (s *Session) OfferPlan() { s.change(func(kept *saved.Session) { kept.Plan.Offered = true }) }

// DropPlan notes that the plan was rejected, or that the call which offered it failed.
func (s *Session) DropPlan() { s.change(func(kept *saved.Session) { kept.Plan.Offered = false }) }

// AcceptPlan takes the session out of plan mode, if it is in it and a plan was offered.
func (s *Session) AcceptPlan() {
	s.change(func(kept *saved.Session) {
		if kept.Plan.Offered && s.view.mode == approval.Plan {
			kept.Plan = kept.Plan.Accept()
			s.view.outdate()
		}
		kept.Plan.Offered = false
	})
}
