// Package visible makes an agent's text safe to show: nothing in it can move a cursor, turn a line around or hide.
package visible

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hidden reports whether a character would be unseen, or would change how others are seen.
func Hidden(c rune) bool {
	if c < utf8.RuneSelf {
		return c < ' ' || c == 0x7f
	}
	const brailleBlank = 0x2800
	return !unicode.IsPrint(c) || c == brailleBlank || unicode.In(c, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Pieces calls add with each run of plain text and each escape that stands for a hidden character or a stray byte.
func Pieces(text string, add func(piece string, escape bool)) {
	const plain, escaped = false, true
	start, marks := 0, 0
	var previous rune
	for at := 0; at < len(text); {
		c, size := utf8.DecodeRuneInString(text[at:])
		marks++
		if c < utf8.RuneSelf || !unicode.IsMark(c) {
			marks = 0
		}
		escape := ""
		switch emojiStyle := c == 0xfe0f && unicode.IsSymbol(previous); {
		case c == utf8.RuneError && size == 1:
			escape = fmt.Sprintf(`\x%02x`, text[at])
		case Hidden(c) && !emojiStyle || marks > 3: // a tower of accents covers the lines around it
			escape = strings.Trim(fmt.Sprintf("%+q", c), "'")
		}
		if escape != "" {
			if start < at {
				add(text[start:at], plain)
			}
			add(escape, escaped)
			start = at + size
		}
		at, previous = at+size, c
	}
	if start < len(text) {
		add(text[start:], plain)
	}
}

// Line returns text as one line, with escapes.
func Line(text string) string {
	var line strings.Builder
	Pieces(text, func(piece string, _ bool) { line.WriteString(piece) })
	return line.String()
}

// Lines is Line for text whose line breaks and tabs are meant.
func Lines(text string) string {
	var lines strings.Builder
	Pieces(strings.ReplaceAll(text, "\r\n", "\n"), func(piece string, escape bool) {
		if kept, meant := map[string]string{`\n`: "\n", `\t`: "\t"}[piece]; escape && meant {
			piece = kept
		}
		lines.WriteString(piece)
	})
	return lines.String()
}

// Short is Line with at most some number of characters. It drops the middle, since harm is as likely at the end.
func Short(text string, most int) string {
	if room := 4 * most; len(text) > 2*room {
		text = text[:room] + text[len(text)-room:]
	}
	line := []rune(Line(text))
	if len(line) <= most {
		return string(line)
	}
	return string(line[:most/2]) + "…" + string(line[len(line)-(most-1)/2:])
}

// Code sets text between backticks, which windows draw as code. One of its own becomes a look-alike, so that it ends nothing.
func Code(text string) string { return "`" + strings.ReplaceAll(text, "`", "ˋ") + "`" }

// Unmarked drops the outermost two backticks of each line, for a text that has one piece of code to a line.
func Unmarked(text string) string { return regexp.MustCompile("`(.*)`").ReplaceAllString(text, "$1") }
