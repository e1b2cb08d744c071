package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bezel/approval/shell"
)

// Doubt says why a rule may not do what its writer meant, whatever other rules there are. It is empty for most.
func (m *Matcher) Doubt() string {
	stem, colon := m.colonStem()
	files := m.kind == "read" || m.kind == "write"
	switch {
	case m.kind == "" && meantKind(m.Tool) != "":
		return fmt.Sprintf("%s is not a kind of call, so it holds only for an agent's tool of that name; write %s", m.Tool, meantKind(m.Tool))
	case strings.Contains(m.Tool, "(") || toolCall().MatchString(m.Match):
		return "that is an agent's own way to write a rule; give a kind such as shell, and only what stands in the parentheses"
	case colon && m.Action == Allow:
		return "the colon is part of the pattern; for any further arguments, write just " + shell.Quote(stem)
	case files && !m.Exact && variable().MatchString(m.filePattern()):
		return "variables other than $HOME are not expanded in a rule"
	case files && !m.Exact && strings.HasPrefix(m.Match, "!"):
		return `"!" is a plain character; for an exception, put a rule for it before this one`
	case m.kind == "fetch" && strings.HasPrefix(m.Match, "domain:"):
		return "write just the host: " + strings.TrimPrefix(m.Match, "domain:")
	case m.kind == Host && strings.ContainsAny(m.Match, "/:") && !strings.HasPrefix(m.Match, "["):
		return "a host has no scheme, port or path"
	case m.kind == "shell" && !m.Exact && (strings.HasPrefix(m.Match, "^") || strings.Contains(m.Match, `\s`) || strings.Contains(m.Match, " .*")):
		return "a pattern is no regular expression: only * is special"
	}
	return ""
}

var (
	toolCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(Bash|Read|Edit|Write|WebFetch)\(.*\)$`) })
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{?[A-Z_]+\}?(/|$)`) })
)

// colonStem reads Claude Code's "git push:*". After "run", and for Rake's tasks, the colon is part of a name.
func (r Rule) colonStem() (string, bool) {
	stem, ok := strings.CutSuffix(r.Match, ":*")
	words := strings.Fields(stem)
	ofCommands := r.Kind() == "shell" || strings.EqualFold(r.Tool, "bash")
	if !ok || r.Exact || !ofCommands || len(words) == 0 {
		return "", false
	}
	return stem, len(words) == 1 || !slices.Contains([]string{"run", "task", "rake", "rails", "bin/rails", "artisan"}, words[len(words)-2])
}

// meantKind returns the kind that a tool's name is a slip for, if any.
func meantKind(tool string) string {
	tool = strings.ToLower(tool)
	others := map[string]string{"command": "shell", "cmd": "shell", "sh": "shell", "zsh": "shell", "terminal": "shell", "file": "read or write", "url": "fetch", "web": "fetch"}
	if others[tool] != "" {
		return others[tool]
	}
	for _, kind := range []string{"shell", "read", "write", "fetch", "search", "subagent", Host, Comment} {
		if oneSlipApart(tool, kind) {
			return kind
		}
	}
	return ""
}

// oneSlipApart reports whether one letter left out, added, changed or swapped turns a word into another.
func oneSlipApart(typed, word string) bool {
	for typed != "" && word != "" && typed[0] == word[0] {
		typed, word = typed[1:], word[1:]
	}
	for typed != "" && word != "" && typed[len(typed)-1] == word[len(word)-1] {
		typed, word = typed[:len(typed)-1], word[:len(word)-1]
	}
	swapped := len(typed) == 2 && len(word) == 2 && typed[0] == word[1] && typed[1] == word[0]
	return !strings.Contains(typed, "*") && (len(typed) <= 1 && len(word) <= 1 || swapped)
}
