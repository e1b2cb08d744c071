package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/disk"
)

func popd(c *call) { c.result = c.st.in("").regardless() }

func jump(c *call) { c.r.jumps = append(c.r.jumps, c.st) }

func forgetVariables(c *call) {
	c.result = state{dirs: c.st.dirs, vars: map[string]string{}}.regardless()
}

func changesShell(c *call) { c.flag(Hidden, "changes how the shell reads later commands") }

func cd(c *call) {
	if c.r.away {
		return
	}
	target := Word{Text: Unknown}
	if home, known := c.st.vars["HOME"]; known && len(c.args.operands) == 0 && c.name == "cd" {
		target.Text = home
	} else if len(c.args.operands) == 1 && c.args.only("-L -P") &&
		!strings.HasPrefix(c.args.operand(0), "+") && c.args.operand(0) != "-" {
		target = c.args.operands[0]
	}
	c.touch(Looks, target)
	path := c.r.place.LocateLiteral(c.dir(), target.Text)
	if path.Err != nil {
		c.result = c.st.in("").regardless()
		return
	}
	// The shell applies ".." to the path as written, unless told otherwise, and falls back on the real one.
	moved := c.st.in(path.Written)
	if logical := disk.Real(c.r.place.Disk, path.Written); logical != path.Real {
		c.touch(Looks, target.withText(path.Written))
		moved = moved.or(c.st.in(path.Real))
	} else if c.args.has("-P") {
		moved = c.st.in(path.Real)
	}
	c.result = outcome{ok: moved, failed: c.st}
	if !c.r.acted && disk.IsDir(c.r.place.Disk, path.Real) && (!strings.Contains(target.Text, "..") || disk.IsDir(c.r.place.Disk, c.dir()+"/"+target.Text)) {
		c.result.failed = moved
	}
	switch {
	case c.Words[0].Text != c.name: // /usr/bin/cd moves only itself
		c.result = c.st.regardless()
	case c.r.place.InTree(path):
		c.Class = Cd
	default:
		c.Leaves = true
	}
}

func set(c *call) {
	harmless := func(w Word) bool { return among("pipefail errexit nounset xtrace +e +u +x", w.Text) }
	switch {
	case len(c.Words) == 1:
		c.flag(ReadsSecret, "prints the environment, with any secrets in it")
	case c.args.only("-e -u -x -o") && !slices.ContainsFunc(append(c.args.values("-o"), c.args.operands...), func(w Word) bool { return !harmless(w) }):
		c.Class = Structure
	}
}

func readVariables(c *call) {
	c.Class = ReadOnly
	st := c.st
	if !c.args.only("-r -s -d -n -N -p -t -u") { // as -a, whose value is a variable too
		c.Class, st = Acting, state{dirs: st.dirs, vars: map[string]string{}}
	}
	for _, name := range c.args.operands {
		if !syntax.ValidName(name.Text) {
			c.flag(Hidden, "assigns something that the shell may run")
		}
		if !privateVariable(name.Text) {
			c.Class = Acting
		}
		c.Effects = append(c.Effects, variableEffects(name.Text, Word{Text: Unknown})...)
		st = st.with(name.Text, Word{Text: Unknown})
	}
	c.result = st.with("REPLY", Word{Text: Unknown}).regardless()
}

// printf can assign a variable, through -v or a %n in its format.
func printf(c *call) {
	format := strings.Map(func(r rune) rune {
		if strings.ContainsRune("-+ #0123456789.*$lh", r) {
			return -1
		}
		return r
	}, c.args.operand(0))
	if c.Class != ReadOnly || strings.Contains(format, "%n") || strings.Contains(format, Unknown) {
		c.Class, c.result = Acting, state{dirs: c.st.dirs, vars: map[string]string{}}.regardless()
		return
	}
	c.stem = 1
}

func source(c *call) {
	if len(c.args.operands) == 0 {
		return
	}
	if joined(c.args.operands) == c.r.place.Home+"/.cargo/env" { // it only puts Rust's own programs on the PATH
		c.Class = Structure
		return
	}
	c.runFile(c.args.operands[0])
	c.guess(c.args.operands[1:]...)
	c.result = c.st.forgetting().regardless()
}

// runFile records a script that an interpreter is given by name.
func (c *call) runFile(script Word) {
	if !script.known() || script.Text == "-" || strings.HasPrefix(filepath.Clean(script.Text), "/dev/") {
		c.runInput()
	}
	c.touch(Reads, script)
}

// runInput records that a shell runs its standard input.
func (c *call) runInput() {
	if !c.in.quoted || strings.Contains(c.in.text, Unknown) {
		c.flag(Hidden, "feeds a shell commands that cannot be seen")
	}
	c.r.readNested(c.in.text, c.Command, c.Via, c.st.forgetting(), input{})
}

// runText reads a script given as a word, and reports whether all of it could be seen.
func (c *call) runText(script Word, via *Command, st state) (outcome, bool) {
	seen := script.known() && !script.listed
	if !seen {
		c.flag(Hidden, "runs a script that is known only at run time")
	}
	return c.r.readNested(script.Text, c.Command, via, st, c.in), seen
}

func eval(c *call) {
	c.result, _ = c.runText(Word{Text: joined(c.args.operands)}, c.Via, c.st)
}

func trap(c *call) {
	if len(c.args.operands) > 1 {
		c.runText(c.args.operands[0], c.Via, c.st.forgetting().or(c.st.in("")))
	}
}

func subshell(c *call) {
	words := slices.Clone(c.Words[1:])
	for i, word := range words {
		// A shell takes "+" for "-", and the value of -o from the next word even within a cluster.
		if sign := word.Text[:min(len(word.Text), 1)]; among("+ -", sign) && !strings.HasPrefix(word.Text, "--") && !strings.Contains(word.Text, " ") {
			letters := word.Text[1:]
			if at := strings.IndexAny(letters, "oO"); at >= 0 {
				letters = letters[:at] + letters[at+1:] + letters[at:at+1]
			}
			words[i].Text = "-" + letters
		}
	}
	c.args = grammar{values: "-o -O", files: "--rcfile --init-file", inOrder: true}.parse(words)
	c.touch(Reads, c.args.values("--rcfile --init-file")...)
	familiar := among("sh bash zsh dash", c.name) && c.args.only("-c -l -e -u -x -o --login --noprofile --norc") &&
		!slices.ContainsFunc(c.args.values("-o"), func(w Word) bool { return w.Text != "pipefail" })
	switch {
	case c.args.only("--version --help") && len(c.args.options) > 0:
	case c.args.has("-c --command") && len(c.args.operands) > 0:
		c.guess(c.args.operands[1:]...)
		if _, seen := c.runText(c.args.operands[0], c.Via, c.st.forgetting()); seen && familiar {
			c.Class = Structure
		} else if c.args.has("-O") {
			c.flag(Hidden, "changes how the shell reads later commands")
		}
	case len(c.args.operands) == 1 && among("sh bash dash", c.name) && len(c.Words) == 3 && c.Words[1].Text == "-n": // it only parses
		c.Class, c.stem = ReadOnly, 3
		c.touch(Reads, c.args.operands...)
	case len(c.args.operands) == 0 || c.args.has("-s"):
		c.runInput()
	default:
		c.runFile(c.args.operands[0])
		c.guess(c.args.operands[1:]...)
		c.stem = len(c.Words) - len(c.args.operands) + 1
		c.unknownArguments(c.args.operands)
	}
}
