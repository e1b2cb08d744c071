package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"bezel/agents/adapter"
	"bezel/agents/internal/toolrule"
	"bezel/approval/disk"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
	"bezel/terminal/process"
)

// settingsFiles lists the files that Claude Code may read for a project.
func settingsFiles(env adapter.Env, project string) []string {
	var files []string
	for _, dir := range adapter.Layers(project, ".claude", folder(env)) {
		files = append(files, filepath.Join(dir, "settings.local.json"), filepath.Join(dir, "settings.json"))
	}
	for _, dir := range []string{"/Library/Application Support/ClaudeCode", "/etc/claude-code"} {
		more, _ := adapter.FilesIn(dir+"/managed-settings.d", ".json") // Claude Code, as this user, could not read it either
		files = append(append(files, dir+"/managed-settings.json"), more...)
	}
	return files
}

// settings is what matters of all its settings together.
type settings struct {
	permissions []adapter.Permission // an allow from a hook would satisfy the asks
	sandboxed   bool
	mute        bool // it was connected as a version that reports no failures
}

func permissions(env adapter.Env) ([]adapter.Permission, error) {
	all, err := readSettings(env, env.Dir, 0)
	return all.permissions, err
}

func readSettings(env adapter.Env, project string, pid int) (all settings, problem error) {
	file := ""
	add := func(one jsonfile.Node, err error) {
		problem = cmp.Or(problem, err)
		all.permissions = append(all.permissions, toolrule.Lists(one, file)...)
		hooked := func(event string) bool {
			var entries json.RawMessage
			return one.Get("hooks").Get(event).Decode(&entries) == nil && bytes.Contains(entries, []byte("bezel-hook"))
		}
		all.mute = all.mute || hooked("PostToolUse") && !hooked("PostToolUseFailure")
		var enabled bool
		_ = one.Get("sandbox").Get("enabled").Decode(&enabled) // anything else is off
		all.sandboxed = all.sandboxed || enabled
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
	return all, problem
}

// revoke takes an entry out of a settings file's allow list.
func revoke(data []byte, text string) ([]byte, error) {
	root, err := jsonfile.Parse(data)
	if err != nil {
		return nil, err
	}
	allowed := root.Get("permissions").Get("allow")
	var kept []any
	for _, entry := range allowed.List() {
		if entry.Text() != text {
			kept = append(kept, entry)
		}
	}
	if len(kept) < len(allowed.List()) {
		allowed.Arrange(kept)
	}
	return root.Bytes(), nil
}

// plansFolder returns where Claude Code keeps its plans. A project's settings may move it only within the project.
func plansFolder(env adapter.Env, project string) string {
	for _, file := range settingsFiles(env, project) {
		settings, _ := adapter.ReadJSON(file) // an unreadable one costs a card
		if named := settings.Get("plansDirectory").Text(); named != "" {
			dir := disk.Real(disk.OS{}, filepath.Join(project, named))
			if root := disk.Real(disk.OS{}, project); dir != root && disk.Within(root, dir) {
				return dir
			}
			break
		}
	}
	return filepath.Join(disk.Real(disk.OS{}, folder(env)), "plans")
}

func inspect(env adapter.Env) []adapter.Finding {
	var findings []adapter.Finding
	mode := ""
	for _, file := range settingsFiles(env, env.Dir) {
		settings, faults := adapter.InspectJSON(file)
		findings = append(findings, faults...)
		data, _ := textfile.Read(file)
		if text := bytes.TrimSpace(textfile.Decode(data)); len(faults) == 0 && len(text) > 0 && !json.Valid(text) {
			const rejected = " has a comment or a trailing comma, so Claude Code ignores all of it, with its hooks and rules"
			findings = append(findings, adapter.Finding{Text: file + rejected, Fix: adapter.Edit(file)})
		}
		mode = cmp.Or(mode, settings.Get("permissions").Get("defaultMode").Text())
	}
	reach := "in its mode " + mode + " it raises few or no requests"
	switch mode {
	case "":
		reach = "no default mode is set, and its auto mode raises few requests: use --permission-mode default to get cards"
	case "default", "manual", "plan":
		reach = "it raises requests for commands, edits, the web and MCP, but not for project reads or what its own rules allow"
	case "acceptEdits":
		reach = "in its mode acceptEdits it raises requests for commands, but not for edits in the project"
	}
	return append(findings, adapter.Finding{Text: reach})
}
