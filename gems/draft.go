package gems

import (
	"slices"

	"bezel/approval/rules"
)

// Draft is the user's rules with edits that are not saved yet. What changes on disk meanwhile joins it.
type Draft struct {
	Rules []rules.Rule
	saved []rules.Rule
}

// Follow takes in the file as it now stands.
func (d *Draft) Follow(s *Store) error {
	saved, err := s.Rules()
	if err == nil {
		d.Rules, d.saved = rules.Merge(d.saved, d.Rules, saved), saved
	}
	return err
}

// Unsaved says what saving would change, or "".
func (d *Draft) Unsaved() string {
	if slices.EqualFunc(d.saved, d.Rules, func(a, b rules.Rule) bool { return a.Meaning() == b.Meaning() }) {
		return ""
	}
	return rules.Changes(d.saved, d.Rules)
}

// Revert drops the edits.
func (d *Draft) Revert() { d.Rules = slices.Clone(d.saved) }

// Save writes the edits.
func (d *Draft) Save(s *Store) error {
	return s.EditRules(func(now []rules.Rule) ([]rules.Rule, error) { return rules.Merge(d.saved, d.Rules, now), nil })
}

// Policy returns a gem's policy as it would be with the edits saved.
func (d *Draft) Policy(s *Store, root string) Policy {
	policy := s.RootPolicy(root)
	for i, tier := range policy.Tiers {
		if tier.File == s.RulesFile {
			policy.Tiers[i].Rules = s.inGem(Shard{Gem: s.Find(root)}, rules.Compile(d.Rules...))
		}
	}
	return policy
}
