//go:build ui

package ui

import (
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
	"bezel/e2e/screen"
)

// installed returns the variables of an app that runs from its bundle in Applications.
func installed(s *screen.Screen) []string {
	return []string{"COCOA_BUNDLE=" + s.Path("~/Applications/Bezel.app"), "COCOA_LOGIN=" + s.Path("~/login-status")}
}

func records(s *screen.Screen, line string, times int) {
	s.T.Helper()
	s.Await(line, func() bool { return strings.Count(s.Recorded(), line) >= times })
}

func TestButtonsLookTheSameWhateverTheirInsetsAndAllowHasItsFill(t *testing.T) {
	s := desktop(t)
	var layouts [][]screen.Frame
	for _, env := range [][]string{nil, {"COCOA_INSETS=1"}} {
		s.Launch(env...)
		_, id := command(s, "make")
		allow := s.Until(id, "allow", func(v screen.View) bool { return v.Enabled }).Frame
		layouts = append(layouts, []screen.Frame{allow, s.Find(id, "always").Frame, s.Find(id, "more").Frame, s.Find(id, "deny").Frame})
		checkWindow(t, s.Window(id))
		s.Await("a blue fill", func() bool {
			s.Start("", "import", "-window", "root", s.Path("~/screen.png")).Text()
			picture, err := png.Decode(strings.NewReader(s.Read("~/screen.png")))
			require.NoError(t, err)
			red, _, blue, _ := picture.At(allow.X+6, allow.Y+allow.Height/2).RGBA()
			return blue > 2*red
		})
		s.App.Kill()
	}
	assert.Equal(t, layouts[0], layouts[1])
}

func TestOnlyTheCardWhoseBoxWasClickedTakesTheKeyboard(t *testing.T) {
	s := launch(t)
	hook, first := command(s, "make one")
	_, second := command(s, "make two")
	panel := s.Window(second)
	assert.Equal(t, []bool{false, true, true}, []bool{panel.CanHide, panel.HasShadow, panel.ShowsToolTips})
	s.Click(first, "add-reason")
	s.Type(first, "reason", "no")
	s.Await("the keyboard", func() bool { return s.Window(first).Key })
	assert.False(t, s.Window(second).CanBecomeKey)
	s.Do("key", "Return")
	assert.Equal(t, "no", hook.Decision("message"))
	s.Gone(first)
	assert.False(t, s.Window(second).Key)
}

func TestALapseIsANotificationAndTheAppNeverNaps(t *testing.T) {
	s := desktop(t)
	s.Bezel("rules", "add", "deny", "shell", "nc")
	s.Launch(installed(s)...)
	send(s, "PermissionRequest", strings.Repeat("ls; ", 1<<20))
	records(s, "notification Bezel: Bezel stopped watching this call", 1)
	s.Reads("notice", "notice", "stopped watching")
	assert.Contains(t, s.Recorded(), "activity efffff", "all but keeping the Mac awake")
	assert.NotContains(t, s.Recorded(), "activity ended")
}

func TestAFailedStartIsAnAlert(t *testing.T) {
	s := desktop(t)
	s.Serve()
	s.Run(nil)
	s.Await("the alert", func() bool { return len(s.Windows()) > 0 })
	var texts []string
	for _, view := range s.Windows()[0].Views {
		texts = append(texts, view.Text)
		if view.Text == "Quit" {
			s.Point(view.Frame)
		}
	}
	assert.Contains(t, strings.Join(texts, " "), "is already running")
	s.Do("click", "1")
	assert.Equal(t, 1, s.App.Code())
}

const launchAgent = "~/Library/LaunchAgents/app.bezel.login.plist"

func TestTheLoginItemReplacesTheLaunchAgentAndFollowsSystemSettings(t *testing.T) {
	s := desktop(t)
	s.Write(launchAgent, "<plist/>")
	s.Write("~/login-status", "3")
	s.Launch(installed(s)...).Reads("notice", "notice", "Operation not permitted")
	assert.True(t, s.Exists(launchAgent), "it stays until something takes its place")
	s.App.Kill()

	s.Write("~/login-status", "0")
	s.Launch(installed(s)...)
	s.Await("the migration", func() bool { return !s.Exists(launchAgent) })
	ticked := func(want bool) {
		s.Reopen()
		s.Until("settings", "login", func(v screen.View) bool { return v.On == want })
	}
	ticked(true)
	s.Click("settings", "login")
	holds(s, "~/login-status", "0")
	s.Click("settings", "login")
	holds(s, "~/login-status", "1")

	s.Write("~/login-status", "2")
	ticked(false)
	s.Click("settings", "login")
	s.Reads("settings", "problem", "Login Items")
	records(s, "opened Login Items", 1)

	s.Run(installed(s), "--forget-login")
	assert.Zero(t, s.App.Code())
	assert.Equal(t, "0", s.Read("~/login-status"))
}

func TestOpeningTheAppAgainBringsAWindowForward(t *testing.T) {
	s := desktop(t)
	require.NoError(t, os.Remove(s.Store.SettingsFile()))
	s.Launch()
	records(s, "in front: welcome", 1)
	s.Reopen()
	records(s, "in front: welcome", 2)
	s.Click("welcome", "start")
	s.Gone("welcome")
	s.Reopen()
	records(s, "in front: settings", 1)
}

func TestTypingInTheRulesCanBeUndone(t *testing.T) {
	s := launch(t)
	s.Reopen()
	s.Click("settings", "Rules", "as-text")
	s.Click("settings", "close")
	s.Click("rules-text", "text")
	holdsMark := func(want bool) {
		s.Until("rules-text", "text", func(v screen.View) bool { return strings.Contains(v.Text, "7") == want })
	}
	s.Do("key", "7")
	holdsMark(true)
	s.Do("key", "super+z")
	holdsMark(false)
	s.Do("key", "super+shift+z")
	holdsMark(true)
}

func TestStartedFromFinderTheAppFindsTheShellsFolders(t *testing.T) {
	s := desktop(t)
	s.Write("~/.bash_profile", "export CLAUDE_CONFIG_DIR=~/work-claude")
	s.Launch("TERM=", "SHELL=/bin/bash").Reopen()
	s.Click("settings", "Agents", "connect-claude")
	holds(s, "~/work-claude/settings.json", "bezel-hook")
	assert.False(t, s.Exists("~/.claude"))
}

func TestATerminalIsAskedNothingUntilShowHasReachedIt(t *testing.T) {
	s := desktop(t)
	s.StandIn("osascript", `echo "Not authorized to send Apple events to Ghostty. (-1743)" >&2; exit 1`)
	s.Launch("COCOA_FRONTMOST=com.mitchellh.ghostty")
	s.Env = append(s.Env, "TERM_PROGRAM=ghostty")
	s.Write("~/request.json", s.Payload("PermissionRequest", "Bash", fields{"command": "make"}))
	s.Terminal(s.Script("~/agent", `tty > ~/tty; "$1" claude < ~/request.json; exit`), scratch.Program("bezel-hook"))
	id := fmt.Sprint("card-", s.Pending(1)[0].ID)
	s.Aim(id, "allow")
	assert.Empty(t, s.Calls("osascript"))

	s.Click(id, "show")
	s.Reads("notice", "notice", "Privacy & Security › Automation")
	assert.Contains(t, s.Calls("osascript"), "-- "+strings.TrimSpace(s.Read("~/tty")))

	// The user takes longer over macOS's prompt than any other script may run.
	s.StandIn("osascript", `case "$2" in "on run"*) sleep 4;; *) cat ~/front;; esac`)
	s.Write("~/front", s.Read("~/tty"))
	s.Click(id, "show")
	s.Gone(id)
	s.Write("~/front", "/dev/ttys999")
	s.Window(id)
}

func TestSmokeAnswersARequestAndPhotographsEachWindow(t *testing.T) {
	s := desktop(t)
	build := exec.Command("go", "build", "-o", s.Path("~/smoke"), "./app/smoke")
	build.Dir = scratch.Project(".")
	require.NoError(t, build.Run())
	s.StandIn("osascript", "echo 7 8")
	s.StandIn("screencapture", `: > "$4"`)
	app := s.Script("~/app", "exec env "+strings.Join(s.Isolated(), " ")+` "`+os.Getenv("BEZEL_TEST_APP")+`" "$@"`)
	smoke := s.Start("", "sh", "-c", `cd "$0" && ~/smoke -pictures ~/pictures "$1"`, scratch.Project("."), app)
	assert.Contains(t, smoke.Text(), "the command line allowed it")
	assert.Equal(t, "window-7.png\nwindow-8.png\n", s.Sh("ls ~/pictures"))
}
