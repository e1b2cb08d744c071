package shell

import (
	"regexp"
	"slices"
	"strings"

	"bezel/approval/paths"
	"bezel/approval/secrets"
)

func base64(c *call) { c.touch(Reads, c.args.values("-i --input")...) }

func secondIsOutput(c *call) {
	c.touch(Reads, c.args.operands[:min(1, len(c.args.operands))]...)
	if len(c.args.operands) > 1 {
		c.Class = Acting
		c.touch(Writes, c.args.operands[1:]...)
	}
}

// xxd has options such as -ps, which getopt would take for two.
func xxd(c *call) {
	words := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(w Word) bool { return among("-p -ps -plain -a -b -e -i -u", w.Text) })
	c.args = grammar{values: "-l -s -c -g -o"}.parse(words)
	wordy := func(w Word) bool { return strings.Trim(w.Text, "0123456789abcdefABCDEFx+-") != "" }
	secondIsOutput(c)
	if !c.args.only("-l -s -c -g -o") || slices.ContainsFunc(c.args.values("-l -s -c -g -o"), wordy) || c.args.unsure {
		c.Class = Acting
		c.guess(words...)
	}
}

// onlyFormats catches "date 0101", which sets the clock.
func onlyFormats(c *call) {
	if slices.ContainsFunc(c.args.operands, func(w Word) bool { return !strings.HasPrefix(w.Text, "+") }) {
		c.Class = Acting
	}
}

func grep(c *call) {
	leading := 1
	for _, o := range c.args.options {
		switch {
		case among("-e -f --files --type-list", o.name) || named("--regexp --file", o.name):
			leading = 0
			if strings.HasPrefix(o.name, "--f") && o.value != nil {
				c.touch(Reads, *o.value)
			}
		case among("-C --context", o.name) && o.value == nil && strings.Trim(c.args.operand(0), "0123456789") == "" && len(c.args.operands) > 1:
			c.args.operands = c.args.operands[1:]
		}
	}
	if len(c.args.operands) > 0 && c.args.operands[0].maybeOption() && len(c.args.operands) == 1 {
		c.Class = Acting
	}
	for _, definition := range c.args.values("--type-add") {
		c.aim(definition.withText(definition.Text[strings.Index(definition.Text, ":")+1:]))
	}
	c.touchOperands(searched, leading)
	if c.Class == ReadOnly && c.name != "rg" {
		c.stem = 1
	}
}

func fd(c *call) {
	if c.args.mayHave("-x -X --exec --exec-batch") {
		c.flag(Hidden, "runs a command on files that are known only at run time")
	}
}

func jq(c *call) {
	var rest []Word
	for words := c.Words[1:]; len(words) > 0; words = words[1:] {
		switch name := words[0].Text; {
		case len(words) > 2 && among("--slurpfile --rawfile --argfile", name):
			c.touch(Reads, words[2])
			words = words[2:]
		case len(words) > 2 && among("--arg --argjson", name) && !words[1].splits && !words[2].splits:
			words = words[2:]
		default:
			rest = append(rest, words[0])
		}
	}
	c.args = grammar{values: "--indent", files: "-L"}.parse(rest)
	if c.args.has("-f --from-file") {
		c.touchOperands(read, 0)
	} else {
		c.touchOperands(read, 1)
	}
	c.stem = 1
	if filter := c.args.operand(0); strings.Contains(filter, "$ENV") || hasName(filter, "env") {
		c.flag(ReadsSecret, "prints the environment, with any secrets in it")
	} else if c.args.has("-f --from-file -L") || hasName(filter, "import|include") || strings.HasPrefix(filter, Unknown) {
		c.Class = Acting
	}
}

func yq(c *call) {
	if among("e eval ea eval-all", c.args.operand(0)) {
		c.args.operands = c.args.operands[1:]
	}
	filter := c.args.operand(0)
	if hasName(filter, `load\w*|\w*_load|env|strenv|envsubst|system|eval`) || strings.Contains(filter, Unknown) {
		c.Class = Acting
	}
	files := read
	if c.args.has("-i --inplace --in-place") {
		files = written
	}
	if len(c.args.operands) > 0 {
		c.touchOperands(files, min(1, len(c.args.operands)-1)) // a lone operand may be a file
	}
}

// hasName reports whether a filter uses a bare name, as opposed to a field, a key or a longer word.
func hasName(filter, names string) bool {
	return regexp.MustCompile(`(^|[^\w.$"])(` + names + `)([^\w:]|$)`).MatchString(filter)
}

func test(c *call) {
	words := c.Words[1:]
	for i, word := range words {
		switch {
		case among("-v -R", word.Text) || word.splits:
			c.Class = Acting // bash evaluates a subscript in the name
		case among("-e -f -d -r -w -x -s -L -h", word.Text) && i+1 < len(words):
			c.touch(Looks, words[i+1])
		}
	}
}

func printenv(c *call) {
	if len(c.args.operands) == 0 || slices.ContainsFunc(c.args.operands, func(w Word) bool { return !w.known() || secrets.Variable(w.Text) }) {
		c.flag(ReadsSecret, "prints the environment, with any secrets in it")
		return
	}
	c.Class = ReadOnly
}

// listsFiles reports whether a command prints only names of files that it found, none singled out as a credential.
func listsFiles(command *Command) bool {
	has := func(list string) bool { return anyAmong(list, command.Words) }
	if command.Class != ReadOnly || slices.ContainsFunc(command.Words[1:], func(w Word) bool { return paths.AimedAtCredential(w.Text) }) {
		return false
	}
	switch programName(command.Words[0]) {
	case "find":
		return !has("-printf -ls -exec -execdir -ok -okdir")
	case "git":
		return has("ls-files") && !has("--format")
	case "grep", "rg":
		return has("-l -rl -lr -rIl -ril -rli -Rl --files --files-with-matches")
	}
	return false
}
