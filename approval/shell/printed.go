package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/gitrepo"
)

// printed returns what a substitution would print, for the few everyday ones where the disk tells.
func (r *reader) printed(node *syntax.CmdSubst, st state, dir string) (string, bool) {
	if len(node.Stmts) != 1 || r.away {
		return "", false
	}
	statement := node.Stmts[0]
	call, simple := statement.Cmd.(*syntax.CallExpr)
	if !simple || len(call.Assigns) > 0 || slices.ContainsFunc(statement.Redirs, func(to *syntax.Redirect) bool { return r.source(to) != "2>/dev/null" }) {
		return "", false
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, r.value(word, st, dir).Text)
	}
	switch line := strings.Join(words, " "); {
	case words[0] == "mktemp":
		return temporaryName(words[1:], st.vars["TMPDIR"])
	case dir == "":
	case line == "pwd":
		return dir, true
	case line == "git rev-parse --show-toplevel":
		repo, found, lookalike := gitrepo.Find(r.place.Disk, r.place.LocateLiteral(dir, ".").Real)
		return repo.Tree, found && !lookalike && !r.ranGit("init clone worktree config")
	case slices.Contains([]string{"git branch --show-current", "git rev-parse --abbrev-ref HEAD", "git symbolic-ref --short HEAD"}, line):
		repo, found, _ := gitrepo.Find(r.place.Disk, r.place.LocateLiteral(dir, ".").Real)
		branch := repo.Branch(r.place.Disk)
		return branch, found && branch != "" && !r.ranGit("checkout switch -m -M --move rebase stash update-ref")
	}
	return "", false
}

// temporaryName stands for the name that mktemp makes up.
func temporaryName(words []string, temp string) (string, bool) {
	switch words = slices.DeleteFunc(words, func(word string) bool { return among("-d -q --directory", word) }); {
	case temp == "" || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, Unknown) }):
	case len(words) == 0:
		return temp + "/tmp.XXXXXXXXXX", true
	case len(words) == 2 && words[0] == "-t" && !strings.Contains(words[1], "/"):
		return temp + "/" + words[1] + ".XXXXXXXX", true
	case len(words) == 1 && strings.Contains(words[0], "XXX") && !strings.HasPrefix(words[0], "-"):
		return words[0], true
	}
	return "", false
}

// ranGit reports whether the line has run git with one of these words, so that the disk no longer tells.
func (r *reader) ranGit(words string) bool {
	r.spend(len(r.script.Commands) / 8)
	return slices.ContainsFunc(r.script.Commands, func(c *Command) bool {
		return c.Class != ReadOnly && c.Class != SafeGit && len(c.Words) > 1 && among("git gh", programName(c.Words[0])) && anyAmong(words, c.Words[1:min(6, len(c.Words))])
	})
}
