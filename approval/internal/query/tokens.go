package query

import (
	"cmp"
	"strings"
)

// dialect is what differs between databases in how text is quoted or commented out.
type dialect struct {
	backslashes bool // escape within a string
	hashes      bool // start a comment
	dollars     bool // quote a body of code, which is read as statements
	brackets    bool // quote a name
}

// These words stand for any string or quoted name, and for one that DuckDB would take for a file.
const (
	quoted     = "'"
	quotedPath = "'."
)

func isQuoted(word string) bool { return word == quoted || word == quotedPath }

// statements splits text into lists of lower-case words and signs, without comments or the contents of strings.
func (d dialect) statements(text string) (statements [][]string) {
	var words []string
	end := func() {
		if len(words) > 0 {
			statements = append(statements, words)
		}
		words = nil
	}
	for text = strings.ToLower(text); text != ""; {
		var word string
		word, text = d.next(text)
		clientCommand := len(words) > 0 && strings.ContainsAny(words[0][:1], `.\`)
		switch {
		case word == ";" || word == "\n" && clientCommand || word == "$" && d.dollars:
			end()
		case strings.TrimSpace(word) == "":
		case word[0] == '\\':
			end()
			words = append(words, word)
		case word[0] == '.' && len(word) > 1 && len(words) > 0: // part of a qualified name
			words = append(words, word[1:]+"_")
		default:
			words = append(words, word)
		}
	}
	end()
	return statements
}

// next returns the first word or sign of a text, or a space for a comment.
func (d dialect) next(text string) (word, rest string) {
	switch first := text[0]; {
	case strings.HasPrefix(text, "/*!"): // MySQL runs what such a comment holds
		return " ", strings.TrimLeft(text[3:], "0123456789")
	case strings.HasPrefix(text, "/*"):
		_, rest, _ = strings.Cut(text[2:], "*/")
		return " ", rest
	case strings.HasPrefix(text, "-- ") || strings.HasPrefix(text, "--") && !d.hashes || first == '#' && d.hashes:
		_, rest, _ = strings.Cut(text, "\n")
		return "\n", rest
	case first == '\'' || first == '"' || first == '`' && !d.dollars:
		rest = d.afterString(text[1:], first)
		if strings.ContainsAny(strings.TrimSuffix(text, rest), "./") {
			return quotedPath, rest
		}
		return quoted, rest
	case first == '[' && d.brackets:
		return quoted, d.afterString(text[1:], ']')
	case strings.HasPrefix(text, `\!`) || strings.HasPrefix(text, `\.`):
		return text[:2], text[2:]
	case first == '.' || first == '\\' || isLetter(rune(first)):
		length := 1 + strings.IndexFunc(text[1:], func(c rune) bool { return !isLetter(c) })
		length = cmp.Or(length, len(text))
		return text[:length], text[length:]
	}
	return text[:1], text[1:]
}

// afterString returns what follows a string. One that never ends hides nothing.
func (d dialect) afterString(text string, quote byte) string {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == quote:
			return text[i+1:]
		case text[i] == '\\' && d.backslashes:
			i++
		}
	}
	return strings.Map(func(c rune) rune {
		if c == rune(quote) || c == '[' {
			return ' '
		}
		return c
	}, text)
}
