package approval

import (
	"github.com/bmatcuk/doublestar/v4"

	"bezel/approval/paths"
	"bezel/approval/rules"
	"bezel/approval/shell"
)

func (j *judge) files() {
	for _, file := range j.call.Files {
		effect := shell.Effect{Kind: shell.Reads, Path: j.place.Locate(j.call.Dir, file.Path)}
		switch {
		case file.Delete:
			effect.Kind = shell.Removes
		case j.call.Kind == Write:
			effect.Kind = shell.Writes
		case file.Search:
			effect.Kind = shell.Searches
		}
		j.add(j.file(j.call.Tool, effect, ruling{}))
		j.add(j.passesThrough(j.call.Tool, effect))
		if file.MoveTo != "" {
			j.add(j.file(j.call.Tool, shell.Effect{Kind: shell.Writes, Path: j.place.Locate(j.call.Dir, file.MoveTo)}, ruling{}))
		}
		if file.Glob != "" {
			j.glob(file)
		}
	}
}

// glob judges a search's file pattern, which can name a folder of its own or single out credentials.
func (j *judge) glob(file File) {
	if folder, _ := doublestar.SplitPattern(file.Glob); folder != "." {
		start := j.place.Locate(j.call.Dir, file.Path).Real
		j.add(j.file(j.call.Tool, shell.Effect{Kind: shell.Searches, Path: j.place.Locate(start, folder)}, ruling{}))
	}
	if file.Search && file.Glob[0] != '!' && paths.AimedAtCredential(file.Glob) {
		p := part{name: file.Glob, approved: true, why: "reads"}
		p.trips = []trip{{guardrail: GuardCredential, reason: "it searches credentials (" + quote(file.Glob) + ")", grant: Grant{searching, file.Glob}}}
		verdict := j.judgePart(p)
		j.add(verdict)
		j.remedy(verdict, p, rules.Rule{})
	}
}

// fileRuling consults the rules on a path. A shell command has no tool of its own here, so only rules for a kind apply.
func (j *judge) fileRuling(tool string, effect shell.Effect) ruling {
	kind, whole := Read, effect.Kind == shell.RemovesTree || effect.Kind == shell.Replaces
	if effect.Kind.Changes() {
		kind = Write
	}
	return j.consult(func(m *rules.Matcher) bool {
		return m.Concerns(string(kind), tool) && (m.File(j.place, effect.Path) || whole && m.Inside(j.place, effect.Path))
	})
}

// passesThrough asks about a search of a folder within which a rule protects something. One of the whole tree would always ask.
func (j *judge) passesThrough(tool string, effect shell.Effect) Verdict {
	if effect.Kind != shell.Searches || j.place.Show(effect.Path.Real) == "." {
		return Verdict{}
	}
	h := j.consult(func(m *rules.Matcher) bool { return m.Concerns(string(Read), tool) && m.Inside(j.place, effect.Path) }).stop
	if h == nil {
		return Verdict{}
	}
	name := j.place.Show(effect.Path.Written)
	return Verdict{Decision: Ask, Source: h.tier.Source, Part: name, Reason: quote(name) + " holds something that " + h.String() + " covers"}
}

// file judges one read or write, by a tool or by a redirection in a line that shell rules allow as a whole.
func (j *judge) file(tool string, effect shell.Effect, line ruling) Verdict {
	p := part{name: j.place.Show(effect.Path.Written), ruling: j.fileRuling(tool, effect)}
	kind, inTree := Write, j.place.InTree(effect.Path)
	p.trips = j.pathTrips("it", effect, p.ruling, lifts{any: len(line.allows) > 0, exact: line.any(isExact)})
	p.ruling.allows = append(p.ruling.allows, line.allows...)
	switch {
	case !effect.Kind.Changes():
		kind, p.approved, p.why, p.grant = Read, j.Mode != Off, "reads", Grant{kind: anyRead}
	case effect.Kind == shell.Removes:
		p.approved, p.why, p.grant = j.Mode == FullAuto, "deleting "+quote(p.name), Grant{deleting, p.name}
	case inTree:
		p.approved, p.why, p.grant = j.Mode == InGem || j.Mode == FullAuto, "writes inside the tree", Grant{kind: anyTreeWrite}
	default:
		p.approved, p.why, p.grant = j.Mode == FullAuto, "writing "+quote(p.name), Grant{writing, j.place.Show(effect.Path.Real)}
	}
	verdict := j.judgePart(p)
	j.remedy(verdict, p, rules.Rule{Tool: string(kind), Match: p.name, Exact: true})
	return verdict
}
