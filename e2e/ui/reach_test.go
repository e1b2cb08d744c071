//go:build ui

package ui

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/screen"
	"bezel/internal/folder"
)

func TestThePhoneIsSetUpInSettingsAndGetsCardsOnlyWhileNobodyIsThere(t *testing.T) {
	s := desktop(t)
	phone := s.Ntfy("deny-all")
	s.Launch("COCOA_LOCKED=" + s.Path("~/locked")).Reopen()
	s.Click("settings", "Phone")
	s.Type("settings", "phone-server", phone.URL)
	s.Click("settings", "phone-setup")
	s.Reads("settings", "phone-status", "wants a token")
	s.Type("settings", "phone-token", phone.Token)
	s.Click("settings", "phone-setup")
	phone.Topic = s.Reads("settings", "phone-topic", "bezel-").Text
	s.Reads("settings", "phone-readers", "The buttons carry your token")
	s.Picture(s.Path("~/code.png"), "settings")
	assert.Equal(t, phone.URL+"/"+phone.Topic+"\n", s.Start("", "zbarimg", "--nodbus", "-q", "--raw", s.Path("~/code.png")).Text())
	s.Click("settings", "phone-test")
	s.Reads("settings", "phone-status", "has taken it")

	hook, id := command(s, "make one")
	s.Window(id)
	time.Sleep(3 * time.Second) // longer than a push takes
	require.Len(t, phone.Pushes(), 2)
	s.Write("~/locked", "")
	phone.Tap(phone.Await(1, "message").Actions[0])
	assert.Equal(t, "allow", hook.Decision("behavior"))
	s.Gone(id)

	s.Sh("rm ~/locked")
	s.Bezel("config", "away_seconds", "2")
	_, id = command(s, "make two")
	phone.Await(2, "message")
	s.Bezel("config", "away_seconds", "600")
	s.Click(id, "deny")
	phone.Await(2, "message_clear")
	s.Click("settings", "phone-finished", "phone-off")
	s.Await("the end", func() bool { return !s.Exists(folder.Phone(s.Store.Dir)) })
	assert.Contains(t, s.Read(s.Store.SettingsFile()), "phone_finished = true")
}

func menuSays(s *screen.Screen, id, text string) {
	s.T.Helper()
	s.Click("", "status")
	s.Reads("", id, text)
	s.Click("", "remote-devbox")
}

func TestARemoteCardOutlivesItsLinkAndIsAnsweredByAClick(t *testing.T) {
	s := desktop(t)
	far := s.Machine("devbox")
	s.Launch().Reopen()
	s.Click("settings", "Machines")
	s.Enter("settings", "machine-host", "not a host")
	s.Reads("settings", "machine-status", "is not a host")
	s.Type("settings", "machine-host", "devbox")
	s.Click("settings", "add-machine")
	s.Find("settings", "devbox\tattached")

	far.Write("notes.txt", "on the far disk\n")
	hook := far.Hook("claude", far.Payload("PermissionRequest", "Write", fields{"file_path": "notes.txt", "content": "new\n"}))
	id := fmt.Sprint("card-", s.Pending(1)[0].ID)
	s.Reads(id, "heading", "on devbox · shop")
	s.Reads(id, "preview", "on the far disk")
	menuSays(s, "shard-devbox:s1", "1 waiting")

	plugIn := s.Unplug()
	s.Gone(id)
	s.Find("settings", "not attached")
	menuSays(s, "remote-devbox", "not attached")
	require.True(t, hook.Running())
	plugIn()
	s.Click(id, "allow")
	assert.Equal(t, "allow", hook.Decision("behavior"))

	s.Choose("", "status", "pause")
	s.Await("the pause", far.Store.Paused)
	s.Click("settings", "devbox", "remove-machine")
	s.Await("the removal", func() bool { return s.Bezel("remote", "list", "--json") == "[]\n" })
}
