package preview

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// markdown sets a plan as prose. Nothing in it is followed or left out: an address shows beside its link, and HTML as it is.
func (b *builder) markdown(plan string) {
	if len(plan) > maxParsed {
		b.text(styled{text: plan})
		return
	}
	// With no transformer for paragraphs, a definition of a link stays in sight.
	reader := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))
	b.Prose = true
	p := &prose{builder: b, source: []byte(plan)}
	p.blocks(reader.Parse(text.NewReader(p.source)), "")
	b.rows(p.lines, "")
}

type prose struct {
	*builder
	source []byte
	lines  []row
	bullet string // for the next line
}

func (p *prose) blocks(parent ast.Node, indent string) {
	const deepest = 24
	indent = indent[:min(len(indent), deepest)]
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if previous := node.PreviousSibling(); previous != nil && parent.Kind() == ast.KindDocument && previous.Kind() != ast.KindHeading {
			p.lines = append(p.lines, row{})
		}
		switch node := node.(type) {
		case *ast.List:
			p.list(node, indent)
		case *ast.Blockquote:
			p.blocks(node, indent+"| ")
		case *ast.Heading:
			p.say(indent, p.inline(styled{}, node, Heading))
		case *ast.Paragraph, *ast.TextBlock:
			p.say(indent, p.inline(styled{}, node, Plain))
		case *ast.ThematicBreak:
			p.say(indent, styled{text: "———", base: Dim})
		default:
			p.say(indent+"  ", styled{text: p.verbatim(node), base: Code})
		}
	}
}

func (p *prose) verbatim(node ast.Node) string {
	lines := string(node.Lines().Value(p.source))
	switch node := node.(type) {
	case *ast.HTMLBlock:
		if node.HasClosure() {
			lines += string(node.ClosureLine.Value(p.source))
		}
	case *ast.FencedCodeBlock:
		if node.Info != nil && strings.Contains(string(node.Info.Value(p.source)), " ") { // more than a language's name
			lines = string(node.Info.Value(p.source)) + "\n" + lines
		}
	}
	return lines
}

func (p *prose) list(list *ast.List, indent string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		p.bullet = indent + "•  "
		if list.IsOrdered() {
			p.bullet = fmt.Sprintf("%s%d. ", indent, number)
		}
		p.blocks(item, indent+"    ")
		number++
	}
}

func (p *prose) say(indent string, s styled) {
	for at := 0; at < len(s.text); {
		line, _, _ := strings.Cut(s.text[at:], "\n")
		p.lines = append(p.lines, row{Line{Gutter: cmp.Or(p.bullet, indent)}, s.slice(at, at+len(line))})
		at, p.bullet = at+len(line)+1, ""
	}
}

// inline adds a node's children to some text.
func (p *prose) inline(s styled, parent ast.Node, style Style) styled {
	write := func(text string, style Style) {
		s.text += text
		s = s.paint(len(s.text)-len(text), -1, style)
	}
	address := func(destination, title []byte) {
		write(" ("+strings.TrimSpace(string(destination)+" "+string(title))+")", Dim)
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			write(string(node.Value(p.source)), style)
			if node.SoftLineBreak() || node.HardLineBreak() {
				write("\n", style)
			}
		case *ast.CodeSpan:
			s = p.inline(s, node, Code)
		case *ast.Emphasis:
			s = p.inline(s, node, Strong)
		case *ast.Link:
			s = p.inline(s, node, style)
			address(node.Destination, node.Title)
		case *ast.Image:
			write("image: ", Dim)
			s = p.inline(s, node, style)
			address(node.Destination, node.Title)
		case *ast.AutoLink:
			write(string(node.Label(p.source)), style)
		case *ast.RawHTML:
			write(string(node.Segments.Value(p.source)), Code)
		}
	}
	return s
}
