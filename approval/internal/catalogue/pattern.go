package catalogue

import (
	"slices"
	"strings"

	"bezel/approval/internal/wildcard"
)

// Pattern describes a subcommand, word by word. A word has alternatives separated by "|", in which "*" is any text.
// "**" is any number of operands and "$" their end. A word that starts with "-" is an option, which may stand anywhere,
// and "!" turns a word around.
type Pattern string

// Command is a program's arguments, sorted.
type Command struct {
	Operands []Operand
	Options  []Option
	Unsure   bool // a word known only at run time may be a further option
}

// Operand is a word that is not an option, nor known to be the value of one.
type Operand struct {
	Text     string
	At       int  // its place among the arguments
	Doubtful bool // it follows an option that the entry does not know, so it may be that option's value
	Unknown  bool // it is known only at run time
}

// Option is one option, with its value if it has one.
type Option struct {
	Name, Value string
	At          int
	Doubtful    bool // as for an operand
}

// certainty says how much doubt a match may rest on.
type certainty int

const (
	surely      certainty = iota // only the operands before the first doubtful one count
	possibly                     // any doubtful operand may be passed over
	conceivably                  // and what is known only at run time may be anything
)

// mostOperands bounds the search. No program has its subcommand further in.
const mostOperands = 64

// Find returns the place of the last argument that a pattern may match, or -1 if it matches with none.
func (p Pattern) Find(c Command) (last int, ok bool) {
	places, ok := p.match(c, possibly)
	return slices.Max(append(places, -1)), ok
}

// match returns the places of the arguments that the pattern names.
func (p Pattern) match(c Command, how certainty) (places []int, ok bool) {
	for _, word := range strings.Fields(string(p)) {
		choices, negated := strings.CutPrefix(word, "!")
		if !isOption(word) {
			continue
		}
		at := slices.IndexFunc(c.Options, func(o Option) bool { return o.among(choices) })
		switch {
		case negated && at >= 0:
			return nil, false
		case at >= 0:
			places = append(places, c.Options[at].At)
		case !negated && (how != conceivably || !c.Unsure):
			return nil, false
		}
	}
	operands := c.Operands[:min(len(c.Operands), mostOperands)]
	if how == surely {
		operands = certain(operands)
		if len(operands) < len(c.Operands) && slices.Contains(p.operandWords(), "$") {
			return nil, false
		}
	}
	named, ok := matchOperands(p.operandWords(), operands, how)
	return append(named, places...), ok
}

func isOption(word string) bool { return strings.HasPrefix(strings.TrimPrefix(word, "!"), "-") }

func (p Pattern) operandWords() []string {
	return slices.DeleteFunc(strings.Fields(string(p)), isOption)
}

// conditional reports whether the pattern rests on more than a subcommand's first few words.
func (p Pattern) conditional(words int) bool {
	return len(strings.Fields(string(p))) > words || slices.ContainsFunc(strings.Fields(string(p)), isOption)
}

func certain(operands []Operand) []Operand {
	if at := slices.IndexFunc(operands, func(o Operand) bool { return o.Doubtful }); at >= 0 {
		return operands[:at]
	}
	return operands
}

func matchOperands(words []string, operands []Operand, how certainty) (places []int, ok bool) {
	switch {
	case len(words) == 0:
		return nil, true
	case len(operands) == 0:
		return nil, !slices.ContainsFunc(words, func(word string) bool { return word != "$" && word != "**" })
	case words[0] == "**":
		if places, ok := matchOperands(words[1:], operands, how); ok {
			return places, true
		}
		return matchOperands(words, operands[1:], how)
	}
	first := operands[0]
	if words[0] != "$" && first.fits(words[0], how) {
		if places, ok := matchOperands(words[1:], operands[1:], how); ok {
			if words[0] != "*" {
				places = append(places, first.At)
			}
			return places, true
		}
	}
	if first.Doubtful {
		return matchOperands(words, operands[1:], how)
	}
	return nil, false
}

func (o Operand) fits(word string, how certainty) bool {
	if o.Unknown {
		return word == "*" || how == conceivably
	}
	choices, negated := strings.CutPrefix(word, "!")
	return anyOf(choices, strings.ToLower(o.Text)) != negated
}

// among matches "-f|--force" by name, and "--mode=a*" by name and value.
func (o Option) among(choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		name, value, valued := strings.Cut(choice, "=")
		if wildcard.Match(name, o.Name) && (!valued || wildcard.Match(strings.ToLower(value), strings.ToLower(o.Value))) {
			return true
		}
	}
	return false
}

func anyOf(choices, text string) bool {
	for choice := range strings.SplitSeq(strings.ToLower(choices), "|") {
		if wildcard.Match(choice, text) {
			return true
		}
	}
	return false
}
