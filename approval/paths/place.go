// Package paths says what a path is to a shard: inside its tree or not, a control file, a credential.
package paths

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
)

// Place is where a shard works. Its folders are resolved. Make a new one for each call: it remembers what it has read.
type Place struct {
	Disk  disk.Disk
	Home  string
	Gem   string
	Tree  string // empty where the session began in a folder that is never a tree
	Bezel string // Bezel's own folder
	Temp  []string

	GitFiles []string // settings files that the agent's environment names

	settings []gitrepo.Setting
	controls []string
	worktree struct{ of, is string } // the last answer
}

// Path is a name as written and as it resolves. Both forms are absolute and clean, and both must pass.
type Path struct {
	Written, Real string
	Err           error // why it does not resolve
}

// Forms lists the path's distinct spellings.
func (p Path) Forms() []string {
	if p.Real == "" || p.Real == p.Written {
		return []string{p.Written}
	}
	return []string{p.Written, p.Real}
}

// Locate finds the name that a tool was given, where a leading "~" means home.
func (p *Place) Locate(dir, name string) Path {
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = p.Home + name[1:]
	}
	return p.LocateLiteral(dir, name)
}

// LocateLiteral finds a name that a shell has already expanded.
func (p *Place) LocateLiteral(dir, name string) Path {
	if !filepath.IsAbs(name) {
		if !filepath.IsAbs(dir) {
			return Path{Written: filepath.Clean(name), Err: errors.New("its working folder is unknown")}
		}
		name = dir + "/" + name
	}
	resolved, err := disk.Resolve(p.Disk, name)
	return Path{Written: filepath.Clean(name), Real: resolved, Err: err}
}

// Relative returns a path from root. Root is recognised by identity, since a volume may ignore case and /tmp may be a link.
func (p *Place) Relative(root, path string) (string, bool) {
	if relative, ok := disk.Below(root, path); ok {
		return relative, true
	}
	rootInfo, err := p.Disk.Stat(root)
	if err != nil || !filepath.IsAbs(path) {
		return "", false
	}
	for dir := path; dir != "/"; dir = filepath.Dir(dir) {
		if info, err := p.Disk.Stat(dir); err == nil && os.SameFile(info, rootInfo) {
			return disk.Below(dir, path)
		}
	}
	return "", false
}

func (p *Place) contains(root, path string) bool {
	_, ok := p.Relative(root, path)
	return ok
}

func (p *Place) every(path Path, test func(form string) bool) bool {
	return path.Err == nil && test(path.Written) && (path.Real == path.Written || test(path.Real))
}

// InTree reports whether a path is the tree or lies within it.
func (p *Place) InTree(path Path) bool {
	return p.every(path, func(form string) bool { return p.contains(p.Tree, form) })
}

// InTemp reports whether a path is a temporary folder or lies within one, clear of the home folder and the gem.
func (p *Place) InTemp(path Path) bool {
	return p.every(path, func(form string) bool {
		return slices.ContainsFunc(p.Temp, func(temp string) bool { return p.contains(temp, form) }) &&
			!p.contains(p.Home, form) && !p.contains(p.Tree, form) && !p.contains(p.Gem, form)
	})
}

// Disposable reports whether removing a folder whole loses no work: it is regenerable and in the tree, or below temp.
func (p *Place) Disposable(path Path) bool {
	if p.InTemp(path) {
		kept := append([]string{p.Home, p.Tree, p.Gem, p.Bezel}, p.Temp...)
		return !slices.ContainsFunc(kept, func(dir string) bool { return p.contains(path.Real, dir) })
	}
	return p.every(path, func(form string) bool {
		relative, ok := p.Relative(p.Tree, form)
		return ok && Regenerable(relative)
	})
}

// BuildOutput reports whether a resolved path lies in a folder of the tree that a build makes.
func (p *Place) BuildOutput(path string) bool {
	relative, ok := disk.Below(p.Tree, path)
	return ok && Regenerable(relative)
}

// InCheckpoints reports whether a path lies among the copies that Bezel keeps, which may be of any file.
func (p *Place) InCheckpoints(path Path) bool {
	return p.Bezel != "" && slices.ContainsFunc(path.Forms(), func(form string) bool { return p.contains(p.Bezel+"/checkpoints", form) })
}

// ExposesTopics reports whether reading a path, or all below it, gives away the topics through which a phone answers.
func (p *Place) ExposesTopics(path Path) bool {
	file := p.Bezel + "/phone.json"
	return p.Bezel != "" && slices.ContainsFunc(path.Forms(), func(form string) bool {
		return p.contains(file, form) || p.contains(form, file) && disk.Exists(p.Disk, file)
	})
}

// Regenerable reports whether a path leads through a folder of build output.
func Regenerable(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return slices.Contains(regenerable, name) || strings.HasSuffix(name, ".egg-info")
	})
}

var regenerable = []string{
	"build", "dist", "target", "node_modules", "__pycache__", "coverage", "htmlcov", "DerivedData", ".build", ".venv", "venv",
	".next", ".nuxt", ".svelte-kit", ".turbo", ".vite", ".parcel-cache", ".cache", ".gradle", ".nyc_output", ".tox",
	".pytest_cache", ".mypy_cache", ".ruff_cache",
}

// OwnRepo reports whether git, run in dir, would find the shard's own repository.
func (p *Place) OwnRepo(dir Path) bool {
	if !p.InTree(dir) {
		return false
	}
	own, isRepo := gitrepo.At(p.Disk, p.Tree)
	repo, found, lookalike := gitrepo.Find(p.Disk, dir.Real)
	return isRepo && found && !lookalike && repo.CommonDir == own.CommonDir
}

// Worktree returns the root of the gem's linked worktree that holds a path, or "".
func (p *Place) Worktree(path string) string {
	if p.worktree.of != path {
		p.worktree.of, p.worktree.is = path, p.findWorktree(path)
	}
	return p.worktree.is
}

func (p *Place) findWorktree(path string) string {
	own, isRepo := gitrepo.At(p.Disk, p.Gem)
	for dir := filepath.Dir(path); isRepo && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if repo, ok := gitrepo.At(p.Disk, disk.Real(p.Disk, dir)); ok && repo.Linked() && repo.CommonDir == own.CommonDir {
			return dir
		}
	}
	return ""
}

// GitSettings returns the settings that git would read in the tree, the user's first.
func (p *Place) GitSettings() []gitrepo.Setting {
	if p.settings == nil {
		files := append(gitrepo.UserFiles(p.Home), p.GitFiles...)
		if repo, ok := gitrepo.At(p.Disk, p.Tree); ok && p.Tree != "" {
			files = append(files, repo.Files()...)
		}
		p.settings = append([]gitrepo.Setting{}, gitrepo.Settings(p.Disk, p.Home, files...)...)
	}
	return p.settings
}

// Show spells a path as a person would: from the tree, or from home.
func (p *Place) Show(path string) string {
	if relative, ok := p.Relative(p.Tree, path); ok {
		if strings.HasPrefix(relative, "~") { // a folder of that name is not home
			return "./" + relative
		}
		return relative
	}
	if relative, ok := disk.Below(p.Home, path); ok {
		return filepath.Join("~", relative)
	}
	return path
}

// Fold erases the differences that a macOS volume ignores: case, Unicode form and, on HFS+, some invisible characters.
func Fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	name = strings.Map(func(r rune) rune {
		if r >= 0x200c && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x206a && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, name)
	return norm.NFKC.String(strings.ReplaceAll(strings.ToLower(norm.NFKD.String(name)), "ß", "ss"))
}
