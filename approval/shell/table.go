package shell

import (
	"strings"
	"sync"
)

// entry is what Bezel knows of a program. Option lists are separated by spaces; a row needs only the columns that apply.
type entry struct {
	readOnly bool // it only reads, unless given an option in acts or writes
	wrapper  bool // its operands are a command
	routine  bool // it acts, but a rule that names just the program is fair

	values   string // options whose value is only text
	attached string // short options whose optional value must be attached
	reads    string // options whose value is a file that it reads
	writes   string // options whose value is a file that it writes
	aims     string // options whose value is a pattern of files to read
	acts     string // options with which it changes or runs something

	leading  int    // operands that come before the paths, such as grep's pattern
	replaces string // options that stand in for those
	operands role
	inOrder  bool // the first operand ends the options

	then func(*call) // for what the columns cannot say
}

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

// programs is built on first use, since most runs of the hook never read a line.
var programs func() map[string]entry

func init() {
	programs = sync.OnceValue(func() map[string]entry {
		table := map[string]entry{}
		for _, rows := range []map[string]entry{readers(), changers(), builtins(), wrappers(), tools(), services(), networkers()} {
			for names, row := range rows {
				for name := range strings.FieldsSeq(names) {
					table[name] = row
				}
			}
		}
		return table
	})
}

func (e entry) apply(c *call) {
	g := grammar{values: e.values, files: e.reads + " " + e.writes + " " + e.aims, attached: e.attached, inOrder: e.inOrder}
	if !e.wrapper {
		e.read(c, g.parse(c.Words[1:]))
		return
	}
	c.eachReading(g, c.Words[1:], func(args arguments) { e.read(c, args) })
}

func (e entry) read(c *call, args arguments) {
	c.args = args
	c.touch(Reads, c.args.values(e.reads)...)
	c.touch(Writes, c.args.values(e.writes)...)
	c.aim(c.args.values(e.aims)...)
	if e.operands.paths {
		e.touchOperands(c)
	}
	harmful := strings.TrimSpace(e.acts + " " + e.writes)
	if e.readOnly && !c.args.mayHave(harmful) && (harmful == "" || !c.args.unsure) {
		c.Class = ReadOnly
	}
	// A rule for a program with harmful options would cover those too.
	if e.routine || c.Class == ReadOnly && e.acts == "" && e.then == nil {
		c.stem = 1
	}
	if e.then != nil {
		e.then(c)
	}
}

func (e entry) touchOperands(c *call) {
	leading := e.leading
	if c.args.has(e.replaces) {
		leading = 0
	}
	for _, word := range c.args.operands[:min(leading, len(c.args.operands))] {
		if word.splits {
			c.touch(e.operands.kind, word)
		}
	}
	files := c.args.operandsFrom(leading)
	if len(files) == 0 && e.operands.here && !c.in.fed {
		files = []Word{{Text: "."}}
	}
	c.touch(e.operands.kind, files...)
}
