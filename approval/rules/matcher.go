package rules

import (
	"slices"
	"strings"

	"bezel/approval/paths"
	"bezel/approval/shell"
)

// Matcher is a rule, ready to be tried. An allow rule matches narrowly; a deny or ask rule, widely.
type Matcher struct {
	Rule
	kind    string
	pattern shell.Pattern
}

// Compile prepares rules in their order.
func Compile(list ...Rule) []*Matcher {
	matchers := make([]*Matcher, len(list))
	for i, rule := range list {
		m := &Matcher{Rule: rule, kind: rule.Kind()}
		if m.kind == "" || m.kind == "*" || m.kind == "shell" {
			m.pattern = shell.Spell(rule.Match)
		}
		matchers[i] = m
	}
	return matchers
}

// Concerns reports whether the rule is about calls of that kind or that tool.
func (m *Matcher) Concerns(kind, tool string) bool {
	return strings.TrimSpace(m.Match) != "" && (m.kind == "*" || m.kind == kind || m.Names(tool))
}

// Names reports whether the rule picks a tool out by its name.
func (m *Matcher) Names(tool string) bool {
	return m.kind == "" && tool != "" && wildcard(strings.ToLower(m.Tool), strings.ToLower(tool))
}

// Everything reports whether the pattern is a bare wildcard.
func (m *Matcher) Everything() bool { return !m.Exact && strings.Trim(m.Match, "* ") == "" }

// Text matches a query, a name or a tool's arguments.
func (m *Matcher) Text(text string) bool {
	pattern := m.Match
	if m.Action != Allow {
		pattern, text = paths.Fold(pattern), paths.Fold(text)
	}
	return pattern == text || !m.Exact && wildcard(pattern, text)
}

// Command matches one command of a line.
func (m *Matcher) Command(c *shell.Command) bool {
	switch {
	case m.Action != Allow:
		return m.Everything() || m.wide(c.Wide)
	case m.Exact:
		return slices.Contains(c.Exact, m.pattern.Narrow)
	}
	return m.Everything() || m.pattern.Command && slices.ContainsFunc(c.Narrow, func(text string) bool { return covers(m.pattern.Narrow, text) })
}

// Line matches a whole line.
func (m *Matcher) Line(line shell.Pattern) bool {
	if m.Action != Allow {
		return m.wide(line.Wide)
	}
	return (m.Exact || !m.pattern.Command) && m.pattern.Narrow == line.Narrow
}

// MayCover reports whether what is known only at run time could make a command one that the rule covers.
func (m *Matcher) MayCover(c *shell.Command) bool {
	fixed, _, _ := strings.Cut(m.pattern.Wide[0], "*")
	return c.Has(shell.Hidden) || slices.ContainsFunc(c.Wide, func(text string) bool {
		known, _, open := strings.Cut(text, shell.Unknown)
		return open && strings.HasPrefix(fixed, known)
	})
}

func (m *Matcher) wide(spellings []string) bool {
	return slices.ContainsFunc(m.pattern.Wide, func(pattern string) bool {
		return slices.ContainsFunc(spellings, func(text string) bool { return pattern == text || !m.Exact && covers(pattern, text) })
	})
}

// covers matches a command: a pattern with no wildcard takes further arguments, and a final " *" takes none as well.
func covers(pattern, text string) bool {
	if !strings.Contains(pattern, "*") {
		rest, ok := strings.CutPrefix(text, pattern)
		return ok && (rest == "" || rest[0] == ' ')
	}
	stem, open := strings.CutSuffix(pattern, " *")
	return wildcard(pattern, text) || open && wildcard(stem, text)
}

// wildcard matches text against a pattern in which "*" stands for any text. It never backtracks.
func wildcard(pattern, text string) bool {
	head, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, head)
	if !ok || !wild {
		return ok && text == ""
	}
	for {
		head, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
		if !ok {
			return false
		}
	}
}
