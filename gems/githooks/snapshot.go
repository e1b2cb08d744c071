// Package githooks notices when a command changes what git would run by itself, and undoes that.
package githooks

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
)

// Snapshot is a repository's hooks and settings at one moment. It never changes.
type Snapshot struct {
	tree, home string
	hooks      map[string]entry  // by path
	folders    map[string]bool   // every folder of hooks; true where a setting names it
	settings   map[string][]byte // every settings file; nil for one that does not exist
	included   map[string]bool
	stamps     map[string]stamp
	racy       bool // something was so new that a further change might leave its stamp the same
}

// entry is a hook, or a link that stands where a hook or its folder would.
type entry struct {
	content string
	mode    fs.FileMode
	link    string
}

type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return stamp{}
	}
	return stamp{info.Ino, info.Size, info.Ctim}
}

// Take reads the repository around a tree. Given an earlier snapshot that still holds, it only compares stamps.
func Take(tree, home string, earlier *Snapshot) *Snapshot {
	if earlier != nil && earlier.holds() {
		return earlier
	}
	s := &Snapshot{
		tree: tree, home: home, hooks: map[string]entry{}, folders: map[string]bool{},
		settings: map[string][]byte{}, included: map[string]bool{}, stamps: map[string]stamp{},
	}
	repo, ok := gitrepo.At(disk.OS{}, tree)
	if !ok {
		s.note(filepath.Join(tree, ".git"))
		return s
	}
	for _, file := range gitrepo.UserFiles(home) {
		s.readSettings(file, tree)
	}
	s.readRepository(repo.CommonDir, tree, 0)
	s.readSubmodules(tree, 0)
	return s
}

func (s *Snapshot) holds() bool {
	for path, then := range s.stamps {
		if stampOf(path) != then {
			return false
		}
	}
	return !s.racy
}

func (s *Snapshot) note(path string) {
	now := stampOf(path)
	s.stamps[path], s.racy = now, s.racy || time.Since(time.Unix(now.changed.Unix())) < 50*time.Millisecond
}

func (s *Snapshot) list(dir string) []os.DirEntry {
	s.note(dir)
	entries, _ := os.ReadDir(dir) // what cannot be listed, git cannot run
	return entries
}

const maxNesting = 8

// readRepository reads a git folder, those of its worktrees, and those that it keeps for submodules.
func (s *Snapshot) readRepository(gitDir, tree string, depth int) {
	s.readSettings(filepath.Join(gitDir, "config"), tree)
	s.readSettings(filepath.Join(gitDir, "config.worktree"), tree)
	s.readHooks(filepath.Join(gitDir, "hooks"), inGitFolder)
	s.readModules(filepath.Join(gitDir, "modules"), depth+1)
	for _, worktree := range s.list(filepath.Join(gitDir, "worktrees")) {
		dir := filepath.Join(gitDir, "worktrees", worktree.Name())
		s.readSettings(filepath.Join(dir, "config.worktree"), tree)
		s.readModules(filepath.Join(dir, "modules"), depth+1)
	}
}

// readModules descends, since a submodule's name may have slashes.
func (s *Snapshot) readModules(dir string, depth int) {
	for _, module := range s.list(dir) {
		if path := filepath.Join(dir, module.Name()); depth < maxNesting && disk.Exists(disk.OS{}, filepath.Join(path, "HEAD")) {
			s.readRepository(path, "", depth)
		} else if depth < maxNesting && module.IsDir() {
			s.readModules(path, depth+1)
		}
	}
}

// readSubmodules finds those that keep their git folder somewhere else, such as in their own tree.
func (s *Snapshot) readSubmodules(tree string, depth int) {
	file := filepath.Join(tree, ".gitmodules")
	s.note(file)
	text, _ := disk.OS{}.ReadFile(file)
	for _, setting := range gitrepo.Parse(file, string(text)) {
		if setting.Name != "path" || !filepath.IsLocal(setting.Value) || depth >= maxNesting {
			continue
		}
		dir := filepath.Join(tree, setting.Value)
		s.note(filepath.Join(dir, ".git"))
		if repo, ok := gitrepo.At(disk.OS{}, dir); ok && dir != tree {
			s.readRepository(repo.CommonDir, dir, depth+1)
			s.readSubmodules(dir, depth+1)
		}
	}
}

func (s *Snapshot) readSettings(file, tree string) {
	if _, seen := s.settings[file]; seen {
		return
	}
	s.note(file)
	s.note(disk.Real(disk.OS{}, file))
	s.settings[file], _ = disk.OS{}.ReadFile(file)
	for _, setting := range gitrepo.Parse(file, string(s.settings[file])) {
		switch {
		case setting.Includes():
			included := setting.Path(s.home, filepath.Dir(file))
			if _, seen := s.settings[included]; !seen {
				s.included[included] = true
			}
			s.readSettings(included, tree)
		case setting.Key() == "core.hookspath" && filepath.IsAbs(setting.Path(s.home, tree)):
			dir := setting.Path(s.home, tree)
			s.readHooks(dir, namedBySetting)
			if strings.HasSuffix(dir, "/.husky/_") { // Husky's own hooks only run those above them
				s.readHooks(filepath.Dir(dir), namedBySetting)
			}
		}
	}
}

// hookNames are the hooks that git runs. Another file in a folder that a setting names may be anything.
const hookNames = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
	pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update reference-transaction
	push-to-checkout pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman post-index-change`

// Why a folder holds hooks.
const (
	inGitFolder    = false
	namedBySetting = true
)

func (s *Snapshot) readHooks(dir string, named bool) {
	if _, seen := s.folders[dir]; seen {
		return
	}
	s.folders[dir] = named
	if link, err := os.Readlink(dir); err == nil {
		s.note(dir)
		s.hooks[dir] = entry{link: link}
		s.readHooks(disk.Real(disk.OS{}, dir), namedBySetting)
		return
	}
	for _, file := range s.list(dir) {
		name, path := strings.ToLower(file.Name()), filepath.Join(dir, file.Name())
		switch helpers := !named || filepath.Base(dir) == "_"; {
		case strings.HasSuffix(name, ".sample") || strings.HasPrefix(name, "."):
		case file.IsDir() && !named: // such as pre-commit.d, which a hook goes through
			s.readHooks(path, inGitFolder)
		case !file.IsDir() && (helpers || slices.Contains(strings.Fields(hookNames), name)):
			s.readHook(path)
		}
	}
}

func (s *Snapshot) readHook(path string) {
	s.note(path)
	info, err := os.Lstat(path)
	if err != nil {
		return
	}
	if link, err := os.Readlink(path); err == nil {
		s.hooks[path] = entry{link: link}
		if target := disk.Real(disk.OS{}, path); target != path {
			s.readHook(target)
		}
		return
	}
	content, _ := disk.OS{}.ReadFile(path)
	s.hooks[path] = entry{content: string(content), mode: info.Mode().Perm()}
}
