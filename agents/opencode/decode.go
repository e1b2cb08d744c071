package opencode

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"bezel/agents/adapter"
	"bezel/approval"
)

func tools() adapter.Tools {
	return adapter.Tools{
		"bash":                     {Kind: approval.Shell, Text: "command", Dir: "workdir", Also: "description timeout"},
		"write":                    {Kind: approval.Write, Path: "filePath", Content: "content"},
		"edit":                     {Kind: approval.Write, Path: "filePath", Old: "oldString", New: "newString", All: "replaceAll"},
		"apply_patch patch":        {Kind: approval.Write, Patch: "patchText"},
		"read":                     {Kind: approval.Read, Path: "filePath"},
		"grep":                     {Kind: approval.Read, Path: "path", Glob: "include", Searches: true},
		"glob list":                {Kind: approval.Read, Path: "path", Glob: "pattern", Lists: true},
		"webfetch":                 {Kind: approval.Fetch, Text: "url"},
		"websearch codesearch":     {Kind: approval.Search, Text: "query"},
		"task":                     {Kind: approval.Subagent, Text: "description"},
		"question":                 {Kind: approval.Inquiry},
		"todowrite todoread skill": {},
	}
}

// payload is one of opencode's events, or the arguments of a tool hook, with what the plugin adds.
type payload struct {
	Type       string
	Properties struct {
		ID, SessionID, RequestID, Permission string
		Patterns                             []string
		Metadata                             json.RawMessage
		Tool                                 struct{ CallID string }
	}
	Input  struct{ Tool, SessionID, CallID string }
	Output struct{ Args json.RawMessage }

	Prompt json.RawMessage

	Directory, Worktree string
	Root                string // the session that a subagent's belongs to
	Shell               string // "wrapped" or "bare"; an older plugin does not say
	Result              string // the end of a command's output
}

func decode(data []byte, env adapter.Env) (adapter.Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return adapter.Event{}, err
	}
	session, dir := cmp.Or(p.Properties.SessionID, p.Input.SessionID), cmp.Or(p.Directory, env.Dir)
	event := adapter.Event{Session: cmp.Or(p.Root, session), Began: dir, Dir: dir, CanStop: true, ShowsNotice: true}
	if event.Session != session {
		event.Subagent = session
	}
	switch p.Type {
	case "", "tool.execute.before":
		if p.Input.Tool == "" {
			return event, adapter.ErrNoEvent
		}
		event.Stage, event.CallID = adapter.PreTool, p.Input.CallID
	case "tool.execute.after":
		event.Stage, event.CallID, event.TakesText = adapter.PostTool, p.Input.CallID, true
	case "permission.asked":
		event.Stage, event.CallID, event.RequestID = adapter.Request, p.Properties.Tool.CallID, p.Properties.ID
	case "permission.replied":
		event.Stage, event.RequestID = adapter.Answered, p.Properties.RequestID
	case "chat.message":
		event.Stage, event.Task = adapter.Prompt, adapter.Task(p.Prompt)
	case "session.created":
		event.Stage = adapter.Start
	case "session.idle", "session.error":
		event.Stage = adapter.Stop
		if event.Subagent != "" {
			event.Stage = adapter.SubagentStop
		}
	case "session.deleted":
		if event.Subagent == "" {
			event.Stage = adapter.End
		}
	}
	if !event.Asks() && event.Stage != adapter.PostTool {
		return event, nil
	}
	event.Call = tools().Call(p.Input.Tool, p.Output.Args, dir, adapter.NotMCP)
	if p.Input.Tool == "" {
		event.Call = p.requested(dir)
	}
	event.Confinement, event.Refusals = p.confinement(event, env), adapter.Refusals(p.Result)
	if env.NeedsSettings(event) || event.Call.Kind == approval.Other {
		settings, err := readSettings(env, dir)
		if event.Call.Kind == approval.Other && settings.isMCP(event.Call.Tool) {
			event.Call.Kind = approval.MCP
		}
		arguments := p.Output.Args
		if arguments == nil {
			arguments = p.Properties.Metadata
		}
		event.Own = adapter.Restrictions(settings.own, arguments)
		event.CannotRead(err)
	}
	return event, nil
}

// confinement says whether the plugin can give a call's shell a ticket. Rewriting the command would void opencode's deny rules.
func (p payload) confinement(event adapter.Event, env adapter.Env) approval.Confinement {
	c := approval.Confinement{Possible: p.Shell == "wrapped" && event.CallID != "" || env.AsRequests, Unasked: approval.AtOnce}
	switch p.Shell {
	case "":
		c.Obstacle = "opencode's plugin is out of date (run bezel install, and restart it)"
	case "bare":
		c.Obstacle = "opencode was started before the sandbox was on, or has lost Bezel's shell (restart it)"
	}
	return c
}

// requested reads a request whose call the plugin did not see. It says less: a command's folder and an MCP tool's arguments are missing.
func (p payload) requested(dir string) approval.Call {
	var metadata struct {
		Command, Filepath, Diff string
		Files                   []struct{ FilePath, Type, MovePath, Patch string }
	}
	unreadable := json.Unmarshal(p.Properties.Metadata, &metadata) != nil
	name := p.Properties.Permission
	call := approval.Call{Tool: name, Kind: approval.Write, Dir: dir}
	switch {
	case name == "edit" && len(metadata.Files) > 0:
		for _, file := range metadata.Files {
			call.Files = append(call.Files, approval.File{Path: file.FilePath, MoveTo: file.MovePath, Delete: file.Type == "delete", Diff: file.Patch})
		}
	case name == "edit" && metadata.Filepath != "":
		call.Files = []approval.File{{Path: metadata.Filepath, Diff: metadata.Diff}}
	case name == "read" && len(p.Properties.Patterns) == 1:
		call.Kind, call.Files = approval.Read, []approval.File{{Path: filepath.Join(cmp.Or(p.Worktree, dir), p.Properties.Patterns[0])}}
	case name == "external_directory" && metadata.Command != "":
		call.Kind, call.Text, call.Unclear = approval.Shell, metadata.Command, "it reaches outside the project, from a folder that is unknown"
	case name == "external_directory" && metadata.Filepath != "":
		call.Kind, call.Text, call.Unclear = approval.Other, metadata.Filepath, "it reaches outside the project, and does not say whether to read or write"
	case name == "doom_loop":
		call.Kind, call.Input, call.Unclear = approval.Other, p.Properties.Metadata, "the agent keeps repeating one call"
	default:
		call = tools().Call(name, p.Properties.Metadata, dir, adapter.NotMCP)
	}
	if unreadable && slices.Contains([]approval.Kind{approval.Write, approval.Shell}, call.Kind) {
		call.Unclear = cmp.Or(call.Unclear, "the call cannot be understood")
	}
	return call
}
