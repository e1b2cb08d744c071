// Package screen runs the app on an X server of its own, finds its controls and clicks them.
package screen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

// Frame is in X's coordinates.
type Frame struct{ X, Y, Width, Height int }

// View is a control, a table's row, a tab or a menu's row.
type View struct {
	Class, ID, Text, Label string
	Enabled, On            bool
	Frame                  Frame
}

// Window is one that is visible.
type Window struct {
	Class, ID, Title                                string
	Key, HidesOnDeactivate                          bool
	CanBecomeKey, CanHide, HasShadow, ShowsToolTips bool
	StyleMask, Level, CollectionBehavior            int
	Frame                                           Frame
	Views                                           []View
}

// Screen is a display with the app on it.
type Screen struct {
	*scratch.Home
	App  *scratch.Process
	file string
}

// Open starts a display, with the pointer out of the way.
func Open(h *scratch.Home, height int) *Screen {
	server := h.Start("", "Xvfb", "-displayfd", "1", "-screen", "0", fmt.Sprintf("1920x%dx24", height), "-nolisten", "tcp", "-noreset")
	h.T.Cleanup(func() { server.Signal(syscall.SIGTERM).Wait() }) // so that it frees its display
	h.Await("the display", func() bool { return strings.HasSuffix(server.Out.String(), "\n") })
	h.Env = append(h.Env, "DISPLAY=:"+strings.TrimSpace(server.Out.String()))
	s := &Screen{Home: h, file: filepath.Join(filepath.Dir(h.Dir), "windows.json")}
	s.Away()
	return s
}

// Isolated returns the settings that keep GNUstep's own files in the scratch home: it does not go by HOME.
func (s *Screen) Isolated() []string {
	own := filepath.Join(filepath.Dir(s.Dir), "gnustep")
	system, err := os.ReadFile("/etc/GNUstep/GNUstep.conf")
	require.NoError(s.T, err)
	s.Write(own+"/GNUstep.conf", fmt.Sprintf("%s\nGNUSTEP_USER_DEFAULTS_DIR=%[2]s/Defaults\nGNUSTEP_USER_DIR_LIBRARY=%[2]s/Library\n", system, own))
	return []string{"GNUSTEP_CONFIG_FILE=" + own + "/GNUstep.conf"}
}

// Launch starts the app, with more variables, and waits for its status item.
func (s *Screen) Launch(env ...string) *Screen {
	s.Run(env)
	s.Find("", "status")
	return s
}

// Recorded returns what the app has told the shim's stand-ins.
func (s *Screen) Recorded() string { return s.Read(s.file + ".record") }

// Reopen opens the running app again, as from Finder.
func (s *Screen) Reopen() { s.Write(s.file+".reopen", "") }

// LogOut asks the app to end, as the system does.
func (s *Screen) LogOut() { s.Write(s.file+".reopen.quit", "") }

// Run starts the app with more variables and some arguments.
func (s *Screen) Run(env []string, args ...string) {
	env = slices.Concat(env, s.Isolated(), []string{"COCOA_WINDOWS=" + s.file, "COCOA_RECORD=" + s.file + ".record", "COCOA_REOPEN=" + s.file + ".reopen"})
	_ = os.Remove(s.file) // an earlier run may have left one
	if debug := os.Getenv("BEZEL_TEST_GODEBUG"); debug != "" {
		env = append(env, "GODEBUG="+debug, "NSZombieEnabled=YES")
	}
	s.App = s.Start("", "env", slices.Concat(env, []string{os.Getenv("BEZEL_TEST_APP")}, args)...)
	s.T.Cleanup(func() {
		if s.T.Failed() {
			s.T.Logf("the app said: %.1500s\nit showed: %.6000s", s.App.Err.String(), s.describe())
		}
	})
}

// Windows lists the visible windows.
func (s *Screen) Windows() (windows []Window) {
	s.T.Helper()
	require.True(s.T, s.App.Running(), "the app has ended")
	if data, err := os.ReadFile(s.file); err == nil {
		require.NoError(s.T, json.Unmarshal(data, &windows))
	}
	return windows
}

func (s *Screen) describe() string {
	var windows []Window
	var text strings.Builder
	data, _ := os.ReadFile(s.file)
	_ = json.Unmarshal(data, &windows) // it is only for a failure's log
	for _, window := range windows {
		fmt.Fprintf(&text, "\n%s %v:", cmp.Or(window.ID, window.Class), window.Frame)
		for _, view := range window.Views {
			if view.ID+view.Text != "" {
				fmt.Fprintf(&text, " %s=%.60q", view.ID, view.Text)
			}
		}
	}
	return text.String()
}

// Shows reports whether a window is visible.
func (s *Screen) Shows(id string) bool {
	return slices.ContainsFunc(s.Windows(), func(w Window) bool { return w.ID == id })
}

// Window waits for a window.
func (s *Screen) Window(id string) (found Window) {
	s.T.Helper()
	s.Await("the window "+id, func() bool {
		return slices.ContainsFunc(s.Windows(), func(w Window) bool {
			found = w
			return w.ID == id
		})
	})
	return found
}

// Gone waits for a window to close.
func (s *Screen) Gone(id string) {
	s.T.Helper()
	s.Await("the end of "+id, func() bool { return !s.Shows(id) })
}

// Until waits for a view that passes a test. Its name is its id or, for a tab or a row, some of its text.
// With no window named, any view with that id will do.
func (s *Screen) Until(window, name string, test func(View) bool) (found View) {
	s.T.Helper()
	s.Await(fmt.Sprintf("%q in %q", name, window), func() bool {
		return slices.ContainsFunc(s.Windows(), func(w Window) bool {
			return (window == "" || w.ID == window) && slices.ContainsFunc(w.Views, func(v View) bool {
				found = v
				return (v.ID == name || window != "" && (v.Class == "Tab" || v.Class == "TableRow") && strings.Contains(v.Text, name)) && test(v)
			})
		})
	})
	return found
}

// Find waits for a view.
func (s *Screen) Find(window, name string) View {
	s.T.Helper()
	return s.Until(window, name, func(View) bool { return true })
}

// Reads waits for a view to hold some text.
func (s *Screen) Reads(window, name, text string) View {
	s.T.Helper()
	return s.Until(window, name, func(v View) bool { return strings.Contains(v.Text, text) })
}

// Do runs xdotool.
func (s *Screen) Do(args ...string) {
	s.T.Helper()
	s.Start("", "xdotool", args...).Text()
}

// Point moves the pointer to the middle of a frame.
func (s *Screen) Point(frame Frame) {
	s.Do("mousemove", strconv.Itoa(frame.X+frame.Width/2), strconv.Itoa(frame.Y+frame.Height/2))
}

// Away moves the pointer off every window.
func (s *Screen) Away() { s.Point(Frame{X: 2, Y: 2}) }

// Aim puts the pointer on a control, once it is live and has stopped moving.
func (s *Screen) Aim(window, name string) {
	s.T.Helper()
	var at Frame
	s.Until(window, name, func(v View) bool {
		still := v.Frame == at
		at = v.Frame
		if !still {
			s.Point(at)
			time.Sleep(80 * time.Millisecond)
		}
		return still && v.Enabled
	})
}

// Click clicks controls, one after another.
func (s *Screen) Click(window string, names ...string) {
	s.T.Helper()
	for _, name := range names {
		s.Aim(window, name)
		s.Do("click", "1")
	}
}

// Choose clicks a control that has a menu, and then rows of that menu.
func (s *Screen) Choose(window, control string, rows ...string) {
	s.T.Helper()
	s.Click(window, control)
	s.Click("", rows...)
	s.Await("the menu to close", func() bool {
		return !slices.ContainsFunc(s.Windows(), func(w Window) bool { return w.Class == "MenuWindow" })
	})
}

// Type replaces the text in a box.
func (s *Screen) Type(window, name, text string) {
	s.T.Helper()
	s.Click(window, name)
	s.Await("the keyboard", func() bool { return s.Window(window).Key })
	s.Do("key", "super+a", "type", "--delay", "8", text)
	s.Until(window, name, func(v View) bool { return v.Text == text })
}

// Enter types into a box, and presses Return.
func (s *Screen) Enter(window, name, text string) {
	s.T.Helper()
	s.Type(window, name, text)
	s.Do("key", "Return")
}

// Picture saves the part of the screen that some windows cover.
func (s *Screen) Picture(path string, windows ...string) {
	const border = 12
	left, top, right, bottom := 1<<20, 1<<20, 0, 0
	for _, id := range windows {
		f := s.Window(id).Frame
		left, top, right, bottom = min(left, f.X), min(top, f.Y), max(right, f.X+f.Width), max(bottom, f.Y+f.Height)
	}
	crop := fmt.Sprintf("%dx%d+%d+%d", right-left+2*border, bottom-top+2*border, left-border, max(top-border, 0))
	s.Start("", "import", "-window", "root", "-crop", crop, "+repage", "-strip", path).Text()
}

// Memory returns a process's resident size in bytes.
func Memory(pid int) int {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var total, resident int
	_, _ = fmt.Sscan(string(data), &total, &resident) // a process that has gone has none
	return resident * os.Getpagesize()
}
