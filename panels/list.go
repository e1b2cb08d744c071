//go:build darwin || gnustep

package panels

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

const (
	lineHeight  = 26
	listPadding = 6
	linesInView = 9   // that open cards must leave room for
	mostLines   = 100 // the rest come up as those go
)

// line is a panel that is closed.
type line struct {
	Key    int
	Origin wire.Origin
	Risk   approval.Risk
	Text   string
	Aside  bool
}

// listModel is all that the list's looks depend on.
type listModel struct {
	Lines  []line
	More   int
	Height float64
}

func listHeight(lines int) float64 { return float64(lines)*lineHeight + 2*listPadding }

func leastListHeight(lines int) float64 {
	if lines == 0 {
		return 0
	}
	return listHeight(min(lines, linesInView))
}

func listOf(keys []int, entries map[int]entry, room float64) listModel {
	list := listModel{More: max(len(keys)-mostLines, 0)}
	for _, key := range keys[:len(keys)-list.More] {
		list.Lines = append(list.Lines, entries[key].line)
	}
	fitting := max(int((room-2*listPadding)/lineHeight), 2)
	list.Height = listHeight(min(len(list.Lines)+min(list.More, 1), fitting))
	return list
}

func (d *Desk) listSheet(list listModel) *sheet {
	s := newSheet("list", list)
	s.height = list.Height
	whole := float64(len(list.Lines)+min(list.More, 1)) * lineHeight
	s.list = new(s.Scroller("lines", kit.At(6, listPadding, width-12, list.Height-2*listPadding), whole))
	for i, l := range list.Lines {
		d.addLine(s.list.Canvas, l, float64(i)*lineHeight)
	}
	if list.More > 0 {
		s.list.Label("more", fmt.Sprintf("%d more come up as these are answered", list.More), kit.Small, kit.At(26, whole-lineHeight+5, inner-30, 16))
	}
	return s
}

func (d *Desk) addLine(page kit.Canvas, l line, y float64) {
	wide := page.Frame().Size.Width
	note, colour := card.RiskName(l.Risk), riskColour(l.Risk)
	if note != "" {
		page.Plate(colour.ColorWithAlphaComponent(0.2), 6, kit.At(0, y+1, wide, lineHeight-2))
	}
	if l.Aside {
		sign, _, _ := strings.Cut(note, " ")
		note = strings.TrimSpace(sign + " put aside")
	}
	spare := 0.0
	if note != "" {
		spare = page.Label("", note, kit.Small, kit.At(wide-130, y+5, 122, 16)).AlignRight().Tint(colour).Width() + 4
	}
	whose := ""
	if l.Origin.Gem != "" {
		whose = strings.TrimSpace(visible.Short(cmp.Or(l.Origin.Host, filepath.Base(l.Origin.Gem)), 12) + " " + card.Tag(l.Origin.Shard))
		page.Label("", "◆", kit.Small, kit.At(8, y+5, 18, 16)).Tint(kit.GemColour(l.Origin.Gem))
	}
	page.Label("", whose, kit.Small, kit.At(22, y+5, 104, 16))
	page.Label(fmt.Sprintf("gist-%d", l.Key), l.Text, kit.Code, kit.At(124, y+5, wide-132-spare, 16))
	says := strings.Join([]string{"open", note, card.Heading(l.Origin), l.Origin.Task, l.Text}, " ")
	page.Plain(fmt.Sprintf("open-%d", l.Key), "", says, kit.At(0, y+1, wide, lineHeight-2), func() {
		d.folding.Choose(l.Key)
		d.rearrange()
	})
}

func riskColour(risk approval.Risk) appkit.Color {
	switch risk {
	case approval.Destructive:
		return appkit.Color_ColorWithSRGBRedGreenBlueAlpha(1, 0.42, 0.38, 1) // the system's red is too dark to read on its own tint
	case approval.Sensitive:
		return appkit.Color_ColorWithSRGBRedGreenBlueAlpha(1, 0.75, 0.2, 1)
	}
	return appkit.Color_SecondaryLabelColor()
}
