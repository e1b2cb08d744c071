package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval/rules"
	"bezel/internal/jsonfile"
)

// settings is what Bezel needs of opencode's.
type settings struct {
	own     []adapter.Permission
	file    string   // the one in hand
	asks    []string // the permissions that are set to ask for everything
	servers []string
}

func readSettings(env adapter.Env, dir string) (s settings, problem error) {
	var files []string
	for _, folder := range slices.Concat([]string{globalFolder(env), folder(env)}, adapter.Upward(dir, "."), adapter.Upward(dir, ".opencode")) {
		files = append(files, filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc"))
	}
	add := func(config jsonfile.Node, err error) {
		problem = cmp.Or(problem, err)
		s.addPermissions(config.Get("permission"))
		for _, agent := range config.Get("agent").Members() {
			s.addPermissions(agent.Get("permission"))
		}
		for _, server := range config.Get("mcp").Members() {
			s.servers = append(s.servers, server.Name)
		}
	}
	for _, s.file = range append(files, filepath.Join(globalFolder(env), "config.json"), env.Get("OPENCODE_CONFIG")) {
		add(adapter.ReadJSON(s.file))
	}
	s.file = "its environment"
	add(jsonfile.Parse([]byte(env.Get("OPENCODE_CONFIG_CONTENT"))))
	add(jsonfile.Parse([]byte(`{"permission":` + cmp.Or(env.Get("OPENCODE_PERMISSION"), "null") + "}")))
	return s, problem
}

// addPermissions keeps the entries that single something out. A blanket "ask" is how calls are sent to Bezel at all.
func (s *settings) addPermissions(permissions jsonfile.Node) {
	if permissions.Text() == "ask" {
		s.asks = append(s.asks, "*")
	}
	for _, permission := range permissions.Members() {
		if permission.Text() == "ask" || permission.Get("*").Text() == "ask" {
			s.asks = append(s.asks, permission.Name)
		}
		kinds := map[string][]string{"bash": {"shell"}, "edit": {"write"}, "read": {"read"}, "webfetch": {"fetch"}, "external_directory": {"read", "write"}}
		add := func(action rules.Action, pattern string) {
			entry := adapter.Permission{Action: action, Text: permission.Name + ": " + pattern, File: s.file}
			for _, kind := range kinds[permission.Name] {
				entry.Rules = append(entry.Rules, rules.Rule{Action: action, Tool: kind, Match: translate(kind, pattern)})
			}
			s.own = append(s.own, entry)
		}
		if permission.Text() == "deny" && permission.Name != "*" && len(kinds[permission.Name]) < 2 {
			rule := rules.Rule{Action: rules.Ask, Tool: permission.Name, Match: "*"}
			s.own = append(s.own, adapter.Permission{Action: rules.Deny, Text: permission.Name, File: s.file, Rules: []rules.Rule{rule}})
		} else if permission.Text() == "allow" {
			add(rules.Allow, "*")
		}
		for _, pattern := range permission.Members() {
			if action := rules.Action(pattern.Text()); action == rules.Allow || pattern.Name != "*" && (action == rules.Ask || action == rules.Deny) {
				add(action, pattern.Name)
			}
		}
	}
}

func permissions(env adapter.Env) ([]adapter.Permission, error) {
	s, err := readSettings(env, env.Dir)
	return s.own, err
}

// translate widens a pattern in which "*" crosses folders and "?" is any character.
func translate(kind, pattern string) string {
	pattern = strings.Replace(strings.ReplaceAll(pattern, "?", "*"), "$HOME", "~", 1)
	if kind != "read" && kind != "write" {
		return pattern
	}
	if folder, name := filepath.Split(pattern); strings.HasPrefix(name, "*") {
		return folder + "**/" + name
	}
	return pattern
}

func (s settings) isMCP(tool string) bool {
	return slices.ContainsFunc(s.servers, func(server string) bool { return strings.HasPrefix(tool, server+"_") })
}

func inspect(env adapter.Env) []adapter.Finding {
	s, err := readSettings(env, env.Dir)
	if err != nil {
		return []adapter.Finding{{Text: err.Error(), Fix: adapter.Edit(filepath.Join(folder(env), "opencode.json"))}}
	}
	reach := `it raises requests only outside the project and for .env; for more, set "permission": {"bash": "ask", "edit": "ask"} in opencode.json`
	slices.Sort(s.asks)
	if len(s.asks) > 0 {
		reach = "it raises requests outside the project, for .env, and for " + strings.Join(slices.Compact(s.asks), ", ")
	}
	return []adapter.Finding{{Text: reach + `; "opencode run" and --auto answer their own`}}
}
