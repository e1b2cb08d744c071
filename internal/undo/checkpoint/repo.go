package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/approval/shell"
	"bezel/internal/undo/gitview"
)

// Repo is how one repository in the tree stood: the tree's own, a submodule, or one that merely lies there.
type Repo struct {
	Tree      Name   `json:"tree"`
	GitDir    Name   `json:"gitDir"`
	CommonDir Name   `json:"commonDir"`
	Commit    string `json:"commit,omitempty"`
	Branch    string `json:"branch,omitempty"`
	Ignored   []Name `json:"ignored,omitempty"` // sorted; what git does not look at

	index *os.File
	refs  gitview.Refs
}

func (s *Store) view(r *Repo) (*gitview.View, error) {
	return gitview.Open(gitrepo.Repo{Tree: string(r.Tree), GitDir: string(r.GitDir), CommonDir: string(r.CommonDir)}, s.gems.Home, s.folder("git"))
}

func (r *Repo) ignores(path string) bool {
	for ; len(path) > len(r.Tree); path = filepath.Dir(path) {
		if _, found := slices.BinarySearch(r.Ignored, Name(path)); found {
			return true
		}
	}
	return false
}

// repoOf returns the innermost repository that a path lies in, or nil.
func (o *Open) repoOf(path string) (innermost *Repo) {
	for _, repo := range o.Repos { // each comes after the one around it
		if disk.Within(string(repo.Tree), path) && path != string(repo.Tree) {
			innermost = repo
		}
	}
	return innermost
}

// glance is what git says of a repository at one moment.
type glance struct {
	gitview.Status
	view *gitview.View
	refs gitview.Refs
}

func (s *Store) glance(ctx context.Context, r *Repo) (g glance, err error) {
	g.view, err = s.view(r)
	if err != nil {
		return g, err
	}
	var refs sync.WaitGroup
	refs.Go(func() {
		found, err := g.view.Refs(ctx)
		if err == nil { // without them there is only less advice
			g.refs = found
		}
	})
	g.Status, err = g.view.Status(ctx)
	refs.Wait()
	return g, err
}

// survey notes the tree's repositories and some other worktrees, and the state of each path in them that differs from its commit.
func (o *Open) survey(l *looker, worktrees []string, states map[string]State) {
	root, isRepo := gitrepo.At(disk.OS{}, string(o.Tree))
	if !isRepo || o.Tree == "" {
		return
	}
	next := []gitrepo.Repo{root}
	for _, dir := range slices.Sorted(slices.Values(worktrees)) {
		if worktree, ok := gitrepo.At(disk.OS{}, dir); ok {
			next = append(next, worktree)
		}
	}
	for ; len(next) > 0; next = next[1:] {
		r := &Repo{Tree: Name(next[0].Tree), GitDir: Name(next[0].GitDir), CommonDir: Name(next[0].CommonDir)}
		g, err := o.store.glance(l.ctx, r)
		if err != nil {
			o.failure = cmp.Or(o.failure, err)
			o.passOver(next[0].Tree)
			continue
		}
		r.Commit, r.Branch = g.Commit, g.Branch
		if !slices.Contains(worktrees, next[0].Tree) { // its branches and stashes are the tree's, and are told of once
			r.refs = g.refs
		}
		r.index, _ = g.view.Index() // a new repository has none
		o.Repos = append(o.Repos, r)
		o.passOver(g.Ignored...)
		for state, list := range map[State][]string{Modified: g.Modified, Untracked: g.Untracked} {
			for _, path := range list {
				states[path] = state
			}
		}
		for _, submodule := range g.view.Submodules() {
			next, states[filepath.Join(submodule.Tree, ".git")] = append(next, submodule), ""
		}
		for _, dir := range g.Nested {
			// Another worktree is another shard's.
			if nested, ok := gitrepo.At(disk.OS{}, dir); !ok || nested.Linked() {
				o.passOver(dir)
				o.worktrees = append(o.worktrees, dir)
			} else if !slices.Contains(next, nested) {
				next, o.Nested = append(next, nested), append(o.Nested, Name(dir))
			}
		}
	}
	maps.DeleteFunc(states, func(path string, _ State) bool { return !o.store.covers(path) })
}

// passOver notes paths in one repository that git will say nothing of.
func (o *Open) passOver(list ...string) {
	if len(list) == 0 || o.repoOf(list[0]) == nil {
		return
	}
	o.repoOf(list[0]).passOver(list)
}

func (r *Repo) passOver(list []string) {
	for _, path := range list {
		r.Ignored = append(r.Ignored, Name(path))
	}
	slices.Sort(r.Ignored)
}

// Advice is something that a call did to a repository, with the command that takes it back. Bezel does not run it.
type Advice struct {
	What    string `json:"what"`
	Command string `json:"command"`
}

// advise compares HEAD, the branches and the stashes with how they stood.
func (o *Open) advise(r *Repo, now glance) {
	git := "git "
	if r.Tree != o.Gem {
		git += "-C " + shell.Quote(string(r.Tree)) + " "
	}
	add := func(what, command string) { o.Git = append(o.Git, Advice{what, git + command}) }
	for _, name := range slices.Sorted(maps.Keys(r.refs.Branches)) {
		switch before, after := r.refs.Branches[name], now.refs.Branches[name]; {
		case now.refs.Branches == nil || after == before:
		case after == "":
			add("it dropped the branch "+name, "branch "+shell.Quote(name)+" "+before)
		case name == r.Branch && now.Branch == r.Branch: // HEAD has moved with it
		case !r.othersBranch(name):
			add("it moved the branch "+name, "update-ref "+shell.Quote("refs/heads/"+name)+" "+before)
		}
	}
	for _, commit := range slices.Sorted(maps.Keys(r.refs.Stashes)) {
		if _, kept := now.refs.Stashes[commit]; now.refs.Stashes != nil && !kept {
			add("it dropped a stash", "stash store -m "+shell.Quote(r.refs.Stashes[commit])+" "+commit)
		}
	}
	// These leave the files alone, which undo has put back.
	switch {
	case now.Branch != r.Branch && r.Branch != "":
		add("it left the branch "+r.Branch, "symbolic-ref HEAD "+shell.Quote("refs/heads/"+r.Branch)+" && "+git+"reset")
	case now.Branch != r.Branch:
		add("it moved HEAD", "update-ref --no-deref HEAD "+r.Commit+" && "+git+"reset")
	case now.Commit != r.Commit && r.Commit == "":
		add("it made the first commit", "update-ref -d HEAD")
	case now.Commit != r.Commit:
		add("it moved HEAD", "reset "+r.Commit)
	}
}

// othersBranch reports whether another worktree has a branch checked out, so that what moves it is done there.
func (r *Repo) othersBranch(name string) bool {
	common := string(r.CommonDir)
	dirs := []string{common}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees")) // without it there are none
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(common, "worktrees", entry.Name()))
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return dir != string(r.GitDir) && gitrepo.Repo{GitDir: dir, CommonDir: common}.Branch(disk.OS{}) == name
	})
}
