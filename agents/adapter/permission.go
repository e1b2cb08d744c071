package adapter

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/rules"
)

// Permission is one entry in an agent's own allow, ask or deny lists.
type Permission struct {
	Action rules.Action
	Text   string // as the agent spells it
	File   string
	Rules  []rules.Rule // Bezel's, which cover at least as much
	Same   []rules.Rule // Bezel's that say just what it does; none if no rule can

	Argument Argument // it also covers the calls that have this
	Local    bool     // it holds only in this project, though its file is the user's
	Unknown  bool     // Bezel cannot interpret it, so its Rules cover the whole tool
}

// Argument singles out the calls of a tool by one of their arguments.
type Argument struct {
	Tool, Name string
	Value      string // "*" is any text
}

func (a Argument) in(input json.RawMessage) bool {
	var values map[string]json.RawMessage
	if a.Name == "" || json.Unmarshal(input, &values) != nil || values[a.Name] == nil {
		return false
	}
	text := string(values[a.Name])
	_ = json.Unmarshal(values[a.Name], &text) // a number or a truth value stays as written
	return rules.Compile(rules.Rule{Action: rules.Ask, Match: a.Value})[0].Text(text)
}

// Restrictions returns the rules of the ask and deny entries, for a call with these arguments.
func Restrictions(list []Permission, input json.RawMessage) (own []rules.Rule) {
	for _, permission := range list {
		if permission.Action == rules.Allow {
			continue
		}
		for _, rule := range permission.Rules {
			if permission.Unknown { // a denial would be left to the agent, with no card for the calls that it does not mean
				rule.Action = rules.Ask
			}
			own = append(own, rule)
		}
		if permission.Argument.in(input) {
			own = append(own, rules.Rule{Action: permission.Action, Tool: permission.Argument.Tool, Match: "*"})
		}
	}
	return own
}

// FilesIn lists the files with an ending in a folder, whose own name may hold any character.
func FilesIn(dir, ending string) (files []string, err error) {
	list, err := disk.OS{}.ReadDir(dir)
	if disk.Missing(err) {
		return nil, nil
	}
	for _, item := range list {
		if strings.HasSuffix(item.Name(), ending) {
			files = append(files, filepath.Join(dir, item.Name()))
		}
	}
	return files, err
}
