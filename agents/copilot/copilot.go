// Package copilot connects GitHub Copilot CLI.
package copilot

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
)

// Adapter returns the adapter for Copilot CLI.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "copilot", Title: "Copilot CLI", Programs: []string{"copilot"},
		Abilities: adapter.Abilities{Stop: true, Listens: true, Wait: adapter.LongWait},
		Decode:    decode, Encode: encode, Folder: folder, Hooks: hooks, Inspect: inspect, Permissions: permissions, CanAsk: true,
		Next:   "restart copilot",
		Sample: `{"hookName":"permissionRequest","sessionId":{session},"cwd":{dir},"toolName":"bash","toolInput":{"command":{command}}}`,
	}
}

func folder(env adapter.Env) string { return env.Folder("COPILOT_HOME", ".copilot") }

func hooks(env adapter.Env, hook string) []adapter.Registration {
	entries := adapter.Object{}
	for event := range strings.FieldsSeq("sessionStart userPromptSubmitted preToolUse permissionRequest postToolUse postToolUseFailure agentStop sessionEnd") {
		timeout := 10
		if event == "preToolUse" || event == "permissionRequest" {
			timeout = adapter.HoldSeconds
		}
		// Copilot denies the call when a hook fails, as one does that is killed or cannot start.
		entries[event] = []adapter.Object{{"type": "command", "bash": "(" + adapter.Command(hook, "copilot") + ") || true", "timeoutSec": timeout}}
	}
	return []adapter.Registration{adapter.OwnFile(filepath.Join(folder(env), "hooks/bezel.json"), adapter.Indented(adapter.Object{"version": 1, "hooks": entries}))}
}

// tools are as a pre-tool event names them. A request names every change of a file "edit", with other arguments.
func tools() adapter.Tools {
	return adapter.Tools{
		"bash":           {Kind: approval.Shell, Text: "command", Background: "detach", Also: "description mode shellId initial_wait"},
		"create":         {Kind: approval.Write, Path: "path", Content: "file_text"},
		"edit":           {Kind: approval.Write, Path: "path", Old: "old_str", New: "new_str"},
		"apply_patch":    {Kind: approval.Write, Patch: "input"},
		"view":           {Kind: approval.Read, Path: "path"},
		"grep rg":        {Kind: approval.Read, Path: "path", Paths: "paths", Glob: "glob", Searches: true},
		"glob":           {Kind: approval.Read, Path: "path", Paths: "paths", Glob: "pattern", Lists: true},
		"web_fetch":      {Kind: approval.Fetch, Text: "url"},
		"web_search":     {Kind: approval.Search, Text: "query"},
		"task":           {Kind: approval.Subagent, Text: "prompt"},
		"ask_user":       {Kind: approval.Inquiry},
		"exit_plan_mode": {Kind: approval.Proposal, Text: "summary"},
		"write_bash":     {Acts: "types into a running command"},

		"report_intent update_todo read_bash list_bash stop_bash read_agent write_agent list_agents task_complete": {},
		"skill sql session_store_sql fetch_copilot_cli_documentation":                                              {},
	}
}

type payload struct {
	Hook         string          `json:"hookName"`
	Session      string          `json:"sessionId"`
	Dir          string          `json:"cwd"`
	Subagent     string          `json:"agentId"`
	SubagentType string          `json:"agentType"`
	Tool         string          `json:"toolName"`
	Input        json.RawMessage `json:"toolInput"`
	Args         json.RawMessage `json:"toolArgs"`

	ToolResult, Error, StopReason, Reason, Source, Prompt json.RawMessage
}

// stage tells events apart by their fields, since only a request says which it is.
func (p payload) stage() adapter.Stage {
	switch {
	case p.Hook == "permissionRequest":
		return adapter.Request
	case p.Tool != "" && (p.ToolResult != nil || p.Error != nil):
		return adapter.PostTool
	case p.Tool != "" && (p.Hook == "" || p.Hook == "preToolUse"):
		return adapter.PreTool
	case p.StopReason != nil:
		return adapter.Stop
	case p.Reason != nil:
		return adapter.End
	case p.Source != nil:
		return adapter.Start
	case p.Prompt != nil:
		return adapter.Prompt
	}
	return adapter.Ignored
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return adapter.Event{}, err
	}
	event := adapter.Event{
		Stage: p.stage(), Session: p.Session, Dir: cmp.Or(p.Dir, env.Dir), Began: env.Get("COPILOT_PROJECT_DIR"),
		Subagent: p.Subagent, SubagentType: p.SubagentType, Task: adapter.Task(p.Prompt),
	}
	switch event.Stage {
	case adapter.Request:
		event.Call, event.CanStop = requested(p, event.Dir), true
	case adapter.PreTool, adapter.PostTool:
		event.Call = tools().Call(p.Tool, p.arguments(), event.Dir, strings.Contains(p.Tool, "-"))
		event.TakesText, event.Failed = p.ToolResult != nil, p.Error != nil
	case adapter.Ignored:
		if p.Hook == "" && p.Session == "" {
			return event, adapter.ErrNoEvent
		}
	}
	if env.NeedsSettings(event) {
		readSettings(env, &event)
	}
	return event, nil
}

// arguments undoes the two forms in which they come as text: a patch, and JSON within a string.
func (p payload) arguments() json.RawMessage {
	var text string
	if json.Unmarshal(p.Args, &text) != nil {
		return p.Args
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return adapter.Indented(adapter.Object{"input": text})
}

func requested(p payload, dir string) approval.Call {
	if p.Tool != "edit" {
		return tools().Call(p.Tool, p.Input, dir, strings.Contains(p.Tool, "/"))
	}
	call := adapter.Tools{"edit": {Kind: approval.Write, Path: "file_path", Diff: "diff"}}.Call(p.Tool, p.Input, dir, adapter.NotMCP)
	if len(call.Files) == 0 {
		return call
	}
	// A deletion, and the source of a move, show only in the diff's header.
	file := &call.Files[0]
	header, _, _ := strings.Cut(file.Diff, "\n@@")
	for line := range strings.SplitSeq(header, "\n") {
		file.Delete = file.Delete || line == "+++ b/dev/null"
		if source, ok := strings.CutPrefix(line, "--- a/"); ok && source != "dev/null" && !strings.HasSuffix("/"+file.Path, "/"+source) {
			file.Path, file.MoveTo = "/"+source, file.Path
		}
	}
	return call
}

// encode never allows at the pre-tool event, where that would override Copilot's own deny rules.
func encode(event adapter.Event, reply adapter.Reply) any {
	switch {
	case event.Stage == adapter.Request && reply.Decision == approval.Allow:
		return adapter.Object{"behavior": "allow"}
	case event.Stage == adapter.Request && reply.Stop:
		return adapter.Object{"behavior": "deny", "message": reply.Reason, "interrupt": true}
	case event.Stage == adapter.Request && reply.Decision == approval.Deny:
		return adapter.Object{"behavior": "deny", "message": reply.Reason}
	case event.Stage == adapter.PreTool && (reply.Decision == approval.Deny || reply.Decision == approval.Ask):
		return adapter.Object{"permissionDecision": reply.Decision, "permissionDecisionReason": reply.Reason}
	case reply.Context != "":
		return adapter.Object{"additionalContext": reply.Context}
	}
	return nil
}
