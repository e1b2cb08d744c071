package saved

import (
	"bezel/approval"
	"bezel/gems"
)

// Plan is where a session stands with plan mode: a plan is offered, then accepted, and the acceptance lapses link by link.
// Its maps are replaced, never changed.
type Plan struct {
	Offered  bool       `json:"offered,omitempty"`  // a plan waits for the user, on a card or in the terminal
	Links    gems.Chain `json:"links,omitempty"`    // the mode chain as last seen
	Before   gems.Chain `json:"before,omitempty"`   // for each link that says plan, what it said before; empty if it was not set
	Accepted gems.Chain `json:"accepted,omitempty"` // the part of Before that stands in for plan
}

// Follow returns the state once the chain has been seen anew.
func (p Plan) Follow(chain gems.Chain) Plan {
	next := Plan{Offered: p.Offered, Links: chain, Before: gems.Chain{}, Accepted: gems.Chain{}}
	for link, mode := range chain {
		if mode != approval.Plan {
			continue
		}
		switch {
		case p.Links[link] == approval.Plan:
			next.Before[link] = p.Before[link]
		case p.Links == nil && link != string(gems.ByOverride): // it said plan before the session began
			next.Before[link] = approval.Off
		default:
			next.Before[link] = p.Links[link]
		}
		if before, accepted := p.Accepted[link]; accepted {
			next.Accepted[link] = before
		}
	}
	return next
}

// Accept returns the state once the user has accepted a plan.
func (p Plan) Accept() Plan {
	p.Offered, p.Accepted = false, p.Before
	return p
}
