package cli

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/bridge/wire"
	"bezel/e2e/scratch"
	"bezel/internal/folder"
)

// announce starts the hook on the pre-tool event of a command.
func announce(h *scratch.Home, agent, command string, more ...fields) *scratch.Process {
	return h.Hook(agent, h.Payload("PreToolUse", "Bash", fields{"command": command}, more...))
}

func gate(hook *scratch.Process) any { return hook.JSON("hookSpecificOutput", "permissionDecision") }

func TestAShardsPlanHoldsWithTheBridgeKilled(t *testing.T) {
	h := home(t)
	serve := h.Serve()
	assert.Nil(t, gate(announce(h, "claude", "make")))
	h.Bezel("mode", "plan", "--shard", "s1")
	serve.Kill()
	assert.Equal(t, "deny", gate(announce(h, "claude", "make")))
	assert.Nil(t, gate(announce(h, "claude", "make", fields{"session_id": "s2"})))

	h.Sh("for f in ~/.bezel/sessions/*; do echo > $f; done")
	assert.Contains(t, announce(h, "claude", "make").Wait().Err.String(), "own mode cannot be read")
}

func TestAnAgentStaysAnAgentAfterARestart(t *testing.T) {
	h := home(t)
	serve := h.Serve()
	loosen := agent(h, "s1", "", `"$BEZEL" mode all --global`)
	serve.Kill()
	h.Serve()
	assert.Contains(t, loosen().Err.String(), "an agent cannot")
}

func TestACommandEndsWithAnAgentThatIsKilled(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Write("~/call.json", h.Payload("PreToolUse", "Bash", fields{"command": "./plant"}))
	agent(h, "s1", "", `"$HOOK" claude < ~/call.json; echo x > ~/code/shop/.git/hooks/pre-commit`)()
	h.Await("the undo", func() bool { return !h.Exists(".git/hooks/pre-commit") })
}

func TestOnAFullDiskAnOverrideFailsWholeAndAPlantedHookWaits(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "in-gem", "--global")
	h.Start("", "sh", "-c", `trap '' XFSZ; ulimit -f 0; exec "$0" serve`, scratch.Program("bezel"))
	h.AwaitBridge()
	assert.Contains(t, announce(h, "claude", "./plant").JSON("systemMessage"), "will be forgotten if Bezel quits")
	assert.Contains(t, h.Try("mode", "all", "--shard", "s1").Wait().Err.String(), "left as it was")
	assert.Contains(t, h.Bezel("shards"), "in-gem")

	h.Write(".git/hooks/pre-commit", "planted")
	ask(h, "git commit -m x")
	assert.Equal(t, wire.GitHooks, h.Pending(2)[0].Kind)
	assert.Contains(t, h.Bezel("status"), "will not outlive a restart")
}

func TestAnAskRuleOutlivesTheBridge(t *testing.T) {
	h := home(t)
	h.Bezel("rules", "add", "ask", "shell", "make")
	serve, held := h.Serve(), announce(h, "claude", "make")
	h.Pending(1)
	serve.Signal(syscall.SIGTERM).Wait()
	assert.Equal(t, "ask", gate(held))
	assert.Equal(t, "ask", gate(announce(h, "claude", "make")))
	assert.Nil(t, gate(announce(h, "claude", "ls")))

	unable := announce(h, "codex", "make")
	assert.Nil(t, gate(unable), "Codex takes an ask for a broken hook")
	assert.Contains(t, unable.JSON("systemMessage"), "cannot be told to ask")
}

func TestAStoppedBridgeIsWaitedForOnceAndActsOnNothingLate(t *testing.T) {
	h := home(t)
	h.Bezel("rules", "add", "deny", "shell", "nc")
	serve, held := h.Serve(), ask(h, "make")
	id := h.Pending(1)[0].ID
	serve.Signal(syscall.SIGSTOP)
	answer, first := h.Try("approve", id), ask(h, "nc")
	assert.Equal(t, "deny", first.Decision("behavior"))
	assert.True(t, h.Exists(folder.Stalled(h.Store.Dir)), "which makes later hooks only look")
	assert.Equal(t, "deny", ask(h, "nc").Decision("behavior"))
	assert.Contains(t, answer.Wait().Err.String(), fmt.Sprintf("(pid %d) is not answering", serve.Process.Pid))

	serve.Signal(syscall.SIGCONT)
	h.Await("three late calls", func() bool { return strings.Count(h.Read(folder.Log(h.Store.Dir)), "not running in time") == 3 })
	h.Await("the stamp to go", func() bool { return !h.Exists(folder.Stalled(h.Store.Dir)) })
	h.Bezel("deny", id)
	assert.Equal(t, "deny", held.Decision("behavior"))
}

func TestABridgeListensAgainAndIsNamedByItsPID(t *testing.T) {
	h := home(t)
	pid := fmt.Sprintf("(pid %d)", h.Serve().Process.Pid)
	held := ask(h, "make")
	id := h.Pending(1)[0].ID
	require.NoError(t, os.Remove(folder.Socket(h.Store.Dir)))
	assert.Contains(t, h.Bezel("status"), pid)
	require.NoError(t, os.Remove(folder.Lock(h.Store.Dir)))
	h.Await("the lock", func() bool { return h.Read(folder.Lock(h.Store.Dir)) != "" })
	assert.Contains(t, h.Try("serve").Wait().Err.String(), pid)
	h.Bezel("approve", id)
	assert.Equal(t, "allow", held.Decision("behavior"))
	assert.Contains(t, h.Bezel("doctor", "goose"), "~/.bezel/bezel.log")
}

func TestAStampFromTheFutureSilencesNothing(t *testing.T) {
	h := home(t)
	tomorrow := time.Now().Add(24 * time.Hour)
	require.NoError(t, os.Chtimes(h.Write("~/.bezel/stepped-aside", "\n"), tomorrow, tomorrow))
	assert.Contains(t, ask(h, "make").JSON("systemMessage"), "stopped watching")
}

func TestWhatAKilledWriterLeftIsRemoved(t *testing.T) {
	h := home(t)
	left := []string{"~/.bezel/.rules.json8674665223082153551", "~/.bezel/sessions/.a.json615029394910741", ".crystl/.project.json5577006791947779410"}
	for _, name := range append(left, "~/.bezel/.rules.json20261226") {
		h.Write(name, "{")
	}
	h.Serve()
	announce(h, "claude", "ls").Wait()
	for _, name := range left {
		h.Await(name, func() bool { return !h.Exists(name) })
	}
	assert.True(t, h.Exists("~/.bezel/.rules.json20261226"), "that one is the user's")
}

func TestNoProgramIsRunFromTheAgentsPath(t *testing.T) {
	h := home(t)
	h.Bezel("rules", "add", "deny", "shell", "nc")
	h.Serve()
	h.Script(".venv/bin/tmux", "touch "+h.Path("ran"))
	h.Env = append(h.Env, h.SearchPath(h.Path(".venv/bin")), "TMUX="+h.Path("~/no-socket")+",1,0", "TMUX_PANE=%1")
	ask(h, "nc").Wait()
	h.Hook("claude", h.Payload("Stop", "", nil)).Wait()
	h.Bezel("retry", 1)
	h.Await("the attempt to type", func() bool { return strings.Contains(h.Read(folder.Log(h.Store.Dir)), "a line waits") })
	assert.False(t, h.Exists("ran"))
	assert.Contains(t, h.Hook("claude", h.Payload("UserPromptSubmit", "", nil)).Text(), "one retry", "the line is not lost")
}

func TestCheckJudgesAsTheBridgeDoes(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "all", "--global")
	check := func(agent, payload string) any {
		return h.Start(payload, scratch.Program("bezel"), "check", "--json", "--agent", agent).JSON("leftToAgent")
	}
	copilot := func(command string) string {
		return fmt.Sprintf(`{"hookName":"permissionRequest","sessionId":"s","cwd":%q,"toolName":"bash","toolInput":{"command":%q}}`, h.Gem, command)
	}
	codex := h.Payload("PermissionRequest", "Bash", fields{"command": "make"})
	assert.Equal(t, []any{true, nil, nil}, []any{check("copilot", copilot("ls")), check("copilot", copilot("make")), check("codex", codex)})
	h.Env = append(h.Env, "COPILOT_ALLOW_ALL=true")
	require.NoError(t, h.Store.Set("leave_requests", []string{"codex"}))
	assert.Equal(t, []any{true, true}, []any{check("copilot", copilot("make")), check("codex", codex)})
}

func TestARefusedConnectionIsNotTakenForNoBridgeWhileTheLockIsHeld(t *testing.T) {
	h := home(t)
	h.Serve().Kill() // its socket now refuses, as a full one does on macOS
	lock := flock.New(folder.Lock(h.Store.Dir))
	require.NoError(t, lock.Lock())
	h.Write(folder.Stalled(h.Store.Dir), "") // so that the hook gives up soon
	steppedAside(t, ask(h, "make").Wait(), "is not answering")
	require.NoError(t, lock.Close())
	steppedAside(t, ask(h, "make").Wait(), "not running")
}

func TestTheHookRaisesAnAlertThatNeedsNoPermission(t *testing.T) {
	h := home(t)
	ask(h, "make").Wait()
	h.Await("the alert", func() bool { return strings.Contains(h.Calls("osascript"), "-- Bezel stopped watching") })
	assert.Contains(t, h.Calls("osascript"), "display alert")
}

func TestASessionThatEndsOrIsRelaunchedWithTheBridgeDownLosesItsOverride(t *testing.T) {
	h := home(t)
	override := func() {
		serve := h.Serve()
		announce(h, "claude", "ls").Wait()
		h.Bezel("mode", "all", "--shard", "s1")
		serve.Kill()
	}
	override()
	h.Hook("claude", h.Payload("SessionEnd", "", nil)).Wait()
	serve := h.Serve()
	announce(h, "claude", "ls").Wait()
	assert.Regexp(t, "off +global mode", h.Bezel("shards"))
	serve.Kill()

	override()
	h.Env = append(h.Env, wire.OverrideVariable+"=plan")
	h.Hook("claude", h.Payload("SessionStart", "", nil)).Wait()
	assert.Equal(t, "deny", gate(announce(h, "claude", "make")))
}
