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
	"time"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"

	"bezel/agents/adapter"
	"bezel/agents/setup"
	"bezel/app/internal/loginshell"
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

// shellWait bounds the reading of a login shell, during which agents find no bridge.
const shellWait = 4 * time.Second

const settling = 2 * time.Second

func main() {
	openSettings := flag.Bool("settings", false, "open Settings")
	openGem := flag.String("gem", "", "open the settings of the gem around `FOLDER`")
	forgetLogin := flag.Bool("forget-login", false, "stop starting at login, and exit")
	flag.Parse()
	if err := checkBuild(); err != nil { // Cocoa cannot be trusted to show it
		terminal.Notify(card.Sentence(err.Error()))
		exit(err)
	}
	if *forgetLogin {
		objc.WithAutoreleasePool(func() { exit(forget()) })
	}
	shellProblem := loginshell.Adopt(shellWait)
	a, err := start()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Bezel:", err)
		run(&appkit.ApplicationDelegate{}, func() {
			kit.Alert("Bezel cannot start", card.Sentence(err.Error()))
			os.Exit(1)
		})
	}
	go func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		<-signals
		a.quit()
	}()
	run(a.delegate(), func() {
		a.open()
		a.report(shellProblem)
		time.AfterFunc(settling, debug.FreeOSMemory) // starting leaves much garbage, and an idle program collects none
		if *openSettings {
			a.windows.Open()
		}
		if *openGem != "" {
			a.windows.OpenGem(a.store.Find(*openGem).Root)
		}
	})
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "Bezel:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// run hands the main thread to Cocoa, for good.
func run(delegate *appkit.ApplicationDelegate, launched func()) {
	objc.WithAutoreleasePool(func() {
		cocoa := appkit.Application_SharedApplication()
		delegate.SetApplicationDidFinishLaunching(func(foundation.Notification) {
			kit.HideFromDock(cocoa)
			cocoa.SetMainMenu(kit.EditMenu())
			launched()
		})
		cocoa.SetDelegate(delegate)
		cocoa.Run()
	})
}

func (a *app) delegate() *appkit.ApplicationDelegate {
	delegate := &appkit.ApplicationDelegate{}
	delegate.SetApplicationDidChangeScreenParameters(func(foundation.Notification) {
		if a.desk != nil {
			a.desk.ScreensChanged()
		}
	})
	delegate.SetApplicationShouldHandleReopenHasVisibleWindows(func(appkit.Application, bool) bool {
		a.windows.Reopen()
		return false
	})
	delegate.SetApplicationShouldTerminate(func(appkit.Application) appkit.ApplicationTerminateReply { // as at logging out
		if a.windows.HasEdits() {
			a.quitOnceSaved()
			return appkit.TerminateCancel
		}
		return appkit.TerminateNow
	})
	return delegate
}

// checkBuild looks for the flag without which darwinkit hands C the addresses of slices on Go's stack, and crashes now and then.
func checkBuild() error {
	build, _ := debug.ReadBuildInfo()
	isFlag := func(s debug.BuildSetting) bool { return strings.Contains(s.Value, "variablemakethreshold=0") }
	if build == nil || !slices.ContainsFunc(build.Settings, isFlag) {
		return errors.New("this build lacks a compiler flag that it needs; build it with make app")
	}
	return nil
}

func forget() error {
	store, err := gems.Open()
	if err != nil {
		return err
	}
	return (&settings.Windows{Store: store}).ForgetLogin()
}

func start() (*app, error) {
	debug.SetGCPercent(50) // it runs all day with a small heap, so collecting sooner costs little
	store, err := gems.Open()
	if err != nil {
		return nil, err
	}
	b, err := bridge.Start(store)
	if err == nil {
		b.WatchDesk(panels.Presence)
	}
	return &app{store: store, bridge: b}, err
}

func (a *app) open() {
	kit.StayAwake()
	kit.AskToNotify()
	a.windows = &settings.Windows{
		Store: a.store, Setup: setup.Setup{Dir: a.store.Dir, Env: adapter.Current()},
		Applied: func() { go a.bridge.Refresh() }, ShowSample: func() { a.desk.ShowSample() },
		Shards: func() []wire.Shard { return a.bridge.State().Shards }, Withdraw: a.bridge.Withdraw,
		Remotes: func() []wire.Remote { return a.bridge.State().Remotes },
	}
	bar := menubar.Open(a.store, menubar.Actions{
		Change: a.change, OpenSettings: a.windows.Open, OpenGem: a.windows.OpenGem, Quit: a.quitOnceSaved, Say: a.say,
		UndoLast: func(root string) { a.windows.OpenUndo(root) }, OpenHistory: a.windows.OpenHistory, OpenMachines: a.windows.OpenMachines,
		ShowRecap: func() { a.desk.ShowRecap() }, ShowTerminal: func(ref terminal.Ref) { a.desk.ShowTerminal(ref) },
	})
	var remotes []wire.Remote
	a.desk = panels.Open(a.bridge, a.store, func(state wire.State, policyChanged bool) {
		bar.Show(state)
		linksChanged := !slices.Equal(remotes, state.Remotes)
		remotes = state.Remotes
		if policyChanged || linksChanged {
			a.windows.Refresh()
		}
	})
	a.desk.OpenUndo = a.windows.OpenUndo
	a.change(a.windows.Setup.Upgrade)
	a.report(a.windows.MigrateLogin())
	if !disk.Exists(disk.OS{}, a.store.SettingsFile()) {
		a.windows.Welcome(a.desk.Say)
	}
}

// change writes off the main thread, and applies the result to the requests that wait.
func (a *app) change(write func() error) {
	go func() {
		a.report(write())
		a.bridge.Refresh()
	}()
}

func (a *app) report(err error) {
	if err != nil {
		a.say(err.Error())
	}
}

func (a *app) say(clause string) { kit.OnMain(func() { a.desk.Say(card.Sentence(clause)) }) }

func (a *app) quitOnceSaved() { a.windows.SettleEdits(func() { go a.quit() }) }

func (a *app) quit() {
	if err := a.bridge.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "Bezel:", err)
	}
	os.Exit(0)
}
