// Package highlight colours source code. It stands apart because loading its lexers slows a program's start.
package highlight

import (
	"path/filepath"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"bezel/panels/preview"
)

// Colour is a preview.Colourist.
func Colour(name, text string) []preview.Style {
	lexer := lexers.Match(filepath.Base(name))
	if lexer == nil {
		return nil
	}
	// Its default options would rewrite line ends, and shift every style after them.
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil
	}
	styles := make([]preview.Style, 0, len(text))
	for token := tokens(); token != chroma.EOF && strings.HasPrefix(text[len(styles):], token.Value); token = tokens() {
		for range len(token.Value) {
			styles = append(styles, style(token.Type))
		}
	}
	return styles
}

func style(token chroma.TokenType) preview.Style {
	switch {
	case token.InCategory(chroma.Keyword):
		return preview.Keyword
	case token.InCategory(chroma.Comment):
		return preview.Dim
	case token.InSubCategory(chroma.LiteralString):
		return preview.Literal
	case token.InSubCategory(chroma.LiteralNumber):
		return preview.Number
	case token == chroma.NameFunction || token == chroma.NameClass || token == chroma.NameTag:
		return preview.Name
	}
	return preview.Plain
}
