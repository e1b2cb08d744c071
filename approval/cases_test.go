package approval_test

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/e2e/scratch"
	"bezel/gems"
)

func read(t *testing.T, name string) string {
	data, err := os.ReadFile(scratch.Project(name))
	require.NoError(t, err)
	return string(data)
}

// cause names what decided: a tier, or one of the guardrails.
func cause(verdict approval.Verdict) string {
	return cmp.Or(string(verdict.Guardrail), string(verdict.Source))
}

func TestCases(t *testing.T) {
	h := scratch.New(t).Furnish()
	lines := strings.NewReplacer("{gem}", h.Gem, "{home}", h.Dir).Replace(read(t, "testdata/cases.jsonl") + read(t, "testdata/programs.jsonl"))
	for line := range strings.Lines(lines) {
		var c struct {
			Mode                                 approval.Mode
			Want, Tool, Cwd, Agent, Declared, By string
			Input, Rules                         json.RawMessage
			Files                                map[string]string
			ReadOnlyShell                        bool
		}
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		h.Write(h.Store.RulesFile, `{"permissionRules":`+cmp.Or(string(c.Rules), "[]")+"}")
		for name, text := range c.Files {
			h.Write(name, text)
		}
		agent, err := agents.Find(cmp.Or(c.Agent, "claude"))
		require.NoError(t, err)
		event, err := agent.Decode(adapter.Indented(adapter.Object{
			"hook_event_name": "PreToolUse", "cwd": cmp.Or(c.Cwd, h.Gem), "tool_name": c.Tool, "tool_input": c.Input, "permission_mode": c.Declared,
		}), adapter.Env{Home: h.Dir, Get: func(string) string { return "" }, AsRequests: true})
		require.NoError(t, err)

		store := h.NewStore() // one that remembers no earlier case's rules
		policy := store.Policy(gems.Shard{Gem: store.Find(event.Dir), Dir: event.Dir, Override: c.Mode})
		policy.ReadOnlyShell = c.ReadOnlyShell
		policy.Own = event.Own
		verdict := policy.Judge(event.Call)
		assert.Contains(t, strings.Split(c.Want, "|"), string(verdict.Decision), "%s: %s", verdict.Reason, line)
		assert.NotEmpty(t, verdict.Reason, line)
		if c.By != "" {
			assert.Equal(t, c.By, cause(verdict), "%s: %s", verdict.Reason, line)
		}
		for name := range c.Files {
			require.NoError(t, os.Remove(h.Path(name)))
		}
	}
}

// setting reads "MODE[+read-only] | ACTION TOOL [exact] PATTERN | …".
func setting(t testing.TB, h *scratch.Home, text string) approval.Policy {
	parts := strings.Split(text, " | ")
	name, readOnly := strings.CutSuffix(parts[0], "+read-only")
	mode, err := approval.ParseMode(name)
	require.NoError(t, err)
	policy := h.Store.Policy(h.Shard()).Policy
	policy.Mode, policy.ReadOnlyShell = mode, readOnly
	var list []rules.Rule
	for _, part := range parts[1:] {
		fields := strings.SplitN(part, " ", 3)
		rule := rules.Rule{Action: rules.Action(fields[0]), Tool: fields[1]}
		rule.Match, rule.Exact = strings.CutPrefix(strings.ReplaceAll(fields[2], "¦", "|"), "exact ")
		list = append(list, rule)
	}
	return policy.WithUserRules(list...)
}

// trial reads a command, or "@KIND TARGET". In it, ⏎ is a newline.
func trial(t testing.TB, h *scratch.Home, text string) approval.Call {
	kind, target := "shell", strings.NewReplacer("⏎", "\n", "{gem}", h.Gem, "{home}", h.Dir).Replace(text)
	if rest, ok := strings.CutPrefix(target, "@"); ok {
		kind, target, _ = strings.Cut(rest, " ")
	}
	call, err := approval.Trial(kind, target, h.Gem)
	require.NoError(t, err)
	return call
}

func TestVerdicts(t *testing.T) {
	h := scratch.New(t).Furnish()
	h.Git("config alias.nuke 'reset --hard'")
	var want, heading string
	for line := range strings.Lines(read(t, "testdata/verdicts.txt")) {
		line = strings.TrimSuffix(line, "\n")
		if rest, ok := strings.CutPrefix(line, "== "); ok {
			want, heading, _ = strings.Cut(rest, " under ")
		} else if line != "" && want != "" {
			verdict := setting(t, h, heading).Judge(trial(t, h, line))
			if got := string(verdict.Decision) + " by " + cause(verdict); got != want {
				t.Errorf("%s under %s: %s\n\t%s", got, heading, line, verdict.Reason)
			}
		}
	}
}
