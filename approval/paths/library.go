package paths

import (
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
)

// libraries hold other people's published code, and the instructions that agents are given to read.
const (
	librariesInHome = `.cargo/registry .cargo/git/checkouts .rustup/toolchains go/pkg/mod .m2/repository .gradle/caches .nuget/packages
		.bun/install/cache .pub-cache .gem/ruby .rbenv/versions .pyenv/versions .nvm/versions .cache/uv .local/share/uv/python
		.local/share/mise/installs Library/pnpm/store .local/share/pnpm/store
		.claude/skills .claude/plugins/cache .claude/plugins/marketplaces .codex/skills .codex/plugins/cache .agents/skills .copilot/skills
		.config/opencode/skill .config/opencode/skills .config/goose/skills .config/agents/skills .kimi/skills .kimi-code/skills
		.gemini/skills .qwen/skills`
	librariesElsewhere = `/usr/include /usr/local/include /usr/local/go /usr/local/lib/node_modules /opt/homebrew/include /opt/homebrew/Cellar
		/opt/homebrew/lib /Library/Developer/CommandLineTools/SDKs /Applications/Xcode.app/Contents/Developer/Platforms`
)

// InLibrary reports whether a path lies among the sources of dependencies, or of an agent's skills and saved output.
func (p *Place) InLibrary(path Path) bool {
	return p.every(path, func(form string) bool {
		inHome := func(folder string) bool { return disk.Within(filepath.Join(p.Home, folder), form) }
		return slices.ContainsFunc(strings.Fields(librariesInHome), inHome) || strings.Contains(form+"/", "/site-packages/") ||
			inHome(".claude/projects") && filepath.Base(filepath.Dir(form)) == "tool-results" || // output that was too long to show
			slices.ContainsFunc(strings.Fields(librariesElsewhere), func(folder string) bool { return disk.Within(folder, form) })
	})
}

// FolderAround returns the folder that a person would mean by "read there": the repository around a path, or else its
// own folder. It returns "" where that would be all of home, or a store of credentials.
func (p *Place) FolderAround(path Path) string {
	folder := path.Real
	if !disk.IsDir(p.Disk, folder) && (disk.Exists(p.Disk, folder) || strings.Contains(filepath.Base(folder)[1:], ".")) {
		folder = filepath.Dir(folder)
	}
	tooWide := func(dir string) bool { return p.HoldsCredentials(Path{Written: dir}) || Credential(Path{Written: dir}) }
	if repo, found, _ := gitrepo.Find(p.Disk, folder); found && !tooWide(repo.Tree) {
		folder = repo.Tree
	}
	if tooWide(folder) || !disk.Within(folder, path.Written) {
		return ""
	}
	return folder
}
