package main

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/agents/setup"
)

func (c *cli) setup() setup.Setup { return setup.Setup{Dir: c.store.Dir, Env: adapter.Current()} }

// named returns the agents that arguments name; with none, all of them.
func named(names []string) (list []adapter.Adapter, err error) {
	if len(names) == 0 {
		return agents.All(), nil
	}
	for _, name := range names {
		agent, err := agents.Find(name)
		if err != nil {
			return nil, usageError{err}
		}
		list = append(list, agent)
	}
	return list, nil
}

func (c *cli) install() *cobra.Command {
	return c.connection("install", "Connect the named agents, or those that are found", setup.Connecting)
}

func (c *cli) uninstall() *cobra.Command {
	return c.connection("uninstall", "Disconnect the named agents, or all, and restore their files", setup.Disconnecting)
}

func (c *cli) connection(name, short string, connect bool) *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use: name + " [AGENT…]", Short: short, ValidArgs: agents.Names(), Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, names []string) error {
			list, err := named(names)
			if err == nil && !connect && !dryRun {
				err = c.bridge.RequirePerson()
			}
			if err != nil {
				return err
			}
			acted := false
			for _, agent := range list {
				switch unnamed := connect && len(names) == 0; {
				case unnamed && !c.setup().Found(agent):
				case unnamed && agent.OptIn != "":
					sayPassedOver(agent)
				default:
					changed, failure := c.connect(agent, connect, dryRun)
					acted = acted || changed || connect
					if failure != nil {
						warn(failure.Error())
						err = errQuiet
					}
				}
			}
			if !acted && connect {
				say("No agent was connected. Name one: %s.", strings.Join(agents.Names(), ", "))
			} else if !acted && err == nil {
				say("Nothing was connected.")
			}
			return err
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the change, and make none")
	return command
}

func (c *cli) connect(agent adapter.Adapter, connect, dryRun bool) (changed bool, err error) {
	act := c.setup().Connect
	if dryRun {
		act = c.setup().Plan
	}
	changes, err := act(agent, connect)
	if err != nil {
		return false, err
	}
	state := "disconnected"
	if connect {
		state = "connected"
	}
	for _, change := range changes {
		if !dryRun {
			say("%s is %s: %s", agent.Title, state, c.tilde(change.Path))
			continue
		}
		for line := range strings.Lines(udiff.Unified(change.Path, change.Path, string(change.Before), string(change.After))) {
			say("%s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	}
	switch {
	case connect && len(changes) == 0:
		say("%s is connected already.", agent.Title)
	case connect && !dryRun && agent.OptIn != "":
		say("  Note: %s.", agent.OptIn)
	}
	if connect && !dryRun && len(changes) > 0 && agent.Next != "" {
		say("  Next: %s.", agent.Next)
	}
	return len(changes) > 0, nil
}

func sayPassedOver(agent adapter.Adapter) {
	say("%s is connected only by bezel install %s, since %s.", agent.Title, agent.Name, agent.OptIn)
}
