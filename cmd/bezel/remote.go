package main

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/internal/remote"
	"bezel/internal/remote/farend"
)

func (c *cli) remote() *cobra.Command {
	listThem := func(*cobra.Command, []string) error {
		machines, err := c.remotes()
		if err != nil {
			return err
		}
		return list(c, machines, "No other machine has been added.", "HOST STATE", func(r wire.Remote) []any { return []any{r.Host, r.Standing()} })
	}
	command := &cobra.Command{Use: "remote", Short: "Answer for the agents on other machines, through your own ssh", Args: cobra.NoArgs, RunE: listThem}
	command.AddCommand(
		&cobra.Command{Use: "add HOST", Short: "Check a machine, start its bridge and attach to it", Args: cobra.ExactArgs(1), RunE: c.addRemote},
		&cobra.Command{Use: "list", Short: "List the machines, and whether each is attached", Args: cobra.NoArgs, RunE: listThem},
		&cobra.Command{Use: "remove HOST", Short: "Stop attaching to a machine", Args: cobra.ExactArgs(1), RunE: c.removeRemote},
		&cobra.Command{Use: "attach", Short: "The other end of a link", Hidden: true, Args: cobra.NoArgs, RunE: c.attach},
	)
	return command
}

func (c *cli) remotes() ([]wire.Remote, error) {
	hosts, err := remote.Hosts(c.store.Dir)
	if err != nil {
		return nil, err
	}
	state, err := c.bridge.State()
	if !errors.Is(err, client.ErrDown) {
		return state.Remotes, err
	}
	var machines []wire.Remote
	for _, host := range hosts {
		machines = append(machines, wire.Remote{Host: host, Problem: "the bridge here is not running"})
	}
	return machines, nil
}

// awaitRemotes gives the machines a few seconds to pass a test, and returns those that have not. One with a problem is not waited for.
func (c *cli) awaitRemotes(test func(wire.Remote) bool) []wire.Remote {
	for deadline := time.Now().Add(8 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		machines, _ := c.remotes() // doctor names a broken list
		failing := slices.DeleteFunc(machines, test)
		if time.Now().After(deadline) || !slices.ContainsFunc(failing, func(r wire.Remote) bool { return r.Problem == "" }) {
			return failing
		}
	}
}

func (c *cli) addRemote(command *cobra.Command, args []string) error {
	var hello remote.Hello
	err := c.loosen(func() (err error) {
		hello, err = remote.Add(command.Context(), c.store.Dir, args[0])
		return err
	})
	if err != nil {
		return err
	}
	for _, r := range c.awaitRemotes(func(r wire.Remote) bool { return r.Attached || r.Host != args[0] }) {
		warn("its cards do not show yet: " + r.Standing())
	}
	return c.done("%s", hello.Welcome(args[0]))
}

func (c *cli) removeRemote(_ *cobra.Command, args []string) error {
	machines, _ := c.remotes() // Remove refuses a broken list
	if err := c.loosen(func() error { return remote.Remove(c.store.Dir, args[0]) }); err != nil {
		return err
	}
	if slices.ContainsFunc(machines, func(r wire.Remote) bool { return r.Host == args[0] && r.Paused }) {
		warn("it stays paused, until bezel resume is run there")
	}
	return c.done("%s is removed. Its bridge goes on running; answer there with bezel watch.", args[0])
}

func (c *cli) attach(*cobra.Command, []string) error {
	ctx, stop := interruptible()
	defer stop()
	hello := remote.Hello{Version: buildVersion()}
	for _, agent := range agents.All() {
		if connected, _ := c.setup().Connected(agent); connected { // one with a broken file is not
			hello.Agents++
		}
	}
	return farend.Serve(ctx, c.store, hello, os.Stdin, os.Stdout)
}

func printRemotes(machines []wire.Remote) {
	for _, r := range machines {
		say("%s %s: %s", map[bool]string{true: "✓", false: "✗"}[r.Attached], r.Host, r.Standing())
	}
}
