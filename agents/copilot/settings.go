package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval/disk"
	"bezel/approval/rules"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
	"bezel/terminal/process"
)

// readSettings finds what Copilot would deny or run unasked. Its hook fires before its own rules, and overrides them.
func readSettings(env adapter.Env, event *adapter.Event) {
	args := commandLine()
	flagged := func(names ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(names, arg) })
	}
	for command := range strings.SplitSeq("ls,pwd,echo,cat,grep,find,head,wc,git status,git diff,git log,git branch", ",") {
		event.Unasked = append(event.Unasked, rules.Rule{Action: rules.Allow, Tool: "shell", Match: command})
	}
	add := func(list *[]rules.Rule, action rules.Action, word, key string, settings []jsonfile.Node) {
		urls := splitList(adapter.FlagValues(args, "--"+word+"-url"))
		for _, file := range settings {
			for _, entry := range file.Get(key).List() {
				urls = append(urls, entry.Text())
			}
		}
		patterns := splitList(adapter.FlagValues(args, "--"+word+"-tool"))
		for _, url := range urls {
			patterns = append(patterns, "url("+url+")")
		}
		for _, pattern := range patterns {
			*list = append(*list, translate(action, pattern)...)
		}
	}
	var settings []jsonfile.Node
	for _, path := range settingsFiles(env, event.Dir) {
		file, err := adapter.ReadJSON(path)
		settings = append(settings, file)
		event.CannotRead(err)
		event.AllowsAll = event.AllowsAll || file.Get("defaultPermissionMode").Text() == "allow-all"
	}
	add(&event.Own, rules.Deny, "deny", "deniedUrls", settings)
	add(&event.Unasked, rules.Allow, "allow", "allowedUrls", settings)
	event.Unasked = append(event.Unasked, remembered(env, event.Dir)...)
	if flagged("--allow-all-tools") {
		event.Unasked = append(event.Unasked, rules.Rule{Action: rules.Allow, Tool: "*", Match: "*"})
	} else if flagged("--allow-all-urls") {
		event.Unasked = append(event.Unasked, translate(rules.Allow, "url")...)
	}
	event.AllowsAll = switchedTo(env, event.Session, event.AllowsAll || flagged("--yolo", "--allow-all")) || allowAllVariable(env)
}

func allowAllVariable(env adapter.Env) bool {
	return slices.Contains([]string{"true", "1", "yes", "on", "y"}, strings.ToLower(env.Get("COPILOT_ALLOW_ALL")))
}

func settingsFiles(env adapter.Env, dir string) []string {
	files := []string{filepath.Join(folder(env), "settings.json"), filepath.Join(folder(env), "config.json")}
	for _, project := range adapter.Upward(dir, ".github/copilot") {
		files = append(files, filepath.Join(project, "settings.json"), filepath.Join(project, "settings.local.json"))
	}
	return files
}

// commandLine returns the arguments of the Copilot that started the hook, the only place where its flags show.
func commandLine() []string {
	for _, ancestor := range process.Lineage(os.Getppid()) {
		if ancestor.Runs([]string{"copilot"}) {
			return ancestor.Args()
		}
	}
	return nil
}

// splitList splits values at the commas that stand outside parentheses.
func splitList(values []string) (list []string) {
	for _, value := range values {
		depth := 0
		for _, item := range strings.FieldsFunc(value, func(c rune) bool {
			depth += map[rune]int{'(': 1, ')': -1}[c]
			return c == ',' && depth == 0
		}) {
			list = append(list, strings.TrimSpace(item))
		}
	}
	return list
}

// translate turns one of Copilot's patterns, kind(argument), into Bezel's rules.
func translate(action rules.Action, pattern string) []rules.Rule {
	kind, argument, _ := strings.Cut(strings.TrimSuffix(pattern, ")"), "(")
	rule := rules.Rule{Action: action, Tool: kind, Match: cmp.Or(argument, "*")}
	switch kind {
	case "shell":
		rule.Match = strings.TrimSuffix(rule.Match, ":*")
	case "write", "read":
		if argument != "" && !filepath.IsAbs(argument) {
			rule.Match = "**" + filepath.Join("/", argument)
		}
	case "url":
		rule.Tool, rule.Match = "fetch", strings.TrimRight(rule.Match, "/")
		parts := strings.SplitN(rule.Match, "://", 2)
		host, _, hasPath := strings.Cut(parts[len(parts)-1], "/")
		if hasPath {
			rule.Match += "*"
		}
		if action == rules.Deny { // it holds for a URL in a command too
			return []rules.Rule{rule, {Action: action, Tool: "shell", Match: "*" + cmp.Or(strings.TrimLeft(host, "*."), "://") + "*"}}
		}
	default:
		rule.Tool, rule.Match = kind+"/"+rule.Match, "*"
	}
	return []rules.Rule{rule}
}

// remembered returns what the user told Copilot not to ask about again in this project.
func remembered(env adapter.Env, dir string) (list []rules.Rule) {
	file, _ := adapter.ReadJSON(filepath.Join(folder(env), "permissions-config.json")) // unreadable, it costs a card
	for _, location := range file.Get("locations").Members() {
		if !disk.Within(location.Name, dir) {
			continue
		}
		for _, entry := range location.Get("tool_approvals").List() {
			switch kind := entry.Get("kind").Text(); kind {
			case "write":
				list = append(list, translate(rules.Allow, kind)...)
			case "mcp":
				list = append(list, translate(rules.Allow, entry.Get("serverName").Text()+"("+entry.Get("toolName").Text()+")")...)
			}
			for _, command := range entry.Get("commandIdentifiers").List() {
				list = append(list, translate(rules.Allow, "shell("+command.Text()+")")...)
			}
		}
	}
	return list
}

// switchedTo returns whether allow-all is on, by the last change that the session's own log records.
func switchedTo(env adapter.Env, session string, atStart bool) bool {
	log, _ := textfile.Read(filepath.Join(folder(env), "session-state", filepath.Base(session), "events.jsonl"))
	for line := range bytes.Lines(log) {
		var entry struct {
			Type string
			Data struct{ AllowAllPermissions bool }
		}
		if bytes.Contains(line, []byte("permissions_changed")) && json.Unmarshal(line, &entry) == nil && entry.Type == "session.permissions_changed" {
			atStart = entry.Data.AllowAllPermissions
		}
	}
	return atStart
}

func inspect(env adapter.Env) []adapter.Finding {
	var findings []adapter.Finding
	reach := "it raises requests for commands, edits, URLs and MCP, but not for file reads or what it would run unasked"
	allowsAll := allowAllVariable(env)
	for _, path := range settingsFiles(env, env.Dir) {
		settings, faults := adapter.InspectJSON(path)
		findings = append(findings, faults...)
		allowsAll = allowsAll || settings.Get("defaultPermissionMode").Text() == "allow-all"
	}
	if allowsAll {
		reach = "it is set to allow all, so it raises no requests"
	}
	return append(findings, adapter.Finding{Text: reach})
}

// permissions lists its addresses, and what it has been told not to ask about again. Its other rules come as flags.
func permissions(env adapter.Env) (list []adapter.Permission, problem error) {
	for _, rule := range remembered(env, env.Dir) {
		file := filepath.Join(folder(env), "permissions-config.json")
		same := []rules.Rule{rule}
		list = append(list, adapter.Permission{Action: rules.Allow, Text: rule.Tool + "(" + rule.Match + ")", File: file, Rules: same, Same: same, Local: true})
	}
	for _, path := range settingsFiles(env, env.Dir) {
		settings, err := adapter.ReadJSON(path)
		problem = cmp.Or(problem, err)
		for _, action := range []rules.Action{rules.Deny, rules.Allow} {
			key := map[rules.Action]string{rules.Deny: "deniedUrls", rules.Allow: "allowedUrls"}[action]
			for _, url := range settings.Get(key).List() {
				all := translate(action, "url("+url.Text()+")")
				list = append(list, adapter.Permission{Action: action, Text: url.Text(), File: path, Rules: all, Same: all[:1]})
			}
		}
	}
	return list, problem
}
