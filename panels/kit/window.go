//go:build darwin || gnustep

package kit

import (
	"sync"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"
)

// Radius is that of a panel's corners.
const Radius = 14

// Panel is a pane of dark glass that floats over every Space, and never takes the focus until its text box is clicked.
type Panel struct{ panel appkit.Panel }

// roundedMask shapes the glass and its shadow. It stretches, so one serves all panels.
var roundedMask = sync.OnceValue(func() appkit.Image {
	mask := appkit.Image_ImageWithSizeFlippedDrawingHandler(foundation.Size{Width: 2*Radius + 1, Height: 2*Radius + 1}, false, func(bounds foundation.Rect) bool {
		appkit.Color_BlackColor().Set()
		appkit.BezierPath_BezierPathWithRoundedRectXRadiusYRadius(bounds, Radius, Radius).Fill()
		return true
	})
	mask.SetCapInsets(foundation.EdgeInsets{Top: Radius, Left: Radius, Bottom: Radius, Right: Radius})
	mask.SetResizingMode(appkit.ImageResizingModeStretch)
	mask.Retain()
	return mask
})

// NewPanel shows a canvas in a frame of the screen.
func NewPanel(id string, canvas Canvas, frame foundation.Rect) Panel {
	panel := newPanel(frame)
	panel.SetReleasedWhenClosed(false)
	panel.SetFloatingPanel(true)
	panel.SetHidesOnDeactivate(false)
	panel.SetBecomesKeyOnlyIfNeeded(true)
	panel.SetCanHide(false) // Hide Others must not take a card away
	panel.SetHasShadow(true)
	panel.SetAllowsToolTipsWhenApplicationIsInactive(true)
	panel.SetCollectionBehavior(appkit.WindowCollectionBehaviorCanJoinAllSpaces | appkit.WindowCollectionBehaviorFullScreenAuxiliary |
		appkit.WindowCollectionBehaviorStationary | appkit.WindowCollectionBehaviorIgnoresCycle)
	panel.SetOpaque(false)
	panel.SetBackgroundColor(appkit.Color_ClearColor())
	panel.SetLevel(appkit.StatusWindowLevel) // last, since floating resets it
	setDark(panel)
	Identify(panel, id)

	glass := appkit.NewVisualEffectView()
	glass.SetMaterial(appkit.VisualEffectMaterialHUDWindow)
	glass.SetBlendingMode(appkit.VisualEffectBlendingModeBehindWindow)
	glass.SetState(appkit.VisualEffectStateActive)
	glass.SetMaskImage(roundedMask())
	panel.SetContentView(glass)
	canvas.SetFrame(foundation.Rect{Size: frame.Size})
	glass.AddSubview(canvas)
	panel.OrderFrontRegardless()
	panel.InvalidateShadow() // it takes its shape from what has been drawn
	return Panel{panel}
}

// invited is set while Bezel itself gives a panel the keyboard.
var invited bool

// mayTakeKeyboard agrees only for the panel that is being clicked. AppKit offers the keyboard to every other when a key window closes.
func mayTakeKeyboard(panel objc.Object) bool {
	app := appkit.Application_SharedApplication()
	event := app.CurrentEvent()
	clicked := !event.IsNil() && event.Type() == appkit.EventTypeLeftMouseDown && event.Window().Ptr() == panel.Ptr()
	return clicked || invited || app.KeyWindow().Ptr() == panel.Ptr()
}

// Move puts the panel elsewhere.
func (p Panel) Move(frame foundation.Rect) { p.panel.SetFrameOrigin(frame.Origin) }

// Close takes the panel away. It is only autoreleased, since a control that was clicked is still at work when its action returns.
func (p Panel) Close() {
	p.panel.EndEditingFor(nil)
	p.panel.Close()
	p.panel.Autorelease()
}

// Window is an ordinary window. Closing only hides it.
type Window struct{ appkit.Window }

// NewWindow returns a window around a canvas, not yet shown.
func NewWindow(id, title string, width, height float64) (Window, Canvas) {
	window := appkit.NewWindowWithSizeAndStyle(width, height, appkit.WindowStyleMaskTitled|appkit.WindowStyleMaskClosable)
	window.Retain()
	window.SetReleasedWhenClosed(false)
	window.SetTitle(safe(title))
	Identify(window, id)
	canvas := NewCanvas()
	window.SetContentView(canvas)
	window.SetCollectionBehavior(appkit.WindowCollectionBehaviorMoveToActiveSpace)
	window.Center()
	return Window{window}, canvas
}

// Show brings the window, and Bezel with it, to the front.
func (w Window) Show() {
	activate()
	w.MakeKeyAndOrderFront(nil)
	w.OrderFrontRegardless() // from macOS 14 on, the app in front may refuse to give way
}

// OnClose calls a function whenever the window closes.
func (w Window) OnClose(closed func()) { w.Follow(func() {}, closed) }

// Follow calls one function whenever the window gets the keyboard, and another whenever it closes.
func (w Window) Follow(focused, closed func()) {
	delegate := &appkit.WindowDelegate{}
	delegate.SetWindowDidBecomeKey(func(foundation.Notification) { focused() })
	delegate.SetWindowWillClose(func(foundation.Notification) { closed() })
	w.SetDelegate(delegate)
}

// Tabs adds a canvas for each title, and calls selected with the place of the one that comes forward.
func (c Canvas) Tabs(frame foundation.Rect, selected func(int), titles ...string) []Canvas {
	pages, _ := c.SelectableTabs(frame, selected, titles...)
	return pages
}

// SelectableTabs is Tabs, with a way to bring one forward.
func (c Canvas) SelectableTabs(frame foundation.Rect, selected func(int), titles ...string) (_ []Canvas, choose func(int)) {
	tabs, pages := appkit.NewTabView(), make([]Canvas, len(titles))
	c.Place(tabs, "tabs", frame)
	Describe(tabs, "Sections")
	for i, title := range titles {
		item := appkit.NewTabViewItemWithIdentifier(foundation.String_StringWithString(title))
		pages[i] = NewCanvas()
		pages[i].SetFrame(tabs.ContentRect())
		item.SetLabel(title)
		item.SetView(pages[i])
		tabs.AddTabViewItem(item)
	}
	tabs.SelectTabViewItemAtIndex(0)
	delegate := &appkit.TabViewDelegate{}
	delegate.SetTabViewDidSelectTabViewItem(func(_ appkit.TabView, item appkit.TabViewItem) { selected(tabs.IndexOfTabViewItem(item)) })
	tabs.SetDelegate(delegate)
	return pages, tabs.SelectTabViewItemAtIndex
}
