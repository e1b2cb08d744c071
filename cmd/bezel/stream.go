package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bezel/bridge/wire"
	"bezel/panels/console"
)

var errStreamEnded = errors.New("the event stream ended: the bridge has stopped, or this reader fell too far behind")

func (c *cli) wait() *cobra.Command {
	var seconds float64
	command := &cobra.Command{
		Use: "wait pending", Short: "Block until a request is waiting, then list the requests",
		ValidArgs: []string{"pending"}, Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			if !(seconds >= 0 && seconds < 1e9) {
				return usageError{errors.New("--timeout is a number of seconds, from 0 up")}
			}
			ctx, stop := interruptible()
			defer stop()
			var timeout <-chan time.Time
			if command.Flags().Changed("timeout") {
				timeout = time.After(time.Duration(seconds * float64(time.Second)))
			}
			return c.awaitRequest(ctx, timeout)
		},
	}
	command.Flags().Float64Var(&seconds, "timeout", 0, "give up after `SECONDS`, with exit code 1")
	return command
}

func (c *cli) awaitRequest(ctx context.Context, timeout <-chan time.Time) error {
	events, err := c.bridge.Listen(ctx)
	for look := true; err == nil; {
		if look {
			if state, err := c.bridge.State(); err != nil {
				return err
			} else if len(state.Requests) > 0 {
				return c.listRequests(state.Requests)
			}
		}
		select {
		case event, open := <-events:
			look = event.Type == wire.PendingChanged
			if !open {
				err = errStreamEnded
			}
		case <-timeout:
			err = errors.New("no request came in time")
		}
	}
	if ctx.Err() != nil {
		return errQuiet
	}
	return err
}

func (c *cli) events() *cobra.Command {
	known := []string{
		wire.PendingChanged, wire.Decided, wire.DenialsChanged, wire.ModeChanged, wire.PolicyChanged, wire.Reported, wire.Noticed,
		wire.LossesChanged, wire.Checkpointed, wire.StateChanged, wire.ShardEnded, wire.RemotesChanged,
	}
	var types []string
	command := &cobra.Command{
		Use: "events", Short: "Stream events as JSON lines", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if at := slices.IndexFunc(types, func(name string) bool { return !slices.Contains(known, name) }); at >= 0 {
				return usageError{fmt.Errorf("%q is not a type of event: use %s", types[at], strings.Join(known, ", "))}
			}
			ctx, stop := interruptible()
			defer stop()
			events, err := c.bridge.Listen(ctx)
			if err != nil {
				return err
			}
			for event := range events {
				if len(types) > 0 && !slices.Contains(types, event.Type) {
					continue
				}
				if err := printJSON(event); err != nil {
					return err
				}
			}
			if ctx.Err() == nil {
				return errStreamEnded
			}
			return nil
		},
	}
	command.Flags().StringSliceVar(&types, "type", nil, "only events of this `TYPE`: "+strings.Join(known, ", "))
	return command
}

func (c *cli) watch() *cobra.Command {
	return &cobra.Command{
		Use: "watch", Short: "Show cards in this terminal", Args: cobra.NoArgs,
		Long: `Show cards in this terminal. Type one of these, then Enter:

  y  allow            a  allow for the run     !  always allow
  n  deny             x  always deny           other text denies with that reason

Shift-Tab steps the mode of the card's shard or, with no card, the global mode.`,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := interruptible()
			defer stop()
			cards, restore, err := console.Open(c.store)
			if err != nil {
				return err
			}
			defer restore()
			return cards.Run(ctx)
		},
	}
}
