// Command bare shows one panel with one button: the least that a darwinkit app can cost.
package main

import (
	"runtime"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"
)

func init() { runtime.LockOSThread() }

func main() {
	objc.WithAutoreleasePool(func() {
		app := appkit.Application_SharedApplication()
		frame := foundation.Rect{Size: foundation.Size{Width: 440, Height: 200}}
		panel := appkit.NewPanelWithContentRectStyleMaskBackingDefer(frame, appkit.WindowStyleMaskBorderless, appkit.BackingStoreBuffered, false)
		objc.Retain(&panel)
		button := appkit.NewButtonWithFrame(frame)
		button.SetTitle("allow")
		panel.ContentView().AddSubview(button)
		panel.OrderFrontRegardless()
		app.Run()
		runtime.KeepAlive(&panel)
	})
}
