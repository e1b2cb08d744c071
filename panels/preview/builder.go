package preview

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"bezel/approval/disk"
	"bezel/approval/shell"
	"bezel/internal/visible"
)

const (
	maxRows   = 600     // what a window can lay out without a pause
	maxParsed = 1 << 16 // bytes that are coloured
	maxLine   = 1 << 16 // bytes of one line that are laid out
)

// styled is text with a style for each byte.
type styled struct {
	text   string
	base   Style
	styles []Style // may be shorter than the text
	marks  []shell.Span
	indent string // for lines after the first
}

// paint styles a range; an end of -1 is the text's.
func (s styled) paint(start, end int, style Style) styled {
	if end < 0 || end > len(s.text) {
		end = len(s.text)
	}
	for len(s.styles) < end {
		s.styles = append(s.styles, s.base)
	}
	for at := start; at < end; at++ {
		s.styles[at] = style
	}
	return s
}

func (s styled) slice(start, end int) styled {
	part := styled{text: s.text[start:end], base: s.base, styles: s.styles[min(start, len(s.styles)):min(end, len(s.styles))]}
	for _, mark := range s.marks {
		if mark.Start < end && mark.End > start {
			part.marks = append(part.marks, shell.Span{Start: mark.Start - start, End: mark.End - start})
		}
	}
	return part
}

func (s styled) at(offset int) Run {
	run := Run{Style: s.base, Mark: slices.ContainsFunc(s.marks, func(m shell.Span) bool { return offset >= m.Start && offset < m.End })}
	if offset < len(s.styles) {
		run.Style = s.styles[offset]
	}
	return run
}

// runs makes the text safe, and folds long stretches of space.
func (s styled) runs() (runs []Run) {
	for start := 0; start < len(s.text); {
		model, end := s.at(start), start+1
		for end < len(s.text) && (s.at(end) == model || s.text[end]&0xc0 == 0x80) {
			end++
		}
		for text := strings.ReplaceAll(s.text[start:end], "\t", "  "); text != ""; {
			head, tail, wide := strings.Cut(text, strings.Repeat(" ", 60))
			visible.Pieces(head, func(piece string, escape bool) {
				runs = append(runs, Run{piece, model.Style, model.Mark})
				if escape {
					runs[len(runs)-1].Style = Escape
				}
			})
			text = strings.TrimLeft(tail, " ")
			if wide {
				runs = append(runs, Run{fmt.Sprintf("⟨%d spaces⟩", 60+len(tail)-len(text)), Escape, model.Mark})
			}
		}
		start = end
	}
	return runs
}

type builder struct {
	Preview
	columns int
	colour  Colourist
	tree    string
	seek    bool // scroll to the first mark
}

func (b *builder) show(path string) string {
	if relative, ok := disk.Below(b.tree, path); ok && !strings.Contains(relative, "..") {
		return relative
	}
	return path
}

func (b *builder) note(style Style, text string) { b.add(Line{}, styled{text: text, base: style}) }

func (b *builder) fold(gutter string, count int, what string) {
	b.add(Line{Gutter: gutter + "⋯ "}, styled{text: fmt.Sprintf("%d %s", count, what), base: Dim})
}

// text adds text line by line.
func (b *builder) text(s styled) {
	var lines []row
	for at := 0; at < len(s.text); {
		line, _, _ := strings.Cut(s.text[at:], "\n")
		lines = append(lines, row{text: s.slice(at, at+len(line))})
		if at > 0 {
			lines[len(lines)-1].Gutter = s.indent
		}
		at += len(line) + 1
	}
	b.rows(lines, "")
}

// row is a line before it is laid out.
type row struct {
	Line
	text styled
}

// rows adds lines. Blank ones fold, so that they cannot push what follows out of sight, and of too many only some are laid out.
func (b *builder) rows(list []row, gutter string) {
	var kept []row
	for at := 0; at < len(list); at++ {
		end := at
		for end < len(list) && strings.TrimSpace(list[end].text.text) == "" && list[end].Change == list[at].Change {
			end++
		}
		if end-at < 3 {
			kept = append(kept, list[at])
			continue
		}
		kept = append(kept, row{Line{Gutter: gutter + "⋯ ", Change: list[at].Change}, styled{text: fmt.Sprintf("%d blank lines", end-at), base: Escape}})
		at = end - 1
	}
	excerpt(kept, func(r row) bool { return len(r.text.marks) > 0 && b.seek }, func(r row) { b.add(r.Line, r.text) },
		func(count int) { b.omit(count, "lines") })
}

func (b *builder) omit(count int, what string) {
	b.Lines = append(b.Lines, Line{Gutter: "⋯ ", Runs: []Run{{Text: fmt.Sprintf("%d %s not shown", count, what), Style: Warning}}})
}

// excerpt passes on all of a short list. Of a long one it passes on the start, the end and what is around the first mark.
func excerpt[T any](list []T, marked func(T) bool, keep func(T), skip func(count int)) {
	mark, skipped := slices.IndexFunc(list, marked), 0
	for at, item := range list {
		if len(list) > maxRows && at >= maxRows/2 && at < len(list)-maxRows/4 && (mark < 0 || at < mark-5 || at > mark+maxRows/5) {
			skipped++
			continue
		}
		if skipped > 0 {
			skip(skipped)
		}
		skipped = 0
		keep(item)
	}
}

// add lays one line out in rows. Of an enormous line it takes both ends, and the marked part.
func (b *builder) add(line Line, s styled) {
	if len(s.text) <= maxLine {
		b.wrap(line, s.runs())
		return
	}
	const piece = 2000
	starts := []int{0, len(s.text) - piece}
	if len(s.marks) > 0 && s.marks[0].Start > piece && s.marks[0].Start < starts[1]-piece {
		starts = slices.Insert(starts, 1, s.marks[0].Start)
	}
	for i, start := range starts {
		if i > 0 {
			b.omit(start-starts[i-1]-piece, "bytes")
		}
		b.wrap(line, s.slice(start, start+piece).runs())
	}
}

type cell struct {
	c   rune
	run *Run
}

func (b *builder) wrap(line Line, runs []Run) {
	var cells []cell
	for i := range runs {
		for _, c := range runs[i].Text {
			cells = append(cells, cell{c, &runs[i]})
		}
	}
	for first := true; first || len(cells) > 0; first = false {
		end := fit(cells, max(b.columns-Width(line.Gutter), 10))
		line.Runs = nil
		for start, at := 0, 1; at <= end; at++ {
			if at == end || cells[at].run != cells[start].run {
				text := make([]rune, 0, at-start)
				for _, each := range cells[start:at] {
					text = append(text, each.c)
				}
				line.Runs, start = append(line.Runs, Run{string(text), cells[start].run.Style, cells[start].run.Mark}), at
			}
		}
		b.Lines, cells = append(b.Lines, line), cells[end:]
		line.Gutter = b.continued(line.Gutter)
	}
}

// continued returns the gutter of a row that goes on from the last. In code it must not pass for a line of its own.
func (b *builder) continued(gutter string) string {
	if b.Prose {
		return strings.Repeat(" ", Width(gutter))
	}
	return strings.Repeat(" ", max(Width(gutter)-2, 0)) + "↪ "
}

// fit returns how many cells go in a row, ending it after a space where one is near.
func fit(cells []cell, room int) int {
	space := 0
	for at, each := range cells {
		room -= cellWidth(each.c)
		if room < 0 && space > at*2/3 {
			return space
		} else if room < 0 {
			return at
		}
		if each.c == ' ' {
			space = at + 1
		}
	}
	return len(cells)
}

func cellWidth(c rune) int {
	switch kind := width.LookupRune(c).Kind(); {
	case unicode.IsMark(c):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// Width returns how many columns text takes.
func Width(text string) (columns int) {
	for _, c := range text {
		columns += cellWidth(c)
	}
	return columns
}

func (b *builder) finish() Preview {
	all := b.Lines
	b.Lines = nil
	excerpt(all, func(l Line) bool { return b.seek && l.Marked() }, func(l Line) { b.Lines = append(b.Lines, l) }, func(count int) { b.omit(count, "rows") })
	if b.seek {
		b.Focus = max(slices.IndexFunc(b.Lines, Line.Marked), 0)
	}
	return b.Preview
}
