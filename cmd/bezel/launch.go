package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/folder"
)

func (c *cli) launch() *cobra.Command {
	var override, fallback, lead string
	command := &cobra.Command{
		Use: "run [flags] -- AGENT [ARGUMENT…]", Short: "Start an agent with a mode of its own, or with a lead", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			overrideMode, err := modeFlag(override)
			defaultMode, wrongDefault := modeFlag(fallback)
			err = cmp.Or(err, wrongDefault)
			if err == nil && (overrideMode.Wider(approval.Plan) || defaultMode != "" || lead != "") {
				err = c.bridge.RequirePerson()
			}
			if err == nil && lead != "" {
				lead, err = c.prepareWorker(lead)
			}
			if err != nil {
				return err
			}
			return become(args, map[string]string{wire.OverrideVariable: string(overrideMode), wire.DefaultVariable: string(defaultMode), wire.LeadVariable: lead})
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().StringVar(&override, "approval", "", "the session's `MODE`, whatever its gem says")
	command.Flags().StringVar(&fallback, "default-approval", "", "the session's `MODE`, unless its gem sets one")
	command.Flags().StringVar(&lead, "lead", "", "the `SHARD` that is asked first; see bezel shards")
	return command
}

// become replaces this process with the agent, so that the terminal, signals and exit status are the agent's own.
func become(args []string, settings map[string]string) error {
	program, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	if agent, err := agents.Find(filepath.Base(args[0])); err == nil && agent.Launch != nil {
		args = append(args[:1:1], agent.Launch(args[1:])...)
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := settings[name]
		return replaced
	})
	for name, value := range settings {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return syscall.Exec(program, args, env)
}

// prepareWorker puts the report commands on PATH, and returns the lead's whole id.
func (c *cli) prepareWorker(lead string) (string, error) {
	if shard, err := c.findShard(lead); err != nil {
		warn(err.Error() + "; until the lead is there, this worker's cards come to you")
	} else {
		lead = shard.ID
	}
	dir := filepath.Join(c.store.Dir, "reports")
	self, err := os.Executable()
	err = errors.Join(err, folder.Make(dir), os.Setenv("PATH", dir+":"+os.Getenv("PATH")))
	for _, name := range approval.Reports() {
		err = cmp.Or(err, renameio.Symlink(self, filepath.Join(dir, name)))
	}
	return lead, err
}

func (c *cli) report() *cobra.Command {
	return &cobra.Command{
		Use: "report KIND [TEXT…]", Short: "Tell this worker's lead; the quest_* commands run this", Hidden: true, Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			result, err := c.bridge.Report(wire.Report{Kind: args[0], Text: strings.Join(args[1:], " "), Lead: os.Getenv(wire.LeadVariable)})
			if err != nil {
				return err
			}
			return c.done("%s", cmp.Or(result.Note, "Reported."))
		},
	}
}
