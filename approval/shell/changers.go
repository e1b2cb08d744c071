package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/approval/paths"
)

func loses(what string) func(*call) { return func(c *call) { c.flag(LosesWork, what) } }

// mkdir is harmless in the tree, unless a wildcard could later pass the name off as an option.
func mkdir(c *call) {
	doubtful := func(w Word) bool {
		return strings.HasPrefix(w.Text, "-") || strings.Contains(w.Text, "/-") || !c.r.place.InTree(c.r.place.LocateLiteral(c.dir(), w.Text))
	}
	if c.args.only("-p -v --parents --verbose") && !c.args.unsure && !slices.ContainsFunc(c.args.operands, doubtful) {
		c.Class = Harmless
	}
}

// changeMode notes that a recursive change reaches the control files within a folder.
func changeMode(c *call) {
	if c.args.has("-R --recursive") {
		c.touch(Replaces, c.args.operands...)
	}
}

func remove(c *call) {
	if !c.args.mayHave("-r -R --recursive") && !c.args.unsure {
		c.touch(Removes, c.args.operands...)
		return
	}
	for _, word := range c.args.operands {
		folder := c.r.place.LocateLiteral(c.dir(), word.Text).Real
		c.r.spend(len(c.r.moved))
		if slices.ContainsFunc(c.r.moved, func(to paths.Path) bool {
			return to.Err != nil || disk.Within(folder, to.Real) || disk.Within(to.Real, folder)
		}) {
			c.flag(LosesWork, "removes a folder that the same line moves files into")
			c.inContext = true
		}
		info, err := c.r.place.Disk.Stat(folder)
		if err == nil && info.Mode().IsRegular() && !c.r.away && !word.globbed && !c.r.changedEarlier(paths.Path{Real: folder}) {
			c.touch(Removes, word)
		} else {
			c.touch(RemovesTree, word)
		}
		c.Sweeps = c.Sweeps || c.sweeps(word)
	}
}

// sweeps reports whether removing what a word names takes all of home, the root or a tree.
func (c *call) sweeps(word Word) bool {
	place := c.r.place
	target := place.LocateLiteral(c.dir(), word.Text).Real
	if word.everything {
		target = filepath.Dir(place.LocateLiteral(c.dir(), word.Text).Written)
	}
	_, isTree := gitrepo.At(place.Disk, target)
	return isTree && !place.InTemp(paths.Path{Written: target, Real: target}) && !place.Disposable(paths.Path{Written: target, Real: target}) ||
		slices.ContainsFunc([]string{place.Home, place.Tree, place.Gem}, func(kept string) bool { return kept != "" && disk.Within(target, kept) })
}

// transfer reads "cp SOURCE… DESTINATION" and its like.
func transfer(toSource EffectKind) func(*call) {
	return func(c *call) {
		if c.name == "install" && c.args.has("-d --directory") {
			c.touch(Writes, c.args.operands...)
			return
		}
		sources, destinations := c.endpoints()
		c.touch(toSource, sources...)
		c.touch(Replaces, destinations...)
		for _, destination := range destinations {
			if toSource == Replaces {
				c.r.moved = append(c.r.moved, c.r.place.LocateLiteral(c.dir(), destination.Text))
			}
		}
		if c.name == "cp" && c.args.has("-s -l --symbolic-link --link") {
			link(c)
		}
	}
}

// endpoints returns what is copied or moved, and every name that it may get.
func (c *call) endpoints() (sources, destinations []Word) {
	sources = c.args.operands
	var target Word
	if folders := c.args.values("-t --target-directory"); len(folders) > 0 {
		target = folders[0]
	} else if last := len(sources) - 1; last > 0 {
		sources, target = sources[:last], sources[last]
	} else {
		target = Word{Text: "."}
	}
	folder := disk.IsDir(c.r.place.Disk, c.r.place.LocateLiteral(c.dir(), target.Text).Real)
	if !folder {
		destinations = append(destinations, target)
	}
	for _, source := range sources {
		name := filepath.Base(source.Text)
		if name != "." && (folder || len(sources) > 1 || strings.HasSuffix(target.Text, "/") || c.r.acted) {
			destinations = append(destinations, Word{Text: target.Text + "/" + name, listed: source.listed})
		}
		if name == "." || !folder || strings.HasSuffix(source.Text, "/") || c.args.has("-T --no-target-directory") { // the folder's contents, not the folder
			entries, _ := c.r.place.Disk.ReadDir(c.r.place.LocateLiteral(c.dir(), source.Text).Real)
			for _, inner := range entries {
				destinations = append(destinations, Word{Text: target.Text + "/" + inner.Name()})
			}
		}
	}
	return sources, destinations
}

// link counts a hard link's target as changed, since a later write through it cannot be traced there.
func link(c *call) {
	sources, destinations := c.endpoints()
	c.touch(Replaces, destinations...)
	for _, source := range sources {
		if c.name != "ln" || !c.args.has("-s --symbolic") {
			c.touch(Replaces, source)
			continue
		}
		if !c.args.has("-r --relative") && !filepath.IsAbs(source.Text) && len(destinations) > 0 {
			source.Text = filepath.Dir(destinations[0].Text) + "/" + source.Text
		}
		c.touch(Names, source)
	}
	for _, destination := range destinations {
		c.r.spend(len(c.r.links))
		c.r.links = append(c.r.links, c.r.place.LocateLiteral(c.dir(), destination.Text).Written)
	}
}

func dd(c *call) {
	for _, word := range c.args.operands {
		switch name, file, _ := strings.Cut(word.Text, "="); {
		case name == "if":
			c.touch(Reads, word.withText(file))
		case name == "of" || !word.known():
			c.touch(Writes, word.withText(file+strings.Repeat(Unknown, strings.Count(name, Unknown))))
		}
	}
}

// archive reads tar, zip and their like. What they pack is read whole, as by a search.
func archive(c *call) {
	c.guess(c.Words[1:]...)
	if c.args.mayHave("--remove-files --recursive-unlink") || c.name == "zip" && c.args.has("-m --move") {
		c.flag(LosesWork, "removes the files that it packs or replaces")
	}
	if slices.ContainsFunc(c.Words, func(w Word) bool {
		return strings.HasPrefix(w.Text, "--to-command") || strings.HasPrefix(w.Text, "--checkpoint-action") || strings.HasPrefix(w.Text, "--use-compress")
	}) {
		c.flag(Hidden, "has tar run a command")
	}
	folder := c.dir()
	for i, word := range c.Words[1:] {
		path := c.r.place.LocateLiteral(folder, word.Text)
		switch {
		case c.r.away || !word.known() || !disk.IsDir(c.r.place.Disk, path.Real):
		case among("-C --directory", c.Words[i].Text):
			folder = path.Real
		default:
			c.touchPath(Searches, path)
		}
	}
}
