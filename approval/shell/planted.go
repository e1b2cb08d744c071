package shell

import (
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
)

// plantable reports whether a confined command can write in a folder.
func (c *call) plantable(name string) bool {
	path := c.r.place.LocateLiteral(c.dir(), strings.TrimPrefix(name, "file://"))
	return path.Err != nil || c.r.place.InTree(path) || c.r.place.InTemp(path)
}

// namesCode reports whether a program that could otherwise run outside is given code to run, or settings that may name some.
func (c *call) namesCode() bool {
	if c.entry == nil {
		return false
	}
	switch c.entry.Name {
	case "git":
		return c.gitGlobal.has("--git-dir") || c.redirectsRemote()
	case "gh": // the rest are git's options
		return among("clone fork", c.wordAt(2)) && anyAmong("--", c.Words)
	case "docker": // the folder may hold plugins
		return c.args.mayHave("--config")
	case "ssh", "scp":
		loads := func(w Word) bool { return strings.Contains(strings.ToLower(w.Text), "provider") }
		planted := func(w Word) bool { return c.plantable(w.Text) }
		return c.args.has("-I") || slices.ContainsFunc(c.args.values("-o"), loads) || slices.ContainsFunc(c.args.values("-F"), planted)
	case "install":
		return c.args.mayHave("--strip-program")
	case "swift": // with no subcommand it is an interpreter
		return c.Class != ReadOnly && !among("build test run package package-registry package-collection sdk format", c.wordAt(1))
	case "simctl": // a simulator's processes have all of the user's rights
		return anyAmong("spawn", c.Words)
	}
	return false
}

func (c *call) wordAt(i int) string {
	if i < len(c.Words) {
		return c.Words[i].Text
	}
	return ""
}

// inPlantableRepo reports whether git may find another repository than the gem's, which a confined command could have made.
func (c *call) inPlantableRepo() bool {
	return (!c.r.place.OwnRepo(c.Dir) || c.replacedEarlier(c.Dir.Real)) && c.plantable(c.Dir.Real)
}

// replacedEarlier reports whether the line has copied or moved something to a path, so that the disk does not show what will be there.
func (c *call) replacedEarlier(path string) bool {
	c.r.spend(len(c.r.script.Commands) / 8)
	return slices.ContainsFunc(c.r.script.Commands, func(earlier *Command) bool {
		addsWorktree := earlier.Venue == RatherOutside
		return earlier != c.Command && !addsWorktree && slices.ContainsFunc(earlier.Effects, func(e Effect) bool {
			return e.Kind == Replaces && e.Path.Real != "" && disk.Within(e.Path.Real, path)
		})
	})
}

// redirectsRemote reports whether git is told of a remote that later commands, or this one, would go to unseen.
func (c *call) redirectsRemote() bool {
	redirects := func(w Word) bool {
		key, _, _ := strings.Cut(strings.ToLower(w.Text), "=")
		return among("url pushurl remote pushremote pushdefault", key[strings.LastIndex(key, ".")+1:]) && strings.Contains(key, ".")
	}
	switch {
	case c.GitVerb == "remote" && among("add set-url", c.args.operand(0)):
		return slices.ContainsFunc(c.args.operandsFrom(2), func(w Word) bool { return c.plantableAddress(w.Text) && c.mayBeRepo(w.Text) })
	case c.GitVerb == "config":
		return c.Class != ReadOnly && slices.ContainsFunc(c.args.operands, redirects)
	}
	return slices.ContainsFunc(c.gitGlobal.values("-c"), redirects)
}

// hasPlantableRemote reports whether git may talk to a repository whose hooks a confined command could have written.
func (c *call) hasPlantableRemote() bool {
	return c.Has(Names) || among("push fetch pull ls-remote", c.GitVerb) && c.namesFolder() || slices.ContainsFunc(c.r.place.GitSettings(), c.leadsToFolder)
}

// namesFolder looks at each operand up to the remote, since an option's value may come first.
func (c *call) namesFolder() bool {
	for _, word := range slices.Concat(c.args.values("--repo"), c.args.operands) {
		if !word.known() || c.isRemote(word.Text) || !c.plantableAddress(word.Text) {
			return false
		}
		if c.mayBeRepo(word.Text) {
			return true
		}
	}
	return false
}

func (c *call) leadsToFolder(s gitrepo.Setting) bool {
	switch {
	case s.Section == "remote" && among("url pushurl", s.Name):
		return c.plantableAddress(s.Value)
	case s.Section == "url":
		return c.plantableAddress(s.Subsection)
	case among("remote branch", s.Section) && among("remote pushremote pushdefault", s.Name): // git takes a name that is no remote's for an address
		return s.Value != "." && !c.isRemote(s.Value) && c.plantableAddress(s.Value) && c.mayBeRepo(s.Value)
	}
	return false
}

func (c *call) plantableAddress(address string) bool {
	host, _, hasColon := strings.Cut(address, ":")
	return (!hasColon || strings.Contains(host, "/") || strings.HasPrefix(address, "file://")) && c.plantable(address)
}

// mayBeRepo tries a folder's name as git does: from the tree's root, and with ".git" too.
func (c *call) mayBeRepo(name string) bool {
	return slices.ContainsFunc([]string{name, name + ".git"}, func(name string) bool {
		path := c.r.place.LocateLiteral(c.r.place.Tree, strings.TrimPrefix(name, "file://"))
		return path.Err != nil || disk.Exists(c.r.place.Disk, path.Real) || c.replacedEarlier(path.Real)
	})
}

func (c *call) isRemote(name string) bool { return c.hasGitSetting("remote." + name + ".url") }

func (c *call) hasGitSetting(key string) bool {
	return slices.ContainsFunc(c.r.place.GitSettings(), func(s gitrepo.Setting) bool { return s.Key() == key })
}
