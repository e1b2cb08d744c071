//go:build darwin || gnustep

// Command app is Bezel's menu-bar app. It runs the bridge in its own process.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"

	"bezel/agents/adapter"
	"bezel/agents/setup"
	"bezel/approval/disk"
	"bezel/bridge"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/menubar"
	"bezel/panels"
	"bezel/panels/card"
	"bezel/panels/kit"
	"bezel/panels/settings"
	"bezel/terminal"
)

// Cocoa must have the process's first thread, and only an init function is sure to run on it.
func init() { runtime.LockOSThread() }

type app struct {
	store   *gems.Store
	bridge  *bridge.Bridge
	desk    *panels.Desk
	windows *settings.Windows
}

func main() {
	openSettings := flag.Bool("settings", false, "open Settings")
	openGem := flag.String("gem", "", "open the settings of the gem around `FOLDER`")
	flag.Parse()
	a, err := start()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Bezel:", err)
		terminal.Notify(card.Sentence(err.Error())) // from the Finder, nobody sees standard error
		os.Exit(1)
	}
	go func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		<-signals
		a.quit()
	}()
	objc.WithAutoreleasePool(func() {
		cocoa, delegate := appkit.Application_SharedApplication(), &appkit.ApplicationDelegate{}
		delegate.SetApplicationDidFinishLaunching(func(foundation.Notification) {
			kit.HideFromDock(cocoa)
			cocoa.SetMainMenu(kit.EditMenu())
			a.open()
			if *openSettings {
				a.windows.Open()
			}
			if *openGem != "" {
				a.windows.OpenGem(a.store.Find(*openGem).Root)
			}
		})
		delegate.SetApplicationDidChangeScreenParameters(func(foundation.Notification) {
			if a.desk != nil {
				a.desk.ScreensChanged()
			}
		})
		cocoa.SetDelegate(delegate)
		cocoa.Run()
	})
}

func start() (*app, error) {
	// Without this flag darwinkit hands C the addresses of slices that Go keeps on the stack, and crashes now and then.
	build, _ := debug.ReadBuildInfo()
	isFlag := func(s debug.BuildSetting) bool { return strings.Contains(s.Value, "variablemakethreshold=0") }
	if build == nil || !slices.ContainsFunc(build.Settings, isFlag) {
		return nil, errors.New("this build lacks a compiler flag that it needs; build it with make app")
	}
	debug.SetGCPercent(50) // it runs all day with a small heap, so collecting sooner costs little
	store, err := gems.Open()
	if err != nil {
		return nil, err
	}
	b, err := bridge.Start(store)
	return &app{store: store, bridge: b}, err
}

func (a *app) open() {
	a.windows = &settings.Windows{
		Store: a.store, Setup: setup.Setup{Dir: a.store.Dir, Env: adapter.Current()},
		Applied: func() { go a.bridge.Refresh() }, ShowSample: func() { a.desk.ShowSample() },
	}
	bar := menubar.Open(a.store, menubar.Actions{
		Change: a.change, OpenSettings: a.windows.Open, OpenGem: a.windows.OpenGem, Quit: func() { go a.quit() }, Say: a.say,
	})
	a.desk = panels.Open(a.bridge, a.store, func(state wire.State, policyChanged bool) {
		bar.Show(state)
		if policyChanged {
			a.windows.Refresh()
		}
	})
	a.change(a.windows.Setup.Upgrade)
	if !disk.Exists(disk.OS{}, a.store.SettingsFile()) {
		a.windows.Welcome(a.desk.Say)
	}
}

// change writes off the main thread, and applies the result to the requests that wait.
func (a *app) change(write func() error) {
	go func() {
		if err := write(); err != nil {
			a.say(err.Error())
		}
		a.bridge.Refresh()
	}()
}

func (a *app) say(clause string) { kit.OnMain(func() { a.desk.Say(card.Sentence(clause)) }) }

func (a *app) quit() {
	if err := a.bridge.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "Bezel:", err)
	}
	os.Exit(0)
}
