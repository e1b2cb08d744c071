package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirections records a statement's redirections as a command of their own, and returns its standard input.
func (r *reader) redirections(statement *syntax.Stmt, st state, in input) input {
	for _, redirect := range statement.Redirs {
		r.embedded(redirect.Word, st)
		given := input{fed: true}
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			given.quoted, given.text = true, r.heredoc(redirect, st)
		case syntax.WordHdoc:
			word := r.value(redirect.Word, st, st.dirs[0])
			r.noteSecret(redirect, word)
			given.quoted, given.text = true, word.Text
		case syntax.RdrIn:
			given.file = r.fileName(r.value(redirect.Word, st, st.dirs[0]), st.dirs...)
		case syntax.RdrInOut, syntax.DplIn:
		default:
			given.fed = redirect.N != nil // as in 0>&3
		}
		if given.fed && (redirect.N == nil || strings.Trim(redirect.N.Value, "0") == "") {
			in = given
		}
		if given.quoted {
			continue
		}
		for _, dir := range st.dirs {
			r.redirection(redirect, st, dir)
		}
	}
	return in
}

// fileName returns the full name of a file on this machine, if it can be told.
func (r *reader) fileName(word Word, dirs ...string) string {
	if len(dirs) != 1 || !word.known() || r.away || strings.HasPrefix(word.Text, "-") {
		return ""
	}
	return r.place.Locate(dirs[0], word.Text).Real
}

func (r *reader) mayFail(redirect *syntax.Redirect) bool {
	return redirect.Word.Lit() != "/dev/null" && r.source(redirect) != "2>&1"
}

func (r *reader) redirection(redirect *syntax.Redirect, st state, dir string) {
	c := r.newCall(&Command{Span: r.spanOf(redirect), Via: r.via, Class: Structure, Venue: Either}, st.in(dir), input{})
	if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") {
		c.flag(Opaque, "assigns a variable by a redirection")
	}
	for _, target := range r.expand(redirect.Word, st, dir) {
		copies := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
		if copies && strings.Trim(target.Text, "0123456789-") == "" {
			continue
		}
		if redirect.Op == syntax.RdrIn || redirect.Op == syntax.DplIn {
			c.touch(Reads, target.withText(dashIsFile(target.Text)))
			continue
		}
		// The disk that the rest of the line is judged against would no longer be the one that it runs on.
		if name := filepath.Base(target.Text); strings.HasPrefix(name, "-") || strings.EqualFold(name, "HEAD") || strings.HasPrefix(target.Text, "!") {
			c.flag(Opaque, "writes a file named "+name+", which could pass for an option or part of a repository")
		}
		c.touch(Writes, target)
	}
	for i := range c.Effects {
		c.Effects[i].Redirect, c.Effects[i].Appends = true, redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
	}
	if len(c.Effects) > 0 {
		c.Wide = []string{wideText(r.source(redirect))}
		r.add(c.Command)
	}
}

func dashIsFile(name string) string {
	if name == "-" {
		return "./-"
	}
	return name
}

func (r *reader) heredoc(redirect *syntax.Redirect, st state) string {
	if redirect.Hdoc == nil {
		return ""
	}
	if quotedDelimiter(redirect) {
		return redirect.Hdoc.Lit()
	}
	r.embedded(redirect.Hdoc, st)
	var word Word
	var text strings.Builder
	unescape := strings.NewReplacer(`\$`, "$", "\\`", "`", `\\`, `\`, "\\\n", "")
	for _, part := range r.substitute(redirect.Hdoc.Parts, st, st.dirs[0], insideQuotes, &word) {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape.Replace(part.Value))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		}
	}
	r.noteSecret(redirect, word)
	return text.String()
}

func (r *reader) noteSecret(node syntax.Node, word Word) {
	if word.secret != "" {
		r.flag(r.spanOf(node), ReadsSecret, "reads the secret in $"+word.secret)
	}
}

// output says what is known of the text that a statement, just read into commands, sends down a pipe.
func (r *reader) output(statement *syntax.Stmt, commands []*Command) input {
	piped := input{fed: true}
	if _, simple := statement.Cmd.(*syntax.CallExpr); !simple || len(commands) == 0 {
		return piped
	}
	last := commands[len(commands)-1]
	if len(last.Words) == 0 {
		return piped
	}
	switch programName(last.Words[0]) {
	case "echo", "printf":
		words := slices.DeleteFunc(slices.Clone(last.Words[1:]), func(w Word) bool { return among(`-n -e %s %s\n`, w.Text) })
		piped.text = strings.ReplaceAll(joined(words), `\n`, "\n")
	case "cat":
		if len(statement.Redirs) > 0 && statement.Redirs[0].Hdoc != nil {
			piped.text = statement.Redirs[0].Hdoc.Lit()
		} else if len(last.Words) == 2 {
			piped.file = r.fileName(last.Words[1], last.Dir.Real)
		}
	}
	piped.listed = listsFiles(last)
	for _, effect := range last.Effects {
		if piped.listed && (effect.Kind == Looks || effect.Kind == Searches) {
			piped.roots = append(piped.roots, effect.Path)
		}
	}
	return piped
}
