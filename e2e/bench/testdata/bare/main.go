// Command bare is an app with a delegate, one panel and one button: the least that a darwinkit app costs.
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
		app, delegate := appkit.Application_SharedApplication(), &appkit.ApplicationDelegate{}
		delegate.SetApplicationDidFinishLaunching(func(foundation.Notification) {
			frame := foundation.Rect{Size: foundation.Size{Width: 440, Height: 200}}
			panel := appkit.NewPanelWithContentRectStyleMaskBackingDefer(frame, appkit.WindowStyleMaskBorderless, appkit.BackingStoreBuffered, false)
			panel.Retain()
			button := appkit.NewButtonWithFrame(frame)
			button.SetTitle("allow")
			panel.ContentView().AddSubview(button)
			panel.OrderFrontRegardless()
		})
		app.SetDelegate(delegate)
		app.Run()
	})
}
