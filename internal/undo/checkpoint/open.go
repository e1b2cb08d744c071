package checkpoint

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Open is the checkpoint of a call that may be running. It is on disk too, so that it outlives a bridge that is killed.
type Open struct {
	Record
	Entries []Entry `json:"entries"`
	Repos   []*Repo `json:"repos,omitempty"`
	Named   []Name  `json:"named,omitempty"`
	Walked  []Name  `json:"walked,omitempty"` // paths at and below which all is known, but for build output
	Nested  []Name  `json:"nested,omitempty"` // repositories that lie in the tree, or in a named folder

	store     *Store
	file      string    // empty if it could not be written
	since     time.Time // by the disk's own clock
	entries   map[string]Entry
	worktrees []string // other shards', which lie in the tree
	failure   error    // why it lacks more than single files
}

// Entry is what stood at a path before the call.
type Entry struct {
	Path Name `json:"path"`
	Version
	State State `json:"state,omitempty"`
}

// State is what git makes of a path.
type State string

const (
	Modified   State = "modified"
	Untracked  State = "untracked"
	Overlooked State = "overlooked" // git neither ignores it nor would report a change to it
)

func (o *Open) save() {
	if o.failure != nil {
		o.Partial = why(o.failure)
	}
	file := filepath.Join(o.store.folder("open"), rand.Text()+".json")
	o.since = time.Now()
	if err := o.store.write(file, o); err != nil {
		o.failure = cmp.Or(o.failure, err)
		return
	}
	o.file = file
	if info, err := os.Lstat(file); err == nil {
		o.since = changedAt(info)
	}
}

// Trouble says why the checkpoint lacks more than the files that are past the limit for one, or "".
func (o *Open) Trouble() string {
	if o.failure != nil {
		return why(o.failure)
	}
	for _, entry := range o.Entries {
		if entry.Missed != "" && !strings.HasPrefix(entry.Missed, tooLarge) && entry.Missed != syscall.EACCES.Error() {
			return entry.Missed
		}
	}
	return ""
}

// Unkept returns those of some paths whose contents neither git nor the checkpoint holds, and why.
func (o *Open) Unkept(paths []string) map[string]string {
	unkept := map[string]string{}
	for _, path := range paths {
		entry := o.entries[path]
		if o.file == "" && entry.Kind == File && (entry.State != "" || !o.gitHolds(path)) {
			entry.Missed = cmp.Or(entry.Missed, why(o.failure))
		}
		if entry.Missed != "" {
			unkept[path] = entry.Missed
		}
	}
	return unkept
}

func (o *Open) closeIndexes() {
	for _, repo := range o.Repos {
		if repo.index != nil {
			repo.index.Close()
		}
	}
}

// Drop forgets the checkpoint.
func (o *Open) Drop() {
	o.closeIndexes()
	if o.file != "" {
		_ = os.Remove(o.file) // the next bridge would finish it, in doubt
	}
	o.store.mu.Lock()
	defer o.store.mu.Unlock()
	delete(o.store.open, o)
}

// Left returns the checkpoints that an earlier process began and did not finish. No bridge may be taking any meanwhile.
func (s *Store) Left() (list []*Open, problem error) {
	if len(s.files("open")) == 0 {
		return nil, nil
	}
	release, err := s.Hold() // an undo that is under way has one too
	if err != nil {
		return nil, err
	}
	defer release()
	entries, problem := os.ReadDir(s.folder("open"))
	for _, entry := range entries {
		file := filepath.Join(s.folder("open"), entry.Name())
		o, err := read[Open](file)
		info, unseen := entry.Info()
		if err := cmp.Or(err, unseen); err != nil {
			problem = errors.Join(problem, err, os.Rename(file, s.folder("tmp/"+entry.Name())))
			continue
		}
		o.store, o.file, o.since, o.entries = s, file, info.ModTime(), map[string]Entry{}
		for _, entry := range o.Entries {
			o.entries[string(entry.Path)] = entry
		}
		list = append(list, &o)
	}
	slices.SortFunc(list, func(a, b *Open) int { return b.Began.Compare(a.Began) }) // so that each explains what it did to the earlier ones
	return list, problem
}
