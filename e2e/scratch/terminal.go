package scratch

import (
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Terminal is a program on a real pseudo-terminal.
type Terminal struct {
	*Process
	home *Home
	keys *os.File
	read int // how much of the output has been expected already
}

// Terminal starts a program on a terminal of 100 columns.
func (h *Home) Terminal(program string, args ...string) *Terminal {
	h.T.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = h.Gem, h.Env
	keys, err := pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 100})
	require.NoError(h.T, err)
	t := &Terminal{Process: &Process{Cmd: command}, home: h, keys: keys}
	h.T.Cleanup(func() { keys.Close() })
	go func() { _, _ = io.Copy(&t.Out, keys) }() // until the terminal closes
	h.adopt(t.Process)
	return t
}

// Expect waits for text that comes after what was last expected.
func (t *Terminal) Expect(text string) {
	t.t.Helper()
	defer func() {
		if t.t.Failed() {
			t.t.Logf("the terminal showed: %.3000q", t.Out.String()[t.read:])
		}
	}()
	t.home.Await(text, func() bool { return strings.Contains(t.Out.String()[t.read:], text) })
	t.read += strings.Index(t.Out.String()[t.read:], text) + len(text)
}

// Press types keys.
func (t *Terminal) Press(keys string) {
	_, err := t.keys.WriteString(keys)
	require.NoError(t.t, err)
}
