package approval

import (
	"bezel/approval/rules"
	"bezel/approval/shell"
)

// doubt asks about a command that a deny or ask rule does not match, but may be meant for.
func (l *line) doubt(c *shell.Command, name string) Verdict {
	ask := func(h *hit, what string) Verdict {
		return Verdict{Decision: Ask, Source: h.tier.Source, Part: name, Reason: quote(name) + " may " + what + " that " + h.String() + " covers"}
	}
	if h := l.consult(func(m *rules.Matcher) bool { return m.Action != rules.Allow && l.concerns(m) && m.MayCover(c) }).stop; h != nil {
		return ask(h, "hide something")
	}
	resembles := func(m *rules.Matcher) bool {
		return l.concerns(m) && (m.Action == rules.Allow && m.Command(c) || m.Action != rules.Allow && m.Resembles(c))
	}
	if h := l.consult(resembles).stop; h != nil {
		return ask(h, "be another spelling of a command")
	}
	for _, suspect := range c.Suspects {
		covered := func(m *rules.Matcher) bool { return l.concerns(m) && !m.Everything() && m.Command(suspect) }
		if h := l.consult(covered).stop; h != nil {
			return ask(h, "run a command")
		}
	}
	if !c.Rewrites() {
		return Verdict{}
	}
	for _, effect := range c.Effects {
		if effect.Kind != shell.Names {
			continue
		}
		if h := l.fileRuling("", shell.Effect{Kind: shell.Writes, Path: effect.Path}).stop; h != nil {
			return ask(h, "change a file")
		}
	}
	return Verdict{}
}
