package approval

import (
	"slices"
	"strings"

	"bezel/approval/rules"
	"bezel/approval/shell"
)

func (j *judge) destinationRuling(kind, name string) ruling {
	return j.consult(func(m *rules.Matcher) bool { return m.Kind() == kind && m.Destination(name) })
}

// contact judges a host that a command names. It returns the verdict of a deny or ask rule on it, if there is one.
func (l *line) contact(c *shell.Command, p *part, host string) Verdict {
	l.found.Hosts = append(l.found.Hosts, host)
	ruled := l.destinationRuling(rules.Host, host)
	if ruled.stop != nil {
		return l.byRule(*ruled.stop, host)
	}
	reading := l.readOnlyShell() && c.Class == shell.ReadOnly
	switch {
	case l.onEgressList(host):
	case shell.Loopback(host) && (l.Mode == FullAuto || reading && !c.Fetches):
	case reading && c.Fetches && !Private(host):
	default:
		l.noteUse(ruled.allows...)
		t := trip{guardrail: GuardHost, reason: quote(p.name) + " contacts " + quote(host), grant: Grant{contacting, host}}
		t.lifted = len(p.ruling.allows)+len(ruled.allows) > 0
		if !strings.ContainsAny(host, "* ") {
			t.destination = rules.Rule{Tool: rules.Host, Match: host}
		}
		p.trips = append(p.trips, t)
	}
	return Verdict{}
}

// comment applies the rules for a repository to a command that comments there. An allow approves the command too.
func (l *line) comment(c *shell.Command, p *part) Verdict {
	at := slices.IndexFunc(p.trips, func(t trip) bool {
		return t.grant.kind == changingService && strings.HasPrefix(t.grant.of, shell.Comment+" in ")
	})
	if at < 0 {
		return Verdict{}
	}
	t := &p.trips[at]
	repository := strings.TrimPrefix(t.grant.of, shell.Comment+" in ")
	ruled := l.destinationRuling(rules.Comment, repository)
	if ruled.stop != nil {
		return l.byRule(*ruled.stop, repository)
	}
	if !c.Trusted || strings.Contains(repository, "*") {
		return Verdict{}
	}
	t.destination = rules.Rule{Tool: rules.Comment, Match: repository}
	if len(ruled.allows) > 0 {
		l.noteUse(ruled.allows...)
		t.lifted, p.approved, p.why = true, true, "commenting in "+repository+", by "+ruled.allows[0].String()
	}
	return Verdict{}
}

// Reaching decides a connection that a confined command opens to a host, or to an address that its name resolves to.
func (p Policy) Reaching(host string) Judgement {
	j := &judge{Policy: p}
	ruled, grant := j.destinationRuling(rules.Host, host), Grant{contacting, host}
	var verdict Verdict
	switch {
	case ruled.stop != nil:
		verdict = j.byRule(*ruled.stop, host)
	case p.Fault != "":
		verdict = Verdict{Decision: Ask, Source: ByFault, Reason: p.Fault}
	case j.onEgressList(host):
		verdict = Verdict{Decision: Allow, Source: ByMode, Reason: quote(host) + " is on the egress list"}
	case len(ruled.allows) > 0:
		verdict = j.byRule(ruled.allows[0], host)
	case p.granted(grant):
		verdict = Verdict{Decision: Allow, Source: ByGrant, Reason: "you allowed " + grant.String() + " for this run"}
	default:
		verdict = Verdict{Decision: Ask, Source: ByGuardrail, Guardrail: GuardHost, Reason: quote(host) + " is not on the egress list"}
	}
	verdict.Used, verdict.Risk = j.used, Routine
	if Private(host) {
		verdict.Risk = Sensitive
	}
	rule := []rules.Rule{{Tool: rules.Host, Match: host}}
	offer := Offer{AlwaysDeny: withAction(rules.Deny, rule)}
	if verdict.Source == ByGuardrail {
		offer.Always, offer.Grants, offer.ForRun = withAction(rules.Allow, rule), []Grant{grant}, []string{grant.String()}
	}
	return Judgement{Verdict: verdict, Offer: offer}
}
