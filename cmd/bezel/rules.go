package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bezel/agents/setup"
	"bezel/approval/rules"
	"bezel/approval/shell"
	"bezel/bridge/history"
	"bezel/gems"
)

func (c *cli) rules() *cobra.Command {
	show := func(*cobra.Command, []string) error { return c.listRules() }
	command := &cobra.Command{Use: "rules", Short: "List and change your rules", Args: cobra.NoArgs, RunE: show}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List your rules in the order checked, with their problems", Args: cobra.NoArgs, RunE: show},
		c.addRule(),
		c.importRules(),
		c.removeRule(),
		c.ruleEdit("move N TO", "Move a rule to another place", 2, func(list []rules.Rule, at []int) []rules.Rule { return rules.Move(list, at[0], at[1]) }),
		c.ruleEdit("clean", "Remove the rules that can never match", 0, func(list []rules.Rule, _ []int) []rules.Rule { return rules.Clean(list) }),
		&cobra.Command{Use: "edit", Short: "Edit your rules as text, in $VISUAL or $EDITOR", Args: cobra.NoArgs, RunE: c.editRules},
		&cobra.Command{Use: "suggest", Short: "Offer the few rules that would have saved the most cards", Args: cobra.NoArgs, RunE: c.suggestRules},
	)
	return command
}

type listedRule struct {
	Number int `json:"number"`
	rules.Rule
	Problem string `json:"problem,omitempty"`
	KeptBy  string `json:"keptBy,omitempty"` // the agent in whose own settings it stands
}

// kept lists the rules that agents keep for the known gems. Their numbers follow those of the user's own.
func (c *cli) kept() (list []setup.Kept) {
	records, _ := c.store.Records() // the gem around this folder is known without them
	here, _ := c.store.Here()
	roots := []string{here.Root, here.Tree}
	for _, record := range records {
		roots = append(roots, record.Root)
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		if root != "" && root != c.store.Home {
			list = append(list, c.setup().KeptIn(root)...)
		}
	}
	return list
}

func (c *cli) removeRule() *cobra.Command {
	command := c.ruleEdit("remove N", "Remove a rule, also one that an agent keeps", 1, func(list []rules.Rule, at []int) []rules.Rule {
		return slices.Delete(list, at[0], at[0]+1)
	})
	removeOwn := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		n, _ := number(args[0]) // removeOwn says what is wrong with it, or with the file
		own, err := c.store.Rules()
		kept := c.kept()
		if err != nil || n <= len(own) || n > len(own)+len(kept) {
			return removeOwn(command, args)
		}
		rule := kept[n-len(own)-1]
		if err := c.change(rule.Revoke); err != nil {
			return err
		}
		return c.done("That removes %s from %s.", rule.Entry, c.tilde(rule.File))
	}
	return command
}

func (c *cli) listRules() error {
	all, err := c.store.Rules()
	if err != nil {
		return err
	}
	var listed []listedRule
	for i, problem := range rules.Review(all) {
		listed = append(listed, listedRule{Number: i + 1, Rule: all[i], Problem: problem.Text})
	}
	for _, rule := range c.kept() {
		rule.AddedBy = "kept by " + rule.Agent.Title
		listed = append(listed, listedRule{Number: len(listed) + 1, Rule: rule.Rule, KeptBy: rule.Agent.Name})
	}
	return list(c, listed, "You have no rules.", "N RULE GEM ADDED-BY LAST-USED PROBLEM", func(r listedRule) []any {
		used := "never"
		if r.KeptBy != "" {
			used = "-"
		} else if !r.LastUsedAt.IsZero() {
			used = r.LastUsedAt.Local().Format(time.DateOnly)
		}
		return []any{r.Number, r.Rule, cmp.Or(c.tilde(r.Gem), "all"), cmp.Or(r.AddedBy, "-"), used, r.Problem}
	})
}

func (c *cli) addRule() *cobra.Command {
	var rule rules.Rule
	var here bool
	command := &cobra.Command{
		Use: "add allow|ask|deny TOOL PATTERN", Short: "Add a rule: a deny or ask first, an allow last", Args: cobra.MinimumNArgs(3),
		Example: "  bezel rules add allow shell 'npm test' --gem\n  bezel rules add deny write 'src/secret/**'",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 3 {
				return usageError{fmt.Errorf("put the pattern in quotes: %s", shell.Quote(strings.Join(args[2:], " ")))}
			}
			rule.Action, rule.Tool, rule.Match = rules.Action(args[0]), args[1], args[2]
			if err := rule.Validate(); err != nil || rule.Match == "" {
				return usageError{cmp.Or(err, errors.New("an empty pattern matches nothing"))}
			}
			if here {
				shard, err := c.store.Here()
				if err != nil {
					return err
				}
				rule.Gem = shard.Root
			}
			apply := c.loosen
			if rule.Action == rules.Deny {
				apply = c.change
			}
			if err := apply(func() error { return c.store.AddRules(rule.Gem, "command line", rule) }); err != nil {
				return err
			}
			all, _ := c.store.Rules() // it has just been written
			if at := rules.Index(all, rule); at >= 0 && rules.Review(all)[at].Text != "" {
				warn(rules.Review(all)[at].Text)
			}
			if rule.Kind() == "" && !strings.HasPrefix(rule.Tool, "mcp_") && rules.Compile(rule)[0].Doubt() == "" {
				warn(rule.Tool + " is not a kind of call, such as shell, read or write, so the rule holds only for an agent's tool of that name")
			}
			return c.done("Added %s.", rule)
		},
	}
	command.Flags().BoolVar(&rule.Exact, "exact", false, "match one target only; * is a plain character")
	command.Flags().BoolVar(&here, "gem", false, "hold only in the gem around this folder")
	return command
}

// ruleEdit makes a command whose arguments are rules' numbers.
func (c *cli) ruleEdit(use, short string, numbers int, edit func(list []rules.Rule, at []int) []rules.Rule) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(numbers),
		RunE: func(_ *cobra.Command, args []string) error {
			var places []int
			for _, arg := range args {
				n, err := number(arg)
				if err != nil {
					return err
				}
				places = append(places, n-1)
			}
			summary := ""
			change := func(before []rules.Rule) ([]rules.Rule, error) {
				if at := slices.IndexFunc(places, func(place int) bool { return place < 0 || place >= len(before) }); at >= 0 {
					return nil, fmt.Errorf("it has no rule %d; see bezel rules", places[at]+1)
				}
				after := edit(slices.Clone(before), places)
				summary = rules.Changes(before, after)
				return after, nil
			}
			if err := c.loosen(func() error { return c.store.EditRules(change) }); err != nil {
				return err
			}
			return c.done("That %s.", summary)
		},
	}
}

func (c *cli) editRules(*cobra.Command, []string) error {
	base, err := c.store.RulesText()
	err = cmp.Or(c.bridge.RequirePerson(), err)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp("", "bezel-rules-*.json")
	if err != nil {
		return err
	}
	if _, err := draft.Write(base); cmp.Or(err, draft.Close()) != nil {
		return fmt.Errorf("cannot write %s", draft.Name())
	}
	editor := exec.Command("/bin/sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$1"`, "sh", draft.Name())
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = editor.Run()
	edited, unreadable := os.ReadFile(draft.Name())
	err = cmp.Or(err, unreadable)
	if err == nil {
		err = c.loosen(func() error { return c.store.SaveRulesText(base, edited) })
	}
	if err != nil {
		return fmt.Errorf("%w; your edit is kept in %s", err, draft.Name())
	}
	before, _ := gems.ParseRules(base) // a broken file held no rules that can be compared
	after, _ := gems.ParseRules(edited)
	return cmp.Or(os.Remove(draft.Name()), c.done("That %s.", rules.Changes(before, after)))
}

func (c *cli) suggestRules(*cobra.Command, []string) error {
	suggestions, err := history.Suggestions(c.store)
	if err != nil {
		return err
	}
	const none = "No rule would have saved more than one card."
	return list(c, suggestions, none, "CARDS GEM COMMAND", func(s history.Suggestion) []any {
		command := "bezel rules add --gem"
		if s.Exact {
			command += " --exact"
		}
		return []any{s.Saves, c.tilde(s.Gem), fmt.Sprintf("%s allow %s %s", command, shell.Quote(s.Tool), shell.Quote(s.Match))}
	})
}
