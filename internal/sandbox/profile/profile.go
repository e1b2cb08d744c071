// Package profile describes what a confined command may touch, and spells that for bubblewrap and for Seatbelt.
package profile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/approval/paths"
)

// Scope is where a command works. Its paths are resolved, but for Bezel's.
type Scope struct {
	Home     string   `json:"home"`
	Bezel    string   `json:"bezel"` // Bezel's folder, as the bridge spells it
	Gem      string   `json:"gem"`
	Trees    []string `json:"trees"`
	Dir      string   `json:"dir"`
	Temp     []string `json:"temp"`
	Writable []string `json:"writable"`
	GitFiles []string `json:"gitFiles"`
}

// Profile is the one description that both sandboxes are made from.
type Profile struct {
	Home     string
	Rules    []Rule   // a folder before what is in it; what none covers can be read
	Trees    []string // where unix sockets can be reached
	Controls []string // in the trees, present or not
	Closed   []uint16 // this machine's ports that stay out of reach
	Env      []string

	// For Seatbelt, which hides credentials by their names.
	Around   []string // further folders to do that in
	Shared   []string // writable folders where it holds too
	Settings []string // files that are spared
}

// Own is Bezel's files that a command's start needs.
type Own struct {
	Readable, Writable []string
	Copies             string // a folder for settings files without their secrets
}

// Describe works out a profile from the disk as it is now, and from the command's environment.
func Describe(scope Scope, own Own, env []string) (Profile, error) {
	scope.Bezel = disk.Real(disk.OS{}, scope.Bezel)
	p, plan := Profile{Home: scope.Home, Trees: scope.Trees, Around: scope.aroundGem(), Shared: scope.Writable, Settings: scope.settings()}, plan{}
	var hidden []string
	var copies map[string]string
	var err error
	var reading sync.WaitGroup
	reading.Go(func() { hidden, copies, err = scope.withoutSecrets(own.Copies, env) })
	reading.Go(func() { p.Env = withoutSecretVariables(env) })
	scope.open(plan, env)
	for _, tree := range scope.Trees {
		p.Controls = append(p.Controls, scope.openTree(plan, tree)...)
	}
	plan.set(Hidden, scope.Bezel)
	plan.set(Hidden, scope.credentials(plan, p.Settings)...)
	reading.Wait()
	plan.set(Hidden, hidden...)
	for variable, file := range copies {
		plan.set(Read, file)
		p.Env = append(p.Env, variable+"="+file)
	}
	plan.set(Read, own.Readable...)
	plan.set(Write, own.Writable...)
	plan.protect(slices.Concat(p.Controls, paths.ControlsIn(scope.Home))...)
	p.Rules = plan.rules()
	return p, err
}

// open makes writable all but the trees. Home and the gem may lie in temp.
func (s Scope) open(plan plan, env []string) {
	plan.set(Read, s.Home)
	if !slices.Contains(s.Trees, s.Gem) {
		plan.set(Read, s.Gem)
	}
	place := s.place("")
	for _, folder := range slices.Concat(s.Temp, []string{"/var/tmp", lookup(env, "TMPDIR")}, s.caches(env)) {
		if !disk.Exists(disk.OS{}, folder) {
			continue
		}
		path := place.LocateLiteral("", folder)
		// A project's settings can set the variables that name these. Temp may hold a home; nothing else may.
		isTemp := slices.Contains(s.Temp, folder) || folder == "/var/tmp"
		if path.Err == nil && path.Real != "/" && (isTemp || !disk.Within(path.Real, s.Home) && !place.Control(path)) {
			plan.set(Write, path.Real)
		}
	}
	for _, folder := range s.Writable {
		_ = os.MkdirAll(folder, 0o755) // one that cannot be made could not be written either
	}
	plan.set(Write, s.Writable...)
}

func (s Scope) place(tree string) *paths.Place {
	return &paths.Place{Disk: disk.OS{}, Home: s.Home, Gem: s.Gem, Tree: tree, Bezel: s.Bezel, GitFiles: s.GitFiles}
}

// openTree makes a tree and its repository writable, and returns its control files.
// Git's settings stay writable, since tracking a branch writes them; the git hook check watches those.
func (s Scope) openTree(plan plan, tree string) (controls []string) {
	plan.set(Write, tree)
	controls = paths.ControlsIn(tree)
	for dir := s.Dir; dir != tree && disk.Within(tree, dir) && !s.inOtherTree(tree, dir); dir = filepath.Dir(dir) {
		controls = append(controls, paths.ControlsIn(dir)...)
	}
	repo, found := gitrepo.At(disk.OS{}, tree)
	if found && s.owns(repo) {
		plan.set(Write, repo.CommonDir)
		controls = append(controls, filepath.Join(repo.GitDir, "commondir")) // with it git takes its hooks and settings from elsewhere
		controls = append(controls, submoduleHooks(repo.CommonDir)...)
	}
	// Husky rewrites this folder at every install.
	husky := filepath.Join(tree, ".husky/_")
	if disk.Real(disk.OS{}, husky) == husky {
		_ = os.Mkdir(husky, 0o755) // most projects have no .husky
		plan.set(Write, husky)
	}
	controls = append(controls, s.place(tree).UnnamedControls()...)
	return slices.DeleteFunc(controls, func(path string) bool {
		return path == husky || path == repo.CommonDir || path == filepath.Join(tree, ".git") && !found || !filepath.IsAbs(path)
	})
}

// owns reports whether a git folder is its tree's. In a tree with no git, a command can write a .git that points at any other.
func (s Scope) owns(repo gitrepo.Repo) bool {
	if !disk.IsDir(disk.OS{}, repo.CommonDir+"/objects") || disk.Within(repo.CommonDir, s.Home) {
		return false
	}
	if repo.Linked() || disk.Within(repo.Tree, repo.CommonDir) {
		return true
	}
	keptApart := false // as by --separate-git-dir, which leaves no way back
	for _, setting := range gitrepo.Settings(disk.OS{}, s.Home, repo.GitDir+"/config", repo.GitDir+"/config.worktree") {
		switch setting.Key() {
		case "core.worktree":
			return disk.Real(disk.OS{}, setting.Path(s.Home, repo.GitDir)) == repo.Tree
		case "core.bare":
			keptApart = setting.Value == "false" && filepath.Base(repo.GitDir) != ".git"
		}
	}
	return keptApart
}

// submoduleHooks finds the hook folders of a repository's submodules, whose names may have slashes, and of theirs.
func submoduleHooks(gitDir string) (found []string) {
	_ = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(path string, entry fs.DirEntry, err error) error { // most have none
		if err == nil && entry.IsDir() && disk.Exists(disk.OS{}, filepath.Join(path, "HEAD")) {
			found = slices.Concat(found, []string{filepath.Join(path, "hooks")}, submoduleHooks(path))
			return fs.SkipDir
		}
		return nil
	})
	return found
}

func (s Scope) inOtherTree(tree, dir string) bool {
	return slices.ContainsFunc(s.Trees, func(other string) bool { return len(other) > len(tree) && disk.Within(other, dir) })
}

func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
