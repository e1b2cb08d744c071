package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/shell"
)

// Begin takes a checkpoint, as far as it gets before the context ends. What the call names comes first.
func (s *Store) Begin(ctx context.Context, call Call, footprint approval.Footprint) *Open {
	l, done := s.look(ctx)
	defer done()
	o := s.gather(l, call, footprint)
	o.save()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[o] = true
	return o
}

// Glimpse is Begin for telling only what is at stake. It copies nothing, and needs no finishing.
func (s *Store) Glimpse(ctx context.Context, call Call, footprint approval.Footprint) *Open {
	l, done := s.look(ctx)
	defer done()
	l.room = -1
	o := s.gather(l, call, footprint)
	o.closeIndexes()
	return o
}

func (s *Store) gather(l *looker, call Call, footprint approval.Footprint) *Open {
	o := &Open{store: s, entries: map[string]Entry{}, Record: Record{Format: format, Began: time.Now(), Call: call, Exact: !footprint.Anywhere}}
	named, folders := o.name(l, footprint)
	l.keepAll(named)
	missed := slices.ContainsFunc(named, func(path string) bool { return l.at(path).Missed != "" })
	states := map[string]State{}
	if footprint.Anywhere || missed {
		o.survey(l, footprint.Worktrees, states)
	}
	wanted := slices.Collect(maps.Keys(states))
	for _, folder := range folders {
		wanted = append(wanted, o.walk(l, folder, states)...)
	}
	l.keepAll(wanted)
	for _, path := range slices.Concat(named, wanted) {
		if v := l.at(path); v.Missed == "" || states[path] != "" || !o.gitHolds(path) {
			o.enter(l, path, states[path])
		}
	}
	o.failure = cmp.Or(o.failure, l.ctx.Err()) // the call may have begun meanwhile
	o.Entries = slices.Collect(maps.Values(o.entries))
	return o
}

// name returns the paths that a call names, and those of them whose contents are to be walked.
func (o *Open) name(l *looker, footprint approval.Footprint) (named, folders []string) {
	folders = slices.Clone(footprint.Changes)
	for _, loss := range footprint.Losses {
		if loss.Takes&shell.Ignored != 0 && disk.Within(string(o.Tree), loss.Path) {
			folders = append(folders, loss.Path)
		}
	}
	uncovered := func(path string) bool { return !o.store.covers(path) }
	named = slices.DeleteFunc(slices.Concat(folders, footprint.Names), uncovered)
	named = slices.Compact(slices.Sorted(slices.Values(named)))
	for _, path := range named {
		if l.at(path).Kind != Folder || slices.Contains(folders, path) { // to give a program a folder is not to name all in it
			o.Named = append(o.Named, Name(path))
		}
	}
	return named, slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(folders))), func(path string) bool {
		return uncovered(path) || !footprint.Anywhere
	})
}

// walk returns what is in a named folder and git would not give back as it is.
func (o *Open) walk(l *looker, folder string, states map[string]State) []string {
	var found []string
	var err error
	if l.at(folder).Kind == Folder {
		found, err = l.walk(folder)
	}
	if err != nil {
		o.failure = cmp.Or(o.failure, err)
	} else {
		o.Walked = append(o.Walked, Name(folder))
	}
	for _, path := range found {
		if l.at(path).Kind == Folder && path != string(o.Tree) && l.at(filepath.Join(path, ".git")).Kind == Folder {
			o.Nested = append(o.Nested, Name(path))
		}
	}
	o.noteOverlooked(l, folder, found, states)
	return slices.DeleteFunc(found, func(path string) bool {
		v, repo := l.at(path), o.repoOf(path)
		usual := v.Kind == Link || v.Kind == File && (v.Mode == 0o644 || v.Mode == 0o755)
		return usual && states[path] == "" && o.gitHolds(path) && (repo.Tree == o.Tree || !disk.Within(folder, string(repo.CommonDir)))
	})
}

// noteOverlooked finds the files of which git's silence says nothing: those marked skip-worktree or assume-unchanged,
// and those of a repository that was added as a submodule with no entry in .gitmodules.
func (o *Open) noteOverlooked(l *looker, folder string, found []string, states map[string]State) {
	watched := map[*Repo]map[string]bool{}
	for _, path := range found {
		if !l.at(path).HasContents() || states[path] != "" || !o.gitHolds(path) {
			continue
		}
		repo := o.repoOf(path)
		if _, asked := watched[repo]; !asked {
			watched[repo] = o.watched(l.ctx, repo, folder)
		}
		if watched[repo] != nil && !watched[repo][path] {
			states[path] = Overlooked
		}
	}
}

// watched returns nil if git does not say.
func (o *Open) watched(ctx context.Context, repo *Repo, folder string) map[string]bool {
	if disk.Within(folder, string(repo.Tree)) {
		folder = string(repo.Tree)
	}
	var files map[string]bool
	view, err := o.store.view(repo)
	if err == nil {
		files, err = view.Watched(ctx, folder)
	}
	if err != nil {
		o.failure = cmp.Or(o.failure, err)
		return nil
	}
	return files
}

// gitHolds reports whether a file that git did not list as changed is one that it tracks.
func (o *Open) gitHolds(path string) bool {
	repo := o.repoOf(path)
	return repo != nil && !repo.ignores(path) && filepath.Base(path) != ".git"
}

// enter notes a path, and the folders on the way to it.
func (o *Open) enter(l *looker, path string, state State) {
	o.entries[path] = Entry{Name(path), l.at(path), state}
	for dir := filepath.Dir(path); dir != "/" && path != string(o.Tree); dir = filepath.Dir(dir) {
		_, entered := o.entries[dir]
		outermost := l.at(dir).Kind == Folder && (dir == string(o.Tree) || !disk.Within(string(o.Tree), dir))
		if entered || outermost {
			return
		}
		o.entries[dir] = Entry{Path: Name(dir), Version: l.keep(dir)}
	}
}
