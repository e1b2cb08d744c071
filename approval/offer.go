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
		if len(list) > 0 && gets(p.WithUserRules(list...), asRequest) == Allow {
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

// Sound reports whether rules that an agent suggests for a call may go back to it. What they cover never reaches
// the guardrails again, so each must be one that no further argument could turn into a guarded call.
func (p Policy) Sound(call Call, suggested []rules.Rule) bool {
	bare := p.bare(FullAuto)
	bare.WebReads = true
	if len(suggested) == 0 || bare.weigh(call, asRequest).guarded() {
		return false
	}
	return !slices.ContainsFunc(suggested, func(rule rules.Rule) bool {
		probe := Call{Kind: Kind(rule.Kind()), Dir: p.Place.Tree, Text: rule.Match}
		switch probe.Kind {
		case Shell:
			if stem, open := strings.CutSuffix(rule.Match, " *"); open && strings.Contains(stem, " ") {
				probe.Text = stem + " $ANYTHING"
			}
		case Fetch:
			probe.Text = strings.Replace(strings.TrimSuffix(rule.Match, "*"), "*", "https", 1)
		case Search:
			return false
		default:
			return call.Kind != MCP || rule.Tool != call.Tool
		}
		if strings.Contains(probe.Text, "*") || secrets.Likely(rule.Match) {
			return true
		}
		return bare.weigh(probe, asRequest).verdict().Decision != Allow
	})
}
