//go:build reach

// Package reach tests the phone against a real ntfy server, and other machines against a real sshd, both on loopback.
// Run it with make test-reach.
package reach

import (
	"slices"
	"testing"

	"bezel/bridge/wire"
	"bezel/e2e/scratch"
)

func TestMain(m *testing.M) { scratch.Main(m) }

type fields = scratch.Fields

func home(t *testing.T) *scratch.Home {
	t.Parallel()
	return scratch.New(t)
}

// ask raises a request in one home, and returns its hook and the request as some home's bridge has it.
func ask(from, seen *scratch.Home, line string) (hook *scratch.Process, request wire.Request) {
	from.T.Helper()
	hook = from.Hook("claude", from.Payload("PermissionRequest", "Bash", fields{"command": line, "description": "Get on with it"}))
	seen.Await(line, func() bool {
		state, _ := seen.Client().State()
		return slices.ContainsFunc(state.Requests, func(r wire.Request) bool {
			request = r
			return r.Target == line
		})
	})
	return hook, request
}

func state(h *scratch.Home) wire.State {
	state, _ := h.Client().State()
	return state
}

// asAgent runs the command line below a process that the bridge knows as an agent.
func asAgent(h *scratch.Home, args string) *scratch.Process {
	start := h.Write("~/start.json", h.Payload("SessionStart", "", nil, fields{"session_id": "intruder"}))
	agent := h.Path("~/claude")
	h.Sh("[ -e " + agent + " ] || cp /bin/sh " + agent)
	return h.Start("", agent, "-c", `"$1" claude < `+start+`; "$2" `+args+"; exit $?", "sh", scratch.Program("bezel-hook"), scratch.Program("bezel"))
}
