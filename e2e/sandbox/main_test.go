//go:build sandbox

// Package sandbox tests the real sandbox, as an ordinary user. Run it with make test-sandbox.
package sandbox

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"bezel/bridge/history"
	"bezel/e2e/scratch"
)

func TestMain(m *testing.M) { scratch.Main(m) }

type fields = scratch.Fields

// home has the sandbox on under full-auto, and no bridge yet.
func home(t *testing.T) *scratch.Home {
	t.Parallel()
	h := scratch.New(t)
	var tools []string
	for _, name := range []string{"go", "node"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		tools = append(tools, filepath.Dir(path))
	}
	h.Env = append(h.Env, h.SearchPath(tools...), "GIT_AUTHOR_NAME=dev", "GIT_COMMITTER_NAME=dev", "EMAIL=dev@example.org")
	h.AsOrdinaryUser()
	h.Git("add . && git commit -qm start")
	h.Bezel("mode", "full-auto", "--global")
	h.Bezel("config", "sandbox", "on")
	return h
}

func confined(h *scratch.Home, script string) *scratch.Process {
	return h.Try("sandbox", "--", "sh", "-c", script)
}

func event(h *scratch.Home, name, command string, more ...fields) *scratch.Process {
	return h.Hook("claude", h.Payload(name, "Bash", fields{"command": command}, more...))
}

// ticket has a command approved, and returns the line that its agent is to run.
func ticket(h *scratch.Home, command string) string {
	h.T.Helper()
	return rewritten(event(h, "PermissionRequest", command))
}

func rewritten(hook *scratch.Process) string {
	line, _ := hook.JSON("hookSpecificOutput", "decision", "updatedInput", "command").(string)
	return line
}

// approved runs a command as an agent's shell would.
func approved(h *scratch.Home, command string) *scratch.Process {
	h.T.Helper()
	line := ticket(h, command)
	require.NotEmpty(h.T, line)
	return h.Start("", "bash", "-c", line)
}

func log(h *scratch.Home) (entries []history.Entry) {
	require.NoError(h.T, json.Unmarshal([]byte(h.Bezel("log", "--json")), &entries))
	return entries
}
