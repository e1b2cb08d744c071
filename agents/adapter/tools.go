package adapter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval"
)

// Tool says which argument of one of an agent's tools holds what. A row needs only the columns that apply.
type Tool struct {
	Kind approval.Kind // none for a tool that touches only the agent's own state

	Text, Dir, Background string
	Path, Glob            string
	Paths                 string // one path or a list, in place of Path
	Content, Patch, Diff  string
	Old, New, All         string
	Searches              bool   // it reads all within its path
	Lists                 bool   // it needs no path
	Also                  string // further arguments, which change nothing that Bezel judges
	Acts                  string // for a tool of no kind: what it does that Bezel cannot judge, so that it asks
}

// What the tools do that several agents have.
const (
	Schedules     = "schedules work for later"
	MovesWorktree = "makes, enters or removes a worktree"
)

// Tools is an agent's tools. A key may hold several names, separated by spaces.
type Tools map[string]Tool

// Find returns a tool's row.
func (t Tools) Find(name string) (Tool, bool) {
	for names, tool := range t {
		if slices.Contains(strings.Fields(names), name) {
			return tool, true
		}
	}
	return Tool{}, false
}

// NotMCP is for Call, from an adapter that cannot tell an MCP tool by its name.
const NotMCP = false

// Call reads one use of a tool. A tool with no row is an MCP tool if the adapter says that its name is like one.
func (t Tools) Call(name string, input json.RawMessage, dir string, mcp bool) approval.Call {
	call := approval.Call{Tool: name, Kind: approval.Other, Dir: dir}
	tool, known := t.Find(name)
	if !known || tool.Kind == "" {
		call.Input, call.Bookkeeping, call.Acts = input, known && tool.Acts == "", tool.Acts
		if !known && mcp {
			call.Kind = approval.MCP
		}
		return call
	}
	a := arguments{call: &call}
	if len(input) > 0 && json.Unmarshal(input, &a.values) != nil {
		a.unclear("its arguments are not an object")
	}
	call.Kind, call.Text = tool.Kind, a.text(tool.Text)
	a.read(tool.Background, &call.Background)
	_ = json.Unmarshal(a.values["description"], &call.Intent) // most calls have none
	if folder := a.text(tool.Dir); filepath.IsAbs(folder) {
		call.Dir = folder
	} else if folder != "" {
		call.Dir = dir + "/" + folder
	}
	switch {
	case tool.Patch != "":
		call.SetPatch(a.text(tool.Patch))
	case tool.Kind == approval.Inquiry:
		a.read("questions", &call.Questions)
	case tool.Kind == approval.Read || tool.Kind == approval.Write:
		a.file(tool)
	case call.Text == "" && tool.Kind != approval.Subagent && tool.Kind != approval.Proposal:
		a.unclear(fmt.Sprintf("it has no %q", tool.Text))
	}
	// An argument that a later version adds could move a command or a write elsewhere.
	for _, field := range slices.Sorted(maps.Keys(a.values)) {
		if (tool.Kind == approval.Shell || tool.Kind == approval.Write) && !slices.Contains(strings.Fields(tool.Also), field) {
			a.unclear(fmt.Sprintf("Bezel does not know its argument %q", field))
		}
	}
	if call.Unclear != "" {
		call.Input = input
	}
	return call
}

// arguments holds those not yet read.
type arguments struct {
	call   *approval.Call
	values map[string]json.RawMessage
}

func (a *arguments) unclear(why string) {
	a.call.Unclear = cmp.Or(a.call.Unclear, "the call cannot be understood: "+why)
}

func (a *arguments) read(field string, into any) bool {
	value, ok := a.values[field]
	if !ok || field == "" {
		return false
	}
	delete(a.values, field)
	if json.Unmarshal(value, into) != nil {
		a.unclear(fmt.Sprintf("its %q is of the wrong kind", field))
	}
	return true
}

func (a *arguments) text(field string) (text string) {
	a.read(field, &text)
	return text
}

func (a *arguments) file(tool Tool) {
	file := approval.File{Path: a.text(tool.Path), Search: tool.Searches, Glob: a.text(tool.Glob), Diff: a.text(tool.Diff)}
	if file.Path == "" && !tool.Searches && !tool.Lists {
		a.unclear(fmt.Sprintf("it has no %q", tool.Path))
		return
	}
	file.Path = cmp.Or(file.Path, ".")
	a.read(tool.Content, &file.Content)
	if edit := (approval.Edit{Old: a.text(tool.Old)}); a.read(tool.New, &edit.New) || edit.Old != "" {
		a.read(tool.All, &edit.All)
		file.Edits = []approval.Edit{edit}
	}
	a.call.Files = []approval.File{file}
	if paths := a.list(tool.Paths); len(paths) > 0 {
		a.call.Files = nil
		if file.Path != "." {
			paths = append(paths, file.Path)
		}
		for _, file.Path = range paths {
			a.call.Files = append(a.call.Files, file)
		}
	}
}

// list reads an argument that is one text or several.
func (a *arguments) list(field string) (list []string) {
	var one string
	if json.Unmarshal(a.values[field], &one) != nil {
		a.read(field, &list)
		return list
	}
	if json.Unmarshal([]byte(one), &list) != nil && one != "" { // a model may put the list in quotes
		list = []string{one}
	}
	return list
}
