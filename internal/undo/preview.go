package undo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"bezel/approval/paths"
	"bezel/internal/textfile"
	"bezel/internal/undo/checkpoint"
	"bezel/internal/visible"
)

// Style is what a line of a preview is.
type Style int

const (
	Plain Style = iota
	Heading
	Warning
	Added
	Removed
	Faint
)

// Line is one line of a preview. Its text may hold any character.
type Line struct {
	Style Style
	Text  string
}

// The most that a preview compares and shows.
const (
	maxCompared = 1 << 20
	maxDiffs    = 50
	maxLines    = 200 // of one diff
)

// Describe says which calls the plan is about, and how far their checkpoints can be trusted.
func (p *Plan) Describe() (lines []Line) {
	for _, r := range slices.Backward(p.Records) {
		call := fmt.Sprintf("%s ran %s: %s", r.Agent, r.Tool, visible.Short(r.Target, 200))
		if r.Agent == "" {
			call = "your " + r.Target
		}
		lines = append(lines, Line{Heading, fmt.Sprintf("Checkpoint %d, %s, %s", r.ID, r.Time.Local().Format("2 Jan 15:04"), call)})
		if r.Tree != r.Gem && r.Tree != "" {
			lines = append(lines, Line{Plain, "  Its files are in the worktree " + string(r.Tree) + "."})
		}
		if r.Partial != "" {
			lines = append(lines, Line{Warning, "  It is partial: " + r.Partial + "."})
		}
		if r.Doubt != "" {
			lines = append(lines, Line{Warning, "  Take care, " + r.Doubt + "."})
		}
	}
	return lines
}

// Summary lists the steps, and what is left for git.
func (p *Plan) Summary() (lines []Line) {
	for _, step := range p.Steps {
		line := Line{Plain, fmt.Sprintf("  %-7s  %s", step.Action, step.Name)}
		if step.Note != "" {
			line = Line{Warning, line.Text + ": " + step.Note}
		}
		lines = append(lines, line)
	}
	if len(p.Steps) == 0 {
		lines = append(lines, Line{Plain, "  No file needs restoring."})
	}
	if slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Note == changedSince || step.Note == onlyCopy }) {
		lines = append(lines, Line{Faint, fmt.Sprintf("To undo a file that is left, all the same: bezel undo %d -- PATH", p.Records[len(p.Records)-1].ID)})
	}
	return append(lines, p.GitCommands()...)
}

// GitCommands says how to take back what the calls did to the repository itself.
func (p *Plan) GitCommands() (lines []Line) {
	for _, advice := range p.Advice() {
		lines = append(lines, Line{Warning, "Undo moves no branch, and " + advice.What + ". To take that back too:"}, Line{Plain, "  " + advice.Command})
	}
	return lines
}

// Advice returns the git commands, in the order in which to run them.
func (p *Plan) Advice() []checkpoint.Advice {
	list := []checkpoint.Advice{}
	for _, r := range p.Records {
		list = append(list, r.Git...)
	}
	return list
}

// Preview is all that there is to see before an undo.
func (p *Plan) Preview(ctx context.Context) []Line {
	shown := Plan{store: p.store}
	for _, step := range p.Steps {
		if step.Action != Leave && (step.from.HasContents() || step.to.HasContents()) {
			shown.Steps = append(shown.Steps, step)
		}
	}
	more := len(shown.Steps) - maxDiffs
	shown.Steps = shown.Steps[:min(len(shown.Steps), maxDiffs)]
	restored := map[string]string{}
	shown.contents(ctx, func(step *Step, data []byte, _ error) {
		restored[step.path] = string(data[:min(len(data), maxCompared+1)])
	})
	lines := slices.Concat(p.Describe(), []Line{{}}, p.Summary())
	for _, step := range shown.Steps {
		lines = append(append(lines, Line{}, Line{Heading, step.Name}), step.diff(restored[step.path])...)
	}
	if more > 0 {
		lines = append(lines, Line{}, Line{Faint, "The changes to " + checkpoint.Count(more, "more file") + " are not shown."})
	}
	return lines
}

func (s Step) diff(after string) (lines []Line) {
	var before string
	if s.from.Kind == checkpoint.File && s.from.Size <= maxCompared {
		data, _ := textfile.Read(s.path) // one that cannot be read shows as empty
		before = string(data)
	}
	if s.from.Kind == checkpoint.File && s.to.Kind == checkpoint.File && s.from.Mode != s.to.Mode {
		lines = append(lines, Line{Faint, fmt.Sprintf("mode %o → %o", s.from.Mode, s.to.Mode)})
	}
	if s.from.Kind == checkpoint.File && s.from.Digest == "" {
		lines = append(lines, Line{Warning, "It is too large to keep as it is now, so this step cannot itself be undone."})
	}
	switch {
	case s.from.Size > maxCompared || len(after) > maxCompared || strings.ContainsRune(before+after, 0):
		return append(lines, Line{Faint, fmt.Sprintf("%d bytes → %d bytes", s.from.Size, s.to.Size)})
	case paths.Credential(paths.Path{Written: s.path}):
		return append(lines, Line{Faint, "It holds credentials, so its change is not shown."})
	}
	_, hunks, _ := strings.Cut(udiff.Unified("a", "b", before+asLink(s.from), after+asLink(s.to)), "+++ b\n")
	for line := range strings.Lines(hunks) {
		if len(lines) == maxLines {
			return append(lines, Line{Faint, "…"})
		}
		style := map[byte]Style{'+': Added, '-': Removed, '@': Faint, '\\': Faint}[line[0]]
		lines = append(lines, Line{style, strings.TrimSuffix(line, "\n")})
	}
	return lines
}

func asLink(v checkpoint.Version) string {
	if v.Kind != checkpoint.Link {
		return ""
	}
	return "a link to " + string(v.Target) + "\n"
}

// Outcome says what came of an undo, whose own checkpoint has some id.
func (p *Plan) Outcome(id int) (lines []Line) {
	if names := p.Names(Restore); len(names) > 0 {
		lines = append(lines, Line{Plain, "Restored " + checkpoint.Some(names) + "."})
	}
	if names := p.Names(Remove); len(names) > 0 {
		lines = append(lines, Line{Plain, "Removed " + checkpoint.Some(names) + "."})
	}
	for _, step := range p.Steps {
		if step.Action == Leave {
			lines = append(lines, Line{Warning, "Left " + step.Name + ": " + step.Note + "."})
		}
	}
	if id != 0 {
		lines = append(lines, Line{Faint, fmt.Sprintf("This undo is checkpoint %d, and can be undone in turn.", id)})
	}
	return lines
}
