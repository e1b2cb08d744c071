//go:build darwin || gnustep

package kit

// This file holds every selector and constant that darwinkit leaves unbound or cannot call safely.
// Each is in Apple's documentation under the class named beside it; the GNUstep shim would accept one that macOS lacks.

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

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
func attempt(object objc.Handle, selector string, args ...any) bool {
	return objc.Call[uint64](object, objc.Sel(selector), args...)&0xff != 0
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
		{"Undo", "z", "undo:"}, {"Redo", "Z", "redo:"}, // what the window passes on to its NSUndoManager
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
		"canBecomeKeyWindow": mayTakeKeyboard, // NSWindow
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

var tableClass = sync.OnceValue(func() objc.Class {
	return subclass("NSTableView", "BezelTable", map[string]any{
		"mouseDown:": func(self, event objc.Object) { // NSResponder
			track(appkit.TableViewFrom(self.Ptr()), appkit.EventFrom(event.Ptr()))
		},
	})
})

func newDraggableTable() appkit.TableView {
	view := objc.Call[appkit.TableView](tableClass(), objc.Sel("alloc")).InitWithFrame(At(0, 0, 100, 100)) // NSObject
	view.Autorelease()
	return view
}

func focus(view appkit.IView) { attempt(view.Window(), "makeFirstResponder:", view) } // NSWindow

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

// systemClass returns a class of a framework that darwinkit does not link.
func systemClass(framework, name string) objc.Class {
	attempt(foundation.Bundle_BundleWithPath("/System/Library/Frameworks/"+framework+".framework"), "load") // NSBundle
	return objc.GetClass(name)
}

func notificationCentre() objc.Object {
	class := systemClass("UserNotifications", "UNUserNotificationCenter")
	return objc.Call[objc.Object](class, objc.Sel("currentNotificationCenter"))
}

// ignoreAnswer is a global block, since darwinkit's others read freed memory when they are disposed of.
var ignoreAnswer = sync.OnceValue(func() objc.Block { return objc.CreateGlobalBlock(func(bool, unsafe.Pointer) {}) })

func requestAuthorization() {
	const alerts = uint(4)
	selector := objc.Sel("requestAuthorizationWithOptions:completionHandler:") // UNUserNotificationCenter
	objc.Call[objc.Void](notificationCentre(), selector, alerts, ignoreAnswer())
}

func addNotification(id, title, body string) {
	centre := notificationCentre()
	content := objc.Call[objc.Object](objc.GetClass("UNMutableNotificationContent"), objc.Sel("new")).Autorelease()
	objc.Call[objc.Void](content, objc.Sel("setTitle:"), title)
	objc.Call[objc.Void](content, objc.Sel("setBody:"), body)
	class, none := objc.GetClass("UNNotificationRequest"), objc.Object{}
	request := objc.Call[objc.Object](class, objc.Sel("requestWithIdentifier:content:trigger:"), id, content, none)
	objc.Call[objc.Void](centre, objc.Sel("addNotificationRequest:withCompletionHandler:"), request, none) // UNUserNotificationCenter
}

func appServices() objc.Class { return systemClass("ServiceManagement", "SMAppService") }

func mainAppService() objc.Object {
	return objc.Call[objc.Object](appServices(), objc.Sel("mainAppService"))
}

func loginStatus() int { return objc.Call[int](mainAppService(), objc.Sel("status")) } // SMAppService

func registerLogin() error   { return withError(mainAppService(), "registerAndReturnError:") }   // SMAppService
func unregisterLogin() error { return withError(mainAppService(), "unregisterAndReturnError:") } // SMAppService

func openLoginItems() { objc.Call[objc.Void](appServices(), objc.Sel("openSystemSettingsLoginItems")) }

// withError calls a method that returns BOOL and takes an NSError **.
func withError(object objc.Object, selector string) error {
	var pinned runtime.Pinner
	defer pinned.Unpin()
	failure := new(unsafe.Pointer)
	pinned.Pin(failure)
	switch {
	case attempt(object, selector, unsafe.Pointer(failure)):
		return nil
	case *failure == nil:
		return errors.New("macOS gave no reason")
	}
	return errors.New(foundation.ErrorFrom(*failure).LocalizedDescription())
}

// ScreenLocked reads a login session's dictionary, and releases it. Apple does not document the key.
func ScreenLocked(session unsafe.Pointer) bool {
	if session == nil {
		return true
	}
	dictionary := objc.ObjectFrom(session)
	defer dictionary.Release()
	locked := objc.Call[objc.Object](dictionary, objc.Sel("objectForKey:"), "CGSSessionScreenIsLocked") // NSDictionary
	return !locked.IsNil() && objc.Call[int](locked, objc.Sel("integerValue")) != 0                     // NSNumber
}
