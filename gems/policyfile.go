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

func (f format) parse(data []byte, good policyFile) (policyFile, error) {
	root, err := jsonfile.Parse(data)
	if err != nil {
		return good, err
	}
	var file policyFile
	valid, flawed, err := parseRules(root)
	problem := cmp.Or(f.checkKeys(root), err, misspeltRules(root, good))
	if mode := member(root, modeKey); f.mode && mode.Exists() {
		if err := mode.Decode(&file.mode); err != nil {
			file.mode, problem = good.mode, cmp.Or(problem, mode.Errorf("%w", err))
		}
	}
	file.rules = rules.Compile(valid...)
	if problem != nil {
		file.rules = standIn(file.rules, flawed, good.rules)
	}
	return file, problem
}

// misspeltRules finds rules under another key, which a shared file would otherwise take for another program's.
func misspeltRules(root jsonfile.Node, good policyFile) error {
	moved := !member(root, rulesKey).Exists() && len(good.restrictions()) > 0
	for _, m := range root.Members() {
		name := strings.ToLower(m.Name)
		suspect := moved || strings.Contains(name, "rule") || strings.HasPrefix(name, "perm")
		isRule := func(item jsonfile.Node) bool {
			return member(item, "action").Exists() && (moved || member(item, "match").Exists())
		}
		if suspect && !strings.EqualFold(name, rulesKey) && slices.ContainsFunc(m.List(), isRule) {
			return m.Errorf("%q holds rules, which count only under %q", m.Name, rulesKey)
		}
	}
	return nil
}

// standIn returns the rules that hold while a file has a fault: its valid ones, and its last good ones in their old places.
// Allow rules approve nothing meanwhile, but keep their exceptions from being denied.
func standIn(valid []*rules.Matcher, flawed []rules.Rule, good []*rules.Matcher) []*rules.Matcher {
	list, next := valid, 0
	for _, old := range good {
		at := slices.IndexFunc(list, func(m *rules.Matcher) bool { return m.Meaning() == old.Meaning() })
		if at < 0 {
			list, at = slices.Insert(list, next, old), next
		}
		next = at + 1
	}
	for _, rule := range flawed {
		known := func(m *rules.Matcher) bool {
			return m.Action == rule.Action && m.Tool == rule.Tool && m.Match == rule.Match
		}
		if rule.Action != rules.Allow && !slices.ContainsFunc(list, known) {
			rule.Action = rules.Ask // the field that is wrong may be one that narrows it
			list = append(list, rules.Compile(rule)...)
		}
	}
	return list
}

func (f policyFile) restricts() bool {
	return f.mode != "" && f.mode != approval.All || len(f.restrictions()) > 0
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

// parseRules returns the rules that are valid, those that would be but for some field, and the first fault.
func parseRules(root jsonfile.Node) (valid, flawed []rules.Rule, problem error) {
	array := member(root, rulesKey)
	if array.Exists() && !array.IsList() {
		return nil, nil, array.Errorf("%q must be a list, in [ ]", rulesKey)
	}
	for _, node := range array.List() {
		rule, err := parseRule(node)
		problem = cmp.Or(problem, err)
		if err == nil {
			valid = append(valid, rule)
		} else if rule.Validate() == nil {
			flawed = append(flawed, rule)
		}
	}
	return valid, flawed, problem
}

// parseRule reads all the fields that it can, and returns the first fault.
func parseRule(node jsonfile.Node) (rule rules.Rule, problem error) {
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
		if fields[name] == nil {
			problem = cmp.Or(problem, m.Errorf("%q is not a field of a rule, which has action, tool, match, exact and gem", m.Name))
		} else if slices.Contains(seen, name) {
			problem = cmp.Or(problem, m.Errorf("%q is given twice", m.Name))
		} else if err := m.Decode(fields[name]); err != nil {
			problem = cmp.Or(problem, m.Errorf("%q has a value of the wrong kind: %w", m.Name, err))
		}
		seen = append(seen, name)
	}
	if err := rule.Validate(); err != nil {
		problem = cmp.Or(problem, node.Errorf("%w", err))
	}
	return rule, problem
}

func isAllow(m *rules.Matcher) bool { return m.Action == rules.Allow }

// restrictions returns the deny and ask rules.
func (f policyFile) restrictions() []*rules.Matcher {
	return slices.DeleteFunc(slices.Clone(f.rules), isAllow)
}

func (f policyFile) allows() []*rules.Matcher {
	return slices.DeleteFunc(slices.Clone(f.rules), func(m *rules.Matcher) bool { return !isAllow(m) })
}
