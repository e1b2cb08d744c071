package catalogue

import (
	"slices"
	"strings"
)

// Effect is what a subcommand does.
type Effect string

// The effects.
const (
	Reads    Effect = "reads"
	Changes  Effect = "changes" // the project, or something that is easily put back
	Secret   Effect = "secret"  // prints one
	Remote   Effect = "remote"  // publishes, deploys or changes something on a service
	Destroys Effect = "destroys"
	Loses    Effect = "loses"    // work in the tree
	Controls Effect = "controls" // what an agent may do
	Machine  Effect = "machine"  // changes the machine itself, or what it runs later
)

// Subcommands sorts a program's subcommands by effect. Where several match, every harm counts.
type Subcommands struct {
	Reads, Changes, Secret, Remote, Destroys, Loses, Controls, Machine []Pattern

	Trial     []Pattern // what makes any of them a dry run
	Otherwise Effect    // of all the others; with none, they change the project
}

// Harm is a guarded effect, with the places of the arguments that name it. With none, the program itself does.
type Harm struct {
	Effect Effect
	Places []int
	Bare   bool // only the absence of a subcommand names it
}

// Finding is what an entry makes of a command.
type Finding struct {
	Harms   []Harm
	Reads   bool
	Listed  bool // the entry names the subcommand
	Unsure  bool // a subcommand or option that is known only at run time may be a guarded one
	MayHarm bool // so may any word that is known only at run time
	Stem    int  // how many arguments a rule for the like of it keeps; 0 where only the whole is safe
}

type harmful struct {
	effect   Effect
	patterns []Pattern
}

func (s Subcommands) harmful() []harmful {
	return []harmful{{Destroys, s.Destroys}, {Loses, s.Loses}, {Remote, s.Remote}, {Secret, s.Secret}, {Controls, s.Controls}, {Machine, s.Machine}}
}

func (s Subcommands) all() []Pattern {
	return slices.Concat(s.Reads, s.Changes, s.Secret, s.Remote, s.Destroys, s.Loses, s.Controls, s.Machine)
}

// Guarded reports whether every subcommand that is not listed is taken for harmful.
func (s Subcommands) Guarded() bool {
	return s.Otherwise != "" && s.Otherwise != Reads && s.Otherwise != Changes
}

// Any reports whether the entry says anything of subcommands.
func (s Subcommands) Any() bool { return s.Guarded() || len(s.all()) > 0 }

// Classify says what a command does.
func (s Subcommands) Classify(c Command) Finding {
	var f Finding
	for _, kind := range s.harmful() {
		f.weigh(kind, c)
	}
	reads, reading := firstMatch(s.Reads, c)
	changes, changing := firstMatch(s.Changes, c)
	f.Listed = len(f.Harms) > 0 || reading || changing
	if !f.Listed && s.Guarded() {
		harm := Harm{Effect: s.Otherwise}
		if len(s.all()) > 0 {
			harm.Places = s.naming(c)
			harm.Bare = len(harm.Places) == 0
		}
		f.Harms = append(f.Harms, harm)
	}
	switch {
	case s.asksForHelp(c):
		return Finding{Listed: f.Listed, Reads: s.Guarded() || len(f.Harms) > 0 && len(c.Options) == 1}
	case s.isTrial(c):
		return Finding{Listed: f.Listed, Harms: slices.DeleteFunc(f.Harms, func(h Harm) bool { return h.Effect != Secret })}
	case len(f.Harms) > 0 || f.Unsure:
		return f
	}
	f.Reads = !changing && (reading || s.Otherwise == Reads)
	f.Stem = s.stem(c, slices.Concat(reads, changes))
	if s.Guarded() && !s.harmlessByName(c, f.Stem) {
		f.Stem = 0
	}
	return f
}

// harmlessByName reports whether a command's first arguments are enough to make it harmless.
// Those of "aws s3 sync s3://a ." are not, and a rule for them would lift the guardrail from an upload.
func (s Subcommands) harmlessByName(c Command, stem int) bool {
	words := len(slices.DeleteFunc(c.leadingWords(), func(place int) bool { return place >= stem }))
	return slices.ContainsFunc(slices.Concat(s.Reads, s.Changes), func(p Pattern) bool {
		_, ok := p.match(c, surely)
		return ok && !p.conditional(words)
	})
}

// naming returns the places of the words that name a subcommand which the entry does not list.
// Where an unknown option stands between a group and its verb, any word after it may be that verb.
func (s Subcommands) naming(c Command) []int {
	places := c.leadingWords()
	if len(places) == 0 || !s.hasBelow(c.Operands[:len(places)]) {
		return places
	}
	for _, operand := range c.Operands[len(places):] {
		if IsWord(operand.Text) {
			places = append(places, operand.At)
		} else if !operand.Doubtful {
			break
		}
	}
	return places
}

func (f *Finding) weigh(kind harmful, c Command) {
	for _, pattern := range kind.patterns {
		if places, ok := pattern.match(c, possibly); ok {
			f.Harms = append(f.Harms, Harm{Effect: kind.effect, Places: places, Bare: len(places) == 0 && pattern != ""})
			return
		}
		if _, ok := pattern.match(c, conceivably); ok {
			// A verb that may stand anywhere would make every name that is known only at run time a doubt.
			f.MayHarm, f.Unsure = true, f.Unsure || !strings.Contains(string(pattern), "**")
		}
	}
}

func firstMatch(patterns []Pattern, c Command) (places []int, ok bool) {
	for _, pattern := range patterns {
		if places, ok := pattern.match(c, surely); ok {
			return places, true
		}
	}
	return nil, false
}

func (s Subcommands) asksForHelp(c Command) bool {
	if operands := certain(c.Operands); s.Guarded() && len(s.all()) > 0 && len(operands) > 0 && operands[0].Text == "help" {
		return true
	}
	if s.Otherwise == Machine && len(c.Operands) > 0 { // the system's own tools take it for one more operand
		return false
	}
	return slices.ContainsFunc(c.Options, func(o Option) bool {
		return (o.Name == "--help" || o.Name == "-help") && o.Value == "" && !o.Doubtful
	})
}

// isTrial reports whether the command is a dry run, with nothing that could take that back.
func (s Subcommands) isTrial(c Command) bool {
	places, ok := firstMatch(s.Trial, c)
	if !ok || c.Unsure {
		return false
	}
	for _, given := range c.Options {
		if !slices.Contains(places, given.At) {
			continue
		}
		undoes := func(o Option) bool {
			return o.Name == "--no-"+strings.TrimLeft(given.Name, "-") ||
				o.Name == given.Name && (o.Value != given.Value || anyOf("false|none|no|0|f", strings.ToLower(o.Value)))
		}
		if slices.ContainsFunc(c.Options, undoes) {
			return false
		}
	}
	return true
}

// stem counts the arguments up to the end of the subcommand, past any group that holds others.
func (s Subcommands) stem(c Command, named []int) int {
	places := c.leadingWords()
	for count, place := range places {
		if place >= slices.Max(append(named, -1)) && !s.hasBelow(c.Operands[:count+1]) {
			return place + 1
		}
	}
	if len(places) > 0 && slices.Contains(named, places[len(places)-1]) {
		return places[len(places)-1] + 1
	}
	return 0
}

// hasBelow reports whether the entry lists subcommands within the one that these operands name.
func (s Subcommands) hasBelow(operands []Operand) bool {
	return slices.ContainsFunc(s.all(), func(p Pattern) bool {
		words := slices.DeleteFunc(p.operandWords(), func(word string) bool { return word == "$" })
		if len(words) <= len(operands) || slices.Contains(words[:len(operands)+1], "**") {
			return false
		}
		_, ok := matchOperands(words[:len(operands)], operands, surely)
		return ok
	})
}

// leadingWords returns the places of the first operands, as far as they could be the names of subcommands.
func (c Command) leadingWords() (places []int) {
	for _, operand := range certain(c.Operands) {
		if !IsWord(operand.Text) {
			break
		}
		places = append(places, operand.At)
	}
	return places
}

// IsWord tells "test:unit" or "assembleDebug" from an option or a file's name.
func IsWord(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return text != "" && strings.Contains(letters, strings.ToLower(text[:1])) && strings.Trim(strings.ToLower(text), letters+"0123456789:_-") == ""
}
