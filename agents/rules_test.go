package agents_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/e2e/scratch"
)

type fields = scratch.Fields

// toolRequest returns an agent's request for any tool.
func toolRequest(h *scratch.Home, agent, tool string, input fields) string {
	more := map[string]fields{
		"opencode": {"type": "permission.asked", "directory": h.Gem, "input": fields{"tool": tool}, "output": fields{"args": input}},
		"copilot":  {"toolName": tool, "toolArgs": input},
		"kimi":     {"hook_event_name": "PreToolUse"},
		"goose":    {"event": "PreToolUse", "working_dir": h.Gem},
	}
	return h.Payload("PermissionRequest", tool, input, more[agent])
}

func TestOwnRulesInEverySpelling(t *testing.T) {
	claude := func(rule string) [2]string {
		return [2]string{".claude/settings.json", string(adapter.Indented(fields{"permissions": fields{"ask": []string{rule}}}))}
	}
	const codexRule = `prefix_rule(pattern = ["make"], decision = "prompt")`
	for _, c := range []struct {
		agent      string
		file       [2]string
		tool       string
		held, free fields
	}{
		{"claude", claude("Bash(su:*)"), "Bash", fields{"command": "su root"}, fields{"command": "supabase status"}},
		{"claude", claude("Bash(dangerouslyDisableSandbox:true)"), "Bash", fields{"command": "ls", "dangerouslyDisableSandbox": true}, fields{"command": "ls"}},
		{"claude", claude(`Bash(python -c "print\(1\)")`), "Bash", fields{"command": `python -c "print(1)"`}, fields{"command": "python a.py"}},
		{"claude", claude("Agent(Explore)"), "Agent", fields{"prompt": "a", "subagent_type": "Explore"}, fields{"prompt": "a", "subagent_type": "Plan"}},
		{"claude", claude("Bash(make"), "Bash", fields{"command": "ls"}, nil},
		{"qwen", [2]string{".qwen/settings.json", `{"permissions": {"ask": ["Bash(touch x)"]}}`}, "run_shell_command", fields{"command": "touch x y"}, fields{"command": "touch y"}},
		{"codex", [2]string{".codex/rules/a.rules", "# mine\r" + codexRule + "\r"}, "Bash", fields{"command": "make"}, fields{"command": "ls"}},
		{"codex", [2]string{".codex/rules/a.rules", "prefix_rule(pattern = names, decision = 'prompt')"}, "Bash", fields{"command": "ls"}, nil},
		{"kimi", [2]string{"~/.kimi-code/config.toml", "[[permission.rules]]\ndecision = 'ask'\npattern = 'Bash(make*)'"}, "Bash", fields{"command": "make a"}, fields{"command": "ls"}},
		{"opencode", [2]string{"opencode.json", `{"permission": {"task": {"explore": "ask"}}}`}, "task", fields{"subagent_type": "explore"}, fields{"subagent_type": "general"}},
		{"opencode", [2]string{"opencode.json", `{"permission": {"read": {"infra/*/keys/*": "ask"}}}`}, "read", fields{"filePath": "infra/a/b/keys/c"}, fields{"filePath": "infra/a"}},
		{"opencode", [2]string{".opencode/agent/a/b.md", "\ufeff---\ndescription: a: b\npermission:\n  bash:\n    make*: ask\n---\n"}, "bash", fields{"command": "make"}, fields{"command": "ls"}},
	} {
		h := scratch.New(t)
		h.Sh("mv ~/code/shop ~/code/'shop [2]'") // so that no folder can serve as a glob
		h.Gem += " [2]"
		h.Write(c.file[0], c.file[1])
		verdict := func(input fields) approval.Decision {
			event, err := decode(h, c.agent, toolRequest(h, c.agent, c.tool, input))
			require.NoError(t, err)
			return judge(h, event)
		}
		assert.Equal(t, approval.Ask, verdict(c.held), c.file)
		if c.free != nil {
			assert.Equal(t, approval.Allow, verdict(c.free), c.file)
		}
	}
}

func TestCopilotsSearchesNameOnePathOrSeveral(t *testing.T) {
	h := scratch.New(t).Furnish()
	require.NoError(t, h.Store.AddRules("", "a test", rules.Rule{Action: rules.Deny, Tool: "read", Match: "src/secret/**"}))
	for _, paths := range []any{"src/secret", []string{"docs", "src/secret"}, `["src/secret"]`} {
		for _, tool := range []string{"grep", "rg", "glob"} {
			event, err := decode(h, "copilot", toolRequest(h, "copilot", tool, fields{"pattern": "a", "paths": paths}))
			require.NoError(t, err)
			assert.Equal(t, approval.Deny, judge(h, event), "%s of %v", tool, paths)
		}
	}
}

func TestGooseDelegatesOnlyWithLeave(t *testing.T) {
	h := scratch.New(t)
	event, err := decode(h, "goose", toolRequest(h, "goose", "delegate", fields{"instructions": "tidy up"}))
	require.NoError(t, err)
	assert.Equal(t, approval.Ask, judge(h, event))
	policy := h.Store.Policy(h.Shard())
	policy.Mode = approval.Plan
	assert.Equal(t, approval.Deny, policy.Judge(event.Call).Decision)

	event, err = decode(h, "goose", `{"event": "SessionStart", "session_id": "s1"}`)
	require.NoError(t, err)
	assert.Equal(t, adapter.Ignored, event.Stage)
}

func TestClaudeMayWriteItsPlanWhereItsSettingsSay(t *testing.T) {
	h := scratch.New(t)
	stage := func(file string) adapter.Stage {
		event, err := decode(h, "claude", h.Payload("PreToolUse", "Write", fields{"file_path": h.Path(file), "content": ""}, fields{"permission_mode": "plan"}))
		require.NoError(t, err)
		return event.Stage
	}
	h.Write(".claude/settings.json", `{"plansDirectory": "./plans"}`)
	assert.Equal(t, adapter.Ignored, stage("plans/a.md"))
	assert.Equal(t, adapter.PreTool, stage("docs/a.md"))
	h.Write(".claude/settings.json", `{"plansDirectory": "../other"}`)
	assert.Equal(t, adapter.PreTool, stage("../other/a.md"))
}

func TestCursorsPayloadsGetNoDecision(t *testing.T) {
	h := scratch.New(t)
	event, err := decode(h, "claude", h.Payload("PreToolUse", "Shell", fields{"command": "ls"}, fields{"cursor_version": "2.4"}))
	require.NoError(t, err)
	assert.Equal(t, adapter.Event{}, event)
}

func TestAnAgentsOwnSettingsAreNeverApprovedAgainst(t *testing.T) {
	for _, c := range [][3]string{
		{"claude", "~/.claude/settings.json", "\ufeff{\r\n// mine\r\n\"permissions\": {\"ask\": [\"Bash(git push:*)\"]}}"},
		{"claude", ".claude/settings.local.json", `{"permissions": {"deny": ["Bash(git push *)"]}}`},
		{"codex", "~/.codex/rules/default.rules", "# mine\nprefix_rule(\n  pattern = [\"git\", [\"push\", \"pull\"]],\n  decision = \"prompt\",\n)\n"},
		{"opencode", "opencode.jsonc", `{"permission": {"bash": {"*": "ask", "git push*": "ask"}}, /* mine */}`},
		{"copilot", "~/.copilot/settings.json", `{"deniedUrls": ["https://example.com"]}`},
	} {
		h := scratch.New(t)
		agent, _ := agents.Find(c[0])
		verdict := func(command string) approval.Decision {
			event, err := decode(h, c[0], request(h, agent, command))
			require.NoError(t, err)
			return judge(h, event)
		}
		h.Write(c[1], c[2])
		assert.Equal(t, approval.Allow, verdict("git status"), c[1])
		assert.True(t, slices.Contains([]approval.Decision{approval.Ask, approval.Pass}, verdict("true && git push https://example.com/a")), c[1])
		require.NoError(t, os.Remove(h.Path(c[1])))
		h.Write(c[1], "{ prefix_rule(pattern = names, decision = chosen)")
		assert.Equal(t, approval.Ask, verdict("git status"), "unreadable: "+c[1])
	}
}
