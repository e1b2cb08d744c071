package gems

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/internal/folder"
)

// Policy is a shard's policy, with where it came from.
type Policy struct {
	approval.Policy
	Settings Settings
	Link     Link
	LinkFile string
	Claims   []Claim
	Never    bool // the user will not trust this gem
	Faults   []string
	Passing  bool // a fault will end by itself within seconds
	Chain    Chain

	Checkpoints bool // are taken in this gem

	accepted Chain
}

// Untrusted returns the claims that are ignored for want of trust.
func (p Policy) Untrusted() []Claim {
	return slices.DeleteFunc(slices.Clone(p.Claims), func(c Claim) bool { return !c.Widens })
}

// Doubts names the rules in force that may not do what their writers meant.
func (p Policy) Doubts() (doubts []string) {
	for _, tier := range p.Tiers {
		for _, m := range tier.Rules {
			if doubt := m.Doubt(); doubt != "" {
				doubts = append(doubts, fmt.Sprintf("%s, in %s: %s", m.Rule, p.Place.Show(tier.File), doubt))
			}
		}
	}
	return doubts
}

// Decide judges a case from an agent. The bridge, the hook with no bridge and "bezel check" all judge through it.
func (p Policy) Decide(agent string, c approval.Case) approval.Judgement {
	c.Raised = c.Raised && !slices.Contains(p.Settings.LeaveRequests, agent)
	return p.Policy.Decide(c)
}

// AddFault stops automatic approval because of an error, if there is one.
func (p *Policy) AddFault(err error) {
	if err != nil {
		p.Faults = append(p.Faults, err.Error())
		p.Fault = cmp.Or(p.Fault, "automatic approval has stopped: "+err.Error())
		p.Passing = p.Passing || errors.Is(err, errGap)
	}
}

// Policy reads all that holds for a shard now.
func (s *Store) Policy(shard Shard) Policy { return s.PolicyAfterPlan(shard, nil) }

// PolicyAfterPlan is Policy for a shard whose plan was accepted. For each link that said plan then,
// accepted has the mode that stands in for as long as the link says plan; an empty mode passes the link over.
func (s *Store) PolicyAfterPlan(shard Shard, accepted Chain) Policy {
	p := Policy{Chain: Chain{}, accepted: accepted}
	settings, err := s.Settings()
	p.AddFault(err)
	record, err := s.Record(shard.Root)
	p.AddFault(err)
	if shard.FormerRoot != "" && !record.chosen() {
		record, _ = s.Record(shard.FormerRoot) // the same file has just been read
	}
	p.Settings, p.Never = settings, record.Never
	p.Place, p.Paused, p.WebReads, p.Egress = s.place(shard.Gem), s.Paused(), settings.WebReads, settings.Egress
	p.ReadOnlyShell = *cmp.Or(record.ReadOnlyShell, &settings.ReadOnlyShell)
	p.WatchEveryCall = *cmp.Or(record.WatchEveryCall, &settings.WatchEveryCall)
	p.GuardEveryCall = *cmp.Or(record.GuardEveryCall, &settings.GuardEveryCall)
	p.Checkpoints = *cmp.Or(record.Checkpoints, &settings.Checkpoints)
	p.Sandbox = *cmp.Or(record.Sandbox, &settings.Sandbox)
	for _, folder := range settings.SandboxWritable {
		resolved, err := s.Writable(folder)
		if err == nil {
			p.SandboxWritable = append(p.SandboxWritable, resolved)
		} else if p.Sandbox {
			p.AddFault(fmt.Errorf("%s: %w", s.SettingsFile(), err))
		}
	}
	programs, err := s.programs()
	p.AddFault(err)
	p.AddFault(p.UsePrograms(programs))
	p.Mode, p.Link = approval.Off, ByGlobal
	p.link(ByGlobal, "", cmp.Or(settings.Mode, approval.Off))
	p.link(ByLaunch, "", shard.Default)

	tier := func(source approval.Source, path string, list []*rules.Matcher) approval.Tier {
		return approval.Tier{Source: source, File: path, Rules: s.inGem(shard, list)}
	}
	managed, err := source[policyFile]{path: s.Managed, parse: houstonFormat.parse}.load(s)
	p.AddFault(err)
	p.Tiers = []approval.Tier{tier(approval.ByAdministrator, s.Managed, managed.restrictions())}
	var trusted []approval.Tier
	for _, path := range s.ProjectFiles(shard) {
		file, err := projectFile(shard.Root, path).load(s)
		p.AddFault(err)
		if restrictions := file.restrictions(); len(restrictions) > 0 {
			p.Tiers = append(p.Tiers, tier(approval.ByProject, path, restrictions))
		}
		if allows := file.allows(); len(allows) > 0 {
			claim := newClaim(shard.Gem, record, path, "", allows)
			claim.Widens = !claim.Trusted
			if claim.Trusted {
				trusted = append(trusted, tier(approval.ByProject, path, allows))
			}
			p.Claims = append(p.Claims, claim)
		}
		if file.mode != "" {
			p.claimMode(newClaim(shard.Gem, record, path, file.mode, nil), shard.Override)
		}
	}
	user, err := s.userRules().load(s)
	p.AddFault(err)
	p.Tiers = append(append(p.Tiers, tier(approval.ByUser, s.RulesFile, user.rules)), trusted...)
	p.link(ByOverride, "", shard.Override)
	return p
}

// inGem leaves out the rules that are for other gems.
func (s *Store) inGem(shard Shard, list []*rules.Matcher) []*rules.Matcher {
	place, same := s.place(shard.Gem), map[string]bool{"": true, shard.Root: true}
	return slices.DeleteFunc(slices.Clone(list), func(m *rules.Matcher) bool {
		if _, known := same[m.Gem]; !known {
			named := place.Locate("/", m.Gem)
			relative, _ := place.Relative(shard.Root, named.Real)
			same[m.Gem] = relative == "." || named.Written == shard.FormerRoot
		}
		return !same[m.Gem]
	})
}

func projectFile(root, path string) source[policyFile] {
	if filepath.Base(path) == filepath.Base(crystlFile) {
		return source[policyFile]{path, root, crystlFormat.parse}
	}
	return source[policyFile]{path, root, houstonFormat.parse}
}

// ProjectFiles lists the files in a shard's gem, present or not, that its policy depends on.
func (s *Store) ProjectFiles(shard Shard) []string {
	var files []string
	for _, dir := range s.folders(shard) {
		files = append(files, filepath.Join(dir, crystlFile), filepath.Join(dir, houstonFile))
	}
	return files
}

// Files lists every file, present or not, that the policy of some shards depends on.
func (s *Store) Files(shards ...Shard) []string {
	files, _ := s.programFiles() // a folder that cannot be read is among the faults
	files = append(files, s.programsFolder(), s.SettingsFile(), s.RulesFile, s.recordsFile(), s.pauseFile(), s.Managed, folder.Phone(s.Dir), folder.Remotes(s.Dir))
	for _, shard := range shards {
		files = append(files, s.ProjectFiles(shard)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// RootPolicy returns the policy of a session that begins at a gem's root.
func (s *Store) RootPolicy(root string) Policy { return s.Policy(Shard{Gem: s.Find(root), Dir: root}) }

// ProjectMode returns the mode if a project file is what sets it, and else none.
func (p Policy) ProjectMode() approval.Mode {
	if p.Link != ByProject {
		return ""
	}
	return p.Mode
}
