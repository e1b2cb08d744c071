package main

import (
	"errors"
	"fmt"
	"os"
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

// playRole does the hook's other job, in the sandbox, and returns the exit code.
func playRole(args []string) int {
	if len(args) != 3 || args[0] != "wrap" {
		return sandbox.Main(args, func(job sandbox.Job) sandbox.Warden { return warden{job} })
	}
	err := printWrapper(args[1], args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "bezel-hook:", err)
		return 1
	}
	return 0
}

// printWrapper leaves an agent's shell alone where the sandbox is off.
func printWrapper(dir, shell string) error {
	store, err := gems.Open()
	if err != nil || !store.Policy(gems.Shard{Gem: store.Find(dir), Dir: dir}).Sandbox {
		return err
	}
	wrapper, err := sandbox.Wrap(store.Dir, shell)
	if err == nil {
		fmt.Println(wrapper)
	}
	return err
}

// warden asks the bridge about a confined command, and goes by the files where there is none.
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
