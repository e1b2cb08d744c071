package shell

import (
	"slices"
	"strings"
)

// eachReading reads a wrapper in every way that it may be meant. With several, no stem can be told.
func (c *call) eachReading(g grammar, words []Word, read func(arguments)) {
	readings := g.readings(words)
	for _, args := range readings {
		read(args)
	}
	if len(readings) > 1 {
		c.stem = 0
	}
}

// wrap reads the last words of the command as a command of their own.
func (c *call) wrap(words []Word, st state, assignments []assignment) outcome {
	before := c.Words[:max(len(c.Words)-len(words), 0)]
	if slices.ContainsFunc(before, func(w Word) bool { return w.splits }) {
		c.flag(Hidden, "runs a program that is known only at run time")
	}
	if len(words) == 0 {
		return st.regardless()
	}
	inner := c.start(words, st, c.Command, assignments)
	c.inner, c.MayHarm = inner, c.MayHarm || inner.MayHarm
	if inner.stem > 0 && len(inner.typed) == len(words) {
		c.stem = len(before) + inner.stem
	}
	return inner.result
}

func inThisShell(c *call) {
	if c.name == "command" && c.args.has("-v -V") {
		c.Class, c.stem = ReadOnly, 2
		return
	}
	// "command cd" is the builtin in bash, and a program in zsh.
	c.result = c.st.or(c.wrap(c.args.operands, c.st, nil).either()).regardless()
}

// leadingAssignments splits "A=1 B=2 program …".
func leadingAssignments(words []Word) (assignments []assignment, rest []Word) {
	for ; len(words) > 0; words = words[1:] {
		name, value, ok := strings.Cut(words[0].Text, "=")
		if !ok && name != "-" {
			break
		}
		assignments = append(assignments, assignment{name, words[0].withText(value)})
	}
	return assignments, words
}

func env(c *call) {
	assignments, words := leadingAssignments(c.args.operands)
	st := c.inFolder(c.args.values("-C --chdir"))
	for _, split := range c.args.values("-S --split-string") {
		c.runText(Word{Text: "env " + split.Text + " " + joined(words)}, c.Command, st.forgetting())
		return
	}
	if len(words) == 0 {
		c.flag(ReadsSecret, "prints the environment, with any secrets in it")
	}
	c.wrap(words, st, assignments)
	if len(c.args.options) == 0 && c.name == "env" {
		c.seePast(c.args, "nothing")
	}
}

// inFolder follows the options with which a program changes its own working folder.
func (c *call) inFolder(folders []Word) state {
	dir := c.dir()
	if c.r.away {
		return c.st
	}
	for _, folder := range folders {
		path := c.r.place.LocateLiteral(dir, folder.Text)
		c.touchPath(Looks, path)
		dir = path.Real
	}
	return c.st.in(dir)
}

func sudo(c *call) {
	c.flag(Opaque, "runs as another user")
	assignments, words := leadingAssignments(c.args.operands)
	c.wrap(words, c.st, assignments)
}

// runsUnseen is for programs whose way of taking a command Bezel does not follow. Each operand is still read, for deny rules.
func runsUnseen(c *call) {
	if c.name == "tmux" && c.args.operand(0) == "kill-server" {
		c.harm(Destroys, "ends every tmux session, whoever started it", "kill-server")
		return
	}
	if c.name == "tmux" && among("ls list-sessions list-windows list-panes has-session capture-pane kill-session", c.args.operand(0)) &&
		!slices.ContainsFunc(c.Words, func(w Word) bool { return strings.ContainsAny(w.Text, ";("+Unknown) }) {
		c.stem = 2
		return
	}
	c.flag(Hidden, "hands a command to "+c.name+", where it cannot be followed")
	for i, word := range c.args.operands {
		if strings.Contains(word.Text, " ") {
			c.runText(word, c.Command, c.st.forgetting())
		} else if i < 3 {
			c.start(c.args.operands[i:], c.st, c.Command, nil)
		}
	}
}

func xargs(c *call) {
	item := Word{Text: Unknown, splits: true}
	if c.in.listed && !c.args.has("-a --arg-file") {
		item = Word{Text: "./…", listed: true}
	}
	roots := c.in.roots
	words := slices.Clone(c.args.operands)
	if len(words) == 0 {
		words = []Word{{Text: "echo"}}
	}
	marks := texts(c.args.values("-I -J -i --replace"))
	if len(marks) == 0 && c.args.has("-i --replace") {
		marks = []string{"{}"}
	}
	for i, word := range words {
		if len(marks) > 0 && strings.Contains(word.Text, marks[0]) {
			words[i].Text, words[i].listed = strings.ReplaceAll(word.Text, marks[0], item.Text), item.listed
		}
	}
	piped := c.in.text
	c.in = input{}
	if len(marks) == 0 {
		words = append(words, item)
	}
	c.wrap(words, c.st, nil)
	c.stem = 0
	if c.inner.Class == ReadOnly {
		c.seePast(arguments{}, "nothing")
	}
	if item.listed && slices.ContainsFunc(c.inner.Effects, func(e Effect) bool { return e.Kind.OnPath() && e.Kind != Looks }) {
		for _, root := range roots {
			c.touchPath(Searches, root)
		}
	}
	if len(marks) == 0 && piped != "" { // so that a deny rule sees "echo push | xargs git"
		words = slices.Clone(words[:len(words)-1])
		for field := range strings.FieldsSeq(piped) {
			words = append(words, Word{Text: field})
		}
		c.start(words, c.st, c.Command, nil)
	}
}

func rtk(c *call) {
	words := c.args.operands
	switch c.args.operand(0) {
	case "proxy", "err", "test", "summary", "run":
		words = (grammar{inOrder: true}).parse(words[1:]).operands
		if len(words) == 1 {
			c.runText(words[0], c.Command, c.st.forgetting())
			return
		}
	case "read":
		c.touch(Reads, words[1:]...)
		return
	}
	c.wrap(words, c.st, nil)
	// Under some names, such as "test" and "env", it has commands of its own.
	if among("git gh ls grep rg cargo npm npx pnpm bun go pytest ruff tsc vitest docker kubectl curl wc", c.args.operand(0)) {
		c.seePast(c.args, "nothing")
	}
}
