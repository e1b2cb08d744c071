// Package approval says what a tool call gets: allow, ask or deny, and why. It only looks at the disk.
package approval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"bezel/approval/patch"
	"bezel/approval/rules"
)

// Kind is a kind of call, whatever an agent names its tool.
type Kind string

const (
	Read     Kind = "read"
	Write    Kind = "write"
	Shell    Kind = "shell"
	Fetch    Kind = "fetch"
	Search   Kind = "search"
	Subagent Kind = "subagent"
	MCP      Kind = "mcp"
	Proposal Kind = "plan"
	Inquiry  Kind = "question"
	Other    Kind = "other"
)

// ForUser reports whether calls of this kind are put to the user, and so are never answered automatically.
func (k Kind) ForUser() bool { return k == Proposal || k == Inquiry }

func (k Kind) reads() bool { return k == Read || k == Fetch || k == Search || k == Subagent }

// Call is one use of a tool.
type Call struct {
	Tool string `json:"tool"`
	Kind Kind   `json:"kind"`
	Dir  string `json:"dir"` // where relative paths start; empty if unknown

	Text      string          `json:"text,omitempty"` // the command, URL, query, subagent's task or plan
	Files     []File          `json:"files,omitempty"`
	Questions []Question      `json:"questions,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"` // the arguments of a tool that Bezel does not look into

	Intent      string `json:"intent,omitempty"` // what its agent says it is for; nothing is judged by it
	Background  bool   `json:"background,omitempty"`
	Bookkeeping bool   `json:"bookkeeping,omitempty"` // it touches only the agent's own state
	Acts        string `json:"acts,omitempty"`        // what a tool of no kind does that Bezel cannot judge
	Unclear     string `json:"unclear,omitempty"`     // why it cannot be understood
	Declared    string `json:"declared,omitempty"`    // the agent's own permission mode
}

// File is one file that a call reads or writes. A write describes itself in one of Content, Edits and Diff.
type File struct {
	Path    string  `json:"path"`
	Search  bool    `json:"search,omitempty"` // all within the path is read
	Glob    string  `json:"glob,omitempty"`
	Delete  bool    `json:"delete,omitempty"`
	MoveTo  string  `json:"moveTo,omitempty"`
	Content *string `json:"content,omitempty"`
	Edits   []Edit  `json:"edits,omitempty"`
	Diff    string  `json:"diff,omitempty"`
}

// Edit replaces text in a file.
type Edit struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`
}

// Question is one that an agent puts to the user.
type Question struct {
	Text     string   `json:"question"`
	Options  []Option `json:"options"`
	Multiple bool     `json:"multiSelect,omitempty"`
}

// Option is one answer on offer.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Target returns the whole command, path or URL.
func (c Call) Target() string {
	var names []string
	for _, file := range c.Files {
		names = append(names, file.Path)
		if file.MoveTo != "" {
			names = append(names, file.MoveTo)
		}
	}
	for _, question := range c.Questions {
		names = append(names, question.Text)
	}
	return cmp.Or(c.Text, strings.Join(names, ", "), string(c.Input))
}

// SetPatch makes the call a write of the files in a "*** Begin Patch" text.
func (c *Call) SetPatch(text string) {
	files, err := patch.Parse(text)
	c.Kind = Write
	if err != nil {
		c.Unclear, c.Text = "the patch cannot be read: "+err.Error(), text
	}
	for _, change := range files {
		file := File{Path: change.Path, MoveTo: change.MoveTo, Delete: change.Action == patch.Delete}
		if change.Action == patch.Add {
			content := change.Content()
			file.Content = &content
		} else {
			file.Diff = strings.Join(change.Lines, "\n")
		}
		c.Files = append(c.Files, file)
	}
}

// TrialKinds lists the kinds of call that Trial can make up.
func TrialKinds() []string { return []string{"shell", "read", "write", "fetch", "search", "mcp"} }

// Trial makes up a call for testing a policy, from a kind and a command, path, URL, query or MCP tool's name.
func Trial(kind, target, dir string) (Call, error) {
	call := Call{Kind: Kind(rules.Rule{Tool: kind}.Kind()), Dir: dir}
	call.Tool = string(call.Kind)
	switch call.Kind {
	case Shell, Fetch, Search:
		call.Text = target
	case Read, Write:
		call.Files = []File{{Path: target}}
	case MCP:
		call.Tool = target
	default:
		return call, fmt.Errorf("%q is not a kind of call to test: use %s", kind, strings.Join(TrialKinds(), ", "))
	}
	return call, nil
}
