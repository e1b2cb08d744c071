package approval

import (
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
}

// lifts is what the shell rules that matched a command can lift.
type lifts struct{ any, exact bool }

// pathTrips returns the guardrails that an effect on a path trips. A tool may read outside the tree; a command may not.
func (j *judge) pathTrips(who string, effect shell.Effect, file ruling, command lifts) []trip {
	j.found.addPath(effect)
	target, changes := effect.Path, effect.Kind.Changes()
	name := quote(j.place.Show(target.Written))
	if target.Err != nil {
		reason := who + " names " + name + ", which cannot be resolved: " + target.Err.Error()
		return []trip{{guardrail: GuardOpaque, reason: reason, lifted: command.exact}}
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

	var trips []trip
	if effect.Kind == shell.RemovesTree && !j.place.Disposable(target) {
		reason := who + " would lose work: it removes " + name + " and all in it"
		trips = append(trips, trip{guardrail: GuardLosesWork, reason: reason, lifted: command.exact})
	}
	if effect.Kind != shell.Looks && paths.Credential(target) || effect.Kind == shell.Searches && j.place.HoldsCredentials(target) {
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
	if (changes || j.call.Kind == Shell) && !j.place.InTree(target) && !j.place.InTemp(target) {
		if effect.Kind == shell.Names {
			grant = Grant{naming, resolved}
		}
		lifted := command.any || len(file.allows) > 0
		trips = append(trips, trip{guardrail: GuardOutside, reason: does + ", outside the gem's tree", lifted: lifted, grant: grant})
	}
	return trips
}

// effectTrips returns the guardrails that a command's effect on something other than a path trips.
func (j *judge) effectTrips(who string, effect shell.Effect, command lifts) []trip {
	t := trip{guardrail: GuardOpaque, reason: who + " " + effect.Text, lifted: command.exact}
	switch effect.Kind {
	case shell.Contacts:
		j.found.Hosts = append(j.found.Hosts, effect.Text)
		if j.onEgressList(effect.Text) {
			return nil
		}
		t = trip{GuardHost, who + " contacts " + quote(effect.Text), command.any, Grant{contacting, effect.Text}}
	case shell.Remote:
		t.guardrail, t.lifted = GuardRemote, command.any
		if effect.Grant != "" {
			t.grant = Grant{changingService, effect.Grant}
		}
	case shell.LosesWork:
		t.guardrail, t.reason = GuardLosesWork, who+" would lose work: it "+effect.Text
	case shell.ReadsSecret:
		t.guardrail = GuardCredential
	case shell.Controls:
		t.guardrail = GuardControl
	}
	return []trip{t}
}
