package approval

import (
	"slices"

	"bezel/approval/paths"
	"bezel/approval/rules"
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

	Paused         bool
	ReadOnlyShell  bool
	WatchEveryCall bool
	WebReads       bool
	Egress         []string

	Grants  []string // as Offer.ForRun gives them
	Worker  bool
	Answers []int // the requests that this shard may answer as a lead
}

// Tier is the rules of one source.
type Tier struct {
	Source Source
	File   string
	Rules  []*rules.Matcher
}

// Judge decides a request that an agent raised.
func (p Policy) Judge(call Call) Verdict {
	verdict := p.weigh(call, false).verdict()
	for _, mode := range p.Caps {
		capped := p
		capped.Mode = mode
		if other := capped.weigh(call, false).verdict(); verdict.Decision == Allow && other.Decision != Allow {
			verdict = other
		}
	}
	withdraw := func(source Source, reason string) {
		if verdict.Decision == Allow || verdict.Decision == Ask && verdict.Source == ByMode && source != ByPause {
			verdict = Verdict{Decision: Ask, Source: source, Reason: reason, Guarded: verdict.Guarded, LosesWork: verdict.LosesWork}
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
		own := Policy{Place: p.Place, Tiers: []Tier{{Source: ByAgent, Rules: rules.Compile(p.Own...)}}}.weigh(call, true).verdict()
		switch own.Decision {
		case Deny:
			return Verdict{Decision: Pass, Source: ByAgent, Reason: own.Reason, Part: own.Part, Span: own.Span}
		case Ask:
			withdraw(ByAgent, own.Reason)
		}
	}
	if p.Paused {
		withdraw(ByPause, pausedReason)
	}
	return verdict
}

const pausedReason = "auto-approvals are paused"

// Gate decides a call that the agent may be about to run unasked. It never allows: only what the user asked for stops one.
func (p Policy) Gate(call Call) Verdict {
	quiet := call.Kind.ForUser() || call.Bookkeeping
	if p.WatchEveryCall && !quiet {
		if verdict := p.Judge(call); verdict.Decision != Allow {
			return verdict
		}
		return Verdict{}
	}
	var verdict Verdict
	if p.Mode == Plan || p.Paused || slices.ContainsFunc(p.Tiers, Tier.restricts) {
		verdict = p.weigh(call, true).verdict()
	}
	switch {
	case verdict.Decision == Ask && call.Kind.ForUser():
		return Verdict{}
	case verdict.Decision == Pass && p.Paused && !quiet && !call.Kind.reads():
		verdict.Decision, verdict.Source, verdict.Reason = Ask, ByPause, pausedReason
	}
	return verdict
}

func (t Tier) restricts() bool {
	return slices.ContainsFunc(t.Rules, func(m *rules.Matcher) bool { return m.Action != rules.Allow })
}

// Unasked reports whether an agent's own allow rules cover a call that stays within the tree and loses no work.
func (p Policy) Unasked(call Call, allows []rules.Rule) bool {
	if len(allows) == 0 {
		return false
	}
	j := Policy{Place: p.Place, Mode: All}.WithUserRules(allows...).weigh(call, false)
	return !j.outside && !j.loses && !slices.ContainsFunc(j.parts, func(v Verdict) bool { return v.Source != ByUser })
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
