package gems

import (
	"cmp"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/internal/jsonfile"
)

const (
	rulesKey = "permissionRules"
	modeKey  = "autoApproveMode"
)

// policyFile is a rule file or a project file. Where it has a fault, it still holds the deny and ask rules that are known.
type policyFile struct {
	mode  approval.Mode
	rules []*rules.Matcher
}

// format says which keys a kind of file has.
type format struct {
	mode   bool // it may set a mode
	shared bool // other programs keep keys of their own in it
}

var (
	ruleFormat    = format{}
	crystlFormat  = format{mode: true, shared: true}
	houstonFormat = format{shared: true}
)

func (f format) parse(data []byte, before policyFile) (policyFile, error) {
	root, err := jsonfile.Parse(data)
	if err != nil {
		return before, err
	}
	var file policyFile
	problem := f.checkKeys(root)
	list, err := parseRules(root)
	file.rules, problem = rules.Compile(list...), cmp.Or(problem, err)
	if mode := member(root, modeKey); f.mode && mode.Exists() {
		if err := mode.Decode(&file.mode); err != nil {
			file.mode, problem = before.mode, cmp.Or(problem, mode.Errorf("%w", err))
		}
	}
	return file, problem
}

func (f format) checkKeys(root jsonfile.Node) error {
	seen := map[string]bool{}
	for _, m := range root.Members() {
		name := strings.ToLower(m.Name)
		known := strings.EqualFold(name, rulesKey) || f.mode && strings.EqualFold(name, modeKey)
		switch {
		case known && seen[name]:
			return m.Errorf("%q is given twice", m.Name)
		case !known && !f.shared && name != "$schema":
			return m.Errorf("%q is not a key of a rule file, which holds %q", m.Name, rulesKey)
		}
		seen[name] = true
	}
	return nil
}

// spelling returns a key as the file spells it, in whatever letter case.
func spelling(object jsonfile.Node, key string) string {
	for _, m := range object.Members() {
		if strings.EqualFold(m.Name, key) {
			return m.Name
		}
	}
	return key
}

func member(object jsonfile.Node, key string) jsonfile.Node { return object.Get(spelling(object, key)) }

// parseRules returns the rules that are valid, and the first fault.
func parseRules(root jsonfile.Node) (list []rules.Rule, problem error) {
	array := member(root, rulesKey)
	if array.Exists() && !array.IsList() {
		return nil, array.Errorf("%q must be a list, in [ ]", rulesKey)
	}
	for _, node := range array.List() {
		rule, err := parseRule(node)
		if problem = cmp.Or(problem, err); err == nil {
			list = append(list, rule)
		}
	}
	return list, problem
}

func parseRule(node jsonfile.Node) (rule rules.Rule, err error) {
	if !node.IsObject() {
		return rule, node.Errorf("a rule must be an object, in { }")
	}
	fields := map[string]any{
		"action": &rule.Action, "tool": &rule.Tool, "match": &rule.Match, "exact": &rule.Exact,
		"gem": &rule.Gem, "addedat": &rule.AddedAt, "addedby": &rule.AddedBy, "lastusedat": &rule.LastUsedAt,
	}
	var seen []string
	for _, m := range node.Members() {
		name := strings.ToLower(m.Name)
		switch {
		case fields[name] == nil:
			return rule, m.Errorf("%q is not a field of a rule, which has action, tool, match, exact and gem", m.Name)
		case slices.Contains(seen, name):
			return rule, m.Errorf("%q is given twice", m.Name)
		}
		if err := m.Decode(fields[name]); err != nil {
			return rule, m.Errorf("%q has a value of the wrong kind: %w", m.Name, err)
		}
		seen = append(seen, name)
	}
	if err := rule.Validate(); err != nil {
		return rule, node.Errorf("%w", err)
	}
	return rule, nil
}

// only returns the allow rules, or all the others.
func (f policyFile) only(allows bool) []*rules.Matcher {
	return slices.DeleteFunc(slices.Clone(f.rules), func(m *rules.Matcher) bool { return (m.Action == rules.Allow) != allows })
}
