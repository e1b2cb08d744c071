package gems

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/approval/paths"
)

// Gem is a project, as one shard works in it.
type Gem struct {
	Root string
	Tree string // the shard's worktree, or the root; empty in a folder that is never a tree
}

// Shard is what the policy of one agent session depends on.
type Shard struct {
	Gem
	Dir      string
	Override approval.Mode
	Default  approval.Mode // from its launch

	FormerRoot string // where its gem was, if that has been renamed since the session began
}

// Find returns the gem of a session that began in a folder.
func (s *Store) Find(dir string) Gem {
	if !filepath.IsAbs(dir) {
		return Gem{}
	}
	dir = disk.Real(s.disk(), dir)
	place := s.place(Gem{})
	// A repository of dotfiles at home does not make every folder below it one project.
	if repo, found, _ := gitrepo.Find(s.disk(), dir); found {
		if _, aboveHome := place.Relative(repo.Tree, s.Home); !aboveHome {
			return Gem{Root: repo.MainTree(), Tree: repo.Tree}
		}
	}
	_, aboveHome := place.Relative(dir, s.Home)
	name, belowHome := place.Relative(s.Home, dir)
	if top, _, _ := strings.Cut(paths.Fold(name), "/"); aboveHome || belowHome && (top[0] == '.' || top == "library") {
		return Gem{Root: dir}
	}
	return Gem{Root: dir, Tree: dir}
}

// Here returns the shard that a session would be if it began in the working folder.
func (s *Store) Here() (Shard, error) {
	dir, err := os.Getwd()
	return Shard{Gem: s.Find(dir), Dir: dir}, err
}

// Branch names what tells a shard from others in its gem: its branch, or else its worktree.
func (g Gem) Branch() string {
	repo, ok := gitrepo.At(disk.OS{}, g.Tree)
	if !ok || g.Tree == "" {
		return ""
	}
	if branch := repo.Branch(disk.OS{}); branch != "" || g.Tree == g.Root {
		return branch
	}
	return filepath.Base(g.Tree)
}

func (s *Store) place(gem Gem) paths.Place {
	return paths.Place{Disk: s.disk(), Home: s.Home, Gem: gem.Root, Tree: gem.Tree, Bezel: s.Dir, Temp: s.Temp}
}

// folders lists where a shard's project files may be, from the gem root down to its working folder.
func (s *Store) folders(shard Shard) []string {
	if shard.Root == "" {
		return nil
	}
	list := []string{shard.Root}
	if shard.Tree != "" && shard.Tree != shard.Root {
		list = append(list, shard.Tree)
	}
	place := s.place(shard.Gem)
	if below, ok := place.Relative(shard.Tree, disk.Real(s.disk(), shard.Dir)); ok {
		for name := range strings.SplitSeq(below, "/") {
			list = append(list, filepath.Join(list[len(list)-1], name))
		}
	}
	return slices.Compact(list)
}
