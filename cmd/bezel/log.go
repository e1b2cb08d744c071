package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/internal/recap"
	"bezel/internal/visible"
	"bezel/panels/card"
)

const sinceHelp = "only from this `TIME` on: 90m, 2h, 3d, today, 14:30 or a date"

func (c *cli) log() *cobra.Command {
	var limit int
	var filter history.Filter
	var since, outcome string
	command := &cobra.Command{
		Use: "log", Short: "Show the history of calls and decisions, oldest first", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if c.json && !command.Flags().Changed("last") {
				limit = 0
			}
			none := "Nothing has been decided yet."
			if filter != (history.Filter{}) || since+outcome != "" {
				none = "Nothing matches."
			}
			err := c.complete(&filter, since, outcome)
			if err != nil {
				return usageError{err}
			}
			entries, err := filter.Read(c.store.Dir, limit)
			if err != nil {
				return err
			}
			return list(c, entries, none, "TIME ID GEM OUTCOME BY TOOL TARGET", logRow)
		},
	}
	flags := command.Flags()
	flags.IntVarP(&limit, "last", "n", 50, "only the last `N` entries; 0 for all, which is the default with --json")
	flags.StringVar(&filter.Gem, "gem", "", "only this `GEM`, by its name or a folder in it")
	flags.StringVar(&filter.Agent, "agent", "", "only this `AGENT`")
	flags.StringVar(&filter.Shard, "shard", "", "only the `SHARD` whose id starts or ends so")
	flags.StringVar(&since, "since", "", sinceHelp)
	flags.StringVar(&outcome, "outcome", "", "only this `OUTCOME`, such as allowed, denied or unasked")
	flags.StringVar(&filter.Search, "search", "", "only those with this `TEXT` in their target, tool, reason, task or branch")
	return command
}

// complete turns what was typed into what the history holds.
func (c *cli) complete(filter *history.Filter, since, outcome string) (err error) {
	if strings.Contains(filter.Gem, "/") || filter.Gem == "." || filter.Gem == ".." {
		folder, _ := filepath.Abs(filter.Gem) // in a folder that has gone, nothing matches
		filter.Gem = cmp.Or(c.store.Find(folder).Root, filter.Gem)
	}
	filter.Shard = strings.TrimPrefix(filter.Shard, "#")
	if filter.Agent != "" {
		agent, err := agents.Find(filter.Agent)
		if err != nil {
			return err
		}
		filter.Agent = agent.Name
	}
	if since != "" {
		filter.Since, err = history.ParseSince(since, time.Now())
	}
	if outcome != "" && err == nil {
		filter.Outcome, err = history.ParseOutcome(outcome)
	}
	return err
}

func logRow(e history.Entry) []any {
	id := "-"
	if e.ID != 0 {
		id = strconv.Itoa(e.ID)
	}
	if e.Confined != nil {
		e.Reason = map[bool]string{true: "confined", false: "not confined"}[*e.Confined] + "; " + e.Reason
	}
	if e.Channel == wire.ViaPhone || e.Channel == wire.ViaSSH {
		e.By += " by " + e.Channel
	}
	when, target := e.Time.Local().Format("Jan 02 15:04:05"), visible.Short(e.Readable(), 120)
	return []any{when, id, filepath.Base(e.Gem), e.Words(), cmp.Or(e.By, "-"), e.Tool, target + "  (" + e.Reason + ")"}
}

func (c *cli) recap() *cobra.Command {
	var typed string
	command := &cobra.Command{
		Use: "recap", Short: "Say what each session has done while you were away", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			since, err := history.ParseSince(typed, time.Now())
			if err != nil {
				return usageError{err}
			}
			state, down := c.bridge.State()
			if down != nil {
				warn("no session's state is known, since " + down.Error())
			}
			accounts, err := recap.Read(c.store, since, state)
			if down != nil {
				for i := range accounts {
					accounts[i].State = "unknown"
				}
			}
			if c.json {
				return cmp.Or(printJSON(accounts), err)
			}
			c.printRecap(accounts, since)
			return err
		},
	}
	command.Flags().StringVar(&typed, "since", "8h", sinceHelp)
	return command
}

func (c *cli) printRecap(accounts []recap.Account, since time.Time) {
	when := since.Local().Format("Mon 2 Jan 15:04")
	if len(accounts) == 0 {
		say("Nothing has happened since %s.", when)
		return
	}
	say("Since %s:", when)
	for _, a := range accounts {
		fmt.Println()
		say("%s: %s", card.Heading(a.Origin), a.Status())
		if a.Task != "" {
			say("  “%s”", a.Task)
		}
		for _, line := range a.Lines() {
			say("  %s", line)
		}
		if len(a.Checkpoints) > 0 {
			say("  To undo, in %s: %s", c.tilde(a.Gem), card.UndoCommand(a.Checkpoints))
		}
	}
}
