package claude

import (
	"cmp"
	"encoding/json"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
)

// describeConfinement says how a call can be confined. Only the reply to a request may rewrite a command:
// after a rewrite at the pre-tool event, Claude Code's own deny and ask rules no longer match.
func (p payload) describeConfinement(event *adapter.Event, env adapter.Env) {
	event.Confinement.Possible = event.Asks()
	if event.Call.Kind != approval.Shell {
		return
	}
	var input struct{ DangerouslyDisableSandbox bool }
	_ = json.Unmarshal(p.Input, &input) // Claude Code has checked its kind
	event.Confinement.Leaves = input.DangerouslyDisableSandbox
	if event.Stage == adapter.PostTool {
		event.Refusals = adapter.Refusals(p.output())
	}
	// With no terminal, and in these modes, it refuses what it is told to ask about.
	asks := env.Get("CLAUDE_CODE_SESSION_ATTENDED") == "1" && p.Mode != "dontAsk" && p.Mode != "plan"
	if event.Stage != adapter.PreTool || !asks || env.AsRequests {
		return
	}
	settings, _ := readSettings(env, cmp.Or(event.Began, event.Dir), event.PID) // the request names a file that cannot be read
	if settings.sandboxed {
		settings.noteOwnSandbox(event)
		return
	}
	event.Confinement.Unasked = approval.ByAsking
	for _, permission := range settings.permissions {
		for _, rule := range permission.Same {
			if rule.Action == rules.Allow && rule.Kind() == string(approval.Shell) && rule.Match != "*" {
				event.Unasked = append(event.Unasked, rule)
			}
		}
	}
}

// noteOwnSandbox takes what it runs unasked to be inside, and what it asks about to be outside. Bezel's sandbox cannot start within it.
func (s settings) noteOwnSandbox(event *adapter.Event) {
	if s.sandboxed {
		event.Confinement = approval.Confinement{Own: true, Leaves: event.Stage == adapter.Request || event.Confinement.Leaves}
	}
}

func (p payload) output() string {
	var response struct{ Stdout, Stderr string }
	var failure string
	_, _ = json.Unmarshal(p.Response, &response), json.Unmarshal(p.Error, &failure) // it has one of the two
	return response.Stdout + "\n" + response.Stderr + "\n" + failure
}
