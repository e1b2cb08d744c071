package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Index returns the place of the first rule with the same effect, or -1.
func Index(list []Rule, rule Rule) int {
	return slices.IndexFunc(list, func(other Rule) bool { return other.Meaning() == rule.Meaning() })
}

// Add puts a rule where it will hold: a deny first, an ask after the leading denies, an allow last.
func Add(list []Rule, rule Rule) []Rule {
	at := Index(list, rule)
	switch {
	case rule.Action == Allow && at >= 0:
		return list
	case rule.Action == Allow:
		return append(list, rule)
	case at >= 0:
		rule = list[at]
		list = slices.Delete(list, at, at+1)
	}
	for at = 0; rule.Action == Ask && at < len(list) && list[at].Action == Deny; {
		at++
	}
	return slices.Insert(list, at, rule)
}

// Move takes a rule to another place.
func Move(list []Rule, from, to int) []Rule {
	rule := list[from]
	return slices.Insert(slices.Delete(list, from, from+1), to, rule)
}

// Clean returns the list without the rules that can never match.
func Clean(list []Rule) []Rule {
	var kept []Rule
	for i, problem := range Review(list) {
		if !problem.Dead {
			kept = append(kept, list[i])
		}
	}
	return kept
}

func index(list []Rule) map[Rule]Rule {
	byMeaning := make(map[Rule]Rule, len(list))
	for _, rule := range slices.Backward(list) {
		byMeaning[rule.Meaning()] = rule
	}
	return byMeaning
}

func holds(byMeaning map[Rule]Rule, rule Rule) bool {
	_, ok := byMeaning[rule.Meaning()]
	return ok
}

// reordered reports whether the rules that two lists share stand in different orders.
func reordered(before, after []Rule) bool {
	shared := func(list, other []Rule) []Rule {
		others := index(other)
		return slices.DeleteFunc(slices.Clone(list), func(rule Rule) bool { return !holds(others, rule) })
	}
	return !slices.EqualFunc(shared(before, after), shared(after, before), func(a, b Rule) bool { return a.Meaning() == b.Meaning() })
}

// Merge joins two edits of one list. Where both changed the order, mine stands. Origin and last use come from theirs.
func Merge(base, mine, theirs []Rule) []Rule {
	frame, other := mine, theirs
	if !reordered(base, mine) && reordered(base, theirs) {
		frame, other = theirs, mine
	}
	inBase, inOther, inTheirs := index(base), index(other), index(theirs)
	merged := slices.DeleteFunc(slices.Clone(frame), func(rule Rule) bool { return holds(inBase, rule) && !holds(inOther, rule) })
	at := 0
	for _, rule := range other {
		if found := Index(merged, rule); found >= 0 {
			at = found + 1
		} else if !holds(inBase, rule) {
			merged, at = slices.Insert(merged, at, rule), at+1
		}
	}
	for i, rule := range merged {
		if saved, ok := inTheirs[rule.Meaning()]; ok {
			merged[i].AddedAt, merged[i].AddedBy, merged[i].LastUsedAt = saved.AddedAt, cmp.Or(saved.AddedBy, rule.AddedBy), saved.LastUsedAt
		}
	}
	return merged
}

// Changes says in one line what going from one list to another does.
func Changes(before, after []Rule) string {
	var changes []string
	describe := func(verb string, list []Rule, others map[Rule]Rule) {
		list = slices.DeleteFunc(slices.Clone(list), func(rule Rule) bool { return holds(others, rule) })
		if len(list) == 1 {
			changes = append(changes, verb+" "+list[0].String())
		} else if len(list) > 1 {
			changes = append(changes, fmt.Sprintf("%s %d rules", verb, len(list)))
		}
	}
	describe("adds", after, index(before))
	describe("removes", before, index(after))
	if reordered(before, after) {
		changes = append(changes, "changes the order")
	}
	return cmp.Or(strings.Join(changes, "; "), "changes no rule")
}
