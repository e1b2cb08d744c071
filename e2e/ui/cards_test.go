//go:build ui

package ui

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/screen"
	"bezel/panels/card"
)

func TestAllowAndDeny(t *testing.T) {
	s := launch(t)
	hook, id := command(s, "make build")
	s.Reads("", "status", "1")
	s.Reads(id, "heading", "shop · main · Claude Code")
	const nonActivating, statusLevel = 1 << 7, 21 // GNUstep numbers its levels differently from macOS
	const allSpaces, stationary, ignoresCycle, fullScreenAuxiliary = 1 << 0, 1 << 4, 1 << 6, 1 << 8
	panel := s.Window(id)
	assert.Equal(t, nonActivating, panel.StyleMask)
	assert.GreaterOrEqual(t, panel.Level, statusLevel)
	assert.Equal(t, allSpaces|stationary|ignoresCycle|fullScreenAuxiliary, panel.CollectionBehavior)
	assert.False(t, panel.HidesOnDeactivate)
	assert.False(t, panel.Key)
	s.Click(id, "allow")
	assert.Equal(t, "allow", hook.Decision("behavior"))
	s.Gone(id)

	hook, id = command(s, "make deploy")
	s.Click(id, "deny")
	assert.Equal(t, "deny", hook.Decision("behavior"))
	assert.Nil(t, hook.Decision("interrupt"))

	hook, id = command(s, "make deploy")
	s.Click(id, "add-reason")
	s.Find(id, "reason")
	s.Do("key", "Return") // with no reason, Enter is no denial
	s.Enter(id, "reason", "ok")
	s.Reads(id, "keys", "nothing was denied")
	s.Type(id, "reason", "use staging")
	s.Do("key", "super+a", "super+c", "End", "super+v", "Return")
	assert.Equal(t, "use staginguse staging", hook.Decision("message"))

	hook, id = command(s, "make clean")
	s.Window(id)
	assert.Empty(t, hook.Signal(syscall.SIGTERM).Text())
	s.Gone(id)
}

func TestAlwaysAndItsMenu(t *testing.T) {
	s := launch(t)
	hook, id := command(s, "go test ./...")
	other, _ := command(s, "go test ./src")
	s.Reads(id, "saves", "“always” will allow go test … in this gem")
	s.Click(id, "always")
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Equal(t, "allow", other.Decision("behavior"))
	assert.Contains(t, s.Read(s.Store.RulesFile), `"match": "go test"`)

	suggestion := fields{"type": "addRules", "behavior": "allow", "destination": "localSettings", "rules": []any{fields{"toolName": "Bash", "ruleContent": "npm install *"}}}
	hook, id = command(s, "npm install left-pad", fields{"permission_suggestions": []any{suggestion}})
	s.Reads(id, "saves", "Claude Code's local settings")
	s.Click(id, "always")
	assert.Equal(t, []any{suggestion}, hook.Decision("updatedPermissions"))

	hook, id = command(s, "cargo build")
	s.Choose(id, "more", "for-run")
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Equal(t, "allow", send(s, "PermissionRequest", "cargo build --release").Decision("behavior"))
	assert.NotContains(t, s.Read(s.Store.RulesFile), "cargo")

	hook, id = command(s, "make deploy")
	s.Choose(id, "more", "always-deny")
	assert.Equal(t, "deny", hook.Decision("behavior"))
	assert.Equal(t, "deny", send(s, "PermissionRequest", "env make deploy").Decision("behavior"))
}

func TestOptionDeny(t *testing.T) {
	s := launch(t)
	optionDeny := func(id string) {
		s.Aim(id, "deny")
		s.Do("keydown", "Alt_L", "click", "1", "keyup", "Alt_L")
		s.Reads(id, "confirm", "stop the whole session?")
	}
	hook, id := command(s, "make one")
	sibling, _ := command(s, "make two")
	stranger := s.Hook("codex", s.Payload("PermissionRequest", "Bash", fields{"command": "make three"}, fields{"session_id": "s2"}))
	last := fmt.Sprintf("card-%d", s.Pending(3)[2].ID)
	optionDeny(id)
	s.Click(id, "cancel")
	s.Pending(3)
	optionDeny(id)
	s.Click(id, "stop")
	assert.Equal(t, true, hook.Decision("interrupt"))
	assert.Equal(t, "deny", sibling.Decision("behavior"))
	s.Pending(1)

	optionDeny(last)
	s.Click(last, "stop")
	assert.Equal(t, fields{"behavior": "deny", "message": "The user denied this call."}, stranger.JSON("hookSpecificOutput", "decision"))
	s.Reads("notice", "notice", "cannot be stopped")
	s.Click("notice", "ok")
	s.Gone("notice")
}

func TestAllowAll(t *testing.T) {
	s := launch(t)
	first, _ := command(s, "make one")
	assert.False(t, s.Shows("allow-all"))
	second, _ := command(s, "make two")
	command(s, "git reset --hard")
	ask(s, "ExitPlanMode", fields{"plan": "Do it."})
	s.Reads("allow-all", "more", "2 others will still be waiting")
	s.Reads("allow-all", "allow-all", "allow all (2)")
	s.Click("allow-all", "allow-all")
	late, _ := command(s, "make late")
	assert.Equal(t, "allow", first.Decision("behavior"))
	assert.Equal(t, "allow", second.Decision("behavior"))
	s.Reads("notice", "notice", "left 1")
	s.Pending(3)
	assert.True(t, late.Running())
}

func TestTheStackHoldsStillAndGuardsAgainstStrayClicks(t *testing.T) {
	s := launch(t)
	first, top := command(s, "make one")
	_, middle := command(s, "make two")
	third, bottom := command(s, "make three")
	place := s.Window(middle).Frame
	s.Click(top, "allow")
	first.Wait()
	s.Gone(top)
	s.Do("click", "1") // the second half of a double click
	assert.Equal(t, place, s.Window(middle).Frame, "a card moved under the pointer")
	s.Away()
	s.Await("the stack to close up", func() bool { return s.Window(middle).Frame.Y < place.Y })
	s.Pending(2)

	// The click must come within the guard, so a try on a slow machine that misses it does not count.
	for range 20 {
		target := s.Until(middle, "allow", func(v screen.View) bool { return v.Enabled }).Frame
		began := time.Now()
		s.Bezel("deny", strings.TrimPrefix(middle, "card-"))
		s.Until(bottom, "allow", func(v screen.View) bool { return v.Frame == target })
		if time.Since(began) < card.Guard/2 {
			s.Do("mousemove", fmt.Sprint(target.X+30), fmt.Sprint(target.Y+15), "click", "1")
			s.Click(bottom, "deny")
			assert.Equal(t, "deny", third.Decision("behavior"), "a click just after the move decided the card")
			return
		}
		middle = bottom
		third, bottom = command(s, "make next")
	}
	t.Fatal("no try was quick enough")
}

func TestHostileTextStaysText(t *testing.T) {
	s := launch(t)
	require.NoError(t, syscall.Mkfifo(s.Path("pipe"), 0o600))
	s.Write("image.bin", "\x89PNG\x00\x01")
	s.Write("latin.txt", "caf\xe9\n")
	for _, c := range []struct {
		tool  string
		input fields
		shows string
	}{
		{"Bash", fields{"command": "echo \x1b[2J\x00after \u202egnirts"}, `\x1b[2J\x00after \u202egnirts`},
		{"Bash", fields{"command": "echo 👩🏽 '🎉' && rm -rf src"}, "'🎉' && rm -rf src"},
		{"Bash", fields{"command": "ls" + strings.Repeat("\n", 1001) + "rm -rf src"}, "1000 blank lines\nrm -rf src"},
		{"Write", fields{"file_path": "big.txt", "content": strings.Repeat("a line of text\n", 700_000) + "the end\n"}, "the end"},
		{"Write", fields{"file_path": "image.bin", "content": "x"}, "binary file"},
		{"Write", fields{"file_path": "latin.txt", "content": "x"}, `caf\xe9`},
		{"Write", fields{"file_path": "pipe", "content": "x"}, "not shown"},
		{"mcp__a\x00\x1b__b", fields{"text": "%s %@ \x07"}, `%s %@ \a`},
	} {
		hook, id := ask(s, c.tool, c.input)
		s.Reads(id, "preview", c.shows)
		s.Click(id, "deny")
		assert.Equal(t, "deny", hook.Decision("behavior"))
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	s := launch(t)
	cycle := func(cards int) int {
		for range cards / 5 {
			for range 5 {
				ask(s, "Edit", fields{"file_path": "src/main.go", "old_string": "main", "new_string": "app"})
			}
			s.Window("list")
			s.Bezel("approve", "--all")
			s.Gone("allow-all")
		}
		return screen.Memory(s.App.Process.Pid)
	}
	warm := cycle(100)
	after := cycle(500)
	t.Logf("%d MB after 100 cards, %d MB after 500 more", warm>>20, after>>20)
	assert.Less(t, float64(after)/float64(warm), 1.1)
}
