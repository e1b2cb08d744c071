//go:build ui

package ui

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/e2e/model"
)

func TestARealAgentIsAnsweredByRealClicks(t *testing.T) {
	s := launch(t)
	model.UseAgents(s.Home)
	s.Bezel("install", "claude")
	m := model.Start(t, model.Commands("touch allowed", "touch denied"))
	claude := s.Start("", "env", m.Claude(s.Home, "-p", "go", "--permission-mode", "default")...)

	s.Reads("card-1", "preview", "touch allowed")
	assert.False(t, s.Exists("allowed"))
	s.Click("card-1", "allow")
	s.Reads("card-2", "preview", "touch denied")
	assert.True(t, s.Exists("allowed"))
	s.Click("card-2", "add-reason")
	s.Enter("card-2", "reason", "leave that file to me")
	assert.Contains(t, claude.Text(), "All done.")
	assert.False(t, s.Exists("denied"))
	assert.Contains(t, m.Heard(), "leave that file to me")
}
