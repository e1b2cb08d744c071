package agents_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/e2e/scratch"
)

func decode(h *scratch.Home, name, payload string) (adapter.Event, error) {
	agent, err := agents.Find(name)
	require.NoError(h.T, err)
	return agent.Decode([]byte(payload), adapter.Env{Home: h.Dir, Dir: "/home/dev/project", Get: func(string) string { return "" }})
}

func request(h *scratch.Home, agent adapter.Adapter, command string) string {
	return adapter.Fill(agent.Sample, map[string]string{"session": "s1", "dir": h.Gem, "command": command})
}

func judge(h *scratch.Home, event adapter.Event) approval.Decision {
	policy := h.Store.Policy(h.Shard())
	policy.Mode, policy.Own = approval.All, event.Own
	return policy.Judge(event.Call).Decision
}

func TestEveryPayloadDecodes(t *testing.T) {
	h, folder := scratch.New(t), scratch.Project("testdata/payloads")
	files, err := filepath.Glob(folder + "/*/*.json")
	require.NoError(t, err)
	var got []string
	for _, file := range files {
		name := strings.TrimPrefix(file, folder+"/")
		event, err := decode(h, filepath.Dir(name), h.Read(file))
		line := fmt.Sprint(name, " ", event.Stage, " ", event.Call.Kind, " ", event.Call.Target())
		if err != nil {
			line += "error: " + err.Error()
		} else if event.Call.Unclear != "" {
			line += " (unclear)"
		}
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	_, want, _ := strings.Cut(h.Read(folder+"/decoded.txt"), "\n\n")
	assert.Equal(t, strings.Split(strings.TrimSpace(want), "\n"), got)
}

func TestWhatIsUnknownIsNeverAllowed(t *testing.T) {
	h := scratch.New(t)
	for _, agent := range agents.All() {
		known := request(h, agent, "ls")
		event, err := decode(h, agent.Name, known)
		require.NoError(t, err)
		require.Equal(t, approval.Allow, judge(h, event), agent.Name)
		for what, change := range map[string]*strings.Replacer{
			"tool":     strings.NewReplacer(`"Bash"`, `"Teleport"`, `"bash"`, `"teleport"`, `"shell"`, `"teleport"`, "run_shell_command", "teleport"),
			"argument": strings.NewReplacer(`"command":`, `"run_as":"root","command":`),
			"kind":     strings.NewReplacer(`"ls"`, `["ls"]`),
			"absence":  strings.NewReplacer(`"command":"ls"`, ""),
		} {
			event, err := decode(h, agent.Name, change.Replace(known))
			require.NoError(t, err)
			assert.Equal(t, approval.Ask, judge(h, event), "%s: unknown %s", agent.Name, what)
		}
		later := strings.NewReplacer("PermissionRequest", "Later", "permissionRequest", "later", "PreToolUse", "Later", "BeforeTool", "Later", "permission.asked", "later")
		event, err = decode(h, agent.Name, later.Replace(known))
		require.NoError(t, err)
		assert.Equal(t, adapter.Ignored, event.Stage, agent.Name)
	}
}

func TestReplies(t *testing.T) {
	h := scratch.New(t)
	decision := func(fields string) string {
		return `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{` + fields + `}}}`
	}
	const allow, deny = `"behavior":"allow"`, `"behavior":"deny","message":"no"`
	const kimi, goose = `{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"no"}}`, `{"decision":"block","reason":"no"}`
	replies := []adapter.Reply{{}, {Decision: approval.Allow}, {Decision: approval.Deny, Reason: "no"}, {Decision: approval.Deny, Reason: "no", Stop: true}}
	for name, wants := range map[string][]string{
		"claude":   {"null", decision(allow), decision(deny), decision(deny + `,"interrupt":true`)},
		"codex":    {"null", decision(allow), decision(deny), decision(deny)},
		"copilot":  {"null", "{" + allow + "}", "{" + deny + "}", "{" + deny + `,"interrupt":true}`},
		"opencode": {"null", `{"reply":"once"}`, `{"reply":"reject","message":"no","abort":false}`, `{"reply":"reject","message":"no","abort":true}`},
		"goose":    {"null", "null", goose, goose},
		"kimi":     {"null", "null", kimi, kimi},
		"gemini":   {"null", "null", `{"decision":"deny","reason":"no"}`, `{"decision":"deny","reason":"no","continue":false,"stopReason":"no"}`},
		"qwen":     {"null", decision(allow), decision(deny), decision(deny)},
	} {
		agent, _ := agents.Find(name)
		event, err := decode(h, name, request(h, agent, "ls"))
		require.NoError(t, err)
		assert.Equal(t, agent.Stop, event.CanStop, name)
		for i, reply := range replies {
			got, err := json.Marshal(agent.Encode(event, reply))
			require.NoError(t, err)
			assert.JSONEq(t, wants[i], string(got), name)
		}
	}
}

func TestGooseIsAGateOnlyInItsAutoMode(t *testing.T) {
	h := scratch.New(t)
	h.Write("~/.config/goose/config.yaml", "GOOSE_PROVIDER: x\r\nGOOSE_MODE: 'smart_approve'\r\n")
	event, err := decode(h, "goose", h.Read(scratch.Project("testdata/payloads/goose/shell.json")))
	require.NoError(t, err)
	assert.Equal(t, adapter.PreTool, event.Stage)
}
