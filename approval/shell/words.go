package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/secrets"
)

// Unknown stands in a word for text that is known only at run time. No real argument can hold it.
const Unknown = "\x00"

// Word is one argument as a program would receive it.
type Word struct {
	Text string

	source  string // as typed; empty for the further fields of one typed word
	narrow  string
	dynamic bool // came from a variable or a substitution
	braces  bool
	heredoc bool // is "$(cat <<'EOF' … EOF)"
	splits  bool // may become any number of arguments
	listed  bool // stands for the files that a search finds
	secret  string

	globbed    bool // a wildcard stood for it
	everything bool // that wildcard takes all that is in a folder
	implied    bool // the line means it without holding it
	pinned     bool // a version or a source was cut off it, as in "jest@29"
}

func (w Word) known() bool { return !strings.Contains(w.Text, Unknown) }

// maybeOption reports whether a word could turn out to be an option that cannot be seen.
func (w Word) maybeOption() bool {
	name, _, _ := strings.Cut(w.Text, "=")
	return w.splits || strings.HasPrefix(w.Text, Unknown) || strings.HasPrefix(name, "-") && strings.Contains(name, Unknown)
}

func (w Word) withText(text string) Word {
	w.Text = text
	return w
}

func (w Word) show() string { return strings.ReplaceAll(w.Text, Unknown, "…") }

// expand turns a typed word into arguments: quotes, braces, "~", known variables and globs.
func (r *reader) expand(word *syntax.Word, st state, dir string) []Word {
	model := Word{source: r.source(word), narrow: narrowWord(r.text, word), braces: hasBraces(word)}
	if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\*?[{~`) {
		return []Word{model.withText(text)}
	}
	model.heredoc, model.globbed = isHeredocText(word), strings.ContainsAny(model.narrow, "*?[")
	model.everything = model.globbed && strings.Trim(path.Base(model.narrow), "*.{},") == ""
	substituted := &syntax.Word{Parts: r.substitute(word.Parts, st, dir, outsideQuotes, &model)}
	texts, whole := r.fields(substituted, st, dir)
	r.noteSwept(substituted, texts, st, dir)
	var fields []Word
	for _, text := range texts {
		fields = append(fields, model.withText(text))
		model.source, model.narrow = "", ""
	}
	if !whole {
		model.splits = true
		fields = append(fields, model.withText(Unknown))
	}
	return fields
}

// value expands a word where the shell neither splits nor globs: an assignment's value or a here-string.
func (r *reader) value(word *syntax.Word, st state, dir string) Word {
	var result Word
	if word == nil {
		return result
	}
	quoted := &syntax.Word{Parts: r.substitute(word.Parts, st, dir, insideQuotes, &result)}
	fields, err := expand.Fields(&expand.Config{Env: environment(st, dir)}, quoted)
	if err != nil || len(fields) > 1 || hasBraces(word) {
		return result.withText(Unknown)
	}
	return result.withText(strings.Join(fields, ""))
}

// environment answers the expander's own look-ups: home folders for "~", and the folder that globs start in.
func environment(st state, dir string) expand.Environ {
	return expand.FuncEnviron(func(name string) string {
		home, known := st.vars["HOME"]
		switch {
		case name == "HOME" && known && home != "":
			return home
		case name == "PWD":
			return dir
		case strings.HasPrefix(name, "HOME"): // "~name", "~+" and "~-" too
			return Unknown
		}
		return ""
	})
}

const (
	insideQuotes  = true
	outsideQuotes = false
)

// substitute replaces each expansion by its value, or by unknown, and notes in word what it met.
func (r *reader) substitute(parts []syntax.WordPart, st state, dir string, quoted bool, word *Word) []syntax.WordPart {
	replaced := make([]syntax.WordPart, len(parts))
	for i, part := range parts {
		text := Unknown
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			replaced[i] = part
			continue
		case *syntax.DblQuoted:
			replaced[i] = &syntax.DblQuoted{Parts: r.substitute(part.Parts, st, dir, insideQuotes, word)}
			continue
		case *syntax.ParamExp:
			text = variable(part, st, dir, quoted, word)
		case *syntax.CmdSubst:
			if message, ok := catText(part); ok && quoted {
				text = message
			} else if output, ok := r.printed(part, st, dir); ok && (quoted || !strings.ContainsAny(output, " \t\n*?[")) {
				text = output
			}
			word.splits = word.splits || !quoted && text == Unknown
		case *syntax.ProcSubst:
			text = "/dev/fd/63"
		case *syntax.ArithmExp:
			text = "0" + Unknown
		}
		word.dynamic = true
		replaced[i] = &syntax.SglQuoted{Value: text}
	}
	return replaced
}

func variable(part *syntax.ParamExp, st state, dir string, quoted bool, word *Word) string {
	if part.Param == nil {
		return Unknown
	}
	name := part.Param.Value
	value, known := st.vars[name]
	if name == "PWD" && dir != "" && !known {
		value, known = dir, true
	}
	onlyTests := part.Exp != nil && (part.Exp.Op == syntax.AlternateUnset || part.Exp.Op == syntax.AlternateUnsetOrNull) // ${TOKEN:+set}
	if !known && secrets.Variable(name) && !part.Length && !onlyTests {
		word.secret = name
	}
	for node := range syntax.Preorder(part) { // as in ${x:-$TOKEN}
		if inner, ok := node.(*syntax.ParamExp); ok && inner != part && inner.Param != nil && secrets.Variable(inner.Param.Value) {
			word.secret = inner.Param.Value
		}
	}
	bare := !part.Excl && !part.Length && part.Index == nil && part.Slice == nil && part.Repl == nil && part.Exp == nil
	defaulted := part.Exp != nil && (part.Exp.Op == syntax.DefaultUnset || part.Exp.Op == syntax.DefaultUnsetOrNull)
	bare = bare || defaulted && known && value != "" && !part.Excl && part.Index == nil
	switch {
	case part.Length || bare && among("? $ # !", name):
		return "0" + Unknown
	// Unquoted, bash would split and glob such a value and zsh would not.
	case known && bare && (quoted || value != "" && !strings.ContainsAny(value, " \t\n*?[")):
		return value
	}
	word.splits = word.splits || !quoted || name == "@" || part.Index != nil || part.Excl
	return Unknown
}

func hasBraces(word *syntax.Word) bool {
	copied := &syntax.Word{Parts: slices.Clone(word.Parts)}
	return syntax.SplitBraces(copied) && slices.ContainsFunc(copied.Parts, func(part syntax.WordPart) bool {
		_, ok := part.(*syntax.BraceExp)
		return ok
	})
}

// plainWord reports whether a word is only text, quoted or not.
func plainWord(word *syntax.Word) bool {
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			return false
		}
	}
	return !hasBraces(word)
}

func texts(words []Word) []string {
	list := make([]string, len(words))
	for i, word := range words {
		list[i] = word.Text
	}
	return list
}

func joined(words []Word) string { return strings.Join(texts(words), " ") }

// among reports whether name is one of a list of names separated by white space.
func among(list, name string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}

// anyAmong reports whether one of the words is in such a list.
func anyAmong(list string, words []Word) bool {
	return slices.ContainsFunc(words, func(w Word) bool { return among(list, w.Text) })
}
