package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/shell"
	"bezel/internal/undo/gitview"
)

// Stake is the work that a call would lose.
type Stake struct {
	Summary string   // "discards changes to 3 files (+120 −14) and removes 2 untracked files"; empty if no file is known to be lost
	Files   []string // from the tree
	Beyond  string   // why undo would not bring all of it back; empty if it would
	Commits bool     // undo would only give the git command for some of it
}

// tally sorts the files at stake.
type tally struct {
	*Open
	discarded          map[string]gitview.Lines
	untracked, ignored map[string]bool
	beyond             string
}

// Stake works out what some losses come to.
func (o *Open) Stake(ctx context.Context, losses []approval.Loss) (stake Stake) {
	t := tally{Open: o, discarded: map[string]gitview.Lines{}, untracked: map[string]bool{}, ignored: map[string]bool{}}
	for _, loss := range losses {
		_, named := o.entries[loss.Path]
		stake.Commits = stake.Commits || loss.Takes&shell.Commits != 0
		switch {
		case loss.Takes == 0:
			t.cannot("it may reach beyond the files that a checkpoint holds")
		case loss.Takes == shell.Commits:
		case !disk.Within(string(o.Tree), loss.Path) && !named:
			t.cannot(loss.Path + " is outside the tree")
		default:
			t.add(ctx, loss)
		}
	}
	if o.failure != nil {
		t.cannot("its checkpoint is partial: " + why(o.failure))
	}
	stake.Summary, stake.Files, stake.Beyond = t.summary(), t.files(), t.beyond
	return stake
}

func (t *tally) cannot(why string) { t.beyond = cmp.Or(t.beyond, why) }

func (t *tally) add(ctx context.Context, loss approval.Loss) {
	t.checkRepos(loss)
	if !t.store.covers(loss.Path) {
		t.cannot("a repository's own files are not kept")
	}
	counts := t.counts(ctx, loss)
	for _, entry := range t.Entries {
		path := string(entry.Path)
		if !disk.Within(loss.Path, path) || entry.Kind == Folder || loss.Takes != shell.Everything && t.repoOf(path) != t.ownRepo() {
			continue
		}
		lines, differs := counts[path]
		switch {
		case entry.State == Modified && (differs || loss.Takes&shell.Staged != 0):
			t.discarded[path] = lines
		case !entry.HasContents():
			continue
		case entry.State == Untracked && (loss.Takes&shell.UntrackedFolders != 0 || loss.Takes&shell.Untracked != 0 && filepath.Dir(path) == loss.Path),
			entry.State == Overlooked && loss.Takes == shell.Everything,
			entry.State == "" && t.repoOf(path) == nil:
			t.untracked[path] = true
		case entry.State == "" && loss.Takes&shell.Ignored != 0 && !t.gitHolds(path):
			t.ignored[path] = true
		default:
			continue
		}
		if entry.Missed != "" {
			t.cannot(fmt.Sprintf("it has no copy of %s (%s)", t.Show(entry.Path), entry.Missed))
		}
	}
}

// checkRepos finds the repositories and worktrees that a loss takes whole.
func (t *tally) checkRepos(loss approval.Loss) {
	removes := func(dir Name) { t.cannot("it removes the repository in " + t.Show(dir) + " with its history") }
	for _, repo := range t.Repos {
		if loss.Takes == shell.Everything && disk.Within(loss.Path, string(repo.CommonDir)) {
			removes(repo.Tree)
		}
	}
	cleans := loss.Takes&shell.Repositories != 0
	for _, dir := range t.Nested {
		if (cleans || loss.Takes == shell.Everything) && disk.Within(loss.Path, string(dir)) {
			removes(dir)
		}
	}
	for _, dir := range t.worktrees {
		if cleans && disk.Within(loss.Path, dir) {
			t.cannot("it removes the worktree " + t.Show(Name(dir)))
		}
	}
}

func (o *Open) ownRepo() *Repo { return o.repoOf(filepath.Join(string(o.Tree), ".git")) }

// counts returns the lines that a loss would discard in each file.
func (t *tally) counts(ctx context.Context, loss approval.Loss) map[string]gitview.Lines {
	repo := t.ownRepo()
	if repo == nil || loss.Takes&shell.Unstaged == 0 {
		return nil
	}
	view, err := t.store.view(repo)
	if err != nil {
		return nil
	}
	// Without them the files are still named.
	if loss.Takes&shell.Staged != 0 && repo.Commit != "" {
		counts, _ := view.Uncommitted(ctx, repo.Commit)
		return counts
	}
	counts, _ := view.Unstaged(ctx)
	return counts
}

func (t *tally) summary() string {
	var clauses, removed []string
	if len(t.discarded) > 0 {
		var all gitview.Lines
		for _, lines := range t.discarded {
			all.Added, all.Removed = all.Added+lines.Added, all.Removed+lines.Removed
		}
		clause := "discards changes to " + Count(len(t.discarded), "file")
		if all != (gitview.Lines{}) {
			clause += fmt.Sprintf(" (+%d −%d)", all.Added, all.Removed)
		}
		clauses = append(clauses, clause)
	}
	if len(t.untracked) > 0 {
		removed = append(removed, Count(len(t.untracked), "untracked file"))
	}
	if len(t.ignored) > 0 {
		removed = append(removed, Count(len(t.ignored), "ignored file"))
	}
	if len(removed) > 0 {
		clauses = append(clauses, "removes "+strings.Join(removed, " and "))
	}
	return strings.Join(clauses, " and ")
}

func (t *tally) files() (names []string) {
	for _, paths := range []iter.Seq[string]{maps.Keys(t.discarded), maps.Keys(t.untracked), maps.Keys(t.ignored)} {
		for _, path := range slices.Sorted(paths) {
			names = append(names, t.Show(Name(path)))
		}
	}
	return names
}
