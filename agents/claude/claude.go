// Package claude connects Claude Code.
package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bezel/agents/adapter"
	"bezel/agents/internal/toolrule"
	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/paths"
	"bezel/approval/rules"
)

// Adapter returns the adapter for Claude Code.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "claude", Title: "Claude Code", Programs: []string{"claude"},
		Abilities: adapter.Abilities{OwnPrompt: true, OwnRules: true, Stop: true, Listens: true, Wait: adapter.LongWait},
		Decode:    decode, Encode: encode, Answered: answered, Folder: folder, Inspect: inspect, CanAsk: true,
		Permissions:   permissions,
		LocalSettings: ".claude/settings.local.json", Revoke: revoke, Versioned: true,
		Sandbox: "Bezel confines its commands, but for those in its own allow list and, with no terminal, those that it runs unasked",
		Hooks: func(env adapter.Env, hook string) []adapter.Registration {
			return []adapter.Registration{adapter.SharedFile(filepath.Join(folder(env), "settings.json"), hook, "claude", events(env.Version))}
		},
		Sample: `{"hook_event_name":"PermissionRequest","session_id":{session},"cwd":{dir},"tool_name":"Bash","tool_input":{"command":{command}}}`,
		SampleEdit: `{"hook_event_name":"PermissionRequest","session_id":{session},"cwd":{dir},"tool_name":"Edit",` +
			`"tool_input":{"file_path":{path},"old_string":{old},"new_string":{new}}}`,
	}
}

// events lists those that a version knows. For one that it does not, it drops every hook in the file.
func events(version string) string {
	if version == adapter.UnknownVersion {
		version = "2.0.45" // the first that Bezel can answer
	}
	known := "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure Stop SubagentStop SessionEnd"
	for event, since := range map[string]string{"PostToolUseFailure": "2.1.0", "PermissionRequest": "2.0.45", "SessionEnd": "1.0.85"} {
		if version != "" && slices.Compare(numbers(version), numbers(since)) < 0 {
			known = strings.Replace(known, " "+event, "", 1)
		}
	}
	return known
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part) // a version is digits and dots
		parts = append(parts, number)
	}
	return parts
}

func folder(env adapter.Env) string { return env.Folder("CLAUDE_CONFIG_DIR", ".claude") }

func tools() adapter.Tools {
	return adapter.Tools{
		"Bash":               {Kind: approval.Shell, Text: "command", Background: "run_in_background", Also: "description timeout dangerouslyDisableSandbox"},
		"Monitor":            {Kind: approval.Shell, Text: "command", Also: "description timeout_ms persistent"},
		"Write":              {Kind: approval.Write, Path: "file_path", Content: "content"},
		"Edit":               {Kind: approval.Write, Path: "file_path", Old: "old_string", New: "new_string", All: "replace_all"},
		"MultiEdit":          {Kind: approval.Write, Path: "file_path", Also: "edits"},
		"NotebookEdit":       {Kind: approval.Write, Path: "notebook_path", New: "new_source", Also: "cell_id cell_type edit_mode"},
		"Read":               {Kind: approval.Read, Path: "file_path"},
		"Grep":               {Kind: approval.Read, Path: "path", Glob: "glob", Searches: true},
		"Glob LS":            {Kind: approval.Read, Path: "path", Glob: "pattern", Lists: true},
		"WebFetch":           {Kind: approval.Fetch, Text: "url"},
		"WebSearch":          {Kind: approval.Search, Text: "query"},
		"Agent Task Explore": {Kind: approval.Subagent, Text: "prompt"},
		"ExitPlanMode":       {Kind: approval.Proposal, Text: "plan"},
		"AskUserQuestion":    {Kind: approval.Inquiry},

		"Workflow": {Kind: approval.Subagent, Text: "script"},

		"CronCreate CronDelete ScheduleWakeup RemoteTrigger": {Acts: adapter.Schedules},
		"EnterWorktree ExitWorktree":                         {Acts: adapter.MovesWorktree},

		"TodoWrite TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop BashOutput KillShell ToolSearch EnterPlanMode": {},
		"Skill CronList SendMessage ListAgents ReportFindings DeferredToolPlaceholder":                                       {},
	}
}

type payload struct {
	adapter.Payload
	Foreign     string            `json:"hookName"`       // Copilot runs the hooks in a project's .claude folder too
	Cursor      string            `json:"cursor_version"` // and Cursor those in the user's
	Suggestions []json.RawMessage `json:"permission_suggestions"`
	Response    json.RawMessage   `json:"tool_response"`
	Error       json.RawMessage   `json:"error"`
}

type suggestion struct {
	Type        string `json:"type"`
	Behavior    string `json:"behavior"`
	Destination string `json:"destination"`
	Rules       []struct {
		Tool    string `json:"toolName"`
		Content string `json:"ruleContent,omitempty"`
	} `json:"rules"`
}

// ruleSuggestions returns those that add allow rules, aimed at the local settings. A change of mode would hide later calls.
func (p payload) ruleSuggestions() (list []suggestion) {
	for _, raw := range p.Suggestions {
		var s suggestion
		if json.Unmarshal(raw, &s) == nil && s.Type == "addRules" && s.Behavior == "allow" {
			s.Destination = "localSettings"
			list = append(list, s)
		}
	}
	return list
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil || p.Foreign+p.Cursor != "" {
		return adapter.Event{ShowsNotice: p.Foreign+p.Cursor == ""}, err
	}
	event, err := p.ToEvent(tools(), env)
	event.Began, event.Native, event.CanStop = env.Get("CLAUDE_PROJECT_DIR"), p, true
	event.PID, _ = strconv.Atoi(env.Get("CLAUDE_PID"))
	event.ShowsNotice = event.Stage != adapter.End
	event.TakesText = slices.Contains([]adapter.Stage{adapter.Start, adapter.Prompt, adapter.PreTool, adapter.PostTool}, event.Stage)
	if files := event.Call.Files; len(files) == 1 && p.Tool == "MultiEdit" {
		files[0].Edits = multiEdits(p.Input)
	} else if len(files) == 1 && !env.NeedsSettings(event) && event.Asks() && p.Mode == "plan" && isPlanFile(env, cmp.Or(event.Began, event.Dir), files[0].Path) {
		event.Stage = adapter.Ignored
	}
	p.describeConfinement(&event, env)
	if env.NeedsSettings(event) {
		settings, unreadable := readSettings(env, cmp.Or(event.Began, event.Dir), event.PID)
		event.Own = adapter.Restrictions(settings.permissions, p.Input)
		event.Confinement.Mute = settings.mute
		settings.noteOwnSandbox(&event)
		event.CannotRead(unreadable)
		for _, s := range p.ruleSuggestions() {
			for _, rule := range s.Rules {
				event.Suggested = append(event.Suggested, suggested(rule.Tool, rule.Content))
			}
		}
	}
	return event, err
}

// isPlanFile recognises the notes that Claude Code keeps while it plans, without which it cannot propose a plan.
func isPlanFile(env adapter.Env, project, path string) bool {
	plan := disk.Real(disk.OS{}, path)
	place := paths.Place{Disk: disk.OS{}, Home: env.Home}
	return strings.HasSuffix(plan, ".md") && filepath.Dir(plan) == plansFolder(env, project) && !place.Control(paths.Path{Written: plan})
}

// suggested translates a rule that "always" would hand back. One that Bezel cannot read stands for the whole tool.
func suggested(tool, content string) rules.Rule {
	list := toolrule.Translate(rules.Allow, tool, content).Rules
	return append(list, rules.Rule{Action: rules.Allow, Tool: tool, Match: "*"})[0]
}

func multiEdits(input json.RawMessage) (edits []approval.Edit) {
	var arguments struct {
		Edits []struct {
			Old string `json:"old_string"`
			New string `json:"new_string"`
			All bool   `json:"replace_all"`
		} `json:"edits"`
	}
	_ = json.Unmarshal(input, &arguments) // they are only shown
	for _, edit := range arguments.Edits {
		edits = append(edits, approval.Edit(edit))
	}
	return edits
}

func encode(event adapter.Event, reply adapter.Reply) any {
	p, _ := event.Native.(payload)
	decision := adapter.Object{}
	switch {
	case reply.Stop:
		decision["interrupt"] = true
	case reply.Always:
		decision["updatedPermissions"] = p.ruleSuggestions()
	case reply.Decision == approval.Allow && event.Call.Kind.ForUser(): // a plain allow leaves its menu up
		input := adapter.Object{}
		_ = json.Unmarshal(p.Input, &input)
		if reply.Answers != nil {
			input["answers"] = reply.Answers
		}
		decision["updatedInput"] = input
	}
	if reply.Run != nil {
		input := map[string]json.RawMessage{}
		_ = json.Unmarshal(p.Input, &input) // only a call that was understood gets here
		input["command"], _ = json.Marshal(reply.Run.Line)
		decision["updatedInput"] = input
	}
	return adapter.Output(event, p.Event, reply, decision)
}

// answered watches Claude Code's status file, since a Yes in its terminal leaves the hook running and sends no event
// until the tool ends. The file is internal, so only a change from waiting that lasts counts.
func answered(env adapter.Env) func() bool {
	path := filepath.Join(folder(env), "sessions", env.Get("CLAUDE_PID")+".json")
	waited, busy := false, 0
	return func() bool {
		switch file, _ := adapter.ReadJSON(path); file.Get("status").Text() {
		case "waiting":
			waited, busy = true, 0
		case "busy":
			busy++
		}
		return waited && busy >= 2
	}
}
