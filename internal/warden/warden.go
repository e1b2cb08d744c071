// Package warden speaks for the user about a confined command. It asks the bridge, and goes by the files where there is none.
package warden

import (
	"errors"
	"slices"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/sandbox"
	"bezel/internal/sandbox/proxy"
	"bezel/terminal"
)

// Of returns a job's warden.
func Of(job sandbox.Job) sandbox.Warden { return warden{job} }

type warden struct{ sandbox.Job }

func (w warden) bridge() client.Client { return client.Client{Dir: w.Scope.Bezel} }

func (w warden) confined() wire.Confined {
	return wire.Confined{Session: w.Session, Dir: w.Scope.Dir, Command: w.Command}
}

func (w warden) policy() gems.Policy {
	gem := gems.Gem{Root: w.Scope.Gem}
	if len(w.Scope.Trees) > 0 {
		gem.Tree = w.Scope.Trees[0]
	}
	return gems.At(w.Scope.Bezel, w.Scope.Home).Policy(gems.Shard{Gem: gem, Dir: w.Scope.Dir})
}

func (w warden) Permit(q proxy.Question) error {
	permit, err := w.bridge().Permit(wire.Connection{Confined: w.confined(), Host: q.Host, For: q.For})
	if err != nil {
		verdict := w.policy().Reaching(q.Host)
		permit = wire.Permit{Decision: verdict.Decision, Reason: verdict.Reason}
		if verdict.Decision == approval.Ask {
			permit.Reason += ", and nobody can be asked: " + err.Error()
		}
	}
	switch permit.Decision {
	case approval.Allow:
		return nil
	case approval.Deny:
		return errors.New(permit.Reason)
	}
	return proxy.Undecided(permit.Reason)
}

func (w warden) Alert(text string) {
	if w.bridge().Warn(wire.Breach{Confined: w.confined(), Text: text}) != nil {
		terminal.Notify(text)
	}
}

// Spares leaves one of Bezel's own project files that claims nothing untrusted. The user may have set a mode while the command ran.
func (w warden) Spares(control string) bool {
	inside := func(file string) bool { return disk.Within(control, file) }
	policy := w.policy()
	known := slices.ContainsFunc(policy.Claims, func(c gems.Claim) bool { return inside(c.File) }) ||
		slices.ContainsFunc(policy.Tiers, func(t approval.Tier) bool { return inside(t.File) })
	return known && !slices.ContainsFunc(policy.Claims, func(c gems.Claim) bool { return inside(c.File) && !c.Trusted })
}
