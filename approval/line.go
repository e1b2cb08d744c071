package approval

import (
	"cmp"
	"slices"
	"strings"

	"bezel/approval/rules"
	"bezel/approval/shell"
)

// line is a shell line while its commands are judged.
type line struct {
	*judge
	text    string
	skipped int // the length of the cd that Bezel put before the agent's own text
	script  *shell.Script
	whole   shell.Pattern
	rulings map[*shell.Command]ruling

	actsOutside bool // some command does more than read, in a folder outside the tree and temp
}

// fullLine spells out the cd that an agent has made, so that no rule for the tree covers the same words elsewhere.
func (j *judge) fullLine() string {
	dir := j.place.LocateLiteral(j.call.Dir, ".")
	if dir.Err != nil || j.place.InTree(dir) || dir.Real == j.place.Gem {
		return j.call.Text
	}
	return "cd " + shell.Quote(j.call.Dir) + "\n" + j.call.Text
}

func (j *judge) line() {
	l := line{judge: j, text: j.fullLine(), rulings: map[*shell.Command]ruling{}}
	l.skipped = len(l.text) - len(j.call.Text)
	l.script, l.whole = j.study.read(l.text, j.call.Dir), j.study.spell(l.text)
	j.tooLarge = l.script.TooLarge

	outranked := map[*rules.Matcher]bool{}
	for _, c := range l.script.Commands {
		l.rulings[c] = j.consult(func(m *rules.Matcher) bool {
			return l.concerns(m) && (m.Command(c) || m.Action == rules.Allow && m.Line(l.whole))
		})
		if len(l.rulings[c].allows) > 0 {
			l.noteOutranked(c, outranked)
		}
		inside := l.place.InTree(c.Dir) || l.place.InTemp(c.Dir)
		l.actsOutside = l.actsOutside || !inside && c.Class == shell.Acting && !c.Leaves
	}
	decided := false
	for _, c := range l.script.Commands {
		decided = l.command(c) || decided
	}
	// A pattern may reach across commands, as "curl * | sh" does.
	typed := j.study.spell(j.call.Text)
	across := j.consult(func(m *rules.Matcher) bool {
		if m.Action == rules.Allow {
			return l.concerns(m) && m.Line(l.whole)
		}
		return l.concerns(m) && !outranked[m] && m.Line(typed)
	})
	if across.stop != nil || !decided {
		p := part{name: j.call.Text, ruling: across, why: "a line that runs no program"}
		p.approved = j.Mode == FullAuto && j.venue != leaving || l.readOnlyShell()
		j.add(j.judgePart(p))
	}
	if strings.TrimSpace(j.call.Text) == "" {
		j.add(Verdict{Decision: Ask, Source: ByFault, Reason: "the call holds no command"})
	}
}

func (l *line) concerns(m *rules.Matcher) bool { return m.Concerns(string(Shell), l.call.Tool) }

// noteOutranked records the deny and ask rules that match a command which an earlier rule allows.
// Matching them against the whole line would undo that order.
func (l *line) noteOutranked(c *shell.Command, outranked map[*rules.Matcher]bool) {
	for _, tier := range l.Tiers {
		for _, m := range tier.Rules {
			if m.Action != rules.Allow && l.concerns(m) && m.Command(c) {
				outranked[m] = true
			}
		}
	}
}

// command judges one command, and reports whether it is one that needed approving.
func (l *line) command(c *shell.Command) bool {
	start, end := max(c.Span.Start-l.skipped, 0), max(c.Span.End-l.skipped, 0)
	p := part{name: cmp.Or(c.Source, l.text[c.Span.Start:c.Span.End]), ruling: l.rulings[c]}
	add := func(v Verdict) {
		v.Span, v.Entry = shell.Span{Start: start, End: end}, c.Entry
		l.add(v)
	}
	for via := c.Via; via != nil && p.ruling.stop == nil; via = via.Via {
		p.ruling.allows = slices.Concat(p.ruling.allows, l.rulings[via].allows)
	}
	wholeLine := ruling{allows: slices.DeleteFunc(slices.Clone(p.ruling.allows), func(h hit) bool { return !h.Line(l.whole) })}
	// An exact rule for less than the line holds only where its words fix all that happens, and only in the tree.
	fixed := c.Source != "" && l.place.InTree(c.Dir)
	lift := lifts{any: len(p.ruling.allows) > 0, exact: wholeLine.any(isExact) || fixed && p.ruling.any(isExact)}
	lift.onlyReads = c.Class == shell.ReadOnly || c.Leaves && !l.actsOutside
	if p.ruling.stop == nil && !lift.exact {
		add(l.doubt(c, p.name))
	}
	for _, effect := range c.Effects {
		switch {
		case effect.Kind == shell.Contacts:
			add(l.contact(c, &p, effect.Text))
		case !effect.Kind.OnPath():
			p.trips = append(p.trips, effectTrip(quote(p.name), effect, p.ruling, lift))
			if effect.Implied != "" {
				l.implied = append(l.implied, effect.Implied)
			}
		case effect.Redirect && effect.Kind.Changes():
			add(l.file("", effect, wholeLine))
		default:
			var file ruling
			if effect.Kind != shell.Looks {
				file = l.fileRuling("", effect)
			}
			if file.stop != nil {
				add(l.byRule(*file.stop, l.place.Show(effect.Path.Written)))
			}
			if !lift.exact {
				add(l.passesThrough("", effect))
			}
			p.trips = append(p.trips, l.pathTrips(quote(p.name), effect, file, lift)...)
		}
	}
	l.noteCommand(c)
	l.sweeps, l.mayHarm = l.sweeps || c.Sweeps, l.mayHarm || c.MayHarm
	if l.place.Tree == "" {
		p.trips = append(p.trips, trip{
			guardrail: GuardNoProject, reason: "the session began in a folder that is not a project",
			lifted: lift.any, grant: Grant{kind: anyCommandOutsideProject},
		})
	}
	l.byMode(c, &p)
	add(l.comment(c, &p))
	l.noteVenue(c, &p)
	neutral := (c.Class == shell.Structure || c.Class == shell.Cd) && p.ruling.stop == nil && len(p.ruling.allows) == 0
	p.approved = p.approved || neutral
	verdict := l.judgePart(p)
	if neutral && verdict.Decision == Allow {
		return false
	}
	add(verdict)
	l.remedy(verdict, p, l.commandRule(c, p.trips))
	return true
}

func (j *judge) readOnlyShell() bool {
	return j.Mode == InGem && j.ReadOnlyShell && j.call.Declared != "acceptEdits"
}

// byMode says whether the mode approves a command, and as what.
func (l *line) byMode(c *shell.Command, p *part) {
	p.why, p.grant = quote(p.name), Grant{running, cmp.Or(outermostActing(c).Stem, outermost(c).Source, l.text)}
	switch {
	case l.Mode != InGem && l.Mode != FullAuto:
	case l.answersAsLead(c):
		p.approved, p.why, p.trips = true, "a lead's answer to its worker", nil
	case l.reportsAsWorker(c):
		p.approved, p.why, p.trips = true, "a worker's report", nil
	case l.venue == confined:
		p.approved, p.why = true, "commands that run in the sandbox"
	case l.Mode == FullAuto:
		p.approved, p.why = true, "commands that trip no guardrail"
	case l.readOnlyShell() && (c.Class == shell.ReadOnly || c.Class == shell.SafeGit):
		p.approved, p.why = true, "commands that only read, and safe git"
	case l.readOnlyShell() && c.Class == shell.Harmless:
		p.approved, p.why = true, "a new folder or branch, and a plain fetch"
	case l.readOnlyShell() && c.Leaves && !l.actsOutside:
		p.approved, p.why = true, "commands that only read, and safe git"
	case c.Class != shell.SafeGit:
	case l.call.Declared == "acceptEdits":
		p.why = "git while the agent accepts only edits"
	case !l.script.Plain || c.Via != nil:
		p.why = "git unless it is one plain invocation"
	default:
		p.approved, p.why = true, "safe git"
	}
}

func outermost(c *shell.Command) *shell.Command {
	for c.Via != nil {
		c = c.Via
	}
	return c
}

// outermostActing passes over the wrappers that add no power to a command.
func outermostActing(c *shell.Command) *shell.Command {
	acting := c
	for ; c != nil; c = c.Via {
		if c.Class != shell.Structure {
			acting = c
		}
	}
	return acting
}

// commandRule returns the rule that "always" would save for a command. One that a wrapper starts needs the wrapper's.
func (l *line) commandRule(c *shell.Command, trips []trip) rules.Rule {
	root := outermostActing(c)
	// "git -C FOLDER log" names its outside folder in the stem, so the rule reaches no further than the call did.
	inStem := func(t trip) bool {
		return t.guardrail == GuardOutside && t.grant == Grant{reading, l.place.Show(c.Dir.Real)} && strings.Contains(root.Stem, " -C ")
	}
	guarded := slices.ContainsFunc(trips, func(t trip) bool { return !t.lifted && !inStem(t) })
	stem, exact := rules.Rule{Tool: string(Shell), Match: root.Stem}, rules.Rule{Tool: string(Shell), Match: outermost(c).Source, Exact: true}
	if root.Stem != "" && !guarded && !c.Has(shell.Contacts) && (c.Via == nil || !slices.Contains(l.always, exact)) {
		return stem
	}
	if c != root { // the wrapper alone seemed harmless
		l.always = slices.DeleteFunc(l.always, func(rule rules.Rule) bool { return rule == stem })
	}
	return exact
}
