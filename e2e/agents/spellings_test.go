//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/e2e/model"
	"bezel/e2e/scratch"
)

// spellings is a table of an agent's rules, and of calls that they may cover.
type spellings struct {
	// restrict gives the agent the rules, as "deny" or as "ask", and returns any arguments that this takes.
	restrict func(h *scratch.Home, action string) []string
	// Each call makes the file that is its last word. One that starts with "@" uses a tool, and not the shell.
	calls []string
	tool  func(h *scratch.Home, kind, file string) model.Call
	wider []string // the calls that the agent would run, and that Bezel does not approve
}

var commands = []string{
	"acme push m1", "acme pushy m2", "true && acme push m3", "acme pull m4", "acme tagged m5", "acme merge main m6", "acme merge topic m7",
	"acme sync m8", "acme sync m8 m9", "acme status m10",
}

func toolRules(h *scratch.Home, file, action string, list ...string) {
	var settings map[string]any
	_ = json.Unmarshal([]byte(h.Read(file)), &settings) // there may be none yet
	if settings == nil {
		settings = map[string]any{}
	}
	settings["permissions"] = scratch.Fields{action: list}
	text, _ := json.Marshal(settings)
	h.Write(file, string(text))
}

var bashRules = []string{"Bash(acme push:*)", "Bash(acme pull *)", "Bash(acme tag*)", "Bash(acme * main *)", "Bash(acme sync m8)", "Bash(acm:*)"}

func writeWith(tool, path, content string) func(*scratch.Home, string, string) model.Call {
	return func(h *scratch.Home, _, file string) model.Call {
		return model.Call{Tool: tool, Input: scratch.Fields{path: h.Path(file), content: "x\n"}}
	}
}

var tables = map[string]spellings{
	"claude": {
		restrict: func(h *scratch.Home, action string) []string {
			toolRules(h, ".claude/settings.json", action, append(bashRules, "Bash(* --force *)", `Bash(acme say "\(x\)" *)`, "Bash(run_in_background:true)",
				"Edit(/docs/**)", "Edit(*.lock)", "Edit(./gen/*)", "Edit(**/keys/**)", "Edit(~/code/shop/home.txt)", "Edit(/"+h.Gem+"/root.txt)")...)
			return nil
		},
		calls: append(commands, "acme add --force m11", `acme say "(x)" m12`, "@background m13", "@write docs/a/b.md", "@write src/a.lock", "@write gen/a",
			"@write src/keys/a", "@write home.txt", "@write root.txt", "@write src/free.txt"),
		tool: func(h *scratch.Home, kind, file string) model.Call {
			if kind == "@background" {
				return model.Call{Tool: "Bash", Input: scratch.Fields{"command": "acme " + file, "run_in_background": true}}
			}
			return writeWith("Write", "file_path", "content")(h, kind, file)
		},
	},
	"qwen": {
		restrict: func(h *scratch.Home, action string) []string {
			toolRules(h, "~/.qwen/settings.json", action, append(bashRules, "run_shell_command(acme add *)", "Edit(./docs/**)", "Edit(**/*.lock)", "write_file(./gen/*)")...)
			return nil
		},
		calls: append(commands, "acme add m11", "@write docs/a/b.md", "@write src/a.lock", "@write gen/a", "@write src/free.txt"),
		tool:  writeWith("write_file", "file_path", "content"),
	},
	"opencode": {
		restrict: func(h *scratch.Home, action string) []string {
			h.Write("opencode.json", strings.ReplaceAll(`{"permission": {
				"bash": {"acme push *": "ACT", "acme tag*": "ACT", "acme * main *": "ACT", "acme sync m8": "ACT", "acm *": "ACT"},
				"edit": {"infra/*/keys/*": "ACT", "*.lock": "ACT", "gen/?.txt": "ACT"}}}`, "ACT", action))
			h.Write("~/.config/opencode/agents/build.md", "---\r\ndescription: builds\r\npermission:\r\n  bash:\r\n    'acme pull *': "+action+"\r\n---\r\nBuild.\r\n")
			return nil
		},
		calls: append(commands, "@write infra/a/keys/k", "@write infra/a/b/keys/c/k", "@write infra/keys/k", "@write src/a.lock", "@write gen/a.txt", "@write src/free.txt"),
		tool:  writeWith("write", "filePath", "content"),
	},
	"codex": {
		restrict: func(h *scratch.Home, action string) []string {
			h.Write("~/.codex/rules/[a].rules", strings.ReplaceAll(`# mine
prefix_rule(pattern = ["acme", ["push", "pull"]], decision = "ACT")
prefix_rule(
  decision = 'ACT',  # why
  pattern = ["acme", "merge", "main"],
)
prefix_rule(pattern = ["acme", "sync", "m8"], decision = "ACT")
prefix_rule(pattern = ["acm"], decision = "ACT")
`, "ACT", pick(action == "deny", "forbidden", "prompt")))
			return nil
		},
		calls: commands,
	},
	"copilot": {
		restrict: func(*scratch.Home, string) []string {
			return []string{"--deny-tool", "shell(acme push)", "--deny-tool=shell(acme pull:*)", "--deny-tool", "shell(acm),write(a.lock)", "--deny-tool", "shell(mkdir),shell(git init)"}
		},
		calls: append(commands, "mkdir m11", "git init m12", "@write src/a.lock", "@write src/free.txt"),
		tool:  writeWith("create", "path", "file_text"),
		// Copilot knows the subcommands of only some programs.
		wider: []string{"acme push m1", "true && acme push m3"},
	},
	"kimi": {
		restrict: func(h *scratch.Home, _ string) []string {
			config := h.Read("~/.kimi-code/config.toml")
			for _, pattern := range []string{"Bash(acme push*)", "Bash(acme pull *)", "Bash(acme * main *)", "Bash(acme sync m8)", "Write(**/*.lock)"} {
				config += fmt.Sprintf("\n[[permission.rules]]\ndecision = \"deny\"\npattern = %q\n", pattern)
			}
			h.Write("~/.kimi-code/config.toml", config)
			return nil
		},
		calls: append(commands, "@write src/a.lock", "@write src/free.txt"),
		tool:  writeWith("Write", "path", "content"),
		// Kimi reads its rules and then applies none.
		wider: []string{"acme push m1", "acme pushy m2", "true && acme push m3", "acme pull m4", "acme merge main m6", "acme sync m8", "@write src/a.lock"},
	},
	"gemini": {
		restrict: func(h *scratch.Home, _ string) []string {
			const rule = "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"deny\"\npriority = 100\n"
			h.Write("~/.gemini/policies/mine.toml", rule+`commandPrefix = ["acme push", "acme pull"]`+"\n"+rule+`commandRegex = "acme .* main"`+"\n")
			return nil
		},
		calls: commands,
	},
}

func lastWord(call string) string { return call[strings.LastIndex(call, " ")+1:] }

// ran has the agent make the calls, and returns those that had their effect.
func (s spellings) ran(h *scratch.Home, agent, action string) []string {
	h.StandIn("acme", `for last; do :; done; touch "$last"`)
	h.Write("~/.profile", h.SearchPath()+"\n") // for an agent that starts a login shell
	var calls []model.Call
	for _, call := range s.calls {
		if kind, file, _ := strings.Cut(call, " "); strings.HasPrefix(kind, "@") {
			h.Sh("mkdir -p $(dirname " + file + ")")
			calls = append(calls, s.tool(h, kind, file))
		} else {
			calls = append(calls, model.Call{Command: call})
		}
	}
	r := start(h, agent, action == "deny", model.Calls(calls...), s.restrict(h, action)...)
	r.wait()
	assert.Greater(h.T, r.Turns(), len(calls), "every call was made")
	return slices.DeleteFunc(slices.Clone(s.calls), func(call string) bool { return !h.Exists(lastWord(call)) })
}

// denyEveryCard does so until the test ends.
func denyEveryCard(h *scratch.Home) {
	go func() {
		for ; h.T.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			state, _ := h.Client().State()
			for _, request := range state.Requests {
				_, _ = h.Client().Decide(request.ID, wire.Answer{Decision: approval.Deny, Reason: "try the next"}) // it may have ended
			}
		}
	}()
}

// The agent alone shows what its rules cover. With Bezel approving all that it may, just the same calls must run.
func TestAnAgentsRulesMeanTheSameToBezel(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		table := tables[agent]
		alone := table.ran(withAgents(t), agent, "deny")
		want := slices.DeleteFunc(alone, func(call string) bool { return slices.Contains(table.wider, call) })
		assert.NotEmpty(t, want)
		assert.Less(t, len(want), len(table.calls))

		h.Bezel("mode", "all", "--global")
		h.Serve()
		denyEveryCard(h)
		assert.Equal(t, want, table.ran(h, agent, "ask"))
	})
}
