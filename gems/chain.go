package gems

import "bezel/approval"

// Link is a link of the mode chain.
type Link string

const (
	ByOverride Link = "session override"
	ByProject  Link = "project file"
	ByLaunch   Link = "launch default"
	ByGlobal   Link = "global mode"

	byAcceptance Link = "accepted plan"
)

// Chain holds the mode that each link sets, by the link's name or, for a project file, by its path.
type Chain map[string]approval.Mode

// link applies a link of the chain over those further out. If it says plan and that plan was accepted, it says what it said before.
func (p *Policy) link(link Link, file string, mode approval.Mode) {
	name := string(link)
	if file != "" {
		name = file
	}
	if mode != "" {
		p.Chain[name] = mode
	}
	if before, accepted := p.accepted[name]; accepted && mode == approval.Plan {
		link, file, mode = byAcceptance, "", before
	}
	if mode != "" {
		p.Mode, p.Caps, p.Link, p.LinkFile = mode, nil, link, file
	}
}

// claimMode applies a project file's mode. Untrusted, it can only take approvals away:
// even a narrower mode approves some calls that a wider one does not, so the earlier mode stays as a cap.
func (p *Policy) claimMode(claim Claim, override approval.Mode) {
	outer, caps := p.Mode, p.Caps
	switch {
	case claim.Trusted:
		p.link(ByProject, claim.File, claim.Mode)
	case claim.Mode.Wider(outer):
		claim.Widens = override == ""
	default:
		p.link(ByProject, claim.File, claim.Mode)
		p.Caps = caps
		if p.Mode != outer {
			p.Caps = append(p.Caps, outer)
		}
		// Should it say plan next, this is what accepting returns to, with no caps.
		switch claim.Mode {
		case approval.Plan:
		case outer:
			delete(p.Chain, claim.File)
		default:
			p.Chain[claim.File] = approval.Off
		}
	}
	p.Claims = append(p.Claims, claim)
}
