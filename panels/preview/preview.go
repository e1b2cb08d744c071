// Package preview turns a call into styled lines that show all that matters in it, whatever its text holds.
package preview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// Style is how a run of text is coloured.
type Style uint8

const (
	Plain Style = iota
	Dim
	Keyword
	Name
	Literal
	Number
	Heading
	Escape // stands for something unseen
	Warning
	Strong
	Code // within prose
)

// Run is text in one style. It is valid UTF-8, and holds no control characters.
type Run struct {
	Text  string
	Style Style
	Mark  bool // a changed word, or the part of a command that made it ask
}

// Change is what a diff does to a line.
type Change int

const (
	Same Change = iota
	Added
	Removed
)

// Line is one row. Its gutter is Bezel's own, so an agent's text cannot pass for a note or another line.
type Line struct {
	Gutter string
	Change Change
	Runs   []Run
}

// Marked reports whether some of the line is marked.
func (l Line) Marked() bool { return slices.ContainsFunc(l.Runs, func(r Run) bool { return r.Mark }) }

// Preview is a call, ready to draw.
type Preview struct {
	Subject string // the file or files
	Summary string // "+2 −1", or the length of a long text
	Lines   []Line
	Prose   bool // only its code needs a fixed width
	Focus   int  // the line to scroll to
}

// Colourist gives each byte of a file's text a style, or returns nil.
type Colourist func(name, text string) []Style

// Build previews a request in rows of some width. It reads the files that are to change, so it belongs off the main thread.
func Build(request wire.Request, columns int, colour Colourist) Preview {
	b := builder{columns: columns, colour: colour, tree: request.Tree}
	call := *request.Call
	if request.Cut {
		b.note(Warning, "only its start is shown; bezel watch on "+request.Host+" has all of it")
	}
	switch {
	case call.Kind == approval.Shell:
		b.command(call, request.Span)
	case call.Kind == approval.Write && len(call.Files) > 0:
		b.changes(request)
	case call.Kind == approval.Read:
		b.reads(call)
	case call.Kind == approval.Proposal:
		b.plan(call.Text, request.Checks)
	case call.Kind == wire.GitHooks:
		b.text(styled{text: call.Text})
		for _, hook := range call.Files {
			b.note(Plain, "")
			b.note(Heading, hook.Path)
			b.text(styled{text: *cmp.Or(hook.Content, new(""))})
		}
	case call.Kind == wire.Trust:
		b.text(styled{text: visible.Unmarked(call.Text)})
	case call.Kind == approval.Inquiry:
		b.questions(call.Questions)
	default:
		b.text(styled{text: call.Text})
	}
	b.arguments(call.Input)
	return b.finish()
}

// Text previews plain text.
func Text(text string, columns int) Preview {
	b := builder{columns: columns}
	b.text(styled{text: text})
	return b.finish()
}

func (b *builder) reads(call approval.Call) {
	for _, file := range call.Files {
		b.text(styled{text: b.show(file.Path)})
		if file.Glob != "" {
			b.note(Dim, "files named "+file.Glob)
		}
	}
}

func (b *builder) questions(questions []approval.Question) {
	for _, question := range questions {
		b.text(styled{text: question.Text, base: Heading})
		for i, option := range question.Options {
			b.add(Line{Gutter: fmt.Sprintf("%d ", i+1)}, styled{text: option.Label + "  " + option.Description}.paint(len(option.Label), -1, Dim))
		}
	}
}

// arguments lists a tool's arguments as fields. One within another is named by its path.
func (b *builder) arguments(input json.RawMessage) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		b.text(styled{text: string(input)})
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		b.field(name, fields[name], 0)
	}
}

func (b *builder) field(name string, raw json.RawMessage, depth int) {
	const deepest, most = 4, 100
	const longestName = 200 // each field within repeats it
	var members map[string]json.RawMessage
	var items []json.RawMessage
	var value string
	style := Plain
	switch opens := depth < deepest && len(name) < longestName && len(raw) < maxParsed; {
	case opens && json.Unmarshal(raw, &members) == nil && len(members) > 0 && len(members) <= most:
		for _, member := range slices.Sorted(maps.Keys(members)) {
			b.field(name+"."+member, members[member], depth+1)
		}
		return
	case opens && len(raw) > b.columns/2 && json.Unmarshal(raw, &items) == nil && len(items) > 0 && len(items) <= most:
		for i, item := range items {
			b.field(fmt.Sprintf("%s[%d]", name, i), item, depth+1)
		}
		return
	case json.Unmarshal(raw, &value) != nil || value == "":
		value, style = string(raw), Number
	}
	b.text(styled{text: name + ": " + value, base: style, indent: "  "}.paint(0, len(name)+1, Name))
}
