package shell

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
)

// gitEntry is what Bezel knows of one git subcommand. Its columns are those of entry.
type gitEntry struct {
	class                   Class
	values, attached, reads string
	runs                    string // options with which it runs another program
	loses, what             string // options with which it loses work, and how
	takes                   Takes
	operands                role
	then                    func(*call)
}

var gitCommands func() map[string]gitEntry

func init() {
	gitCommands = sync.OnceValue(func() map[string]gitEntry {
		table := map[string]gitEntry{}
		for names, row := range gitRows() {
			for name := range strings.FieldsSeq(names) {
				table[name] = row
			}
		}
		return table
	})
}

func gitRows() map[string]gitEntry {
	const messages = "-m --message --author --date --trailer"
	const abandons = "abandons a merge or a pick, with any conflicts that were resolved"
	return map[string]gitEntry{
		"status rev-parse": {class: SafeGit, operands: looked},
		"add":              {class: SafeGit, reads: "--pathspec-from-file", operands: read},
		"diff log show": {class: SafeGit, values: "-S -G -L -n --grep --author --since --until --after --before", reads: "-O",
			then: gitDiff},
		"commit": {class: SafeGit, values: messages + " -C -c", attached: "-S -u", reads: "-F -t --file --template --pathspec-from-file",
			operands: read, loses: "--amend", what: "rewrites the last commit", takes: Commits},
		"branch": {values: "--sort --format --points-at", loses: "-d -D -M -C -f --delete --force", what: "drops or overwrites a branch", takes: Commits, then: gitBranch},
		"stash":  {values: "-m --message", reads: "-O", then: gitStash},

		"merge-base rev-list describe name-rev show-ref for-each-ref count-objects cherry shortlog show-branch version check-ref-format": {class: ReadOnly},
		"ls-files ls-tree check-ignore check-attr": {class: ReadOnly, reads: "-X --exclude-from", operands: looked},
		"cat-file":     {class: ReadOnly, operands: read, then: gitCatFile},
		"symbolic-ref": {then: gitSymbolicRef},
		"diff-tree diff-index diff-files range-diff whatchanged": {class: ReadOnly, operands: read},
		"blame annotate": {class: ReadOnly, values: "-L", reads: "-S --contents --ignore-revs-file", operands: read},
		"grep":           {class: ReadOnly, values: "-e -A -B -C -m --max-depth --max-count", reads: "-f", runs: "-O", then: gitGrep},
		"fsck":           {class: ReadOnly, loses: "--lost-found", what: "writes into the repository"},
		"reflog":         {reads: "-O", then: gitReflog},
		"remote":         {then: gitRemote},
		"worktree":       {values: "-b -B", then: gitWorktree},
		"submodule":      {then: gitSubmodule},
		"config":         {values: "--type --default", then: gitConfig},
		"tag":            {values: messages + " --sort --format", reads: "-F --file", loses: "-d -f --delete --force", what: "drops or overwrites a tag", then: gitTag},

		"reset":    {operands: looked, loses: "--hard --merge", what: "discards uncommitted changes", takes: Unstaged | Staged},
		"clean":    {values: "-e --exclude", then: gitClean},
		"restore":  {values: "-s --source", then: gitRestore},
		"checkout": {values: "-b -B --orphan", loses: "-f -p -B --force --patch --ours --theirs --pathspec-from-file", what: "overwrites working files or a branch", takes: Unstaged | Staged, then: gitCheckout},
		"switch":   {values: "-c -C --create", loses: "-f -C --force --discard-changes --force-create", what: "overwrites working files or a branch", takes: Unstaged | Staged, then: gitNewBranch},
		"push":     {values: "-o --push-option", runs: "--exec", loses: "-f -d --force --force-with-lease --force-if-includes --delete --mirror --prune", what: "overwrites or deletes remote history", then: gitPush},
		"pull":     {attached: "-r", loses: "-f --force", what: "rewrites history", then: gitPull},
		"fetch":    {values: "--depth --filter", loses: "--force --update-head-ok", what: "overwrites a branch", then: gitFetch},
		"rm":       {operands: removed, loses: "-f --force", what: "removes files with uncommitted changes", then: gitRm},
		"mv":       {loses: "-f --force", what: "overwrites a file", then: transfer(Replaces)},
		"gc":       {loses: "--prune", what: "drops unreachable commits"},

		"read-tree checkout-index":      {loses: "-u -f --reset --force", what: "overwrites working files"},
		"rebase":                        {values: "-x --exec", runs: "-x --exec", then: func(c *call) { c.takes("rewrites history", Commits, nil) }},
		"filter-branch filter-repo":     {values: "-x --exec", runs: "-x --exec", then: loses("rewrites history")},
		"prune update-ref":              {then: loses("drops or overwrites history")},
		"notes":                         {values: messages, reads: "-F --file"},
		"merge revert cherry-pick":      {values: messages, reads: "-F --file", loses: "--abort --skip", what: abandons, takes: Unstaged | Staged},
		"archive bundle":                {then: gitArchive},
		"clone":                         {values: "-b -c -o -u --branch --depth --filter --config --origin", runs: "-c -u --config --template", then: gitRemotes},
		"ls-remote":                     {runs: "--exec", then: gitListRemote},
		"init":                          {values: "-b --initial-branch", runs: "--template", operands: written},
		"apply am":                      {values: "-p", operands: read, loses: "--abort --skip", what: abandons, takes: Unstaged | Staged, then: gitApply},
		"bisect":                        {then: gitBisect},
		"difftool mergetool send-email": {then: func(c *call) { c.flag(Hidden, "has git run another program") }},
		"credential credential-store credential-osxkeychain credential-cache": {then: func(c *call) { c.flag(ReadsSecret, "prints a stored secret") }},
	}
}

// gitDiff reads diff, log and show, which print all that has changed within a folder.
func gitDiff(c *call) {
	names := c.args.has("--stat --name-only --name-status --shortstat --numstat --quiet") || anyAmong("log", c.Words)
	if names && !c.args.has("-p -u --patch") {
		c.gitPaths(Reads, c.args.operands)
	} else {
		c.gitPaths(Searches, c.args.operands)
	}
	for _, word := range c.args.values("-L") { // 1,9:file
		c.touch(Reads, word.withText(word.Text[strings.LastIndex(word.Text, ":")+1:]))
	}
}

func gitCatFile(c *call) {
	if c.args.mayHave("--batch --batch-command") {
		c.flag(Opaque, "prints objects that are known only at run time")
	}
}

func gitSymbolicRef(c *call) {
	if len(c.args.operands) == 1 && c.args.only("-q --quiet --short") {
		c.Class = ReadOnly
	}
}

func gitReflog(c *call) {
	verbs("show list exists", "expire delete drop", "drops the record of earlier commits")(c)
	c.gitPaths(Reads, c.args.operands)
}

func gitBranch(c *call) {
	if c.args.only(`-a -r -v -l -i -q -t --all --remotes --verbose --list --show-current --contains --no-contains --merged --no-merged
		--points-at --sort --format --color --no-color --column --no-column --abbrev --no-abbrev --ignore-case --quiet --track --no-track`) {
		c.Class = SafeGit
	}
}

func gitTag(c *call) {
	if (len(c.args.operands) == 0 || c.args.has("-l --list --contains --points-at")) && c.args.only("-l -n --list --sort --format --contains --points-at --merged --no-merged") {
		c.Class = ReadOnly
	}
}

// verbs reads a subcommand whose first operand says whether it reads or loses work.
func verbs(reading, losing, what string) func(*call) {
	return func(c *call) {
		switch verb := c.args.operand(0); {
		case among(losing, verb) || strings.Contains(verb, Unknown):
			c.flag(LosesWork, what)
		case among(reading, verb) || among(reading, "show") && verb == "" || verb == "HEAD":
			c.Class = ReadOnly
		}
		if len(c.args.operands) > 0 && c.args.words[0].Text == c.args.operand(0) {
			c.stem = 3
		} else {
			c.stem = 0
		}
	}
}

func gitStash(c *call) {
	verbs("", "", "drops stashed work")(c)
	if among("drop clear", c.args.operand(0)) {
		c.takes("drops stashed work", Commits, nil)
	}
	c.gitPaths(Reads, c.args.operandsFrom(1))
	if len(c.args.words) > 0 && among("list show", c.args.words[0].Text) {
		c.Class = SafeGit
	}
}

func gitRemote(c *call) {
	verbs("get-url", "", "changes remotes in a way that is known only at run time")(c)
	if len(c.args.operands) == 0 {
		c.Class = ReadOnly
	}
	gitRemotes(c)
}

func gitWorktree(c *call) {
	verbs("list", "", "changes worktrees in a way that is known only at run time")(c)
	c.touch(Looks, c.args.operandsFrom(1)...)
	if c.args.operand(0) == "add" && len(c.args.operands) > 1 && !strings.HasSuffix(filepath.Dir(c.args.operand(1)), "/worktrees") {
		c.touch(Replaces, c.args.operands[1])
	}
	if c.args.operand(0) == "remove" && c.args.mayHave("-f --force") || c.args.has("-B") {
		c.flag(LosesWork, "drops a worktree's changes or a branch")
	}
}

func gitSubmodule(c *call) {
	verbs("status", "", "changes submodules in a way that is known only at run time")(c)
	if at := slices.IndexFunc(c.args.words, func(w Word) bool { return w.Text == "foreach" }); at >= 0 {
		c.runText(Word{Text: joined(grammar{inOrder: true}.parse(c.args.words[at+1:]).operands)}, c.Command, c.st.forgetting().in(""))
		c.stem = 0
		return
	}
	if c.args.mayHave("-f --force") {
		c.flag(LosesWork, "discards a submodule's changes")
	}
	gitRemotes(c)
}

func gitBisect(c *call) {
	if c.args.operand(0) == "run" {
		c.wrap(c.args.words[1:], c.st, nil)
		c.stem = 0
	}
}

func gitGrep(c *call) {
	if c.args.has("-e -f") {
		c.gitPaths(Searches, c.args.operands)
		return
	}
	c.gitPaths(Searches, c.args.operandsFrom(1))
}

func gitConfig(c *call) {
	c.stem = 0
	operands := c.args.operands
	verb := c.args.operand(0)
	if among("get list set unset edit rename-section remove-section", verb) {
		operands = operands[1:]
	}
	if c.args.has("-f --file --blob") {
		c.guess(c.args.words...)
	}
	if among("get list", verb) || c.args.only("--get --get-all --get-regexp -l --list --local --global --show-origin --show-scope --bool --type --default") &&
		(c.args.has("--get --get-all --get-regexp -l --list") || len(c.args.operands) == 1 && strings.Contains(verb, ".")) {
		if !c.args.has("-f --file --blob") {
			c.Class = ReadOnly
		}
		return
	}
	key, value := arguments{operands: operands}.operand(0), arguments{operands: operands}.operand(1)
	if !c.args.only("--local --add --unset --unset-all --bool --type --replace-all") || !strings.Contains(key, ".") || strings.HasSuffix(verb, "-section") ||
		gitrepo.NamesProgram(key, value) || changesMeaning(key) || strings.Contains(key, Unknown) || c.args.unsure {
		c.flag(Controls, "changes git settings that run programs or reach beyond this repository")
		return
	}
	if len(c.args.options) == 0 && key == verb {
		c.stem = 3
	}
	gitRemotes(c)
}

func gitClean(c *call) {
	if !c.args.has("-n --dry-run") || !c.args.only("-n -d -f -x -X -e -q --dry-run --force --exclude") || c.args.unsure {
		c.takes("deletes untracked files", cleaned(c.args), append(c.args.operands, Word{Text: "."})[:max(len(c.args.operands), 1)])
		return
	}
	c.Class = ReadOnly
	c.gitPaths(Looks, c.args.operands)
}

func gitRestore(c *call) {
	if c.args.has("-S --staged") && !c.args.mayHave("-W --worktree --no-staged") && !c.args.unsure {
		c.gitPaths(Looks, c.args.operands)
		return
	}
	takes := Unstaged
	if c.args.has("-s -S --source --staged") {
		takes |= Staged
	}
	c.takes("overwrites working files", takes, c.args.operands)
	c.gitPaths(Writes, c.args.operands)
}

func gitCheckout(c *call) {
	operands := c.args.operands
	isFile := func(w Word) bool {
		return strings.ContainsAny(w.Text, "*?[:") || disk.Exists(c.r.place.Disk, c.r.place.LocateLiteral(c.dir(), w.Text).Written)
	}
	branching := c.args.has("-b -B --orphan") && c.args.dashes < 0
	if c.args.dashes >= 0 && c.args.dashes < len(operands) || !branching && (len(operands) > 1 || slices.ContainsFunc(operands, isFile)) {
		takes := Unstaged
		if c.args.dashes > 0 || c.args.dashes < 0 && !isFile(operands[0]) { // from a commit
			takes |= Staged
		}
		c.takes("overwrites working files", takes, operands)
		c.gitPaths(Writes, operands)
	}
	gitNewBranch(c)
}

// gitNewBranch finds a branch harmless if it starts here or on the trunk. Any other start could bring in a stranger's hooks.
func gitNewBranch(c *call) {
	start := strings.TrimPrefix(strings.TrimPrefix(c.args.operand(0), "origin/"), "upstream/")
	known := len(c.args.operands) == 0 || len(c.args.operands) == 1 && among("HEAD main master", start)
	if known && c.args.has("-b -c --create") && c.args.only("-b -c -q --create --quiet --no-track") && c.args.dashes < 0 {
		c.Class = Harmless
	}
}

func gitPull(c *call) {
	gitRemotes(c)
	rebases := func(o option) bool {
		return (o.name == "-r" || named("--rebase", o.name)) && (o.value == nil || !among("false no off", o.value.Text))
	}
	if slices.ContainsFunc(c.args.options, rebases) {
		c.flag(LosesWork, "rewrites history")
	}
}

func gitArchive(c *call) {
	c.guess(c.args.words...)
	for _, word := range c.args.operands {
		if disk.IsDir(c.r.place.Disk, c.dir()+"/"+word.Text) {
			c.touch(Searches, word)
		}
	}
}

func gitRm(c *call) {
	if c.args.has("--cached") && !c.args.mayHave("--no-cached") {
		c.Effects = slices.DeleteFunc(c.Effects, func(e Effect) bool { return e.Kind == Removes })
	} else if c.args.has("-r") {
		c.gitPaths(Replaces, c.args.operands)
	}
}

func gitApply(c *call) {
	if !c.args.has("--check --stat --abort --continue --skip") || c.args.has("--apply") {
		c.applyDiffs(c.args.operands)
	}
}
