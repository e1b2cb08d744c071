package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/gems"
)

func modeNames() (names []string) {
	for _, mode := range approval.Modes() {
		names = append(names, string(mode))
	}
	return names
}

// modeFlag reads a flag that may be empty.
func modeFlag(text string) (mode approval.Mode, err error) {
	if err := mode.UnmarshalText([]byte(text)); err != nil {
		return "", usageError{err}
	}
	return mode, nil
}

func (c *cli) mode() *cobra.Command {
	var global bool
	var shard string
	help := "Show or set the mode of the gem around this folder.\n"
	for _, mode := range approval.Modes() {
		help += fmt.Sprintf("\n  %-10s %s", mode, mode.Summary())
	}
	command := &cobra.Command{
		Use: "mode [MODE | default]", Short: "Show or set what is approved with no rule", Long: help + "\n  default    follow the next link of the chain",
		ValidArgs: append(modeNames(), "default"), Args: cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			here, err := c.store.Here()
			if global {
				here, err = gems.Shard{}, nil
			}
			if err == nil && len(args) > 0 {
				err = c.setMode(strings.Join(args, " "), here, shard)
			}
			if err != nil {
				return err
			} else if shard != "" {
				return c.showShardMode(shard)
			}
			return c.showMode(c.store.Policy(here))
		},
	}
	command.Flags().BoolVar(&global, "global", false, "the global mode, for gems that set none")
	command.Flags().StringVar(&shard, "shard", "", "the override of the session with this `ID`")
	command.MarkFlagsMutuallyExclusive("global", "shard")
	return command
}

func (c *cli) setMode(name string, here gems.Shard, shard string) error {
	mode, err := approval.ParseMode(name)
	switch {
	case err != nil && !strings.EqualFold(name, "default"):
		return usageError{err}
	case shard != "":
		found, _ := c.findShard(shard) // the bridge then says why not
		return c.bridge.SetShardMode(cmp.Or(found.ID, shard), wire.ShardMode{Mode: mode})
	case here.Root == "":
		return c.loosen(func() error { return c.store.Set("mode", cmp.Or(mode, approval.Off)) })
	case here.Tree == "":
		return errors.New("this folder is not a project, so it has no mode of its own; use --global")
	}
	return c.loosen(func() error {
		note, err := c.store.WriteGemMode(here.Root, mode)
		if note != "" {
			warn(note)
		}
		return err
	})
}

type modeReport struct {
	Mode approval.Mode `json:"mode"`
	Link gems.Link     `json:"link"`
	File string        `json:"file,omitempty"`
}

func (c *cli) printMode(report modeReport) error {
	if c.json {
		return printJSON(report)
	}
	here, _ := c.store.Here() // in a folder that has gone, the global setting is all there is
	summary := approval.Policy{Mode: report.Mode, Sandbox: c.store.Policy(here).Sandbox}.Summary()
	say("%s, by the %s: it %s", report.Mode, strings.TrimSpace(string(report.Link)+" "+c.tilde(report.File)), summary)
	return nil
}

func (c *cli) showMode(policy gems.Policy) error {
	if err := c.printMode(modeReport{policy.Mode, policy.Link, policy.LinkFile}); err != nil {
		return err
	}
	c.warnAbout(policy)
	if policy.Fault != "" {
		return errQuiet
	}
	return nil
}

// warnAbout says what keeps a policy from being what its files seem to say.
func (c *cli) warnAbout(policy gems.Policy) {
	for _, fault := range policy.Faults {
		warn("automatic approval has stopped: " + fault)
	}
	for _, claim := range policy.Untrusted() {
		warn(fmt.Sprintf("%s is not trusted, so this is ignored: %s; see bezel trust", c.tilde(claim.File), strings.Join(claim.Lines(), "; ")))
	}
	for _, doubt := range policy.Doubts() {
		warn(doubt)
	}
	if policy.Paused {
		warn("auto-approvals are paused; see bezel resume")
	}
}

func (c *cli) findShard(id string) (wire.Shard, error) {
	state, err := c.bridge.State()
	if err != nil {
		return wire.Shard{}, err
	}
	id = strings.TrimPrefix(id, "#")
	those := func(has func(whole, part string) bool) []wire.Shard {
		return slices.DeleteFunc(slices.Clone(state.Shards), func(s wire.Shard) bool { return !has(s.ID, id) })
	}
	matches := those(strings.HasPrefix)
	if len(matches) == 0 { // a card shows the end
		matches = those(strings.HasSuffix)
	}
	if at := slices.IndexFunc(matches, func(s wire.Shard) bool { return s.ID == id || len(matches) == 1 }); at >= 0 {
		return matches[at], nil
	}
	return wire.Shard{}, fmt.Errorf("%d shards have an id that starts or ends with %q; see bezel shards", len(matches), id)
}

func (c *cli) showShardMode(id string) error {
	shard, err := c.findShard(id)
	if err != nil {
		return err
	}
	return c.printMode(modeReport{Mode: shard.Mode, Link: shard.Link})
}

func (c *cli) pause() *cobra.Command {
	return &cobra.Command{
		Use: "pause", Short: "Ask about everything, until resume", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := c.change(c.store.Pause); err != nil {
				return err
			}
			for _, r := range c.awaitRemotes(func(r wire.Remote) bool { return r.Paused }) {
				warn("the pause has not reached " + r.Host + ", which is " + r.Standing())
			}
			return c.done("Auto-approvals are paused, until bezel resume.")
		},
	}
}

func (c *cli) resume() *cobra.Command {
	return &cobra.Command{
		Use: "resume", Short: "Approve automatically again", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := c.loosen(c.store.Resume); err != nil {
				return err
			}
			for _, r := range c.awaitRemotes(func(r wire.Remote) bool { return !r.Paused }) {
				warn(r.Host + " is still paused; run bezel resume there")
			}
			return c.done("Auto-approvals have resumed.")
		},
	}
}
