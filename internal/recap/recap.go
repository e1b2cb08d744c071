// Package recap gives an account of each session, from the history, the checkpoints and the bridge's state.
package recap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bezel/agents"
	"bezel/approval/secrets"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/undo/checkpoint"
	"bezel/internal/visible"
)

// Ended is the state of a session that the bridge does not know.
const Ended wire.Activity = "ended"

// Account is what one session has done. Commits and pushes are the commands that were let through, which may have failed.
type Account struct {
	wire.Origin
	State       wire.Activity `json:"state"`
	Calls       int           `json:"calls"`
	Waiting     []string      `json:"waiting"`
	Files       []string      `json:"files"`
	Commits     []string      `json:"commits"`
	Pushes      []string      `json:"pushes"`
	Hosts       []string      `json:"hosts"`
	Denied      []string      `json:"denied"`
	Checkpoints []int         `json:"checkpoints"` // that undo would take
}

// Read returns the sessions that have done anything since a time, or that wait; those first. With an error, it still returns what can be read.
func Read(store *gems.Store, since time.Time, state wire.State) ([]Account, error) {
	all := ledger{}
	var problem error
	for entry, err := range (history.Filter{Since: since}).Backward(store.Dir) {
		problem = cmp.Or(problem, err)
		if err == nil && entry.Shard != "" {
			all.of(wire.Origin{Agent: entry.Agent, Shard: entry.Shard, Gem: entry.Gem, Branch: entry.Branch, Task: entry.Task}).add(entry)
		}
	}
	problem = cmp.Or(problem, all.addChanges(store, since))
	for _, r := range state.Requests {
		if r.Shard != "" {
			a := all.of(r.Origin)
			a.Waiting = append(a.Waiting, history.Entry{Kind: r.Kind, Gem: r.Gem, Target: secrets.Redact(r.Target)}.Readable())
		}
	}
	for _, shard := range state.Shards {
		if a := all[shard.Agent+" "+shard.ID]; a != nil {
			a.State, a.Task = shard.State, cmp.Or(shard.Task, a.Task)
		}
	}
	return all.sorted(), problem
}

type ledger map[string]*Account

func (l ledger) of(origin wire.Origin) *Account {
	key := origin.Agent + " " + origin.Shard
	if l[key] == nil {
		agent, _ := agents.Find(origin.Agent) // one that a later version knows keeps its name
		origin.AgentTitle, origin.Subagent = cmp.Or(agent.Title, origin.Agent), ""
		l[key] = &Account{Origin: origin, State: Ended}
	}
	return l[key]
}

func (a *Account) add(e history.Entry) {
	if e.Kind != wire.Host {
		a.Calls++
	}
	switch {
	case e.Outcome == history.Denied || e.Outcome == history.Stopped:
		a.Denied = append(a.Denied, e.Readable())
	case !e.Passed():
	case e.Kind == wire.Host:
		a.Hosts = append(a.Hosts, e.Target)
	default:
		a.Hosts = append(a.Hosts, e.Hosts...)
		if e.Commits {
			a.Commits = append(a.Commits, e.Readable())
		}
		if e.Pushes {
			a.Pushes = append(a.Pushes, e.Readable())
		}
	}
}

// addChanges passes over the checkpoints that have been undone.
func (l ledger) addChanges(store *gems.Store, since time.Time) (problem error) {
	var undone []int
	for record, err := range checkpoint.In(store).All("") {
		problem = cmp.Or(problem, err)
		if err == nil && record.Time.Before(since.Add(-24*time.Hour)) { // ids are in the order of beginnings, not of ends
			break
		}
		if !slices.Contains(undone, record.ID) {
			undone = append(undone, record.Undoes...)
		}
		if err != nil || record.Agent == "" || record.Time.Before(since) || slices.Contains(undone, record.ID) || len(record.Changes) == 0 {
			continue
		}
		a := l.of(wire.Origin{Agent: record.Agent, Shard: record.Shard, Gem: string(record.Gem)})
		a.Files, a.Checkpoints = append(a.Files, record.Files()...), append(a.Checkpoints, record.ID)
	}
	return problem
}

func (l ledger) sorted() []Account {
	distinct := func(list []string) []string {
		return append([]string{}, slices.Compact(slices.Sorted(slices.Values(list)))...)
	}
	inOrder := func(newestFirst []string) []string {
		slices.Reverse(newestFirst)
		return append([]string{}, newestFirst...)
	}
	list := []Account{}
	for _, a := range l {
		a.Files, a.Hosts, a.Waiting = distinct(a.Files), distinct(a.Hosts), append([]string{}, a.Waiting...)
		a.Commits, a.Pushes, a.Denied = inOrder(a.Commits), inOrder(a.Pushes), inOrder(a.Denied)
		a.Checkpoints = append([]int{}, slices.Sorted(slices.Values(a.Checkpoints))...)
		list = append(list, *a)
	}
	urgency := func(a Account) int {
		return slices.Index([]wire.Activity{wire.Waiting, wire.Done, wire.Working, wire.Idle, Ended}, a.State)
	}
	slices.SortFunc(list, func(a, b Account) int {
		return cmp.Or(urgency(a)-urgency(b), cmp.Compare(a.Gem, b.Gem), cmp.Compare(a.Shard, b.Shard))
	})
	return list
}

// Status says how the session stands.
func (a Account) Status() string {
	return cmp.Or(map[wire.Activity]string{wire.Waiting: "waiting for you", wire.Done: "finished", wire.Working: "still working"}[a.State], string(a.State))
}

// Lines spells the account out. Code stands between backticks.
func (a Account) Lines() (lines []string) {
	tell := func(start string, items []string) {
		if len(items) > 0 {
			lines = append(lines, start+": "+some(items))
		}
	}
	tell("Asks about", a.Waiting)
	tell("Changed "+checkpoint.Count(len(a.Files), "file"), a.Files)
	tell("Ran "+checkpoint.Count(len(a.Commits), "commit"), a.Commits)
	tell("Ran a push", a.Pushes)
	tell("Contacted", a.Hosts)
	tell("Was denied", a.Denied)
	if len(lines) == 0 {
		return []string{"Made " + checkpoint.Count(a.Calls, "call") + "; no change to a file is on record"}
	}
	return lines
}

func some(items []string) string {
	const most = 3
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, visible.Code(visible.Short(item, 44)))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
	}
	return strings.Join(shown, ", ")
}
