package shell

import (
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/approval/paths"
)

func git(c *call) {
	global := grammar{values: "-C -c --git-dir --work-tree --namespace --config-env --attr-source", inOrder: true}.parse(c.Words[1:])
	c.gitGlobal = global
	c.st = c.inFolder(global.values("-C"))
	c.Dir = c.r.place.LocateLiteral(c.dir(), ".")
	c.touch(Looks, global.values("--git-dir --work-tree")...)
	for _, setting := range global.values("-c") {
		key, value, _ := strings.Cut(setting.Text, "=")
		if gitrepo.NamesProgram(key, value) && !among("cat true /dev/null", value) || !setting.known() || changesMeaning(key) {
			c.flag(Hidden, "gives git a setting that changes what it runs")
		}
	}
	if global.unsure || global.has("--config-env") || len(global.values("--exec-path")) > 0 {
		c.flag(Hidden, "runs a git command that is known only at run time")
	}
	if len(global.operands) == 0 {
		if len(c.Words) == 2 && global.has("--version") {
			c.Class = ReadOnly
		}
		return
	}
	c.Wide = append(c.Wide, wideText("git "+joined(global.operands)))
	if len(global.options) > 0 {
		c.respell(global.operands)
	}
	gitSubcommand(c, global.operands)

	inTree := c.r.place.InTree(c.Dir)
	switch {
	case len(global.options) == 0:
	case inTree && global.only("-C --no-pager -P"):
		c.typed = slices.Concat(c.Words[:1], global.operands)
	case c.stem > 0 && global.only("-C --no-pager -P"):
		c.stem += len(c.Words) - 1 - len(global.operands)
	default:
		c.stem = 0
	}
	switch {
	case !c.r.place.OwnRepo(c.Dir) || !global.only("-C --no-pager -P --no-optional-locks"):
		c.Class = Acting
	case c.Class == SafeGit && len(global.options) > 0:
		c.Class = ReadOnly // which passes only with read-only shell, where -C counts as a cd
	}
}

// changesMeaning reports whether a setting can turn a harmless command into a harmful one.
func changesMeaning(key string) bool {
	key = strings.ToLower(key)
	return strings.HasPrefix(key, "alias.") || strings.HasPrefix(key, "url.") ||
		slices.ContainsFunc([]string{".push", ".mirror", ".requireforce", ".worktree", ".autocorrect"}, func(s string) bool { return strings.HasSuffix(key, s) })
}

func gitSubcommand(c *call, words []Word) {
	verb := words[0].Text
	c.GitVerb = verb
	row, ok := gitCommands()[verb]
	if !ok {
		gitAlias(c, words)
		return
	}
	c.args = grammar{values: row.values, files: row.reads, attached: row.attached}.parse(words[1:])
	c.Class, c.stem = row.class, 2
	c.touch(Reads, c.args.values(row.reads)...)
	if row.operands.paths {
		c.gitPaths(row.operands.kind, c.args.operands)
	}
	if row.then != nil {
		row.then(c)
	}
	if row.loses != "" && c.args.mayHave(row.loses) {
		c.takes(row.what, row.takes, nil)
	}
	if row.loses != "" && c.args.unsure {
		c.flag(Opaque, "gives git "+verb+" options that are known only at run time")
	}
	if c.args.mayHave("--upload-pack --receive-pack --open-files-in-pager --extcmd") || c.args.has(row.runs) {
		c.flag(Hidden, "has git run another program")
	}
	if c.args.mayHave("--output") {
		c.touch(Writes, grammar{files: "--output"}.parse(words[1:]).values("--output")...)
	}
	expanded := slices.ContainsFunc(words, func(w Word) bool { return w.dynamic || w.braces })
	message := verb == "commit" && len(words) == 3 && words[1].Text == "-m" && words[2].heredoc
	switch {
	case c.args.unsure || c.args.mayHave("--output --ext-diff --textconv --filters") || c.Has(LosesWork) || c.Has(Hidden):
		c.Class = Acting
	case expanded && !message && among("add commit branch checkout switch fetch", verb):
		c.Class = Acting
	}
}

// gitPaths records operands that are paths, revisions or REV:path.
func (c *call) gitPaths(kind EffectKind, operands []Word) {
	for i, word := range operands {
		text := word.Text
		if strings.HasPrefix(text, ":!") || strings.HasPrefix(text, ":^") || strings.HasPrefix(text, ":(exclude") {
			continue
		}
		if strings.HasPrefix(text, ":(") {
			_, text, _ = strings.Cut(text, ")")
		} else if at := strings.LastIndex(text, ":"); at >= 0 {
			c.touch(kind, word.withText(strings.ReplaceAll(text, Unknown, "…")))
			text = strings.TrimPrefix(text[at+1:], "/")
			if kind == Looks && !word.splits && at > 0 { // within a commit, and names alone
				continue
			}
			if !strings.HasPrefix(text, ".") || !strings.Contains(text, "./") {
				text = c.r.place.Tree + "/" + text
			}
		} else if !word.known() && !kind.Changes() && (c.args.dashes < 0 || i < c.args.dashes) && !c.args.has("--no-index") {
			continue // most likely a revision, as in $(git merge-base main HEAD)
		} else if c.args.dashes < 0 && !c.r.acted && !kind.Changes() && c.isSubcommand(word) && !disk.Exists(c.r.place.Disk, c.dir()+"/"+text) &&
			!paths.Credential(paths.Path{Written: text}) {
			continue // a branch's name
		}
		text = strings.ReplaceAll(text, `\`, "") // a pathspec's own escapes
		if kind != Looks && strings.ContainsAny(text, "*?[") {
			c.aim(word.withText(text))
		}
		c.touch(kind, word.withText(text))
	}
}

// gitAlias reads a subcommand that is not git's own by what the settings say that it stands for.
func gitAlias(c *call, words []Word) {
	c.guess(words[1:]...)
	c.stem = 2
	for _, setting := range slices.Backward(c.r.place.GitSettings()) {
		if setting.Key() == "alias."+strings.ToLower(words[0].Text) {
			script, isShell := strings.CutPrefix(setting.Value, "!")
			if !isShell {
				script = "git " + script
			}
			arguments, _ := spellings(words[1:])
			c.runText(Word{Text: script + " " + arguments}, c.Command, c.st.forgetting())
			return
		}
	}
}
