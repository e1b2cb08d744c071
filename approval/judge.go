package approval

import (
	"cmp"
	"fmt"
	"slices"

	"bezel/approval/paths"
	"bezel/approval/rules"
)

// judge weighs the parts of one call: each command of a line, each file of a patch.
type judge struct {
	Policy
	place *paths.Place
	call  Call
	scope scope
	venue venue

	needs     needs
	implied   []string // the repositories that its writes on GitHub go to, where only git's settings name them
	parts     []Verdict
	tooLarge  string
	found     Findings
	footprint Footprint
	worst     trip
	used      []rules.Rule
	mayHarm   bool // what is known only at run time could make it a guarded call
	sweeps    bool // it removes all of home, the root or a tree

	// What would settle the parts that ask, and what would deny them.
	always, never []rules.Rule
	grants        []Grant
}

// scope says how much of a policy counts.
type scope int

const (
	asRequest     scope = iota // all of it
	atGate                     // only plan mode, and deny and ask rules
	atGuardedGate              // and the guardrails that guard every call
)

func (p Policy) weighAt(venue venue, call Call, scope scope) *judge {
	j := &judge{Policy: p, place: &p.study.place, call: call, scope: scope, venue: venue}
	if p.Mode == Plan && (call.Kind == Write || call.Kind == Shell || call.Acts != "") {
		j.add(Verdict{Decision: Deny, Source: ByMode, Reason: "the mode is plan, which denies writes and shell commands"})
	}
	switch {
	case call.Kind == Shell:
		j.line()
	case (call.Kind == Read || call.Kind == Write) && len(call.Files) > 0:
		j.files()
	case call.Kind == Fetch && call.Text != "":
		j.fetch()
	case call.Kind == Search:
		j.search()
	default:
		j.tool()
	}
	unseen := call.Kind == MCP || call.Kind == Other && !call.Bookkeeping || call.Unclear != "" && !call.Kind.reads()
	j.footprint.Anywhere = j.footprint.Anywhere || unseen || j.tooLarge != ""
	if call.Unclear != "" {
		j.add(Verdict{Decision: Ask, Source: ByFault, Reason: call.Unclear})
		j.noteWorst(trip{guardrail: GuardOpaque, reason: call.Unclear})
	}
	return j
}

// add records a part's verdict. At the gate, only a refusal by the mode plan or by a rule counts.
func (j *judge) add(v Verdict) {
	ruled := slices.Contains([]Source{ByAdministrator, ByProject, ByUser, ByAgent}, v.Source)
	refuses := ruled && v.Decision != Allow || v.Source == ByMode && v.Decision == Deny
	guards := j.scope == atGuardedGate && v.Decision == Ask && v.Guardrail.guardsEveryCall()
	if v.Decision != Pass && (j.scope == asRequest || refuses || guards) {
		j.parts = append(j.parts, v)
	}
}

// noteWorst keeps the gravest finding; of two alike, one that no rule has lifted.
func (j *judge) noteWorst(t trip) {
	if t.guardrail.gravity() > j.worst.guardrail.gravity() || t.guardrail == j.worst.guardrail && j.worst.lifted && !t.lifted {
		j.worst = t
	}
}

func (j *judge) verdict() Verdict {
	var verdict Verdict
	for _, part := range j.parts {
		if part.outweighs(verdict) {
			verdict = part
		}
	}
	if j.tooLarge != "" && verdict.Decision != Deny {
		return Verdict{Decision: Pass, Source: ByLimit, Reason: j.tooLarge, Footprint: j.footprint}
	}
	verdict.Found, verdict.Footprint, verdict.Used = j.found.sorted(), j.footprint, j.used
	verdict.Guarded, verdict.LosesWork = j.guarded(), j.found.Trips(GuardLosesWork)
	verdict.Risk, verdict.worst = j.worst.guardrail.risk(), j.worst.reason
	verdict.Confined = j.venue == confined && verdict.Decision == Allow
	if implied := distinct(j.implied); len(implied) == 1 {
		verdict.Repository = implied[0]
	}
	return verdict
}

func (j *judge) guarded() bool {
	return slices.ContainsFunc(j.found.Guardrails, func(g Guardrail) bool { return g != GuardHost })
}

// part is one thing to be approved, once no deny or ask rule has caught it.
type part struct {
	name     string
	ruling   ruling
	approved bool   // by the mode
	why      string // what the mode approves it as, or why it does not
	grant    Grant  // what would cover it for the run
	trips    []trip
}

// judgePart applies, in order, rules, grants, the mode and guardrails.
func (j *judge) judgePart(p part) Verdict {
	verdict := Verdict{Decision: Allow, Source: ByMode, Part: p.name}
	switch {
	case p.ruling.stop != nil:
		verdict = j.byRule(*p.ruling.stop, p.name)
	case len(p.ruling.allows) > 0:
		verdict = j.byRule(p.ruling.allows[0], p.name)
	case j.Mode == All:
		verdict.Reason = "the mode is all"
	case p.approved:
		verdict.Reason = fmt.Sprintf("%s approves %s", j.Mode, p.why)
	case j.granted(p.grant):
		verdict.Source, verdict.Reason = ByGrant, "you allowed "+p.grant.String()+" for this run"
	case j.Mode == Off:
		verdict.Decision, verdict.Reason = Ask, "auto-approval is off"
	default:
		verdict.Decision, verdict.Reason = Ask, fmt.Sprintf("%s does not approve %s", j.Mode, p.why)
	}
	for _, t := range p.trips {
		j.found.Guardrails = append(j.found.Guardrails, t.guardrail)
		j.noteWorst(t)
		if t.lifted || j.Mode == All || j.granted(t.grant) || t.confinable && j.venue == confined {
			continue
		}
		withdrawn := Verdict{Decision: Ask, Source: ByGuardrail, Guardrail: t.guardrail, Part: p.name, Reason: t.reason}
		if withdrawn.outweighs(verdict) && (verdict.Decision == Allow || t.guardrail != GuardHost) {
			verdict = withdrawn
		}
	}
	return verdict
}

// tool judges the calls that have no path, command or URL.
func (j *judge) tool() {
	call := j.call
	p := part{name: call.Tool, grant: Grant{using, call.Tool}, why: "the tool " + quote(call.Tool)}
	known := call.Kind == MCP || call.Kind == Subagent || call.Bookkeeping
	p.ruling = j.consult(func(m *rules.Matcher) bool {
		if !m.Concerns(string(call.Kind), call.Tool) {
			return false
		}
		if m.Action == rules.Allow && !m.Names(call.Tool) { // arguments must not be able to imitate a name
			return known && m.Text(call.Tool)
		}
		return m.Text(call.Tool) || m.Text(call.Target())
	})
	verdict := Verdict{Decision: Ask, Source: ByFault, Part: call.Tool, Reason: cmp.Or(call.Unclear, "Bezel does not know what "+p.why+" does")}
	if call.Acts != "" {
		verdict.Reason = p.why + " " + call.Acts
	}
	switch {
	case p.ruling.stop != nil:
		verdict = j.byRule(*p.ruling.stop, p.name)
	case call.Kind.ForUser():
		verdict.Source, verdict.Reason = ByMode, "only you can answer a "+string(call.Kind)
	case call.Kind == Subagent || call.Bookkeeping:
		p.approved, p.why = j.Mode != Off, "work that stays within the agent"
		verdict = j.judgePart(p)
	case known || call.Kind == Other && (len(p.ruling.allows) > 0 || j.granted(p.grant)):
		verdict = j.judgePart(p)
	}
	j.add(verdict)
	if !call.Kind.ForUser() {
		j.remedy(verdict, p, rules.Rule{Tool: call.Tool, Match: "*"})
	}
}

// remedy notes the rule and the grants that would settle a part that asks. Where only its destinations
// stand in the way, rules for those settle it, and the next command that goes there too.
func (j *judge) remedy(verdict Verdict, p part, rule rules.Rule) {
	if verdict.Decision != Ask {
		return
	}
	if destinations := p.destinations(); len(destinations) > 0 {
		j.always = append(j.always, destinations...)
	} else if rule.Match != "" {
		j.always = append(j.always, rule)
	}
	if rule.Match != "" {
		rule.Exact = rule.Exact && rule.Tool != string(Shell)
		j.never = append(j.never, rule)
	}
	if !p.approved && len(p.ruling.allows) == 0 {
		j.grants = append(j.grants, p.grant)
	}
	for _, t := range p.trips {
		if !t.lifted {
			j.grants = append(j.grants, t.grant)
		}
	}
}

// destinations returns the rules for destinations that would settle a part, if any would.
func (p part) destinations() (list []rules.Rule) {
	approved := p.approved || len(p.ruling.allows) > 0
	for _, t := range p.trips {
		if t.lifted {
			continue
		}
		if t.destination.Match == "" {
			return nil
		}
		list, approved = append(list, t.destination), approved || t.destination.Tool == rules.Comment
	}
	if !approved {
		return nil
	}
	return list
}
