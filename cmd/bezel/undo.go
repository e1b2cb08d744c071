package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bezel/approval/disk"
	"bezel/internal/undo"
	"bezel/internal/undo/checkpoint"
	"bezel/internal/visible"
)

// undoFlags are those of "bezel undo".
type undoFlags struct{ list, turn, dryRun, yes bool }

func (c *cli) undo() *cobra.Command {
	var flags undoFlags
	command := &cobra.Command{
		Use: "undo [ID…] [-- PATH…]", Short: "Take back what an agent's call did to this gem's files", Args: cobra.ArbitraryArgs,
		Example: "  bezel undo --list\n  bezel undo --turn\n  bezel undo 12 -- notes.md",
		RunE: func(command *cobra.Command, args []string) error {
			if flags.list && len(args) > 0 {
				return usageError{errors.New("--list takes no id or path; to see one checkpoint, use --dry-run")}
			}
			choice, err := c.undoChoice(args, command.ArgsLenAtDash())
			if err != nil {
				return err
			}
			choice.Turn = flags.turn
			if !flags.list { // even a preview may show what the agent is not to read
				err = c.bridge.RequirePerson()
			}
			if err != nil {
				return err
			}
			undoer := undo.For(c.store)
			if err := undoer.Settle(command.Context(), choice.Gem); err != nil {
				warn(err.Error())
			}
			if flags.list {
				return c.listCheckpoints(undoer.Store, choice.Gem)
			}
			return c.takeBack(command.Context(), undoer, choice, flags)
		},
	}
	command.Flags().BoolVar(&flags.list, "list", false, "list this gem's checkpoints, newest first")
	command.Flags().BoolVar(&flags.turn, "turn", false, "take all of that shard's calls since its last prompt")
	command.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only show what would be done")
	command.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do it without asking")
	for _, other := range []string{"turn", "dry-run", "yes"} {
		command.MarkFlagsMutuallyExclusive("list", other)
	}
	return command
}

func (c *cli) undoChoice(args []string, dash int) (choice undo.Choice, err error) {
	if dash < 0 {
		dash = len(args)
	}
	for _, arg := range args[:dash] {
		id, err := number(arg)
		if err != nil {
			return choice, usageError{fmt.Errorf("%q is not a checkpoint's id; paths go after --", arg)}
		}
		choice.IDs = append(choice.IDs, id)
	}
	here, err := c.store.Here()
	choice.Gem = here.Root
	for _, name := range args[dash:] {
		path, _ := filepath.Abs(name) // Here has named a working folder that is gone
		choice.Paths = append(choice.Paths, filepath.Join(disk.Real(disk.OS{}, filepath.Dir(path)), filepath.Base(path)))
	}
	return choice, err
}

type listedCheckpoint struct {
	ID      int                 `json:"id"`
	Time    time.Time           `json:"time"`
	Agent   string              `json:"agent"`
	Shard   string              `json:"shard"`
	Tool    string              `json:"tool"`
	Target  string              `json:"target"`
	Files   []string            `json:"files"`
	Git     []checkpoint.Advice `json:"git,omitempty"`
	Partial string              `json:"partial,omitempty"`
	Doubt   string              `json:"doubt,omitempty"`
}

func listed(r checkpoint.Record) listedCheckpoint {
	return listedCheckpoint{r.ID, r.Time, r.Agent, r.Shard, r.Tool, r.Target, r.Files(), r.Git, r.Partial, r.Doubt}
}

func (c *cli) listCheckpoints(store *checkpoint.Store, gem string) error {
	var all []listedCheckpoint
	for r, err := range store.All(gem) {
		if err != nil {
			warn(err.Error())
		} else {
			all = append(all, listed(r))
		}
	}
	return list(c, all, "This gem has no checkpoint.", "ID TIME AGENT TOOL TARGET CHANGED", func(r listedCheckpoint) []any {
		changed := []string{checkpoint.Some(r.Files)}
		for _, advice := range r.Git {
			changed = append(changed, "("+advice.What+")")
		}
		if r.Partial != "" {
			changed = append(changed, "(partial)")
		}
		if r.Doubt != "" {
			changed = append(changed, "(may be another's)")
		}
		target := visible.Short(strings.TrimPrefix(r.Target, gem+"/"), 50)
		return []any{r.ID, r.Time.Local().Format("Jan 02 15:04:05"), cmp.Or(r.Agent, "you"), r.Tool, target, strings.TrimSpace(strings.Join(changed, " "))}
	})
}

type undoReport struct {
	Checkpoints []listedCheckpoint  `json:"checkpoints"`
	Steps       []undo.Step         `json:"steps"`
	Git         []checkpoint.Advice `json:"git"`
	Done        bool                `json:"done"`
	ID          int                 `json:"id,omitempty"` // of the undo's own checkpoint
}

func (c *cli) takeBack(ctx context.Context, undoer undo.Undoer, choice undo.Choice, flags undoFlags) error {
	if c.json && !flags.yes && !flags.dryRun {
		return usageError{errors.New("--json has no room for a question: add --yes or --dry-run")}
	}
	plan, err := undo.Prepare(ctx, undoer.Store, choice)
	if err != nil {
		return err
	}
	if !c.json {
		printLines(plan.Preview(ctx))
	}
	report := undoReport{Git: plan.Advice(), Done: plan.Acts() && !flags.dryRun}
	if report.Done && !flags.yes {
		fmt.Println()
		i := &interview{answers: bufio.NewScanner(os.Stdin)}
		report.Done = i.confirm("Undo this?", "no")
		if i.err != nil {
			return errors.New("there was no answer, so nothing was undone; --yes does it")
		}
	}
	if report.Done {
		report.ID, err = undoer.Apply(ctx, plan)
	}
	if err != nil {
		return err
	}
	if plan.Failed() && !flags.dryRun {
		err = errors.New("some files could not be restored")
	}
	return cmp.Or(c.reportUndo(plan, report), err)
}

func (c *cli) reportUndo(plan *undo.Plan, report undoReport) error {
	report.Steps = append([]undo.Step{}, plan.Steps...)
	for _, r := range plan.Records {
		report.Checkpoints = append(report.Checkpoints, listed(r))
	}
	if c.json {
		return printJSON(report)
	}
	if report.Done {
		fmt.Println()
		printLines(plan.Outcome(report.ID))
	}
	return nil
}

func printLines(lines []undo.Line) {
	colours := map[undo.Style]string{undo.Heading: "1", undo.Warning: "33", undo.Added: "32", undo.Removed: "31", undo.Faint: "2"}
	coloured := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
	for _, line := range lines {
		text := visible.Line(strings.ReplaceAll(line.Text, "\t", "    "))
		if code := colours[line.Style]; coloured && code != "" {
			text = "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		fmt.Println(text)
	}
}
