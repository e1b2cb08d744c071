package shell

import (
	"path"
	"slices"
	"strings"
)

// broadNames are the programs that a machine runs many of, for many purposes.
const broadNames = `node nodejs bun deno npm npx pnpm yarn tsx python ruby perl php java go cargo dotnet beam.smp sh bash zsh fish tmux screen
	ssh sshd git docker dockerd containerd postgres mysql mysqld mongod redis redis-server nginx httpd electron chrome chromium firefox
	safari code cursor terminal iterm ghostty loginwindow windowserver launchd systemd init server dev test`

// broad reports whether a name, or a pattern for one, catches far more than one job.
func (c *call) broad(pattern string) bool {
	for choice := range strings.SplitSeq(strings.ToLower(pattern), "|") {
		name := strings.NewReplacer("[", "", "]", "", `\b`, "").Replace(choice)
		name = strings.TrimRight(path.Base(strings.Trim(name, `^$.*+?() \`)), "0123456789.")
		entries, _ := c.r.programs.Find(name)
		isAgent := len(entries) > 0 && entries[0].File == "agents.toml"
		if isAgent || among(broadNames, strings.TrimPrefix(name, "google ")) || strings.Trim(name, "/") == "" && !strings.ContainsAny(choice, "0123456789") {
			return true
		}
	}
	return false
}

// killByName reads pkill and killall.
func killByName(c *call) {
	c.MayHarm = c.args.unsure
	names := c.args.operands
	switch {
	case onlyProbes(c):
	case slices.ContainsFunc(names, func(w Word) bool { return strings.Contains(strings.ToLower(w.Text), "bezel") }):
		c.flag(Controls, "stops Bezel")
	case slices.ContainsFunc(names, func(w Word) bool { return strings.Trim(w.Text, Unknown) == "" }):
		c.flag(Opaque, "kills processes by a name that is known only at run time")
	case len(names) == 0 && !c.args.has("-P -F --parent --pidfile --help") || c.args.has("-v --inverse") || slices.ContainsFunc(names, func(w Word) bool { return c.broad(w.Text) }):
		c.harm(Destroys, "kills every process of a common name, whoever started it", append([]string{c.name}, texts(names)...)...)
	case len(names) > 0:
		c.stem = len(c.Words)
	}
}

// kill catches the targets that stand for every process, and ids that a search for a broad name has found.
func kill(c *call) {
	words := c.Words[1:]
	if len(words) > 1 && strings.HasPrefix(words[0].Text, "-") { // the signal
		words = words[1:]
	}
	searches := func(earlier *Command) bool {
		return len(earlier.Words) > 1 && among("pgrep pidof grep egrep rg", programName(earlier.Words[0])) &&
			slices.ContainsFunc(earlier.Words[1:], func(w Word) bool { return w.known() && !strings.HasPrefix(w.Text, "-") && c.broad(w.Text) })
	}
	c.MayHarm = c.args.unsure
	c.r.spend(len(c.r.script.Commands))
	switch {
	case onlyProbes(c):
	case anyAmong("-1 0 1", words):
		c.harm(Destroys, "kills every process that it can reach")
	case c.args.unsure && slices.ContainsFunc(c.r.script.Commands, searches):
		c.harm(Destroys, "kills every process of a common name, whoever started it")
	case !c.args.unsure:
		c.stem = 1
	}
}

// onlyProbes reports whether the one signal is 0, which asks if a process is there.
func onlyProbes(c *call) bool {
	return len(c.Words) > 1 && c.Words[1].Text == "-0" && c.args.only("-0 -f -x") && !c.args.unsure
}

// ps can show each process's environment: by "e" among its letters, or on macOS by -E.
func ps(c *call) {
	c.stem = 1
	letters := c.args.operand(0)
	if c.args.has("-E") || strings.Contains(letters, "e") && strings.Trim(letters, "acefhjlmnoruvwx") == "" {
		c.Class = Acting
		c.flag(ReadsSecret, "prints the environment, with any secrets in it")
	}
}
