package shell

import (
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/internal/catalogue"
)

const (
	// Package managers use the milder verbs for what is easily put back.
	graveVerbs      = "delete destroy drop dropall purge wipe truncate flush flushall flushdb erase terminate nuke teardown"
	destroyingVerbs = graveVerbs + " del prune reset remove rm rmdir"
	testWords       = "test tests spec specs bench e2e"
	// After one of these, the next word is what it acts on.
	verbsWithObjects = "search find grep query explain help show list ls get describe add install create new generate g run say ask"
	textOptions      = `-k -t -m -g -n --name --grep --filter --message --title --body --description --comment --reason --prompt --text --label --tag
		--pattern --match --query --subject --note --testNamePattern`
)

func unknownProgram(c *call) {
	if !c.r.supposing {
		c.guess(c.Words[1:]...)
	}
	script := c.r.place.LocateLiteral(c.dir(), c.Words[0].Text)
	switch {
	case len(c.Words) > 1 && c.isSubcommand(c.Words[1]):
		c.stem = 2
	case strings.Contains(c.Words[0].Text, "/") && c.r.place.InTree(script):
		c.stem = 1
	}
	c.unknownArguments(c.Words)
	// It may be a wrapper that has no entry.
	for at := 2; at < len(c.Words); at++ {
		if among("-- -c --command", c.Words[at-1].Text) && among("git gh rm find sh bash zsh sudo", c.Words[at].Text) {
			c.wrap(c.Words[at:], c.st, nil)
			return
		}
	}
}

// unknownArguments looks among the words of a program or script that Bezel does not know, for a destroying verb and for commands.
func (c *call) unknownArguments(words []Word) {
	if c.r.supposing {
		return
	}
	c.destroyingVerb(words, destroyingVerbs)
	const mostSuspects, mostWords = 32, 24
	for at := 1; at < len(words) && len(c.Suspects) < mostSuspects; at++ {
		option, text, attached := strings.Cut(words[at].Text, "=")
		if !attached || !strings.HasPrefix(option, "-") {
			option, text = words[at-1].Text, words[at].Text
		}
		first, _, spaced := strings.Cut(text, " ")
		switch {
		case among(textOptions, option) || strings.HasPrefix(text, "-") || len(text) > 4096:
		case spaced && (c.isProgram(Word{Text: first}) || among("-c -x -e --exec --command --cmd --run", option)):
			c.suppose(func(trial *call) { trial.runText(Word{Text: text}, nil, c.st.forgetting()) })
		case catalogue.IsWord(text) || c.isProgram(words[at]):
			c.suppose(func(trial *call) { trial.start(words[at:min(at+mostWords, len(words))], c.st, nil, nil) })
		}
	}
}

// destroyingVerb looks for one of some verbs where subcommands stand, and for an option that says the same.
func (c *call) destroyingVerb(words []Word, verbs string) {
	const deepest = 4
	isTest := func(name string) bool {
		return slices.ContainsFunc(nameParts(name), func(part string) bool { return among(testWords, part) })
	}
	args := grammar{values: textOptions}.parse(words[1:])
	if isTest(programName(words[0])) || args.mayHave("--help --dry-run --dryrun") {
		if anyAmong(verbs, words) {
			c.stem = 0 // or the rule would name the verb
		}
		return
	}
	for _, o := range args.options {
		if among("--delete --destroy --purge --wipe --drop --force-reset --accept-data-loss", o.name) {
			c.harm(Destroys, "has an option that says it deletes something", o.name)
		}
	}
	for _, operand := range args.subject().Operands[:min(deepest, len(args.operands))] {
		parts := strings.FieldsFunc(strings.ToLower(operand.Text), func(r rune) bool { return r == ':' || r == '-' })
		isPath := disk.Exists(c.r.place.Disk, c.dir()+"/"+operand.Text)
		switch {
		case operand.Unknown:
			c.MayHarm = c.MayHarm || verbs == destroyingVerbs
		case !catalogue.IsWord(operand.Text) || isPath:
		case isTest(operand.Text) || among(verbsWithObjects, operand.Text) && !operand.Doubtful:
			return
		case among(verbs, parts[0]) || among(verbs, parts[len(parts)-1]) && !strings.HasSuffix(operand.Text, "-"+parts[len(parts)-1]):
			c.harm(Destroys, "has a subcommand that says it deletes or resets something", operand.Text)
			return
		}
	}
}

// suppose reads words that may or may not be run as a command. What would be guarded in them is guarded here.
func (c *call) suppose(read func(trial *call)) {
	if c.r.supposing {
		return
	}
	r := *c.r
	r.script, r.supposing = &Script{}, true
	read(r.newCall(&Command{Words: c.Words, Span: c.Span}, c.st, input{}))
	c.r.budget = r.budget
	for _, suspect := range r.script.Commands {
		c.Suspects = append(c.Suspects, suspect)
		for _, effect := range suspect.Effects {
			guarded := slices.Contains([]EffectKind{RemovesTree, LosesWork, Destroys, Remote, ReadsSecret, Controls}, effect.Kind)
			if guarded && len(suspect.Words) > 1 {
				effect.Grant, effect.Text = "", "may run "+programName(suspect.Words[0])+", which "+effect.Text
				c.Effects = append(c.Effects, effect)
			}
		}
	}
}

// isProgram reports whether a word is the name of a program that has an entry.
func (c *call) isProgram(word Word) bool {
	entries, _ := c.r.programs.Find(programName(word))
	return len(entries) > 0 && (!strings.Contains(word.Text, "/") || strings.Contains(word.Text, "bin/"))
}

// isSubcommand tells "test:unit" from an option or a file's name.
func (c *call) isSubcommand(word Word) bool {
	if !catalogue.IsWord(word.Text) || word.Text != strings.ToLower(word.Text) {
		return false
	}
	info, err := c.r.place.Disk.Stat(c.dir() + "/" + word.Text)
	return disk.Missing(err) || err == nil && info.IsDir()
}
