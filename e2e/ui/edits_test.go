//go:build ui

package ui

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/e2e/screen"
)

func TestNoEditIsDroppedSilently(t *testing.T) {
	s := settings(t, "Rules", func(*screen.Screen) {})
	s.Choose("settings", "action", "action-deny")
	s.Enter("settings", "pattern", "git push")
	s.Click("settings", "close")
	s.Reads("unsaved", "unsaved-summary", "git push")
	checkWindow(t, s.Window("unsaved"))
	s.Click("unsaved", "keep-editing")
	s.Click("settings", "close")
	s.Click("unsaved", "apply-now")
	holds(s, s.Store.RulesFile, "git push")

	s.Choose("", "status", "settings")
	s.Click("settings", "Sandbox")
	s.Type("settings", "egress", "example.org")
	s.Click("settings", "Rules")
	holds(s, s.Store.SettingsFile(), "example.org")
	s.Click("settings", "git push")
	s.Type("settings", "edit-tool", " ")
	s.Do("key", "BackSpace")
	s.LogOut()
	s.Reads("unsaved", "unsaved-summary", "not finished")
	s.Click("unsaved", "keep-editing")
	s.Enter("settings", "edit-tool", "*")
	s.Type("settings", "pattern", "never added")
	s.Click("settings", "apply")
	s.Reads("settings", "problem", "click Add")
	s.Click("", "status", "quit")
	s.Reads("unsaved", "unsaved-summary", "never added")
	s.Click("unsaved", "drop")
	assert.Zero(t, s.App.Code())
	assert.NotContains(t, s.Read(s.Store.RulesFile), "never added")
}

func TestARuleIsEditedInPlaceAndDragged(t *testing.T) {
	s := settings(t, "Rules", func(s *screen.Screen) {
		s.Write(s.Store.RulesFile, `{"permissionRules": [
  {"action": "allow", "tool": "shell", "match": "one"},
  {"action": "allow", "tool": "shell", "match": "two"},
  {"action": "allow", "tool": "shell", "match": "three"}
]}`)
	})
	s.Click("settings", "two")
	s.Enter("settings", "edit-pattern", "make two")
	s.Choose("settings", "edit-action", "action-ask")
	s.Click("settings", "edit-exact")
	s.Choose("settings", "edit-gem", "only-shop")
	s.Find("settings", "2\task\tshell\tmake two  (exact)\tshop")

	top := s.Find("settings", "one").Frame
	s.Aim("settings", "three")
	s.Do("mousedown", "1")
	for y := s.Find("settings", "three").Frame.Y; y > top.Y; y -= 3 {
		s.Do("mousemove", strconv.Itoa(top.X+top.Width/2), strconv.Itoa(y), "sleep", "0.05")
	}
	s.Do("mouseup", "1")
	s.Find("settings", "1\tallow\tshell\tthree")
	s.Click("settings", "apply")
	holds(s, s.Store.RulesFile, "make two")
	assert.Regexp(t, `(?s)three.*one.*make two`, s.Bezel("rules"))
}
