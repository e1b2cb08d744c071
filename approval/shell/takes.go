package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/paths"
)

// takes records the loss of some kinds of work, within the paths that a git command is given.
func (c *call) takes(text string, takes Takes, within []Word) {
	var located []paths.Path
	effect := Effect{Kind: LosesWork, Text: text, Takes: takes, within: &located}
	for _, word := range within {
		name := word.Text
		if !word.known() || strings.ContainsAny(name, "*?[:") { // git expands these, so any file may be meant
			located = nil
			break
		}
		located = append(located, c.r.place.LocateLiteral(c.dir(), name))
	}
	if takes != 0 && movesBranch(c.args) {
		effect.Takes |= Commits
	}
	if c.r.away || !c.r.place.OwnRepo(c.Dir) || c.inOtherWorktree() && takes != Commits {
		effect.Takes, located = 0, nil
	}
	c.Effects = append(c.Effects, effect)
}

// movesBranch reports whether a reset, a checkout or a switch gives a branch another commit.
func movesBranch(args arguments) bool {
	recreates := slices.ContainsFunc(args.options, func(o option) bool { return among("-B -C --force-create", o.name) })
	return recreates || args.has("--hard --merge") && len(args.operands) > 0 && args.operand(0) != "HEAD"
}

// inOtherWorktree reports whether the command runs in a worktree that merely lies in the tree, whose files are not those at stake.
func (c *call) inOtherWorktree() bool {
	worktree := c.r.place.Worktree(filepath.Join(c.Dir.Real, ".git"))
	return worktree != "" && worktree != c.r.place.Tree
}

// cleaned returns what "git clean" removes with these arguments.
func cleaned(args arguments) Takes {
	takes := Untracked
	if args.has("-d") || len(args.operands) > 0 {
		takes |= UntrackedFolders
	}
	switch {
	case args.has("-X"):
		takes = Ignored
	case args.has("-x"):
		takes |= Ignored
	}
	forced := 0
	for _, o := range args.options {
		if o.name == "-f" || named("--force", o.name) {
			forced++
		}
	}
	if forced > 1 {
		takes |= Repositories
	}
	return takes
}
