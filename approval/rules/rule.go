// Package rules says whether one rule covers one command, file, URL or name.
package rules

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Action is what a rule gives the calls that it covers.
type Action string

const (
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// These kinds of rule are about a destination, whichever command reaches it.
const (
	Host    = "host"    // contacting a host
	Comment = "comment" // commenting on and opening issues and pull requests in a repository
)

// Rule has the shape that rule files hold.
type Rule struct {
	Action     Action    `json:"action"`
	Tool       string    `json:"tool"`
	Match      string    `json:"match"`
	Exact      bool      `json:"exact,omitempty"`
	Gem        string    `json:"gem,omitempty"`
	AddedAt    time.Time `json:"addedAt,omitzero"`
	AddedBy    string    `json:"addedBy,omitempty"`
	LastUsedAt time.Time `json:"lastUsedAt,omitzero"`
}

// Validate checks a rule as a person typed it, and settles its action's letter case.
func (r *Rule) Validate() error {
	r.Action, r.Tool = Action(strings.ToLower(strings.TrimSpace(string(r.Action)))), strings.TrimSpace(r.Tool)
	switch {
	case r.Action != Allow && r.Action != Ask && r.Action != Deny:
		return fmt.Errorf(`"action" is %q, and must be allow, ask or deny`, r.Action)
	case r.Tool == "":
		return errors.New(`"tool" is missing: give *, a kind such as shell, or a tool's name`)
	case r.Gem != "" && !strings.HasPrefix(r.Gem, "/") && !strings.HasPrefix(r.Gem, "~/"):
		return fmt.Errorf(`"gem" is %q, and must be a folder's full path`, r.Gem)
	}
	return nil
}

// Meaning returns the rule without its origin and use, so that two with the same effect compare equal.
func (r Rule) Meaning() Rule {
	return Rule{Action: r.Action, Tool: r.Tool, Match: r.Match, Exact: r.Exact, Gem: r.Gem}
}

func (r Rule) String() string {
	if r.Exact {
		return fmt.Sprintf("%s %s exactly `%s`", r.Action, r.Tool, r.Match)
	}
	return fmt.Sprintf("%s %s `%s`", r.Action, r.Tool, r.Match)
}

// Kind returns the kind of call that the rule's tool stands for, "*" for all, or "" if it names an agent's own tool.
func (r Rule) Kind() string {
	switch tool := strings.ToLower(r.Tool); tool {
	case "*", "read", "write", "shell", "fetch", "search", "subagent", "mcp", "plan", "question", "other", Host, Comment:
		return tool
	case "run_shell":
		return "shell"
	case "read_file":
		return "read"
	case "write_file", "edit_file", "apply_patch":
		return "write"
	case "web_fetch":
		return "fetch"
	case "web_search":
		return "search"
	}
	return ""
}
