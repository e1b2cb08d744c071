//go:build darwin || gnustep

package kit

import (
	"math"
	"strings"
	"unicode/utf16"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"

	"bezel/panels/preview"
)

func (c Canvas) textView(id, says string, frame foundation.Rect) (appkit.ScrollView, appkit.TextView) {
	scroll := appkit.TextView_ScrollableTextView()
	scroll.SetAutohidesScrollers(true)
	c.Place(scroll, "", frame)
	view := appkit.TextViewFrom(scroll.DocumentView().Ptr())
	Identify(view, id)
	Describe(view, says)
	return scroll, view
}

// Text is a box of several lines.
type Text struct{ view appkit.TextView }

// Text adds a box that shows text or, given changed, lets the user edit it.
func (c Canvas) Text(id, says string, frame foundation.Rect, changed func()) Text {
	scroll, view := c.textView(id, says, frame)
	scroll.SetBorderType(appkit.BezelBorder)
	view.SetRichText(false)
	view.SetEditable(changed != nil)
	view.SetAllowsUndo(changed != nil)
	view.SetFont(previewFont())
	view.SetTextContainerInset(foundation.Size{Width: 2, Height: 6})
	view.SetAutomaticQuoteSubstitutionEnabled(false)
	view.SetAutomaticDashSubstitutionEnabled(false)
	view.SetAutomaticTextReplacementEnabled(false)
	view.SetAutomaticSpellingCorrectionEnabled(false)
	if changed != nil {
		delegate := &appkit.TextDelegate{}
		delegate.SetTextDidChange(func(foundation.Notification) { changed() })
		text := appkit.TextFrom(view.Ptr())
		text.SetDelegate(delegate)
		text.Delegate().Retain() // unlike darwinkit's other delegates, nothing keeps this one
	}
	return Text{view}
}

// Set shows text, with escapes for what would be unseen.
func (t Text) Set(text string) { t.view.SetString(safe(text)) }

// Load gives the user their own file to edit, as it is.
func (t Text) Load(text string) {
	t.view.SetString(strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd"))
	if history := t.view.UndoManager(); !history.IsNil() { // its steps are places in the text before
		history.RemoveAllActions()
	}
}

// String returns the text.
func (t Text) String() string { return t.view.String() }

func previewFont() appkit.Font {
	return appkit.Font_MonospacedSystemFontOfSizeWeight(11, appkit.FontWeightRegular)
}

// Columns returns how many characters a preview's row holds, with room left for its padding and a scroller.
func Columns(width float64) int {
	const sample = 100
	field := appkit.NewLabel(strings.Repeat("0", sample))
	field.SetFont(previewFont())
	return int((width - 34) * sample / cellOf(field).CellSize().Width)
}

// Preview adds a call's preview, as high as it needs up to the frame's height, and returns that height.
func (c Canvas) Preview(shown preview.Preview, frame foundation.Rect) float64 {
	const inset = 6
	scroll, view := c.textView("preview", "What the agent asks for", frame)
	scroll.SetDrawsBackground(false)
	view.SetDrawsBackground(false)
	view.SetEditable(false)
	view.SetSelectable(false) // a click on selectable text would take the keyboard
	view.SetTextContainerInset(foundation.Size{Width: 2, Height: inset})
	text, focus := attributed(shown, Columns(frame.Size.Width))
	view.TextStorage().SetAttributedString(text)
	view.LayoutManager().EnsureLayoutForTextContainer(view.TextContainer())
	needed := math.Ceil(view.LayoutManager().UsedRectForTextContainer(view.TextContainer()).Size.Height) + 2*inset + 1
	frame.Size.Height = min(needed, frame.Size.Height)
	scroll.SetFrame(frame)
	view.SizeToFit()
	view.ScrollRangeToVisible(focus)
	if needed > frame.Size.Height { // an overlay scroller would hide that there is more
		scroll.SetScrollerStyle(appkit.ScrollerStyleLegacy)
	}
	return frame.Size.Height
}

// Report adds styled text that can be copied, for an ordinary window.
func (c Canvas) Report(shown preview.Preview, says string, frame foundation.Rect) {
	scroll, view := c.textView("report", says, frame)
	scroll.SetDrawsBackground(false)
	view.SetDrawsBackground(false)
	view.SetEditable(false)
	view.SetTextContainerInset(foundation.Size{Width: 2, Height: 8})
	text, _ := attributed(shown, Columns(frame.Size.Width))
	view.TextStorage().SetAttributedString(text)
	view.SizeToFit()
}

// attributed returns the styled text, and the range of its focus. Cocoa counts in UTF-16 units.
func attributed(shown preview.Preview, columns int) (foundation.MutableAttributedString, foundation.Range) {
	type attribute struct {
		key    foundation.AttributedStringKey
		colour appkit.Color
		at     foundation.Range
	}
	var text strings.Builder
	var attributes []attribute
	var fonts []span
	var focus foundation.Range
	length := uint64(0)
	write := func(piece string) foundation.Range {
		text.WriteString(piece)
		at := foundation.Range{Location: length, Length: uint64(len(utf16.Encode([]rune(piece))))}
		length += at.Length
		return at
	}
	for i, line := range shown.Lines {
		if i > 0 {
			write("\n")
		}
		tint, changed := appkit.Color_SystemOrangeColor(), line.Change != preview.Same
		gutter, width := attribute{colourKey, appkit.Color_SecondaryLabelColor(), write(line.Gutter)}, preview.Width(line.Gutter)
		if line.Change == preview.Added {
			tint = appkit.Color_SystemGreenColor()
		} else if changed {
			tint = appkit.Color_SystemRedColor()
		}
		var runs []attribute
		for _, run := range line.Runs {
			at := write(run.Text)
			width += preview.Width(run.Text)
			if run.Style != preview.Plain {
				runs = append(runs, attribute{colourKey, colourOf(run.Style), at})
			}
			if shown.Prose && run.Style != preview.Code {
				fonts = append(fonts, span{at, run.Style})
			}
			if run.Mark {
				runs = append(runs, attribute{backgroundKey, tint.ColorWithAlphaComponent(0.36), at})
			}
		}
		if changed {
			write(strings.Repeat(" ", max(columns-width, 0)))
			gutter.colour = tint
			attributes = append(attributes, attribute{backgroundKey, tint.ColorWithAlphaComponent(0.13), foundation.Range{Location: gutter.at.Location, Length: length - gutter.at.Location}})
		}
		attributes = append(append(attributes, gutter), runs...)
		if i <= shown.Focus+2 && shown.Focus > 0 {
			focus = foundation.Range{Location: length}
		}
	}
	result := foundation.NewMutableAttributedStringWithString(text.String())
	result.AddAttributeValueRange(fontKey, previewFont(), foundation.Range{Length: length})
	result.AddAttributeValueRange(colourKey, appkit.Color_LabelColor(), foundation.Range{Length: length})
	for _, words := range fonts {
		result.AddAttributeValueRange(fontKey, proseFont(words.style), words.at)
	}
	for _, a := range attributes {
		if a.at.Length > 0 {
			result.AddAttributeValueRange(a.key, a.colour, a.at)
		}
	}
	return result, focus
}

type span struct {
	at    foundation.Range
	style preview.Style
}

func proseFont(style preview.Style) appkit.Font {
	if style == preview.Heading || style == preview.Strong {
		return appkit.Font_SystemFontOfSizeWeight(12, appkit.FontWeightBold)
	}
	return appkit.Font_SystemFontOfSize(12)
}

func colourOf(style preview.Style) appkit.Color {
	return map[preview.Style]func() appkit.Color{
		preview.Dim: appkit.Color_SecondaryLabelColor, preview.Keyword: appkit.Color_SystemPinkColor, preview.Name: appkit.Color_SystemTealColor,
		preview.Literal: appkit.Color_SystemYellowColor, preview.Number: appkit.Color_SystemPurpleColor, preview.Heading: appkit.Color_SystemTealColor,
		preview.Escape: appkit.Color_SystemOrangeColor, preview.Warning: appkit.Color_SystemOrangeColor,
		preview.Strong: appkit.Color_LabelColor, preview.Code: appkit.Color_SystemYellowColor,
	}[style]()
}
