//go:build ui

// Package ui tests the app's windows by real clicks, under Xvfb. Run it with make test-ui.
package ui

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/e2e/scratch"
	"bezel/e2e/screen"
)

func TestMain(m *testing.M) { scratch.Main(m) }

type fields = scratch.Fields

// desktop is a display in a home whose first launch is behind it.
func desktop(t *testing.T) *screen.Screen {
	t.Parallel()
	h := scratch.New(t)
	require.NoError(t, h.Store.Set("mode", approval.Off))
	return screen.Open(h, 1400)
}

func launch(t *testing.T) *screen.Screen { return desktop(t).Launch() }

// ask raises a request, and returns its waiting hook and the id of its card.
func ask(s *screen.Screen, tool string, input fields, more ...fields) (*scratch.Process, string) {
	s.T.Helper()
	before, err := s.Client().State()
	require.NoError(s.T, err)
	hook := s.Hook("claude", s.Payload("PermissionRequest", tool, input, more...))
	return hook, fmt.Sprintf("card-%d", s.Pending(len(before.Requests) + 1)[len(before.Requests)].ID)
}

func command(s *screen.Screen, line string, more ...fields) (*scratch.Process, string) {
	s.T.Helper()
	return ask(s, "Bash", fields{"command": line}, more...)
}

// send passes an event that needs no card.
func send(s *screen.Screen, event, line string) *scratch.Process {
	return s.Hook("claude", s.Payload(event, "Bash", fields{"command": line})).Wait()
}
