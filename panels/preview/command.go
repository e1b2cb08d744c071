package preview

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval"
	"bezel/approval/shell"
	"bezel/gems/checks"
)

func (b *builder) command(call approval.Call, asks shell.Span) {
	text := colourCommand(styled{text: call.Text})
	if asks.End > asks.Start && asks.End-asks.Start < len(strings.TrimSpace(call.Text)) {
		text.marks, b.seek = []shell.Span{asks}, true
	}
	if dir := b.show(call.Dir); dir != "." && dir != "" {
		b.Subject = "in " + dir
	}
	if lines := strings.Count(strings.TrimSpace(call.Text), "\n") + 1; lines > 3 {
		b.Summary = fmt.Sprintf("%d lines", lines)
	}
	b.text(text)
}

func colourCommand(s styled) styled {
	if len(s.text) > maxParsed {
		return s
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(s.text), "")
	if err != nil {
		return s
	}
	paint := func(node syntax.Node, style Style) {
		s = s.paint(int(node.Pos().Offset()), int(node.End().Offset()), style)
	}
	operator := func(at syntax.Pos, op fmt.Stringer) {
		s = s.paint(int(at.Offset()), int(at.Offset())+len(op.String()), Keyword)
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			paint(node, Plain)
			if len(node.Args) > 0 {
				paint(node.Args[0], Name)
			}
		case *syntax.SglQuoted, *syntax.DblQuoted:
			paint(node, Literal)
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst:
			paint(node, Number)
		case *syntax.Comment:
			paint(node, Dim)
		case *syntax.BinaryCmd:
			operator(node.OpPos, node.Op)
		case *syntax.Redirect:
			operator(node.OpPos, node.Op)
			if node.Hdoc != nil {
				paint(node.Hdoc, Literal)
			}
		}
	}
	return s
}

func (b *builder) plan(plan string, found []checks.Check) {
	b.markdown(plan)
	if len(found) == 0 {
		return
	}
	b.note(Plain, "")
	b.note(Heading, "Its checks, on this machine")
	gaps := 0
	for _, check := range found {
		if check.Gap == "" {
			b.add(Line{Gutter: "✓ "}, styled{text: check.Command, base: Code})
			continue
		}
		gaps++
		b.add(Line{Gutter: "✗ "}, styled{text: check.Command + ": " + check.Gap, base: Code}.paint(len(check.Command), -1, Warning))
	}
	b.Summary = fmt.Sprintf("%d of %d checks can run", len(found)-gaps, len(found))
}
