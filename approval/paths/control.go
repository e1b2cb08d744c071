package paths

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
)

// controlNames are the files and folders, at any depth, through which a write could run something later or alter permissions.
// They belong to every agent, connected or not, so they stand here and not in the adapters.
var controlNames = []string{
	".git", ".gitconfig", ".config/git", ".crystl", ".houston", ".mcp.json",
	".claude/settings*.json", ".claude/hooks", ".claude/agents", ".claude/commands", ".claude/skills", ".claude/plugins", ".claude.json",
	".agents/skills", ".agents/plugins",
	".codex", ".opencode", "opencode.json", "opencode.jsonc", ".config/opencode", ".config/goose", ".kimi", ".kimi-code",
	".copilot", ".github/hooks", ".github/copilot", ".github/extensions", ".github/mcp.json", ".gemini", ".qwen", ".cursor",
	".husky", "lefthook.y*ml", ".lefthook.y*ml", "lefthook.toml", "lefthook.json", "lefthook-local.*", ".lefthook-local.*", ".lefthook",
	".pre-commit-config.y*ml", ".envrc", ".vscode/tasks.json", ".vscode/mcp.json",
}

// ControlVariable reports whether an environment variable stands in for an agent's permission settings.
func ControlVariable(name string) bool {
	return slices.Contains([]string{"GOOSE_MODE", "OPENCODE_PERMISSION", "OPENCODE_CONFIG_CONTENT", "COPILOT_ALLOW_ALL"}, name)
}

// Control reports whether a path is a control file or lies in a folder of them.
func (p *Place) Control(target Path) bool {
	return slices.ContainsFunc(target.Forms(), func(form string) bool {
		if hasRun(form, controlNames) {
			worktree := p.Worktree(form)
			if worktree == "" || hasRun(form[len(worktree):], controlNames) {
				return true
			}
		}
		return slices.ContainsFunc(p.controlPaths(), func(control string) bool { return disk.Within(control, Fold(form)) })
	})
}

// HoldsControl reports whether replacing, moving or linking a folder would bring control files with it.
func (p *Place) HoldsControl(target Path) bool {
	return slices.ContainsFunc(target.Forms(), func(form string) bool {
		name := Fold(filepath.Base(form))
		return slices.ContainsFunc(controlNames, func(control string) bool { return path.Dir(control) == name })
	})
}

// controlPaths is UnnamedControls, folded and in both forms.
func (p *Place) controlPaths() []string {
	if p.controls == nil {
		for _, file := range p.UnnamedControls() {
			p.controls = append(p.controls, Fold(file), Fold(disk.Real(p.Disk, file)))
		}
	}
	return p.controls
}

// UnnamedControls lists the control files that their names do not give away.
func (p *Place) UnnamedControls() []string {
	found := slices.Concat([]string{p.Bezel}, gitrepo.UserFiles(p.Home), p.GitFiles)
	var hookDirs []string
	if repo, ok := gitrepo.At(p.Disk, p.Tree); ok && p.Tree != "" {
		found = append(found, repo.CommonDir)
		hookDirs = append(hookDirs, filepath.Join(repo.CommonDir, "hooks"))
	}
	for _, setting := range p.GitSettings() {
		switch {
		case setting.Includes():
			found = append(found, setting.Path(p.Home, filepath.Dir(setting.File)))
		case setting.Key() == "core.hookspath" && setting.Value != "" && setting.Value != "/dev/null":
			hookDirs = append(hookDirs, setting.Path(p.Home, p.Tree))
		case strings.Contains(setting.Value, "/") && gitrepo.NamesProgram(setting.Key(), setting.Value):
			for word := range strings.FieldsSeq(strings.TrimPrefix(setting.Value, "!")) {
				if script := filepath.Join(p.Tree, word); strings.Contains(word, "/") && !disk.IsDir(p.Disk, script) {
					found = append(found, script)
				}
			}
		}
	}
	// A hook or a settings file is often a link to an innocent-looking script in the tree.
	for _, dir := range hookDirs {
		found = append(found, dir)
		entries, _ := p.Disk.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink != 0 {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, name := range controlNames {
		if file := filepath.Join(p.Tree, strings.Replace(name, "*", "", 1)); p.Tree != "" && disk.Exists(p.Disk, file) {
			if target := disk.Real(p.Disk, file); target != file {
				found = append(found, target)
			}
		}
	}
	return found
}

// hasRun reports whether consecutive elements of a path match one of the patterns, each of one or two elements.
func hasRun(file string, patterns []string) bool {
	previous := ""
	for name := range strings.SplitSeq(Fold(file), "/") {
		for _, pattern := range patterns {
			parent, last, nested := strings.Cut(pattern, "/")
			if nested && parent == previous && matches(last, name) || !nested && matches(pattern, name) {
				return true
			}
		}
		previous = name
	}
	return false
}

func matches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		return pattern == name
	}
	ok, _ := path.Match(pattern, name)
	return ok
}

// ControlsIn lists the control files and folders, present or not, that a folder could hold directly.
func ControlsIn(dir string) (list []string) {
	for _, name := range controlNames {
		if parent := path.Dir(name); parent == ".claude" || parent == ".agents" { // nothing else there is a command's to change
			name = parent
		}
		for _, star := range starsIn(name) {
			list = append(list, filepath.Join(dir, strings.Replace(name, "*", star, 1)))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func starsIn(name string) []string {
	if strings.HasSuffix(name, ".*") {
		return []string{"yml", "yaml", "toml", "json"}
	}
	return []string{"", "a"} // yml and yaml
}
