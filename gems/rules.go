package gems

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"bezel/approval/rules"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

func (s *Store) userRules() source[policyFile] {
	return source[policyFile]{path: s.RulesFile, parse: ruleFormat.parse}
}

// Rules returns the user's rules, in order.
func (s *Store) Rules() ([]rules.Rule, error) {
	file, err := s.userRules().load(s)
	list := make([]rules.Rule, len(file.rules))
	for i, m := range file.rules {
		list[i] = m.Rule
	}
	return list, err
}

// ParseRules reads the text of a rule file.
func ParseRules(text []byte) ([]rules.Rule, error) {
	_, list, err := openRules(text)
	return list, err
}

func openRules(text []byte) (jsonfile.Node, []rules.Rule, error) {
	root, err := jsonfile.Parse(text)
	if err == nil {
		err = ruleFormat.checkKeys(root)
	}
	if err != nil {
		return root, nil, err
	}
	list, _, err := parseRules(root)
	return root, list, err
}

// EditRules changes the user's rules as they stand at this moment. Those that stay keep their spelling and comments.
func (s *Store) EditRules(change func([]rules.Rule) ([]rules.Rule, error)) error {
	return s.userRules().update(s, func(text []byte) ([]byte, error) { return rewriteRules(text, change) })
}

func rewriteRules(text []byte, change func([]rules.Rule) ([]rules.Rule, error)) ([]byte, error) {
	root, before, err := openRules(text)
	if err != nil {
		return nil, err
	}
	after, err := change(slices.Clone(before))
	if err != nil || slices.Equal(before, after) {
		return text, err
	}
	array := member(root, rulesKey)
	if !array.Exists() {
		array = root.Set(spelling(root, rulesKey), []any{})
	}
	nodes, places := array.List(), map[rules.Rule][]int{}
	for i, rule := range before {
		places[rule.Meaning()] = append(places[rule.Meaning()], i)
	}
	elements := make([]any, len(after))
	for i, rule := range after {
		free := places[rule.Meaning()]
		elements[i] = rule
		if len(free) > 0 {
			elements[i], places[rule.Meaning()] = nodes[free[0]], free[1:]
			setOrigin(nodes[free[0]], before[free[0]], rule)
		}
	}
	array.Arrange(elements)
	return root.Bytes(), nil
}

func setOrigin(node jsonfile.Node, before, after rules.Rule) {
	if !after.AddedAt.Equal(before.AddedAt) {
		node.Set(spelling(node, "addedAt"), after.AddedAt)
	}
	if after.AddedBy != before.AddedBy {
		node.Set(spelling(node, "addedBy"), after.AddedBy)
	}
	if !after.LastUsedAt.Equal(before.LastUsedAt) {
		node.Set(spelling(node, "lastUsedAt"), after.LastUsedAt)
	}
}

// AddRules saves rules with their origin. An empty gem makes them hold everywhere.
func (s *Store) AddRules(gem, by string, added ...rules.Rule) error {
	return s.EditRules(func(list []rules.Rule) ([]rules.Rule, error) {
		for _, rule := range added {
			rule.Gem, rule.AddedBy, rule.AddedAt = gem, by, time.Now().UTC().Truncate(time.Second)
			if err := rule.Validate(); err != nil {
				return nil, err
			}
			list = rules.Add(list, rule)
		}
		return list, nil
	})
}

// NoteUse records that rules had a say. To spare the disk, a rule's last use is kept to within an hour.
func (s *Store) NoteUse(used []rules.Rule, now time.Time) error {
	stale := func(rule rules.Rule) bool {
		return now.Sub(rule.LastUsedAt) > time.Hour && slices.Contains(used, rule.Meaning())
	}
	if list, err := s.Rules(); err != nil || !slices.ContainsFunc(list, stale) {
		return nil //nolint:nilerr // a broken file is among the policy's faults
	}
	return s.EditRules(func(list []rules.Rule) ([]rules.Rule, error) {
		for i, rule := range list {
			if stale(rule) {
				list[i].LastUsedAt = now.UTC().Truncate(time.Second)
			}
		}
		return list, nil
	})
}

// RulesText returns the rule file for editing as text, even one that does not parse.
func (s *Store) RulesText() ([]byte, error) {
	data, err := textfile.Read(s.RulesFile)
	if len(data) == 0 {
		data = fmt.Appendf(nil, "{\n  %q: [\n  ]\n}\n", rulesKey)
	}
	return textfile.Decode(data), err
}

// SaveRulesText saves text that was edited from base. Changes made elsewhere meanwhile stay, and rules keep their origin.
func (s *Store) SaveRulesText(base, edited []byte) error {
	return s.userRules().overwrite(s, func(text []byte) ([]byte, error) {
		baseRules, _ := ParseRules(base)
		current, err := ParseRules(text)
		if err != nil && !bytes.Equal(textfile.Decode(text), base) {
			return nil, fmt.Errorf("it was changed elsewhere and no longer parses: %w", err)
		}
		return rewriteRules(edited, func(mine []rules.Rule) ([]rules.Rule, error) { return rules.Merge(baseRules, mine, current), nil })
	})
}
