package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// interpreter reads a language's command line. A rule may name a script or a module, never the bare program.
func interpreter(c *call) {
	const inline = "-c -e -E -p --eval --print"
	operands, module := c.args.operands, slices.IndexFunc(c.Words, func(w Word) bool { return w.Text == "-m" })
	isInline := func(o option) bool {
		return o.value != nil && (among(inline, o.name) || c.name == "php" && o.name == "-r")
	}
	for _, o := range c.args.options {
		if isInline(o) {
			c.inlineCode(o.value.Text)
		} else if o.value != nil && o.name != "-m" {
			c.guess(*o.value)
		}
	}
	switch {
	case len(c.Words) == 2 && (among("--version -V", c.Words[1].Text) || c.Words[1].Text == "-v" && c.entry.Name != "python"):
		c.Class, c.stem = ReadOnly, 2
	case c.entry.Name == "python" && module > 0 && !slices.ContainsFunc(c.Words[1:module], func(w Word) bool { return !among("-u -B -I -O", w.Text) }):
		c.wrap(c.Words[module+1:], c.st, nil)
		c.seePast(arguments{}, "project")
	case among("perl ruby", c.name) && c.args.has("-i"):
		c.touch(Writes, operands...)
	case slices.ContainsFunc(c.args.options, isInline):
		c.guess(operands...)
	case len(operands) == 0 || operands[0].Text == "-" || strings.HasPrefix(operands[0].Text, "/dev/"):
		if c.in.fed && !c.in.quoted && !c.args.has("-m") || strings.HasPrefix(c.args.operand(0), "/dev/") {
			c.flag(Hidden, "feeds "+c.name+" code that cannot be seen")
		}
		c.inlineCode(c.in.text)
		c.guess(c.args.operandsFrom(1)...)
	default:
		c.touch(Reads, operands[0])
		c.runScript(operands)
	}
}

// runScript reads a script and its arguments, by the script's entry if it has one, as manage.py does.
func (c *call) runScript(words []Word) {
	name := programName(words[0])
	if entries, _ := c.r.programs.Find(name); len(entries) > 0 && (entries[0].Project || strings.Contains(words[0].Text, "bin/")) {
		c.wrap(words, c.st, nil)
		return
	}
	c.guess(words[1:]...)
	c.stem = len(c.Words) - len(words) + 1
	if len(words) > 1 && c.isSubcommand(words[1]) {
		c.stem++
	}
	c.unknownArguments(words)
}

var (
	removingCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:rmtree|remove_tree|rmSync|rmdirSync|rm_rf|rm_r)[ (]\s*["']([^"'\n]+)["']\s*[,)\n]`)
	})
	runningCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:system|popen|execSync|exec|shell_exec|subprocess\.\w+)[ (]\s*["']([^"'\n]+)["']`)
	})
)

// inlineCode does not read a language. It finds only the usual calls that remove a folder or run a line, given as plain text.
func (c *call) inlineCode(code string) {
	const most = 16
	run := func(line string) {
		c.suppose(func(trial *call) { trial.runText(Word{Text: line}, nil, c.st.forgetting()) })
	}
	for _, match := range removingCall().FindAllStringSubmatch(code, most) {
		run("rm -r -- " + Quote(match[1]))
	}
	for _, match := range runningCall().FindAllStringSubmatch(code, most) {
		run(match[1])
	}
}

func goTool(c *call) {
	words := c.Words[1:]
	for i := 0; i < len(words); i++ {
		name, _, attached := strings.Cut(strings.TrimPrefix(words[i].Text, "-"), "=")
		switch {
		case name == words[i].Text || !among("run bench skip list f ldflags exec toolexec vettool", strings.TrimPrefix(name, "-")):
			c.guess(words[i])
		case strings.Contains(name, "exec") || strings.Contains(name, "vettool"):
			c.flag(Hidden, "has go run another program")
		case !attached:
			i++
		}
	}
	switch verb := c.args.operand(0); {
	case verb == "version" && len(words) == 1, verb == "env" && len(words) > 1 && len(c.args.options) == 0 && !c.args.unsure:
		c.Class, c.stem = ReadOnly, 2
	case verb == "mod" && among("why graph", c.args.operand(1)) && len(c.args.options) == 0 && !c.args.unsure:
		c.Class, c.stem = ReadOnly, 3
	case among("doc list", verb) && !c.args.unsure && !slices.ContainsFunc(words, goOptionActs):
		c.Class, c.stem = ReadOnly, 2
	case verb == "env" && c.args.has("-w -u"):
		c.flag(Controls, "changes Go's settings for every project")
	case among("run tool mod work", verb) && len(words) > 1 && !strings.HasPrefix(words[1].Text, "-"):
		c.stem = 3
		if among("run tool", verb) {
			c.builtProgram(packageProgram(words[1]), words[2:])
		}
	case verb != "run" && len(words) > 0 && c.isSubcommand(words[0]):
		c.stem = 2
	}
	c.project = c.args.operand(0) == "test"
}

// cargo reads the arguments that "cargo run" passes on.
func cargo(c *call) {
	c.guess(c.args.unexplained()...)
	if among("run r", c.args.operand(0)) && c.args.dashes >= 0 {
		c.builtProgram(Word{Text: "main"}, c.args.operandsFrom(c.args.dashes))
	}
}

// builtProgram looks at the arguments of a program that a toolchain builds and runs. Its name is only a hint.
func (c *call) builtProgram(source Word, arguments []Word) {
	words := append(implied(programName(source)), arguments...)
	switch {
	case len(arguments) == 0 || len(words) == len(arguments):
	case c.isProgram(words[0]):
		c.suppose(func(trial *call) { trial.start(words, c.st, nil, nil) })
	default:
		c.destroyingVerb(words, destroyingVerbs)
	}
}

func goOptionActs(w Word) bool {
	return strings.HasPrefix(w.Text, "-") && !among("-all -short -src -u -c -m -f -e -json -deps -test -versions", w.Text)
}

func formatter(c *call) {
	if !c.args.only("-l -d -s -e") || c.args.unsure {
		c.guess(c.Words[1:]...)
		return
	}
	c.Class = ReadOnly
	c.touch(Reads, c.args.operands...)
}

// Rewrites reports whether the command looks like a formatter at work, which changes the files that it names.
func (c *Command) Rewrites() bool {
	return len(c.Words) > 0 && !anyAmong("--check --diff", c.Words) &&
		(among("black isort rustfmt", programName(c.Words[0])) || anyAmong("-w -i --write --fix --in-place --autocorrect format fmt fix", c.Words))
}
