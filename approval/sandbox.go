package approval

import (
	"cmp"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/shell"
)

// OutsideMark starts a line whose agent asks to run it outside the sandbox.
const OutsideMark = "# bezel: outside"

// Confinement is what an agent says of confining its commands. With the zero value they cannot be.
type Confinement struct {
	Possible bool   `json:"possible,omitempty"` // the reply to its request can confine a command
	Own      bool   `json:"own,omitempty"`      // it keeps them in a sandbox of its own
	Obstacle string `json:"obstacle,omitempty"` // why an agent that can usually be confined cannot now
	Leaves   bool   `json:"leaves,omitempty"`   // this command asks to run outside
	Mute     bool   `json:"mute,omitempty"`     // it does not report a command that fails
	Unasked  Reach  `json:"unasked,omitempty"`
}

// Reach is how Bezel gets to confine a command that its agent would run unasked.
type Reach string

const (
	OutOfReach Reach = ""
	ByAsking   Reach = "ask"   // told to ask, the agent raises a request
	AtOnce     Reach = "reply" // the reply to the pre-tool event can confine it
)

// Sandboxed reports whether the sandbox is on, and the mode one that uses it.
func (p Policy) Sandboxed() bool {
	return p.Sandbox && (p.Mode == FullAuto || slices.Contains(p.Caps, FullAuto))
}

// venue is where a line is taken to run while it is weighed.
type venue int

const (
	unconfined venue = iota // with the sandbox off
	confined
	outside // with the sandbox on, so that the mode approves only known programs
	leaving // at its agent's wish, so that the mode approves nothing
)

// needs is what a line's commands say about where it must run.
type needs struct {
	outside bool // some program works only there
	prefers bool // some command is better run there, or a person has allowed it
	allowed bool // by a rule or for the run
	unknown bool // some command may run any code, and no person has allowed it
}

// weigh decides where a call would run, and weighs it for that.
func (p Policy) weigh(call Call, scope scope) *judge {
	p = p.forOneCall()
	j := p.weighAt(unconfined, call, scope)
	if scope != asRequest || !p.Sandbox || p.Mode != FullAuto {
		return j
	}
	needs, allowed := j.needs, j.verdict().Decision == Allow
	leaves := p.confinement.Leaves || strings.HasPrefix(strings.ToLower(strings.TrimSpace(call.Text)), OutsideMark)
	unconfinable := p.Unconfinable != "" && !p.confinement.Own
	switch {
	case unconfinable && allowed:
		return p.weighUnconfinable(call)
	case unconfinable || call.Kind != Shell || p.confinement.Own && !leaves:
		return j
	case needs.outside || leaves && needs.allowed:
		return p.weighAt(outside, call, scope)
	case leaves:
		return p.weighAt(leaving, call, scope)
	case needs.prefers && !needs.unknown && allowed:
		return j
	}
	return p.weighAt(confined, call, scope)
}

// weighUnconfinable approves only what in-gem with read-only shell would.
func (p Policy) weighUnconfinable(call Call) *judge {
	p.Mode, p.ReadOnlyShell = InGem, true
	j := p.weighAt(unconfined, call, asRequest)
	for i, part := range j.parts {
		if part.Decision == Ask {
			j.parts[i].Reason = "nothing can be confined, since " + p.Unconfinable + "; and " + part.Reason
		}
	}
	return j
}

// needsSandbox reports whether a command may do more than its words say.
func needsSandbox(c *shell.Command) bool {
	if c.Venue == shell.Outside { // its guardrails hold there
		return !c.Trusted
	}
	return c.Venue == shell.Inside || c.Has(shell.Opaque) || c.Has(shell.Hidden)
}

// noteVenue notes what a command needs, and withdraws the mode's approval where it cannot run at the line's venue.
func (l *line) noteVenue(c *shell.Command, p *part) {
	ofTeam := l.answersAsLead(c) || l.reportsAsWorker(c)
	allowed := len(p.ruling.allows) > 0 || l.granted(p.grant)
	unknown := needsSandbox(c) && !ofTeam && !allowed
	lifted := slices.ContainsFunc(p.trips, func(t trip) bool {
		return (t.lifted || l.granted(t.grant)) && !t.confinable && t.guardrail != GuardHost
	})
	l.needs.outside = l.needs.outside || c.Venue == shell.Outside || ofTeam
	l.needs.prefers = l.needs.prefers || allowed || lifted || c.Venue == shell.RatherOutside
	l.needs.allowed, l.needs.unknown = l.needs.allowed || allowed, l.needs.unknown || unknown

	switch {
	case l.venue == leaving:
		p.approved, p.why = false, "leaving the sandbox, as "+quote(p.name)+" asks to"
	case l.venue == outside && unknown:
		p.approved, p.why = false, quote(p.name)+" in a line that must run outside the sandbox"
	}
}

// writable reports whether sandbox_writable covers a resolved path.
func (j *judge) writable(path string) bool {
	return slices.ContainsFunc(j.SandboxWritable, func(folder string) bool { return disk.Within(folder, path) })
}

// reaches says how a call that its agent would run unasked is brought under the sandbox, if it is.
func (p Policy) reaches(call Call) Reach {
	if call.Kind != Shell || !p.Sandboxed() {
		return OutOfReach
	}
	return p.confinement.Unasked
}

// confining returns the policy for an agent's way of being confined.
func (p Policy) confining(c Confinement) Policy {
	p.confinement = c
	if !c.Possible {
		p.Unconfinable = cmp.Or(c.Obstacle, "Bezel cannot put this agent's commands in a sandbox")
	}
	return p
}

// Summary is the mode's, as the sandbox changes it.
func (p Policy) Summary() string {
	if p.Mode == FullAuto && p.Sandbox {
		return "approves what trips no guardrail, and confines commands"
	}
	return p.Mode.Summary()
}
