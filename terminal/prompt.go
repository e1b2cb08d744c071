package terminal

import (
	"slices"
	"strings"
	"unicode"
)

// promptMarks are the signs with which agents and shells ask for a line.
const promptMarks = "❯›>$%#"

// emptyPrompt reports whether the cursor's row is a prompt with nothing typed at it. The screen is as "capture-pane -e" prints it.
func emptyPrompt(screen string, cursor int) bool {
	rows := strings.Split(solid(screen), "\n")
	row := func(at int) string {
		if at < 0 || at >= len(rows) {
			return ""
		}
		return strings.TrimFunc(rows[at], func(c rune) bool { return unicode.IsSpace(c) || isFrame(c) })
	}
	if row(cursor+1) != "" { // a draft may go on there
		return false
	}
	if row(cursor) == "" { // or the cursor is on a new line of one
		return !slices.ContainsFunc(rows[:min(cursor, len(rows))], func(above string) bool { return strings.TrimSpace(above) != "" })
	}
	marks := []rune(row(cursor))
	return len(marks) == 1 && strings.ContainsRune(promptMarks, marks[0])
}

func isFrame(c rune) bool { return c >= '─' && c <= '▟' }

// solid returns a screen's text without its colours, and with blanks for what is faint, as a prompt's placeholder is.
func solid(screen string) string {
	var text strings.Builder
	faint := false
	for i, piece := range strings.Split(screen, "\x1b[") {
		if codes, rest, styled := strings.Cut(piece, "m"); styled && i > 0 {
			faint, piece = stillFaint(faint, strings.Split(codes, ";")), rest
		}
		for _, c := range piece {
			if faint && c != '\n' && !strings.ContainsRune("❯›", c) {
				c = ' '
			}
			text.WriteRune(c)
		}
	}
	return text.String()
}

func stillFaint(faint bool, codes []string) bool {
	for _, code := range codes {
		switch code {
		case "", "0", "22":
			faint = false
		case "2":
			faint = true
		case "38", "48", "58": // the numbers after these are a colour
			return faint
		}
	}
	return faint
}
