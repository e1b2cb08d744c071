package gems

import (
	"cmp"
	"path/filepath"
	"slices"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/rules"
)

// Link is a link of the mode chain.
type Link string

const (
	ByOverride Link = "session override"
	ByProject  Link = "project file"
	ByLaunch   Link = "launch default"
	ByGlobal   Link = "global mode"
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
}

// Untrusted returns the claims that are ignored for want of trust.
func (p Policy) Untrusted() []Claim {
	return slices.DeleteFunc(slices.Clone(p.Claims), func(c Claim) bool { return !c.Widens })
}

func (p *Policy) note(err error) {
	if err != nil {
		p.Faults = append(p.Faults, err.Error())
		p.Fault = cmp.Or(p.Fault, "automatic approval has stopped: "+err.Error())
	}
}

// Policy reads all that holds for a shard now.
func (s *Store) Policy(shard Shard) Policy {
	var p Policy
	settings, err := s.Settings()
	p.note(err)
	record, err := s.Record(shard.Root)
	p.note(err)
	p.Settings, p.Never = settings, record.Never
	p.Place, p.Paused, p.WebReads, p.Egress = s.place(shard.Gem), s.Paused(), settings.WebReads, settings.Egress
	p.ReadOnlyShell, p.WatchEveryCall = *cmp.Or(record.ReadOnlyShell, &settings.ReadOnlyShell), *cmp.Or(record.WatchEveryCall, &settings.WatchEveryCall)
	if p.Mode, p.Link = cmp.Or(settings.Mode, approval.Off), ByGlobal; shard.Default != "" {
		p.Mode, p.Link = shard.Default, ByLaunch
	}

	tier := func(source approval.Source, path string, list []*rules.Matcher) approval.Tier {
		return approval.Tier{Source: source, File: path, Rules: s.inGem(shard.Gem, list)}
	}
	managed, err := load(s, s.Managed, houstonFormat.parse)
	p.note(err)
	p.Tiers = []approval.Tier{tier(approval.ByAdministrator, s.Managed, managed.only(false))}
	var trusted []approval.Tier
	for _, path := range s.projectFiles(shard) {
		format := houstonFormat
		if filepath.Base(path) == filepath.Base(crystlFile) {
			format = crystlFormat
		}
		file, err := load(s, path, format.parse)
		p.note(err)
		if restrictions := file.only(false); len(restrictions) > 0 {
			p.Tiers = append(p.Tiers, tier(approval.ByProject, path, restrictions))
		}
		if allows := file.only(true); len(allows) > 0 {
			claim := newClaim(shard.Gem, record, path, "", allows)
			if claim.Widens = !claim.Trusted; claim.Trusted {
				trusted = append(trusted, tier(approval.ByProject, path, allows))
			}
			p.Claims = append(p.Claims, claim)
		}
		if file.mode != "" {
			p.chain(newClaim(shard.Gem, record, path, file.mode, nil), shard.Override != "")
		}
	}
	user, err := load(s, s.RulesFile, ruleFormat.parse)
	p.note(err)
	p.Tiers = append(append(p.Tiers, tier(approval.ByUser, s.RulesFile, user.rules)), trusted...)
	if shard.Override != "" {
		p.Mode, p.Caps, p.Link, p.LinkFile = shard.Override, nil, ByOverride, ""
	}
	return p
}

// chain applies a project file's mode over those further out. Untrusted, it can only take approvals away:
// even a narrower mode approves some calls that a wider one does not, so the earlier mode stays as a cap.
func (p *Policy) chain(claim Claim, overridden bool) {
	switch {
	case claim.Trusted:
		p.Mode, p.Caps, p.Link, p.LinkFile = claim.Mode, nil, ByProject, claim.File
	case claim.Mode.Wider(p.Mode):
		claim.Widens = !overridden
	default:
		if claim.Mode != p.Mode {
			p.Caps = append(p.Caps, p.Mode)
		}
		p.Mode, p.Link, p.LinkFile = claim.Mode, ByProject, claim.File
	}
	p.Claims = append(p.Claims, claim)
}

// inGem leaves out the rules that are for other gems.
func (s *Store) inGem(gem Gem, list []*rules.Matcher) []*rules.Matcher {
	place, same := s.place(gem), map[string]bool{"": true, gem.Root: true}
	return slices.DeleteFunc(slices.Clone(list), func(m *rules.Matcher) bool {
		if _, known := same[m.Gem]; !known {
			relative, _ := place.Relative(gem.Root, place.Locate("/", m.Gem).Real)
			same[m.Gem] = relative == "."
		}
		return !same[m.Gem]
	})
}

func (s *Store) projectFiles(shard Shard) []string {
	var files []string
	for _, dir := range s.folders(shard) {
		files = append(files, filepath.Join(dir, crystlFile), filepath.Join(dir, houstonFile))
	}
	return files
}

// Files lists every file, present or not, that the policy of some shards depends on.
func (s *Store) Files(shards ...Shard) []string {
	files := []string{s.SettingsFile(), s.RulesFile, s.recordsFile(), s.pauseFile()}
	// Waiting for this folder to appear would mean watching all of /etc.
	if disk.IsDir(disk.OS{}, filepath.Dir(s.Managed)) {
		files = append(files, s.Managed)
	}
	for _, shard := range shards {
		files = append(files, s.projectFiles(shard)...)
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
