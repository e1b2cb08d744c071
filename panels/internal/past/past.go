// Package past joins the history of decisions with what each call changed.
package past

import (
	"cmp"
	"slices"
	"strings"

	"bezel/bridge/history"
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

// Read returns the latest events, the newest first. With an error, it still returns those that can be read.
func Read(store *gems.Store, limit int) ([]Event, error) {
	entries, problem := history.Read(store.Dir, limit)
	var events []Event
	byCall := map[string]int{}
	for _, entry := range entries {
		entry.By = cmp.Or(entry.By, "–")
		byCall[entry.Call] = len(events)
		events = append(events, Event{Entry: entry})
	}
	read := 0
	for record, err := range checkpoint.In(store).All("") {
		read++
		if read > limit {
			break
		}
		if err != nil {
			problem = cmp.Or(problem, err)
			continue
		}
		at, decided := byCall[record.Token]
		if !decided || record.Token == "" {
			at, byCall[record.Token] = len(events), len(events)
			events = append(events, Event{Entry: undecided(record)})
		}
		events[at].add(record)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	slices.Reverse(events)
	return events[:min(len(events), limit)], problem
}

// undecided stands for a call that nobody was asked about, or for an undo.
func undecided(r checkpoint.Record) history.Entry {
	entry := history.Entry{Time: r.Began, Gem: string(r.Gem), Tool: r.Tool, Target: r.Target, Outcome: "ran", By: "agent", Reason: "the agent ran it without asking"}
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
	lines := []string{e.Target, "", card.Sentence(e.Reason)}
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
