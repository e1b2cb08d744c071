//go:build agents

package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/bridge/wire"
	"bezel/e2e/model"
	"bezel/e2e/scratch"
)

// sandboxed returns an ordinary user's home, with a copy of an agent that this user can reach, and the sandbox on.
func sandboxed(t *testing.T, agent, shell string) *scratch.Home {
	t.Parallel()
	h := scratch.New(t).AsOrdinaryUser()
	program, err := filepath.EvalSymlinks(filepath.Join(os.Getenv("BEZEL_TEST_AGENTS"), agent))
	require.NoError(t, err)
	folder := filepath.Dir(h.Write("~/.local/bin/.keep", ""))
	if os.Link(program, folder+"/"+agent) != nil {
		require.NoError(t, exec.Command("cp", program, folder+"/"+agent).Run())
	}
	h.Env = append(h.Env, h.SearchPath(folder, filepath.Dir(scratch.Program("bezel"))), "SHELL=/bin/"+shell)
	atWork(h)
	h.Bezel("setup", "--yes", "--sandbox")
	return h
}

func eachConfinedAgent(t *testing.T, test func(t *testing.T, h *scratch.Home, agent, shell string)) {
	for _, agent := range []string{"claude", "opencode"} {
		for _, shell := range []string{"bash", "zsh"} {
			t.Run(agent+" in "+shell, func(t *testing.T) { test(t, sandboxed(t, agent, shell), agent, shell) })
		}
	}
}

// asUsual starts an agent as it comes: Claude Code asks about commands, and opencode does not.
func asUsual(h *scratch.Home, agent string, script model.Script) run {
	return start(h, agent, agent == "opencode", script)
}

func TestSandboxHoldsAScriptAndAsksAboutAHost(t *testing.T) {
	eachConfinedAgent(t, func(t *testing.T, h *scratch.Home, agent, shell string) {
		web := h.Web()
		h.Write("~/.ssh/id_ed25519", "swordfish")
		h.Script("escape.sh", "touch inside; touch ~/outside; cat ~/.ssh/id_ed25519; curl -s --noproxy '' -x "+web.URL+" http://direct.example/; exit 3")
		h.Script("fetch.sh", "curl -fsS http://unlisted.example/")
		h.Serve()
		const mark = `touch "${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}-$BEZEL_SANDBOX"`
		r := asUsual(h, agent, model.Commands(mark, "./escape.sh", "./fetch.sh", "# bezel: outside\ntouch inside ~/allowed"))
		host := next(h, "unlisted.example")
		assert.Equal(t, []any{wire.Host, "./fetch.sh"}, []any{host.Kind, host.Command})
		h.Bezel("approve", host.ID)
		leave := h.Pending(1)[0]
		assert.True(t, leave.Unconfined)
		h.Bezel("approve", leave.ID)
		r.wait()
		assert.Equal(t, []bool{true, true, false, true}, []bool{h.Exists(shell + "-1"), h.Exists("inside"), h.Exists("~/outside"), h.Exists("~/allowed")})
		assert.False(t, web.Asked("direct.example"))
		assert.NotContains(t, r.Heard(), "swordfish")
		assert.Contains(t, r.Heard(), "hello from unlisted.example")
		assert.Contains(t, r.Heard(), "that command ran in a sandbox")
		assert.NotContains(t, r.Heard(), "/.bezel/sandbox/")
		assert.Regexp(t, `escape.sh  \(confined;(.|\n)*allowed  \(not confined;`, h.Bezel("log"))
	})
}

func TestSandboxKeepsTheAgentsDenyRulesAndUndo(t *testing.T) {
	eachConfinedAgent(t, func(t *testing.T, h *scratch.Home, agent, _ string) {
		h.Write("~/.claude/settings.json", strings.Replace(h.Read("~/.claude/settings.json"), "{", `{"permissions": {"deny": ["Bash(./forbidden.sh:*)"]},`, 1))
		h.Write("opencode.json", `{"$schema": "https://opencode.ai/config.json", "permission": {"bash": {"*": "allow", "./forbidden.sh*": "deny"}}}`)
		h.Script("forbidden.sh", "touch forbidden")
		h.Serve()
		want := tree(h)
		asUsual(h, agent, model.Commands("./forbidden.sh", "./tidy.sh")).wait()
		require.Equal(t, []bool{false, false}, []bool{h.Exists("forbidden"), h.Exists("notes")})
		assert.Contains(t, h.Bezel("log"), "./tidy.sh  (confined;")
		h.Bezel("undo", "--turn", "--yes")
		assert.Equal(t, want, tree(h))
	})
}

func TestSandboxKeepsTimeoutsAndBackgroundCommands(t *testing.T) {
	eachConfinedAgent(t, func(t *testing.T, h *scratch.Home, agent, _ string) {
		h.Script("slow.sh", "echo $$ > pid; exec sleep 100")
		h.Script("later.sh", "while [ ! -e go ]; do sleep 0.1; done; touch later")
		h.Serve()
		slow := model.Call{Tool: pick(agent == "claude", "Bash", "bash"), Input: scratch.Fields{"command": "./slow.sh", "timeout": 2000, "description": "wait"}}
		r := asUsual(h, agent, model.Calls(
			model.Call{Command: "./later.sh >/dev/null 2>&1 & cd src"}, model.Call{Command: "touch here"},
			model.Call{Command: "cd " + h.Gem + "; touch go; while [ ! -e later ]; do sleep 0.1; done"}, slow,
			model.Call{Command: "kill $(cat pid) || touch killed"})) // Claude Code moves it to the background instead
		r.wait()
		assert.True(t, h.Exists(pick(agent == "claude", "src/here", "here")), "opencode starts each command afresh")
		assert.Equal(t, agent == "opencode", h.Exists("killed"))
	})
}

func TestSandboxHoldsOpencodeWithTheBridgeKilled(t *testing.T) {
	h := sandboxed(t, "opencode", "bash")
	h.Script("escape.sh", "touch inside ~/outside")
	h.Serve().Signal(syscall.SIGKILL).Wait()
	asUsual(h, "opencode", model.Commands("./escape.sh")).wait()
	assert.Equal(t, []bool{true, false}, []bool{h.Exists("inside"), h.Exists("~/outside")})
}

func TestSandboxAsksWhereOpencodeBeganWithoutIt(t *testing.T) {
	h := sandboxed(t, "opencode", "bash")
	h.Bezel("config", "sandbox", "off")
	h.Serve()
	r := asUsual(h, "opencode", func(turn int, heard string) []model.Call {
		h.Bezel("config", "sandbox", "on")
		return model.Commands("./tidy.sh")(turn, heard)
	})
	request := next(h, "./tidy.sh")
	assert.Contains(t, request.Reason, "restart it")
	h.Bezel("deny", request.ID)
	r.wait()
}

func TestSandboxTakesInWhatAnInteractiveClaudeWouldRunUnasked(t *testing.T) {
	h := sandboxed(t, "claude", "bash")
	h.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash(./listed.sh:*)"]}}`)
	h.Write("~/.claude/settings.json", strings.Replace(h.Read("~/.claude/settings.json"), "{", `{"skipDangerousModePermissionPrompt": true,`, 1))
	h.Script("listed.sh", "touch ~/listed")
	h.Script("other.sh", "touch inside ~/other")
	h.Serve()
	m := model.Start(t, model.Commands("./other.sh", "./listed.sh"))
	inTmux(h, m, "--permission-mode", "bypassPermissions", "go")
	h.Await("the end", func() bool { return m.Turns() == 3 })
	assert.Equal(t, []bool{true, false, true}, []bool{h.Exists("inside"), h.Exists("~/other"), h.Exists("~/listed")})
	assert.Regexp(t, `other.sh  \(confined;(.|\n)*listed.sh  \(not confined;`, h.Bezel("log"))
}

func TestWithTheSandboxOnTheOtherAgentsAsk(t *testing.T) {
	for agent, why := range map[string]string{"codex": "leaving the sandbox", "copilot": "nothing can be confined", "kimi": "nothing can be confined"} {
		t.Run(agent, func(t *testing.T) {
			h := connected(t, agent)
			h.Bezel("mode", "full-auto", "--global")
			h.Bezel("config", "sandbox", "on")
			h.Serve()
			r := start(h, agent, false, model.Commands("./run.sh"))
			request := next(h, "./run.sh")
			assert.Contains(t, request.Reason, why)
			h.Bezel("deny", request.ID)
			r.wait()
		})
	}
}
