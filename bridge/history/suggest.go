package history

import (
	"cmp"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/gems"
)

// Suggestion is a rule, and how many cards it would have spared together with those suggested before it.
type Suggestion struct {
	rules.Rule
	Saves int `json:"saves"`
}

const mostSuggestions = 5

// Suggest offers the few rules that would have spared the most cards.
// None covers a call that tripped a guardrail or that was denied, in any gem.
func Suggest(store *gems.Store, entries []Entry) []Suggestion {
	have, _ := store.Rules() // a broken file only means that a rule it holds may be offered again
	var cards [][]rules.Rule
	var refused []Entry
	for _, entry := range entries {
		approved := entry.Outcome == Allowed && entry.By != ByPolicy || entry.Outcome == Answered
		if entry.Guarded || entry.Outcome == Denied || entry.Outcome == Stopped {
			refused = append(refused, entry)
		} else if approved && len(entry.Always) > 0 {
			needs := slices.Clone(entry.Always)
			for i := range needs {
				needs[i].Gem = entry.Gem
			}
			cards = append(cards, needs)
		}
	}
	settled := map[rules.Rule]bool{} // true for a rule that the user has or is offered, false for one that is unsafe
	for _, rule := range have {
		settled[rule.Meaning()] = true
	}
	suggestions := []Suggestion{}
	for tries := 0; len(suggestions) < mostSuggestions && tries < 4*mostSuggestions; tries++ {
		next := best(cards, settled)
		if next.Saves < 2 {
			break
		}
		settled[next.Rule] = !coversAny(store, next.Rule, refused)
		if settled[next.Rule] {
			suggestions = append(suggestions, next)
		}
	}
	return suggestions
}

// best returns the rule that is the only one still missing from the most cards.
func best(cards [][]rules.Rule, settled map[rules.Rule]bool) (top Suggestion) {
	counts := map[rules.Rule]int{}
	var missing []rules.Rule
	for _, needs := range cards {
		missing = slices.DeleteFunc(append(missing[:0], needs...), func(rule rules.Rule) bool { return settled[rule] })
		if len(missing) != 1 {
			continue
		}
		if _, unsafe := settled[missing[0]]; !unsafe {
			counts[missing[0]]++
			if counts[missing[0]] > top.Saves {
				top = Suggestion{missing[0], counts[missing[0]]}
			}
		}
	}
	return top
}

// coversAny asks whether the rule would catch a call if it were a deny, which matches every respelling.
func coversAny(store *gems.Store, rule rules.Rule, refused []Entry) bool {
	rule.Action = rules.Deny
	policy := approval.Policy{Place: store.Policy(gems.Shard{Gem: store.Find(rule.Gem)}).Place}.WithUserRules(rule)
	seen := map[string]bool{}
	return slices.ContainsFunc(refused, func(entry Entry) bool {
		if seen[entry.Tool+entry.Target] {
			return false
		}
		seen[entry.Tool+entry.Target] = true
		call := approval.Call{Tool: entry.Tool, Kind: cmp.Or(entry.Kind, approval.Other), Dir: rule.Gem, Text: entry.Target}
		for path := range strings.SplitSeq(entry.Target, ", ") {
			call.Files = append(call.Files, approval.File{Path: path})
		}
		return policy.Gate(call).Decision == approval.Deny
	})
}

// Suggestions is Suggest for the whole history, of which it keeps only what can matter.
func Suggestions(store *gems.Store) ([]Suggestion, error) {
	var entries []Entry
	for entry, err := range (Filter{}).Backward(store.Dir) {
		if err != nil {
			return nil, err
		}
		if len(entry.Always) > 0 || entry.Guarded || entry.Outcome == Denied || entry.Outcome == Stopped {
			entries = append(entries, entry)
		}
	}
	slices.Reverse(entries)
	return Suggest(store, entries), nil
}
