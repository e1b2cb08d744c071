package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/e2e/scratch"
)

func watch(h *scratch.Home) *scratch.Terminal {
	h.Serve()
	terminal := h.Terminal(scratch.Program("bezel"), "watch")
	terminal.Expect("0 waiting")
	return terminal
}

func TestWatchKeys(t *testing.T) {
	h := home(t)
	terminal := watch(h)
	answer := func(command, keys string) *scratch.Process {
		hook := ask(h, command)
		terminal.Expect("or a reason")
		terminal.Press(keys)
		terminal.Expect("0 waiting")
		return hook
	}
	assert.Equal(t, "allow", answer("make one", "q\rOK\ry\r").Decision("behavior"), "neither a stray key nor consent is a denial")
	assert.Equal(t, "deny", answer("make one", "n\r").Decision("behavior"))
	assert.Equal(t, "you need a test first", answer("make one", "you need a test first\r").Decision("message"))
	for key, want := range map[string][2]string{"a": {"make run", "allow"}, "!": {"make always", "allow"}, "x": {"make never", "deny"}} {
		assert.Equal(t, want[1], answer(want[0], key+"\r").Decision("behavior"))
		assert.Equal(t, want[1], ask(h, want[0]+" again").Decision("behavior"))
	}
	assert.Equal(t, "allow", answer("git status", "\x1b[Z").Decision("behavior"))
	assert.Contains(t, h.Bezel("shards"), "session override")
	terminal.Press("\x03")
	assert.Zero(t, terminal.Code())
}

func TestWhatWasTypedForOneCardDoesNotAnswerTheNext(t *testing.T) {
	h := home(t)
	terminal := watch(h)
	ask(h, "make one")
	terminal.Expect("1 waiting")
	ask(h, "make two")
	terminal.Expect("2 waiting")
	terminal.Press("y")
	terminal.Expect("y")
	h.Bezel("deny", 1)
	terminal.Expect("#2")
	terminal.Press("\r")
	terminal.Expect("decides nothing")
	h.Pending(1)
}

func TestWatchShowsHostileTextAsText(t *testing.T) {
	h := home(t)
	h.Env = append(h.Env, "NO_COLOR=1")
	terminal := watch(h)
	h.Write("binary", "\x00\x1b]0;x\a\xff")
	for _, c := range []struct {
		tool  string
		input fields
		want  string
	}{
		{"Bash", fields{"command": "echo 😀 \x1b]0;x\a\x00\u202e\u009b" + strings.Repeat("\n", 1000) + "rm a"}, `😀 \x1b]0;x\a\x00\u202e\u009b`},
		{"Write", fields{"file_path": "binary", "content": "\x1b]0;x\a"}, "a binary file"},
		{"Write", fields{"file_path": "\x1b]0;x\a", "content": strings.Repeat("line\n", 2<<20) + "the end"}, "the end"},
	} {
		h.Hook("claude", h.Payload("PermissionRequest", c.tool, c.input))
		terminal.Expect(c.want)
		terminal.Expect("or a reason")
		terminal.Press("n\r")
		terminal.Expect("0 waiting")
	}
	shown := terminal.Out.String()
	assert.Regexp(t, `999 blank lines\s+│ rm a`, shown)
	assert.NotRegexp(t, "\x1b]|[\a\x00\u202e\u009b]", shown)
}

func TestDemo(t *testing.T) {
	h := home(t)
	terminal := h.Terminal(scratch.Program("bezel"), "demo", "--terminal")
	for _, keys := range []string{"y\r", "!\r", "stash it\r"} {
		terminal.Expect("or a reason")
		terminal.Press(keys)
	}
	terminal.Expect("denied by user: stash it")
	terminal.Expect("notes.md is back")
	terminal.Expect("That is the tour")
	assert.Zero(t, terminal.Code())
	assert.False(t, h.Exists(h.Store.Dir))
}
