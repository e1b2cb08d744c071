package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/paths"
	"bezel/approval/shell"
)

// Resembles reports whether a command has a deny or ask rule's words in another arrangement, as "npm -s install" has
// those of "npm install", and "rm -fr" those of "rm -rf". Only the program knows whether that means the same, so it is
// cause to ask and never to deny.
func (m *Matcher) Resembles(c *shell.Command) bool {
	if m.Exact || !m.pattern.Command || len(c.Words) == 0 {
		return false
	}
	text := paths.Fold(strings.Trim(m.pattern.Wide[len(m.pattern.Wide)-1], "* "))
	program, rest, _ := strings.Cut(text, " ")
	if strings.Contains(text, "*") {
		return false
	}
	typed := []string{filepath.Base(c.Words[0].Text)}
	for _, word := range c.Words[1:] {
		typed = append(typed, word.Text)
	}
	return slices.ContainsFunc(append([][]string{typed}, c.Respelt...), func(spelling []string) bool {
		return paths.Fold(spelling[0]) == program && rearranges(spelling[1:], rest)
	})
}

func rearranges(arguments []string, rest string) bool {
	var words, operands []string
	for _, word := range arguments {
		words = append(words, paths.Fold(word))
	}
	for wanted := range strings.FieldsSeq(rest) {
		if !isOption(wanted) {
			operands = append(operands, wanted)
		} else if !hasOption(words, wanted) {
			return false
		}
	}
	return leadsWith(words, operands)
}

// isOption counts cargo's "+nightly" as one.
func isOption(word string) bool { return len(word) > 1 && (word[0] == '-' || word[0] == '+') }

// isCluster tells "-rf" from a long option with one dash, such as "-name".
func isCluster(word string) bool { return isOption(word) && word[1] != '-' && len(word) <= len("-rfv") }

func hasOption(words []string, option string) bool {
	if !isCluster(option) {
		return slices.ContainsFunc(words, func(word string) bool { return word == option || strings.HasPrefix(word, option+"=") })
	}
	return !strings.ContainsFunc(option[1:], func(letter rune) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return isCluster(word) && strings.ContainsRune(word[1:], letter) })
	})
}

// leadsWith reports whether operands come first among words, once options and what may be their values are passed over.
func leadsWith(words, operands []string) bool {
	for i, word := range words {
		switch {
		case len(operands) == 0:
			return true
		case word == operands[0]:
			operands = operands[1:]
		case !isOption(word) && (i == 0 || words[i-1] == "--" || !strings.HasPrefix(words[i-1], "-") || strings.Contains(words[i-1], "=")):
			return false
		}
	}
	return len(operands) == 0
}
