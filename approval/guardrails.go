package approval

import (
	"bezel/approval/paths"
	"bezel/approval/rules"
	"bezel/approval/shell"
)

// trip is a guardrail that a part runs into.
type trip struct {
	reason  string
	lifted  bool   // by a rule
	grant   string // what would lift it for the run, if anything would
	loses   bool
	outside bool
	network bool // it only wants a destination confirmed
}

// lifts is what the shell rules that matched a command can lift.
type lifts struct{ any, exact bool }

// pathTrips returns the guardrails that an effect on a path trips. A tool may read outside the tree; a command may not.
func (j *judge) pathTrips(who string, effect shell.Effect, file ruling, command lifts) []trip {
	var trips []trip
	target, changes := effect.Path, effect.Kind.Changes()
	name := quote(j.place.Show(target.Written))
	if target.Err != nil {
		return []trip{{reason: who + " names " + name + ", which cannot be resolved: " + target.Err.Error(), lifted: command.exact}}
	}
	resolved := j.place.Show(target.Real)
	if target.Real != target.Written {
		name += " (that is, " + quote(resolved) + ")"
	}
	verb, grant := " reads ", "reading "+resolved
	if changes {
		verb, grant = " changes ", "writing "+resolved
	} else if effect.Kind == shell.Looks || effect.Kind == shell.Names {
		verb = " names "
	}
	named := command.exact || file.any(func(m *rules.Matcher) bool { return m.SinglesOut(j.place, target) })
	whole := effect.Kind == shell.RemovesTree || effect.Kind == shell.Replaces

	if effect.Kind == shell.RemovesTree && !j.place.Disposable(target) {
		trips = append(trips, trip{reason: who + " would lose work: it removes " + name + " and all in it", lifted: command.exact, loses: true})
	}
	if effect.Kind != shell.Looks && paths.Credential(target) || effect.Kind == shell.Searches && j.place.HoldsCredentials(target) {
		credential := trip{reason: who + verb + name + ", which holds credentials", lifted: named}
		if effect.Kind == shell.Reads || effect.Kind == shell.Searches {
			credential.grant = grant
		}
		trips = append(trips, credential)
	}
	if (changes || effect.Kind == shell.Names) && j.place.Control(target) || whole && j.place.HoldsControl(target) {
		trips = append(trips, trip{reason: who + verb + name + ", which controls what runs or is permitted later",
			lifted: named && changes || command.exact}) // a rule for reading says nothing of what an unknown program does
	}
	if (changes || j.call.Kind == Shell) && !j.place.InTree(target) && !j.place.InTemp(target) {
		if effect.Kind == shell.Names {
			grant = "naming " + resolved
		}
		trips = append(trips, trip{reason: who + verb + name + ", outside the gem's tree", lifted: command.any || len(file.allows) > 0, grant: grant, outside: true})
	}
	return trips
}

// effectTrips returns the guardrails that a command's effect on something other than a path trips.
func (j *judge) effectTrips(who string, effect shell.Effect, command lifts) []trip {
	t := trip{reason: who + " " + effect.Text, lifted: command.exact}
	switch effect.Kind {
	case shell.Contacts:
		if j.onEgressList(effect.Text) {
			return nil
		}
		t = trip{reason: who + " contacts " + quote(effect.Text), lifted: command.any, grant: "contacting " + effect.Text, network: true}
	case shell.Remote:
		t.lifted, t.grant, t.network = command.any, effect.Grant, true
	case shell.LosesWork:
		t.reason, t.loses = who+" would lose work: it "+effect.Text, true
	}
	return []trip{t}
}
