package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/paths"
)

// changers are the programs that change the files that they are given.
func changers() map[string]entry {
	return map[string]entry{
		"mkdir":             {routine: true, values: "-m --mode", operands: written},
		"touch":             {routine: true, values: "-t -d -r --date --reference", operands: written},
		"mktemp":            {routine: true, writes: "-p", then: guessOperands},
		"tee sponge":        {operands: written},
		"truncate":          {values: "-s --size", operands: written},
		"chmod chown chgrp": {operands: written, then: changeMode},
		"rmdir unlink":      {operands: removed},
		"shred":             {values: "-n -s", operands: removed, then: loses("destroys a file's contents")},
		"rm":                {then: remove},
		"rimraf trash":      {operands: role{paths: true, kind: RemovesTree}},
		"cp ditto":          {writes: "-t --target-directory", then: transfer(Searches)},
		"install":           {values: "-m -o -g", writes: "-t --target-directory", then: transfer(Reads)},
		"mv":                {writes: "-t --target-directory", then: transfer(Replaces)},
		"ln link":           {writes: "-t --target-directory", then: link},
		"dd":                {then: dd},
		"patch":             {values: "-p -F", reads: "-i --input", writes: "-o --output -d --directory", operands: written, then: unifiedPatch},
		"tar":               {then: tar},
		"mkfs diskutil fdisk shutdown reboot halt launchctl systemctl crontab at osascript defaults": {then: controlsMachine},
	}
}

func loses(what string) func(*call) { return func(c *call) { c.flag(LosesWork, what) } }

func controlsMachine(c *call) {
	c.guess(c.Words[1:]...)
	if !among("list read status print info", c.args.operand(0)) && (c.name != "crontab" || !c.args.has("-l")) {
		c.flag(Opaque, "changes the machine itself, or what it runs later")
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
		}
	}
	c.touch(RemovesTree, c.args.operands...)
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

func tar(c *call) {
	c.guess(c.Words[1:]...)
	if c.args.mayHave("--remove-files --recursive-unlink") {
		c.flag(LosesWork, "removes the files that it packs or replaces")
	}
	if slices.ContainsFunc(c.Words, func(w Word) bool {
		return strings.HasPrefix(w.Text, "--to-command") || strings.HasPrefix(w.Text, "--checkpoint-action") || strings.HasPrefix(w.Text, "--use-compress")
	}) {
		c.flag(Hidden, "has tar run a command")
	}
}
