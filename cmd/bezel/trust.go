package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"bezel/gems"
)

type trustedGem struct {
	Gem   string `json:"gem"`
	Trust string `json:"trust"`
}

func (c *cli) trust() *cobra.Command {
	command := &cobra.Command{
		Use: "trust", Short: "Trust the mode and allow rules in this gem's own files, until they change", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return c.trustHere() },
	}
	distrust := func(name, short, result string, write func(*gems.Store, string) error) *cobra.Command {
		return &cobra.Command{
			Use: name, Short: short, Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				here, err := c.store.Here()
				if err == nil {
					err = c.loosen(func() error { return write(c.store, here.Root) })
				}
				if err != nil {
					return err
				}
				return c.done(result, c.tilde(here.Root))
			},
		}
	}
	command.AddCommand(
		distrust("forget", "Forget your answer for this gem", "%s is no longer trusted.", (*gems.Store).ForgetTrust),
		distrust("never", "Ignore this gem's own files, and never ask", "%s is not trusted, and Bezel will not ask again.",
			(*gems.Store).NeverTrust),
		&cobra.Command{Use: "list", Short: "List the gems that you have answered for", Args: cobra.NoArgs, RunE: c.listTrust},
	)
	return command
}

func (c *cli) trustHere() error {
	here, err := c.store.Here()
	if err != nil {
		return err
	}
	policy := c.store.Policy(here)
	if len(policy.Faults) > 0 {
		return errors.New("nothing is trusted while a file cannot be read: " + policy.Faults[0])
	}
	if err := c.loosen(func() error { return c.store.Trust(here.Root, policy.Claims) }); err != nil {
		return err
	}
	var lines [][2]string
	for i, claim := range policy.Claims {
		policy.Claims[i].Trusted, policy.Claims[i].Widens = true, false
		for _, line := range claim.Lines() {
			lines = append(lines, [2]string{c.tilde(claim.File), line})
		}
	}
	if c.json {
		return printJSON(append([]gems.Claim{}, policy.Claims...))
	}
	return list(c, lines, "This gem's files set no mode and no allow rules, so there is nothing to trust.", "FILE NOW-TRUSTED", func(line [2]string) []any {
		return []any{line[0], line[1]}
	})
}

func (c *cli) listTrust(*cobra.Command, []string) error {
	records, err := c.store.Records()
	if err != nil {
		return err
	}
	var answered []trustedGem
	for _, record := range slices.DeleteFunc(records, func(r gems.Record) bool { return r.Trust() == "" }) {
		answered = append(answered, trustedGem{record.Root, record.Trust()})
	}
	return list(c, answered, "You have trusted no gem.", "GEM TRUST", func(g trustedGem) []any { return []any{c.tilde(g.Gem), g.Trust} })
}
