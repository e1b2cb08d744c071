package bridge

import (
	"cmp"
	"fmt"
	"slices"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/gems"
)

// policy reads a shard's policy, and tells the shard what has changed in it.
func (b *Bridge) policy(s *shard) gems.Policy {
	b.mu.Lock()
	shard := s.Shard
	b.mu.Unlock()
	policy := b.store.Policy(shard)

	b.mu.Lock()
	defer b.mu.Unlock()
	if s.planAccepted = s.planAccepted && policy.Mode == approval.Plan; s.planAccepted {
		policy.Mode, policy.Caps, policy.Link = cmp.Or(s.beforePlan, approval.Off), nil, "accepted plan"
	}
	b.noteMode(s, policy)
	for _, fault := range policy.Faults {
		if !slices.Contains(s.faults, fault) {
			b.alert(s, "automatic approval has stopped: "+fault)
		}
	}
	s.faults = policy.Faults
	b.offerTrust(s, policy)

	policy.Grants, policy.Worker = s.grants, s.lead != ""
	for _, r := range b.held {
		if r.reply != nil && r.shard.lead != "" && b.leadOf(r.shard) == s {
			policy.Answers = append(policy.Answers, r.ID)
		}
		if r.Kind == wire.GitHooks && r.shard.Root == s.Root { // safe git would run them
			policy.Suspect = "git's hooks or settings have changed, and wait for your Undo or Keep"
		}
	}
	return policy
}

func (b *Bridge) noteMode(s *shard, policy gems.Policy) {
	before := s.mode
	s.mode, s.link = policy.Mode, policy.Link
	if before != "" && before != s.mode {
		s.tell(fmt.Sprintf("◆ Auto-approval changed from %s to %s", before, s.mode))
		b.publish(wire.Event{Type: wire.ModeChanged, Shard: s.id, Kind: string(s.mode)})
	}
	switch {
	case s.mode == approval.Plan && before != approval.Plan:
		s.post(message{text: "Bezel: plan mode has begun. Writes and shell commands are denied until the user accepts a plan or changes the mode. Read, and propose a plan."})
	case s.mode != approval.Plan && before == approval.Plan:
		s.post(message{text: "Bezel: plan mode has ended. Writes and shell commands are no longer denied."})
	}
	if s.mode != approval.Plan {
		if s.beforePlan = s.mode; len(policy.Caps) > 0 {
			s.beforePlan = approval.Off
		}
	}
}

// acceptPlan returns a shard in plan mode to its earlier mode. The caller holds the lock.
func (s *shard) acceptPlan() {
	if s.planOffered = false; s.Override == approval.Plan && s.beforePlan == "" {
		s.Override = ""
	} else {
		s.planAccepted = s.mode == approval.Plan
	}
}

// SetShardMode sets a shard's session override or, with no mode, removes it.
func (b *Bridge) SetShardMode(id string, mode approval.Mode) error {
	b.mu.Lock()
	s, err := b.find(id)
	if err == nil {
		s.Override, s.planAccepted = mode, false
	}
	b.mu.Unlock()
	b.Refresh()
	return err
}
