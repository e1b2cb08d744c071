// Package gemini connects Gemini CLI, through an extension of Bezel's own.
package gemini

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
)

// Adapter returns the adapter for Gemini CLI.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "gemini", Title: "Gemini CLI", Programs: []string{"gemini"},
		OptIn:     "it cannot say whether it would have asked, so each card is a gate of Bezel's own, and a call runs when its card expires",
		Abilities: adapter.Abilities{Stop: true, Listens: true, Wait: adapter.LongWait},
		Decode:    decode, Encode: encode, Folder: folder, Hooks: hooks, Inspect: inspect, Permissions: permissions, RunsAbandoned: true,
		Next:   "restart gemini",
		Sample: `{"hook_event_name":"BeforeTool","session_id":{session},"cwd":{dir},"tool_name":"run_shell_command","tool_input":{"command":{command}}}`,
	}
}

func folder(env adapter.Env) string {
	return filepath.Join(env.Folder("GEMINI_CLI_HOME", ""), ".gemini")
}

// events gives the usual name of each of Gemini's.
func events() map[string]string {
	return map[string]string{
		"SessionStart": "SessionStart", "BeforeAgent": "UserPromptSubmit", "BeforeTool": "PreToolUse", "AfterTool": "PostToolUse",
		"AfterAgent": "Stop", "SessionEnd": "SessionEnd",
	}
}

func hooks(env adapter.Env, hook string) []adapter.Registration {
	extension, groups := filepath.Join(folder(env), "extensions/bezel"), adapter.Object{}
	for event := range events() {
		groups[event] = []adapter.Group{adapter.InMilliseconds(event, adapter.Command(hook, "gemini"))}
	}
	manifest := adapter.Object{"name": "bezel", "version": "1.0.0", "description": "Takes tool calls to Bezel through bezel-hook"}
	return []adapter.Registration{
		adapter.OwnFile(filepath.Join(extension, "gemini-extension.json"), adapter.Indented(manifest)),
		adapter.OwnFile(filepath.Join(extension, "hooks/hooks.json"), adapter.Indented(adapter.Object{"hooks": groups})),
	}
}

func tools() adapter.Tools {
	const waits = "wait_for_previous"
	return adapter.Tools{
		"run_shell_command": {Kind: approval.Shell, Text: "command", Dir: "dir_path", Background: "is_background", Also: "description delay_ms " + waits},
		"write_file":        {Kind: approval.Write, Path: "file_path", Content: "content", Also: waits},
		"replace":           {Kind: approval.Write, Path: "file_path", Old: "old_string", New: "new_string", All: "allow_multiple", Also: "instruction " + waits},
		"read_file":         {Kind: approval.Read, Path: "file_path"},
		"read_many_files":   {Kind: approval.Read, Paths: "include", Searches: true},
		"list_directory":    {Kind: approval.Read, Path: "dir_path", Lists: true},
		"glob":              {Kind: approval.Read, Path: "dir_path", Glob: "pattern", Lists: true},
		"grep_search":       {Kind: approval.Read, Path: "dir_path", Glob: "include_pattern", Searches: true},
		"web_fetch":         {Kind: approval.Fetch, Text: "prompt"},
		"google_web_search": {Kind: approval.Search, Text: "query"},
		"invoke_agent":      {Kind: approval.Subagent, Text: "prompt"},
		"ask_user":          {Kind: approval.Inquiry},
		"exit_plan_mode":    {Kind: approval.Proposal},

		"update_topic write_todos complete_task enter_plan_mode activate_skill list_background_processes read_background_output": {},
	}
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p struct {
		adapter.Payload
		MCP json.RawMessage `json:"mcp_context"`
	}
	if err := json.Unmarshal(data, &p); err != nil {
		return adapter.Event{}, err
	}
	name := p.Event
	p.Event = cmp.Or(events()[name], strings.ToLower(name))
	event, err := p.ToEvent(tools(), env)
	event.Began, event.Native, event.CanStop = env.Get("GEMINI_PROJECT_DIR"), name, true
	event.TakesText = event.Stage == adapter.PostTool
	if p.MCP != nil {
		event.Call = approval.Call{Tool: p.Tool, Kind: approval.MCP, Dir: event.Dir, Input: p.Input}
	} else if event.Call.Kind == approval.Fetch {
		pickAddress(&event.Call)
	}
	event.OnlyGate()
	return event, err
}

// pickAddress finds the URL in a fetch, which is free text.
func pickAddress(call *approval.Call) {
	addresses := regexp.MustCompile(`\w+://\S+`).FindAllString(call.Text, -1)
	if len(addresses) == 1 {
		call.Text = addresses[0]
		return
	}
	call.Unclear = cmp.Or(call.Unclear, "it does not name exactly one web address")
}

// encode prints no allow, which would not spare the user Gemini's own prompt.
func encode(event adapter.Event, reply adapter.Reply) any {
	switch {
	case reply.Stop:
		return adapter.Object{"decision": "deny", "reason": reply.Reason, "continue": false, "stopReason": reply.Reason}
	case reply.Decision == approval.Deny:
		return adapter.Object{"decision": "deny", "reason": reply.Reason}
	case reply.Context != "":
		return adapter.Object{"hookSpecificOutput": adapter.Object{"hookEventName": event.Native, "additionalContext": reply.Context}}
	}
	return nil
}
