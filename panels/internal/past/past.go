// Package past joins the history of decisions with what each call changed.
package past

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/undo/checkpoint"
	"bezel/internal/visible"
	"bezel/panels/card"
)

// Event is a decision, a call that changed files, or both.
type Event struct {
	history.Entry
	Checkpoints []int
	files       []string
	notes       []string
}

// Read returns the latest events that pass a filter, the newest first. With an error, it still returns those that can be read.
func Read(store *gems.Store, filter history.Filter, limit int) ([]Event, error) {
	entries, problem := filter.Read(store.Dir, limit)
	var events []Event
	byCall := map[string]int{}
	for _, entry := range entries {
		byCall[entry.Call] = len(events)
		events = append(events, Event{Entry: entry})
	}
	read := 0
	for record, err := range checkpoint.In(store).All("") {
		read++
		if read > 4*limit {
			break
		}
		if err != nil {
			problem = cmp.Or(problem, err)
			continue
		}
		at, decided := byCall[record.Token]
		if !decided || record.Token == "" {
			// With a filter on outcomes, its own entry may be one that was left out.
			if filter.Outcome != "" || !filter.Passes(undecided(record)) {
				continue
			}
			at, byCall[record.Token] = len(events), len(events)
			events = append(events, Event{Entry: undecided(record)})
		}
		events[at].add(record)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	slices.Reverse(events)
	return events[:min(len(events), limit)], problem
}

// undecided stands for a call that has no entry, or for an undo.
func undecided(r checkpoint.Record) history.Entry {
	entry := history.Entry{Time: r.Began, Agent: r.Agent, Shard: r.Shard, Gem: string(r.Gem), Tool: r.Tool, Target: r.Target}
	entry.Outcome, entry.Reason = "ran", "only its checkpoint is on record"
	if r.Agent == "" {
		entry.Outcome, entry.By, entry.Reason = "undone", history.ByUser, "you took those changes back"
	}
	return entry
}

func (e *Event) add(r checkpoint.Record) {
	e.Checkpoints = append(e.Checkpoints, r.ID)
	e.files = slices.Compact(slices.Sorted(slices.Values(append(e.files, r.Files()...))))
	for _, advice := range r.Git {
		e.notes = append(e.notes, advice.What)
	}
	if r.Partial != "" {
		e.notes = append(e.notes, "its checkpoint is partial: "+r.Partial)
	}
	if r.Doubt != "" {
		e.notes = append(e.notes, r.Doubt)
	}
}

// Changed says in a few words what the call changed.
func (e Event) Changed() string {
	switch {
	case len(e.files) > 2:
		return checkpoint.Count(len(e.files), "file")
	case len(e.files) == 0 && len(e.notes) > 0:
		return e.notes[0]
	}
	return strings.Join(e.files, ", ")
}

// Describe gives the event in full.
func (e Event) Describe() string {
	const most = 200
	target := e.Target
	if e.Kind != approval.Shell {
		target = e.Readable()
	}
	lines := []string{target, "", card.Sentence(card.Plain(e.Ending() + ": " + e.Reason))}
	if e.Task != "" {
		lines = append(lines, "The session's task: "+e.Task)
	}
	for _, note := range e.notes {
		lines = append(lines, visible.Line(card.Sentence(note)))
	}
	if len(e.files) > 0 {
		lines = append(lines, "It changed "+checkpoint.Count(len(e.files), "file")+":")
	}
	for _, name := range e.files[:min(len(e.files), most)] {
		lines = append(lines, "  "+visible.Line(name))
	}
	if len(e.files) > most {
		lines = append(lines, "  …")
	}
	return strings.Join(lines, "\n")
}

// Ending says how the call ended, and by whose decision.
func (e Event) Ending() string {
	switch {
	case e.Channel == wire.ViaPhone:
		return e.Words() + " by phone"
	case e.By == history.ByUser && e.Answer == "" && e.Outcome != "undone":
		return e.Words() + " by you"
	case strings.HasPrefix(e.By, "lead"):
		return e.Words() + " by its lead"
	case e.Confined != nil && *e.Confined:
		return e.Words() + ", confined"
	}
	return e.Words()
}

// Call names the call on one line.
func (e Event) Call() string {
	if e.Kind == approval.Shell || e.Kind == "" {
		return e.Readable()
	}
	title := map[approval.Kind]string{approval.Proposal: "Plan", approval.Inquiry: "Question"}[e.Kind]
	if e.Kind == approval.Proposal {
		e.Target, _, _ = strings.Cut(strings.TrimLeft(e.Target, "# \n"), "\n")
	}
	return cmp.Or(title, card.ToolTitle(e.Kind, e.Tool)) + ": " + e.Readable()
}

// Week is the last seven days in brief.
type Week struct {
	Calls, NoCard int
	Shards        []wire.Origin // the latest first
}

// ReadWeek counts them.
func ReadWeek(store *gems.Store) (week Week) {
	seen := map[string]bool{"": true}
	for e, err := range (history.Filter{Since: time.Now().AddDate(0, 0, -7)}).Backward(store.Dir) {
		if err != nil || e.Kind == wire.Trust || e.Kind == wire.GitHooks || e.Kind == wire.Host { // Read says what is wrong
			continue
		}
		week.Calls++
		if e.NeededNoCard() {
			week.NoCard++
		}
		if !seen[e.Shard] {
			seen[e.Shard], week.Shards = true, append(week.Shards, wire.Origin{Shard: e.Shard, Task: e.Task})
		}
	}
	return week
}

func (w Week) String() string {
	if w.Calls == 0 {
		return "No calls in the last seven days."
	}
	return fmt.Sprintf("This week, %d of %s (%d%%) passed with no card.", w.NoCard, checkpoint.Count(w.Calls, "call"), 100*w.NoCard/w.Calls)
}
