package approval

import (
	"slices"
	"strings"

	"bezel/approval/rules"
	"bezel/approval/secrets"
)

// Offer is what the user can choose beyond this one call. Each list is empty where it would not do what it says.
type Offer struct {
	Always     []rules.Rule
	AlwaysDeny []rules.Rule
	Grants     []Grant  // for the run
	ForRun     []string // the same, in words
}

// Offer works out the choices for a call that asks, and proves each by judging the call again with it.
func (p Policy) Offer(call Call) Offer {
	p = p.forOneCall()
	gets := func(variant Policy, scope scope) Decision { return variant.weigh(call, scope).verdict().Decision }
	j := p.weigh(call, asRequest)
	if j.verdict().Decision == Allow { // it asks for another cause, such as pause, and a rule can still be wanted
		p.Mode = Off
		j = p.weigh(call, asRequest)
	}
	var offer Offer
	candidates := [][]rules.Rule{j.always}
	if call.Kind == Shell {
		candidates = append(candidates, []rules.Rule{{Tool: string(Shell), Match: strings.TrimSpace(j.fullLine()), Exact: true}})
	}
	for _, proposed := range candidates {
		list := withAction(rules.Allow, proposed)
		if len(list) > 0 && !j.sweeps && gets(p.WithUserRules(list...), asRequest) == Allow {
			offer.Always = list
			break
		}
	}
	for _, proposed := range append([][]rules.Rule{j.never}, candidates[1:]...) {
		list := withAction(rules.Deny, proposed)
		if gets(p.bare("").WithUserRules(list...), atGate) == Deny {
			offer.AlwaysDeny = list
			break
		}
	}
	grants := p.missing(j.grants)
	p.Granted = slices.Concat(p.Granted, grants)
	if gets(p, asRequest) == Allow {
		offer.Grants = grants
	}
	for _, grant := range offer.Grants {
		offer.ForRun = append(offer.ForRun, grant.String())
	}
	return offer
}

// withAction completes proposed rules, without repeats. It returns none if one would store a secret.
func withAction(action rules.Action, proposed []rules.Rule) []rules.Rule {
	var list []rules.Rule
	seen := map[rules.Rule]bool{}
	for _, rule := range proposed {
		if secrets.Likely(rule.Match) {
			return nil
		}
		// In an ordinary pattern a star would deny far more than this call.
		rule.Action, rule.Exact = action, rule.Exact || rule.Tool == string(Shell) && strings.Contains(rule.Match, "*")
		if !seen[rule] {
			list, seen[rule] = append(list, rule), true
		}
	}
	return list
}
