package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/agents/setup"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/folder"
	"bezel/internal/sandbox"
)

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor [AGENT…]", Short: "Check each agent's connection; exit 1 if something needs fixing", ValidArgs: agents.Names(), Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, names []string) error {
			list, err := named(names)
			if err != nil {
				return err
			}
			state, down := c.bridge.State()
			reports := make([]setup.Report, len(list))
			var examinations sync.WaitGroup
			for i, agent := range list {
				examinations.Go(func() { reports[i] = c.setup().Examine(agent, down == nil) })
			}
			var far reach
			examinations.Go(func() { far = c.reach() })
			proof := c.prove()
			examinations.Wait()
			here, _ := c.store.Here() // in a folder that has gone, the global policy is all there is
			policy := c.store.Policy(here)
			c.warnAbout(policy)
			for _, fault := range state.Faults {
				if !slices.Contains(policy.Faults, fault) {
					warn(fault)
				}
			}
			unproven := policy.Sandbox && proof.Flaw() != ""
			if c.json {
				err = printJSON(withProof(reports, proof, far))
			} else {
				c.printBridge(down)
				far.Phone.print()
				printRemotes(far.Remotes)
				printSandbox(policy, proof)
				printReports(list, reports)
			}
			if err == nil && (down != nil || unproven || far.faulty || policy.Fault != "" || slices.ContainsFunc(reports, setup.Report.Faulty)) {
				return errQuiet
			}
			return err
		},
	}
}

// provenReport is a report as JSON has it. That is a list of agents, so each carries what holds for all.
type provenReport struct {
	setup.Report
	Sandbox sandbox.Proof `json:"sandbox"`
	reach
}

// reach is how the phone and the other machines stand.
type reach struct {
	Phone   phoneReport   `json:"phone"`
	Remotes []wire.Remote `json:"remotes,omitempty"`
	faulty  bool
}

func (c *cli) reach() reach {
	machines, err := c.remotes()
	if err != nil {
		warn(err.Error())
	}
	far := reach{Phone: c.checkPhone(), Remotes: machines}
	far.faulty = err != nil || far.Phone.Problem != "" || slices.ContainsFunc(machines, func(r wire.Remote) bool { return !r.Attached })
	return far
}

func withProof(reports []setup.Report, proof sandbox.Proof, far reach) (list []provenReport) {
	for _, report := range reports {
		list = append(list, provenReport{report, proof, far})
	}
	return list
}

func printSandbox(policy gems.Policy, proof sandbox.Proof) {
	fmt.Println()
	switch {
	case policy.Sandboxed():
		say("The sandbox is on:")
	case policy.Sandbox:
		say("The sandbox is on, for when the mode is full-auto:")
	case proof.Flaw() != "":
		say("The sandbox is off, and would not work here; bezel sandbox says why.")
		return
	default:
		say("The sandbox is off; bezel config sandbox on confines what full-auto approves:")
	}
	sayProof(proof)
}

func (c *cli) printBridge(down error) {
	if down != nil {
		say("✗ %v", down)
	} else {
		say("✓ the bridge is running")
	}
	say("  · its diagnostic log is %s", c.tilde(folder.Log(c.store.Dir)))
}

func printReports(list []adapter.Adapter, reports []setup.Report) {
	for i, report := range reports {
		fmt.Println()
		if !report.Found && !report.Registered {
			say("%s: not found", list[i].Title)
			continue
		}
		say("%s: %s", list[i].Title, cmp.Or(report.Version, "its program is not on PATH"))
		for _, line := range report.Lines() {
			say("%s", line)
		}
	}
	fmt.Println()
	say("%s have no usable hook: answer them in their terminal.", strings.Join(agents.Hookless(), " and "))
	say("%s is not connected: Bezel gives its calls no decision.", strings.Join(agents.Unconnected(), " and "))
}
