package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/panels/card"
)

func number(text string) (int, error) {
	id, err := strconv.Atoi(strings.TrimPrefix(text, "#"))
	if err != nil {
		return 0, usageError{fmt.Errorf("%q is not a number", text)}
	}
	return id, nil
}

func (c *cli) pending() *cobra.Command {
	return &cobra.Command{
		Use: "pending", Short: "List the requests that wait for an answer", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			state, err := c.bridge.State()
			if err != nil {
				return err
			}
			return c.listRequests(state.Requests)
		},
	}
}

func (c *cli) listRequests(requests []wire.Request) error {
	return list(c, requests, "Nothing is waiting.", "ID GEM AGENT TOOL TARGET", func(r wire.Request) []any {
		why := r.Reason
		if r.Risk == approval.Sensitive || r.Risk == approval.Destructive {
			why = string(r.Risk) + ": " + why
		}
		if stake := card.AtStake(r.Stake); stake != "" {
			why += ". " + strings.TrimSuffix(stake, ".")
		}
		if r.WithLead != "" {
			why += "; with its lead"
		}
		return []any{r.ID, onHost(r.Host, filepath.Base(r.Gem)), r.Agent, r.Tool, r.Target + "  (" + why + ")"}
	})
}

func (c *cli) approve() *cobra.Command {
	answer := wire.Answer{Decision: approval.Allow}
	var all bool
	var labels []string
	command := &cobra.Command{
		Use: "approve ID | --all", Short: "Allow a request, accept a plan, trust a project or keep a git hook", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if all == (len(args) == 1) {
				return usageError{errors.New("give one request's id, or --all")}
			} else if all {
				return c.approveAll()
			}
			return c.decide(args[0], answer, labels)
		},
	}
	command.Flags().BoolVar(&all, "all", false, "allow the routine calls: none that is sensitive or destructive, and no plan or question")
	command.Flags().BoolVar(&answer.Always, "always", false, "also save a rule")
	command.Flags().BoolVar(&answer.ForRun, "for-run", false, "also allow the like of it for the rest of this session")
	command.Flags().StringArrayVar(&labels, "answer", nil, "answer a question with `TEXT`; repeat for each question")
	revisionFlag(command, &answer)
	command.MarkFlagsMutuallyExclusive("all", "always", "for-run", "answer")
	command.MarkFlagsMutuallyExclusive("all", "revision")
	return command
}

func (c *cli) approveAll() error {
	state, err := c.bridge.State()
	if err != nil {
		return err
	}
	var ids []int
	for _, r := range state.Requests {
		ids = append(ids, r.ID)
	}
	batch, err := c.bridge.AllowAll(ids)
	switch {
	case err != nil:
		return err
	case c.json:
		return printJSON(batch)
	case batch.Left > 0:
		return c.done("%s", card.Left(batch))
	}
	return c.done("Allowed %d.", batch.Allowed)
}

func (c *cli) deny() *cobra.Command {
	answer := wire.Answer{Decision: approval.Deny}
	command := &cobra.Command{
		Use: "deny ID", Short: "Deny a request, reject a plan or undo a git hook", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return c.decide(args[0], answer, nil) },
	}
	command.Flags().StringVar(&answer.Reason, "reason", "", "tell the agent `TEXT`")
	command.Flags().BoolVar(&answer.Always, "always", false, "also save a deny rule")
	command.Flags().BoolVar(&answer.Stop, "stop", false, "also stop the agent's run")
	revisionFlag(command, &answer)
	command.MarkFlagsMutuallyExclusive("always", "stop")
	return command
}

func revisionFlag(command *cobra.Command, answer *wire.Answer) {
	command.Flags().IntVar(&answer.Revision, "revision", 0, "fail unless the request still has this `REVISION`, from pending --json")
}

func (c *cli) decide(text string, answer wire.Answer, labels []string) error {
	id, err := number(text)
	if err != nil {
		return err
	}
	if len(labels) > 0 {
		request, err := c.bridge.Request(id)
		if err != nil {
			return err
		}
		if len(labels) != len(request.Call.Questions) {
			return fmt.Errorf("request %d has %d questions, and got %d answers", id, len(request.Call.Questions), len(labels))
		}
		quiz := card.Quiz{Questions: request.Call.Questions}
		for _, label := range labels {
			given, _ := quiz.Give(label)
			answer.Answers = given.Answers
		}
	}
	result, err := c.bridge.Decide(id, answer)
	if err != nil {
		return err
	}
	verb := map[approval.Decision]string{approval.Allow: "Allowed", approval.Deny: "Denied"}[answer.Decision]
	return c.done("%s", strings.TrimSuffix(fmt.Sprintf("%s %d: %s", verb, id, result.Note), ": ")+".")
}

func (c *cli) retry() *cobra.Command {
	return &cobra.Command{
		Use: "retry ID", Short: "Let a denied call through once; status lists the denials", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			id, err := number(args[0])
			if err == nil {
				err = c.bridge.Retry(id)
			}
			if err != nil {
				return err
			}
			return c.done("That call will pass once, the next time that its agent tries it.")
		},
	}
}
