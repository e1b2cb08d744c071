package adapter

import "bezel/approval/rules"

// Permission is one entry in an agent's own allow, ask or deny lists.
type Permission struct {
	Action rules.Action
	Text   string // as the agent spells it
	File   string
	Rules  []rules.Rule // Bezel's, which cover at least as much
}

// Restrictions returns the rules of the ask and deny entries.
func Restrictions(list []Permission) (own []rules.Rule) {
	for _, permission := range list {
		if permission.Action != rules.Allow {
			own = append(own, permission.Rules...)
		}
	}
	return own
}
