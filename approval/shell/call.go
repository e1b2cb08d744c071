package shell

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/disk"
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

// run works out what the command does, by its row in the table of programs.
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
	if len(prefix) > 0 || !trustedProgram(c.Words[0]) {
		c.Class = Acting
	}
	if c.Class == Acting {
		c.r.acted = true
	}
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
	row, ok := programs()[c.name]
	if !ok {
		row, ok = programs()[strings.TrimRight(c.name, "0123456789.")] // python3.12
	}
	if plain := strings.TrimPrefix(c.name, "g"); !ok && among("rm cp mv ln find xargs env tar chmod install", plain) { // Homebrew's GNU tools
		c.name, row, ok = plain, programs()[plain], true
	}
	if !ok {
		row = entry{then: unknownProgram}
	}
	row.apply(c)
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
	}
	if c.r.sweepsTemp(kind, path) && !c.Has(LosesWork) {
		c.flag(LosesWork, "removes whatever a wildcard finds in a temp folder that other programs use too")
	}
	c.Effects = append(c.Effects, Effect{Kind: kind, Path: path})
}

// aim notes a search's file pattern that singles out credentials.
func (c *call) aim(patterns ...Word) {
	for _, pattern := range patterns {
		if !strings.HasPrefix(pattern.Text, "!") && paths.AimedAtCredential(pattern.Text) {
			c.flag(ReadsSecret, "searches credentials ("+pattern.show()+")")
		}
	}
}

// guess records an argument of a program that Bezel does not know, wherever it looks like a path or a URL.
func (c *call) guess(words ...Word) {
	const notPaths = "--exclude --exclude-dir --extend-exclude --ignore-pattern --ignore-glob --grep --testNamePattern"
	for i, word := range words {
		text := word.Text
		option, _, _ := strings.Cut(text, "=")
		if strings.Contains(text, "\n") || len(text) > 1024 || among(notPaths+" --ignore", option) || i > 0 && among(notPaths, words[i-1].Text) {
			continue
		}
		if _, address, ok := strings.Cut(text, " @ "); ok { // a Python requirement
			text = address
		}
		if name, value, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(name, "/ ") {
			text = value
		} else if len(text) > 2 && text[0] == '-' && strings.ContainsRune("/.~", rune(text[2])) {
			text = text[2:] // -I/usr/include
		}
		if c.contactURL(word.withText(text)) {
			continue
		}
		if strings.Contains(text, " ") {
			c.guessPath(word.withText(text))
			continue
		}
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ':' || r == ',' || r == '=' }) {
			c.guessPath(word.withText(strings.TrimPrefix(part, "@")))
		}
	}
}

func (c *call) guessPath(word Word) {
	text := word.Text
	if rest, ok := strings.CutPrefix(text, "~/"); ok { // many programs expand it themselves
		text = c.r.place.Home + "/" + rest
	}
	pathLike := strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") || strings.HasPrefix(text, ".") ||
		strings.Contains(text, "/") && (word.known() || !strings.Contains(text, " "))
	here := paths.Path{Written: c.dir() + "/" + text}
	if pathLike || word.known() && (paths.Credential(here) || disk.Exists(c.r.place.Disk, here.Written) || !strings.HasPrefix(text, "-") && c.r.place.Control(here)) {
		c.touch(Names, word.withText(text))
	}
}

// contactURL records the host of a word that is a URL, or git's "user@host:path".
func (c *call) contactURL(word Word) bool {
	scheme, rest, ok := strings.Cut(word.Text, "://")
	switch {
	case ok && strings.EqualFold(scheme, "file"):
		name, err := url.PathUnescape(strings.TrimPrefix(rest, "localhost"))
		if err != nil {
			name = Unknown
		}
		c.touch(Names, word.withText(name))
	case ok && !strings.ContainsAny(scheme, " /\"'("):
		c.contact(word.withText(rest))
	case strings.HasPrefix(word.Text, "git@") && strings.Contains(word.Text, ":"):
		c.contact(word)
	default:
		return false
	}
	return true
}

// contact records the host in "user@host:port/path".
func (c *call) contact(word Word) {
	authority := word.Text
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	if strings.ContainsAny(authority, Unknown+`\{`) || word.splits {
		c.flag(Opaque, "contacts a host that is known only at run time")
		return
	}
	host := authority[strings.LastIndex(authority, "@")+1:]
	if end := strings.LastIndex(host, ":"); end > strings.LastIndex(host, "]") {
		host = host[:end]
	}
	if host != "" {
		c.flag(Contacts, strings.ToLower(strings.TrimSuffix(host, ".")))
	}
}
