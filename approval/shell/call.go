package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/disk"
	"bezel/approval/internal/catalogue"
	"bezel/approval/paths"
)

// call is a command while its effects are worked out.
type call struct {
	*Command
	r      *reader
	st     state // with one folder
	in     input
	result outcome
	name   string
	args   arguments
	stem   int // how many words a rule for the like of it keeps; 0 where only the whole is safe
	typed  []Word
	also   [][]Word // other arguments that mean the same

	entry     *catalogue.Entry
	gitGlobal arguments // git's options before its subcommand
	inner     *call     // the command that it last started
	project   bool      // it runs the project's code
	inContext bool      // an earlier command of the line makes it harmful, so no rule for it alone may settle it
	trusted   bool      // its first word means the program of that name
}

func (r *reader) newCall(command *Command, st state, in input) *call {
	command.Dir = r.place.LocateLiteral(st.dirs[0], ".")
	return &call{Command: command, r: r, st: st, in: in, result: st.regardless()}
}

func (c *call) dir() string { return c.st.dirs[0] }

// simple reads one invocation, once for each folder that it may run in.
func (r *reader) simple(statement *syntax.Stmt, node *syntax.CallExpr, st state, in input) outcome {
	if len(node.Args) == 0 {
		return r.assignments(node, "", node.Assigns, st).regardless()
	}
	st = r.embedded(node, st)
	var assignments []assignment
	for _, item := range node.Assigns {
		assignments = append(assignments, r.assignment(item, st))
	}
	var result outcome
	for i, dir := range st.dirs {
		var words []Word
		for _, word := range node.Args {
			words = append(words, r.expand(word, st, dir)...)
		}
		command := &Command{Words: words, Span: r.spanOf(node), Via: r.via, Wide: []string{wideText(r.source(statement))}}
		next := r.newCall(command, st.in(dir), in).run(assignments)
		if i == 0 {
			result = next
		}
		result = outcome{result.ok.or(next.ok), result.failed.or(next.failed)}
	}
	return result
}

// run works out what the command does, by its entry in the catalogue.
func (c *call) run(assignments []assignment) outcome {
	defer c.r.descend()()
	c.r.add(c.Command)
	if len(c.Words) == 0 {
		return c.result
	}
	var prefix []Word
	for _, a := range assignments {
		const exported = true
		c.assign(a, exported)
		if !among(inertVariables, a.name) && (a.name != "IFS" || c.Words[0].Text != "read") {
			prefix = append(prefix, a.value)
		}
	}
	c.typed = c.Words
	c.identify()
	c.trusted = trustedProgram(c.Words[0]) || c.project && c.Class != ReadOnly && c.amongTools()
	c.Trusted = c.trusted && len(prefix) == 0
	if !c.Trusted {
		c.Class, c.Fetches, c.Leaves = Acting, false, false
	}
	if c.Class == Acting || c.Class == Harmless {
		c.r.acted = true
	}
	c.Venue = c.venue()
	c.spellInvocation(assignments, prefix)
	return c.result
}

func (c *call) identify() {
	program := c.Words[0]
	c.name = programName(program)
	// zsh turns "=name" into that program's path.
	if !program.known() || program.dynamic && !strings.Contains(program.Text, "/") || program.listed || strings.HasPrefix(program.Text, "=") {
		c.flag(Hidden, "runs a program that is known only at run time")
	}
	for _, word := range c.Words {
		if word.secret != "" {
			c.flag(ReadsSecret, "reads the secret in $"+word.secret)
		}
	}
	entries, plain := c.r.programs.Find(c.name)
	verb, ofGit := strings.CutPrefix(c.name, "git-")
	_, isGitCommand := gitCommands()[verb]
	switch {
	case len(entries) > 0:
		c.name = plain
		if entries[0].IsAlias(plain) {
			c.name = entries[0].Name
		}
		c.applyAll(entries)
	case ofGit && isGitCommand:
		c.wrap(slices.Concat(implied("git "+verb), c.Words[1:]), c.st, nil)
		c.stem = 0
	default:
		unknownProgram(c)
	}
}

// amongTools reports whether the program stands where the tree keeps those that it has installed.
func (c *call) amongTools() bool {
	program := c.Words[0]
	folder := c.r.place.LocateLiteral(c.dir(), filepath.Dir(program.Text))
	return !program.dynamic && filepath.Base(program.Text) == programName(program) && c.r.place.InTree(folder) &&
		(filepath.Base(folder.Written) == "bin" || strings.HasSuffix(folder.Written, "/node_modules/.bin"))
}

// programName ignores the folder and, as a macOS volume does, the case.
func programName(word Word) string {
	return paths.Fold(filepath.Base(strings.TrimPrefix(word.Text, "=")))
}

func trustedProgram(word Word) bool {
	dir, name := filepath.Split(word.Text)
	return (dir == "" || dir == "/bin/" || dir == "/usr/bin/") && name == programName(word) && !word.dynamic
}

// start reads a command that this one runs. Under a wrapper, a rule for the wrapper covers it.
func (c *call) start(words []Word, st state, via *Command, assignments []assignment) *call {
	inner := c.r.newCall(&Command{Words: words, Span: c.Span, Via: via}, st, c.in)
	c.r.spend(len(words))
	inner.run(assignments)
	return inner
}

func (c *call) flag(kind EffectKind, text string) {
	c.Effects = append(c.Effects, Effect{Kind: kind, Text: text})
}

// touch records an effect on the paths that words name.
func (c *call) touch(kind EffectKind, words ...Word) {
	for _, word := range words {
		name := word.Text
		switch {
		case name == "" || name == "-" || among("/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/random /dev/urandom", name):
		case strings.HasPrefix(name, "/dev/fd/") && strings.Trim(name[len("/dev/fd/"):], "0123456789") == "":
		case strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/"):
			c.flag(Opaque, "opens a network connection through "+word.show())
		case c.r.away:
			c.touchElsewhere(kind, word)
		case word.listed && kind.Changes():
			c.flag(Opaque, "changes files that are known only at run time")
		case !word.known() && kind == RemovesTree:
			c.flag(LosesWork, "removes a folder that is known only at run time")
		case !word.known():
			c.flag(Opaque, "names a path that is known only at run time")
		default:
			c.touchPath(kind, c.r.place.LocateLiteral(c.dir(), name))
		}
	}
}

func (c *call) touchPath(kind EffectKind, path paths.Path) {
	c.r.spend(1)
	if slices.ContainsFunc(c.r.links, func(link string) bool { return disk.Within(link, path.Written) }) {
		c.flag(Opaque, "goes through a link that the same line makes")
		c.inContext = true
	}
	if c.r.sweepsTemp(kind, path) && !c.Has(LosesWork) {
		c.flag(LosesWork, "removes whatever a wildcard finds in a temp folder that other programs use too")
	}
	c.Effects = append(c.Effects, Effect{Kind: kind, Path: path})
}

// use records the reading of credentials that the command does not show.
func (c *call) use(words ...Word) {
	first := len(c.Effects)
	c.touch(Reads, words...)
	for i := first; i < len(c.Effects); i++ {
		c.Effects[i].Unshown = true
	}
}

// aim notes a search's file pattern that singles out credentials.
func (c *call) aim(patterns ...Word) {
	for _, pattern := range patterns {
		if !strings.HasPrefix(pattern.Text, "!") && paths.AimedAtCredential(pattern.Text) {
			c.flag(ReadsSecret, "searches credentials ("+pattern.show()+")")
		}
	}
}
