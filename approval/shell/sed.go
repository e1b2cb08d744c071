package shell

import (
	"regexp"
	"strings"
	"sync"
)

func sed(c *call) {
	scripts, files := c.args.values("-e --expression"), c.args.operands
	inPlace := c.args.mayHave("-i -I --in-place")
	if inPlace && len(files) > 1 && (files[0].Text == "" || strings.HasPrefix(files[0].Text, ".")) && len(scripts) == 0 {
		files = files[1:] // BSD's backup suffix
	}
	if len(scripts) == 0 && !c.args.has("-f --file") && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	// After any other option, the word taken for the script may be that option's value.
	harmless := !c.args.unsure && c.args.only("-n -e -E -r -s -u -z -i -I --quiet --silent --expression --regexp-extended --in-place --null-data --posix")
	for _, script := range scripts {
		harmless = harmless && sedOnlyEdits(script.Text)
	}
	if !harmless {
		c.flag(Opaque, "gives sed a script that may read, write or run something else")
	}
	if inPlace {
		c.touch(Writes, files...)
		return
	}
	c.touch(Reads, files...)
	if harmless {
		c.Class = ReadOnly
	}
}

// sedOnlyEdits reports whether a script is made of commands that only change the text passing through.
func sedOnlyEdits(script string) bool {
	for ok := !strings.Contains(script, Unknown); ok; {
		script = strings.TrimLeft(script, " \t\n;{}!,0123456789$+~")
		if script == "" {
			return true
		}
		command, rest := script[0], script[1:]
		switch {
		case command == '/':
			rest, ok = skipDelimited(rest, '/', overPattern)
			script = strings.TrimPrefix(rest, "I")
		case (command == 's' || command == 'y') && rest != "":
			delimiter := rest[0]
			if writesIfBracketsIgnored(rest[1:], delimiter) {
				return false
			}
			rest, ok = skipDelimited(rest[1:], delimiter, command == 's')
			if ok {
				rest, ok = skipDelimited(rest, delimiter, overReplacement)
			}
			script = strings.TrimLeft(rest, "gpiImM0123456789")
		case strings.ContainsRune("aic#", rune(command)):
			for escaped := false; rest != "" && (escaped || rest[0] != '\n'); rest = rest[1:] {
				escaped = !escaped && rest[0] == '\\' && command != '#'
			}
			script = rest
		case strings.ContainsRune(":bt", rune(command)):
			script = strings.TrimLeft(strings.TrimLeft(rest, " "), "abcdefghijklmnopqrstuvwxyz")
		default:
			script, ok = rest, strings.ContainsRune("pPdDnNqQgGhHxlz=", rune(command))
		}
	}
	return false
}

const (
	overPattern     = true
	overReplacement = false
)

// writesIfBracketsIgnored reads a substitution as the seds do for which a delimiter inside brackets counts.
// They then fail on the open bracket, but only after opening a file that the flags name.
func writesIfBracketsIgnored(text string, delimiter byte) bool {
	text, _ = skipDelimited(text, delimiter, overReplacement)
	flags, _ := skipDelimited(text, delimiter, overReplacement)
	return strings.HasPrefix(strings.TrimLeft(flags, "gpeiImM0123456789 "), "w")
}

// skipDelimited skips to just past a delimiter that is not inside a pattern's brackets.
func skipDelimited(text string, delimiter byte, pattern bool) (string, bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case delimiter:
			return text[i+1:], delimiter != '\\'
		case '\\':
			i++
		case '[':
			if !pattern {
				continue
			}
			set := bracketSet().FindString(text[i:])
			if set == "" {
				return "", false
			}
			i += len(set) - 1
		}
	}
	return "", false
}

var bracketSet = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[\^?\]?(\[:\w+:\]|[^\]])*\]`) })
