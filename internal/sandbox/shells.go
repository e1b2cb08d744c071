package sandbox

import (
	"errors"
	"path/filepath"
	"strings"

	"bezel/internal/textfile"
)

// The files by which the agent's shell and the command's hand over. The runner opens them to the command if they exist.
const (
	stateFile  = "state"
	folderFile = "folder"
)

// sourced runs in the agent's bash or zsh. It passes that shell's functions, aliases and options in, and the folder out.
const sourced = `if [ -n "${ZSH_VERSION-}" ]; then
	{ \builtin typeset -f; \builtin alias -L; \builtin print -rl -- "setopt "${^$(\builtin setopt)}; } >|{state} 3>|{folder} &&
		{runner} "${commands[zsh]:-$SHELL}" -f -c {inside}
else
	{ \builtin echo 'shopt -s extglob'; \builtin declare -f; \builtin alias -p; \builtin shopt -p; } >|{state} 3>|{folder} &&
		BASH_ENV= {runner} "${BASH:?Bezel can confine commands only under bash and zsh}" --noprofile --norc -c {inside}
fi || return
if IFS= \builtin read -r __bezel_folder 2>/dev/null <{folder}; then \builtin cd -- "$__bezel_folder" || \builtin true; fi
`

const inside = `. {state} >/dev/null 2>&1
eval {command} && { \builtin pwd -P 2>/dev/null >|{folder} || \builtin true; }`

func (t Ticket) script(job Job) string {
	files := []string{"{state}", quoted(t.file(stateFile)), "{folder}", quoted(t.file(folderFile))}
	text := strings.NewReplacer(append(files, "{command}", quoted(job.Command))...).Replace(inside)
	runner := quoted(append([]string{Runner(job.Scope.Bezel)}, t.args()...)...)
	return strings.NewReplacer(append(files, "{runner}", runner, "{inside}", quoted(text))...).Replace(sourced)
}

// quoted keeps every byte of its words, in bash and zsh alike.
func quoted(words ...string) string {
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// Wrap returns a program of the same name as a shell. With a ticket in its environment it runs that shell confined, and else as it is.
func Wrap(bezel, path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", errors.New("the shell must be named by its full path")
	}
	wrapper := filepath.Join(bezel, "bin/shells", filepath.Clean(path))
	text := strings.NewReplacer("{shell}", quoted(path), "{runner}", quoted(Runner(bezel), Flag, runnerRole), "{ticket}", TicketVariable).Replace(`#!/bin/sh
[ -n "${{ticket}-}" ] || exec {shell} "$@"
exec {runner} "${ticket}" {shell} "$@"
`)
	return wrapper, textfile.Write(wrapper, []byte(text), 0o700)
}
