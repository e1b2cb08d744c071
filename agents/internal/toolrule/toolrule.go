// Package toolrule reads rules of the form Tool(content), which Claude Code introduced and other agents follow.
package toolrule

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval/rules"
	"bezel/internal/jsonfile"
)

// Lists reads the allow, ask and deny lists of a settings file.
func Lists(settings jsonfile.Node, file string) (list []adapter.Permission) {
	for _, action := range []rules.Action{rules.Deny, rules.Ask, rules.Allow} {
		for _, entry := range settings.Get("permissions").Get(string(action)).List() {
			list = append(list, Read(action, entry.Text(), file))
		}
	}
	return list
}

var unescape = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`)

// Read translates one rule.
func Read(action rules.Action, text, file string) adapter.Permission {
	tool, content, open := strings.Cut(strings.TrimSpace(text), "(")
	content, closed := strings.CutSuffix(content, ")")
	p := Translate(action, strings.TrimSpace(tool), unescape.Replace(content))
	if open && !closed {
		p = Translate(action, strings.TrimSpace(tool), "")
		p.Same, p.Unknown = nil, true
	}
	p.Text, p.File = text, file
	return p
}

// kindOf returns the kind of call that a tool's name stands for in a rule, or "" if it stands for that tool alone.
func kindOf(tool string) string {
	for kind, names := range map[string]string{
		"shell": "Bash Shell run_shell_command", "read": "Read ReadFile read_file", "fetch": "WebFetch FetchURL web_fetch",
		"write": "Edit edit", "search": "WebSearch web_search", "subagent": "Agent Task agent task",
		"some reads": "Grep Glob grep_search glob", "some writes": "Write WriteFile MultiEdit NotebookEdit write_file notebook_edit",
	} {
		if strings.Contains(" "+names+" ", " "+tool+" ") {
			return kind
		}
	}
	return ""
}

// Translate does that for a rule that has been taken apart.
func Translate(action rules.Action, tool, content string) adapter.Permission {
	kind := kindOf(tool)
	rule := rules.Rule{Action: action, Tool: cmp.Or(strings.TrimSuffix(strings.TrimPrefix(kind, "some "), "s"), tool), Match: "*"}
	if kind == "" && strings.HasPrefix(tool, "mcp__") && strings.Count(tool, "__") == 1 && !strings.HasSuffix(tool, "*") {
		rule.Tool += "__*"
	}
	p := adapter.Permission{Action: action, Argument: argument(rule.Tool, content)}
	same, exact := rule, !strings.HasPrefix(kind, "some ")
	switch {
	case content == "" || content == "*":
	case rule.Tool == "shell":
		rule = command(rule, content)
		same, exact = rule, !strings.Contains(content, `\*`) && !isShellArgument(p.Argument.Name)
	case rule.Tool == "read" || rule.Tool == "write":
		rule.Match, same.Match = filePatterns(content)
		exact = exact && same.Match != "" && p.Argument.Name == ""
	case rule.Tool == "fetch" && p.Argument.Name != "prompt" && !strings.Contains(content, "/"):
		rule.Match = "*://" + strings.TrimPrefix(content, "domain:") + "/*"
		same = rule
	case rule.Tool == "subagent" && p.Argument.Name == "":
		p.Argument = adapter.Argument{Tool: rule.Tool, Name: "subagent_type", Value: content}
		return p
	case p.Argument.Name != "" && !strings.Contains(content, "://"):
		return p
	default:
		p.Unknown, exact = true, false
	}
	p.Rules = []rules.Rule{rule}
	if exact && tool != "" {
		p.Same = []rules.Rule{same}
	}
	return p
}

// argument reads "name:value". A command may look the same, so for the shell both readings hold.
func argument(tool, content string) adapter.Argument {
	name, value, ok := strings.Cut(content, ":")
	name = strings.TrimSpace(name)
	if !ok || name == "" || name == "domain" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz_") != "" {
		return adapter.Argument{}
	}
	return adapter.Argument{Tool: tool, Name: name, Value: strings.TrimSpace(value)}
}

func isShellArgument(name string) bool {
	return slices.Contains([]string{"run_in_background", "dangerouslyDisableSandbox", "is_background", "description", "command"}, name)
}

// command reads "git push:*" as those words and any more, and text with no star as that very command.
func command(rule rules.Rule, content string) rules.Rule {
	prefix, open := strings.CutSuffix(content, ":*")
	rule.Match, rule.Exact = strings.ReplaceAll(content, `\*`, "*"), !strings.Contains(content, "*")
	if open {
		rule.Match = prefix + " *"
	}
	return rule
}

// filePatterns reads "//" as the root. Any other start depends on where the rule stands, so wide matches it at any depth.
func filePatterns(pattern string) (wide, same string) {
	wide = "**" + filepath.Join("/", pattern)
	switch {
	case strings.HasPrefix(pattern, "//"):
		return pattern[1:], pattern[1:]
	case strings.HasPrefix(pattern, "~"):
		return pattern, pattern
	case strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "!"):
		return wide, ""
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		return wide, wide
	}
	return wide, filepath.Clean(pattern)
}
