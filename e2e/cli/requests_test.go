package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/bridge/wire"
	"bezel/e2e/scratch"
)

func TestAScriptAnswersRequests(t *testing.T) {
	h := home(t)
	h.Serve()
	assert.Equal(t, 1, h.Try("serve").Code())
	assert.Equal(t, "[]\n", h.Bezel("pending", "--json"))
	assert.Equal(t, 1, h.Try("wait", "pending", "--timeout", "0.05").Code())
	wait, events := h.Try("wait", "pending", "--json"), h.Try("events", "--type", "pending_changed")

	const line = "make \x1b[2J\u009b\u202e 'all'"
	hook := ask(h, line)
	var listed []fields
	require.NoError(t, json.Unmarshal([]byte(wait.Text()), &listed))
	assert.Subset(t, listed[0], fields{"id": 1.0, "agent": "claude", "tool": "Bash", "target": line, "reason": "auto-approval is off"})
	assert.False(t, strings.ContainsAny(wait.Text()+h.Bezel("pending"), "\x1b\u009b\u202e"))
	h.Bezel("deny", 1, "--reason", "not now")
	assert.Equal(t, "not now", hook.Decision("message"))
	assert.Equal(t, 1, h.Try("approve", 1).Code())

	routine, risky := ask(h, "make"), ask(h, "git reset --hard")
	h.Pending(2)
	assert.Contains(t, h.Bezel("approve", "--all"), "left 1")
	assert.Equal(t, "allow", routine.Decision("behavior"))
	h.Bezel("deny", h.Pending(1)[0].ID, "--always")
	assert.Equal(t, "deny", risky.Decision("behavior"))
	assert.Equal(t, "deny", ask(h, "git reset --hard HEAD~1").Decision("behavior"))

	h.Await("the last event", func() bool { return strings.Contains(events.Out.String(), `"pending":0,"id":`) })
	assert.NotContains(t, events.Signal(syscall.SIGINT).Text(), "decided")
}

func TestPauseOutlivesARestart(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "all", "--global")
	h.Bezel("pause")
	h.Serve().Kill() // which leaves a stale socket
	h.Serve()
	hook := ask(h, "make")
	assert.Equal(t, "auto-approvals are paused", h.Pending(1)[0].Reason)
	h.Bezel("resume")
	assert.Equal(t, "allow", hook.Decision("behavior"))
}

func TestRunPassesAllThrough(t *testing.T) {
	h := home(t)
	assert.Equal(t, 7, h.Try("run", "--", "sh", "-c", "exit 7").Code())
	terminal := h.Terminal(scratch.Program("bezel"), "run", "--", "sh", "-c", `trap 'exit 9' INT; [ -t 0 ] && echo ready; while :; do sleep 0.05; done`)
	terminal.Expect("ready")
	terminal.Press("\x03")
	assert.Equal(t, 9, terminal.Code())

	h.Serve()
	for session, flag := range map[string]string{"a": "--approval", "b": "--default-approval"} {
		h.Start(h.Payload("SessionStart", "", nil, fields{"session_id": session}), scratch.Program("bezel"), "run", flag, "all", "--", scratch.Program("bezel-hook"), "claude").Text()
	}
	assert.Regexp(t, `b +claude .* all +launch default`, h.Bezel("shards"))
	h.Bezel("mode", "plan")
	assert.Regexp(t, `b +claude .* plan +project file`, h.Bezel("shards"))
	assert.Regexp(t, `a +claude .* all +session override`, h.Bezel("shards"))
	assert.Contains(t, h.Bezel("mode", "default", "--shard", "a"), "plan, by the project file")
}

// agent is a shell under an agent's name. It announces a session, and then runs a line once told to.
func agent(h *scratch.Home, session, lead, line string) (run func() *scratch.Process) {
	program := h.Path("~/" + session + "/claude")
	h.Write("~/"+session+"/start.json", h.Payload("UserPromptSubmit", "", nil, fields{"session_id": session}))
	require.NoError(h.T, os.Symlink("/bin/sh", program))
	script := fmt.Sprintf(`cd ~/%s; "$HOOK" claude < start.json; : > started; until [ -e go ]; do sleep 0.02; done
%s
exit $?`, session, line)
	p := h.Start("", "env", "HOOK="+scratch.Program("bezel-hook"), "BEZEL="+scratch.Program("bezel"), wire.LeadVariable+"="+lead, program, "-c", script)
	h.Await(session, func() bool { return h.Exists("~/" + session + "/started") })
	return func() *scratch.Process {
		h.Write("~/"+session+"/go", "")
		return p.Wait()
	}
}

func TestWhoMayAnswer(t *testing.T) {
	h := home(t)
	h.Serve()
	for i, c := range []struct {
		line, refusal   string
		paused, foreign bool
	}{
		{line: `approve %d`},
		{line: `approve %d --always`, refusal: "one call, and no more"},
		{line: `approve %d`, paused: true, refusal: "paused"},
		{line: `approve %d`, foreign: true, refusal: "an agent cannot"},
		{line: `retry %d`, refusal: "an agent cannot"},
		{line: `rules remove %d`, refusal: "an agent cannot"},
	} {
		require.NoError(t, h.Store.SetPaused(c.paused))
		lead, worker := fmt.Sprint("lead", i), fmt.Sprint("worker", i)
		answer := agent(h, lead, "", `sh -c '"$BEZEL" `+fmt.Sprintf(c.line, i+1)+`'`)
		if c.foreign {
			lead = ""
		}
		agent(h, worker, lead, "")
		hook := ask(h, "make", fields{"session_id": worker})
		h.Pending(1)
		if said := answer(); c.refusal == "" {
			assert.Equal(t, "allow", hook.Decision("behavior"))
			assert.Contains(t, h.Bezel("log"), "lead lead0")
		} else {
			assert.Contains(t, said.Err.String(), c.refusal)
			h.Bezel("deny", h.Pending(1)[0].ID)
		}
	}
}

func TestAPersonsScriptMayAnswerTheHookThatItStarted(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Write("request.json", h.Payload("PermissionRequest", "Bash", fields{"command": "make"}))
	script := h.Script("try.sh", `"$1" claude < request.json & "$2" wait pending >&2 && "$2" approve --all >&2; wait`)
	assert.Equal(t, "allow", h.Start("", script, scratch.Program("bezel-hook"), scratch.Program("bezel")).Decision("behavior"))
}
