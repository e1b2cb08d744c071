//go:build ui

package ui

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/e2e/scratch"
	"bezel/e2e/screen"
)

func TestTheSandboxFromWelcomeToAHostsCard(t *testing.T) {
	t.Parallel()
	s := screen.Open(scratch.New(t), 1400)
	s.Web()
	s.Launch()
	s.Await("the probe", func() bool { return s.Try("sandbox").Code() == 0 })
	s.Choose("welcome", "welcome-mode", "mode-sandbox")
	s.Click("welcome", "start")
	s.Gone("welcome")
	settings, err := s.Store.Settings()
	require.NoError(t, err)
	assert.Equal(t, []any{approval.FullAuto, true}, []any{settings.Mode, settings.Sandbox})

	fetch := s.Try("sandbox", "--", "curl", "-fsS", "http://new.example/")
	s.Reads("card-1", "preview", "new.example")
	s.Click("card-1", "always")
	assert.Contains(t, fetch.Text(), "hello")

	_, card := command(s, "# bezel: outside\nmake install")
	s.Reads(card, "stake", "outside the sandbox")
	s.Click(card, "deny")

	s.Choose("", "status", "settings")
	s.Click("settings", "Sandbox")
	s.Reads("settings", "sandbox-proof", "✓ a direct connection fails")
	s.Enter("settings", "sandbox-writable", "~")
	s.Reads("settings", "problem", "all of your home")
	s.Enter("settings", "sandbox-writable", "~/My Data, /opt/cache")
	s.Click("settings", "sandbox")
	s.Await("the settings", func() bool {
		settings, _ = s.Store.Settings()
		return !settings.Sandbox
	})
	assert.Equal(t, []string{"~/My Data", "/opt/cache"}, settings.SandboxWritable)
}
