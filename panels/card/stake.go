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
	return "It " + stake.Summary + ": " + Names(stake.Files, stake.More) + ". " + visible.Short(stake.Undo, 240)
}

// Names lists the first few files, and counts the rest with some more.
func Names(files []string, more int) string {
	const most = 6
	var names []string
	for _, name := range files[:min(len(files), most)] {
		names = append(names, visible.Short(name, 40))
	}
	more += len(files) - len(names)
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
