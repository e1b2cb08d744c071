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
			s.addAgents(agent.Get("permission"))
		}
		for _, server := range config.Get("mcp").Members() {
			s.servers = append(s.servers, server.Name)
		}
	}
	for _, s.file = range append(files, filepath.Join(globalFolder(env), "config.json"), env.Get("OPENCODE_CONFIG")) {
		add(adapter.ReadJSON(s.file))
	}
	for _, folder := range slices.Concat([]string{globalFolder(env), folder(env)}, adapter.Upward(dir, ".opencode")) {
		for _, s.file = range agentFiles(folder) {
			permissions, err := frontMatter(s.file)
			problem = cmp.Or(problem, err)
			s.addAgents(permissions)
		}
	}
	s.file = "its environment"
	add(jsonfile.Parse([]byte(env.Get("OPENCODE_CONFIG_CONTENT"))))
	add(jsonfile.Parse([]byte(`{"permission":` + cmp.Or(env.Get("OPENCODE_PERMISSION"), "null") + "}")))
	return s, problem
}

// addAgents adds the entries of one of opencode's agents. They hold only there, which no rule of Bezel's can say.
func (s *settings) addAgents(permissions jsonfile.Node) {
	first := len(s.own)
	s.addPermissions(permissions)
	for i := first; i < len(s.own); i++ {
		s.own[i].Same = nil
	}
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
		switch action := rules.Action(permission.Text()); {
		case action == rules.Deny && permission.Name != "*" && permission.Name != "external_directory":
			rule := rules.Rule{Action: rules.Ask, Tool: permission.Name, Match: "*"}
			entry := s.entry(action, permission.Name, "*")
			entry.Rules = []rules.Rule{rule}
			s.own = append(s.own, entry)
		case action == rules.Allow:
			s.own = append(s.own, s.entry(action, permission.Name, "*"))
		}
		patterns := permission.Members()
		for i, pattern := range patterns {
			action := rules.Action(pattern.Text())
			if action != rules.Allow && (pattern.Name == "*" || action != rules.Ask && action != rules.Deny) {
				continue
			}
			entry := s.entry(action, permission.Name, pattern.Name)
			// For opencode the last match wins, and for imported rules the strictest.
			excepts := func(later jsonfile.Member) bool {
				return later.Text() == "allow" && strings.HasPrefix(later.Name, strings.SplitN(pattern.Name, "*", 2)[0])
			}
			if action != rules.Allow && slices.ContainsFunc(patterns[i+1:], excepts) {
				entry.Same = nil
			}
			s.own = append(s.own, entry)
		}
	}
}

func (s *settings) entry(action rules.Action, permission, pattern string) adapter.Permission {
	entry := adapter.Permission{Action: action, Text: permission + ": " + pattern, File: s.file}
	kinds := map[string][]string{"bash": {"shell"}, "edit": {"write"}, "read": {"read"}, "webfetch": {"fetch"}, "external_directory": {"read", "write"}}
	argument := map[string]string{"task": "subagent_type", "skill": "name", "glob": "pattern", "grep": "pattern", "websearch": "query"}[permission]
	for _, kind := range kinds[permission] {
		entry.Rules = append(entry.Rules, translate(rules.Rule{Action: action, Tool: kind}, pattern))
	}
	switch {
	case len(entry.Rules) == 1 && !strings.Contains(pattern, "?"):
		entry.Same = entry.Rules
	case len(entry.Rules) > 0:
	case argument != "":
		entry.Argument = adapter.Argument{Tool: permission, Name: argument, Value: strings.ReplaceAll(pattern, "?", "*")}
	default:
		entry.Rules, entry.Unknown = []rules.Rule{{Action: action, Tool: permission, Match: "*"}}, pattern != "*"
	}
	return entry
}

// translate completes a rule from a pattern in which "*" crosses folders and "?" is any character.
func translate(rule rules.Rule, pattern string) rules.Rule {
	rule.Match = strings.Replace(strings.ReplaceAll(pattern, "?", "*"), "$HOME", "~", 1)
	rule.Exact = rule.Tool == "shell" && !strings.Contains(rule.Match, "*")
	if rule.Tool != "read" && rule.Tool != "write" || rule.Match == "*" {
		return rule
	}
	head, open := strings.CutSuffix(strings.ReplaceAll(rule.Match, "**", "*"), "/*")
	head, anywhere := strings.CutPrefix(head, "*")
	rule.Match = strings.NewReplacer("/*/", "/*/**/", "*", "{*,*/**/*}", "{", `\{`, "}", `\}`).Replace(head)
	if anywhere {
		rule.Match = "**/*" + rule.Match
	}
	if open {
		rule.Match += "/**"
	}
	return rule
}

func permissions(env adapter.Env) ([]adapter.Permission, error) {
	s, err := readSettings(env, env.Dir)
	return s.own, err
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
