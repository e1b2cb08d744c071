//go:build darwin || gnustep

// Package kit is the few Cocoa controls that Bezel's windows are made of. All of it belongs on the main thread, but OnMain.
package kit

import (
	"math"
	"strings"
	"unicode/utf16"

	"github.com/progrium/darwinkit/dispatch"
	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"

	"bezel/internal/visible"
	"bezel/panels/card"
)

// OnMain runs a task on the main thread, without waiting for it.
// AppKit drains its own pool only after an event, and a menu-bar app may get none for hours.
func OnMain(task func()) {
	dispatch.MainQueue().DispatchAsync(func() { objc.WithAutoreleasePool(task) })
}

// safe is the one way in for text. Cocoa would turn invalid UTF-8 into nil, and end a string at a NUL.
func safe(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = visible.Line(line)
	}
	return strings.Join(lines, "\n")
}

// At returns a frame. In a canvas, y runs down from the top.
func At(x, y, width, height float64) foundation.Rect {
	return foundation.Rect{Origin: foundation.Point{X: x, Y: y}, Size: foundation.Size{Width: width, Height: height}}
}

// Canvas is a view that is laid out by frames.
type Canvas struct{ appkit.View }

// NewCanvas returns an empty canvas.
func NewCanvas() Canvas { return Canvas{newCanvasView(At(0, 0, 100, 100))} }

// Place adds a view under an identifier.
func (c Canvas) Place(view appkit.IView, id string, frame foundation.Rect) {
	view.SetFrame(frame)
	Identify(view, id)
	c.AddSubview(view)
}

// Face is a kind of text.
type Face int

const (
	Body Face = iota
	Strong
	Title
	Quiet
	Small
	Caution
	Code
)

// Label is text that the user cannot change.
type Label struct {
	field appkit.TextField
	face  Face
}

// Set replaces the text.
func (l Label) Set(text string) { l.field.SetStringValue(safe(text)) }

// SetProse replaces the text of a paragraph, and sets as code what stands between backticks.
func (l Label) SetProse(text string) {
	pieces := strings.Split(safe(text), "`")
	if len(pieces) == 1 || len(pieces)%2 == 0 { // with one left over, which is which cannot be told
		l.Set(text)
		return
	}
	styled, length := foundation.NewMutableAttributedStringWithString(strings.Join(pieces, "")), uint64(0)
	for i, piece := range pieces {
		at := foundation.Range{Location: length, Length: uint64(len(utf16.Encode([]rune(piece))))}
		length += at.Length
		size, weight, colour := l.face.looks()
		font := appkit.Font_SystemFontOfSizeWeight(size, weight)
		if i%2 == 1 {
			font, colour = appkit.Font_MonospacedSystemFontOfSizeWeight(max(size-1, 11), appkit.FontWeightRegular), appkit.Color_LabelColor()
		}
		styled.AddAttributeValueRange(fontKey, font, at)
		styled.AddAttributeValueRange(colourKey, colour, at)
	}
	l.field.SetAttributedStringValue(styled)
}

// Tint colours the text.
func (l Label) Tint(colour appkit.Color) Label {
	l.field.SetTextColor(colour)
	return l
}

// AlignRight sets the text against its right edge.
func (l Label) AlignRight() Label {
	l.field.SetAlignment(appkit.TextAlignmentRight)
	return l
}

func (face Face) looks() (size float64, weight appkit.FontWeight, colour appkit.Color) {
	size, weight, colour = 13.0, appkit.FontWeightRegular, appkit.Color_LabelColor()
	switch face {
	case Strong:
		weight = appkit.FontWeightSemibold
	case Title:
		size, weight = 20, appkit.FontWeightSemibold
	case Quiet:
		colour = appkit.Color_SecondaryLabelColor()
	case Small:
		size, colour = 11, appkit.Color_SecondaryLabelColor()
	case Caution:
		size, colour = 11, appkit.Color_SystemOrangeColor()
	}
	return size, weight, colour
}

func (c Canvas) label(field appkit.TextField, id string, face Face, frame foundation.Rect) Label {
	size, weight, colour := face.looks()
	field.SetFont(appkit.Font_SystemFontOfSizeWeight(size, weight))
	if face == Code {
		field.SetFont(previewFont())
	}
	field.SetTextColor(colour)
	field.SetSelectable(false) // a click on selectable text would take the keyboard
	c.Place(field, id, frame)
	return Label{field, face}
}

// Label adds one line of text, which loses its middle if it is too long.
func (c Canvas) Label(id, text string, face Face, frame foundation.Rect) Label {
	field := appkit.NewLabel(visible.Line(text))
	truncate(field, appkit.LineBreakByTruncatingMiddle)
	return c.label(field, id, face, frame)
}

// Width returns the room that the label's text needs.
func (l Label) Width() float64 { return math.Ceil(cellOf(l.field).CellSize().Width) + 2 }

// Paragraph adds prose that wraps. In a frame with no height it takes what it needs, and returns that.
func (c Canvas) Paragraph(id, text string, face Face, frame foundation.Rect) (Label, float64) {
	label := c.label(appkit.TextField_WrappingLabelWithString(""), id, face, frame)
	label.SetProse(text)
	if frame.Size.Height == 0 {
		frame.Size.Height = math.Ceil(cellOf(label.field).CellSizeForBounds(At(0, 0, frame.Size.Width-4, 10000)).Height)
		label.field.SetFrame(frame)
	}
	return label, frame.Size.Height
}

// Plate adds a rounded patch of colour behind what follows.
func (c Canvas) Plate(colour appkit.Color, radius float64, frame foundation.Rect) {
	c.plate(colour, radius, frame)
}

func (c Canvas) plate(colour appkit.Color, radius float64, frame foundation.Rect) appkit.Box {
	box := appkit.NewBox()
	box.SetBoxType(appkit.BoxCustom)
	box.SetTitlePosition(appkit.NoTitle)
	box.SetBorderWidth(0)
	box.SetCornerRadius(radius)
	box.SetFillColor(colour)
	c.Place(box, "", frame)
	return box
}

// Scroller adds a window onto a taller canvas.
func (c Canvas) Scroller(id string, frame foundation.Rect, height float64) Scroller {
	s := Scroller{NewCanvas(), appkit.NewScrollView()}
	s.view.SetDrawsBackground(false)
	s.view.SetHasVerticalScroller(height > frame.Size.Height)
	s.view.SetScrollerStyle(appkit.ScrollerStyleLegacy) // an overlay scroller would hide that there is more
	c.Place(s.view, id, frame)
	s.SetFrame(At(0, 0, s.view.ContentSize().Width, height))
	s.view.SetDocumentView(s.Canvas)
	return s
}

// Scroller is a canvas that scrolls.
type Scroller struct {
	Canvas
	view appkit.ScrollView
}

// Offset returns how far it is scrolled.
func (s Scroller) Offset() float64 { return s.view.DocumentVisibleRect().Origin.Y }

// ScrollTo scrolls it that far, or as far as it goes.
func (s Scroller) ScrollTo(offset float64) { s.ScrollPoint(foundation.Point{Y: offset}) }

// GemColour returns a gem's own colour. None is amber or red, which mean risk.
func GemColour(gem string) appkit.Color {
	palette := [][3]float64{
		{0.35, 0.65, 1}, {0.30, 0.82, 0.45}, {0.75, 0.52, 1}, {0.25, 0.85, 0.85}, {1, 0.55, 0.85}, {0.72, 0.88, 0.30}, {0.58, 0.60, 1}, {0.82, 0.82, 0.86},
	}
	rgb := palette[card.Hue(gem, len(palette))]
	return appkit.Color_ColorWithSRGBRedGreenBlueAlpha(rgb[0], rgb[1], rgb[2], 1)
}
