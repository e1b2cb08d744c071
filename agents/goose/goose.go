// Package goose connects goose. It follows goose's documentation: no build of goose has run against it.
package goose

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/internal/textfile"
)

// Adapter returns the adapter for goose.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "goose", Title: "goose", Programs: []string{"goose", "goosed"},
		OptIn:     "it cannot say whether it would have asked, so each card is a gate of Bezel's own, and a call runs when its card expires",
		Abilities: adapter.Abilities{Wait: adapter.LongWait},
		Decode:    decode, Encode: encode, Folder: folder, Hooks: hooks, Inspect: inspect,
		Next:   "restart goose",
		Sample: `{"event":"PreToolUse","session_id":{session},"working_dir":{dir},"tool_name":"shell","tool_input":{"command":{command}}}`,
	}
}

func folder(env adapter.Env) string {
	if root := env.Get("GOOSE_PATH_ROOT"); root != "" {
		return filepath.Join(root, "config")
	}
	return filepath.Join(env.Folder("XDG_CONFIG_HOME", ".config"), "goose")
}

func hooks(env adapter.Env, hook string) []adapter.Registration {
	plugin := pluginFolder(env)
	groups := adapter.Object{}
	for event := range strings.FieldsSeq("SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure SessionEnd") {
		groups[event] = []adapter.Group{adapter.NewGroup(event, adapter.Command(hook, "goose"))}
	}
	manifest := adapter.Object{"name": "bezel", "version": "1.0.0", "description": "Takes tool calls to Bezel through bezel-hook"}
	return []adapter.Registration{
		adapter.OwnFile(filepath.Join(plugin, "plugin.json"), adapter.Indented(manifest)),
		adapter.OwnFile(filepath.Join(plugin, "hooks/hooks.json"), adapter.Indented(adapter.Object{"hooks": groups})),
	}
}

func tools() adapter.Tools {
	return adapter.Tools{
		"shell developer__shell":           {Kind: approval.Shell, Text: "command", Also: "timeout_secs"},
		"write developer__write":           {Kind: approval.Write, Path: "path", Content: "content"},
		"edit developer__edit":             {Kind: approval.Write, Path: "path", Old: "before", New: "after"},
		"tree developer__tree analyze":     {Kind: approval.Read, Path: "path", Lists: true},
		"read_image developer__read_image": {Kind: approval.Read, Path: "source"},
		"computercontroller__web_scrape":   {Kind: approval.Fetch, Text: "url"},
		"read developer__read":             {Kind: approval.Read, Path: "path"},

		"delegate": {Acts: "starts a subagent, whose calls goose does not show to Bezel"},
		"execute execute_typescript execute_bash": {Acts: "runs code"},

		"todo__todo_write load load_skill list_functions get_function_details": {},
	}
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p struct {
		adapter.Payload
		Name   string `json:"event"`
		Folder string `json:"working_dir"`
	}
	if err := json.Unmarshal(data, &p); err != nil {
		return adapter.Event{}, err
	}
	p.Event, p.Dir = p.Name, p.Folder
	event, err := p.ToEvent(tools(), env)
	// The hook's own folder is wherever goose was started, which need not be the session's.
	if p.Folder == "" && (event.Stage == adapter.Start || event.Stage == adapter.Prompt) {
		event.Stage = adapter.Ignored
	}
	call := &event.Call
	if call.Kind == approval.Other && !call.Bookkeeping && strings.Contains(p.Tool, "__") && !strings.HasPrefix(p.Tool, "developer__") {
		call.Kind = approval.MCP
	} else if call.Kind == approval.Read && len(call.Files) == 1 && strings.Contains(call.Files[0].Path, "://") {
		call.Kind, call.Text, call.Files = approval.Fetch, call.Files[0].Path, nil
	}
	// In any other mode goose has asked already.
	if event.Stage == adapter.PreTool && mode(env) == "auto" {
		event.OnlyGate()
	}
	return event, err
}

func mode(env adapter.Env) string {
	data, _ := textfile.Read(filepath.Join(folder(env), "config.yaml"))
	configured := "auto"
	if found := regexp.MustCompile(`(?m)^["']?GOOSE_MODE["']?[ \t]*:[ \t]*["']?(\w+)`).FindSubmatch(textfile.Decode(data)); found != nil {
		configured = string(found[1])
	}
	return strings.ToLower(cmp.Or(env.Get("GOOSE_MODE"), configured))
}

// encode prints only a block. goose takes any other word for a broken hook, and runs the tool.
func encode(_ adapter.Event, reply adapter.Reply) any {
	if reply.Decision != approval.Deny {
		return nil
	}
	return adapter.Object{"decision": "block", "reason": reply.Reason}
}
