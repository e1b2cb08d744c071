package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval/disk"
	"bezel/approval/rules"
	"bezel/internal/textfile"
)

// Import is what would come of one entry in an agent's own lists.
type Import struct {
	Agent   string       `json:"agent"`
	Entry   string       `json:"entry"`
	File    string       `json:"file"`
	Rules   []rules.Rule `json:"rules"`
	LeftOut string       `json:"leftOut,omitempty"` // why it gives none
}

// Imports translates the agents' lists, as they hold in this folder. It skips what the user's rules say already.
// An entry from a project's file holds only in that gem.
func (s Setup) Imports(list []adapter.Adapter) (imports []Import, problem error) {
	policy := s.policy()
	have, problem := s.store().Rules()
	for _, agent := range slices.DeleteFunc(slices.Clone(list), func(a adapter.Adapter) bool { return a.Permissions == nil }) {
		permissions, err := agent.Permissions(s.Env)
		problem = cmp.Or(problem, err)
		for _, permission := range permissions {
			item := Import{Agent: agent.Name, Entry: string(permission.Action) + " " + permission.Text, File: permission.File, Rules: []rules.Rule{}}
			switch {
			case permission.Action == rules.Allow && slices.ContainsFunc(permission.Rules, policy.GetsPast):
				item.LeftOut = "it covers calls that trip a guardrail"
			case len(permission.Same) == 0:
				item.LeftOut = "no rule of Bezel's says exactly that"
			default:
				item.Rules = missing(permission.Same, s.gemOf(agent, permission, policy.Place.Gem), have)
				have = append(have, item.Rules...)
			}
			if len(item.Rules) > 0 || item.LeftOut != "" {
				imports = append(imports, item)
			}
		}
	}
	return imports, problem
}

// gemOf returns the gem for an entry that holds only in this project, and "" for one that holds everywhere.
func (s Setup) gemOf(agent adapter.Adapter, permission adapter.Permission, gem string) string {
	if disk.Within(agent.Folder(s.Env), permission.File) && !permission.Local {
		return ""
	}
	return gem
}

func missing(wanted []rules.Rule, gem string, have []rules.Rule) []rules.Rule {
	list := []rules.Rule{}
	for _, rule := range wanted {
		everywhere := rules.Index(have, rule) >= 0
		rule.Gem = gem
		if !everywhere && rules.Index(have, rule) < 0 {
			list = append(list, rule)
		}
	}
	return list
}

// Adopt adds the imports' rules to the user's, in one write, and returns how many there were.
func (s Setup) Adopt(imports []Import) (count int, err error) {
	err = s.store().EditRules(func(list []rules.Rule) ([]rules.Rule, error) {
		count = 0
		for _, item := range imports {
			for _, rule := range item.Rules {
				rule.AddedAt, rule.AddedBy = time.Now().UTC().Truncate(time.Second), "import from "+item.Agent
				list, count = rules.Add(list, rule), count+1
			}
		}
		return list, nil
	})
	return count, err
}

// Kept is an allow rule that an agent keeps for a gem, where "always" has it save them.
type Kept struct {
	rules.Rule
	Agent adapter.Adapter
	Entry string // as the agent spells it
	File  string
}

// KeptIn lists them for a gem.
func (s Setup) KeptIn(root string) (list []Kept) {
	s.Env.Dir = root
	for _, agent := range agents.All() {
		if agent.LocalSettings == "" {
			continue
		}
		for _, permission := range s.permissions(agent) {
			if permission.Action == rules.Allow && permission.File == filepath.Join(root, agent.LocalSettings) {
				rule := slices.Concat(permission.Same, permission.Rules, []rules.Rule{{Action: rules.Allow, Tool: agent.Name, Match: permission.Text}})[0]
				rule.Gem = root
				list = append(list, Kept{rule, agent, permission.Text, permission.File})
			}
		}
	}
	return list
}

// Revoke takes the rule out of its agent's file.
func (k Kept) Revoke() error {
	data, err := textfile.Read(k.File)
	if err == nil {
		data, err = k.Agent.Revoke(data, k.Entry)
	}
	if err != nil {
		return fmt.Errorf("%s is left alone: %w", k.File, err)
	}
	return textfile.Write(k.File, data, 0o644)
}
