package cli

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/e2e/scratch"
	"bezel/internal/recap"
)

func listed[T any](h *scratch.Home, args ...any) (list []T) {
	h.T.Helper()
	require.NoError(h.T, json.Unmarshal([]byte(h.Bezel(append(args, "--json")...)), &list))
	return list
}

func tell(h *scratch.Home, event, command string, more ...fields) {
	h.Hook("claude", h.Payload(event, "Bash", fields{"command": command}, more...)).Wait()
}

func TestAShardHasAStateAndATask(t *testing.T) {
	h := home(t)
	serve := h.Serve()
	events, err := h.Client().Listen(t.Context())
	require.NoError(t, err)
	state := func() wire.Activity { return listed[wire.Shard](h, "shards")[0].State }
	tell(h, "SessionStart", "")
	assert.Equal(t, wire.Idle, state())
	tell(h, "UserPromptSubmit", "", fields{"prompt": "Fix the\n cart with ghp_" + strings.Repeat("a", 30)})
	tell(h, "UserPromptSubmit", "", fields{"prompt": "<task-notification>done"})
	hook := h.Hook("claude", h.Payload("PermissionRequest", "Bash", fields{"command": "make", "description": "Build it"}))
	request := h.Pending(1)[0]
	assert.Equal(t, []any{"Build it", "Fix the cart with [redacted]", wire.Waiting}, []any{request.Intent, request.Task, state()})
	h.Bezel("approve", request.ID)
	hook.Wait()
	tell(h, "Stop", "")
	var states []string
	for len(states) < 4 {
		if event := <-events; event.Type == wire.StateChanged {
			states = append(states, event.Kind)
		}
	}
	assert.Equal(t, []string{"working", "waiting", "working", "done"}, states)

	serve.Signal(syscall.SIGKILL).Wait()
	h.Serve()
	assert.Contains(t, h.Bezel("shards"), "Fix the cart")
}

func TestTheLogAndTheRecap(t *testing.T) {
	h := home(t)
	h.Git("add . && git commit -qm start")
	h.Bezel("rules", "add", "deny", "shell", "nc")
	h.Serve()
	ran := func(command, script string) {
		tell(h, "PreToolUse", command)
		h.Sh(script)
		tell(h, "PostToolUse", command)
	}
	tell(h, "UserPromptSubmit", "", fields{"prompt": "Ship it"})
	ran("./gen.sh", "echo a > made.txt")
	ran("ls", "true")
	ran("git commit -am done &&\n  git push && curl https://ci.example/hook", "true")
	tell(h, "PreToolUse", "nc a.example 1")
	hook := ask(h, "cargo build")
	h.Bezel("approve", h.Pending(1)[0].ID, "--always")
	hook.Wait()
	tell(h, "Stop", "")
	h.Hook("codex", h.Payload("PermissionRequest", "Bash", fields{"command": "make"}, fields{"session_id": "other"}))
	h.Pending(1)

	targets := func(flags ...any) (list []string) {
		for _, entry := range listed[history.Entry](h, append([]any{"log"}, flags...)...) {
			list = append(list, strings.Fields(entry.Target)[0])
		}
		return list
	}
	all := []string{"./gen.sh", "git", "nc", "cargo"}
	assert.Equal(t, all, targets("--gem", "SHOP", "--agent", "claude", "--shard", "s1", "--since", "1h"))
	assert.Equal(t, all, targets("--gem", "./src", "--search", "ship IT"))
	assert.Equal(t, all[:2], targets("--outcome", "unasked"))
	assert.Equal(t, all[1:2], targets("--outcome", "Unasked", "-n", "1"))
	for _, flags := range [][]any{{"--agent", "codex"}, {"--since", "2999-01-01"}, {"--gem", "other"}, {"--outcome", "left-to-the-agent"}} {
		assert.Empty(t, targets(flags...), flags)
	}
	for _, flag := range []string{"--agent", "--since", "--outcome"} {
		assert.Equal(t, 2, h.Try("log", flag, "nonsense").Code(), flag)
	}
	assert.Regexp(t, `done && ↵ git push(.|\n)*allowed always +user`, h.Bezel("log"))

	accounts := listed[recap.Account](h, "recap")
	require.Len(t, accounts, 2)
	assert.Equal(t, []string{"make"}, accounts[0].Waiting)
	a := accounts[1]
	assert.Equal(t, []any{wire.Done, "Ship it", []string{"made.txt"}, []string{"ci.example"}, []string{"nc a.example 1"}, 1, 1},
		[]any{a.State, a.Task, a.Files, a.Hosts, a.Denied, len(a.Commits), len(a.Pushes)})
	assert.Contains(t, h.Bezel("recap", "--since", "today"), "bezel undo 1")
	h.Bezel("undo", "--yes")
	assert.Empty(t, listed[recap.Account](h, "recap")[1].Files)
}

func TestAShardIsNamedAsItsCardNamesItAndItsStateIsAnEvent(t *testing.T) {
	h := home(t)
	h.Serve()
	events := h.Try("events", "--type", "state_changed", "--type", "checkpoint")
	h.Await("the event", func() bool {
		for _, event := range []string{"UserPromptSubmit", "Stop"} {
			h.Hook("claude", h.Payload(event, "", nil, fields{"session_id": "0199-c520"})).Wait()
		}
		return strings.Contains(events.Out.String(), `"kind":"done"`)
	})
	h.Bezel("mode", "plan", "--shard", "#c520")
	assert.Contains(t, h.Bezel("mode", "--shard", "c520"), "plan")
}

func TestSetupSaysWhatItLeavesAsItWas(t *testing.T) {
	h := home(t)
	h.Write("~/.gemini/settings.json", "{}")
	h.Bezel("mode", "full-auto")
	said := h.Bezel("setup", "--yes")
	assert.Contains(t, said, "only by bezel install gemini")
	assert.Contains(t, said, "In ~/code/shop it stays full-auto")
}
