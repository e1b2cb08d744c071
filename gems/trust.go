package gems

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/rules"
)

const (
	crystlFile  = ".crystl/project.json"
	houstonFile = ".houston/settings.json"
)

// Claim is a part of a project file that counts only while the user trusts it: a mode, or allow rules.
type Claim struct {
	File        string        `json:"file"`
	Mode        approval.Mode `json:"mode,omitempty"`
	Rules       []rules.Rule  `json:"rules,omitempty"`
	Fingerprint string        `json:"fingerprint"`
	Trusted     bool          `json:"trusted"`
	Widens      bool          `json:"widens"` // it is ignored now, and would approve more

	key string
}

// newClaim names a part from its worktree's root, so that the same text in another worktree has the same fingerprint.
func newClaim(gem Gem, record Record, file string, mode approval.Mode, allows []*rules.Matcher) Claim {
	claim := Claim{File: file, Mode: mode}
	for _, m := range allows {
		claim.Rules = append(claim.Rules, m.Meaning())
	}
	name, inWorktree := strings.CutPrefix(file, gem.Tree+"/")
	inWorktree = inWorktree && gem.Tree != gem.Root && gem.Tree != ""
	if !inWorktree {
		name = strings.TrimPrefix(file, gem.Root+"/")
	}
	claim.key = name + " rules"
	if mode != "" {
		claim.key = name + " mode"
	}
	content, _ := json.Marshal([]any{claim.key, claim.Mode, claim.Rules})
	claim.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(content))
	if inWorktree {
		claim.key += " in " + gem.Tree
	}
	claim.Trusted = slices.Contains(slices.Collect(maps.Values(record.Trusted)), claim.Fingerprint)
	return claim
}

// Lines says what the claim would do, a line for each thing.
func (c Claim) Lines() []string {
	var lines []string
	if c.Mode != "" {
		lines = append(lines, fmt.Sprintf("mode %s: %s", c.Mode, c.Mode.Summary()))
	}
	for _, m := range rules.Compile(c.Rules...) {
		lines = append(lines, strings.TrimSuffix(m.String()+": "+m.Doubt(), ": "))
	}
	return lines
}

// Trust accepts claims as they were shown, whatever their files hold by now.
func (s *Store) Trust(root string, claims []Claim) error {
	return s.EditRecord(root, func(r *Record) {
		r.Never = false
		for _, claim := range claims {
			r.Trusted[claim.key] = claim.Fingerprint
		}
	})
}

// Distrust forgets all trust in a gem. With never, the user is not asked about it again.
func (s *Store) Distrust(root string, never bool) error {
	if never {
		return s.NeverTrust(root)
	}
	return s.ForgetTrust(root)
}

// ForgetTrust forgets the user's answer for a gem.
func (s *Store) ForgetTrust(root string) error {
	return s.EditRecord(root, func(r *Record) { r.Trusted, r.Never = nil, false })
}

// NeverTrust forgets all trust in a gem, and never asks about it again.
func (s *Store) NeverTrust(root string) error {
	return s.EditRecord(root, func(r *Record) { r.Trusted, r.Never = nil, true })
}

// Trust returns the user's answer for a gem: "trusted", "never" or none.
func (r Record) Trust() string {
	switch {
	case r.Never:
		return "never"
	case len(r.Trusted) > 0:
		return "trusted"
	}
	return ""
}
