package shell

import (
	"slices"
	"strings"

	"bezel/approval/internal/catalogue"
)

// arguments are a command's words, sorted as getopt would sort them.
type arguments struct {
	words    []Word
	options  []option
	operands []Word
	dashes   int   // how many operands stand before "--"; -1 without one
	unsure   bool  // a word known only at run time may be a further option
	places   []int // of the operands, among the words
}

type option struct {
	name    string // "-n" or "--lines"
	value   *Word
	whole   bool // it is an option by that name, and so not the shortening of another
	known   bool // the grammar names it
	at, end int  // the places of its word and of its value
}

// grammar says which options take a value.
type grammar struct {
	values   string // matched exactly: a shortened name might be another option, and swallow a path
	files    string // matched when shortened too
	attached string // short options whose value is optional, and so must be attached
	flags    string // options that are known to take no value
	inOrder  bool   // the first operand ends the options
	oneDash  bool   // "-json" is one option, not four
}

func (g grammar) parse(words []Word) arguments {
	a := arguments{words: words, dashes: -1}
	addOperands := func(from, to int) {
		for at := from; at < to; at++ {
			a.operands, a.places = append(a.operands, words[at]), append(a.places, at)
		}
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		a.unsure = a.unsure || word.maybeOption()
		isOperand := len(word.Text) < 2 || word.Text[0] != '-'
		switch {
		case word.Text == "--":
			a.dashes = len(a.operands)
			addOperands(i+1, len(words))
			return a
		case isOperand && g.inOrder:
			addOperands(i, len(words))
			return a
		case isOperand:
			addOperands(i, i+1)
		case a.addOptions(g, word, i) && i+1 < len(words):
			i++
			last := &a.options[len(a.options)-1]
			last.value, last.end = &words[i], i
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
	if last.value != nil || last.known || among("-0 -q -r -y --yes --quiet", last.name) {
		return []arguments{a}
	}
	g.values += " " + last.name
	return append(g.readings(words), a)
}

// addOptions adds the options in one word, and reports whether the last of them takes the next word.
func (a *arguments) addOptions(g grammar, word Word, at int) bool {
	takesValue := func(name string) bool { return among(g.values, name) || named(g.files, name) }
	add := func(name string, value *Word) {
		known := takesValue(name) || among(g.flags, name) || among(g.attached, name)
		a.options = append(a.options, option{name: name, value: value, whole: among(g.values, name), known: known, at: at, end: at})
	}
	if strings.HasPrefix(word.Text, "--") || g.oneDash {
		name, text, attached := strings.Cut(word.Text, "=")
		if attached {
			add(name, new(word.withText(text)))
			return false
		}
		add(name, nil)
		return takesValue(name)
	}
	for i := 1; i < len(word.Text); i++ {
		name, rest := "-"+word.Text[i:i+1], word.Text[i+1:]
		if rest != "" && (takesValue(name) || among(g.attached, name)) {
			add(name, new(word.withText(rest)))
			return false
		}
		add(name, nil)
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

// before keeps the options that stand before a place.
func (a arguments) before(place int) arguments {
	a.options = slices.DeleteFunc(slices.Clone(a.options), func(o option) bool { return o.at >= place })
	return a
}

// unexplained returns the words other than the known options that have values.
func (a arguments) unexplained() (words []Word) {
	explained := map[int]bool{}
	for _, o := range a.options {
		if o.known && o.value != nil {
			explained[o.at], explained[o.end] = true, true
		}
	}
	for at, word := range a.words {
		if !explained[at] {
			words = append(words, word)
		}
	}
	return words
}

// subject returns the arguments as the catalogue's patterns see them.
func (a arguments) subject() (subject catalogue.Command) {
	mayTakeNext := map[int]bool{}
	for _, o := range a.options {
		given := catalogue.Option{Name: o.name, At: o.at, Doubtful: mayTakeNext[o.at-1]}
		if o.value != nil {
			given.Value = strings.TrimPrefix(o.value.Text, "=")
		}
		mayTakeNext[o.at] = !o.known && o.value == nil
		subject.Options = append(subject.Options, given)
		subject.Unsure = subject.Unsure || strings.Contains(o.name, Unknown)
	}
	for i, word := range a.operands {
		at := a.places[i]
		operand := catalogue.Operand{Text: word.Text, At: at, Doubtful: mayTakeNext[at-1], Unknown: strings.HasPrefix(word.Text, Unknown)}
		subject.Operands = append(subject.Operands, operand)
		pastDashes := a.dashes >= 0 && i >= a.dashes
		subject.Unsure = subject.Unsure || operand.Unknown && !operand.Doubtful && !pastDashes
	}
	return subject
}
