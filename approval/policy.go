package approval

import (
	"slices"

	"bezel/approval/internal/catalogue"
	"bezel/approval/paths"
	"bezel/approval/rules"
	"bezel/approval/shell"
)

// Policy is all that holds for one shard at one moment.
type Policy struct {
	Place   paths.Place
	Mode    Mode
	Caps    []Mode // modes that must approve too, since the file that set Mode is not trusted
	Tiers   []Tier
	Own     []rules.Rule // the agent's own ask and deny settings
	Fault   string       // why nothing may be approved automatically
	Suspect string       // why no command may be

	Unkept map[string]string // the paths of this call that neither git nor its checkpoint holds, and why

	Paused         bool
	ReadOnlyShell  bool
	WatchEveryCall bool
	GuardEveryCall bool
	WebReads       bool
	Egress         []string

	Sandbox         bool
	SandboxWritable []string // resolved
	Unconfinable    string   // why the sandbox does not work on this machine

	Granted []Grant  // what the user has allowed for the run
	Grants  []string // the same by its words, as Offer.ForRun gives them
	Worker  bool
	Answers []int // the requests that this shard may answer as a lead

	confinement Confinement
	programs    catalogue.Catalogue
	study       *study
}

// Tier is the rules of one source.
type Tier struct {
	Source Source
	File   string
	Rules  []*rules.Matcher
}

// Judge decides a request that an agent raised.
func (p Policy) Judge(call Call) Verdict {
	p = p.forOneCall()
	verdict := p.weigh(call, asRequest).verdict()
	for _, mode := range p.Caps {
		capped := p
		capped.Mode = mode
		if other := capped.weigh(call, asRequest).verdict(); verdict.Decision == Allow && (other.Decision != Allow || other.Confined) {
			verdict = other
		}
	}
	withdraw := func(source Source, reason string) {
		if verdict.Decision == Allow || verdict.Decision == Ask && verdict.Source == ByMode && source != ByPause {
			verdict.Decision, verdict.Source, verdict.Reason = Ask, source, reason
			verdict.Part, verdict.Span, verdict.Entry, verdict.Used = "", shell.Span{}, "", nil
			verdict.Confined = false
		}
	}
	if p.Fault != "" {
		withdraw(ByFault, p.Fault)
	}
	if p.Suspect != "" && call.Kind == Shell {
		withdraw(ByFault, p.Suspect)
	}
	if call.Declared == "plan" && !call.Kind.reads() && !call.Kind.ForUser() && !call.Bookkeeping {
		withdraw(ByAgent, "the agent is in its own plan mode, where every change asks")
	}
	if len(p.Own) > 0 && verdict.Decision != Deny {
		agents := p.bare("")
		agents.Tiers = []Tier{{Source: ByAgent, Rules: rules.Compile(p.Own...)}}
		own := agents.weigh(call, atGate).verdict()
		switch own.Decision {
		case Deny:
			left := verdict.undecided()
			left.Source, left.Reason, left.Part, left.Span = ByAgent, own.Reason, own.Part, own.Span
			return left
		case Ask:
			withdraw(ByAgent, own.Reason)
		}
	}
	if p.Paused {
		withdraw(ByPause, pausedReason)
	}
	return verdict.namingWorst()
}

const pausedReason = "auto-approvals are paused"

// Gate decides a call that the agent may be about to run unasked. Only what the user asked for stops one,
// and it allows one only to confine it.
func (p Policy) Gate(call Call) Verdict {
	quiet := call.Kind.ForUser() || call.Bookkeeping
	if p.WatchEveryCall && !quiet || p.reaches(call) == AtOnce {
		p.Sandbox = p.reaches(call) != OutOfReach // nothing may pass for a confinement that it will not get
		verdict := p.Judge(call)
		if verdict.Decision == Allow && (!verdict.Confined || p.reaches(call) != AtOnce) {
			return verdict.undecided()
		}
		return verdict
	}
	scope := atGate
	if p.guardsEveryCall() {
		scope = atGuardedGate
	}
	verdict := p.weigh(call, scope).verdict()
	restricted := p.Mode == Plan || p.Paused || scope == atGuardedGate || slices.ContainsFunc(p.Tiers, Tier.restricts)
	switch {
	case !restricted || verdict.Decision == Ask && call.Kind.ForUser():
		return verdict.undecided()
	case verdict.Decision == Pass && p.Paused && !quiet && !call.Kind.reads():
		verdict.Decision, verdict.Source, verdict.Reason = Ask, ByPause, pausedReason
	}
	return verdict.namingWorst()
}

func (p Policy) guardsEveryCall() bool { return p.GuardEveryCall && p.Mode != All }

func (t Tier) restricts() bool {
	return slices.ContainsFunc(t.Rules, func(m *rules.Matcher) bool { return m.Action != rules.Allow })
}

// Unasked reports whether an agent's own allow rules cover a call that stays within the tree and loses no work.
func (p Policy) Unasked(call Call, allows []rules.Rule) bool {
	if len(allows) == 0 {
		return false
	}
	j := p.bare(All).WithUserRules(allows...).weigh(call, asRequest)
	covered := !slices.ContainsFunc(j.parts, func(v Verdict) bool { return v.Source != ByUser })
	return covered && !j.found.Trips(GuardOutside) && !j.found.Trips(GuardLosesWork)
}

// WithUserRules returns the policy with more rules after the user's own.
func (p Policy) WithUserRules(list ...rules.Rule) Policy {
	at := slices.IndexFunc(p.Tiers, func(t Tier) bool { return t.Source == ByUser }) + 1
	if at == 0 {
		at = len(p.Tiers)
	}
	p.Tiers = slices.Insert(slices.Clone(p.Tiers), at, Tier{Source: ByUser, Rules: rules.Compile(list...)})
	return p
}
