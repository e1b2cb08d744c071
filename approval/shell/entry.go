package shell

import (
	"slices"
	"strings"

	"bezel/approval/internal/catalogue"
)

// role is what a program does to its operands.
type role struct {
	paths bool
	kind  EffectKind
	here  bool // with none, it does that to the working folder
}

var (
	looked   = role{paths: true, kind: Looks}
	read     = role{paths: true, kind: Reads}
	searched = role{paths: true, kind: Searches, here: true}
	written  = role{paths: true, kind: Writes}
	removed  = role{paths: true, kind: Removes}
)

func roleOf(operands catalogue.Role) role {
	return map[catalogue.Role]role{
		catalogue.Looked: looked, catalogue.Read: read, catalogue.Written: written, catalogue.Removed: removed,
		catalogue.Searched: {paths: true, kind: Searches}, catalogue.Trees: {paths: true, kind: RemovesTree},
	}[operands]
}

func grammarOf(e *catalogue.Entry) grammar {
	return grammar{
		values:   strings.Join([]string{e.Values, e.Hosts, e.Mounts, e.Commands, e.Queries, e.Folders, e.Guessed}, " "),
		files:    strings.Join([]string{e.Inputs, e.Keys, e.Outputs, e.Aims, e.QueryFiles}, " "),
		attached: e.Attached, flags: e.Flags, inOrder: e.InOrder, oneDash: e.OneDash,
	}
}

// applyAll reads the command by each entry for its program. It is harmless only as far as all of them agree.
func (c *call) applyAll(entries []*catalogue.Entry) {
	c.apply(entries[0])
	for _, e := range entries[1:] {
		class, stem := c.Class, c.stem
		c.apply(e)
		if c.Class != class && (e.Any() || e.Otherwise != catalogue.Reads) {
			class = Acting
		}
		if min(stem, c.stem) > 0 {
			stem = max(stem, c.stem)
		} else {
			stem = 0
		}
		c.Class, c.stem = class, stem
	}
}

func (c *call) apply(e *catalogue.Entry) {
	c.entry, c.Entry, c.project = e, e.String(), e.Project
	c.Class, c.stem = Acting, 0
	g := grammarOf(e)
	if wrapperCode(e.Code) != nil {
		c.eachReading(g, c.Words[1:], c.readArguments)
		return
	}
	args := g.parse(c.Words[1:])
	if len(c.Words) == 2 && among("--version --help", c.Words[1].Text) && !e.Project && e.Code == "" && (e.Operands != catalogue.Text || e.Any()) {
		c.args, c.Class, c.stem = args, ReadOnly, 2
		return
	}
	for _, run := range e.Runs {
		if last, ok := run.After.Find(args.subject()); ok && c.runs(run, last+1) {
			return
		}
	}
	c.readArguments(args)
}

// readArguments does all that an entry says, but for the commands that it runs.
func (c *call) readArguments(args arguments) {
	e := c.entry
	c.args = args
	c.readOptions()
	c.readOperands()
	reads := e.Otherwise == catalogue.Reads
	if e.Routine || reads && e.Acts == "" && e.Code == "" {
		c.stem = 1
	}
	if e.Any() || e.Tasks != "" || e.Shorthand != "" {
		reads = c.subcommand()
	}
	if e.Language != "" {
		reads = c.queries() && (reads || !e.Any())
	}
	harmful := strings.TrimSpace(e.Acts + " " + e.Outputs + " " + e.Commands)
	if reads && !c.args.mayHave(harmful) && (harmful == "" || !c.args.unsure) {
		c.Class = ReadOnly
	} else if e.Otherwise == catalogue.Reads && !e.Routine && !e.Any() {
		c.stem = 0 // a rule for the program would cover the harmful option too
	}
	c.respell(c.withoutAsides(c.Words)[1:])
	if code := codeFor(e.Code); code != nil {
		code(c)
	}
}

func (c *call) readOptions() {
	e := c.entry
	if folders := c.args.values(e.Folders); len(folders) > 0 {
		c.st = c.inFolder(folders)
		c.Dir = c.r.place.LocateLiteral(c.dir(), ".")
	}
	c.touch(Reads, c.args.values(e.Inputs+" "+e.QueryFiles)...)
	c.use(c.args.values(e.Keys)...)
	c.touch(Writes, c.args.values(e.Outputs)...)
	c.aim(c.args.values(e.Aims)...)
	c.guessLocal(c.args.values(e.Guessed)...)
	c.contactServers()
	for _, mount := range c.args.values(e.Mounts) {
		source, _, both := strings.Cut(mount.Text, ":")
		if both && strings.ContainsAny(source, "/.~"+Unknown) {
			c.touch(Names, mount.withText(strings.Replace(source, "~", c.r.place.Home, 1)))
		}
	}
	for _, line := range c.args.values(e.Commands) {
		c.runText(line, c.Command, c.st.forgetting())
	}
}

func (c *call) readOperands() {
	switch e := c.entry; {
	case roleOf(e.Operands).paths:
		leading := e.Leading
		if c.args.has(e.Replaces) {
			leading = 0
		}
		c.touchOperands(roleOf(e.Operands), leading)
	case e.Operands == catalogue.Names:
		c.guessLocal(c.args.unexplained()...)
	case e.Operands == catalogue.Queried:
		c.guess(c.args.operands[:min(e.Leading, len(c.args.operands))]...)
	case e.Operands == "" && e.Code == "":
		c.guess(c.args.unexplained()...)
	}
}

// touchOperands records an effect on the operands past some leading ones.
func (c *call) touchOperands(role role, leading int) {
	for _, word := range c.args.operands[:min(leading, len(c.args.operands))] {
		if word.splits {
			c.touch(role.kind, word)
		}
	}
	files := c.args.operandsFrom(leading)
	if len(files) == 0 && role.here && !c.in.fed {
		files = []Word{{Text: "."}}
	}
	c.touch(role.kind, files...)
}

// isAside reports whether an option adds no power to the program.
func (c *call) isAside(o option) bool {
	inTree := o.value != nil && o.value.known() && among(c.entry.Folders, o.name) && c.r.place.InTree(c.Dir) &&
		!strings.Contains(c.r.place.Show(c.Dir.Written), "node_modules")
	return inTree || among(c.entry.Aside, o.name) && (o.value == nil || !o.value.splits)
}

// withoutAsides leaves such options out of the command's first words.
func (c *call) withoutAsides(words []Word) []Word {
	if c.entry == nil || c.entry.Aside+c.entry.Folders == "" {
		return words
	}
	var dropped []int
	for _, o := range c.args.options {
		alone := c.Words[o.at+1].Text == o.name || strings.HasPrefix(c.Words[o.at+1].Text, o.name+"=")
		if alone && o.at < c.stem && c.isAside(o) {
			dropped = append(dropped, o.at+1, o.end+1)
		}
	}
	var kept []Word
	for at, word := range words {
		if !slices.Contains(dropped, at) {
			kept = append(kept, word)
		}
	}
	return kept
}
