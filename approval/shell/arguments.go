package shell

import (
	"slices"
	"strings"
)

// arguments are a command's words, sorted as getopt would sort them.
type arguments struct {
	words    []Word
	options  []option
	operands []Word
	dashes   int  // how many operands stand before "--"; -1 without one
	unsure   bool // a word known only at run time may be a further option
}

type option struct {
	name  string // "-n" or "--lines"
	value *Word
	whole bool // it is an option by that name, and so not the shortening of another
}

// grammar says which options take a value.
type grammar struct {
	values   string // matched exactly: a shortened name might be another option, and swallow a path
	files    string // matched when shortened too
	attached string // short options whose value is optional, and so must be attached
	inOrder  bool   // the first operand ends the options
}

func (g grammar) parse(words []Word) arguments {
	a := arguments{words: words, dashes: -1}
	for i := 0; i < len(words); i++ {
		word := words[i]
		a.unsure = a.unsure || word.maybeOption()
		if word.Text == "--" {
			a.dashes = len(a.operands)
			a.operands = append(a.operands, words[i+1:]...)
			break
		}
		if len(word.Text) < 2 || word.Text[0] != '-' {
			if g.inOrder {
				a.operands = words[i:]
				break
			}
			a.operands = append(a.operands, word)
			continue
		}
		if a.addOptions(g, word) && i+1 < len(words) {
			i++
			a.options[len(a.options)-1].value = &words[i]
			a.unsure = a.unsure || words[i].splits
		}
	}
	return a
}

// readings returns each way in which a wrapper may split its words, the likeliest last.
// An option that Bezel does not know may take a value, and then the command starts a word later.
func (g grammar) readings(words []Word) []arguments {
	a := g.parse(words)
	if len(a.options) == 0 || len(a.operands) < 2 || a.dashes >= 0 || !g.inOrder {
		return []arguments{a}
	}
	last := a.options[len(a.options)-1]
	if last.value != nil || among("-0 -q -r -y --yes --quiet --frozen --locked --no-sync", last.name) || among(g.attached, last.name) {
		return []arguments{a}
	}
	g.values += " " + last.name
	return append(g.readings(words), a)
}

// addOptions adds the options in one word, and reports whether the last of them takes the next word.
func (a *arguments) addOptions(g grammar, word Word) bool {
	takesValue := func(name string) bool { return among(g.values, name) || named(g.files, name) }
	attach := func(name, text string) {
		value := word.withText(text)
		a.options = append(a.options, option{name, &value, among(g.values, name)})
	}
	if strings.HasPrefix(word.Text, "--") {
		name, text, attached := strings.Cut(word.Text, "=")
		if attached {
			attach(name, text)
			return false
		}
		a.options = append(a.options, option{name: name, whole: among(g.values, name)})
		return takesValue(name)
	}
	for at := 1; at < len(word.Text); at++ {
		name, rest := "-"+word.Text[at:at+1], word.Text[at+1:]
		if rest != "" && (takesValue(name) || among(g.attached, name)) {
			attach(name, rest)
			return false
		}
		a.options = append(a.options, option{name: name})
		if takesValue(name) {
			return true
		}
	}
	return false
}

// named reports whether a typed option is one of a list, or a shortening of a long one.
func named(list, typed string) bool {
	for name := range strings.FieldsSeq(list) {
		if name == typed || len(typed) > 2 && strings.HasPrefix(typed, "--") && strings.HasPrefix(name, typed) {
			return true
		}
	}
	return false
}

// has reports whether one of the options is surely given.
func (a arguments) has(list string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return named(list, o.name) })
}

// mayHave is has for a harmful option: a long one counts wherever it stands, in case the grammar is wrong about a value.
func (a arguments) mayHave(list string) bool {
	return a.has(list) || slices.ContainsFunc(a.words, func(w Word) bool {
		name, _, _ := strings.Cut(w.Text, "=")
		return strings.HasPrefix(name, "--") && named(list, name)
	})
}

// only reports whether every option is one of the list, spelled in full.
func (a arguments) only(list string) bool {
	return !slices.ContainsFunc(a.options, func(o option) bool { return !among(list, o.name) })
}

func (a arguments) values(list string) []Word {
	var found []Word
	for _, o := range a.options {
		if o.value != nil && (among(list, o.name) || !o.whole && named(list, o.name)) {
			found = append(found, *o.value)
		}
	}
	return found
}

// operand returns the text of an operand, or "".
func (a arguments) operand(i int) string {
	if i < len(a.operands) {
		return a.operands[i].Text
	}
	return ""
}

func (a arguments) operandsFrom(i int) []Word { return a.operands[min(i, len(a.operands)):] }
