//go:build darwin || gnustep

// Package kit is the few Cocoa controls that Bezel's windows are made of. All of it belongs on the main thread, but OnMain.
package kit

import (
	"math"
	"strings"

	"github.com/progrium/darwinkit/dispatch"
	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"

	"bezel/internal/visible"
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
)

// Label is text that the user cannot change.
type Label struct{ field appkit.TextField }

// Set replaces the text.
func (l Label) Set(text string) { l.field.SetStringValue(safe(text)) }

// AlignRight sets the text against its right edge.
func (l Label) AlignRight() Label {
	l.field.SetAlignment(appkit.TextAlignmentRight)
	return l
}

func (c Canvas) label(field appkit.TextField, id string, face Face, frame foundation.Rect) Label {
	size, weight, colour := 13.0, appkit.FontWeightRegular, appkit.Color_LabelColor()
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
	field.SetFont(appkit.Font_SystemFontOfSizeWeight(size, weight))
	field.SetTextColor(colour)
	field.SetSelectable(false) // a click on selectable text would take the keyboard
	c.Place(field, id, frame)
	return Label{field}
}

// Label adds one line of text, which loses its middle if it is too long.
func (c Canvas) Label(id, text string, face Face, frame foundation.Rect) Label {
	field := appkit.NewLabel(visible.Line(text))
	truncate(field, appkit.LineBreakByTruncatingMiddle)
	return c.label(field, id, face, frame)
}

// Width returns the room that the label's text needs.
func (l Label) Width() float64 { return math.Ceil(cellOf(l.field).CellSize().Width) + 2 }

// Paragraph adds text that wraps. In a frame with no height it takes what it needs, and returns that.
func (c Canvas) Paragraph(id, text string, face Face, frame foundation.Rect) (Label, float64) {
	label := c.label(appkit.TextField_WrappingLabelWithString(safe(text)), id, face, frame)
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
