package history

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"bezel/approval"
)

// Words says how an entry ended, and how far its answer reached.
func (e Entry) Words() string {
	if e.Answer != "" {
		return e.Outcome.Words() + " " + e.Answer
	}
	return e.Outcome.Words()
}

// Passed reports whether the call was let through, or may have been.
func (e Entry) Passed() bool {
	return e.Outcome == Allowed || e.Outcome == Unasked || e.Outcome == Answered
}

// NeededNoCard reports whether a call went through with nobody asked.
func (e Entry) NeededNoCard() bool {
	return e.Outcome == Unasked || e.Outcome == Allowed && e.By == ByPolicy && e.ID == 0
}

// Readable returns the target on one line: a tool's arguments as fields, and paths from the gem.
func (e Entry) Readable() string {
	text := e.Target
	var fields map[string]json.RawMessage
	if (e.Kind == approval.MCP || e.Kind == approval.Other) && json.Unmarshal([]byte(text), &fields) == nil {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			value := string(fields[name])
			_ = json.Unmarshal(fields[name], &value) // anything but text stays as it is
			pairs = append(pairs, name+": "+value)
		}
		text = strings.Join(pairs, ", ")
	}
	if (e.Kind == approval.Read || e.Kind == approval.Write) && e.Gem != "" {
		text = strings.ReplaceAll(text, e.Gem+"/", "")
	}
	lines := strings.FieldsFunc(strings.ReplaceAll(text, "\t", " "), func(c rune) bool { return c == '\n' })
	for i, line := range lines {
		lines[i] = strings.Trim(line, " ")
	}
	return strings.Join(lines, " ↵ ")
}
