//go:build darwin || gnustep

package kit

// This file holds every selector and constant that darwinkit leaves unbound or cannot call safely.
// Each is in Apple's documentation under the class named beside it; the GNUstep shim would accept one that macOS lacks.

import (
	"sync"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"
)

// The values of NSFontAttributeName, NSForegroundColorAttributeName and NSBackgroundColorAttributeName.
const (
	fontKey       = "NSFont"
	colourKey     = "NSColor"
	backgroundKey = "NSBackgroundColor"
)

// attempt calls a method that returns BOOL. libffi writes a whole word for it, which would overrun a Go bool.
func attempt(object objc.IObject, selector string, args ...any) {
	objc.Call[uint64](object, objc.Sel(selector), args...)
}

// Identify names a view, a window or a menu item for assistive tools.
func Identify(object objc.IObject, id string) {
	objc.Call[objc.Void](object, objc.Sel("setAccessibilityIdentifier:"), id) // NSAccessibility
}

// Describe says what a control does, for VoiceOver.
func Describe(view objc.IObject, says string) {
	objc.Call[objc.Void](view, objc.Sel("setAccessibilityLabel:"), safe(says)) // NSAccessibility
}

func setDark(window objc.IObject) {
	dark := appkit.Appearance_AppearanceNamed(appkit.AppearanceNameDarkAqua)
	objc.Call[objc.Void](window, objc.Sel("setAppearance:"), dark) // NSAppearanceCustomization
}

func cellOf(control objc.IObject) appkit.Cell {
	return objc.Call[appkit.Cell](control, objc.Sel("cell")) // NSControl
}

// HideFromDock makes the program a menu-bar app, as LSUIElement does for its bundle.
func HideFromDock(app appkit.Application) {
	attempt(app, "setActivationPolicy:", appkit.ApplicationActivationPolicyAccessory) // NSApplication
}

// OptionHeld reports whether Option was down at the click being handled, not whether it is down now.
func OptionHeld() bool {
	event := appkit.Application_SharedApplication().CurrentEvent()
	return !event.IsNil() && objc.Call[appkit.EventModifierFlags](event, objc.Sel("modifierFlags"))&appkit.EventModifierFlagOption != 0 // NSEvent
}

// Chime plays a quiet system sound.
func Chime() {
	if sound := appkit.Sound_SoundNamed("Tink"); !sound.IsNil() {
		attempt(sound, "play") // NSSound
	}
}

// EditMenu gives the app the main menu that it never shows, and without which paste and its like have no keys.
func EditMenu() appkit.Menu {
	edit := appkit.NewMenuWithTitle("Edit")
	for _, item := range [][3]string{
		{"Cut", "x", "cut:"}, {"Copy", "c", "copy:"}, {"Paste", "v", "paste:"}, // NSText
		{"Select All", "a", "selectAll:"}, // NSResponder
		{"Close", "w", "performClose:"},   // NSWindow
	} {
		edit.AddItem(appkit.NewMenuItemWithSelector(item[0], item[1], objc.Sel(item[2])))
	}
	bar := appkit.NewMenuWithTitle("")
	bar.AddItem(appkit.NewSubMenuItem(appkit.NewMenuWithTitle("Bezel")))
	bar.AddItem(appkit.NewSubMenuItem(edit))
	return bar
}

func subclass(parent, name string, methods map[string]any) objc.Class {
	class := objc.AllocateClass(objc.GetClass(parent), name, 0)
	for selector, method := range methods {
		objc.AddMethod(class, objc.Sel(selector), method)
	}
	objc.RegisterClass(class)
	return class
}

var panelClass = sync.OnceValue(func() objc.Class {
	return subclass("NSPanel", "BezelPanel", map[string]any{
		"canBecomeKeyWindow": func(objc.Object) bool { return true }, // NSWindow
		// Escape gives the keyboard back. Leaving the screen is the only way for a window to stop being key.
		"cancelOperation:": func(self, _ objc.Object) { // NSStandardKeyBindingResponding
			panel := appkit.PanelFrom(self.Ptr())
			panel.OrderOut(nil)
			panel.OrderFrontRegardless()
		},
	})
})

var canvasClass = sync.OnceValue(func() objc.Class {
	return subclass("NSView", "BezelCanvas", map[string]any{
		"isFlipped":          func(objc.Object) bool { return true },      // NSView
		"acceptsFirstMouse:": func(_, _ objc.Object) bool { return true }, // NSView
	})
})

func newPanel(frame foundation.Rect) appkit.Panel {
	const style = appkit.WindowStyleMaskBorderless | appkit.WindowStyleMaskNonactivatingPanel
	return objc.Call[appkit.Panel](panelClass(), objc.Sel("alloc")).InitWithContentRectStyleMaskBackingDefer(frame, style, appkit.BackingStoreBuffered, false) // NSObject
}

func newCanvasView(frame foundation.Rect) appkit.View {
	view := objc.Call[appkit.View](canvasClass(), objc.Sel("alloc")).InitWithFrame(frame) // NSObject
	view.Autorelease()
	return view
}

func setDataCell(column appkit.TableColumn, cell appkit.TextFieldCell) {
	objc.Call[objc.Void](column, objc.Sel("setDataCell:"), cell) // NSTableColumn
}

func truncate(controlOrCell objc.IObject, mode appkit.LineBreakMode) {
	objc.Call[objc.Void](controlOrCell, objc.Sel("setLineBreakMode:"), mode) // NSControl, NSCell
}
