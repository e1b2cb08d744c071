package gitview

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"bezel/approval/disk"
)

// Status is how a working tree differs from its commit. Its paths are absolute.
type Status struct {
	Commit string // empty before the first
	Branch string // empty when HEAD is detached

	Modified  []string // tracked or staged, and changed or gone
	Untracked []string
	Ignored   []string // files, and folders with all in them
	Nested    []string // untracked folders that are repositories
}

// Status leaves submodules out, since git would look into them with their own settings.
func (v *View) Status(ctx context.Context) (s Status, err error) {
	if !disk.IsDir(disk.OS{}, v.Tree) {
		return s, fmt.Errorf("%s is gone", v.Tree)
	}
	lines, err := records(ctx, v.command(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-renames", "--untracked-files=all",
		"--ignored=matching", "--ignore-submodules=all"))
	for _, line := range lines {
		// The path is the last field, and may hold spaces.
		fields := strings.SplitN(line, " ", cmp.Or(map[byte]int{'#': 3, '1': 9, 'u': 11}[line[0]], 2))
		last := fields[len(fields)-1]
		switch path := filepath.Join(v.Tree, last); {
		case strings.HasPrefix(line, "# branch.oid ") && last != "(initial)":
			s.Commit = last
		case strings.HasPrefix(line, "# branch.head ") && last != "(detached)":
			s.Branch = last
		case line[0] == '1' || line[0] == 'u':
			s.Modified = append(s.Modified, path)
		case line[0] == '?' && strings.HasSuffix(last, "/"):
			s.Nested = append(s.Nested, path)
		case line[0] == '?':
			s.Untracked = append(s.Untracked, path)
		case line[0] == '!':
			s.Ignored = append(s.Ignored, path)
		}
	}
	return s, err
}

// Lines counts what a change adds and removes.
type Lines struct{ Added, Removed int }

// Unstaged returns the files that differ from the index.
func (v *View) Unstaged(ctx context.Context) (map[string]Lines, error) {
	return v.count(ctx, "diff-files")
}

// Uncommitted returns the files that differ from a commit.
func (v *View) Uncommitted(ctx context.Context, commit string) (map[string]Lines, error) {
	return v.count(ctx, "diff-index", commit)
}

func (v *View) count(ctx context.Context, verb string, args ...string) (map[string]Lines, error) {
	lines, err := records(ctx, v.command(ctx, append([]string{verb, "--numstat", "-z", "--no-renames", "--ignore-submodules=all"}, args...)...))
	counts := map[string]Lines{}
	for _, line := range lines {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0]) // a binary file has no lines
			removed, _ := strconv.Atoi(fields[1])
			counts[filepath.Join(v.Tree, fields[2])] = Lines{added, removed}
		}
	}
	return counts, err
}

// Refs is a repository's branches and stashes.
type Refs struct {
	Branches map[string]string // their commits, by name
	Stashes  map[string]string // their messages, by commit
}

// Refs reads them.
func (v *View) Refs(ctx context.Context) (Refs, error) {
	refs := Refs{Branches: map[string]string{}, Stashes: map[string]string{}}
	lines, err := records(ctx, v.command(ctx, "for-each-ref", "--format=%(objectname) %(refname)%00", "refs/heads", "refs/stash"))
	var stashes []string
	for _, line := range lines {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			refs.Branches[branch] = commit
		} else if name == "refs/stash" {
			stashes, err = records(ctx, v.command(ctx, "log", "-g", "-z", "--format=%H %gs", "refs/stash", "--"))
		}
	}
	for _, line := range stashes {
		commit, message, _ := strings.Cut(line, " ")
		refs.Stashes[commit] = message
	}
	return refs, err
}
