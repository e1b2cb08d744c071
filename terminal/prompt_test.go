package terminal

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAPromptThatIsSurelyEmptyTakesALine(t *testing.T) {
	const rule = "\x1b[38;2;2;2;2m────────\x1b[39m\n"
	for screen, want := range map[string]bool{
		rule + "❯\u00a0\x1b[7m \x1b[0m\n" + rule:              true,
		"\n\x1b[1m›\x1b[0m \x1b[2mExplain this code\x1b[0m\n": true,
		"╭──╮\n│ >   │\n╰──╯":                                 true,
		"done\n$":                   true,
		"":                          true,
		rule + "❯ fix the\n" + rule: false,
		rule + "❯ \x1b[38;5;2mgreen\x1b[0m\n" + rule: false,
		rule + "❯\n  second line\n" + rule:           false,
		"❯ first line\n  \n" + rule:                  false,
		rule + "❯ >\n" + rule:                        false,
		"❯ please quote this:\n  >":                  false,
		rule + "❯\n\n  my draft\n" + rule:            false,
		"Proceed?\n❯ 1. Yes":                         false,
		"\nPassword:":                                false,
	} {
		assert.Equal(t, want, emptyPrompt(screen, 1), "%q", screen)
	}
}
