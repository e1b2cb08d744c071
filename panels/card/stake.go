package card

import (
	"fmt"
	"strings"

	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// AtStake says what a call would lose, and whether that can be undone.
func AtStake(stake *wire.Stake) string {
	switch {
	case stake == nil:
		return ""
	case stake.Summary == "" && stake.Undoable:
		return "No uncommitted file is at stake. " + stake.Undo
	case stake.Summary == "":
		return visible.Short(stake.Undo, 240)
	}
	return "It " + stake.Summary + ": " + names(stake.Files, stake.More) + ". " + visible.Short(stake.Undo, 240)
}

// Lost says what a turn's calls have lost.
func Lost(loss wire.Loss) string {
	calls := "It"
	if len(loss.Checkpoints) > 1 {
		calls = fmt.Sprintf("It and %d more of this turn's calls", len(loss.Checkpoints)-1)
	}
	text := calls + " ran with no card, and removed or reverted " + names(loss.Files, 0) + "."
	if loss.Host != "" {
		text += " To take it back, run " + visible.Code(UndoCommand(loss.Checkpoints)) + " in that gem on " + loss.Host + "."
	}
	return text
}

// UndoCommand spells the command that takes some checkpoints back.
func UndoCommand(checkpoints []int) string {
	return "bezel undo " + strings.Trim(fmt.Sprint(checkpoints), "[]")
}

// names lists the first few files, and counts the rest with some more.
func names(files []string, more int) string {
	const most = 6
	var shown []string
	for _, name := range files[:min(len(files), most)] {
		shown = append(shown, visible.Short(name, 40))
	}
	more += len(files) - len(shown)
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}
