package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/paths"
)

// A narrow spelling drops quotes, but moves each character whose quoting matters into a private-use plane.
// So "npm" equals npm, '*' differs from *, and a wildcard can never end in the middle of an escape.
const (
	quotedPlane = 0xF0000
	emptyWord   = string(rune(quotedPlane))
)

func narrowQuoted(text string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune(" \t\n*?[]{}$`\"'\\;&|<>()~", c) {
			return quotedPlane + c
		}
		return c
	}, text)
}

func narrowWord(text string, word *syntax.Word) string {
	var spelling strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			escaped := false
			for _, c := range part.Value {
				switch {
				case !escaped && c == '\\':
					escaped = true
					continue
				case escaped || c == '~' && spelling.Len() > 0 && !strings.ContainsAny(part.Value, "={"):
					spelling.WriteString(narrowQuoted(string(c)))
				default:
					spelling.WriteRune(c)
				}
				escaped = false
			}
		case *syntax.SglQuoted, *syntax.DblQuoted:
			if single := (&syntax.Word{Parts: []syntax.WordPart{part}}); plainWord(single) {
				spelling.WriteString(narrowQuoted(unquoted(single)))
			} else {
				spelling.WriteString(narrowExpansion(text, part))
			}
		default:
			spelling.WriteString(narrowExpansion(text, part))
		}
	}
	if spelling.Len() == 0 {
		return emptyWord
	}
	return spelling.String()
}

func narrowExpansion(text string, node syntax.Node) string {
	start, end := offsets(text, node)
	return "$" + narrowQuoted(text[start:end])
}

func narrowAssign(text string, node *syntax.Assign) string {
	if node.Name == nil || node.Value == nil || node.Append || node.Index != nil {
		return narrowExpansion(text, node)
	}
	return node.Name.Value + "=" + narrowWord(text, node.Value)
}

// unquoted returns a plain word's text, leaving "~" and globs as they are.
func unquoted(word *syntax.Word) string {
	if !plainWord(word) {
		return word.Lit()
	}
	parts := append([]syntax.WordPart{&syntax.SglQuoted{}}, word.Parts...)
	fields, _ := expand.Fields(&expand.Config{}, &syntax.Word{Parts: parts})
	return strings.Join(fields, " ")
}

// wideText erases what a deny rule must see past in raw text: spacing, continuations and case.
// A one-letter option keeps its case, since "git branch -d" is not "git branch -D".
func wideText(text string) string {
	words := strings.Fields(strings.ReplaceAll(text, "\\\n", ""))
	for i, word := range words {
		if len(word) != len("-d") || word[0] != '-' {
			words[i] = paths.Fold(word)
		}
	}
	return strings.Join(words, " ")
}

func spellings(words []Word) (source, narrow string) {
	var sources, narrows []string
	for _, word := range words {
		if word.source != "" {
			sources, narrows = append(sources, word.source), append(narrows, word.narrow)
		}
	}
	return strings.Join(sources, " "), strings.Join(narrows, " ")
}

// spell adds one way in which an allow rule may name the command. The last one added is the one that "always" saves.
func (c *call) spell(words []Word) {
	source, narrow := spellings(words)
	c.Narrow = append(c.Narrow, narrow)
	open := slices.ContainsFunc(words, func(w Word) bool { return w.dynamic && !w.heredoc || w.listed || !w.known() && w.source == "" })
	unseen := c.inContext || c.Has(Hidden) || c.in.fed && (c.Has(Opaque) || c.Has(Destroys)) || c.in.quoted && c.Class == Acting
	if !open && !unseen {
		c.Exact, c.Source = append(c.Exact, narrow), source
	}
}

func (c *call) spellInvocation(assignments []assignment, prefix []Word) {
	var all []Word
	for _, a := range assignments {
		all = append(all, a.value)
	}
	c.spell(slices.Concat(all, c.Words))
	if name := programName(c.Words[0]); c.trusted && c.Words[0].Text != name {
		c.typed = append(implied(name), c.typed[1:]...)
	}
	c.spell(slices.Concat(prefix, c.typed))
	c.spellOthers(prefix)

	if kept := slices.Concat(prefix, c.withoutAsides(c.typed[:min(c.stem, len(c.typed))])); c.stem > 0 &&
		!slices.ContainsFunc(kept, func(w Word) bool { return w.dynamic || w.braces || w.source == "" }) {
		if whole, _ := spellings(slices.DeleteFunc(slices.Concat(prefix, c.typed), func(w Word) bool { return w.heredoc })); !strings.Contains(whole, "*") {
			c.Stem, _ = spellings(kept)
		}
	}
	rest := joined(c.Words[1:])
	c.Wide = append(c.Wide, wideText(c.name+" "+rest), wideText(c.Words[0].Text+" "+rest))
	if program := c.Words[0].Text; strings.Contains(program, "/") {
		c.Wide = append(c.Wide, wideText("./"+c.r.place.Show(c.r.place.LocateLiteral(c.dir(), program).Written)+" "+rest))
	}
	if _, narrow := spellings(c.Words[1:]); narrow != "" { // with globs and "~" as typed
		c.Wide = append(c.Wide, wideText(c.name+" "+widen(narrow)))
	}
}

// spellOthers adds the spellings that mean the same: the program's other names, and arguments without what adds no power.
func (c *call) spellOthers(prefix []Word) {
	if c.entry == nil {
		return
	}
	names := []string{programName(c.Words[0]), c.name}
	if c.name == c.entry.Name {
		names = append(names, strings.Fields(c.entry.Aliases)...)
	}
	for _, name := range slices.Compact(names) {
		for _, arguments := range append(c.also, c.withoutAsides(c.typed)[1:]) {
			words := append(implied(name), arguments...)
			c.Wide, c.Respelt = append(c.Wide, wideText(joined(words))), append(c.Respelt, texts(words))
			if _, narrow := spellings(slices.Concat(prefix, words)); c.trusted {
				c.Narrow = append(c.Narrow, narrow)
			}
		}
	}
}

func widen(narrow string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == quotedPlane:
			return -1
		case c > quotedPlane && c < quotedPlane+128:
			return c - quotedPlane
		}
		return c
	}, narrow)
}

// Pattern is a rule's text, or a whole line, spelled for comparison.
type Pattern struct {
	Narrow  string   // only an unquoted "*" is still one
	Wide    []string // any "*" is still one
	Command bool     // it is one command, not a line of several
}

// Spell respells a rule's text or a whole line.
func Spell(text string) (pattern Pattern) {
	pattern = Pattern{Narrow: narrowQuoted(strings.TrimSpace(text)), Wide: []string{wideText(text)}}
	defer func() { _ = recover() }() // past a limit, the text stands as it is
	if len(text) > MaxLine || strings.ContainsAny(text, "\r\x00") {
		return pattern
	}
	statements, err := parse(text)
	if err != nil || len(statements) == 0 {
		return pattern
	}
	first := statements[0]
	var words []string
	if len(statements) == 1 && len(first.Redirs) == 0 && !first.Negated && !first.Background {
		words = narrowWords(text, first.Cmd)
	}
	if words == nil {
		var printed strings.Builder
		if syntax.NewPrinter().Print(&printed, &syntax.File{Stmts: statements}) == nil {
			pattern.Narrow = narrowQuoted(printed.String())
		}
		return pattern
	}
	pattern.Narrow, pattern.Command = strings.Join(words, " "), true
	pattern.Wide = append(pattern.Wide, wideText(widen(pattern.Narrow)))
	if dir, name := filepath.Split(words[0]); dir == "/bin/" || dir == "/usr/bin/" {
		pattern.Wide = append(pattern.Wide, wideText(widen(name+" "+strings.Join(words[1:], " "))))
	}
	return pattern
}

func narrowWords(text string, command syntax.Command) (words []string) {
	switch node := command.(type) {
	case *syntax.CallExpr:
		for _, item := range node.Assigns {
			words = append(words, narrowAssign(text, item))
		}
		for _, word := range node.Args {
			words = append(words, narrowWord(text, word))
		}
	case *syntax.DeclClause:
		words = append(words, node.Variant.Value)
		for _, item := range node.Args {
			words = append(words, narrowAssign(text, item))
		}
	}
	return words
}

// Quote spells text as one word for any shell.
func Quote(text string) string {
	if quoted, err := syntax.Quote(text, syntax.LangPOSIX); err == nil {
		return quoted
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
