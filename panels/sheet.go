//go:build darwin || gnustep

package panels

import (
	"strings"
	"time"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"

	"bezel/bridge/wire"
	"bezel/panels/card"
	"bezel/panels/kit"
	"bezel/panels/preview"
)

const (
	width       = 460
	margin      = 16
	inner       = width - 2*margin
	maxPreview  = 230
	buttonWidth = 82
)

// sheet is what one panel of the stack shows. It is laid out from the top down, and gets its panel once it has a place.
type sheet struct {
	kit.Canvas
	id     string
	model  any // it is built again when this changes
	height float64
	onTint bool // grey text would be hard to read

	panel    *kit.Panel
	frame    foundation.Rect
	controls []interface{ SetEnabled(bool) }
	live     time.Time // before this, a click decides nothing
	sent     bool      // its answer is on the way
	box      *kit.Field
	hint     kit.Label
	list     *kit.Scroller
	mark     func(hint string) // shows that the hotkeys act on it or, with no hint, that they do not
	tick     func()            // keeps its age up to date
}

func newSheet(id string, model any) *sheet {
	s := &sheet{Canvas: kit.NewCanvas(), id: id, model: model, height: 13}
	s.Retain()
	return s
}

// place shows the sheet in a frame, or moves it there.
func (s *sheet) place(frame foundation.Rect) {
	switch {
	case s.panel == nil:
		s.guard()
		s.panel = new(kit.NewPanel(s.id, s.Canvas, frame))
	case frame != s.frame:
		s.guard()
		s.panel.Move(frame)
	}
	s.frame = frame
}

func (s *sheet) hide() {
	if s.panel != nil {
		s.panel.Close()
		s.panel = nil
	}
}

func (s *sheet) discard() {
	s.hide()
	s.controls, s.sent = nil, true
	s.Autorelease()
}

// guard makes the buttons dead for a moment, so that a click aimed at what stood here before decides nothing.
func (s *sheet) guard() {
	s.live = time.Now().Add(card.Guard)
	s.enable()
	time.AfterFunc(card.Guard, func() { kit.OnMain(s.enable) })
}

func (s *sheet) ready() bool { return !s.sent && !time.Now().Before(s.live) }

func (s *sheet) enable() {
	for _, control := range s.controls {
		control.SetEnabled(s.ready())
	}
}

// guarded checks again when a click ends, since the sheet may have moved while the button was down.
func (s *sheet) guarded(act func()) func() {
	return func() {
		if s.ready() {
			act()
		}
	}
}

// slot returns a place in the row at the sheet's present height. A negative x counts from the right edge.
func (s *sheet) slot(x, wide float64) foundation.Rect {
	if x < 0 {
		x += inner
	}
	return kit.Row(margin+x, s.height, wide)
}

func (s *sheet) button(b card.Button, x, wide float64, act func()) appkit.IView {
	button := s.Button(b.ID, b.Title, b.Says, s.slot(x, wide), s.guarded(act))
	s.controls = append(s.controls, button)
	return button
}

func (s *sheet) filled(b card.Button, colour appkit.Color, x, wide float64, act func()) appkit.IView {
	button := s.Filled(b.ID, b.Title, b.Says, colour, s.slot(x, wide), s.guarded(act))
	s.controls = append(s.controls, button)
	return button.Canvas
}

// tinted puts a layer behind all that follows, and returns what colours it once the sheet's height is known.
func (s *sheet) tinted() func(appkit.Color) {
	layer := kit.NewCanvas()
	s.AddSubview(layer)
	return func(colour appkit.Color) {
		layer.SetFrame(kit.At(0, 0, width, s.height))
		layer.Plate(colour.ColorWithAlphaComponent(0.26), kit.Radius, kit.At(0, 0, width, s.height))
	}
}

// heading says whose the panel is and, below that, what its session is at.
func (s *sheet) heading(origin wire.Origin, room float64) {
	s.Label("", "◆", kit.Small, kit.At(margin-2, s.height, 18, 16)).Tint(kit.GemColour(origin.Gem))
	whose := s.Label("heading", strings.TrimPrefix(card.Heading(origin), "◆ "), kit.Small, kit.At(margin+12, s.height, inner-room-14, 16))
	if origin.Host != "" { // it matters on which machine a command runs
		whose.Tint(appkit.Color_ColorWithSRGBRedGreenBlueAlpha(0.5, 0.85, 1, 1))
	}
	s.height += 17
	if origin.Task != "" {
		s.Label("task", card.Clipped(origin.Task, 60), kit.Body, kit.At(margin+12, s.height, inner-12, 18))
		s.height += 19
	}
	s.height += 5
}

func (s *sheet) title(text string, shown preview.Preview) {
	used := s.Label("title", text, kit.Strong, kit.At(margin-2, s.height, inner, 18)).Width() + 6
	spare := 0.0
	if shown.Summary != "" {
		spare = s.Label("summary", shown.Summary, kit.Quiet, kit.At(margin, s.height, inner+2, 18)).AlignRight().Width() + 8
	}
	if shown.Subject != "" {
		s.Label("subject", shown.Subject, kit.Body, kit.At(margin+used, s.height, max(inner-used-spare, 0), 18))
	}
	s.height += 25
}

func (s *sheet) preview(shown preview.Preview) {
	if len(shown.Lines) == 0 {
		return
	}
	plate := kit.NewCanvas()
	s.AddSubview(plate)
	height := s.Preview(shown, kit.At(margin, s.height, inner, maxPreview))
	plate.SetFrame(kit.At(margin, s.height, inner, height))
	plate.Plate(appkit.Color_BlackColor().ColorWithAlphaComponent(0.3), 7, kit.At(0, 0, inner, height))
	s.height += height + 8
}

func (s *sheet) paragraph(id, text string, face kit.Face) {
	if text != "" {
		label, height := s.Paragraph(id, text, face, kit.At(margin-2, s.height, inner+4, 0))
		if s.onTint {
			label.Tint(appkit.Color_LabelColor())
			label.SetProse(text)
		}
		s.height += height + 3
	}
}
