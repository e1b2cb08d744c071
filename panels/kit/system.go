//go:build darwin || gnustep

package kit

import (
	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
)

// BundlePath returns the app's bundle, or "" for a bare program, which has no notifications and no login item.
func BundlePath() string {
	bundle := foundation.Bundle_MainBundle()
	if bundle.IsNil() || bundle.BundleIdentifier() == "" {
		return ""
	}
	return bundle.BundlePath()
}

// AskToNotify has macOS ask the user, the first time, whether Bezel may post notifications.
func AskToNotify() {
	if BundlePath() != "" { // outside a bundle the call would abort the process
		requestAuthorization()
	}
}

// Notify posts a notification, in place of any with the same text.
func Notify(text string) {
	if BundlePath() != "" {
		addNotification(safe(text), "Bezel", safe(text))
	}
}

// Alert shows a message in front of all else, until the user dismisses it.
func Alert(title, text string) {
	alert := appkit.NewAlert()
	alert.SetMessageText(safe(title))
	alert.SetInformativeText(safe(text))
	alert.AddButtonWithTitle("Quit")
	activate()
	alert.RunModal()
}

func activate() { appkit.Application_SharedApplication().ActivateIgnoringOtherApps(true) }

// StayAwake exempts the app from App Nap, which would delay cards and verdicts. The Mac may still sleep.
func StayAwake() {
	const options = foundation.ActivityUserInitiatedAllowingIdleSystemSleep
	foundation.ProcessInfo_ProcessInfo().BeginActivityWithOptionsReason(options, "Agents wait for Bezel's answers").Retain()
}

// The states of a login item that matter.
const (
	loginEnabled       = 1
	loginNeedsApproval = 2
)

// StartsAtLogin reports what System Settings says now.
func StartsAtLogin() bool { return BundlePath() != "" && loginStatus() == loginEnabled }

// StartAtLogin registers the app. Approved is false if the user has it turned off in System Settings.
func StartAtLogin() (approved bool, err error) {
	err = registerLogin()
	if loginStatus() == loginNeedsApproval {
		return false, nil
	}
	return err == nil, err
}

// StopStartingAtLogin takes the app out of the login items, if it is there.
func StopStartingAtLogin() error {
	if BundlePath() == "" || loginStatus() != loginEnabled && loginStatus() != loginNeedsApproval {
		return nil
	}
	return unregisterLogin()
}

// OpenLoginItems shows their page of System Settings.
func OpenLoginItems() { openLoginItems() }
