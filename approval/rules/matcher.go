package rules

import (
	"path"
	"slices"
	"strings"

	"bezel/approval/internal/wildcard"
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
		if stem, ok := rule.colonStem(); ok && rule.Action != Allow {
			m.pattern.Wide = append(m.pattern.Wide, shell.Spell(stem).Wide...)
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
	return m.kind == "" && tool != "" && wildcard.Match(strings.ToLower(m.Tool), strings.ToLower(tool))
}

// Everything reports whether the pattern is a bare wildcard.
func (m *Matcher) Everything() bool { return !m.Exact && strings.Trim(m.Match, "* ") == "" }

// Text matches a query, a name or a tool's arguments.
func (m *Matcher) Text(text string) bool {
	pattern := m.Match
	if m.Action != Allow {
		pattern, text = paths.Fold(pattern), paths.Fold(text)
	}
	return pattern == text || !m.Exact && wildcard.Match(pattern, text)
}

// Destination matches a host or a repository, in any letter case.
func (m *Matcher) Destination(name string) bool {
	pattern := strings.ToLower(strings.TrimSpace(m.Match))
	return pattern == name || !m.Exact && wildcard.Match(pattern, name)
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

// Spells reports whether the rule itself holds each of some words, so that no wildcard stood for one.
func (m *Matcher) Spells(words string) bool {
	own := strings.Fields(m.pattern.Narrow)
	return words != "" && !slices.ContainsFunc(strings.Fields(words), func(word string) bool {
		return !slices.ContainsFunc(own, func(held string) bool { return held == word || path.Base(held) == path.Base(word) })
	})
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
	return wildcard.Match(pattern, text) || open && wildcard.Match(stem, text)
}
