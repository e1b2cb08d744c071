// Package gitrepo finds repositories and reads their settings without running git, which would obey those settings.
package gitrepo

import (
	"path/filepath"
	"strings"

	"bezel/approval/disk"
)

// Repo is one working tree of a repository. Its paths are resolved.
type Repo struct {
	Tree      string
	GitDir    string
	CommonDir string // shared by all worktrees; holds the settings and hooks
}

// Find returns the working tree around a resolved folder.
// Lookalike says that git would stop first at a folder on the way that is laid out like a repository.
func Find(d disk.Disk, dir string) (repo Repo, found, lookalike bool) {
	for {
		if repo, ok := At(d, dir); ok {
			return repo, true, lookalike
		}
		lookalike = lookalike || disk.Exists(d, filepath.Join(dir, ".git")) || looksBare(d, dir)
		parent := filepath.Dir(dir)
		if parent == dir {
			return Repo{}, false, lookalike
		}
		dir = parent
	}
}

// At returns the working tree whose root is dir. A linked worktree counts only if its repository points back at it.
func At(d disk.Disk, dir string) (Repo, bool) {
	dotGit := filepath.Join(dir, ".git")
	info, err := d.Stat(dotGit)
	if err != nil {
		return Repo{}, false
	}
	if info.IsDir() {
		dotGit = disk.Real(d, dotGit)
		return Repo{Tree: dir, GitDir: dotGit, CommonDir: dotGit}, true
	}
	gitDir := pointer(d, dotGit, "gitdir: ")
	if gitDir == "" || !disk.IsDir(d, gitDir) {
		return Repo{}, false
	}
	common := pointer(d, filepath.Join(gitDir, "commondir"), "")
	if common == "" { // a submodule, or a repository kept elsewhere
		return Repo{Tree: dir, GitDir: gitDir, CommonDir: gitDir}, true
	}
	registered := filepath.Dir(gitDir) == filepath.Join(common, "worktrees")
	if !registered || pointer(d, filepath.Join(gitDir, "gitdir"), "") != dotGit {
		return Repo{}, false
	}
	return Repo{Tree: dir, GitDir: gitDir, CommonDir: common}, true
}

// Linked reports whether this is a worktree added to another.
func (r Repo) Linked() bool { return r.GitDir != r.CommonDir }

// MainTree returns the repository's main working tree. A worktree of a bare repository stands for itself.
func (r Repo) MainTree() string {
	if r.Linked() && filepath.Base(r.CommonDir) == ".git" {
		return filepath.Dir(r.CommonDir)
	}
	return r.Tree
}

// Branch returns the branch that is checked out, or "" when there is none.
func (r Repo) Branch(d disk.Disk) string {
	head, _ := d.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	ref := strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: ")
	if ref == "refs/heads/.invalid" { // what a repository with reftables keeps there
		ref = r.tabledHead(d)
	}
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// pointer reads a file that holds one path, relative to the file's folder.
func pointer(d disk.Disk, file, prefix string) string {
	text, err := d.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	if err != nil || !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(file) + "/" + target
	}
	return disk.Real(d, target)
}

func looksBare(d disk.Disk, dir string) bool {
	has := func(name string) bool { return disk.Exists(d, filepath.Join(dir, name)) }
	return has("HEAD") && (has("objects") || has("refs") || has("commondir"))
}
