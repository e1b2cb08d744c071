package preview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"bezel/approval"
	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/internal/before"
)

const (
	contextLines = 2
	maxCompared  = 2 << 20
	maxRepeated  = 1 << 18 // bytes that "replace all" may repeat in one call
)

type tally struct{ added, removed int }

func (b *builder) changes(request wire.Request) {
	call := *request.Call
	var count tally
	b.Subject = fmt.Sprintf("%d files", len(call.Files))
	for i, file := range call.Files {
		name := b.show(file.Path)
		if file.MoveTo != "" {
			name += " → " + b.show(file.MoveTo)
		}
		if len(call.Files) == 1 {
			b.Subject = name
		}
		if len(call.Files) > 1 || len(name) > b.columns/2 { // a heading would cut it short
			if i > 0 {
				b.note(Plain, "")
			}
			b.note(Heading, name)
		}
		if len(b.Lines) < maxRows {
			b.change(file, present(request, i), maxRepeated/len(call.Files), &count)
		} else {
			b.note(Warning, "its change is not shown")
		}
	}
	b.Summary = fmt.Sprintf("+%d −%d", count.added, count.removed)
}

// present returns how one of a call's files stands. Another machine's paths never lead to this one's disk.
func present(request wire.Request, file int) wire.FileState {
	switch {
	case request.Host == "":
		return before.Read(request.Call.Dir, request.Call.Files[file].Path)
	case file < len(request.Before):
		return request.Before[file]
	}
	return wire.FileState{Problem: "they were not sent"}
}

func (b *builder) change(file approval.File, now wire.FileState, room int, count *tally) {
	before := string(now.Data)
	switch {
	case now.Problem != "":
		b.note(Warning, "the present contents are not shown: "+now.Problem)
	case file.Delete:
		b.note(Warning, "deletes the file")
	case strings.ContainsRune(before[:min(len(before), 8000)], 0):
		b.note(Warning, fmt.Sprintf("changes a binary file of %d bytes", len(before)))
		before = ""
	case !now.Exists && file.Content != nil:
		b.note(Dim, "a new file")
	}
	edits := file.Edits
	if file.Diff != "" {
		edits = hunks(file.Diff)
	}
	after, fits := apply(before, edits, room, file.Diff != "")
	switch {
	case file.Delete:
		b.diff(file.Path, before, "", withNumbers, count)
	case file.Content != nil:
		b.diff(file.Path, before, *file.Content, withNumbers, count)
	case fits:
		b.diff(file.Path, before, after, withNumbers, count)
	default:
		b.note(Dim, "the text to replace was not found on disk")
		for _, edit := range edits {
			b.diff(file.Path, edit.Old, edit.New, withoutNumbers, count)
		}
	}
}

// Whether a diff shows line numbers, which only a whole file has.
const (
	withNumbers    = true
	withoutNumbers = false
)

// hunks reads a unified diff, or a patch's body, as replacements.
func hunks(diff string) (edits []approval.Edit) {
	if header, body, ok := strings.Cut("\n"+diff, "\n@@"); ok && strings.Contains(header, "\n+++ ") {
		diff = "@@" + body
	}
	var before, after strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(diff, "\n")+"\n@@", "\n") {
		switch mark, text := line[:min(len(line), 1)], line[min(len(line), 1):]+"\n"; mark {
		case "@":
			if before.Len()+after.Len() > 0 {
				edits = append(edits, approval.Edit{Old: before.String(), New: after.String()})
			}
			before.Reset()
			after.Reset()
		case "-":
			before.WriteString(text)
		case "+":
			after.WriteString(text)
		case " ", "":
			before.WriteString(text)
			after.WriteString(text)
		}
	}
	return edits
}

// apply makes replacements as the agent would. Hunks come in order, each after the one before.
func apply(text string, edits []approval.Edit, room int, inOrder bool) (string, bool) {
	from := 0
	for _, edit := range edits {
		if inOrder && !strings.Contains(text[from:], edit.Old) { // some diffs count the file's end as an empty line
			edit.Old, edit.New = strings.TrimSuffix(edit.Old, "\n"), strings.TrimSuffix(edit.New, "\n")
		}
		if !strings.Contains(text[from:], edit.Old) {
			edit.Old, edit.New = strings.ReplaceAll(edit.Old, "\n", "\r\n"), strings.ReplaceAll(edit.New, "\n", "\r\n")
		}
		switch at := strings.Index(text[from:], edit.Old); {
		case at < 0 || len(text)*len(edits) > 64*maxCompared:
			return "", false
		case edit.Old == "":
			text += edit.New
		case edit.All:
			room -= (strings.Count(text, edit.Old) - 1) * len(edit.New)
			if room < 0 {
				return "", false
			}
			text = strings.ReplaceAll(text, edit.Old, edit.New)
		default:
			text = text[:from+at] + edit.New + text[from+at+len(edit.Old):]
			if inOrder {
				from += at + len(edit.New)
			}
		}
	}
	return text, true
}

// side is one version of a file, read line by line.
type side struct {
	styled
	at, number int
}

func (s *side) next(change Change) row {
	line, _, _ := strings.Cut(s.text[s.at:], "\n")
	r := row{Line{Change: change}, s.slice(s.at, s.at+len(strings.TrimSuffix(line, "\r")))}
	s.at, s.number = min(s.at+len(line)+1, len(s.text)), s.number+1
	return r
}

func (b *builder) diff(name, before, after string, numbered bool, count *tally) {
	was, is := side{styled: styled{text: before}}, side{styled: styled{text: after}}
	if b.colour != nil && len(before)+len(after) < 4*maxParsed {
		was.styles, is.styles = b.colour(name, before), b.colour(name, after)
	}
	edits := []udiff.Edit{{End: len(before), New: after}}
	if before != "" && len(before)+len(after) < 2*maxCompared {
		edits = udiff.Lines(before, after)
	}
	digits := len(strconv.Itoa(max(strings.Count(before, "\n"), strings.Count(after, "\n")) + 1))
	if !numbered {
		digits = 0
	}
	take := func(s *side, change Change, until int) (rows []row) {
		for s.at < until {
			r := s.next(change)
			r.Gutter = fmt.Sprintf("%*d", digits, s.number)[:digits] + map[Change]string{Same: "   ", Added: " + ", Removed: " − "}[change]
			rows = append(rows, r)
		}
		return rows
	}
	margin := strings.Repeat(" ", digits+1)
	unchanged := func(until, head, tail int) {
		same := take(&is, Same, is.at+until-was.at)
		was.at, was.number = until, was.number+len(same)
		if hidden := len(same) - head - tail; hidden > 1 {
			b.rows(same[:head], margin)
			if head > 0 {
				b.fold(margin, hidden, "unchanged lines")
			}
			same = same[len(same)-tail:]
		}
		b.rows(same, margin)
	}
	head := 0
	for _, edit := range joinAdjacent(edits) {
		unchanged(edit.Start, head, contextLines)
		removed, added := take(&was, Removed, edit.End), take(&is, Added, is.at+len(edit.New))
		for i := range min(len(removed), len(added), maxRows) {
			markWords(&removed[i].text, &added[i].text)
		}
		b.rows(slices.Concat(removed, added), margin)
		count.added, count.removed, head = count.added+len(added), count.removed+len(removed), contextLines
	}
	if before == after {
		b.note(Dim, "no line changes")
		return
	}
	unchanged(len(before), head, 0)
}

func joinAdjacent(edits []udiff.Edit) (joined []udiff.Edit) {
	for _, edit := range edits {
		if last := len(joined) - 1; last >= 0 && joined[last].End == edit.Start {
			joined[last].End, joined[last].New = edit.End, joined[last].New+edit.New
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}

// markWords marks the words that differ between two lines that are mostly alike, by comparing them a word to a line.
func markWords(old, updated *styled) {
	if len(old.text)+len(updated.text) > 2000 {
		return
	}
	before, after := wordLines(old.text), wordLines(updated.text)
	plain := func(words string, at int) int { return at - strings.Count(words[:at], "\n") }
	var removed, added []shell.Span
	shift, changed := 0, 0
	for _, edit := range udiff.Lines(before, after) {
		start := edit.Start + shift
		removed = append(removed, shell.Span{Start: plain(before, edit.Start), End: plain(before, edit.End)})
		added = append(added, shell.Span{Start: plain(after, start), End: plain(after, start+len(edit.New))})
		shift, changed = shift+len(edit.New)-(edit.End-edit.Start), changed+len(edit.New)+edit.End-edit.Start
	}
	if changed < (len(before)+len(after))*2/3 {
		old.marks, updated.marks = removed, added
	}
}

func wordLines(line string) string {
	var words strings.Builder
	start, inWord := 0, false
	for at, c := range line {
		wordy := unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) || c == '_'
		if at > 0 && (!wordy || !inWord) {
			words.WriteString(line[start:at] + "\n")
			start = at
		}
		inWord = wordy
	}
	return words.String() + line[start:] + "\n"
}
