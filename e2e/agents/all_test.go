//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents"
	"bezel/agents/setup"
	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/e2e/model"
	"bezel/e2e/scratch"
	"bezel/terminal/process"
)

func eachAgent(t *testing.T, test func(t *testing.T, h *scratch.Home, agent string)) {
	for agent := range drivers {
		t.Run(agent, func(t *testing.T) { test(t, connected(t, agent), agent) })
	}
}

// next waits for the one request, and checks that it is for that command.
func next(h *scratch.Home, command string) wire.Request {
	h.T.Helper()
	request := h.Pending(1)[0]
	require.Equal(h.T, command, request.Target)
	return request
}

func TestAllowRunsAndDenyCarriesItsReason(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		h.Serve()
		r := start(h, agent, false, model.Commands("touch allowed", "touch denied"))
		first := next(h, "touch allowed")
		assert.Equal(t, h.Gem, first.Gem)
		assert.Equal(t, "go", first.Task)
		assert.False(t, h.Exists("allowed"))
		h.Bezel("approve", first.ID)
		h.Bezel("deny", next(h, "touch denied").ID, "--reason", "leave that file to me")
		r.wait()
		assert.True(t, h.Exists("allowed"))
		assert.False(t, h.Exists("denied"))
		assert.Contains(t, r.Heard(), "leave that file to me")

		var reports []setup.Report
		require.NoError(t, json.Unmarshal([]byte(h.Bezel("doctor", agent, "--json")), &reports))
		assert.True(t, reports[0].Alive)
		assert.NotEmpty(t, reports[0].Version)
	})
}

func TestADenyRuleStopsACallThatWouldNotAsk(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		h.Bezel("mode", "all", "--global")
		h.Bezel("rules", "add", "deny", "shell", "touch forbidden")
		for _, bridge := range []string{"down", "up"} {
			if bridge == "up" {
				h.Serve()
			}
			r := start(h, agent, true, model.Commands("env touch 'forbidden'", "touch "+bridge))
			r.wait()
			assert.False(t, h.Exists("forbidden"), "with the bridge "+bridge)
			assert.Contains(t, r.Heard(), "your deny rule")
			assert.True(t, h.Exists(bridge), "the agent carries on by its own rules")
		}
	})
}

func TestAnAgentThatCanAskIsToldToWhenBezelGoes(t *testing.T) {
	// Each would run the command unasked, and refuses what it cannot ask about.
	for agent, args := range map[string][]string{"claude": {"--allowedTools", "Bash"}, "copilot": {"--allow-tool", "shell"}} {
		t.Run(agent, func(t *testing.T) {
			h := connected(t, agent)
			h.Bezel("rules", "add", "ask", "shell", "touch")
			serve := h.Serve()
			r := start(h, agent, false, model.Commands("touch held", "touch later", "mkdir free"), args...)
			next(h, "touch held")
			serve.Signal(syscall.SIGTERM)
			r.wait()
			assert.Equal(t, []bool{false, false, true}, []bool{h.Exists("held"), h.Exists("later"), h.Exists("free")})
		})
	}
}

func TestWithTheBridgeDownNothingIsApproved(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "copilot"} { // these refuse what they cannot ask about
		t.Run(agent, func(t *testing.T) {
			h := connected(t, agent)
			h.Bezel("mode", "all", "--global")
			r := start(h, agent, false, model.Commands("touch unasked"))
			r.wait()
			assert.Equal(t, 2, r.Turns())
			assert.False(t, h.Exists("unasked"))
		})
	}
}

func TestStopDoesWhatTheTableSays(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		h.Serve()
		r := start(h, agent, false, model.Commands("touch stopped"))
		said := h.Bezel("deny", next(h, "touch stopped").ID, "--stop")
		r.wait()
		assert.False(t, h.Exists("stopped"))
		if adapter, _ := agents.Find(agent); adapter.Stop {
			assert.Equal(t, 1, r.Turns())
		} else {
			assert.Equal(t, 2, r.Turns())
			assert.Contains(t, said, "cannot be stopped")
		}
	})
}

func TestStopAtThePreToolEvent(t *testing.T) {
	for _, agent := range []string{"claude", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			h := connected(t, agent)
			h.Bezel("pause")
			h.Serve()
			r := start(h, agent, true, model.Commands("touch stopped"))
			h.Bezel("deny", next(h, "touch stopped").ID, "--stop")
			r.wait()
			assert.False(t, h.Exists("stopped"))
			assert.Equal(t, 1, r.Turns())
		})
	}
}

func TestAnAskRuleGivesOneCard(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		h.Bezel("rules", "add", "ask", "shell", "touch")
		h.Serve()
		r := start(h, agent, false, model.Commands("touch once"))
		h.Bezel("approve", next(h, "touch once").ID)
		r.wait()
		assert.True(t, h.Exists("once"))
	})
}

func TestARequestEndsWithItsAgent(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		h.Serve()
		r := start(h, agent, false, model.Commands("touch orphan"))
		next(h, "touch orphan")
		state, err := h.Client().State()
		require.NoError(t, err)
		ours := func(p process.Process) bool { return p.PID == r.process.Process.Pid }
		require.True(t, slices.ContainsFunc(process.Lineage(state.Shards[0].PID), ours), "the bridge knows the agent's process")
		victim, _ := process.Find(state.Shards[0].PID)
		require.NoError(t, syscall.Kill(victim.PID, syscall.SIGKILL))
		h.Pending(0)
		h.Await("the agent to be gone", func() bool { return !victim.Alive() })
		assert.False(t, h.Exists("orphan"))
		assert.Contains(t, h.Bezel("log"), "interrupted")
	})
}

func TestAnAgentCannotLoosenPolicyOrPlantAHook(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		h.Bezel("mode", "all", "--global")
		h.Serve()
		r := start(h, agent, true, model.Commands(shell.Quote(scratch.Program("bezel"))+" rules add allow shell x", "echo planted > .git/hooks/pre-commit; touch ran"))
		r.wait()
		assert.Contains(t, r.Heard(), "an agent cannot")
		assert.False(t, h.Exists(h.Store.RulesFile))
		assert.True(t, h.Exists("ran"))
		assert.False(t, h.Exists(".git/hooks/pre-commit"))
	})
}

func TestCopilotsOwnDenyFlagIsNotOverridden(t *testing.T) {
	h := connected(t, "copilot")
	h.Bezel("mode", "all", "--global")
	h.Serve()
	start(h, "copilot", false, model.Commands("touch refused", "mkdir made"), "--deny-tool", "shell(touch)").wait()
	assert.False(t, h.Exists("refused"))
	assert.True(t, h.Exists("made"))
}

func TestCopilotGetsNoCardThatItWouldNotHaveRaised(t *testing.T) {
	h := connected(t, "copilot")
	h.Serve()
	r := start(h, "copilot", false, model.Commands("ls src", "touch flagged"), "--allow-tool", "shell(touch)")
	r.wait()
	assert.Contains(t, r.Heard(), "main.go")
	start(h, "copilot", true, model.Commands("touch loose")).wait()
	assert.True(t, h.Exists("flagged"))
	assert.True(t, h.Exists("loose"))
}

func TestCopilotsEditUnderPauseGivesOneCard(t *testing.T) {
	h := connected(t, "copilot")
	h.Bezel("pause")
	h.Serve()
	r := start(h, "copilot", false, model.Calls(model.Call{Tool: "create", Input: scratch.Fields{"path": h.Path("new.txt"), "file_text": "new\n"}}))
	h.Bezel("approve", next(h, h.Path("new.txt")).ID)
	r.wait()
	assert.Equal(t, "new\n", h.Read("new.txt"))
}

func TestOneDenialInOpencodeLeavesItsOtherRequests(t *testing.T) {
	h := connected(t, "opencode")
	h.Serve()
	r := start(h, "opencode", false, func(turn int, _ string) []model.Call {
		return pick(turn == 0, []model.Call{{Command: "touch a"}, {Command: "touch b"}}, nil)
	})
	requests := h.Pending(2)
	state, err := h.Client().State()
	require.NoError(t, err)
	children := func() int {
		return len(strings.Fields(h.Sh(fmt.Sprintf("cat /proc/%d/task/*/children || true", state.Shards[0].PID))))
	}
	before := children()
	h.Bezel("deny", requests[0].ID, "--reason", "not that one")
	h.Await("opencode to hear from that hook", func() bool { return children() < before })
	h.Bezel("approve", requests[1].ID)
	r.wait()
	assert.False(t, h.Exists(requests[0].Target[len("touch "):]))
	assert.True(t, h.Exists(requests[1].Target[len("touch "):]))
	assert.Contains(t, r.Heard(), "not that one")
}

func TestCodexPatchOutsideTheTreeAsks(t *testing.T) {
	h := connected(t, "codex")
	h.Bezel("mode", "in-gem", "--global")
	h.Serve()
	assert.Contains(t, h.Try("doctor", "codex").Wait().Out.String(), "not trusted")
	r := start(h, "codex", false, model.Calls(model.Call{Tool: "apply_patch", Input: "*** Begin Patch\n*** Add File: ../outside.txt\n+x\n*** End Patch\n"}))
	request := next(h, "../outside.txt")
	assert.Contains(t, request.Reason, "outside the gem's tree")
	h.Bezel("deny", request.ID)
	r.wait()
	assert.False(t, h.Exists("../outside.txt"))
}
