package checkpoint

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"bezel/approval/disk"
	"bezel/approval/paths"
	"bezel/internal/undo/gitview"
)

// Ending says how a call is known to be over.
type Ending int

const (
	Reported Ending = iota // its agent said so at once
	Inferred               // its turn, its session or the bridge ended, so anybody may have been at work since
	Prompted               // it was reported, but had waited at its agent's own prompt
)

// comparison is a checkpoint against the disk as it now stands.
type comparison struct {
	*Open
	now      *looker
	suspects map[string]bool    // the paths that may have changed
	dirty    map[string]bool    // those that now differ from their commit
	moved    map[string]bool    // those that a move of HEAD has changed
	before   map[string]Version // how each stood, where that is known
	walked   []string           // what is now in the named folders
	stashed  bool
	gaps     []string // what is not known
}

// Finish notes what the call has changed. If that is nothing it leaves no record, and returns one with no id.
func (o *Open) Finish(ctx context.Context, ending Ending) (Record, error) {
	l, done := o.store.look(ctx)
	defer done()
	c := comparison{Open: o, now: l, suspects: map[string]bool{}, dirty: map[string]bool{}, moved: map[string]bool{}, before: map[string]Version{}}
	for path, entry := range o.entries {
		c.suspects[path], c.before[path] = true, entry.Version
	}
	c.walkAgain()
	gone := c.reposGone()
	for _, dir := range gone {
		c.gaps = append(c.gaps, "the repository in "+o.Show(dir)+" is gone, and what only it held was not kept")
	}
	whole := o.Partial == "" && len(gone) == 0
	for _, repo := range o.Repos {
		err := c.compareRepo(repo)
		if err != nil && !o.Exact && !slices.Contains(gone, repo.Tree) {
			c.gaps, whole = append(c.gaps, "what it did in "+o.Show(repo.Tree)+" is not known: "+why(err)), false
		}
	}
	o.Changes, o.Time = c.changes(), time.Now()
	o.attribute(ending)
	if len(o.Changes)+len(o.Git) == 0 && (whole || o.Exact) {
		o.Drop()
		return Record{}, nil
	}
	o.Partial = strings.Join(c.lacks(), "; ")
	if err := o.store.add(&o.Record); err != nil {
		o.file = "" // it stays for the next process
		o.Drop()
		return Record{}, fmt.Errorf("what a call changed cannot be recorded for undo: %s", why(err))
	}
	o.Drop()
	return o.Record, nil
}

// reposGone returns the repositories whose .git has been removed or moved.
func (c *comparison) reposGone() []Name {
	if c.Exact {
		return nil
	}
	dirs := slices.Clone(c.Nested)
	if own := c.ownRepo(); own != nil && own.GitDir == own.CommonDir { // a worktree's history is elsewhere
		dirs = append(dirs, c.Tree)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(dirs))), func(dir Name) bool {
		return c.now.at(filepath.Join(string(dir), ".git")).Kind != Absent
	})
}

// walkAgain finds what is new in the named folders, of which git may say nothing.
func (c *comparison) walkAgain() {
	for _, folder := range c.Walked {
		if c.now.at(string(folder)).Kind != Folder {
			continue
		}
		found, _ := c.now.walk(string(folder)) // what it does not reach is left alone
		c.walked = append(c.walked, found...)
		for _, path := range found {
			if _, known := c.before[path]; !known && !c.gitHolds(path) {
				c.suspects[path], c.before[path] = true, Version{}
			}
		}
	}
}

func (c *comparison) compareRepo(r *Repo) error {
	now, err := c.store.glance(c.now.ctx, r)
	gone := c.now.at(string(r.Tree)).Kind != Folder
	if err != nil && (!gone || now.view == nil) {
		return err
	}
	var moved []string
	if now.Commit != r.Commit {
		moved, err = now.view.Between(c.now.ctx, r.Commit, now.Commit)
	}
	if err != nil || c.Exact && gone {
		return err
	}
	var unknown []string
	for _, path := range slices.Concat(now.Modified, now.Untracked) {
		c.dirty[path], unknown = true, c.suspect(r, path, unknown)
	}
	for _, path := range moved {
		c.moved[path], unknown = !gone, c.suspect(r, path, unknown)
	}
	ignoring := Repo{Tree: r.Tree}
	ignoring.passOver(now.Ignored)
	for _, path := range c.walked {
		if ignoring.ignores(path) {
			unknown = c.suspect(r, path, unknown)
		}
	}
	if !gone && !c.Exact {
		c.advise(r, now)
		c.stashed = c.stashed || len(now.refs.Stashes) > len(r.refs.Stashes)
		c.noteUnkept(r, now)
	}
	if len(unknown) == 0 {
		return nil
	}
	versions, indexed, err := c.committed(c.now, r, now.view, unknown)
	for path, v := range versions {
		c.before[path] = c.complete(path, v, indexed[path])
	}
	return err
}

// suspect adds a path and the folders on the way to it, and returns the list of those that the commit must tell of.
func (c *comparison) suspect(r *Repo, path string, unknown []string) []string {
	if c.Exact && !slices.Contains(c.Named, Name(path)) {
		return unknown
	}
	for ; c.repoOf(path) == r && !c.suspects[path] && c.store.covers(path); path = filepath.Dir(path) {
		c.suspects[path] = true
		if !r.ignores(path) {
			unknown = append(unknown, path)
		} else if c.now.at(path).Kind == File && !c.untouched(path) { // it is no longer ignored, which does not make it new
			c.before[path] = Version{Kind: File, Missed: "git ignored it, and the call did not name it"}
		}
	}
	return unknown
}

func (c *comparison) untouched(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && changedAt(info).Before(c.since.Add(-tick(info)))
}

// complete adds to a version from a commit what the disk can tell: git has no empty folders, and of a mode only one bit.
func (c *comparison) complete(path string, v Version, indexed gitview.Indexed) Version {
	now := c.now.at(path)
	switch {
	case now.Kind == Folder && (v.Kind == Folder || v.Kind == Absent && bornAt(path).Before(c.since)):
		return now
	case now.Kind != File || v.Kind != File:
	case c.untouched(path) && !replaced(path, indexed):
		return now
	case c.movedHere(now):
	case now.Mode&0o100 == v.Mode&0o100:
		v.Mode = now.Mode
	default:
		v.Mode = now.Mode&^0o111 | v.Mode&(now.Mode&0o444>>2)
	}
	return v
}

// replaced reports whether a file is another than git last saw. One that moves with its folder keeps its times.
func replaced(path string, indexed gitview.Indexed) bool {
	info, err := os.Lstat(path)
	return err == nil && indexed.Inode != 0 && indexed.Inode != uint32(info.Sys().(*syscall.Stat_t).Ino)
}

// movedHere reports whether a file stood elsewhere before the call, so that its mode says nothing of the one that it replaced.
func (c *comparison) movedHere(now Version) bool {
	usual := now.Mode == 0o644 || now.Mode == 0o755
	return !usual && slices.ContainsFunc(c.Entries, func(entry Entry) bool { return entry.Kind == File && entry.inode() == now.inode() })
}

// noteUnkept names what the call has visibly done beyond the checkpoint.
func (c *comparison) noteUnkept(r *Repo, now glance) {
	var removed []string
	for _, path := range r.Ignored {
		if _, kept := c.entries[string(path)]; !kept && !paths.Regenerable(c.Show(path)) && c.now.at(string(path)).Kind == Absent {
			removed = append(removed, c.Show(path))
		}
	}
	if len(removed) > 0 {
		c.gaps = append(c.gaps, "it removed ignored files that it did not name: "+Some(removed))
	}
	for _, dir := range now.Nested {
		if !r.ignores(dir) && c.repoOf(dir+"/.git") == r {
			c.gaps = append(c.gaps, "the new repository "+c.Show(Name(dir))+" is left alone")
		}
	}
}

func (c *comparison) changes() (list []Change) {
	var stay []string
	for path := range c.before {
		if c.dirty[path] || c.Exact && c.Agent != "" { // the next checkpoint needs them, and will not read them again
			stay = append(stay, path)
		}
	}
	c.now.keepAll(stay)
	for _, path := range slices.Sorted(maps.Keys(c.before)) {
		before, after := c.before[path], c.now.at(path)
		if before.Kind == Special || after.Kind == Special && before.Kind == Absent || before.Same(after) && !c.recent(path, before) {
			continue
		}
		after = c.now.read(path)
		after.Missed = ""
		if !before.Same(after) && !c.respelt(path, before) {
			list = append(list, Change{Path: Name(path), Before: before, After: after})
		}
	}
	c.markLost(list)
	c.markSole(list)
	return list
}

// recent reports whether a file could have changed again so soon that its stamp would not show it.
func (c *comparison) recent(path string, before Version) bool {
	return before.Digest != "" && !c.untouched(path)
}

// respelt reports whether a file that seems new is an old one in another letter case, on a volume that ignores case.
func (c *comparison) respelt(path string, before Version) bool {
	if before.Kind != Absent || runtime.GOOS != "darwin" {
		return false
	}
	info, _ := os.Lstat(path) // with none, it is the same as no other
	for _, entry := range c.Entries {
		if other := string(entry.Path); other != path && strings.EqualFold(other, path) && entry.Kind != Absent {
			otherInfo, _ := os.Lstat(other)
			return os.SameFile(info, otherInfo)
		}
	}
	return false
}

// markLost finds uncommitted work that is now nowhere: not under another name, and not in a stash.
func (c *comparison) markLost(list []Change) {
	surviving := map[string]bool{}
	for _, change := range list {
		surviving[change.After.Digest+string(change.After.Target)] = change.After.Digest+string(change.After.Target) != ""
	}
	for i, change := range list {
		path, before := string(change.Path), change.Before
		named := slices.ContainsFunc(c.Named, func(name Name) bool { return disk.Within(string(name), path) })
		state := c.entries[path].State
		reverted := state == Modified && !c.dirty[path] && !c.moved[path] && len(c.gaps) == 0
		gone := !change.After.HasContents() || reverted
		list[i].Lost = state != "" && before.HasContents() && gone && !named && !c.stashed &&
			!surviving[before.Digest+string(before.Target)] && !paths.Regenerable(c.Show(change.Path))
	}
}

// lacks says all that keeps the record from being whole.
func (c *comparison) lacks() (lacks []string) {
	if c.Partial != "" {
		lacks = append(lacks, c.Partial)
	}
	missed := map[string][]string{}
	for _, change := range c.Changes {
		if why := change.Before.Missed; why != "" {
			missed[why] = append(missed[why], c.Show(change.Path))
		}
	}
	for _, why := range slices.Sorted(maps.Keys(missed)) {
		lacks = append(lacks, fmt.Sprintf("no copy of %s (%s)", Some(missed[why]), why))
	}
	return append(lacks, c.gaps...)
}
