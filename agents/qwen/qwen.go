// Package qwen connects Qwen Code.
package qwen

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"time"

	"bezel/agents/adapter"
	"bezel/agents/internal/toolrule"
	"bezel/approval"
	"bezel/approval/rules"
)

const events = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure Stop SubagentStop SessionEnd"

// Adapter returns the adapter for Qwen Code, which stops waiting for a hook after 60 seconds whatever its timeout.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "qwen", Title: "Qwen Code", Programs: []string{"qwen", "qwen-code"},
		Abilities: adapter.Abilities{Listens: true, Wait: 55 * time.Second},
		Decode:    decode, Encode: encode, Folder: folder, Inspect: inspect, Permissions: permissions, CanAsk: true, AsksFirst: true,
		Hooks: func(env adapter.Env, hook string) []adapter.Registration {
			return []adapter.Registration{adapter.SharedFileOf(adapter.InMilliseconds, filepath.Join(folder(env), "settings.json"), hook, "qwen", events)}
		},
		Next:   "restart qwen",
		Sample: `{"hook_event_name":"PermissionRequest","session_id":{session},"cwd":{dir},"tool_name":"run_shell_command","tool_input":{"command":{command}}}`,
	}
}

func folder(env adapter.Env) string { return env.Folder("QWEN_HOME", ".qwen") }

func tools() adapter.Tools {
	return adapter.Tools{
		"run_shell_command":        {Kind: approval.Shell, Text: "command", Dir: "directory", Background: "is_background", Also: "timeout description"},
		"monitor":                  {Kind: approval.Shell, Text: "command", Dir: "directory", Also: "description max_events idle_timeout_ms"},
		"write_file":               {Kind: approval.Write, Path: "file_path", Content: "content", Also: "record_as_artifact"},
		"edit":                     {Kind: approval.Write, Path: "file_path", Old: "old_string", New: "new_string", All: "replace_all"},
		"notebook_edit":            {Kind: approval.Write, Path: "notebook_path", New: "new_source", Also: "cell_id cell_type edit_mode"},
		"read_file":                {Kind: approval.Read, Path: "file_path"},
		"display_image zoom_image": {Kind: approval.Read, Path: "file_path"},
		"list_directory":           {Kind: approval.Read, Path: "path", Lists: true},
		"glob":                     {Kind: approval.Read, Path: "path", Glob: "pattern", Lists: true},
		"grep_search":              {Kind: approval.Read, Path: "path", Glob: "glob", Searches: true},
		"web_fetch":                {Kind: approval.Fetch, Text: "url"},
		"web_search":               {Kind: approval.Search, Text: "query"},
		"agent":                    {Kind: approval.Subagent, Text: "prompt"},
		"exit_plan_mode":           {Kind: approval.Proposal, Text: "plan"},
		"ask_user_question":        {Kind: approval.Inquiry},

		"cron_create cron_delete loop_wakeup": {Acts: adapter.Schedules},
		"artifact":                            {Acts: "publishes a page"},
		"enter_worktree exit_worktree":        {Acts: adapter.MovesWorktree},

		"tool_search tool_call skill todo_write list_agents send_message task_stop enter_plan_mode cron_list": {},
		"get_goal update_goal propose_goal record_artifact report_findings read_mcp_resource":                 {},
	}
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p adapter.Payload
	if err := json.Unmarshal(data, &p); err != nil {
		return adapter.Event{}, err
	}
	event, err := p.ToEvent(tools(), env)
	// An empty prompt follows every tool's result. Plans and questions come to its own prompt whatever the hook says.
	if event.Stage == adapter.Prompt && len(p.Prompt) <= len(`""`) || event.Stage == adapter.Request && event.Call.Kind.ForUser() {
		return adapter.Event{}, nil
	}
	event.Began, event.Native, event.TakesText = env.Get("QWEN_PROJECT_DIR"), p.Event, event.Stage == adapter.PostTool
	if env.NeedsSettings(event) {
		env.Dir = cmp.Or(event.Began, event.Dir)
		own, unreadable := permissions(env)
		event.Own = adapter.Restrictions(own, p.Input)
		event.CannotRead(unreadable)
	}
	return event, err
}

func encode(event adapter.Event, reply adapter.Reply) any {
	name, _ := event.Native.(string)
	reply.Stop = false
	return adapter.Output(event, name, reply, adapter.Object{})
}

func settingsFiles(env adapter.Env) (files []string) {
	for _, dir := range append(adapter.Layers(env.Dir, ".qwen", folder(env)), "/etc/qwen-code", "/Library/Application Support/QwenCode") {
		files = append(files, filepath.Join(dir, "settings.json"))
	}
	return files
}

func permissions(env adapter.Env) (list []adapter.Permission, problem error) {
	for _, file := range settingsFiles(env) {
		settings, err := adapter.ReadJSON(file)
		list, problem = append(list, toolrule.Lists(settings, file)...), cmp.Or(problem, err)
	}
	for _, permission := range list { // to Qwen, a command with no star covers further arguments too
		for _, translated := range [][]rules.Rule{permission.Rules, permission.Same} {
			for i := range translated {
				translated[i].Exact = false
			}
		}
	}
	return list, problem
}

func inspect(env adapter.Env) (findings []adapter.Finding) {
	for _, file := range settingsFiles(env) {
		_, faults := adapter.InspectJSON(file)
		findings = append(findings, faults...)
	}
	return append(findings, adapter.Finding{Text: "its usual mode, auto, raises few requests: use --approval-mode default to get cards"})
}
