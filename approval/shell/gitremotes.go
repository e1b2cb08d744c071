package shell

import (
	"cmp"
	"slices"
	"strings"

	"bezel/approval/disk"
)

func gitPush(c *call) {
	gitRemotes(c)
	if slices.ContainsFunc(c.args.operands, func(w Word) bool { return strings.HasPrefix(w.Text, "+") || strings.HasPrefix(w.Text, ":") }) {
		c.flag(LosesWork, "overwrites or deletes remote history")
	}
}

func gitFetch(c *call) {
	gitRemotes(c)
	if slices.ContainsFunc(c.args.operands, func(w Word) bool {
		return strings.Contains(w.Text, ":") && !strings.Contains(w.Text, ":refs/remotes/") && (strings.HasPrefix(w.Text, "+") || c.args.has("-f"))
	}) {
		c.flag(LosesWork, "overwrites a branch")
	}
	if c.namesOwnRemote() && c.args.only("-q -v -p -t --all --quiet --verbose --prune --tags --no-tags --depth --dry-run") {
		c.Class = Harmless
	}
}

func gitListRemote(c *call) {
	gitRemotes(c)
	if c.namesOwnRemote() && c.args.only("-q -t -h --quiet --tags --heads --branches --refs --exit-code") {
		c.Class = ReadOnly
	}
}

// namesOwnRemote reports whether the operands are a remote's name and branches, with no address and no refspec.
func (c *call) namesOwnRemote() bool {
	remote := cmp.Or(c.args.operand(0), "origin")
	return !c.Has(Contacts) && !c.Has(Names) && !strings.ContainsAny(joined(c.args.operands), ":+"+Unknown) &&
		!strings.Contains(remote, "/") && !disk.Exists(c.r.place.Disk, c.dir()+"/"+remote)
}

// gitRemotes records the operands that are repositories elsewhere, by URL or by path.
func gitRemotes(c *call) {
	for i, word := range append(c.args.values("--repo"), c.args.operands...) {
		host, _, scp := strings.Cut(word.Text, ":")
		switch {
		case strings.Contains(word.Text, "::"):
			c.flag(Hidden, "has git run another program")
		case c.contactURL(word):
		case scp && (i == 0 || strings.ContainsAny(host, ".@")) && !strings.Contains(host, "/") && strings.Trim(host, "v0123456789.") != "":
			c.contact(word.withText(host))
		case strings.HasPrefix(word.Text, "/") || strings.HasPrefix(word.Text, ".") || strings.Contains(word.Text, "/."):
			c.touch(Names, word)
		}
	}
}
