//go:build ui

package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/e2e/scratch"
	"bezel/e2e/screen"
	"bezel/panels/card"
)

// laptop is the app on a screen as high as a 14-inch MacBook's.
func laptop(t *testing.T) *screen.Screen {
	t.Parallel()
	h := scratch.New(t)
	require.NoError(t, h.Store.Set("mode", approval.Off))
	return screen.Open(h, 982).Launch()
}

func number(id string) string { return strings.TrimPrefix(id, "card-") }

func has(window screen.Window, id string) bool {
	return slices.ContainsFunc(window.Views, func(v screen.View) bool { return v.ID == id })
}

func prompt(s *screen.Screen, session, text string) {
	s.Hook("claude", s.Payload("UserPromptSubmit", "", nil, fields{"session_id": session, "prompt": text})).Wait()
}

func TestACardSaysItsRiskAndPurposeAndADestructiveOneTakesASecondClick(t *testing.T) {
	s := launch(t)
	prompt(s, "s1", "Tear down the staging stack")
	_, routine := ask(s, "Bash", fields{"command": "make lint", "description": "Run the `linter`"})
	s.Reads(routine, "task", "Tear down the staging stack")
	s.Reads(routine, "intent", "Claude Code says: “Run the")
	assert.False(t, has(s.Window(routine), "risk") || has(s.Window(routine), "why") || has(s.Window(routine), "reason"))
	_, sensitive := command(s, "cat ~/.aws/credentials")
	s.Reads(sensitive, "risk", "▲ Sensitive")
	assert.NotContains(t, s.Find(sensitive, "why").Text, "`")

	hook, id := command(s, "terraform destroy")
	s.Reads(id, "risk", "✖ Destructive")
	s.Reads(id, "stake", "cannot undo")
	s.Click(id, "allow")
	s.Aim(id, "go-back")
	s.Do("click", "1") // a double click ends here
	s.Click(id, "allow")
	s.Find(id, "really")
	s.Pending(3)
	s.Click(id, "really-allow")
	assert.Equal(t, "allow", hook.Decision("behavior"))
}

func TestTenCardsFitALaptopAndEachCanBeReached(t *testing.T) {
	s := laptop(t)
	var hooks []*scratch.Process
	var ids []string
	for i := range 10 {
		hook, id := ask(s, "Bash", fields{"command": fmt.Sprintf("make step%d", i), "description": "Take the next step"})
		hooks, ids = append(hooks, hook), append(ids, id)
	}
	s.Reads("list", "gist-"+number(ids[9]), "make step9")
	for _, id := range ids {
		assert.NotEqual(t, s.Shows(id), has(s.Window("list"), "open-"+number(id)), id)
	}
	for _, window := range s.Windows() {
		assert.LessOrEqual(t, window.Frame.Y+window.Frame.Height, 982, window.ID)
	}
	s.Click("list", "open-"+number(ids[9]))
	s.Click(ids[9], "deny")
	assert.Equal(t, "deny", hooks[9].Decision("behavior"))

	s.Click(ids[0], "aside")
	s.Gone(ids[0])
	s.Away()
	s.Window(ids[3])
	s.Reads("allow-all", "allow-all", "allow all (3)")
	s.Click("allow-all", "allow-all")
	assert.Equal(t, []string{"make step0", "make step4"}, []string{s.Pending(6)[0].Target, s.Pending(6)[1].Target}, "what is closed is not allowed")
	s.Away()
	s.Window(ids[6])
	s.Click("list", "open-"+number(ids[0]))
	s.Click(ids[0], "allow")
	assert.Equal(t, "allow", hooks[0].Decision("behavior"))
}

func TestTheMarkFollowsACardThatHadNoPreviewAndWhatIsTypedStays(t *testing.T) {
	s := launch(t)
	var hook *scratch.Process
	var last string
	for i := range 8 {
		hook, last = command(s, fmt.Sprintf("make step%d", i))
	}
	s.Click("list", "open-"+number(last))
	s.Find(last, "marked")
	s.Click(last, "add-reason")
	s.Type(last, "reason", "too early")
	s.Click(last, "aside")
	s.Gone(last)
	s.Click("list", "open-"+number(last))
	s.Reads(last, "reason", "too early")
	press(s, last, "ctrl+shift+super+n")
	assert.Equal(t, "too early", hook.Decision("message"))
}

func TestALongListScrolls(t *testing.T) {
	s := laptop(t)
	var hook *scratch.Process
	var last string
	for i := range 30 {
		hook, last = command(s, fmt.Sprintf("make step%d", i))
	}
	s.Find("list", "open-10")
	require.False(t, has(s.Window("list"), "open-"+number(last)))
	s.Await("the last line", func() bool {
		s.Point(s.Window("list").Frame)
		s.Do("click", "--repeat", "5", "--delay", "10", "5")
		return has(s.Window("list"), "gist-"+number(last))
	})
	s.Click("list", "open-"+number(last))
	s.Click(last, "allow")
	assert.Equal(t, "allow", hook.Decision("behavior"))
}

// press gives a hotkey, once a card has been the marked one for long enough.
func press(s *screen.Screen, id, keys string) {
	s.Find(id, "marked")
	time.Sleep(card.Guard + 100*time.Millisecond)
	s.Do("key", keys)
}

func TestHotkeys(t *testing.T) {
	s := launch(t)
	const held = "ctrl+shift+super+"
	assert.NotContains(t, s.Recorded(), "held hotkey")
	first, top := command(s, "make one")
	second, middle := command(s, "make two")
	third, bottom := command(s, "terraform destroy")
	s.Reads(top, "keys", "Y allow")
	s.Window(bottom)
	press(s, top, held+"j")
	press(s, middle, held+"y")
	s.Do("key", held+"y") // too soon for the card that is marked next
	assert.Equal(t, "allow", second.Decision("behavior"))
	press(s, top, held+"n")
	assert.Equal(t, "deny", first.Decision("behavior"))

	press(s, bottom, held+"y")
	assert.NotContains(t, s.Find(bottom, "keys").Text, "allow")
	press(s, bottom, held+"t")
	s.Reads("notice", "notice", "terminal cannot be shown")
	press(s, bottom, held+"n")
	assert.Equal(t, "deny", third.Decision("behavior"))
	records(s, "released hotkey", 5)

	s.Choose("", "status", "settings")
	s.Click("settings", "Cards")
	s.Enter("settings", "hotkey-allow", "y")
	s.Until("settings", "problem", func(v screen.View) bool { return v.Text != "" })
	s.Enter("settings", "hotkey-allow", "ctrl+cmd+a")
	hook, id := command(s, "make three")
	press(s, id, "ctrl+super+a")
	assert.Equal(t, "allow", hook.Decision("behavior"))

	s.Click("settings", "hotkeys")
	holds(s, s.Store.SettingsFile(), "hotkeys = false")
	_, id = command(s, "make four")
	s.Aim(id, "allow")
	assert.False(t, has(s.Window(id), "marked"))
	assert.Equal(t, strings.Count(s.Recorded(), "held hotkey"), strings.Count(s.Recorded(), "released hotkey"))
}
