package checkpoint

import (
	"cmp"
	"slices"
	"strings"
)

// attribute leaves out the changes that are known to be another call's, and says why one of the rest may be.
func (o *Open) attribute(ending Ending) {
	if len(o.Changes) == 0 || o.Agent == "" {
		return
	}
	var others []string
	note := func(other Call) {
		if other.Shard != o.Shard && other.Agent != "" && !slices.Contains(others, other.Agent) {
			others = append(others, other.Agent)
		}
	}
	for _, other := range o.finishedMeanwhile() {
		// A call that names its files has surely changed them. One whose end is not known has the weaker claim on any.
		if other.Exact && !o.Exact || ending == Inferred {
			o.subtract(other)
		}
		if !o.Exact || slices.ContainsFunc(other.Changes, func(c Change) bool { return o.changeAt(c.Path) >= 0 }) {
			note(other.Call)
		}
	}
	for _, other := range o.stillOpen() {
		if !o.Exact {
			note(other)
		}
	}
	switch {
	case len(others) > 0:
		o.Doubt = "a change may be another's: a session of " + strings.Join(others, " and ") + " was at work in this tree at the same time"
	case ending == Inferred:
		o.Doubt = "a change may be yours or another's: the end of the call was not seen"
	case ending == Prompted:
		o.Doubt = "a change may be yours or another's: the call waited at its agent's own prompt"
	}
}

// surveys reports whether a tree is the call's own, or another in which it runs.
func (o *Open) surveys(tree Name) bool {
	return tree == o.Tree || slices.ContainsFunc(o.Repos, func(r *Repo) bool { return r.Tree == tree })
}

func (o *Open) changeAt(path Name) int {
	at, found := slices.BinarySearchFunc(o.Changes, path, func(c Change, path Name) int { return cmp.Compare(c.Path, path) })
	if !found {
		return -1
	}
	return at
}

// subtract takes back the last step of each change, where that step is the other call's.
func (o *Open) subtract(other Record) {
	for _, theirs := range other.Changes {
		if at := o.changeAt(theirs.Path); at >= 0 && o.Changes[at].After.Same(theirs.After) {
			o.Changes[at].After = theirs.Before
		}
	}
	o.Changes = slices.DeleteFunc(o.Changes, func(c Change) bool { return c.Before.Same(c.After) })
	o.Git = slices.DeleteFunc(o.Git, func(a Advice) bool { return slices.Contains(other.Git, a) })
}

// finishedMeanwhile returns the records in this tree that have ended since this call began, the newest first.
func (o *Open) finishedMeanwhile() (list []Record) {
	for r, err := range o.store.All(string(o.Gem)) {
		if err == nil && r.Time.Before(o.Began) {
			break
		}
		if err == nil && o.surveys(r.Tree) {
			list = append(list, r)
		}
	}
	return list
}

func (o *Open) stillOpen() (list []Call) {
	o.store.mu.Lock()
	defer o.store.mu.Unlock()
	for other := range o.store.open {
		if other != o && o.surveys(other.Tree) {
			list = append(list, other.Call)
		}
	}
	slices.SortFunc(list, func(a, b Call) int { return cmp.Compare(a.Agent, b.Agent) })
	return list
}
