package board

import (
	"errors"
	"strings"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/wire"
	"bezel/gems"
)

// Extend does what an answer asks beyond this once: it saves the card's rules, or grants what it offers for the run.
// With an error it has done nothing.
func (card Card) Extend(answer wire.Answer, store *gems.Store) (note string, err error) {
	if answer.ForRun && len(card.Offer.Grants) == 0 {
		return "", errors.New("this call cannot be allowed for the run: " + card.Reason)
	}
	note, err = card.save(answer, store)
	if err == nil && answer.ForRun {
		card.Session.Grant(card.Offer.Grants)
	}
	return note, err
}

// save stores the rules of an "always", unless the agent is to store them.
func (card Card) save(answer wire.Answer, store *gems.Store) (note string, err error) {
	list := card.Always
	if answer.Decision == approval.Deny {
		list = card.AlwaysDeny
	}
	switch {
	case !answer.Always:
		return "", nil
	case len(list) == 0:
		return "", errors.New("no rule can be saved for this call: it would hold a secret, or would not settle the call; answer it once instead")
	case answer.Decision == approval.Allow && card.AlwaysInAgent:
		return card.AgentTitle + " saves " + spell(list), nil
	}
	return "saved " + spell(list), store.AddRules(card.Gem, "always", list...)
}

func spell(list []rules.Rule) string {
	names := make([]string, len(list))
	for i, rule := range list {
		names[i] = rule.String()
	}
	return strings.Join(names, ", ")
}
