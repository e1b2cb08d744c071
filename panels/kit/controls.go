//go:build darwin || gnustep

package kit

import (
	"github.com/progrium/darwinkit/helper/action"
	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"

	"bezel/internal/visible"
)

func (c Canvas) control(control appkit.IControl, id, says string, frame foundation.Rect, act func()) {
	Describe(control, says)
	if act != nil {
		action.Set(control, func(objc.Object) { act() })
	}
	// How far inside its frame a control draws differs between versions of macOS.
	c.Place(control, id, control.FrameForAlignmentRect(frame))
}

// The height of a button, and the space between two.
const (
	ButtonHeight = 24
	ButtonGap    = 8
)

// Row returns what is seen of a button or a pop-up.
func Row(x, y, width float64) foundation.Rect { return At(x, y, width, ButtonHeight) }

// Button adds a push button. As for every control, the frame is what is seen of it.
func (c Canvas) Button(id, title, says string, frame foundation.Rect, click func()) appkit.Button {
	button := appkit.NewButtonWithTitle(visible.Line(title))
	button.SetToolTip(safe(says))
	c.control(button, id, says, frame, click)
	return button
}

// Filled is a button on a colour of its own. AppKit draws a bezel's colour only in an active window, which a card never is.
type Filled struct {
	Canvas
	button appkit.Button
	fill   appkit.Box
}

// Filled adds such a button.
func (c Canvas) Filled(id, title, says string, colour appkit.Color, frame foundation.Rect, click func()) Filled {
	f, bounds := Filled{Canvas: NewCanvas()}, foundation.Rect{Size: frame.Size}
	c.Place(f.Canvas, "", frame)
	f.fill = f.plate(colour, 6, bounds)
	f.button = f.Plain(id, title, says, bounds, click)
	f.button.SetContentTintColor(appkit.Color_WhiteColor())
	return f
}

// SetEnabled dims the fill along with the title.
func (f Filled) SetEnabled(enabled bool) {
	opacity := 0.3
	if enabled {
		opacity = 1
	}
	f.button.SetEnabled(enabled)
	f.fill.SetFillColor(f.fill.FillColor().ColorWithAlphaComponent(opacity))
}

// Plain adds a button that is only its title.
func (c Canvas) Plain(id, title, says string, frame foundation.Rect, click func()) appkit.Button {
	button := c.Button(id, title, says, frame, click)
	button.SetBordered(false)
	button.SetFrame(button.FrameForAlignmentRect(frame))
	return button
}

// Checkbox is a switch.
type Checkbox struct{ appkit.Button }

// On reports the switch's state.
func (c Checkbox) On() bool { return c.State() == appkit.ControlStateValueOn }

// Set sets the switch's state.
func (c Checkbox) Set(on bool) { c.SetState(state(on)) }

func state(on bool) appkit.ControlStateValue {
	if on {
		return appkit.ControlStateValueOn
	}
	return appkit.ControlStateValueOff
}

// Checkbox adds a switch.
func (c Canvas) Checkbox(id, title string, frame foundation.Rect, toggled func(on bool)) Checkbox {
	box := Checkbox{appkit.NewCheckBox(visible.Line(title))}
	c.control(box, id, title, frame, func() { toggled(box.On()) })
	return box
}

// Field is a box for one line of text.
type Field struct{ appkit.TextField }

// Set replaces the text.
func (f Field) Set(text string) { f.SetStringValue(visible.Line(text)) }

// Field adds a text box. Only Enter sends its text, never a loss of focus.
func (c Canvas) Field(id, hint, says string, frame foundation.Rect, enter func(text string)) Field {
	field := Field{appkit.NewTextField()}
	field.SetPlaceholderString(hint)
	cellOf(field).SetSendsActionOnEndEditing(false)
	cellOf(field).SetScrollable(true)
	c.control(field, id, says, frame, func() { enter(field.StringValue()) })
	return field
}

// TakeKeyboard puts the caret in a card's box, as a click on it would.
func (f Field) TakeKeyboard() {
	invited = true
	defer func() { invited = false }()
	f.Window().MakeKeyWindow()
	f.SelectText(nil)
}
