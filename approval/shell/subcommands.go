package shell

import (
	"slices"
	"strings"

	"bezel/approval/internal/catalogue"
)

// subcommand records what the entry says of the command's subcommand, and reports whether it only reads.
func (c *call) subcommand() (reads bool) {
	subject := c.args.subject()
	found := c.entry.Classify(subject)
	c.record(found, c.Words[1:])
	if found.Stem > 0 {
		c.stem = found.Stem + 1
	} else if len(found.Harms) > 0 || len(subject.Operands) > 0 && !c.entry.Routine {
		c.stem = 0
	}
	if len(found.Harms) == 0 {
		c.task(subject, found)
	}
	if !found.Listed && !c.project && c.inner == nil && c.entry.Otherwise == "" && c.entry.Language == "" && !c.r.supposing {
		c.destroyingVerb(c.Words, graveVerbs)
	}
	return found.Reads && !c.entry.Project
}

func (c *call) record(found catalogue.Finding, arguments []Word) {
	c.MayHarm = c.MayHarm || found.MayHarm
	if found.Unsure && len(found.Harms) == 0 {
		c.flag(Opaque, "has a subcommand or an option that is known only at run time")
	}
	for _, harm := range found.Harms {
		effect := harmEffects[harm.Effect]
		naming := []Word{c.Words[0]}
		if len(harm.Places) > 0 || harm.Bare {
			naming = nil
		}
		for _, place := range harm.Places {
			naming = append(naming, arguments[place])
		}
		effect.Subcommand = joined(slices.DeleteFunc(naming, func(w Word) bool { return w.implied }))
		c.Effects = append(c.Effects, effect)
	}
}

var harmEffects = map[catalogue.Effect]Effect{
	catalogue.Secret:   {Kind: ReadsSecret, Text: "prints a stored secret"},
	catalogue.Remote:   {Kind: Remote, Text: "publishes, deploys or changes something on a service"},
	catalogue.Destroys: {Kind: Destroys, Text: "deletes or resets data or resources"},
	catalogue.Loses:    {Kind: LosesWork, Text: "discards files or history"},
	catalogue.Controls: {Kind: Controls, Text: "changes what runs or is permitted without asking"},
	catalogue.Machine:  {Kind: Opaque, Text: "changes the machine itself, or what it runs later"},
}

// harm records a guarded effect that a rule lifts by naming these words.
func (c *call) harm(kind EffectKind, text string, subcommand ...string) {
	c.Effects = append(c.Effects, Effect{Kind: kind, Text: text, Subcommand: strings.Join(subcommand, " ")})
	c.stem = 0
}

// respell adds the spellings that the entry gives for a subcommand and for options.
func (c *call) respell(arguments []Word) {
	verbs, groups := [][]Word{arguments}, [][]string{}
	for _, synonyms := range c.entry.Synonyms {
		within, spellings := synonyms.Split()
		switch {
		case !startsWith(arguments, within):
		case strings.HasPrefix(spellings[0], "-"):
			groups = append(groups, spellings)
		default:
			verbs = append(verbs, otherVerbs(arguments, spellings)...)
		}
	}
	c.also = append(c.also, verbs[1:]...)
	for _, words := range verbs {
		for choice := range mostSpellings(groups) {
			exact, loose := otherOptions(texts(words), groups, choice)
			c.Wide = append(c.Wide, wideText(c.name+" "+strings.Join(exact, " ")))
			c.Respelt = append(c.Respelt, append([]string{c.name}, loose...))
		}
	}
}

func startsWith(words []Word, text string) bool {
	first := strings.Fields(text)
	return slices.Equal(texts(words[:min(len(first), len(words))]), first)
}

func otherVerbs(arguments []Word, spellings []string) (others [][]Word) {
	at := slices.IndexFunc(spellings, func(spelling string) bool { return startsWith(arguments, spelling) })
	for i, spelling := range spellings {
		if at >= 0 && i != at {
			others = append(others, append(implied(spelling), arguments[len(strings.Fields(spellings[at])):]...))
		}
	}
	return others
}

func mostSpellings(groups [][]string) (most int) {
	for _, group := range groups {
		most = max(most, len(group))
	}
	return most
}

// otherOptions spells each option in one of its group's ways. Loose also has those that a cluster of letters may hold.
func otherOptions(words []string, groups [][]string, choice int) (exact, loose []string) {
	var clustered []string
	for _, word := range words {
		for _, group := range groups {
			chosen := group[min(choice, len(group)-1)]
			inCluster := func(name string) bool { return len(name) == 2 && strings.Contains(word, name[1:]) }
			switch {
			case slices.Contains(group, word):
				word = chosen
			case len(word) > 2 && word[0] == '-' && word[1] != '-' && slices.ContainsFunc(group, inCluster):
				clustered = append(clustered, chosen)
			}
		}
		exact = append(exact, word)
	}
	return exact, slices.Concat(exact, clustered)
}

// implied makes up the words that a line means without holding them.
func implied(text string) (words []Word) {
	for field := range strings.FieldsSeq(text) {
		words = append(words, Word{Text: field, source: field, narrow: field, implied: true})
	}
	return words
}
