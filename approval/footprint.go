package approval

import (
	"path/filepath"
	"slices"

	"bezel/approval/paths"
	"bezel/approval/shell"
)

// Footprint is what a call may do to the disk. Its paths are resolved.
type Footprint struct {
	Anywhere        bool     // it may change files that it does not name
	Changes         []string // what it writes, replaces or removes
	Overwrites      []string // those of them whose contents may be lost
	Names           []string // what it gives to a program that may change it
	Worktrees       []string // the gem's other worktrees in which it runs
	Commits, Pushes bool
	Losses          []Loss // what trips Loses work, and what else of the call no checkpoint can take back
}

// Loss is the work of some kinds at or below a path. With no kinds it is something else, such as a remote's history.
type Loss struct {
	Path  string
	Takes shell.Takes
}

// Acts reports whether the call may change any file.
func (f Footprint) Acts() bool { return f.Anywhere || len(f.Changes) > 0 }

// noteCommand takes a commit to act, since it runs hooks and moves HEAD.
func (j *judge) noteCommand(c *shell.Command) {
	commits := c.Class == shell.SafeGit && slices.ContainsFunc(c.Words, func(w shell.Word) bool { return w.Text == "commit" })
	j.footprint.Commits, j.footprint.Pushes = j.footprint.Commits || c.GitVerb == "commit", j.footprint.Pushes || c.GitVerb == "push"
	acts := c.Class == shell.Acting && !c.Leaves || c.Class == shell.Harmless || c.Has(shell.Opaque) || c.Has(shell.Hidden)
	j.footprint.Anywhere = j.footprint.Anywhere || acts || commits
	if (acts || commits) && c.Dir.Err == nil && c.Dir.Real != j.place.Tree {
		j.noteWorktree(j.place.Worktree(filepath.Join(c.Dir.Real, ".git")))
	}
	for _, effect := range c.Effects {
		if effect.Kind == shell.Destroys || effect.Kind == shell.Remote {
			j.footprint.Losses = append(j.footprint.Losses, Loss{})
		}
		if effect.Kind != shell.LosesWork {
			continue
		}
		if len(effect.Within()) == 0 {
			j.footprint.Losses = append(j.footprint.Losses, Loss{j.place.Tree, effect.Takes})
		}
		for _, path := range effect.Within() {
			j.footprint.Losses = append(j.footprint.Losses, Loss{j.itself(path), effect.Takes})
		}
	}
}

func (j *judge) noteWorktree(worktree string) {
	if worktree != "" && worktree != j.place.Tree && !slices.Contains(j.footprint.Worktrees, worktree) {
		j.footprint.Worktrees = append(j.footprint.Worktrees, worktree)
	}
}

// notePath returns the file that an effect may overwrite or remove, if any. A command's are covered only in the tree.
func (j *judge) notePath(effect shell.Effect) (overwritten string) {
	f, path := &j.footprint, effect.Path.Real
	if effect.Kind == shell.Removes || effect.Kind == shell.RemovesTree {
		path = j.itself(effect.Path)
	}
	if behind := effect.Path.Real; effect.Kind == shell.RemovesTree && behind != path { // "rm -r link/" empties the folder behind it
		j.notePath(shell.Effect{Kind: shell.Writes, Appends: true, Path: paths.Path{Written: behind, Real: behind}})
	}
	switch at := (paths.Path{Written: path, Real: path}); {
	case j.call.Kind == Shell && !j.place.InTree(at):
		if effect.Kind.Changes() && !j.place.InTemp(at) {
			f.Losses = append(f.Losses, Loss{path, shell.Everything})
		}
	case j.call.Kind == Shell && j.place.BuildOutput(path): // only git can tell whether a folder of that name holds sources
		f.Anywhere = f.Anywhere || effect.Kind.Changes()
	case effect.Kind == shell.Names:
		f.Names = append(f.Names, path)
	case effect.Kind.Changes() && effect.Appends:
		f.Changes = append(f.Changes, path)
	case effect.Kind.Changes():
		f.Changes, f.Overwrites = append(f.Changes, path, j.itself(effect.Path)), append(f.Overwrites, path)
		return path
	}
	return ""
}

// itself resolves all of a path but its last name, which may be a link that is itself removed or replaced.
func (j *judge) itself(path paths.Path) string {
	if path.Real == path.Written {
		return path.Real
	}
	return filepath.Join(j.place.LocateLiteral("", filepath.Dir(path.Written)).Real, filepath.Base(path.Written))
}

// losing returns the trip of a call that removes or overwrites all at a path.
func (j *judge) losing(path paths.Path, reason string) trip {
	j.footprint.Losses = append(j.footprint.Losses, Loss{j.itself(path), shell.Everything})
	return trip{guardrail: GuardLosesWork, reason: reason}
}
