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
	rows = append(rows, make([]string, max(cursor+2-len(rows), 0))...)
	written := func(row string) bool { return strings.TrimFunc(row, isDecoration) != "" }
	// A draft may go on below the cursor: to the end of the prompt's frame, if it has one.
	below := rows[cursor+1:]
	if slices.ContainsFunc(below[:max(slices.IndexFunc(below, isRule), 1)], written) {
		return false
	}
	if !written(rows[cursor]) { // it may be a new line of a draft
		return !slices.ContainsFunc(rows[:cursor], func(above string) bool { return strings.TrimSpace(above) != "" })
	}
	// A draft's later lines are indented, so a sign there is the user's own.
	line := strings.TrimPrefix(strings.TrimLeftFunc(rows[cursor], isFrame), " ")
	marks := []rune(strings.TrimRightFunc(line, isDecoration))
	return len(marks) == 1 && strings.ContainsRune(promptMarks, marks[0])
}

func isDecoration(c rune) bool { return unicode.IsSpace(c) || isFrame(c) }

func isRule(row string) bool {
	return strings.Contains(row, "──") && strings.TrimFunc(row, isDecoration) == ""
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
