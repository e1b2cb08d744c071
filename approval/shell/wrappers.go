package shell

import (
	"slices"
	"strings"
)

// wrappers are the programs that run the command in their operands.
func wrappers() map[string]entry {
	rows := map[string]entry{
		"arch":     {inOrder: true, then: arch},
		"dotenv":   {inOrder: true, values: "-c -v -p", reads: "-e -f --file", then: dotenv},
		"xvfb-run": {inOrder: true, values: "-n -s -w --server-args", then: wraps(0)},
		"nohup setsid noglob nocorrect unbuffer busybox chronic shx": {inOrder: true, then: wraps(0)},
		"builtin":          {inOrder: true, then: inThisShell},
		"command":          {inOrder: true, then: inThisShell},
		"exec":             {inOrder: true, values: "-a", then: wraps(0)},
		"nice ionice":      {inOrder: true, values: "-n -c --adjustment", then: wraps(0)},
		"stdbuf":           {inOrder: true, values: "-i -o -e", then: wraps(0)},
		"caffeinate":       {inOrder: true, values: "-t -w", then: wraps(0)},
		"xcrun":            {inOrder: true, values: "--sdk --toolchain", then: wraps(0)},
		"time gtime":       {inOrder: true, values: "-f --format", writes: "-o --output", then: wraps(0)},
		"strace ltrace":    {inOrder: true, values: "-e -s -p", writes: "-o", then: wraps(0)},
		"timeout gtimeout": {inOrder: true, values: "-s -k --signal --kill-after", then: wraps(1)},
		"taskset repeat":   {inOrder: true, then: wraps(1)},
		"flock":            {inOrder: true, values: "-w -E --timeout", then: flock},
		"env cross-env":    {inOrder: true, values: "-u -P -S -C --unset --chdir --split-string", then: env},
		"sudo doas pkexec": {inOrder: true, values: "-u -g -h -p -C -D -R -T -U --user --group --chdir", then: sudo},
		"su script chroot nsenter unshare parallel entr tmux screen expect": {then: runsUnseen},
		"watch":             {inOrder: true, values: "-n --interval", then: watch},
		"xargs":             {inOrder: true, values: "-I -J -n -L -P -s -d -E -R -S --max-args --max-procs --delimiter", attached: "-i -l -e", reads: "-a --arg-file", then: xargs},
		"rtk":               {inOrder: true, then: rtk},
		"npx bunx pnpx uvx": {inOrder: true, values: "-p -c --package --call --from --with --python", then: npx},
	}
	for names, row := range rows {
		row.wrapper = true
		rows[names] = row
	}
	return rows
}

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

// arch names the processor or, on macOS, runs a command on one.
func arch(c *call) {
	c.wrap(c.args.operands, c.st, nil)
	if len(c.Words) == 1 {
		c.Class = ReadOnly
	}
}

func dotenv(c *call) {
	words := c.args.operands
	if c.args.operand(0) == "run" {
		words = grammar{inOrder: true}.parse(words[1:]).operands
	}
	c.wrap(words, c.st, nil)
}

// wraps reads the operands, past some of the wrapper's own, as a command.
func wraps(own int) func(*call) {
	return func(c *call) { c.wrap(c.args.operandsFrom(own), c.st, nil) }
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

func flock(c *call) {
	if len(c.args.operands) > 2 && among("-c --command", c.args.operand(1)) {
		c.runText(c.args.operands[2], c.Command, c.st.forgetting())
		return
	}
	c.wrap(c.args.operandsFrom(1), c.st, nil)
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
}

// inFolder follows the options with which a program changes its own working folder.
func (c *call) inFolder(folders []Word) state {
	dir := c.dir()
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

func watch(c *call) { c.runText(Word{Text: joined(c.args.operands)}, c.Command, c.st.forgetting()) }

func xargs(c *call) {
	item := Word{Text: Unknown, splits: true}
	if c.in.listed && !c.args.has("-a --arg-file") {
		item = Word{Text: "./…", listed: true}
	}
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
}

func npx(c *call) {
	for _, script := range c.args.values("-c --call") {
		c.runText(script, c.Command, c.st.forgetting())
	}
	words := slices.Clone(c.args.operands)
	if len(words) > 0 && !c.contactURL(words[0]) && strings.LastIndex(words[0].Text, "@") > 0 {
		words[0].Text = words[0].Text[:strings.LastIndex(words[0].Text, "@")] // rimraf@5
	}
	c.guess(c.Words[1 : len(c.Words)-len(words)]...)
	c.wrap(words, c.st, nil)
}
