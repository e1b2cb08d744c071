package shell

import "strings"

// takes records the loss of some kinds of work, within the paths that a git command is given.
func (c *call) takes(text string, takes Takes, within []Word) {
	effect := Effect{Kind: LosesWork, Text: text, Takes: takes}
	for _, word := range within {
		name := word.Text
		if !word.known() || strings.ContainsAny(name, "*?[:") { // git expands these, so any file may be meant
			effect.Within = nil
			break
		}
		effect.Within = append(effect.Within, c.r.place.LocateLiteral(c.dir(), name))
	}
	if c.r.away || !c.r.place.OwnRepo(c.Dir) {
		effect.Takes, effect.Within = 0, nil
	}
	c.Effects = append(c.Effects, effect)
}

// cleaned returns what "git clean" removes with these arguments.
func cleaned(args arguments) Takes {
	takes := Untracked
	if args.has("-d") || len(args.operands) > 0 {
		takes |= UntrackedFolders
	}
	switch {
	case args.has("-X"):
		return Ignored
	case args.has("-x"):
		return takes | Ignored
	}
	return takes
}
