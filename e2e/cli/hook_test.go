package cli

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/agents"
	"bezel/e2e/scratch"
)

func steppedAside(t *testing.T, hook *scratch.Process, why string) {
	t.Helper()
	assert.NotRegexp(t, `"(decision|behavior|permissionDecision|reply)"`, hook.Text())
	assert.Contains(t, hook.Err.String(), "stopped watching")
	assert.Contains(t, hook.Err.String(), why)
}

func TestJunkGetsNoDecision(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "all", "--global")
	h.Serve()
	for _, agent := range agents.Names() {
		for _, junk := range []string{"", "\x00\xff", "[]", "{}", `{"hook_event_name": 3`, strings.Repeat("[", 1e6)} {
			steppedAside(t, h.Hook(agent, junk), "cannot be read")
		}
	}
	for _, args := range [][]string{nil, {"emacs"}, {"--help"}} {
		assert.Empty(t, h.Start("", scratch.Program("bezel-hook"), args...).Text())
	}
}

func TestWithNoBridgeOnlyDenyRulesHold(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "all", "--global")
	h.Bezel("rules", "add", "deny", "shell", "git push")
	first, second := ask(h, "make").Wait(), ask(h, "make")
	steppedAside(t, first, "not running")
	assert.Contains(t, first.JSON("systemMessage"), "stopped watching")
	assert.Empty(t, second.Text(), "the user is not told again at once")
	assert.Equal(t, "deny", ask(h, "env git 'push'").Decision("behavior"))
	h.Write(h.Store.RulesFile, "{oops")
	steppedAside(t, ask(h, "make").Wait(), "rules.json: line 1")
	assert.Equal(t, "deny", ask(h, "git push").Decision("behavior"))
}

func TestABridgeThatEndsMidRequestDecidesNothing(t *testing.T) {
	h := home(t)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		serve, hook := h.Serve(), ask(h, "make")
		h.Pending(1)
		serve.Signal(signal).Wait()
		steppedAside(t, hook, "stopped before it answered")
	}
}

func TestAHookThatIsEndedWithdrawsItsCard(t *testing.T) {
	h := home(t)
	h.Serve()
	hook := ask(h, "make")
	h.Pending(1)
	hook.Kill()
	h.Pending(0)
	assert.Contains(t, h.Bezel("log"), "interrupted")
}

func TestPastALimitTheCallGoesBack(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "all", "--global")
	// Half a gigabyte of memory and twenty seconds of processor time, for the bridge and for each hook.
	capped := func(input, program, arg string) *scratch.Process {
		return h.Start(input, "sh", "-c", `ulimit -d 524288; ulimit -t 20; exec "$@"`, "sh", scratch.Program(program), arg)
	}
	capped("", "bezel", "serve")
	h.AwaitBridge()
	for why, command := range map[string]string{
		"32 MiB": strings.Repeat("a", 33<<20), "1 MiB": strings.Repeat("ls; ", 1<<20), "200 levels": strings.Repeat("$(", 200_000) + strings.Repeat(")", 200_000),
	} {
		steppedAside(t, capped(h.Payload("PermissionRequest", "Bash", fields{"command": command}), "bezel-hook", "claude"), why)
	}
	write := h.Payload("PermissionRequest", "Write", fields{"file_path": "big", "content": strings.Repeat("a", 30<<20)})
	assert.Equal(t, "allow", capped(write, "bezel-hook", "claude").Decision("behavior"))
}
