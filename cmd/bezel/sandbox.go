package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bezel/agents/setup"
	"bezel/approval/gitrepo"
	"bezel/approval/shell"
	"bezel/internal/sandbox"
	"bezel/internal/warden"
)

func (c *cli) sandbox() *cobra.Command {
	command := &cobra.Command{
		Use: "sandbox [-- COMMAND…]", Short: "Run a command confined, as full-auto would; with none, test the sandbox", Args: cobra.ArbitraryArgs,
		Example: "  bezel sandbox -- npm test\n  bezel sandbox -- sh -c 'touch ~/outside'",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return c.runConfined(args)
			}
			proof := c.prove()
			var err error
			if c.json {
				err = printJSON(proof)
			} else {
				sayProof(proof)
			}
			if err == nil && proof.Flaw() != "" {
				return errQuiet
			}
			return err
		},
	}
	command.Flags().SetInterspersed(false)
	return command
}

func (c *cli) runConfined(program []string) error {
	hook, err := setup.HookProgram()
	if err != nil {
		return err
	}
	here, err := c.store.Here()
	if err != nil {
		return err
	}
	policy := c.store.Policy(here)
	for _, fault := range policy.Faults {
		warn(fault)
	}
	words := make([]string, len(program))
	for i, word := range program {
		words[i] = shell.Quote(word)
	}
	policy.Place.GitFiles = gitrepo.NamedFiles(os.Getenv)
	ticket, err := sandbox.Issue(sandbox.Job{Command: strings.Join(words, " "), Scope: sandbox.ScopeOf(policy.Policy, here.Dir)})
	if err != nil {
		return err
	}
	return exitCode(ticket.Run(hook, program, warden.Of))
}

func (c *cli) prove() sandbox.Proof { return c.setup().Prove() }

func sayProof(proof sandbox.Proof) {
	for _, line := range proof.Lines() {
		say("%s", line)
	}
}
