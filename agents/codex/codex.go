// Package codex connects Codex CLI.
package codex

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"bezel/agents/adapter"
	"bezel/approval"
)

const events = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop SubagentStop Interrupt SessionEnd"

// Adapter returns the adapter for Codex.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "codex", Title: "Codex", Programs: []string{"codex"},
		Abilities: adapter.Abilities{Listens: true, Wait: adapter.LongWait},
		Decode:    decode, Encode: encode, Folder: folder, Inspect: inspect, Launch: launch,
		Hooks:        hooks,
		Permissions:  func(env adapter.Env) ([]adapter.Permission, error) { return permissions(env, env.Dir) },
		Next:         trustStep,
		Reviewer:     true,
		Sandbox:      "it keeps its own sandbox, and a command that asks to leave that gets a card",
		SharedServer: "app-server",
		Sample:       `{"hook_event_name":"PermissionRequest","session_id":{session},"cwd":{dir},"tool_name":"Bash","tool_input":{"command":{command}}}`,
	}
}

func folder(env adapter.Env) string    { return env.Folder("CODEX_HOME", ".codex") }
func hooksFile(env adapter.Env) string { return filepath.Join(folder(env), "hooks.json") }

func tools() adapter.Tools {
	return adapter.Tools{
		"Bash":                                 {Kind: approval.Shell, Text: "command", Also: "description"},
		"apply_patch":                          {Kind: approval.Write, Patch: "command", Also: "description"},
		"view_image":                           {Kind: approval.Read, Path: "path"},
		"spawn_agent collaborationspawn_agent": {Kind: approval.Subagent, Text: "message"},
		"request_user_input":                   {Kind: approval.Inquiry},

		"write_stdin": {Acts: "types into a running command"},

		"list_agent_models": {},
		"update_plan tool_search get_goal create_goal update_goal list_mcp_resources list_mcp_resource_templates read_mcp_resource": {},
		"wait_agent send_input resume_agent close_agent collaborationwait_agent collaborationlist_agents collaborationsend_message": {},
		"collaborationfollowup_task collaborationinterrupt_agent collaborationclose_agent":                                          {},
	}
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p adapter.Payload
	if err := json.Unmarshal(data, &p); err != nil {
		return adapter.Event{}, err
	}
	event, err := p.ToEvent(tools(), env)
	event.Native = p.Event
	event.Confinement = approval.Confinement{Own: event.Asks(), Leaves: env.NeedsSettings(event)}
	event.TakesText = slices.Contains([]adapter.Stage{adapter.Start, adapter.Prompt, adapter.PostTool}, event.Stage)
	event.ShowsNotice = event.TakesText || event.Asks()
	// A patch sent through the shell reports the project as its folder, wherever it lands. Its pre-tool event had the true one.
	if event.Stage == adapter.Request && p.Tool == "apply_patch" {
		event.Call.Dir = ""
	}
	if env.NeedsSettings(event) {
		own, unreadable := permissions(env, event.Dir)
		event.Own = adapter.Restrictions(own, p.Input)
		event.CannotRead(unreadable)
	}
	return event, err
}

// encode adds nothing to a decision: any key that Codex does not know voids it, a denial included.
func encode(event adapter.Event, reply adapter.Reply) any {
	name, _ := event.Native.(string)
	reply.Stop = false
	return adapter.Output(event, name, reply, adapter.Object{})
}

// launch keeps a session off the shared server, whose hooks get another terminal's environment.
func launch(args []string) []string {
	if slices.Contains(args, "--no-daemon") || slices.Contains(args, "exec") {
		return args
	}
	return append([]string{"--no-daemon"}, args...)
}
