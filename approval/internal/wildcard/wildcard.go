// Package wildcard matches text against patterns in which "*" stands for any text, slashes included.
package wildcard

import "strings"

// Match reports whether a pattern covers all of a text. It never backtracks.
func Match(pattern, text string) bool {
	head, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, head)
	if !ok || !wild {
		return ok && text == ""
	}
	for {
		head, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
		if !ok {
			return false
		}
	}
}
