package shell

import (
	"slices"
	"strings"

	"bezel/approval/internal/catalogue"
)

// scriptNames are programs whose names, after "pnpm" and its like, far more often mean one of the project's scripts.
const scriptNames = `test watch script time type patch install link env set sort diff tree file stat eval read find kill open
	migrate task make format sleep wait exit clear version touch split`

// task reads a command that runs one of the project's scripts, as "pnpm run test" and "make lint" do.
func (c *call) task(subject catalogue.Command, found catalogue.Finding) {
	e := c.entry
	verb, explicit := e.Tasks.Find(subject)
	explicit = explicit && e.Tasks != ""
	names := slices.DeleteFunc(slices.Clone(subject.Operands), func(o catalogue.Operand) bool { return explicit && o.At <= verb })
	if len(names) == 0 || !explicit && (found.Listed || !c.hasShorthand(names[0].Text)) {
		return
	}
	name, rest := names[0], c.Words[names[0].At+1:]
	if e.Tasks != "" && e.Shorthand == "*" && c.runsProgram(names) {
		return
	}
	c.project, c.stem, c.MayHarm = true, 0, c.MayHarm || name.Unknown
	if !name.Doubtful && !name.Unknown && !strings.Contains(name.Text, "=") {
		c.stem = name.At + 2
		c.spellTask(rest)
	}
	if e.Tasks != "" {
		c.scriptArguments(rest)
	}
	for _, operand := range names {
		if destroysData(operand.Text) {
			c.harm(Destroys, "runs a script whose name says that it deletes or resets data", operand.Text)
		}
		if e.Tasks != "" && !operand.Doubtful { // make takes several; the others pass the rest on
			break
		}
	}
}

// scriptArguments looks at what is passed on to a script, which is often named after the program that it runs.
func (c *call) scriptArguments(words []Word) {
	words = slices.DeleteFunc(slices.Clone(words), func(w Word) bool { return w.Text == "--" })
	switch {
	case len(words) < 2:
	case c.isProgram(words[0]) && !among(scriptNames, words[0].Text):
		c.suppose(func(trial *call) { trial.start(words, c.st, nil, nil) })
	case destroysData(words[0].Text + ":" + words[1].Text):
		c.harm(Destroys, "runs a script whose arguments say that it deletes or resets data", words[0].Text, words[1].Text)
	default:
		c.destroyingVerb(words, "")
	}
}

func (c *call) hasShorthand(name string) bool {
	if !among(c.entry.Shorthand, "*") {
		return among(c.entry.Shorthand, name)
	}
	return !c.entry.Classify(catalogue.Command{Operands: []catalogue.Operand{{Text: name}}}).Listed
}

// runsProgram follows a package manager that falls back on a program of the script's name.
func (c *call) runsProgram(names []catalogue.Operand) bool {
	for _, name := range names {
		words := c.Words[name.At+1:]
		if c.isProgram(words[0]) && !among(scriptNames, name.Text) {
			c.stem = 0
			c.wrap(words, c.st, nil)
			c.seePast(c.args.before(name.At), "project")
			return true
		}
		c.suppose(func(trial *call) { trial.start(words, c.st, nil, nil) })
		if !name.Doubtful {
			break
		}
	}
	return false
}

// spellTask adds the spellings with and without "run", if no other option could make them differ.
func (c *call) spellTask(task []Word) {
	options := c.args.before(len(c.Words) - 1 - len(task)).options
	if c.entry.Tasks == "" || slices.ContainsFunc(options, func(o option) bool { return !c.isAside(o) }) {
		return
	}
	verb, _, _ := strings.Cut(string(c.entry.Tasks), "|")
	c.also = append(c.also, append(implied(verb), task...))
	if c.hasShorthand(task[0].Text) {
		c.also = append(c.also, task)
	}
}

// destroysData tells "db:reset" and "drop-database" from "clean", "reset-cache" and "test:db:reset".
func destroysData(script string) bool {
	parts := nameParts(script)
	has := func(list string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return among(list, part) })
	}
	data := has("db database data schema tables migrate migration migrations prisma supabase redis mongo postgres volumes infra stack cluster")
	rollsBack := has("migrate migration migrations") && has("down rollback revert undo") || has("db") && has("rollback")
	return catalogue.IsWord(script) && !has(testWords) && (has("destroy nuke dropdb resetdb") || rollsBack || data && has(destroyingVerbs+" fresh"))
}

func nameParts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(":-_.", r) })
}
