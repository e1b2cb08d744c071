package main

import (
	"bufio"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/agents/setup"
)

func (c *cli) importRules() *cobra.Command {
	var yes, dryRun bool
	command := &cobra.Command{
		Use: "import [AGENT…]", Short: "Turn agents' own allow, ask and deny lists into rules that hold for every agent",
		ValidArgs: agents.Names(), Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, names []string) error {
			list, err := named(names)
			if err != nil {
				return err
			}
			imports, err := c.setup().Imports(list)
			if err != nil {
				return err
			}
			if err := c.preview(imports); err != nil || dryRun || !anyRules(imports) {
				return err
			}
			if !yes {
				if c.json { // which has no room for a question
					return nil
				}
				i := &interview{answers: bufio.NewScanner(os.Stdin)}
				agreed := i.confirm("Add these rules?", "yes")
				if i.err != nil {
					return errors.New("there was no answer, so nothing was added; --yes adds them")
				}
				if !agreed {
					return nil
				}
			}
			return c.adopt(imports)
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "add the rules without asking")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only show them")
	return command
}

func anyRules(imports []setup.Import) bool {
	return slices.ContainsFunc(imports, func(item setup.Import) bool { return len(item.Rules) > 0 })
}

func (c *cli) preview(imports []setup.Import) error {
	return list(c, imports, "There is nothing to import.", "FILE ENTRY BECOMES", func(item setup.Import) []any {
		becomes := "left out: " + item.LeftOut
		if len(item.Rules) > 0 && item.Rules[0].Gem != "" {
			becomes = item.Rules[0].String() + " in " + c.tilde(item.Rules[0].Gem)
		} else if len(item.Rules) > 0 {
			becomes = item.Rules[0].String()
		}
		return []any{c.tilde(item.File), item.Entry, becomes}
	})
}

func (c *cli) adopt(imports []setup.Import) error {
	count := 0
	err := c.loosen(func() (err error) {
		count, err = c.setup().Adopt(imports)
		return err
	})
	if err == nil && !c.json {
		say("Rules added: %d. bezel rules lists them.", count)
	}
	return err
}
