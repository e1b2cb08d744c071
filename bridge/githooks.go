package bridge

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems/githooks"
)

// snapshot returns a tree's hooks and settings as they are now. The caller holds the lock.
func (b *Bridge) snapshot(tree string) *githooks.Snapshot {
	b.snapshots[tree] = githooks.Take(tree, b.store.Home, b.snapshots[tree])
	return b.snapshots[tree]
}

// takeBaseline notes how things stand just before a command runs.
func (b *Bridge) takeBaseline(r *request) {
	if s := r.shard; r.event.Call.Kind == approval.Shell && s.Tree != "" {
		b.mu.Lock()
		defer b.mu.Unlock()
		if len(s.baselines) > maxRecent { // commands whose end never came
			clear(s.baselines)
		}
		s.baselines[r.fingerprint] = b.snapshot(s.Tree)
	}
}

// checkGitHooks compares after a command, and after one in the background also at the shard's next event.
func (b *Bridge) checkGitHooks(s *shard, event adapter.Event) {
	key := ""
	if event.Stage == adapter.PostTool && event.Call.Kind == approval.Shell {
		key = fingerprint(event.Call)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if before := s.background; before != nil {
		s.background = nil
		b.compare(s, before, "a command in the background")
	}
	if before := s.baselines[key]; before != nil {
		delete(s.baselines, key)
		if b.compare(s, before, "the last command"); event.Call.Background {
			s.background = b.snapshots[s.Tree]
		}
	}
}

func (b *Bridge) compare(s *shard, before *githooks.Snapshot, who string) {
	report := githooks.Compare(before, b.snapshot(s.Tree))
	if len(report.Noted) > 0 {
		b.alert(s, who+" set up Husky's git hooks")
	}
	if len(report.Changes) == 0 {
		return
	}
	call := &approval.Call{Tool: "git hooks", Kind: wire.GitHooks, Text: strings.Join(report.Changes, "\n")}
	contents := report.Contents()
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		call.Files = append(call.Files, approval.File{Path: name, Content: new(contents[name])})
	}
	r := &request{shard: s, hooks: report, Request: wire.Request{
		Origin: s.origin(adapter.Event{}), Kind: wire.GitHooks, Tool: call.Tool, Target: call.Text, Call: call,
		Reason: who + " changed what git runs by itself",
	}}
	if b.somebodyToAsk() {
		b.rebase(s.Root)
		b.add(r)
		return
	}
	entry := history.Entry{Outcome: history.Denied, By: history.ByPolicy}
	note, err := b.undo(r)
	if entry.Reason = "with nobody to ask, " + note; err != nil {
		entry.Outcome, entry.Reason = history.HandedBack, err.Error()
		b.rebase(s.Root)
	}
	b.alert(s, r.Reason+" ("+strings.Join(report.Changes, "; ")+"): "+entry.Reason)
	b.record(s, *call, entry)
}

// rebase moves the baselines of a gem's running commands to now, so that one change raises one card.
func (b *Bridge) rebase(root string) {
	for _, s := range b.shards {
		if s.Root != root {
			continue
		}
		for key := range s.baselines {
			s.baselines[key] = b.snapshot(s.Tree)
		}
		if s.background != nil {
			s.background = b.snapshot(s.Tree)
		}
	}
}

func (b *Bridge) undo(r *request) (string, error) {
	parent := filepath.Join(b.store.Dir, "undone")
	err := os.MkdirAll(parent, 0o700)
	kept := ""
	if err == nil {
		kept, err = os.MkdirTemp(parent, b.clock.Now().Format("2006-01-02-150405-"))
	}
	if err == nil {
		err = r.hooks.Undo(kept)
	}
	if err != nil {
		return "", fmt.Errorf("the change could not be undone: %w", err)
	}
	b.rebase(r.shard.Root)
	r.shard.post(message{text: "Bezel: a change to git's hooks or settings was undone: " + strings.Join(r.hooks.Changes, "; ")})
	return "the change was undone; what was removed is kept in " + kept, nil
}

func (b *Bridge) decideGitHooks(r *request, answer wire.Answer) (result wire.Result, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	end := ending{outcome: history.Allowed, by: history.ByUser}
	if answer.Decision == approval.Allow {
		result.Note = "the change is kept; to remove it later, delete the hook's file, or run git config --unset with the setting's name"
	} else if result.Note, err = b.undo(r); err != nil {
		return result, err
	} else {
		end.outcome = history.Denied
	}
	end.reason = result.Note
	b.alert(r.shard, result.Note)
	b.end(r, end)
	return result, nil
}
