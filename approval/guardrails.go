package approval

import (
	"path/filepath"
	"strings"

	"bezel/approval/paths"
	"bezel/approval/rules"
	"bezel/approval/shell"
)

// trip is a guardrail that a part runs into.
type trip struct {
	guardrail Guardrail
	reason    string
	lifted    bool  // by a rule
	grant     Grant // what would lift it for the run, if anything would

	confinable bool // the sandbox takes away its harm

	destination rules.Rule // what would lift it for good, whichever command goes there
}

// lifts is what the shell rules that matched a command can lift.
type lifts struct {
	any, exact bool
	onlyReads  bool // nothing acts where the command looks, so leave to read there is enough
}

// pathTrips returns the guardrails that an effect on a path trips. A tool may read outside the tree; a command may not.
func (j *judge) pathTrips(who string, effect shell.Effect, file ruling, command lifts) []trip {
	j.found.addPath(effect)
	target, changes := effect.Path, effect.Kind.Changes()
	name := quote(j.place.Show(target.Written))
	if target.Err != nil {
		reason := who + " names " + name + ", which cannot be resolved: " + target.Err.Error()
		return []trip{{guardrail: GuardOpaque, reason: reason, lifted: command.exact, confinable: true}}
	}
	if effect.Unshown {
		return nil
	}
	resolved := j.place.Show(target.Real)
	if target.Real != target.Written {
		name += " (that is, " + quote(resolved) + ")"
	}
	does, grant := who+" reads "+name, Grant{reading, resolved}
	if changes {
		does, grant = who+" changes "+name, Grant{writing, resolved}
	} else if effect.Kind == shell.Looks || effect.Kind == shell.Names {
		does = who + " names " + name
	}
	named := command.exact || file.any(func(m *rules.Matcher) bool { return m.SinglesOut(j.place, target) })
	whole := effect.Kind == shell.RemovesTree || effect.Kind == shell.Replaces

	trips := j.lossTrips(who, name, effect)
	for i := range trips {
		trips[i].lifted = command.exact || effect.Kind != shell.RemovesTree && file.any(isExact)
	}
	outside := !j.place.InTree(target) && !j.place.InTemp(target)
	if effect.Kind != shell.Looks && (paths.Credential(target) || j.place.InCheckpoints(target) || j.place.ExposesTopics(target)) ||
		effect.Kind == shell.Searches && j.place.HoldsCredentials(target) {
		credential := trip{guardrail: GuardCredential, reason: does + ", which holds credentials", lifted: named}
		if effect.Kind == shell.Reads || effect.Kind == shell.Searches {
			credential.grant = grant
		}
		trips = append(trips, credential)
	}
	if (changes || effect.Kind == shell.Names) && j.place.Control(target) || whole && j.place.HoldsControl(target) {
		lifted := named && changes || command.exact // a rule for reading says nothing of what an unknown program does
		trips = append(trips, trip{guardrail: GuardControl, reason: does + ", which controls what runs or is permitted later", lifted: lifted})
	}
	if (changes || j.call.Kind == Shell) && outside {
		t := trip{guardrail: GuardOutside, reason: does + ", outside the gem's tree", lifted: command.any || len(file.allows) > 0, grant: grant}
		t.confinable = !changes || j.writable(target.Real)
		trips = append(trips, j.outside(t, effect, command)...)
	}
	return trips
}

// lossTrips returns the trip of an effect on a path that loses work, if it does.
func (j *judge) lossTrips(who, name string, effect shell.Effect) []trip {
	target, loses := effect.Path, who+" would lose work: "
	overwritten := j.notePath(effect)
	switch why := j.Unkept[overwritten]; {
	case effect.Kind == shell.RemovesTree && !j.place.Disposable(target):
		return []trip{j.losing(target, loses+"it removes "+name+" and all in it")}
	case effect.Kind == shell.Removes && j.removesOutside(target):
		return []trip{j.losing(target, loses+"it removes "+name+", outside the gem's tree")}
	case why != "" && (j.Mode == InGem || j.Mode == FullAuto):
		return []trip{j.losing(target, loses+"neither git nor the checkpoint holds "+name+": "+why)}
	}
	return nil
}

// removesOutside looks at where the name itself is: removing a link leaves its target alone.
func (j *judge) removesOutside(target paths.Path) bool {
	folder := j.place.LocateLiteral("", filepath.Dir(target.Written))
	return !j.place.InTree(folder) && !j.place.InTemp(folder)
}

// outside completes the trip of a path outside the tree. Leave to read a folder is no leave to run programs on it.
func (j *judge) outside(t trip, effect shell.Effect, command lifts) []trip {
	switch {
	case effect.Kind == shell.Names:
		writable := j.fileRuling("", shell.Effect{Kind: shell.Writes, Path: effect.Path})
		t.grant.kind, t.lifted = naming, command.any || len(writable.allows) > 0
	case effect.Kind.Changes() || effect.Kind == shell.Looks && !command.onlyReads:
	case j.place.InLibrary(effect.Path) && (j.Mode == FullAuto || j.readOnlyShell()):
		return nil
	default:
		readable := j.fileRuling("", effect).allows
		j.noteUse(readable...)
		t.lifted = t.lifted || len(readable) > 0
		if folder := j.place.FolderAround(effect.Path); folder != "" && !strings.ContainsAny(folder, `*?[{\`) {
			t.destination = rules.Rule{Tool: string(Read), Match: j.place.Show(folder) + "/**"}
		}
	}
	return []trip{t}
}

// effectTrip returns the guardrail that a command's effect on something other than a path or a host trips.
func effectTrip(who string, effect shell.Effect, allows ruling, command lifts) trip {
	t := trip{guardrail: GuardOpaque, reason: who + " " + effect.Text, lifted: command.exact}
	named := command.exact || allows.any(func(m *rules.Matcher) bool { return m.Spells(effect.Subcommand) })
	switch effect.Kind {
	case shell.Remote:
		t.guardrail, t.lifted = GuardRemote, named
		if effect.Grant != "" {
			t.grant = Grant{changingService, effect.Grant}
		}
	case shell.Destroys:
		t.guardrail, t.lifted = GuardDestroys, named
	case shell.LosesWork:
		t.guardrail, t.reason = GuardLosesWork, who+" would lose work: it "+effect.Text
	case shell.ReadsSecret:
		t.guardrail = GuardCredential
	case shell.Controls:
		t.guardrail = GuardControl
	default:
		t.confinable = true
	}
	return t
}
