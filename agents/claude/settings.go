package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval/rules"
	"bezel/internal/jsonfile"
	"bezel/terminal/process"
)

// settingsFiles lists the files that Claude Code may read for a project.
func settingsFiles(env adapter.Env, project string) []string {
	var files []string
	for _, dir := range append(adapter.Upward(project, ".claude"), folder(env)) {
		files = append(files, filepath.Join(dir, "settings.local.json"), filepath.Join(dir, "settings.json"))
	}
	for _, dir := range []string{"/Library/Application Support/ClaudeCode", "/etc/claude-code"} {
		more, _ := filepath.Glob(dir + "/managed-settings.d/*.json")
		files = append(append(files, dir+"/managed-settings.json"), more...)
	}
	return slices.Compact(files)
}

// permissions reads the allow, ask and deny settings. An allow from a hook would satisfy the asks.
func permissions(env adapter.Env, project string, pid int) (list []adapter.Permission, problem error) {
	file := ""
	add := func(settings jsonfile.Node, err error) {
		problem = cmp.Or(problem, err)
		for _, action := range []rules.Action{rules.Deny, rules.Ask, rules.Allow} {
			for _, entry := range settings.Get("permissions").Get(string(action)).List() {
				tool, content, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(entry.Text()), ")"), "(")
				list = append(list, adapter.Permission{Action: action, Text: entry.Text(), File: file, Rules: []rules.Rule{translate(action, tool, content)}})
			}
		}
	}
	for _, file = range settingsFiles(env, project) {
		add(adapter.ReadJSON(file))
	}
	if agent, ok := process.Find(pid); ok {
		switch given := adapter.FlagValues(agent.Args(), "--settings"); {
		case len(given) == 0:
		case strings.HasPrefix(strings.TrimSpace(given[0]), "{"):
			add(jsonfile.Parse([]byte(given[0])))
		case filepath.IsAbs(given[0]):
			add(adapter.ReadJSON(given[0]))
		default:
			add(adapter.ReadJSON(filepath.Join(project, given[0])))
		}
	}
	return list, problem
}

// translate turns one of Claude Code's rules into one of Bezel's that covers at least as much.
func translate(action rules.Action, tool, content string) rules.Rule {
	rule := rules.Rule{Action: action, Tool: tool, Match: cmp.Or(content, "*")}
	switch tool {
	case "Bash":
		rule.Tool = "shell"
		if prefix, ok := strings.CutSuffix(content, ":*"); ok && action == rules.Allow {
			rule.Match = prefix + " *"
		} else if ok {
			rule.Match = prefix + "*"
		}
	case "Read", "Grep", "Glob":
		rule.Tool, rule.Match = "read", filePattern(rule.Match)
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		rule.Tool, rule.Match = "write", filePattern(rule.Match)
	case "WebFetch":
		rule.Tool = "fetch"
		if content != "" {
			rule.Match = "*://" + strings.TrimPrefix(content, "domain:") + "/*"
		}
	case "WebSearch":
		rule.Tool, rule.Match = "search", "*"
	case "Agent", "Task":
		rule.Tool, rule.Match = "subagent", "*"
	default:
		rule.Match = "*"
		if strings.HasPrefix(tool, "mcp__") && strings.Count(tool, "__") == 1 {
			rule.Tool += "__*"
		}
	}
	return rule
}

// filePattern reads "//" as the root. Any other start depends on where the rule stands, so it is matched at any depth.
func filePattern(pattern string) string {
	switch {
	case strings.HasPrefix(pattern, "//"):
		return pattern[1:]
	case pattern == "*" || strings.HasPrefix(pattern, "~"):
		return pattern
	}
	return "**" + filepath.Join("/", pattern)
}

func inspect(env adapter.Env) []adapter.Finding {
	var findings []adapter.Finding
	mode := ""
	for _, file := range settingsFiles(env, env.Dir) {
		settings, faults := adapter.InspectJSON(file)
		findings = append(findings, faults...)
		mode = cmp.Or(mode, settings.Get("permissions").Get("defaultMode").Text())
	}
	reach := "in its mode " + mode + " it raises few or no requests"
	switch mode {
	case "":
		reach = "no default mode is set, and its auto mode raises few requests: use --permission-mode default to get cards"
	case "default", "plan":
		reach = "it raises requests for commands, edits, the web and MCP, but not for project reads or what its own rules allow"
	case "acceptEdits":
		reach = "in its mode acceptEdits it raises requests for commands, but not for edits in the project"
	}
	return append(findings, adapter.Finding{Text: reach})
}
