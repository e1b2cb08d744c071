package rules

import (
	"fmt"
	"strings"

	"bezel/approval/disk"
)

// Problem is what is wrong with one rule of a list.
type Problem struct {
	Text string
	Dead bool // it can never match, so removing it changes nothing
}

// Review returns each rule's problem, if it has one.
func Review(list []Rule) []Problem {
	problems := make([]Problem, len(list))
	matchers := Compile(list...)
	// Only a rule that starts with the same word, or with a wildcard, can shadow another.
	earlier := map[string][]int{}
	for i, m := range matchers {
		if strings.TrimSpace(m.Match) == "" {
			problems[i] = Problem{"its pattern is empty, so it matches nothing", true}
			continue
		}
		problems[i].Text = m.Doubt()
		if m.Action == Allow && m.Everything() && m.kind != "" {
			problems[i].Text = "it allows every call of its kind"
		}
		for _, word := range []string{m.firstWord(), "*"} {
			for _, at := range earlier[word] {
				if shadows, dead := matchers[at].shadows(m); shadows && !problems[i].Dead {
					problems[i] = Problem{fmt.Sprintf("rule %d comes first and covers it", at+1), dead}
				}
			}
		}
		earlier[m.firstWord()] = append(earlier[m.firstWord()], i)
	}
	return problems
}

func (m *Matcher) firstWord() string {
	word, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(m.Match)), "/", " "), " ")
	if strings.Contains(word, "*") {
		return "*"
	}
	return word
}

// shadows reports whether the rule takes the calls that a later one was written for, and whether it leaves it none at all.
// A later deny still catches respellings that an allow does not, and a later exact allow still lifts a guardrail.
func (m *Matcher) shadows(later *Matcher) (shadows, dead bool) {
	sameTool := m.kind != "" && m.kind == later.kind || strings.EqualFold(m.Tool, later.Tool) || m.Names(later.Tool)
	if m.Gem != "" && m.Gem != later.Gem || !sameTool && m.kind != "*" {
		return false, false
	}
	files := later.kind == "read" || later.kind == "write"
	same := m.Match == later.Match && m.Exact == later.Exact
	switch {
	case same || m.Everything() && (m.Action != Allow || later.kind == "shell"):
	case m.Exact:
		return false, false
	case later.kind == "shell":
		if !m.pattern.Command || !later.pattern.Command || !covers(m.pattern.Narrow, later.pattern.Narrow) ||
			!later.Exact && !strings.Contains(later.Match, "*") && !covers(m.pattern.Narrow, later.pattern.Narrow+" *") {
			return false, false
		}
	case !files || !disk.Within(strings.TrimSuffix(m.Match, "/**"), later.Match) || strings.Contains(later.Match, ".."):
		return false, false
	}
	if m.Action == Allow && later.Action == Allow && !same && (later.Exact || files && later.namesFile()) {
		return false, false
	}
	return true, m.Action != Allow || later.Action == Allow
}
