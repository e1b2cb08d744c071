// Package kimi connects Kimi Code. It also reads the payloads of the older kimi-cli.
package kimi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"bezel/agents/adapter"
	"bezel/agents/internal/toolrule"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/internal/textfile"
)

// maxSeconds is the longest timeout that Kimi takes. With a longer one it drops every hook in the file.
const maxSeconds = 600

// Adapter returns the adapter for Kimi.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "kimi", Title: "Kimi", Programs: []string{"kimi", "kimi-code"},
		OptIn:     "it cannot say whether it would have asked, so each card is a gate of Bezel's own, and a call runs when its card expires",
		Abilities: adapter.Abilities{Wait: (maxSeconds - 30) * time.Second},
		Decode:    decode, Encode: encode, Folder: folder, Permissions: permissions,
		Hooks: func(env adapter.Env, hook string) []adapter.Registration {
			add := func(data []byte) ([]byte, error) { return addHooks(data, adapter.Command(hook, "kimi")) }
			return []adapter.Registration{{Path: filepath.Join(folder(env), "config.toml"), Add: add, Remove: removeHooks}}
		},
		Inspect: func(adapter.Env) []adapter.Finding {
			return []adapter.Finding{{Text: "every call is a request; in its manual mode it asks again after an allow, so start it with --yolo"}}
		},
		Next:   "restart kimi",
		Sample: `{"hook_event_name":"PreToolUse","session_id":{session},"cwd":{dir},"tool_name":"Bash","tool_input":{"command":{command}}}`,
	}
}

func folder(env adapter.Env) string { return env.Folder("KIMI_CODE_HOME", ".kimi-code") }

func tools() adapter.Tools {
	return adapter.Tools{
		"Bash Shell":                  {Kind: approval.Shell, Text: "command", Dir: "cwd", Background: "run_in_background", Also: "timeout description disable_timeout"},
		"Write WriteFile":             {Kind: approval.Write, Path: "path", Content: "content", Also: "mode"},
		"Edit":                        {Kind: approval.Write, Path: "path", Old: "old_string", New: "new_string", All: "replace_all"},
		"StrReplaceFile":              {Kind: approval.Write, Path: "path", Also: "edit"},
		"Read ReadFile ReadMediaFile": {Kind: approval.Read, Path: "path"},
		"Grep":                        {Kind: approval.Read, Path: "path", Glob: "glob", Searches: true},
		"Glob":                        {Kind: approval.Read, Path: "path", Glob: "pattern", Lists: true},
		"FetchURL":                    {Kind: approval.Fetch, Text: "url"},
		"WebSearch SearchWeb":         {Kind: approval.Search, Text: "query"},
		"Agent AgentSwarm":            {Kind: approval.Subagent, Text: "prompt"},
		"ExitPlanMode":                {Kind: approval.Proposal, Text: "plan"},
		"AskUserQuestion":             {Kind: approval.Inquiry},

		"CronCreate CronDelete": {Acts: adapter.Schedules},

		"TodoList SetTodoList Think TaskList TaskOutput TaskStop EnterPlanMode": {},
		"Skill WaitFor GetGoal CreateGoal UpdateGoal SetGoalBudget CronList":    {},
	}
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p adapter.Payload
	if err := json.Unmarshal(data, &p); err != nil {
		return adapter.Event{}, err
	}
	event, err := p.ToEvent(tools(), env)
	if event.Stage == adapter.Request { // Kimi's own prompt, which takes no reply
		return adapter.Event{}, nil
	}
	event.Began = event.Dir // a command's own folder comes as an argument
	event.OnlyGate()
	if len(event.Call.Files) == 1 && event.Call.Kind == approval.Write {
		describeWrite(&event.Call.Files[0], p.Input)
	}
	if env.NeedsSettings(event) {
		own, unreadable := permissions(env)
		event.Own = adapter.Restrictions(own, p.Input)
		for i := range event.Own { // Kimi may not enforce a denial that is left to it
			event.Own[i].Action = rules.Ask
		}
		event.CannotRead(unreadable)
	}
	return event, err
}

func permissions(env adapter.Env) (list []adapter.Permission, err error) {
	path := filepath.Join(folder(env), "config.toml")
	data, err := textfile.Read(path)
	if err != nil || !bytes.Contains(textfile.Decode(data), []byte("permission")) { // which spares most calls the parsing
		return nil, err
	}
	var config struct {
		Permission struct {
			Rules []struct{ Decision, Pattern string }
		}
	}
	if err := toml.Unmarshal(textfile.Decode(data), &config); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, rule := range config.Permission.Rules {
		action := rules.Action(strings.ToLower(rule.Decision))
		if action != rules.Allow && action != rules.Deny {
			action = rules.Ask
		}
		permission := toolrule.Read(action, rule.Pattern, path)
		if tool, content, _ := strings.Cut(rule.Pattern, "("); strings.ContainsAny(content, "?[{!") { // its own globs have more signs
			permission = toolrule.Read(action, tool, path)
			permission.Text, permission.Same, permission.Unknown = rule.Pattern, nil, true
		}
		list = append(list, permission)
	}
	return list, nil
}

// describeWrite fills in the two forms of write that the table cannot say: appending, and kimi-cli's one edit or several.
func describeWrite(file *approval.File, input json.RawMessage) {
	var arguments struct {
		Mode string
		Edit json.RawMessage
	}
	_ = json.Unmarshal(input, &arguments) // they are only shown
	var one approval.Edit
	switch {
	case arguments.Mode == "append" && file.Content != nil:
		file.Edits, file.Content = []approval.Edit{{New: *file.Content}}, nil
	case json.Unmarshal(arguments.Edit, &one) == nil:
		file.Edits = []approval.Edit{one}
	case arguments.Edit != nil:
		_ = json.Unmarshal(arguments.Edit, &file.Edits)
	}
}

// encode prints only a denial: no reply spares the user Kimi's own prompt.
func encode(_ adapter.Event, reply adapter.Reply) any {
	if reply.Decision != approval.Deny {
		return nil
	}
	return adapter.Object{"hookSpecificOutput": adapter.Object{"permissionDecision": "deny", "permissionDecisionReason": reply.Reason}}
}
