package console

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/preview"
)

// Pen writes with colour, or without.
type Pen struct{ Colour bool }

func (p Pen) ink(code, text string) string {
	if !p.Colour || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Card draws a request for a terminal of some width.
func (p Pen) Card(r wire.Request, columns int) string {
	c, shown := card.For(r), preview.Build(r, columns-3, nil)
	lines := []string{strings.TrimSpace(p.ink("1", c.Title) + "  " + visible.Line(shown.Subject) + "  " + p.ink("2", shown.Summary))}
	if risk := card.RiskName(c.Risk); risk != "" {
		lines[0] = p.ink(map[approval.Risk]string{approval.Sensitive: "1;33", approval.Destructive: "1;31"}[c.Risk], risk) + "  " + lines[0]
	}
	task := c.Task
	if task != "" {
		task = "Its task: " + task
	}
	for _, note := range []string{task, c.Intent} {
		for _, line := range preview.Text(note, columns-3).Lines {
			lines = append(lines, p.ink("2", Pen{}.line(line)))
		}
	}
	for _, line := range shown.Lines {
		lines = append(lines, p.line(line))
	}
	for _, note := range [][2]string{{"33", c.Why}, {"1", c.Stake}, {"2", c.Saves}} {
		for _, line := range preview.Text(note[1], columns-3).Lines {
			lines = append(lines, p.ink(note[0], Pen{}.line(line)))
		}
	}
	heading := p.ink("1", c.Heading) + p.ink("2", fmt.Sprintf("  #%d · %s", r.ID, card.Waited(time.Since(r.Since))))
	return "╭ " + heading + "\n│ " + strings.Join(lines, "\n│ ") + "\n╰ " + p.keys(r, c) + "\n"
}

func (p Pen) line(line preview.Line) string {
	change := map[preview.Change]string{preview.Added: "32", preview.Removed: "31"}[line.Change]
	text := p.ink(cmp.Or(change, "2"), line.Gutter)
	for _, run := range line.Runs {
		code := cmp.Or(map[preview.Style]string{
			preview.Dim: "2", preview.Keyword: "35", preview.Name: "36", preview.Literal: "32", preview.Number: "34",
			preview.Heading: "1", preview.Strong: "1", preview.Code: "36", preview.Escape: "7;33", preview.Warning: "33",
		}[run.Style], change)
		if run.Mark {
			code = strings.TrimPrefix(code+";1;4", ";")
		}
		text += p.ink(code, run.Text)
	}
	return text
}

func (p Pen) keys(r wire.Request, c card.Card) string {
	var keys []string
	if r.Kind == approval.Inquiry {
		keys = []string{"a number or your own words answers"}
	}
	for _, button := range c.Buttons() {
		if button.Key != "" {
			keys = append(keys, p.ink("1", button.Key)+" "+button.Title)
		}
	}
	if r.Kind == approval.Proposal {
		keys = append(keys, "text requests changes")
	} else if c.CanStop {
		keys = append(keys, "or a reason")
	}
	return strings.Join(keys, " · ")
}
