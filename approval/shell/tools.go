package shell

import (
	"slices"
	"strings"

	"bezel/approval/disk"
)

// tools are interpreters, build tools and package managers. They run a project's own code, so none is read-only.
func tools() map[string]entry {
	return map[string]entry{
		"git":        {then: git},
		"gh":         {then: gh},
		"bezel":      {values: "--reason --shard", then: bezel},
		"bezel-hook": {then: func(c *call) { c.flag(Controls, "speaks to Bezel in an agent's name") }},

		"python pypy":            {inOrder: true, values: "-c -m -W -X", then: interpreter("-c")},
		"node tsx ts-node":       {inOrder: true, values: "-e -p -r --eval --print --require --import --loader", reads: "--env-file", then: interpreter("-e -p --eval --print")},
		"perl ruby":              {inOrder: true, values: "-e -E", attached: "-i -I -M -m -r -F", then: interpreter("-e -E")},
		"php lua rscript swift":  {inOrder: true, values: "-r -e", then: interpreter("-r -e")},
		"go":                     {values: "-run -bench -skip -tags", then: goTool},
		"npm pnpm yarn bun deno": {then: packageManager},
		"uv poetry pipenv pdm hatch pipx bundle mise conda micromamba direnv rustup": {then: packageManager},
		"cargo pip twine gem":     {then: packageManager},
		"docker podman":           {then: container},
		"make gmake just task":    {then: unknownProgram},
		"gofmt gofumpt goimports": {routine: true, then: formatter},
		"pytest jest vitest mocha tsc eslint prettier biome mypy pyright black isort flake8 pylint rustfmt shellcheck staticcheck": {
			routine: true, then: guessOperands},
		"apply_patch applypatch": {then: applyPatch},
		"ps pgrep lsof":          {routine: true},
	}
}

func unknownProgram(c *call) {
	c.guess(c.Words[1:]...)
	if len(c.Words) > 1 && c.isSubcommand(c.Words[1]) {
		c.stem = 2
	}
	// It may be a wrapper that has no row.
	for at := 2; at < len(c.Words); at++ {
		if among("-- -c --command", c.Words[at-1].Text) && among("git gh rm find sh bash zsh sudo", c.Words[at].Text) {
			c.wrap(c.Words[at:], c.st, nil)
			return
		}
	}
	if at := slices.IndexFunc(c.Words, func(w Word) bool { return among("-c --command", w.Text) }); c.name == "nix" && at > 0 {
		c.stem = 0
		c.wrap(c.Words[at+1:], c.st, nil)
	}
}

// guessOperands is for a checker, some of whose options pick tests by name.
func guessOperands(c *call) {
	var words []Word
	for at, word := range c.Words[1:] {
		if !among("-k -m -t -g", c.Words[at].Text) {
			words = append(words, word)
		}
	}
	c.guess(words...)
}

func formatter(c *call) {
	if !c.args.only("-l -d -s -e") || c.args.unsure {
		guessOperands(c)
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

// isSubcommand tells "test:unit" from an option or a file's name.
func (c *call) isSubcommand(word Word) bool {
	text := word.Text
	if text == "" || text[0] < 'a' || text[0] > 'z' || strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789:_-") != "" {
		return false
	}
	info, err := c.r.place.Disk.Stat(c.dir() + "/" + text)
	return disk.Missing(err) || err == nil && info.IsDir()
}

// interpreter reads a language's command line. Its code is not read: a rule may name a script or a module, never the bare program.
func interpreter(inline string) func(*call) {
	return func(c *call) {
		operands, modules := c.args.operands, slices.IndexFunc(c.Words, func(w Word) bool { return w.Text == "-m" })
		for _, o := range c.args.options {
			if o.value != nil && !among(inline, o.name) {
				c.guess(*o.value)
			}
		}
		switch {
		case strings.HasPrefix(c.name, "py") && modules > 0 && !slices.ContainsFunc(c.Words[1:modules], func(w Word) bool { return !among("-u -B -I -O", w.Text) }):
			c.wrap(c.Words[modules+1:], c.st, nil)
		case among("perl ruby", c.name) && c.args.has("-i"):
			c.touch(Writes, operands...)
		case c.args.has(inline):
			c.guess(operands...)
		case len(operands) == 0 || operands[0].Text == "-" || strings.HasPrefix(operands[0].Text, "/dev/"):
			if c.in.fed && !c.in.quoted && !c.args.has("-m") || strings.HasPrefix(c.args.operand(0), "/dev/") {
				c.flag(Hidden, "feeds "+c.name+" code that cannot be seen")
			}
			c.guess(c.args.operandsFrom(1)...)
		default:
			c.touch(Reads, operands[0])
			c.guess(operands[1:]...)
			c.stem = len(c.Words) - len(operands) + 1
			if len(operands) > 1 && c.isSubcommand(operands[1]) { // manage.py migrate
				c.stem++
			}
		}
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
	case verb == "version" && len(words) == 1:
		c.Class, c.stem = ReadOnly, 2
	case verb == "env" && c.args.has("-w -u"):
		c.flag(Controls, "changes Go's settings for every project")
	case among("run tool mod work", verb) && len(words) > 1 && !strings.HasPrefix(words[1].Text, "-"):
		c.stem = 3
	case verb != "run" && len(words) > 0 && c.isSubcommand(words[0]):
		c.stem = 2
	}
}

// packageManager reads tools that have subcommands, some of which run a script or any command.
func packageManager(c *call) {
	words := c.Words[1:]
	verb := slices.IndexFunc(words, func(w Word) bool {
		return among("run run-script task exec x dlx publish upload push unpublish yank token", w.Text)
	})
	runsScripts := among("npm pnpm yarn bun deno mise cargo", c.name)
	switch {
	case among("pnpm yarn bun", c.name) && len(words) > 0 && among("rimraf shx trash dotenv cross-env", words[0].Text):
		c.wrap(words, c.st, nil)
	case verb < 0 || verb > 4 || verb > 0 && c.isSubcommand(words[0]) && !among("tool workspace npm", words[0].Text):
		unknownProgram(c)
		if among("pip config tool", c.args.operand(0)) && len(words) > 1 {
			c.stem = 3
		}
		if c.args.operand(0) == "workspace" && len(words) > 2 && c.isSubcommand(words[2]) {
			c.stem = 4
		} else if among("eval workspace", c.args.operand(0)) {
			c.stem = 0
		}
	case words[verb].Text == "token":
		c.flag(ReadsSecret, "prints a stored secret")
	case among("publish upload push unpublish yank", words[verb].Text):
		c.guess(words...)
		if !c.args.has("--dry-run") {
			c.flag(Remote, "publishes or withdraws a package")
		}
	case runsScripts && !among("exec x dlx", words[verb].Text):
		c.guess(words...)
		if c.name == "cargo" {
			c.stem = verb + 2
		} else if verb+1 < len(words) && !strings.HasPrefix(words[verb+1].Text, "-") {
			c.stem = verb + 3
		}
	default:
		runner(c, words[:verb], words[verb+1:])
	}
}

// runner reads "uv run COMMAND", "mise exec -- COMMAND" and their like.
func runner(c *call, before, after []Word) {
	c.guess(before...)
	c.eachReading(grammar{inOrder: true, files: "--env-file", values: `-c -p -n -w -C --call --command --with --python --package --project --directory
		--extra --group --name --filter --workspace --prefix --from`}, after, func(args arguments) {
		command := args.operands
		if dashes := slices.IndexFunc(command, func(w Word) bool { return w.Text == "--" }); c.name == "mise" && args.dashes < 0 && dashes >= 0 {
			command = command[dashes+1:]
		} else if among("direnv rustup", c.name) && len(command) > 0 {
			command = command[1:]
		}
		c.guess(after[:len(after)-len(command)]...)
		st := c.inFolder(args.values("-C --directory"))
		for _, script := range args.values("-c --call --command") {
			c.runText(script, c.Command, st.forgetting())
		}
		c.wrap(command, st, nil)
	})
}

func container(c *call) {
	unknownProgram(c)
	has := func(list string) bool { return anyAmong(list, c.args.operands[:min(2, len(c.args.operands))]) }
	switch {
	case has("prune") || has("volume") && has("rm") || has("down") && c.args.has("-v --volumes"):
		c.flag(LosesWork, "deletes containers' data")
	case has("push"):
		c.flag(Remote, "publishes an image")
	case has("run exec"):
		c.stem = 0
	case c.stem > 0 && has("compose container image volume network"):
		c.stem = 0
		if len(c.Words) > 2 && c.isSubcommand(c.Words[2]) {
			c.stem = 3
		}
	}
}

// bezel tells the commands that only show or tighten from those that decide a request or loosen policy.
func bezel(c *call) {
	verb, object := c.args.operand(0), c.args.operand(1)
	shows := among("pending status shards log check doctor events wait pause help completion report", verb) || verb == "" ||
		verb == "mode" && object == "" || verb == "rules" && (object == "" || among("list suggest", object))
	if !shows || c.args.unsure {
		c.flag(Controls, "decides a request or changes Bezel's policy")
		if verb == "run" && c.args.dashes >= 0 {
			c.wrap(c.args.operands[c.args.dashes:], c.st, nil)
		}
		return
	}
	c.stem = min(len(c.Words), 2)
}
