package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"bezel/approval"
	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/internal/folder"
	"bezel/internal/undo/checkpoint"
	"bezel/internal/visible"
	"bezel/panels/card"
)

type statusReport struct {
	Running bool          `json:"running"`
	PID     int           `json:"pid,omitempty"`
	Socket  string        `json:"socket"`
	Paused  bool          `json:"paused"`
	Mode    approval.Mode `json:"mode"`
	Gem     string        `json:"gem"`
	GemMode approval.Mode `json:"gemMode"`
	Pending int           `json:"pending"`
	Shards  int           `json:"shards"`
	Denials []wire.Denial `json:"denials"`
	Faults  []string      `json:"faults"`
	Losses  []wire.Loss   `json:"losses"`
}

func (c *cli) status() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the bridge, the mode, denials and faults; exit 1 if no bridge runs", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			state, down := c.bridge.State()
			if down != nil && !errors.Is(down, client.ErrDown) {
				return down
			}
			here, _ := c.store.Here() // in a folder that has gone, the global policy is all there is
			policy := c.store.Policy(here)
			report := statusReport{
				Running: down == nil, PID: state.PID, Socket: folder.Socket(c.store.Dir),
				Paused: policy.Paused, Mode: cmp.Or(policy.Settings.Mode, approval.Off),
				Gem: here.Root, GemMode: policy.Mode, Pending: len(state.Requests), Shards: len(state.Shards),
				Denials: append([]wire.Denial{}, state.Denials...), Losses: append([]wire.Loss{}, state.Losses...),
				Faults: append([]string{}, slices.Compact(slices.Sorted(slices.Values(append(state.Faults, policy.Faults...))))...),
			}
			if c.json {
				return cmp.Or(printJSON(report), down)
			}
			bridge, global := fmt.Sprintf("running (pid %d)", state.PID), string(report.Mode)
			if !report.Running {
				bridge = "not running"
			}
			if report.Paused {
				global += ", paused"
			}
			say("bridge    %s", bridge)
			say("global    %s", global)
			say("here      %s, by the %s, in %s", policy.Mode, policy.Link, c.tilde(here.Root))
			say("shards    %d", report.Shards)
			say("waiting   %d", report.Pending)
			for _, d := range report.Denials {
				say("denial    %d: %s %s: %s", d.ID, onHost(d.Host, d.Tool), visible.Short(d.Target, 200), d.Reason)
			}
			for _, loss := range report.Losses {
				undo := card.UndoCommand(loss.Checkpoints)
				if loss.Host != "" { // here the same numbers name other checkpoints
					undo += ", on that machine"
				}
				say("lost      %s, in %s: %s", checkpoint.Some(loss.Files), c.place(loss.Host, loss.Gem), undo)
			}
			for _, fault := range report.Faults {
				say("fault     %s", fault)
			}
			return down
		},
	}
}

func (c *cli) shards() *cobra.Command {
	return &cobra.Command{
		Use: "shards", Short: "List agent sessions, with their gem, lead, mode, state and task", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			state, err := c.bridge.State()
			if err != nil {
				return err
			}
			return list(c, state.Shards, "No agent session has been seen.", "ID AGENT GEM BRANCH LEAD MODE SET-BY STATE TASK", func(s wire.Shard) []any {
				return []any{s.ID, s.Agent, c.place(s.Host, s.Gem), cmp.Or(s.Branch, "-"), cmp.Or(s.Lead, "-"), s.Mode, s.Link, s.State, visible.Short(s.Task, 60)}
			})
		},
	}
}
