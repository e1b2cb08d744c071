package tour

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/disk"
	"bezel/bridge/client"
	"bezel/internal/undo"
)

const notesFile, notes = "notes.md", "# Ask billing\nIs tax charged for each item, or on the total?\n"

// Lose has a call pass with no card, and removes a file of the scratch gem in its name.
func (t *Tour) Lose(ctx context.Context, out io.Writer) error {
	const script = "./tidy.sh"
	bridge := client.Client{Dir: t.Store.Dir}
	Send(ctx, bridge, 0, adapter.Prompt, approval.Call{Dir: t.Gem})
	step := Step{Says: "Nobody can read off a script what it will do, so Bezel takes a checkpoint first.", Mode: approval.FullAuto, Command: script}
	if err := t.Take(ctx, step, out); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(t.Gem, notesFile)); err != nil {
		return err
	}
	Send(ctx, bridge, 0, adapter.PostTool, approval.Call{Tool: "Bash", Kind: approval.Shell, Text: script, Dir: t.Gem})
	_, err := fmt.Fprintf(out, "  It has removed %s, which git never had.\n", notesFile)
	return err
}

// AwaitPanel returns once the user has answered the panel about the loss.
func (t *Tour) AwaitPanel(ctx context.Context) error {
	for ctx.Err() == nil {
		state, err := client.Client{Dir: t.Store.Dir}.State()
		if err != nil || len(state.Losses) == 0 {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
	return ctx.Err()
}

// Recover gets the file back as "bezel undo" would, unless the user has.
func (t *Tour) Recover(ctx context.Context, out io.Writer) error {
	file := filepath.Join(t.Gem, notesFile)
	if !disk.Exists(disk.OS{}, file) {
		undoer := undo.For(t.Store)
		plan, err := undo.Prepare(ctx, undoer.Store, undo.Choice{Gem: t.Gem})
		if err != nil {
			return err
		}
		fmt.Fprint(out, "\nbezel undo shows what it will do, and then does it.\n")
		for _, line := range plan.Preview(ctx) {
			fmt.Fprintf(out, "  %s\n", line.Text)
		}
		if _, err := undoer.Apply(ctx, plan); err != nil {
			return err
		}
	}
	text, err := os.ReadFile(file)
	if err != nil || string(text) != notes {
		return errors.Join(errors.New("the file did not come back"), err)
	}
	_, err = fmt.Fprintf(out, "  → %s is back, byte for byte\n", notesFile)
	return err
}
