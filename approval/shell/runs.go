package shell

import (
	"slices"
	"strings"

	"bezel/approval/internal/catalogue"
)

// runs reads a command whose arguments from some place on hold another, and reports whether they do.
func (c *call) runs(run catalogue.Run, from int) bool {
	starts := c.commandStarts(run, from)
	if len(starts) == 0 {
		return false
	}
	e, arguments := c.entry, c.Words[1:]
	g := runGrammar(e, run)
	g.inOrder = false
	own := g.parse(arguments[:starts[len(starts)-1]])
	c.args = own
	c.readOptions()
	if !run.Inside {
		c.readOperands()
	} else {
		c.guessLocal(own.unexplained()...)
	}
	if code := codeFor(e.Code); code != nil {
		code(c)
	}
	listed := e.Subcommands
	listed.Otherwise = "" // running the command is what it does
	c.record(listed.Classify(own.subject()), arguments)
	c.Class, c.stem = Acting, 0
	for _, start := range starts {
		if run.Inside {
			c.elsewhere(func() { c.runCommand(run, c.inImage(arguments, start)) })
		} else {
			c.runCommand(run, arguments[start:])
		}
	}
	if len(starts) > 1 {
		c.stem = 0
		return true
	}
	if run.From == "" || len(own.operands) <= 1 { // further operands name tools to fetch
		c.seePast(own, run.Adds)
	}
	return true
}

func runGrammar(e *catalogue.Entry, run catalogue.Run) grammar {
	g := grammarOf(e)
	g.values, g.flags, g.inOrder = g.values+" "+run.Values, g.flags+" "+run.Flags, true
	return g
}

// commandStarts returns each place among the arguments where the command may start, the likeliest last.
func (c *call) commandStarts(run catalogue.Run, from int) (starts []int) {
	arguments := c.Words[1:]
	switch marker := slices.IndexFunc(arguments[from:], func(w Word) bool { return among(run.From, w.Text) }); {
	case run.Program != "" && run.After == "":
		starts = []int{0}
	case marker >= 0:
		starts = []int{from + marker + 1}
	case run.From == "":
		starts = []int{from}
		for range run.Skip {
			starts = c.pastOptions(runGrammar(c.entry, run), starts)
			for i := range starts {
				starts[i]++
			}
		}
		if run.Program == "" || run.Flags != "" {
			starts = c.pastOptions(runGrammar(c.entry, run), starts)
		}
	}
	return slices.DeleteFunc(starts, func(start int) bool { return start >= len(arguments) })
}

func (c *call) pastOptions(g grammar, starts []int) (next []int) {
	arguments := c.Words[1:]
	for _, start := range starts {
		for _, reading := range g.readings(arguments[min(start, len(arguments)):]) {
			c.r.spend(1 + len(reading.options))
			if at := len(arguments) - len(reading.operands); !slices.Contains(next, at) {
				next = append(next, at)
			}
		}
	}
	return next
}

func (c *call) runCommand(run catalogue.Run, words []Word) {
	switch run.Text {
	case "joined":
		c.runText(Word{Text: joined(words)}, c.Command, c.st.forgetting())
		return
	case "each":
		for _, word := range words {
			if !strings.HasPrefix(word.Text, "-") {
				c.runText(word, c.Command, c.st.forgetting())
			}
		}
		return
	}
	if run.Program != "" && words[0].Text == "--" {
		words = words[1:]
	}
	assignments, words := leadingAssignments(slices.Concat(implied(run.Program), words))
	if len(words) > 0 && !c.contactURL(words[0]) {
		words[0] = packageProgram(words[0])
	}
	c.wrap(words, c.st, assignments)
	if run.Program != "" || len(assignments) > 0 {
		c.stem = 0
	}
}

// packageProgram returns the program that "rimraf@5" or "npm:prisma" stands for.
func packageProgram(word Word) Word {
	name := strings.TrimPrefix(word.Text, "npm:")
	if at := strings.LastIndex(name, "@"); at > 0 {
		name = name[:at]
	}
	word.pinned = word.pinned || name != word.Text
	word.Text = name
	return word
}

// seePast makes nothing of a runner that adds no power to its command, so that a rule for the command is enough.
func (c *call) seePast(own arguments, adds string) {
	inner := c.inner
	c.project = inner != nil && inner.project
	acts := slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Kind != Looks && e.Kind != Names })
	if inner == nil || acts || own.unsure || inner.Words[0].pinned {
		return
	}
	needed := func(o option) bool { return !c.isAside(o) }
	unknown := func(o option) bool { return !o.known || named(c.entry.Acts, o.name) }
	switch {
	case adds == "nothing" && !slices.ContainsFunc(own.options, unknown):
		c.Class = Structure
	case c.entry.Name == "npx" && inner.entry != nil && among("python.toml languages.toml", inner.entry.File):
		// It would fetch a stranger's package of that name.
	case adds == "project" && inner.project && inner.trusted && inner.Class != ReadOnly && !slices.ContainsFunc(own.options, needed):
		c.Class = Structure
	}
}
