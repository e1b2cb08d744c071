//go:build agents

package agents

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/e2e/model"
	"bezel/e2e/scratch"
)

// preTool returns an agent's payload before a call with no arguments.
func preTool(h *scratch.Home, agent, tool string) string {
	fields := map[string]scratch.Fields{
		"opencode": {"input": scratch.Fields{"tool": tool}},
		"copilot":  {"toolName": tool},
		"gemini":   {"hook_event_name": "BeforeTool"},
	}[agent]
	return h.Payload("PreToolUse", tool, scratch.Fields{}, fields)
}

// deferred returns the tools that Claude Code and Qwen Code name in a message, for the model to load.
func deferred(heard string) []string {
	names := strings.Fields(strings.ReplaceAll(firstGroup(`schemas before calling them:((?:\\n\w+)+)`, heard), `\n`, " "))
	for _, match := range regexp.MustCompile(`\\n- \\"(\w+)\\": \\"`).FindAllStringSubmatch(heard, -1) {
		names = append(names, match[1])
	}
	return names
}

func firstGroup(pattern, text string) string {
	return append(regexp.MustCompile(pattern).FindStringSubmatch(text), "", "")[1]
}

func TestEveryToolThatAnAgentOffersIsKnown(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, name string) {
		r := start(h, name, false, model.Commands())
		r.wait()
		agent, err := agents.Find(name)
		require.NoError(t, err)
		require.Greater(t, len(r.Tools()), 3)
		assert.Equal(t, name == "claude" || name == "qwen", len(deferred(r.Heard())) > 5)
		for _, tool := range append(r.Tools(), deferred(r.Heard())...) {
			tool = strings.Replace(tool, "exec_command", "Bash", 1) // as Codex names it to its hooks
			event, err := agent.Decode([]byte(preTool(h, name, tool)), adapter.Env{Home: h.Dir, Dir: h.Gem, Get: func(string) string { return "" }})
			require.NoError(t, err)
			call := event.Call
			assert.True(t, call.Tool == tool && (call.Kind != approval.Other || call.Bookkeeping || call.Acts != ""), "%s is unknown", tool)
		}
	})
}
